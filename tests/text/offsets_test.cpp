// The storage offsets that the reader derives.
#include <set>

#include "graph_texts.hpp"

namespace text_test {

TEST_CASE("a result that aliases only an empty operand is read as a new tensor") {
  const module m = parse(graph_of("x: $M",
                                  "both = torch.ops.aten.native_dropout.default(x, 0.5, True)\n"
                                  "y: $M = both[0]\nreturn y"));
  CHECK(m.graph.type(node_named(m, "y")).tensor().offset == 0);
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

TEST_CASE("splits share their items' offsets only if they are alike") {
  const module m = parse(graph_of("x: $M", R"(first: $R = $aten.select.int(x, 0, 1)
second: $R = $aten.select.int(x, 0, 2)
a = $aten.split.Tensor(first, 2)
b = $aten.split.Tensor(first, 2)
c = $aten.split.Tensor(second, 2)
d = $aten.split.Tensor(first, 4)
b1: "f32[2][1]cpu" = b[1]
c1: "f32[2][1]cpu" = c[1]
d1: "f32[2][1]cpu" = d[1]
return (b1, c1, d1))"));
  CHECK(offset_of(m, "b1") == "8");
  CHECK(offset_of(m, "c1") == "14");
  CHECK(offset_of(m, "d1") == "10");
}

}  // namespace text_test
