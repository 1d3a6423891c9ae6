// Readers that move ahead of a write, and calls that may not.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

TEST_CASE("a collective goes in place, under with_effects too") {
  const std::string call =
      GENERATE("r: \"f32[4][1]cpu\" = torch.ops._c10d_functional.all_reduce.default(a, 'sum', '0')",
               "k = torch.ops.prims._make_token.default(); e = hop.with_effects(k, "
               "torch.ops._c10d_functional.all_reduce.default, a, "
               "'sum', '0'); r: \"f32[4][1]cpu\" = e[1]");
  scenario s(program("a = aten.cos.default(x); " + call + "; return (r,)"));
  s.reinplace();
  CHECK(s.count("all_reduce_") == 1);
}

TEST_CASE("a reader that was moved up is ordered before the write") {
  scenario s(program("p = put(x); old = aten.sum.default(x); c = aten.copy_.default(x, p); return (old,)"));
  const reinplace_result result = s.reinplace();
  CHECK_THAT(s.text(), mentions("old = aten.sum(x)\np = aten.index_put_("));
  REQUIRE(result.order.size() == 1);
  CHECK(s.m.graph.name(result.order[0].before) == "old");
  CHECK(s.m.graph.name(result.order[0].after) == "p");
}

TEST_CASE("effects keep their order, at the price of a copy") {
  scenario s(program(
      "p = put(x); first = t.log.default(p); second = t.log.default(x); c = aten.copy_.default(x, p); return ()"));
  s.reinplace();
  CHECK(s.copies() == 1);
}

TEST_CASE("an input is not written while a collective reads it") {
  hoplite::module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/write_before_wait.fun.fx");
  const bool reorders = GENERATE(true, false);
  hoplite_test::reinplace(m, {.reorder = reorders});
  const std::string text = hoplite_test::print(m);
  CHECK(text.find(reorders ? "aten.add_.Tensor(x" : "aten.add.out(x") != std::string::npos);
  CHECK(text.find("aten.add") > text.find("wait_tensor.default("));
}

}  // namespace reinplace_tests
