// What a host tells the pass, and is told.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

TEST_CASE("the host's donations, shared inputs and policy decide what is written") {
  const std::string text = program("p = put(x); return (p,)");
  scenario donated("# donated: x\n" + text);
  CHECK(donated.reinplace().kept_copies.empty());

  scenario shared("# shared: x y\n" +
                  program("p = put(x); both = aten.add.Tensor(p, y); c = aten.copy_.default(x, p); return (both,)"));
  CHECK(shared.reinplace().kept_copies.at(0).cause == copy_cause::unknown_alias);

  scenario declined("# donated: x\n" + text);
  const hoplite::op_id index_put = declined.m.ops.at("aten::index_put");
  const auto policy = [&](const hoplite::reinplace_candidate& candidate) { return candidate.op != index_put; };
  CHECK(declined.reinplace({.policy = policy}).kept_copies.at(0).cause == copy_cause::declined);
}

TEST_CASE("decide_reinplace gives verdicts and leaves the graph alone") {
  scenario s(
      program("a = aten.cos.default(x); b = aten.neg.default(a); d = aten.neg.default(b); e = aten.add.Tensor(d, b); "
              "return (e,)"));
  CHECK(hoplite_test::decide_reinplace(s.m, {.lower_peak = false}).empty());
  std::string verdicts;
  for (const hoplite::reinplace_decision& each : hoplite_test::decide_reinplace(s.m, {.reuse_buffers = true})) {
    verdicts +=
        std::string(s.m.graph.name(each.candidate.node)) + (each.verdict == hoplite::reuse::in_place ? "+" : "-");
  }
  CHECK(verdicts == "a-b+d-e+");

  scenario overlapping(program(
      "a = aten.cos.default(x); v = aten.select.int(a, 0, 1); p = aten.index_put.default(a, [i], v); return (p,)"));
  CHECK(hoplite_test::decide_reinplace(overlapping.m).at(0).verdict == hoplite::reuse::none);
}

TEST_CASE("a kept copy names its bytes, its read and its cause") {
  scenario s(program("a = aten.cos.default(x); p = put(a); both = aten.add.Tensor(p, a); return (both,)"));
  const reinplace_result result = s.reinplace();
  REQUIRE(result.kept_copies.size() == 1);
  const hoplite::kept_copy& kept = result.kept_copies[0];
  CHECK(s.m.graph.name(kept.node) == "p");
  CHECK(s.m.graph.name(kept.read) == "both");
  CHECK(kept.bytes == 16);
  CHECK(kept.cause == copy_cause::later_read);
  CHECK(kept.reason == "p updates a, whose old value both still needs");
}

}  // namespace reinplace_tests
