// Counts of copies and of peak memory.
#include <hoplite/analysis/cost.hpp>

#include "graph_texts.hpp"

namespace text_test {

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

TEST_CASE("symbolic costs are the constant ones, at any values of the symbols") {
  const std::string text = graph_of(R"(x: "f32[s0][1]cpu", y: "f32[s1, 2][2, 1]cpu", z: $M)",
                                    R"(a: "f32[s0][1]cpu" = $aten.clone.default(x)
b: $M = $aten.clone.default(z)
c: "f32[][]cpu" = $aten.sum.default(a)
f = self.f
d = $hop.wrap(f, y)
return (b, c))") + nested("f", R"(v: "f32[s1, 2][2, 1]cpu")", R"(w: "f32[s1, 2][2, 1]cpu" = $aten.clone.default(v)
return ())");
  const module m = parse(text);
  const graph_cost cost = cost_of(m.graph, m.ops);
  CHECK(to_string(cost.symbolic_bytes_copied) == "4*s0 + 8*s1 + 96");
  for (const auto& sizes : {std::pair(100, 2), std::pair(2, 100), std::pair(4, 2)}) {
    const module fixed =
        parse(replaced(replaced(text, "s0", std::to_string(sizes.first)), "s1", std::to_string(sizes.second)));
    const graph_cost expected = cost_of(fixed.graph, fixed.ops);
    const auto value_of = [&](std::string_view name) -> sym { return name == "s0" ? sizes.first : sizes.second; };
    CHECK(evaluate(cost.symbolic_bytes_copied, value_of) == expected.bytes_copied);
    CHECK(evaluate(cost.symbolic_peak_bytes, value_of) == expected.peak_bytes);
  }
}

}  // namespace text_test
