// Header lines: operators, traits, kernels and ranges.
#include "graph_texts.hpp"
#include "support/ops.hpp"

namespace text_test {

TEST_CASE("a file's own schema holds for it, and one equal to the built-in keeps its traits") {
  const std::string graph = graph_of("x: $M", "y: $M = $aten.relu.default(x)\nreturn y");
  const module same = parse("# op: aten::relu( Tensor self )->Tensor\n" + graph);
  CHECK(same.ops[same.ops.at("aten::relu")].in_place);
  const module other = parse("# op: aten::relu(Tensor(a!) self) -> Tensor\n" + graph);
  CHECK(other.ops[other.ops.at("aten::relu")].written[0]);
  CHECK_FALSE(other.ops[other.ops.at("aten::relu")].in_place);
  require_stable(other);
}

TEST_CASE("a host's operators are printed with their traits and twins") {
  op_table ops = hoplite_test::ops();
  ops.add({.schema = "my::step_(Tensor(a!) x) -> Tensor(a!)", .effects = effect::random});
  ops.add({.schema = "my::step(Tensor x) -> Tensor", .cacheable = false, .in_place = "my::step_"});
  const module m =
      parse(print(hoplite_test::read(graph_of("x: $M", "y = torch.ops.my.step.default(x)\nreturn y"), ops)));
  const op_info& step = m.ops[m.ops.at("my::step")];
  CHECK_FALSE(step.cacheable);
  CHECK(m.ops[step.in_place].def.effects == effect::random);
}

TEST_CASE("where a twin is proven survives printing, and a twin that doesn't say is trusted everywhere") {
  constexpr twin_domain narrow{written_layouts::contiguous, operand_overlap::identical, false};
  for (const twin_proof proof : {twin_proof{}, twin_proof{narrow, unproven, {}}, twin_proof{unproven, narrow, unproven},
                                 twin_proof{unproven, unproven, unproven}}) {
    op_table ops = hoplite_test::ops();
    ops.add({.schema = "my::step_(Tensor(a!) x) -> Tensor(a!)", .proven = proof});
    const std::string text = print(hoplite_test::read(graph_of("x: $M", "y = torch.ops.my.step_(x)\nreturn y"), ops));
    const module m = parse(text);
    CHECK(m.ops[m.ops.at("my::step_")].def.proven == proof);
    CHECK((text.find("proven") == std::string::npos) == (proof == twin_proof{}));
  }
}

TEST_CASE("a traits line names each device on which a twin is proven") {
  op_table ops = hoplite_test::ops();
  constexpr twin_domain packed{written_layouts::contiguous, operand_overlap::none};
  ops.add({.schema = "serve::norm_(Tensor(a!) x) -> Tensor(a!)", .proven = {packed, packed, unproven}});
  const std::string text = print(hoplite_test::read(graph_of("x: $M", "y = torch.ops.serve.norm_(x)\nreturn y"), ops));
  CHECK(text.find("proven = [('cpu', 'contiguous', 'none', True), ('cuda', 'contiguous', 'none', True)]\n") !=
        std::string::npos);
}

TEST_CASE("two calls of one kernel may differ in what they write") {
  const std::string call =
      " = $hop.triton_kernel_wrapper_mutation(kernel_idx = 3, constant_args_idx = 0, grid = [], "
      "tma_descriptor_metadata = {}, kwargs = {'a': x})\n";
  const std::string header = "# kernel: 3 writes = ['a']\n# kernel: two writes = None\n";
  const module m = parse(header + graph_of("x: $M", concat("one", call, "two", call, "return ()")));
  CHECK(m.graph.arguments(node_named(m, "one"))[5].items().size() == 1);
  CHECK(m.graph.arguments(node_named(m, "two"))[5].is_none());
  CHECK(holds(print(m), header));
}

TEST_CASE("the constants of a launch go by its constant_args_idx, and are printed so") {
  const auto launches = [](const std::string& constants) {
    std::string text = file_text(data / "faults/triton_constants.a.fx");
    return text.insert(text.find("\nclass"), ", configs = 'c', constants = " + constants);
  };
  const module m = parse(print(parse(launches("{1: 'second', 0: 'first'}"))));
  CHECK(m.graph.arguments(node_named(m, "one"))[8].text() == "first");
  CHECK(m.graph.arguments(node_named(m, "two"))[7].text() == "c");
  CHECK(m.graph.arguments(node_named(m, "two"))[8].text() == "second");
  for (const char* bad : {"'digest'", "{'0': 'a'}", "{0: 1}", "{0: 'a', 0: 'b'}"}) {
    CHECK_THROWS_AS(parse(launches(bad)), text_error);
  }
}

TEST_CASE("without a range, an input's size is at least 2 and any other symbol is unbounded") {
  const module m = parse(graph_of(R"~(n: "Sym(s0)", k: "Sym(s1)", x: "f32[s0][1]cpu")~", "return ()"));
  CHECK(bounds(m.graph.type(node_named(m, "n")).scalar()) == interval{2, interval::highest});
  CHECK(bounds(m.graph.type(node_named(m, "k")).scalar()) == interval{});
}

TEST_CASE("a symbol's range doesn't depend on the signature's layout") {
  const std::string type = "f32[s0][1]cpu";
  const std::string expected = print(parse(graph_of("m, x: \"" + type + '"', "return x")));
  CHECK(holds(expected, "# range: s0 2 "));
  for (const std::string& inputs : {"m,  # Input(idx=0)\nx: \"" + type + '"', "m = None, x:\n\"" + type + '"',
                                    "m, x:\t'" + type + "' = None", "m, x:\"" + type + '"'}) {
    INFO(inputs);
    CHECK(print(parse(graph_of(inputs, "return x"))) == expected);
  }
}

TEST_CASE("the printer states the ranges that the reader assumed") {
  CHECK_THAT(print(parse(graph_of(R"(x: "f32[s0][1]cpu", y: "f32[u0][1]cpu")", "return (x, y)"))),
             mentions("# range: s0 2 ") && mentions("# range: u0 0 "));
}

}  // namespace text_test
