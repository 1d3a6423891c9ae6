// Printing graphs that were edited: names, subgraphs and spellings.
#include <hoplite/text/dot.hpp>

#include "graph_texts.hpp"

namespace text_test {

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

TEST_CASE("a class may call a later one of the top class, but no earlier one, and no chain is too long") {
  const auto calling = [](const std::string& callee) {
    return concat("g = ", callee, "\nc = $hop.invoke_subgraph(g, 'g', x)\ny: $R = c[0]\nreturn (y,)");
  };
  const auto chain = [&](int count, const std::string& last) {
    std::string text = graph_of("x: $R", calling("self.f0"));
    for (int i = 0; i < count; ++i) text += nested(concat('f', i), "x: $R", calling(concat("G.f", i + 1, "()")));
    return text + nested(concat('f', count), "x: $R", last);
  };
  const std::string leaf = "y: $R = $aten.neg.default(x)\nreturn (y,)";
  CHECK(holds(print(parse(chain(2, leaf))), "            class f2(torch.nn.Module):"));
  CHECK(holds(refusal(chain(2, calling("G.f0()"))), "G.f0 must come after each class that calls it"));
  CHECK(holds(refusal(chain(2, calling("G.f2()"))), "G.f2 must come after"));
  CHECK(holds(refusal(chain(200, leaf)), "subgraphs nest more than 200 deep"));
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

}  // namespace text_test
