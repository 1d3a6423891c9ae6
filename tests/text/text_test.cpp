#include "support/text.hpp"

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/shape/detail/limits.hpp>
#include <hoplite/text/detail/limits.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/report.hpp>
#include <hoplite/text/text_error.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"

using namespace hoplite;
using hoplite::detail::concat;
using hoplite_test::file_text;
using hoplite_test::node_named;
using hoplite_test::print;
using hoplite_test::read_file;

namespace {

const std::filesystem::path data = HOPLITE_TEST_DATA;

module parse(std::string_view text) { return hoplite_test::read(text); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Puts `prefix` before every line.
std::string indented(const std::string& text, const std::string& prefix) {
  const std::string all = prefix + replaced(text, "\n", '\n' + prefix);
  return all.substr(0, all.size() - prefix.size());
}

/// Spells out the shorthands of these tests: a few types, and the namespaces of operators.
std::string expanded(std::string text) {
  text = replaced(replaced(text, "$M", R"("f32[4, 6][6, 1]cpu")"), "$R", R"("f32[6][1]cpu")");
  return replaced(replaced(text, "$aten", "torch.ops.aten"), "$hop", "torch.ops.higher_order");
}

std::string class_of(std::string_view name, const std::string& inputs, const std::string& lines) {
  return expanded(concat("class ", name, "(torch.nn.Module):\n    def forward(self, ", inputs, "):\n",
                         indented(lines + '\n', "        ")));
}

std::string graph_of(const std::string& inputs, const std::string& lines) { return class_of("G", inputs, lines); }

std::string nested(std::string_view name, const std::string& inputs, const std::string& lines) {
  return '\n' + indented(class_of(name, inputs, lines), "    ");
}

std::string offset_of(const module& m, std::string_view name) {
  return to_string(m.graph.type(node_named(m, name)).tensor().offset);
}

std::string refusal(std::string_view text) {
  try {
    parse(text);
  } catch (const text_error& problem) {
    return problem.what();
  }
  return "accepted";
}

bool holds(const std::string& text, std::string_view part) {
  UNSCOPED_INFO(text.substr(0, 3000));
  return text.find(part) != std::string::npos;
}

/// Printing and reading again changes neither the text nor any type.
void require_stable(const module& m) {
  const std::string text = print(m);
  const module again = parse(text);
  REQUIRE(print(again) == text);
  REQUIRE(again.graph.node_limit() == m.graph.node_limit());
  for (std::size_t i = 0; i < m.graph.node_limit(); ++i) {
    if (again.graph.type(node_id{i}) != m.graph.type(node_id{i})) FAIL(m.graph.name(node_id{i}));
  }
}

}  // namespace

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

TEST_CASE("a result that aliases only an empty operand is read as a new tensor") {
  const module m = parse(graph_of("x: $M",
                                  "both = torch.ops.aten.native_dropout.default(x, 0.5, True)\n"
                                  "y: $M = both[0]\nreturn y"));
  CHECK(m.graph.type(node_named(m, "y")).tensor().offset == 0);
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

TEST_CASE("offsets follow views, writes, scatters and wrappers") {
  const module m = parse("# op: demo::f(Tensor(a!) a, Tensor(b!)[] b) -> Tensor\n# offset: x 100\n" +
                         graph_of(R"~(x: $M, i: "Sym(s0)", other: $R)~", R"~(row: $R = $aten.select.int(x, 0, 2)
same: $R = $aten.add_.Tensor(row, 1)
fresh: $R = $aten.add.Tensor(row, 1)
parts = $aten.unbind.int(x)
last: $R = parts[-1]
flat: "f32[24][1]cpu" = $aten.reshape.default(x, [24])
turned: "f32[6, 4][1, 6]cpu" = $aten.t.default(x)
copied: "f32[24][1]cpu" = $aten.reshape.default(turned, [24])
scattered: $M = $aten.select_scatter.default(x, fresh, 0, 1)
where: "Sym(0)" = $aten.sym_storage_offset.default(row)
next: "Sym(1)" = where + 1
moved: "f32[2][1]cpu" = $aten.as_strided.default(x, [2], [1], next)
v2 = $hop.auto_functionalized_v2(torch.ops.demo.f.default, _a_base_index = 0, _b_length = 0, _all_bases = [row])
result: $R = v2[0]
base: $R = v2[1]
v1 = $hop.auto_functionalized(torch.ops.demo.f.default, a = fresh, b = [row, last])
list = v1[2]
item: $R = list[1]
told: "Sym(s0)" = $aten.sym_storage_offset.default(other)
return ())~"));
  for (const auto& [name, offset] : std::vector<std::pair<const char*, const char*>>{{"row", "112"},
                                                                                     {"same", "112"},
                                                                                     {"fresh", "0"},
                                                                                     {"last", "118"},
                                                                                     {"flat", "100"},
                                                                                     {"copied", "0"},
                                                                                     {"scattered", "100"},
                                                                                     {"moved", "113"},
                                                                                     {"result", "0"},
                                                                                     {"base", "112"},
                                                                                     {"item", "118"},
                                                                                     {"other", "s0"}}) {
    INFO(name);
    CHECK(offset_of(m, name) == offset);
  }
  require_stable(m);
}

TEST_CASE("a subgraph's input has its callers' common offset, or a symbol") {
  const module m = parse(graph_of("x: $M", R"(one: $R = $aten.select.int(x, 0, 1)
two: $R = $aten.select.int(x, 0, 2)
f = self.f
first = $hop.invoke_subgraph(f, 'f', one, one)
from_one: "f32[5][1]cpu" = first[0]
second = $hop.invoke_subgraph(f, 'f', one, two)
from_two: "f32[5][1]cpu" = second[0]
return ())") + nested("f", "common: $R, varies: $R", R"(tail: "f32[5][1]cpu" = $aten.slice.Tensor(varies, 0, 1)
return (tail,))"));
  CHECK(offset_of(m, "common") == "6");
  CHECK(offset_of(m, "varies") == "offset_0");
  CHECK(offset_of(m, "tail") == "offset_0 + 1");
  CHECK(offset_of(m, "from_one") == "7");
  CHECK(offset_of(m, "from_two") == "13");
  require_stable(m);
}

TEST_CASE("a carry keeps its offset only if the body gives it back, and branches only if they agree") {
  const module m = parse(graph_of(R"(x: $M, p: "b8[][]cpu")", R"(one: $R = $aten.select.int(x, 0, 1)
test = self.test
step = self.step
loop = $hop.while_loop(test, step, (one, one), (p,))
stayed: $R = loop[0]
moved: $R = loop[1]
left = self.left
right = self.right
choice = $hop.cond(p, left, right, (one,))
agreed: $R = choice[0]
split: $R = choice[1]
each = self.each
mapped = $hop.map_impl(each, [x], [])
stacked: $M = mapped[0]
return ())") + nested("test", R"(seen: $R, seen_moving: $R, q: "b8[][]cpu")", "return q") +
                         nested("step", R"(kept: $R, moving: $R, q: "b8[][]cpu")",
                                "sin: $R = $aten.sin.default(moving)\nreturn (kept, sin)") +
                         nested("left", "a: $R", "return (a, a)") +
                         nested("right", "a: $R", "b: $R = $aten.sin.default(a)\nreturn (a, b)") +
                         nested("each", "row: $R", "return (row,)"));
  for (const char* name : {"kept", "seen", "stayed", "agreed"}) CHECK(offset_of(m, name) == "6");
  std::set<std::string> symbols;
  for (const char* name : {"moving", "seen_moving", "moved", "split", "row"}) {
    CHECK(offset_of(m, name).starts_with("offset_"));
    CHECK(symbols.insert(offset_of(m, name)).second);
  }
  CHECK(offset_of(m, "stacked") == "0");
  require_stable(m);
}

TEST_CASE("new nodes are named by program order, and given names stay") {
  const auto edited = [](bool backwards) {
    module m = parse(graph_of("x: $M", "clone_1: $M = $aten.clone.default(x)\nreturn (clone_1,)"));
    const node_id old = node_named(m, "clone_1");
    const std::vector<argument> arguments(m.graph.arguments(old).begin(), m.graph.arguments(old).end());
    node_id before = old;
    for (int i = 0; i < 3; ++i) {
      const node_id made = m.graph.insert(graph::entry(), before, m.graph.op(old), arguments, m.graph.type(old));
      if (backwards) before = made;
    }
    return m;
  };
  module m = edited(true);
  const std::string text = print(m);
  CHECK(text == print(edited(false)));
  hoplite_test::name_nodes(m);
  std::string names;
  for (const node_id node : m.graph.nodes(graph::entry())) names += concat(m.graph.name(node), ' ');
  CHECK(names == "clone clone_2 clone_3 clone_1 ");
  CHECK(print(m) == text);
}

TEST_CASE("a cloned subgraph gets a class of its own, and each caller nests what it calls") {
  const std::string call = "g = self.g\ny = $hop.wrap(g, x)\nreturn ()";
  module m = parse(graph_of("x: $M", "f = self.f\none = $hop.wrap(f, x)\ntwo = $hop.wrap(f, x)\nreturn ()") +
                   nested("f", "x: $M", call) + indented(nested("g", "x: $M", "return ()"), "    "));
  const node_id two = node_named(m, "two");
  std::vector<argument> arguments(m.graph.arguments(two).begin(), m.graph.arguments(two).end());
  arguments[0] = argument::of(m.graph.clone_body(arguments[0].body()), "f");
  m.graph.set_call(two, m.graph.op(two), arguments);
  const std::string text = print(m);
  CHECK(holds(text, "f_1 = self.f_1\n"));
  CHECK(parse(text).graph.body_limit() == 5);
  hoplite_test::name_nodes(m);
  CHECK(print(m) == text);
  CHECK(print(parse(text)) == text);
}

TEST_CASE("inconsistent spellings are printed as a valid call") {
  module m =
      parse(graph_of("x: $M", "s: $M = $aten.slice.Tensor(x)\na: $M = $aten.add.Tensor(x, x)\nreturn (x, s, a)"));
  const auto change = [&](std::string_view name, std::size_t position, argument value) {
    const node_id node = node_named(m, name);
    std::vector<argument> arguments(m.graph.arguments(node).begin(), m.graph.arguments(node).end());
    arguments[position] = value;
    m.graph.set_call(node, m.graph.op(node), arguments);
  };
  change("s", 3, argument::integer(4));
  change("s", 4, argument::integer(2).spelled(spelling::omitted));
  change("a", 2, argument::integer(3));
  CHECK(holds(print(m), "slice.Tensor(x, 0, None, 4, step = 2)"));
  CHECK(holds(print(m), "add.Tensor(x, x, alpha = 3)"));
}

TEST_CASE("names and strings stay text in Python and in DOT") {
  module m = parse(graph_of("x: $M", "w: $M = self.w\nreturn (x, w)"));
  const std::string nasty = "a\"];\n'*/ \\ &lt; import os";
  const node_id w = node_named(m, "w");
  m.graph.set_call(w, m.graph.op(w), std::array{argument::string(nasty), argument::string(nasty)});
  m.graph.set_name(w, nasty);
  m.graph.set_name(node_named(m, "x"), "lambda");
  m.graph.set_name(graph::entry(), nasty);
  const module again = parse(print(m));
  CHECK(again.graph.name(again.graph.inputs(graph::entry())[0]) == "lambda_1");
  for (const argument& text : again.graph.arguments(*again.graph.nodes(graph::entry()).begin())) {
    CHECK(text.text() == nasty);
  }
  CHECK(holds(print_dot(m), R"(label="a\"]; '*/ \\ &amp;lt; import os\n)"));
}

TEST_CASE("files as people have them give the same graph") {
  const std::string clean = "# op: demo::f(Tensor x) -> ()\n" + file_text(data / "graphs/hop_nested.fun.fx");
  const std::string log = "V1225 12:12:10.219000 21061 torch/_inductor/compile_fx.py:1382] [0/0] [__post_grad_graphs] ";
  const std::string titled =
      "TRACED GRAPH\n ===== AFTER POST GRAD =====\n" + replaced(clean, "class <", " /a b/c.py class <");
  const auto utf16 = [&](std::string bytes, bool little) {
    for (const char letter : replaced(clean, "\n", "\r\n"))
      bytes += little ? std::string{letter, 0} : std::string{0, letter};
    return bytes;
  };
  const std::string other_rank = "[rank1]:" + replaced(log, "21061", "21062") + "    unrelated = 1\n";
  const std::vector<std::pair<const char*, std::string>> variants{
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"byte-order mark", "\xEF\xBB\xBF" + clean},
      {"UTF-16", utf16("\xFF\xFE", true)},
      {"big-endian UTF-16", utf16("\xFE\xFF", false)},
      {"UTF-16 with no mark", utf16("", true)},
      {"a tab for four spaces", replaced(clean, "    ", "\t")},
      {"a tab for eight spaces", replaced(clean, "        ", "\t")},
      {"no-break spaces", replaced(clean, "  ", "\xC2\xA0 ")},
      {"trailing spaces", replaced(clean, "\n", " \t\n")},
      {"no last newline", clean.substr(0, clean.find_last_not_of('\n') + 1)},
      {"indented", indented(clean, "      ")},
      {"Markdown", "# Bug\nIt's this class:\n\n```python\n" + clean + "```\n    Any idea?\n"},
      {"a fence and nothing else", "```\n" + clean + "```"},
      {"colours", replaced(replaced(clean, "f32", "\x1B[31mf32\x1B[0m"), "# ", "\x1B[2m# ")},
      {"a log", "starting\n" + indented(titled, log) + log + "done\nbye\n"},
      {"two ranks", replaced(indented(titled, "[rank0]:" + log), "\n", '\n' + other_rank)},
      {"wrapped calls", replaced(replaced(clean, ", arg", ",  # next\n  arg"), "default(", "default(\n")},
      {"wrapped last uses", replaced(replaced(clean, " = None", " =\n  None"), ";  ", "\n        ")},
      {"backslashes", replaced(clean, " = torch", " = \\\n torch")},
      {"backslashes in a fence", "```\n" + replaced(clean, "return ", "return \\ \n ") + "```"},
      {"outdented comments", "```\n" + replaced(clean, ", arg", ",\n# next\narg") + "```"},
      {"a comment that wraps before return", replaced(clean, "cpu\"):\n", "cpu\"):\n# code:\nreturn arg0_1\n")},
      {"a wrapped return", replaced(clean, "return ", "return\n")},
      {"tabs in a header line", replaced(clean, "(Tensor x) ", "(Tensor\tx)\t")},
      {"terminfo's colours", replaced(clean, "f32", "\x1B[38:5:1mf32\x1B(B\x1B[m")},
  };
  const std::string expected = print(parse(clean));
  for (const auto& [name, text] : variants) {
    INFO(name);
    CHECK(text != clean);
    CHECK(print(parse(text)) == expected);
  }
}

TEST_CASE("a line that is wrapped at any space is whole again") {
  const std::string clean =
      "# op: demo::f(Tensor(a!) x, int[] n) -> ()\n# traits: demo::f overwrites = 'x', version = 2\n" +
      graph_of("a: \"f32[s0, 6][6, 1]cpu\", b: $R, n: \"Sym(s0)\"",
               "# File: model.py:3 in forward, code: c = a + b\n"
               "half: \"Sym(s0//2 + 1)\" = n // 2;  n = None\n"
               "c: \"f32[s0, 6][6, 1]cpu\" = $aten.add.Tensor(a, b, alpha = 2);  a = b = None\n"
               "f = torch.ops.demo.f.default(c, [half, 1]);  half = f = None\n"
               "return (c,)");
  const std::string expected = print(parse(clean));
  const std::size_t comment = clean.find("# File");
  for (std::size_t at = 0; (at = clean.find(' ', at + 1)) != std::string::npos;) {
    const std::string_view before = std::string_view(clean).substr(0, at).substr(clean.rfind('\n', at) + 1);
    const std::string_view start = detail::text::trim(before);
    if (start.empty() || start == "#" || start == "class" || start == "def") continue;
    // Only its indentation tells the rest of a comment from a statement.
    const bool in_comment = at > comment && at < clean.find('\n', comment);
    for (const char* wrap : {"\n", in_comment ? " \r\n" : " \r\n        "}) {
      const std::string wrapped = std::string(clean).replace(at, 1, wrap);
      INFO(wrapped);
      REQUIRE(refusal(wrapped) == "accepted");
      CHECK(print(parse(wrapped)) == expected);
      CHECK(print(parse("See:\n```\n" + wrapped + "```\nThanks")) == expected);
    }
  }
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

TEST_CASE("flattened inputs are read as a formatter leaves them") {
  const std::string expected = print(parse(graph_of("a: $M, b: $R", "return (a, b)")));
  for (const char* lines : {"a: $M; b: $R;\n\na, b, = fx_pytree.tree_flatten_spec([args], self._in_spec)",
                            "a: $M\nb: $R\n(\n  a,\n  b,\n) = fx_pytree.tree_flatten_spec([args], self._in_spec)",
                            "a: $M\nb: $R\na, b = (\n  fx_pytree.tree_flatten_spec([args], self._in_spec)\n)"}) {
    INFO(lines);
    CHECK(print(parse(graph_of("args", lines + std::string("\nreturn (a, b)")))) == expected);
  }
}

TEST_CASE("PyTorch's own logs, colours and exported modules are read") {
  const std::string log = file_text(data / "text/torch_logs.txt");
  CHECK(holds(refusal(log), "holds 2 graphs"));
  CHECK(holds(refusal(log), "1: Forward graph 0 (line 3)\n  2: AFTER POST GRAD"));
  for (const std::size_t number : {1U, 2U}) {
    const module m = hoplite_test::read_from_log(log, number);
    CHECK(m.graph.body_limit() == 3);
    CHECK(holds(print(m), "= math.floor(truediv)"));
    require_stable(m);
  }
  CHECK_THROWS_AS(hoplite_test::read_from_log(log, 3), text_error);
  require_stable(read_file(data / "text/colored.txt"));
  CHECK(read_file(data / "text/exported_module.txt").graph.inputs(graph::entry()).size() == 3);
}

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
           {"# format: 2\n" + graph, ":1:11: the text has format 2"},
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

TEST_CASE("cost counts copies and the memory that is alive at once") {
  const module m = parse("# op: demo::f(Tensor(a!) a) -> ()\n" + graph_of("x: $M", R"(a: $M = $aten.clone.default(x)
row: $R = $aten.select.int(a, 0, 0)
b: $M = $aten.sin.default(x)
c: $M = $aten.select_scatter.default(b, row, 0, 1)
call = $hop.auto_functionalized_v2(torch.ops.demo.f.default, _a_base_index = 0, _all_bases = [c])
d: $M = call[1]
back: $M = $aten.copy_.default(x, d)
return ())"));
  const graph_cost cost = cost_of(m.graph, m.ops);
  CHECK(cost.nodes == 8);
  CHECK(cost.copies == 4);
  CHECK(cost.bytes_copied == 4L * 96);
  CHECK(cost.peak_bytes == 3L * 96);  // `row` keeps `a` alive beside `b` and `c`
  CHECK(cost.all_sizes_known);

  const module loop = parse(graph_of(R"(x: $M, v: "f32[s0][1]cpu")", R"(f = self.f
y = $hop.wrap(f, x)
same: $M = y[0]
w: "f32[s0][1]cpu" = $aten.clone.default(v)
z: $M = $aten.sin.default(same)
return (z,))") + nested("f", "a: $M", "b: $M = $aten.clone.default(a)\nreturn (a,)"));
  const graph_cost with_subgraph = cost_of(loop.graph, loop.ops);
  CHECK(with_subgraph.copies == 2);
  CHECK(with_subgraph.bytes_copied == 96);
  CHECK(with_subgraph.peak_bytes == 96);
  CHECK_FALSE(with_subgraph.all_sizes_known);
}

TEST_CASE("notes and pictures name kept copies, and mark what is written in place") {
  const module m = parse(graph_of("x: $M", "f = self.f\ny = $hop.wrap(f, x)\nreturn ()") +
                         nested("f", "a: $M", R"(old: $M = $aten.clone.default(a)
row: $R = $aten.select.int(a, 0, 0)
zero_: $R = $aten.zero_.default(row)
sum_1 = $aten.sum.default(old)
return ())"));
  const kept_copy copy{node_named(m, "old"), 4096, copy_cause::later_read, node_named(m, "sum_1"), "a is read", "wait"};
  const std::vector<copy_note> notes = describe_copies(m.graph, {&copy, 1});
  CHECK(to_text(notes.at(0), "g.fx", "note") ==
        "g.fx: note: old in f copies 4,096 bytes: a is read [later_read]\n"
        "    forced by the read in sum_1\n    to remove it: wait\n");
  const std::string dot = print_dot(m, notes);
  CHECK(holds(dot, "subgraph cluster_1 {\nlabel=\"f\""));
  CHECK(holds(dot, R"(label="x\nf32[4, 6][6, 1]cpu\nwritten in place")"));
  CHECK(holds(dot, R"(kept copy: a is read", style=filled, fillcolor=salmon)"));
}

TEST_CASE("a runner's prefixes are dropped, and an input's symbolic size is at least 2") {
  const std::string clean =
      "class f(torch.nn.Module):\n"
      "    def forward(self, x: \"f32[s0][1]cpu\", y: \"f32[u0][1]cpu\"):\n"
      "        a: \"f32[s0][1]cpu\" = torch.ops.aten.sin.default(x)\n"
      "        return (a, y)\n";
  const std::string printed = hoplite_test::print(hoplite_test::read(clean));
  CHECK_THAT(printed, mentions("# range: s0 2 ") && mentions("# range: u0 0 "));
  const std::string prefix = GENERATE("2026-01-31T13:00:00.1234567Z ", "(EngineCore_DP0 pid=12) ",
                                      "(Worker pid=7) V0131 13:00:00.123000 7 torch/x.py:12] [0/0] [__aot_graphs] ");
  CHECK(hoplite_test::print(hoplite_test::read(indented(clean, prefix))) == printed);
  CHECK_THROWS_WITH(hoplite_test::read(replaced(clean, "sin.default", "sin.Out")), mentions("(declared are aten::sin"));
}
