// What is read is printed again as it was.
#include <hoplite/ops/base_view.hpp>
#include <hoplite/text/detail/letters.hpp>

#include "graph_texts.hpp"

namespace text_test {

TEST_CASE("every stored graph is a fixed point of reading and printing") {
  std::size_t count = 0;
  for (const char* folder : {"graphs", "frontends", "inplace", "keys"}) {
    for (const auto& file : std::filesystem::directory_iterator(data / folder)) {
      if (file.path().extension() != ".fx" || file.path().stem() == "dynamo") continue;
      INFO(file.path());
      require_stable(read_file(file.path()));
      ++count;
    }
  }
  CHECK(count > 100);
}

TEST_CASE("the printer gives PyTorch's own lines back, last uses included") {
  for (const char* name : {"llama_serve_2.fun.fx", "llama_serve_2.mut.fx", "hop_flex_attention.fun.fx"}) {
    const std::string text = file_text(data / "graphs" / name);
    const std::string printed = print(parse(text));
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = detail::text::cut(rest, '\n');
      if (line.find(" = torch.ops.") != std::string_view::npos) REQUIRE(holds(printed, concat(line, '\n')));
    }
  }
}

TEST_CASE("the release sample of format 1 keeps its meaning") {
  const module m = read_file(data / "release/text_v1.fx");
  CHECK(print(m) == file_text(data / "release/text_v1.fx"));
  CHECK(m.inputs == input_facts{.shared = {{1, 2}}, .donated = {3}});
  const op_info& scale = m.ops[m.ops.at("demo::scale")];
  CHECK(scale.in_place == m.ops.at("demo::scale_"));
  CHECK((scale.def.elementwise && scale.def.version == 3));
  CHECK(m.ops[m.ops.at("demo::fill")].overwritten[0]);
  CHECK(m.ops[m.ops.at("higher_order::twice")].def.subgraphs[0].runs == runs::repeatedly);
  CHECK(bounds(m.graph.type(node_named(m, "n")).scalar()) == interval{2, 64});
  CHECK(offset_of(m, "result") == "4*s0 + 4");
  CHECK(m.graph.arguments(node_named(m, "bias"))[1].text() == "sha256:00ff");
  const argument_span launch = m.graph.arguments(node_named(m, "launch"));
  CHECK(launch[5].items()[0].text() == "out_ptr");
  CHECK(launch[6].text() == "fedcba9876543210");
  const argument_span wrapped = m.graph.arguments(node_named(m, "filled"))[1].items();
  CHECK(base_view::decode(wrapped[0]).form == view_form::slice);
  CHECK(base_view::decode(wrapped[1].items()[0]).base == 1);
  CHECK(base_view::decode(wrapped[1].items()[1]).form == view_form::as_strided);
  CHECK(wrapped[2].is_none());
}

TEST_CASE("each form of a statement is printed as it was read") {
  const std::string header =
      "# op: demo::f(Tensor(a!) out, Tensor x, float from=0., *, str mode='a') -> ()\n# op: demo::say(Any what) -> "
      "()\n";
  for (const char* form : {
           "-n",
           "n // -2",
           "(-2) ** n",
           "n >> 1",
           "n != n",
           "torch.sym_max(n, 3)",
           "torch.sym_sum([n, n])",
           "math.log2(n)",
           "round(n, None)",
           R"(getattr(self.layers, '0').weight)",
           "$aten.mul.Tensor(x, (1.5-2j))",
           "$aten.add.Tensor(x, 1e-05, alpha = -0.0)",
           "$aten.clamp.default(x, -inf, 1e+16)",
           "$aten.add.Tensor(x, -9223372036854775808)",
           "$aten.zeros.default([n, 0], dtype = torch.bfloat16, device = device(type='cuda', index=1))",
           R"(torch.ops.demo.say.default({'a': (1,), "it's": [None, 'x"\'\n\x00\\é\udcff # ;']}))",
           "torch.ops.demo.say.default(Options(depth=2, tile=(1, 2)))",
           "$hop.print('{a}', a = x)",
           "$hop.with_effects(x, torch.ops.demo.f.default, x, x, mode = 'b')",
           "$hop.auto_functionalized(torch.ops.demo.f.default, out = x, x = x, **{'from': 1.0}, mode = 'a')",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one call, too long for a line
           "$hop.auto_functionalized_v2(torch.ops.demo.f.default, x = x, **{'from': 0.0}, mode = 'a', "
           "_out_size = (n,), _out_stride = (1,), _out_dtype = torch.float32, _out_device = device(type='cpu'), "
           "_all_bases = [])",
           "$hop.auto_functionalized_v2(torch.ops.demo.f.default, **{'from': 0.0}, mode = 'a', _out_base_index = 0, "
           "_x_base_index = 0, _all_bases = [x])",
       }) {
    const module m = parse(header + graph_of(R"~(n: "Sym(s0)", x: $M)~", concat("y = ", form, "\nreturn (n, x, y)")));
    CHECK(holds(print(m), expanded(concat("y = ", form, '\n'))));
    require_stable(m);
  }
}

TEST_CASE("a wrapped higher-order operator is flattened by its names, or by position") {
  const std::string body = nested("f", "a: $R, b: $R", "return (b,)");
  for (const char* call : {
           "$hop.cond, pred = True, true_fn = f, false_fn = f, operand1 = r, _operand0_base_index = 0, _all_bases = "
           "[r]",
           "$hop.wrap, arg0 = f, arg2 = r, _arg1_base_index = 0, _all_bases = [r]",
           "$hop.map_impl, arg0 = f, arg2 = [r], _arg1_length = 1, _arg1_0_base_index = 0, _all_bases = [x]",
       }) {
    const std::string line = concat("y = $hop.auto_functionalized_v2(", call);
    const std::string lines = "f = self.f\n_tree_spec_constant0 = self._tree_spec_constant0\n" + line +
                              ", _op_schema = _tree_spec_constant0)\nreturn ()";
    const std::string printed = print(parse(graph_of("x: $M, r: $R", lines) + body));
    CHECK(holds(printed, expanded(line + ')')));
    CHECK_FALSE(holds(printed, "_tree_spec"));
  }
}

}  // namespace text_test
