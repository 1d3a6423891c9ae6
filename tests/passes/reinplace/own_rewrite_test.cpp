// The whole pass for a host that rewrites by itself, and what such a host may ask.
#include "passes/own_rewrite.hpp"

#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "passes/reinplace/programs.hpp"
#include "support/random/dice.hpp"
#include "support/random_programs.hpp"
#include "support/shrink.hpp"

namespace reinplace_tests::own {

using namespace hoplite;
using hoplite_test::node_named;

/// A program, and a host that names its operands by their calls' names.
struct host_of : scenario {
  explicit host_of(const std::string& lines, const std::string& header = "") : scenario(header + program(lines)) {}

  call_operand at(std::string_view call, std::uint32_t operand = 0) const { return {node_named(m, call), operand}; }

  /// Checks the plan by following it.
  reinplace_plan decide(const reinplace_host& host = {}, reinplace_params params = {}) const {
    params.inputs = m.inputs;
    reinplace_plan plan = decide_reinplace(m.graph, m.ops, params, host);
    graph after = m.graph;
    hoplite_test::own_rewrite(after, m.ops).follow(plan);
    CHECK(hoplite_test::verify(m.graph, after, m.ops, {.inputs = m.inputs}).message.empty());
    return plan;
  }

  /// Each is the call, the operand, and + for `in_place`, * for `on_copy` or - for `none`.
  std::string verdicts(const reinplace_host& host = {}, const reinplace_params& params = {}) const {
    std::string all;
    for (const reinplace_decision& each : decide(host, params).decisions) {
      all += detail::concat(all.empty() ? "" : " ", m.graph.name(each.candidate.node), each.candidate.operand,
                            "-+*"[static_cast<int>(each.verdict)]);
    }
    return all;
  }

  std::string order(const reinplace_host& host = {}, const reinplace_params& params = {}) const {
    std::string all;
    for (const node_id node : decide(host, params).order)
      all += detail::concat(all.empty() ? "" : " ", m.graph.name(node));
    return all;
  }
};

const std::string donated = "# donated: x\n";

TEST_CASE("a plan moves a reader ahead of a write, and the verdicts alone don't") {
  const host_of s("p = put(x); old = aten.sum.default(x); return (p, old)", donated);
  CHECK(s.verdicts() == "p0+");
  CHECK(s.order() == "old p");
  CHECK(s.verdicts({}, {.reorder = false}) == "p0-");
  CHECK(s.order({}, {.reorder = false}) == "p old");
  CHECK(hoplite_test::decide_reinplace(s.m).at(0).verdict == reuse::none);
}

TEST_CASE("a plan computes two halves in their places") {
  const host_of s(
      "a = aten.slice.Tensor(x, 0, 0, 2); b = aten.slice.Tensor(x, 0, 2, 4); p = put(a); "
      "q = aten.index_put.default(b, [i], z); s = aten.slice_scatter.default(x, p, 0, 0, 2); "
      "t = aten.slice_scatter.default(s, q, 0, 2, 4); return (t,)",
      donated);
  CHECK(s.verdicts() == "p0+ q0+ s0+ t0+");
  CHECK(s.order() == "a b p s q t");
  for (const reinplace_decision& each : s.decide().decisions) {
    CHECK(each.result == each.candidate.node);
    CHECK(each.changes_nothing == (each.candidate.op == s.m.ops.at("aten::slice_scatter")));
  }
}

TEST_CASE("a verdict tells two uses of one value apart") {
  const host_of s("r = v1(t.foo.default, x = x, y = x); a = r[1]; b = r[2]; return (a, b)", donated);
  CHECK(s.verdicts() == "r0+ r1*");
  CHECK(s.verdicts({.preferred = {s.at("r", 1)}}) == "r0* r1+");
  CHECK(s.verdicts({.required = {s.at("r", 1)}}) == "r0* r1+");
  const auto only_second = [](const reinplace_candidate& each) { return each.operand == 1; };
  CHECK(s.verdicts({}, {.policy = only_second}) == "r0* r1+");
}

TEST_CASE("dead calls have verdicts, and their reads count") {
  CHECK(host_of("p = put(x); return (y,)", donated).verdicts() == "p0+");
  CHECK(host_of("p = put(x); return (x,)", donated).verdicts() == "p0-");
  const host_of s("p = put(x); dead = aten.dot.default(p, x); return (p,)", donated);
  CHECK(s.verdicts() == "p0-");
  CHECK(hoplite_test::decide_reinplace(s.m).at(0).verdict == reuse::in_place);
}

TEST_CASE("a call that has nothing to gain has a verdict too, and is in place on request") {
  const host_of s("a = aten.neg.default(x); c = aten.clone.default(y); return (a,)", donated);
  CHECK(s.verdicts({}, {.reuse_buffers = false}).ends_with(" c0-"));
  CHECK_THAT(s.decide().decisions.at(1).reason, mentions("any new tensor will do"));
  CHECK(s.verdicts({.required = {s.at("a")}, .preferred = {s.at("c")}}) == "a0+ c0+");
}

TEST_CASE("of two updates of one tensor, the one that the host favours is in place") {
  const host_of s("p = put(x); q = aten.index_put.default(x, [i], z); return (p, q)", donated);
  CHECK(s.verdicts({.preferred = {s.at("p")}}) == "p0+ q0-");
  CHECK(s.verdicts({.preferred = {s.at("q")}}) == "p0- q0+");
  CHECK(s.verdicts({.required = {s.at("p")}, .preferred = {s.at("q")}}) == "p0+ q0-");
  CHECK(s.verdicts({.required = {s.at("q")}, .preferred = {s.at("p")}}) == "p0- q0+");
  CHECK_THROWS_AS(s.decide({.required = {s.at("p"), s.at("q")}}), in_place_error);
}

TEST_CASE("an earlier update makes way for a required one") {
  const host_of s("a = put(x); c = aten.copy_.default(x, a); p = put(a); return (p,)");
  CHECK(s.verdicts() == "a0+ p0-");
  CHECK(s.verdicts({.required = {s.at("p")}}) == "a0- p0+");
}

TEST_CASE("a requirement that cannot be met is an error that names the conflict") {
  const host_of s("p = put(x); both = aten.dot.default(p, x); return (both,)", donated);
  CHECK(s.verdicts({.preferred = {s.at("p")}}) == "p0-");
  try {
    s.decide({.required = {s.at("p")}});
    FAIL("the requirement was met");
  } catch (const in_place_error& problem) {
    CHECK(std::string(problem.what()) ==
          "operand 0 of p must be in place, but p updates x, whose old value both still needs");
    CHECK(problem.where() == s.at("p"));
    CHECK(problem.cause() == copy_cause::later_read);
    CHECK(problem.read() == node_named(s.m, "both"));
  }
  CHECK_THROWS_WITH(s.decide({.required = {s.at("p", 2)}}), mentions("no form of p can write z"));
  CHECK_THROWS_WITH(s.decide({.required = {s.at("p", 3)}}), mentions("names operand 3 of p, which has 3"));
  CHECK_THROWS_WITH(s.decide({.preferred = {s.at("x")}}), mentions("`preferred` names node 0, which is no call"));
  CHECK_THROWS_WITH(s.decide({.required = {{node_id{}}}}), mentions("which is no call"));

  const host_of written("c = aten.copy_.default(x, y); return ()");
  CHECK(written.verdicts({.required = {written.at("c")}}).empty());
}

/// `p` writes what `q` reads, and the reverse. Only `q` can go first, as what it would spoil can be saved.
std::string crossed_updates(const std::string& n) {
  return replaced(
      "t$ = aten.neg.default(x); l$ = aten.slice.Tensor(t$, 0, 0, 2); r$ = aten.slice.Tensor(t$, 0, 2, 4); "
      "u$ = aten.slice.Tensor(t$, 0, 2, 4); p$ = aten.index_put.default(l$, [i], u$); "
      "q$ = aten.slice_scatter.default(r$, l$, 0, 0, 2); k$ = aten.index_put.default(l$, [i], q$); ",
      "$", n);
}

TEST_CASE("of required calls that wait for each other, the one that can save what the other reads goes first") {
  const int places = GENERATE(1, 20);
  std::string lines;
  for (int n = 0; n < places; ++n) lines += crossed_updates(detail::concat(n));
  const host_of s(lines + "return ()");
  reinplace_host host{.copies_operands = true};
  for (int n = 0; n < places; ++n)
    host.required.insert(host.required.end(), {s.at(detail::concat('p', n)), s.at(detail::concat('q', n))});
  CHECK(std::ssize(s.decide(host).copies) == places);

  ir_traits<graph> traits{s.m.graph, s.m.ops};
  try {
    detail::reinplacing::list_plan(ir_index{traits, s.m.ops}, {}, host, {.tries_for_requirements = 0});
    FAIL("the first plan met the requirements");
  } catch (const in_place_error& problem) {
    CHECK(problem.cause() == copy_cause::search_limit);
    CHECK_THAT(problem.what(), mentions("still needs, and the search for a plan without that conflict ran out"));
  }
}

TEST_CASE("of two required overwrites of one tensor, the one whose result dies first goes first") {
  const host_of s(
      "p = aten.copy.default(x, y); n = aten.neg.default(y); q = aten.copy.default(x, n); s = aten.sum.default(q); "
      "return (p, s)",
      donated);
  CHECK(s.order({.required = {s.at("p"), s.at("q")}}) == "n q s p");
}

TEST_CASE("a real conflict after a long run of required updates is not blamed on the budget") {
  std::string lines = "p0 = put(x); ";
  for (int n = 0; n < 50; ++n) lines += detail::concat('p', n + 1, " = aten.index_put.default(p", n, ", [i], z); ");
  const host_of s(lines + "q = aten.index_put.default(p49, [i], z); return (p50, q)", donated);
  reinplace_host host{.required = {s.at("q")}};
  for (int n = 0; n <= 50; ++n) host.required.push_back(s.at(detail::concat('p', n)));
  CHECK_THROWS_WITH(s.decide(host), mentions("must be in place") && !mentions("budget"));
}

TEST_CASE("a store that the host keeps is never onto itself under other strides") {
  const host_of s(
      "one = aten.slice.Tensor(x, 0, 0, 1); wide = aten.slice.Tensor(x, 0, 0, 1, 2); m = aten.mul.Tensor(wide, 3); "
      "c = aten.copy_.default(one, m); return ()");
  CHECK(s.verdicts() == "m0-");
}

TEST_CASE("a requirement in a subgraph reaches its caller") {
  const std::string inputs = R"((x: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"))";
  const std::string update = "\ndef update" + inputs + "; p = put(x); return (p,)";
  const std::string test = "a = aten.sum.default(x); go = aten.gt.Scalar(a, 0); ";
  const host_of loop(
      "t = self.test; u = self.update; r = hop.while_loop(t, u, (x,), (i, z)); last = r[0]; return (last,)" + update +
      "\ndef test" + inputs + "; " + test + "return go");
  CHECK(loop.verdicts({.required = {loop.at("p")}}).starts_with("r0* "));

  const host_of branch(test +
                           "u = self.update; k = self.keep; r = hop.cond(go, u, k, (x, i, z)); new = r[0]; "
                           "both = aten.dot.default(new, x); return (both,)" +
                           update + "\ndef keep" + inputs + "; n = aten.neg.default(x); return (n,)",
                       donated);
  CHECK_THROWS_WITH(branch.decide({.required = {branch.at("p")}}),
                    mentions("operand 0 of p must be in place, but r updates x, whose old value both still needs"));
}

TEST_CASE("only a host that copies operands gets verdicts that count on that") {
  const host_of s("v = aten.select.int(x, 0, 1); p = aten.index_put.default(x, [i], v); return (p,)", donated);
  CHECK(s.verdicts() == "p0-");
  CHECK(s.decide().copies.empty());
  CHECK(s.verdicts({.copies_operands = true}) == "p0+");
  const operand_copy copy = s.decide({.copies_operands = true}).copies.at(0);
  CHECK((copy.value == node_named(s.m, "v") && copy.before == node_named(s.m, "p")));
  CHECK(copy.readers == std::vector{s.at("p", 2)});
}

TEST_CASE("a host that copies operands is told of a saved view, and of all who read it") {
  const host_of s(
      "old = aten.select.int(x, 0, 1); p = put(x); n = aten.sum.default(p); m = aten.mul.Tensor(n, old); "
      "return (p, m, old)",
      donated);
  CHECK(s.verdicts().starts_with("p0-"));
  CHECK(s.verdicts({.copies_operands = true}).starts_with("p0+"));
  const operand_copy copy = s.decide({.copies_operands = true}).copies.at(0);
  CHECK((copy.value == node_named(s.m, "old") && copy.before == node_named(s.m, "p")));
  CHECK(copy.readers == std::vector<call_operand>{s.at("m", 1), {node_id{}, 2}});
}

TEST_CASE("such a host is told to return a copy of a view, where that is cheapest") {
  const host_of s("p = put(x); row = aten.select.int(p, 0, 1); c = aten.copy_.default(x, p); return (row,)");
  CHECK(s.verdicts() == "p0-");
  const operand_copy copy = s.decide({.copies_operands = true}).copies.at(0);
  CHECK((copy.value == node_named(s.m, "row") && copy.before == node_named(s.m, "c")));
  CHECK(copy.readers == std::vector<call_operand>{{node_id{}, 0}});
}

TEST_CASE("for a required operand, such a host even saves all of the old value") {
  const host_of s("p = put(x); both = aten.dot.default(p, x); return (both,)", donated);
  CHECK(s.decide({.copies_operands = true}).copies.empty());
  const reinplace_plan plan = s.decide({.required = {s.at("p")}, .copies_operands = true});
  CHECK(plan.copies.at(0).readers == std::vector{s.at("both", 1)});
}

TEST_CASE("carries exchange their memory in a plan, which gives them no result, and not in the verdicts alone") {
  const std::string inputs = R"((x: "f32[4][1]cpu", y: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"))";
  const host_of s(
      "t = self.test; u = self.update; r = hop.while_loop(t, u, (x, y), (i, z)); a = r[0]; b = r[1]; "
      "d = aten.dot.default(a, b); return (d,)\ndef update" +
          inputs + "; p = put(x); return (y, p)\ndef test" + inputs +
          "; n = aten.sum.default(x); go = aten.gt.Scalar(n, 0); return go",
      "# donated: x y\n");
  CHECK(s.verdicts().starts_with("r0+ r1+"));
  CHECK_FALSE(s.decide().decisions.at(0).result);
  for (const reinplace_decision& each : hoplite_test::decide_reinplace(s.m)) CHECK(each.verdict != reuse::in_place);
}

TEST_CASE("no verdict counts on a concatenation in parts or an out= form") {
  const host_of s(
      "a = aten.slice.Tensor(x, 0, 0, 2); b = aten.slice.Tensor(x, 0, 2, 4); n = aten.cumsum.default(b, 0); "
      "c = aten.cat.default([a, n]); e = aten.add.Tensor(y, c); return (e,)",
      donated);
  for (const reinplace_decision& each : s.decide({.copies_operands = true}).decisions) {
    CHECK(each.candidate.node != node_named(s.m, "c"));
    CHECK(each.candidate.operand == 0);
  }
}

/// Follows several plans of one random program. Returns what went wrong first, if anything did.
class trial {
 public:
  trial(const hoplite_test::program& subject, std::uint64_t seed) : subject_(subject), seed_(seed), dice_(seed) {}

  std::string run() {
    if (!compare(subject_.graph)) return "";
    try {
      const reinplace_plan plain = follow({}, "no wishes");
      reinplace_host host;
      for (const reinplace_decision& each : plain.decisions) {
        if (dice_.one_in(2)) host.preferred.push_back({each.candidate.node, each.candidate.operand});
      }
      const reinplace_plan swayed = follow(host, "preferences");
      if (!swayed.decisions.empty()) require_any(dice_.among(swayed.decisions).candidate);
      // What one plan has in place can be required of the next.
      reinplace_host again;
      for (const reinplace_decision& each : swayed.decisions) {
        if (each.verdict == reuse::in_place) again.required.push_back({each.candidate.node, each.candidate.operand});
      }
      follow(again, "requirements");
    } catch (const error& problem) {
      note("throws", problem.what());
    }
    return fault_;
  }

  std::size_t in_place = 0;

 private:
  void require_any(const reinplace_candidate& picked) {
    const call_operand operand{picked.node, picked.operand};
    try {
      follow({.required = {operand}}, "a requirement");
    } catch (const in_place_error& problem) {
      if (problem.where() != operand) note("blames another", problem.what());
    }
  }

  reinplace_plan follow(reinplace_host host, const std::string& name) {
    host.copies_operands = seed_ / 6 % 2 == 0;
    const reinplace_params params{
        .inputs = subject_.inputs, .reorder = seed_ / 12 % 4 != 0, .reuse_buffers = seed_ / 48 % 2 == 0};
    reinplace_plan plan = decide_reinplace(subject_.graph, hoplite_test::program_ops(), params, host);
    in_place +=
        static_cast<std::size_t>(std::ranges::count(plan.decisions, reuse::in_place, &reinplace_decision::verdict));
    for (const reinplace_decision& each : plan.decisions) {
      const call_operand operand{each.candidate.node, each.candidate.operand};
      if (each.verdict != reuse::in_place && std::ranges::count(host.required, operand) > 0)
        note("is not met", each.reason);
    }
    module after;
    after.graph = subject_.graph;
    hoplite_test::own_rewrite(after.graph, hoplite_test::program_ops()).follow(plan);
    if (const hoplite_test::verified result = compare(after.graph); !result) {
      after.ops = hoplite_test::program_ops();
      note("differs", "with " + name + ": " + result.message + '\n' + hoplite_test::print(after));
    }
    return plan;
  }

  hoplite_test::verified compare(const graph& after) const {
    static const hoplite_test::verifier shared(hoplite_test::program_ops());
    return shared(subject_.graph, after, {.inputs = subject_.inputs, .seed = seed_, .trials = 4});
  }

  void note(const std::string& kind, const std::string& message) {
    if (fault_.empty()) fault_ = kind + ": " + message;
  }

  const hoplite_test::program& subject_;
  std::uint64_t seed_;
  hoplite_test::generating::dice dice_;
  std::string fault_;
};

TEST_CASE("random programs keep their meaning when a host follows their plans") {
  const std::uint64_t first = setting("HOPLITE_FIRST_SEED", 0);
  const std::uint64_t count = setting("HOPLITE_PROGRAMS", 96);
  std::size_t in_place = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    hoplite_test::program subject =
        hoplite_test::random_program(seed, static_cast<hoplite_test::program_style>(seed % 3));
    if (seed % 3 == 0 || seed % 6 == 5) {
      functionalize(subject.graph, hoplite_test::program_ops(),
                    {seed % 6 == 3 ? wrapper_form::v1 : wrapper_form::v2, subject.inputs});
    }
    trial whole(subject, seed);
    const std::string fault = whole.run();
    in_place += whole.in_place;
    if (fault.empty()) continue;
    const hoplite_test::program small = hoplite_test::shrinker(subject, [&](const hoplite_test::program& smaller) {
                                          return trial(smaller, seed).run().starts_with(fault.substr(0, 6));
                                        }).run();
    module shown;
    shown.ops = hoplite_test::program_ops();
    shown.graph = small.graph;
    shown.inputs = small.inputs;
    FAIL_CHECK("seed " << seed << '\n' << hoplite_test::print(shown) << trial(small, seed).run());
  }
  CHECK(in_place > count);
}

}  // namespace reinplace_tests::own
