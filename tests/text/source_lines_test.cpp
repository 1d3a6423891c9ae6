// PyTorch's `# File:` comments, from the reader through the passes to the notes.
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/text/report.hpp>

#include "graph_texts.hpp"
#include "support/passes.hpp"

namespace text_test {

namespace {

std::string source_of(const module& m, std::string_view name) {
  return std::string(m.graph.source_line(node_named(m, name)));
}

}  // namespace

TEST_CASE("a source line holds until the next one, or the end of its class") {
  const std::string text = graph_of("x: $M", R"(before = $aten.sin.default(x)
# File: model.py:3 in forward, code: y = x.cos()  # shift
a = $aten.cos.default(x)
# a remark
b = $aten.cos.default(a)
# No stacktrace found for following nodes
c = $aten.cos.default(b)
# Annotation: {'stream': 1} ac_graph_id: 2 - PREFER_RECOMPUTE File: C:\Users\Zoë's "net"\new.py:9 in f, code: g(x) \
f = self.f
d = $hop.wrap(f, x)
return ())") + nested("f", "y: $M", "inner = $aten.sin.default(y)\nreturn ()");
  for (const std::string& form : {text, replaced(text, "\n", "\r\n"), indented(text, "I0101 00:00:00.0 1 a.py:1] ")}) {
    const module m = parse(form);
    for (const char* name : {"x", "before", "c", "inner"}) CHECK(source_of(m, name).empty());
    for (const char* name : {"a", "b"})
      CHECK(source_of(m, name) == "model.py:3 in forward, code: y = x.cos()  # shift");
    CHECK(source_of(m, "d") == R"(C:\Users\Zoë's "net"\new.py:9 in f, code: g(x) \)");
  }
}

TEST_CASE("source lines change neither the printed text nor the key") {
  const std::string text = "# constant: _tensor_constant0 00\n" + file_text(data / "graphs/slice_shift_add.fun.fx");
  const module with = parse(text);
  const module without = parse(replaced(text, "# File:", "#"));
  CHECK(source_of(with, "sum_1") == "model.py:20 in step, code: return x.sum(1)");
  CHECK(print(with) == print(without));
  const cache_key_result keyed = cache_key(with.graph, with.ops);
  REQUIRE(keyed.key);
  CHECK(keyed.key == cache_key(without.graph, without.ops).key);
}

TEST_CASE("the calls that passes make have the source line of the call that they stand for") {
  module m = parse(graph_of("x: $M, y: $R", R"(# File: m.py:1 in f, code: row = x[0]
row: $R = $aten.select.int(x, 0, 0)
# File: m.py:2 in f, code: row.copy_(y)
write: $R = $aten.copy_.default(row, y)
# File: m.py:3 in f, code: return x.sum()
total: "f32[][]cpu" = $aten.sum.default(x)
return (total,))"));
  hoplite_test::functionalize(m);
  hoplite_test::name_nodes(m);
  for (const char* name : {"select_scatter", "copy_"}) CHECK(source_of(m, name).starts_with("m.py:2 "));
  CHECK(source_of(m, "total").starts_with("m.py:3 "));
  const body_id copy = m.graph.clone_body(graph::entry());
  CHECK(m.graph.source_line(*m.graph.nodes(copy).begin()).starts_with("m.py:2 "));
}

TEST_CASE("a note gives the source line of its copy, and control characters don't reach the terminal") {
  module m = parse("# op: demo::f(Tensor(a!) a) -> ()\n" + graph_of("x: $M", R"(# File: m.py:1 in f, code: a = x.sin()
a: $M = $aten.sin.default(x)
# File: m.py:2 in f, code: f(a, ')"
                                                                             "\a"
                                                                             R"(')
call = $hop.auto_functionalized_v2(torch.ops.demo.f.default, _a_base_index = 0, _all_bases = [a])
b: $M = call[1]
return (a, b))"));
  const reinplace_result result = hoplite_test::reinplace(m);
  hoplite_test::name_nodes(m);
  const copy_note note = describe_copies(m.graph, result.kept_copies).at(0);
  CHECK(note.node == "clone");
  CHECK_THAT(to_text(note, "g.fx", "note"), mentions("]\n    from m.py:2 in f, code: f(a, '?')\n"));
}

}  // namespace text_test
