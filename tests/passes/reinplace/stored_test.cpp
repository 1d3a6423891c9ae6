// The pass on stored graphs.
#include <cstdlib>
#include <filesystem>

#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

TEST_CASE("stored graphs keep no copy beyond what they expect") {
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      INFO(file.path());
      const std::string text = hoplite_test::file_text(file.path());
      const std::string name = file.path().filename().string();
      hoplite::module m = hoplite_test::read(text);
      if (name.ends_with(".mut.fx")) hoplite_test::functionalize(m);
      const std::vector<hoplite::kept_copy> kept = hoplite_test::reinplace(m).kept_copies;
      for (const hoplite::node_id copy : hoplite_test::copying_calls(m.graph, m.ops)) {
        INFO(m.graph.name(copy) << " copies, and must be reported");
        CHECK(std::ranges::count(kept, copy, &hoplite::kept_copy::node) > 0);
      }
      const auto count = [&](auto counts) { return std::count_if(kept.begin(), kept.end(), counts); };
      if (const std::size_t at = text.find("# expect-copies: "); at != std::string::npos) {
        CHECK(count([](auto& each) { return each.cause != copy_cause::copy_back; }) ==
              std::stoi(text.substr(at + 17, 3)));
      } else if (!name.starts_with("hazard") || name.ends_with(".mut.fx")) {
        CHECK(count([](auto& each) { return each.cause != copy_cause::explicit_clone; }) == 0);
      }
    }
  }
}

TEST_CASE("a body that runs on many elements at once reuses no operand") {
  const std::string text =
      hoplite_test::file_text(std::string(HOPLITE_TEST_DATA) + "/graphs/hop_flex_attention.fun.fx");
  hoplite::module m = hoplite_test::read(text);
  CHECK(hoplite_test::reinplace(m).in_place.empty());
}

TEST_CASE("stored graphs keep no more copies on CUDA, where index_put_ needs strides that are promised") {
  const auto kept_copies = [](const std::string& text) {
    hoplite::module m = hoplite_test::read(text);
    hoplite_test::functionalize(m);
    return hoplite_test::reinplace(m).kept_copies.size();
  };
  for (const std::string name :
       {"cond_buffer_in_place", "decode_loop_in_place", "decode_loop_index_put", "hop_invoke_subgraph_cache"}) {
    INFO(name);
    std::string text = hoplite_test::file_text(HOPLITE_TEST_DATA "/graphs/" + name + ".fun.fx");
    const std::size_t on_the_cpu = kept_copies(text);
    for (std::size_t at = text.find("]cpu"); at != std::string::npos; at = text.find("]cpu", at))
      text.replace(at, 4, "]cuda:0");
    CHECK(kept_copies(text) == on_the_cpu);
  }
}

TEST_CASE("a carry keeps its promised strides only if each trip hands them on") {
  const auto [handed_on, kept] =
      GENERATE(table<std::string, std::size_t>({{"alias.default(new)", 0}, {"linalg_matrix_exp.default(new)", 1}}));
  hoplite::module m = hoplite_test::read(R"(# donated: x
class f(torch.nn.Module):
    def forward(self, p: "b8[][]cuda:0", x: "f32[4, 4][4, 1]cuda:0", i: "i64[1][1]cuda:0", v: "f32[1, 4][4, 1]cuda:0"):
        test = self.test
        body = self.body
        loop = torch.ops.higher_order.while_loop(test, body, (x,), (p, i, v))
        last: "f32[4, 4][4, 1]cuda:0" = loop[0]
        return (last,)

    class test(torch.nn.Module):
        def forward(self, x: "f32[4, 4][4, 1]cuda:0", p: "b8[][]cuda:0", i: "i64[1][1]cuda:0", v: "f32[1, 4][4, 1]cuda:0"):
            again: "b8[][]cuda:0" = torch.ops.aten.logical_not.default(p)
            return again

    class body(torch.nn.Module):
        def forward(self, x: "f32[4, 4][4, 1]cuda:0", p: "b8[][]cuda:0", i: "i64[1][1]cuda:0", v: "f32[1, 4][4, 1]cuda:0"):
            new: "f32[4, 4][4, 1]cuda:0" = torch.ops.aten.index_put.default(x, [i], v)
            next: "f32[4, 4][4, 1]cuda:0" = torch.ops.aten.)" +
                                         handed_on + "\n            return (next,)\n");
  CHECK(hoplite_test::reinplace(m).kept_copies.size() == kept);
}

TEST_CASE("the README's graph becomes what the README shows") {
  const std::string readme = hoplite_test::file_text(HOPLITE_TEST_DATA "/../../README.md");
  std::size_t at = 0;
  const auto next_block = [&] {
    const std::size_t start = readme.find('\n', readme.find("```python", at)) + 1;
    at = readme.find("```", start);
    return readme.substr(start, at - start);
  };
  hoplite::module m = hoplite_test::read(next_block());
  hoplite_test::reinplace(m);
  CHECK_THAT(hoplite_test::print(m), mentions("):\n" + next_block()));
}

TEST_CASE("graphs that are easy to get wrong keep their meaning under any options") {
  // Verifying is slow under a sanitizer.
  const int variants = std::getenv("HOPLITE_FEW_GRAPHS") != nullptr ? 1 : 4;
  for (const auto& file : std::filesystem::directory_iterator(HOPLITE_TEST_DATA "/traps")) {
    const hoplite::module before = hoplite_test::read_file(file.path());
    for (int options = 0; options < variants; ++options) {
      hoplite::module m = before;
      const auto verdict = [&] { return hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs}); };
      INFO(file.path() << ", options " << options);
      hoplite_test::functionalize(m, {options % 2 == 0 ? wrapper_form::v2 : wrapper_form::v1});
      CHECK(verdict().message.empty());
      hoplite_test::reinplace(m,
                              {.regions = options != 2, .reorder = options != 2, .write_in_subgraphs = options != 3});
      CHECK(verdict().message.empty());
      const bool is_about_bytes = hoplite_test::file_text(file.path()).starts_with("# writes no more");
      if (is_about_bytes && options < 2) CHECK(verdict().extra_bytes <= 0);
    }
    INFO(file.path() << ", as written");
    hoplite::module m = before;
    hoplite_test::reinplace(m, {});
    CHECK(hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs}).message.empty());
  }
}

TEST_CASE("what real kernels showed to be wrong stays as it must") {
  const auto [name, kept] = GENERATE(table<std::string, std::string>({
      {"windows_input.fun", "aten.neg.default(v)"},
      {"windows_out.fun", "aten.neg.default(v)"},
      {"windows_past_budget.fun", "aten.neg.default(v32)"},
      {"channels_last_silent", "aten.clone.default(w"},
      {"conj_from_subgraph", "aten.clone.default(o)"},
      {"view_copy_offset", "aten.clone.default(s)"},
      {"index_put_empty", "aten.index_put.default(t"},
      {"update_after_no_trip.fun", "aten.add_.Tensor(x, 1)"},
  }));
  hoplite::module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/" + name + ".fx");
  hoplite_test::reinplace(m, {.reuse_buffers = GENERATE(false, true)});
  CHECK_THAT(hoplite_test::print(m), mentions(kept));
}

}  // namespace reinplace_tests
