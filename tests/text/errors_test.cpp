// What the reader refuses, and how it says so.
#include <hoplite/ir/ir_index.hpp>
#include <hoplite/shape/detail/limits.hpp>
#include <hoplite/text/detail/limits.hpp>

#include "graph_texts.hpp"

namespace text_test {

TEST_CASE("an error gives the place, the cause and the line") {
  const std::string text = graph_of("x: $M", "y = $aten.sin.default(z)\nreturn y");
  CHECK(refusal(text) ==
        "<text>:3:40: 'z' is used before it is defined\n"
        "        y = torch.ops.aten.sin.default(z)\n"
        "                                       ^");
  CHECK(refusal(indented(text, "I0101 00:00:00.0 1 a.py:1] ")).starts_with("<text>:3:67: 'z'"));
  CHECK(holds(refusal(file_text(data / "frontends/dynamo.fx")), "TORCH_LOGS=aot_graphs"));
}

TEST_CASE("bad statements are refused with their cause") {
  const std::string v2 = "y = $hop.auto_functionalized_v2(torch.ops.demo.f.default, _all_bases = [x], ";
  for (const auto& [line, cause] : std::vector<std::pair<std::string, const char*>>{
           {"y = $aten.sin.default(y)", "'y' is used before it is defined"},
           {"x = $aten.sin.default(x)", "'x' is defined twice"},
           {"y = $aten.sin.default(x, x)", "too many arguments"},
           {"y = $aten.mm.default(x)", "lacks the argument 'mat2'"},
           {"y = $aten.sin.default(x, self = x)", "given twice"},
           {"y = $aten.sin.default(x, nope = 1)", "has no argument 'nope'"},
           {"y = $aten.add_.Tensor(1, x)", "must be of type Tensor"},
           {"y = $aten.cat.default(x)", "must be of type Tensor[]"},
           {"y = $aten.select.int(x, 'a', 0)", "must be of type int"},
           {"y = $aten.select(x, 0, 0)", "name an overload"},
           {"y = $aten.sin.Out(x)", "(declared are aten::sin"},
           {"y = torch.ops.my.op.default(x)", "\n# op: my::op("},
           {"y = $aten.sin.default($aten.cos.default(x))", "a line of its own"},
           {"y = $aten.sin.default(x) z", "expected the end of the line"},
           {"y = $aten.sin.default(x", "expected ',' or ')'"},
           {"y = $hop.print('a)", "the string doesn't end"},
           {"y: $R = $aten.select.int(x, 0, 4)", "aten::select.int: "},
           {"y: $M = $aten.select_scatter.default(x, x, 2, 0)", "aten::select.int: "},
           {"y: $R = $aten.view.default(x, [6])", "aten::view: "},
           {"y: $R = $aten.as_strided.default(x, [6], [1], 19)", "outside its base"},
           {v2 + "_a_base_index = 1)", "base index is out of range"},
           {v2 + "_a_base_index = -1)", "base index is out of range"},
           {v2 + "_a_base_index = 0, _a_slice_dim = 0, _a_slice_start = 2, _a_slice_end = 5)", "outside its base"},
           {v2 + "_a_base_index = 0, _a_size = (5,), _a_stride = (6,), _a_storage_offset = 0)", "outside its base"},
           {v2 + "_a_base_index = 0, _a_size = (5,), _a_stride = (1,))", "lacks _a_storage_offset"},
           {v2 + "_a_base_index = 0)\nz = y[2]", "index 2 is out of range"},
           {"f = self.missing\ny = $hop.wrap(f, x)", "must be a subgraph"},
           {"y = $aten.add.Tensor(x, 9223372036854775808)", "overflows 64 bits"},
           {R"(y: "f32[99999999999999999999][1]cpu" = x)", "overflows 64 bits"},
           {R"(y: "f32[4294967296, 4294967296][0, 0]cpu" = x)", "overflows 64 bits"},
           {R"(y: "f32[2**62*4][1]cpu" = x)", "overflows 64 bits"},
           {R"(y: "f32[-1][1]cpu" = x)", "cannot be negative"},
           {R"(y: "f32[4, 6]" = x)", "include_stride=True"},
           {R"(y: "f32[4, 6][1]cpu" = x)", "2 sizes but 1 strides"},
           {R"(y: "f33[4][1]cpu" = x)", "unknown dtype"},
           {R"(y: "f32[s0 +][1]cpu" = x)", "expected a number"},
           {"y = x + x", "above the ATen level"},
           {"y = torch.relu(x)", "above the ATen level"},
           {"y = x.sum(0)", "above the ATen level"},
           {"y = x.shape", "above the ATen level"},
           {"x += 1", "above the ATen level"},
           {"y = self.linear(x)", "above the ATen level"},
       }) {
    CHECK(holds(refusal("# op: demo::f(Tensor(a!) a) -> ()\n" + graph_of("x: $M", line + "\nreturn ()")), cause));
  }
}

TEST_CASE("bad headers and bad structure are refused with their cause") {
  const std::string graph = graph_of("x: $M", "return ()");
  const std::string call = graph_of("x: $M", "f = self.f\ny = $hop.wrap(f, x)\nreturn ()");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
           {"", "no graph found"},
           {"# format: 3\n" + graph, ":1:11: the text has format 3, and this release of hoplite reads formats 1 to 2"},
           {"# format: 0\n" + graph, ":1:11: the text has format 0"},
           {"# op: demo::f(Tensor) -> ()\n" + graph, ":1:21: expected a parameter's name"},
           {"# op: demo::f() -> ()\n# op: demo::f(int a) -> ()\n" + graph, "another schema"},
           {"# op: aten::clone(int a) -> ()\n" + graph, "is built in"},
           {"# op: demo::f() -> ()\n# traits: demo::f pure = True\n" + graph, ":2:19: unknown trait 'pure'"},
           {"# op: demo::f() -> ()\n# traits: demo::f overwrites = 'x'\n" + graph, ":2:11: demo::f: a trait names"},
           {"# op: demo::f() -> ()\n# traits: demo::f proven = [('cpu', 'any')]\n" + graph, "expected domains such as"},
           {"# op: demo::f() -> ()\n# traits: demo::f proven = [('tpu', 'any', 'none', True)]\n" + graph,
            "'tpu' is not one of: cpu, cuda, elsewhere"},
           {"# range: s0 5 2\n" + graph, "is empty"},
           {"# offset: y 5\n" + graph, "no input 'y'"},
           {"# offset: x -1\n" + graph, "a count of elements"},
           {"# shared: x y\n" + graph, "no input 'y'"},
           {"# Shared x\n" + graph, ":1:10: this looks like a header line"},
           {"```\n# offsets: x 4\n" + graph + "```\n", "Write `# offset: ...`"},
           {graph_of("x: $M", "# donated: x\nreturn ()"), "above the class"},
           {"# range s0 0 8\n" + graph_of("n: \"Sym(s0)\"", "return ()"), "Write `# range: ...`"},
           {"# shared: y\n# x\n" + graph_of("x: $M, y: $M", "return ()"), ":2:3: this looks like"},
           {graph_of("x: $M", "return"), "has no value"},
           {graph_of("x: $M", "y = $aten.empty.memory_format([4611686018427387904, 4])\nreturn y"), "overflows"},
           {graph_of("x: \"f32[2, 2][0, 1]cpu\", s: \"f32[2][1]cpu\"",
                     "y = $aten.as_strided_scatter.default(x, s, [2], [2], 1)\nreturn y"),
            "accepted"},
           {graph_of("x: \"f32[2, 2][0, 1]cpu\", s: \"f32[2][1]cpu\"",
                     "y = $aten.as_strided_scatter.default(x, s, [2], [2], 2)\nreturn y"),
            "outside its base"},
           {"# op: demo::f() -> T\nensor\n" + graph, ":2:1: expected `class NAME"},
           {"# offset: x 4\n- 5\n" + graph, "rest of a wrapped line"},
           {"# offset: x 4\n# + 5\n" + graph, "or the rest of one"},
           {"# shared: y\nx\n" + graph_of("x: $M, y: $M", "return ()"), "or the rest of one"},
           {"# kernel: 0 writes = ['out\n_ptr']\n" + graph, "rest of a wrapped line"},
           {"# op: demo::f() -> ()\n# traits: demo::f version = 2\n, opaque = True\n" + graph,
            "rest of a wrapped line"},
           {"# kernel: 0 writes = ['typo']\n" +
                graph_of("x: $M",
                         "k = $hop.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 0, grid = [], "
                         "tma_descriptor_metadata = {}, kwargs = {'out': x})\nreturn ()"),
            "writes 'typo'"},
           {"# shared: x\nLoading the model\n# range: s0 2 8\n--------\n# op: demo::f() -> ()\ndone\n" + graph,
            "accepted"},
           {graph_of("x: $M", "# offset x by one\n# offset = x + 1\n# share x with the next\nreturn ()"), "accepted"},
           {graph_of("x: $R", "y: \"f32[9][1]cpu\" = $aten.slice.Tensor(x, 0, 0, 9)\nreturn y"), "but has only [6]"},
           {"# range: s0 2 8\n# 2026-12-25\n" + graph, "accepted"},
           {graph_of("x: $M", "y = some.f\xAC(None)\nreturn y"), ":3:13: 'some.f?' is no Python name"},
           {graph_of("x: $M", "y = some..f(None)\nreturn y"), "is no Python name"},
           {graph_of("x: $M", "return (some.\xAC,)"), "is no Python name"},
           {"# Shared by two models\n" + graph, "accepted"},
           {graph_of("x: $M", "y = x"), "without a `return`"},
           {graph + "        return ()\n", "the end of the graph"},
           {graph + graph, "holds 2 graphs"},
           {call.substr(call.find('\n')) + nested("f", "x: $M", "return ()"), "expected `class NAME"},
           {call + nested("f", "a: $M, b: $M", "return ()"), "takes 2 inputs"},
           {call + nested("f", "x: $M", "f = self.f\ny = $hop.wrap(f, x)\nreturn ()"), "calls itself"},
       }) {
    CHECK(holds(refusal(text), cause));
  }
}

TEST_CASE("a text that is cut short anywhere is refused") {
  const std::string text = file_text(data / "release/text_v1.fx");
  const op_table ops = parse(text).ops;
  for (std::size_t length = 0; length < text.rfind("return"); length += 37) {
    INFO(length);
    CHECK_THROWS_AS(hoplite_test::read(std::string(text, 0, length), ops), text_error);
  }
}

TEST_CASE("past a limit the refusal is clear, and below it the graph is read") {
  const auto repeated = [](std::string_view part, std::size_t count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  const auto of_rank = [&](std::size_t rank) {
    const std::string ones = repeated("1, ", rank - 1) + '1';
    return graph_of(concat("x: \"f32[", ones, "][", ones, "]cpu\""), "return x");
  };
  const auto of_depth = [](std::size_t depth) {
    std::string text;
    for (std::size_t i = 0; i <= depth; ++i) {
      const char* lines = i < depth ? "f = self.f\ny = $hop.wrap(f, x)\nreturn ()" : "return ()";
      text += indented(class_of("f", "x: $M", lines), std::string(i, ' '));
    }
    return text;
  };
  CHECK(refusal(of_rank(detail::most_dimensions)) == "accepted");
  CHECK(holds(refusal(of_rank(detail::most_dimensions + 1)), "dimensions"));
  require_stable(parse(of_depth(max_subgraph_depth)));
  CHECK(holds(refusal(of_depth(max_subgraph_depth + 1)), "nest more than"));
  CHECK(holds(refusal(graph_of("x", "return " + repeated("[", 100'000))), "brackets nest"));
  CHECK(holds(refusal(graph_of("x: \"Sym(" + repeated("(", 10'000) + ")\"", "return x")), "nested too deeply"));
  CHECK(holds(refusal(graph_of("x: \"Sym(" + repeated("s0 + ", 20'000) + "1)\"", "return x")), "bytes"));
  CHECK_THROWS_AS(detail::text::check_text_size(detail::text::max_text_bytes + 1, "big.fx"), text_error);
}

}  // namespace text_test
