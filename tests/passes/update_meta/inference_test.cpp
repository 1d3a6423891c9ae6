// Inferred types against those of PyTorch's kernels.
#include "passes/update_meta/programs.hpp"

namespace update_meta_tests {

TEST_CASE("PyTorch's annotations come back after those of ATen nodes are removed") {
  std::size_t restored = 0;
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / "graphs")) {
    if (file.path().extension() != ".fx") continue;
    CAPTURE(file.path().filename());
    module m = hoplite_test::read_file(file.path());
    const graph original = m.graph;
    for (std::size_t i = 0; i < original.node_limit(); ++i) {
      const op_id op = original.op(node_id{i});
      if (op && m.ops[op].name.starts_with("aten::")) m.graph.set_type(node_id{i}, {});
    }
    const update_result result = update_meta(m.graph, m.ops);
    for (const stale_node& stale : result.stale) FAIL_CHECK(stale.reason);
    CHECK(result.cloned_bodies == 0);
    // A size that depends on data gets a new name, but must have PyTorch's range.
    detail::typing::substitution renaming;
    for (std::size_t i = 0; i < original.node_limit(); ++i) {
      const value_type& wanted = original.type(node_id{i});
      detail::typing::map_syms(m.graph.type(node_id{i}), &wanted, [&](const sym& ours, const sym* theirs, auto) {
        const bool both = theirs != nullptr && detail::typing::is_symbol(ours) && detail::typing::is_symbol(*theirs);
        if (both && as_atom(ours)->name[0] == 'u' && bounds(ours) == bounds(*theirs))
          renaming.bind(as_atom(ours)->name, *theirs);
        return ours;
      });
      const value_type found = renaming.applied_to(m.graph.type(node_id{i}));
      restored += wanted.is_tensor() ? 1U : 0U;
      if (wanted.is_unknown() || (wanted.is_tensor() ? detail::typing::same_form(wanted, found) : wanted == found))
        continue;
      FAIL_CHECK(original.name(node_id{i}) << " is " << to_string(found) << ", not " << to_string(wanted));
    }
    CHECK(update_meta(m.graph, m.ops).changed == 0);
  }
  CHECK(restored > 5000);
}

TEST_CASE("inferred strides are those of the CPU's kernels") {
  CHECK(inferred(fault("where_expanded_mask.fx"), "picked") == "f32[3, 4][1, 3]cpu");
  CHECK(inferred(fault("conv_transpose3d_strides.fx"), "y") == "f32[1, 4, 22, 22, 19][36784, 9196, 418, 19, 1]cpu");
  CHECK(inferred(fault("batch_norm_then_store.fx"), "getitem") == "f32[2, 3, 5][15, 5, 1]cpu");
  CHECK(inferred(fault("floor_divide_then_store.fx"), "floor_divide") == "f32[10, 5][1, 10]cpu");
}

TEST_CASE("a broadcast is right at sizes 0 and 1") {
  CHECK(inferred(fault("broadcast_first_row.fx"), "c") == "f32[s0, 4][4, 1]cpu");
  module m =
      hoplite_test::read("# range: s0 0 9\n# range: s1 0 9\n" + program(R"(a: "f32[s0][1]cpu", b: "f32[s1][1]cpu")",  //
                                                                        {"y = torch.ops.aten.add.Tensor(a, b)"}));
  update_meta(m.graph, m.ops);
  for (const std::int64_t size : {0, 1, 5}) {
    for (const auto& sizes : {std::pair<std::int64_t, std::int64_t>{size, size}, {size, 1}, {1, size}}) {
      const auto value_of = [&](std::string_view name) { return name == "s0" ? sizes.first : sizes.second; };
      CHECK(evaluate(type_of(m, "y").tensor().sizes[0], value_of) == size);
    }
  }
}

TEST_CASE("strides that rest on an assumption are listed, unless PyTorch annotated them") {
  const auto listed = [](const std::string& input, const std::string& line) {
    module m = hoplite_test::read(program("x: \"" + input + '"', {line}));
    const update_result result = update_meta(m.graph, m.ops);
    return result.stale.empty() ? "" : result.stale[0].reason;
  };
  const std::string unrelated = "f32[3, 4][s0, s1]cpu";
  CHECK(listed(unrelated, "y = torch.ops.aten.neg.default(x)") ==
        "y: aten::neg: its strides assume an order of s0 and s1");
  CHECK_THAT(listed(unrelated, "y = torch.ops.aten.clone.default(x)"), mentions("an order of s0 and s1"));
  CHECK(listed("f32[s0, s1, s2][1, s0, s0*s1]cpu", "y = torch.ops.aten.neg.default(x)").empty());
  CHECK_THAT(listed(unrelated, "y = torch.ops.aten.reshape.default(x, [12])"), mentions("that it is a copy"));

  module m = hoplite_test::read(
      program("x: \"" + unrelated + '"', {"y: \"f32[3, 4][1, 3]cpu\" = torch.ops.aten.neg.default(x)"}));
  CHECK(check_annotations(m).empty());
  CHECK(inferred(m, "y") == "f32[3, 4][1, 3]cpu");
}

TEST_CASE("a scatter of a lazy or expanded tensor has a dense storage of its own") {
  CHECK(type_of(fault("scatter_of_conj.fx"), "u").tensor().offset == 0);
  CHECK(type_of(fault("scatter_of_expanded_refused.fx"), "v").tensor().offset == 1);
}

TEST_CASE("a tensor's older name has the layout that an in-place call gave it") {
  const module m = fault("copy_after_transpose_.fx");
  CHECK(m.graph.arguments(hoplite_test::node_named(m, "c"))[0].node() == hoplite_test::node_named(m, "t"));
  CHECK(inferred(m, "c") == "f32[2, 3][1, 2]cpu");
  CHECK(inferred(fault("resize_then_write.fx"), "resize_") == "f32[8, 4][4, 1]cpu");
}

TEST_CASE("a graph with Piecewise sizes reads, and reads back") {
  const std::string text = hoplite_test::print(fault("narrow_tensor_start.fx"));
  CHECK(hoplite_test::print(hoplite_test::read(text)) == text);
  CHECK(check_annotations(hoplite_test::read(text)).empty());
}

}  // namespace update_meta_tests
