// Peak memory, and the round trip's promise not to raise it or to write more.
#include <filesystem>

#include <hoplite/analysis/cost.hpp>

#include "passes/reinplace/programs.hpp"
#include "passes/round_trip_costs.hpp"

namespace reinplace_tests {

TEST_CASE("a call reuses a dead operand only where that lowers the peak") {
  const std::string text = R"(def f(x: "f32[8, 4][4, 1]cpu", v: "f32[4][1]cpu")
    a = aten.exp.default(v)
    b = aten.neg.default(a)
    c = aten.add.Tensor(x, b)
    d = aten.neg.default(c)
    e = aten.sub.Tensor(x, d)
    return (e,))";
  scenario s(text, BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK_THAT(s.text(),
             mentions("b = aten.neg(a)\nc = aten.add.Tensor(x, b)\nd = aten.neg_(c)\ne = aten.sub.out(x, d, out = d)"));
  CHECK(hoplite::cost_of(s.m.graph, s.m.ops).peak_bytes == 128 + 16);
  CHECK(scenario(text).reinplace({.lower_peak = false}).in_place.empty());
  scenario always(text);
  always.reinplace({.reuse_buffers = true, .lower_peak = false});
  CHECK(always.count("aten.neg_(") == 2);
}

TEST_CASE("a clone stays if it lets a large tensor go before the peak") {
  const std::string text = R"(def f(x: "f32[8, 4][4, 1]cpu")
    a = aten.exp.default(x)
    row = aten.select.int(a, 0, 0)
    c = aten.clone.default(row)
    b = aten.flip.default(x, [0])
    s = aten.mv.default(b, c)
    return (s,))";
  CHECK(scenario(text).reinplace().kept_copies.size() == 1);
  CHECK(scenario(text).reinplace({.lower_peak = false}).kept_copies.empty());
}

TEST_CASE("a clone lets a large tensor go where the peak cannot be weighed") {
  const std::string flips = "b = aten.flip.default(y, [0])";
  const std::string region = "g = self.g; w = hop.invoke_subgraph(g, 'g', y); b = w[0]";
  const auto [rows, others, later, kept] = GENERATE_COPY(table<std::string, std::string, std::string, std::size_t>({
      {"s0", "s0", flips, 1},
      {"s0", "8", flips, 1},
      {"8", "s0", flips, 1},
      {"8", "1", region, 1},
      {"s0", "s0", "b = aten.alias.default(y)", 0},
  }));
  const std::string y = "y: \"f32[" + others + ", 4][4, 1]cpu\"";
  const std::string callee = "; def g(" + y + "); r = aten.repeat.default(y, [64, 1]); " +
                             "t = aten.sum.dim_IntList(r, [0], True); return (t,)";
  const std::string text =
      replaced("def f(x: \"f32[" + rows + ", 4][4, 1]cpu\", " + y + "); a = aten.exp.default(x); " +
                   "row = aten.select.int(a, 0, 0); c = aten.clone.default(row); " + later +
                   "; s = aten.dot.default(c, c); return (s, b)" + (later == region ? callee : ""),
               "; ", "\n");
  scenario s(text);
  const hoplite::graph before = s.m.graph;
  CHECK(s.reinplace().kept_copies.size() == kept);
  CHECK(hoplite_test::peak_beyond(before, s.m.graph, s.m.ops) == 0);
  CHECK(scenario(text).reinplace({.lower_peak = false}).kept_copies.empty());
}

TEST_CASE("the peak counts the copies of a call that no node names") {
  const scenario s(R"(# op: t::both_(Tensor(a!) x, Tensor(b!) y) -> ()
    # op: t::both(Tensor x, Tensor y) -> (Tensor, Tensor)
    # traits: t::both copies_base = True, in_place = 't::both_'
    def f(x: "f32[4][1]cpu", y: "f32[8][1]cpu")
    all = t.both.default(x, y)
    first: "f32[4][1]cpu" = all[0]
    return (first,))");
  CHECK(hoplite::cost_of(s.m.graph, s.m.ops).peak_bytes == 16 + 32);
}

TEST_CASE("a view that looks outside its tensor costs no copy if it is dead") {
  const auto [returned, copies] = GENERATE(table<std::string, int>({{"()", 0}, {"(s,)", 1}}));
  scenario s(program(
      "v = aten.slice.Tensor(y, 0, 0, 1); a = aten.slice.Tensor(x, 0, 0, 2); "
      "p = aten.slice_scatter.default(a, v, 0, 0, 1); "
      "o = aten.as_strided.default(p, [4], [1], 0); s = aten.sum.default(o); c = aten.copy_.default(a, p); return " +
      returned));
  s.reinplace();
  CHECK(s.copies() == copies);
}

TEST_CASE("an update that ends in a store to an input is made there, with one copy of what it also reads") {
  hoplite::module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/copies/round_trip_extra_clone.fx");
  hoplite_test::functionalize(m);
  const std::vector<hoplite::kept_copy> kept = hoplite_test::reinplace(m).kept_copies;
  REQUIRE(kept.size() == 1);
  CHECK(kept[0].cause == copy_cause::own_argument);
}

TEST_CASE("the round trip of a stored program neither writes more nor raises the peak") {
  std::size_t counted = 0;
  for (const std::string folder : {"graphs", "inplace", "copies"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      if (folder != "copies" && !file.path().string().ends_with(".mut.fx")) continue;
      INFO(file.path());
      const hoplite::module before = hoplite_test::read_file(file.path());
      hoplite::module m = before;
      hoplite_test::functionalize(m);
      hoplite_test::reinplace(m);
      const hoplite::graph_cost old_cost = hoplite::cost_of(before.graph, m.ops);
      const hoplite::graph_cost cost = hoplite::cost_of(m.graph, m.ops);
      CHECK(cost.peak_bytes <= old_cost.peak_bytes);
      CHECK(hoplite_test::peak_beyond(before.graph, m.graph, m.ops) == 0);
      CHECK(cost.bytes_copied <= old_cost.bytes_copied);
      // Counting every byte means running the graph, which only the small ones do quickly.
      if (file.file_size() > 20'000 || old_cost.peak_bytes > 100'000) continue;
      const auto verdict = hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs, .trials = 2});
      CHECK(verdict.message.empty());
      CHECK(verdict.extra_bytes <= 0);
      ++counted;
    }
  }
  CHECK(counted > 20);
}

}  // namespace reinplace_tests
