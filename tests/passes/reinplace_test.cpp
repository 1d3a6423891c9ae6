#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <hoplite/passes/reinplace.hpp>

#include "passes/reckless_plan.hpp"
#include "passes/scenario.hpp"
#include "support/ops.hpp"

using hoplite::copy_cause;
using hoplite::reinplace_params;
using hoplite::reinplace_result;
using hoplite::wrapper_form;
using hoplite_test::replaced;
using hoplite_test::scenario;

namespace {

const reinplace_params as_written{.regions = false, .reorder = false};

/// `put(a)` is an index_put into `a`; `bump(t)` is a v2 call on all of `t`, and `sin(o)` one that writes sin(x) to `o`.
std::string program(std::string lines) {
  lines = replaced(lines, "put(a)", "aten.index_put.default(a, [i], z)");
  lines = replaced(lines, "put(x)", "aten.index_put.default(x, [i], z)");
  lines = replaced(lines, "bump(x)",
                   "v2(t.bump.default, _x_base_index = 0, _x_size = (4,), _x_stride = (1,), _x_storage_offset = 0, "
                   "_all_bases = [x])");
  return "def f(x: \"f32[4][1]cpu\", y: \"f32[4][1]cpu\", i: \"i64[2][1]cpu\", z: \"f32[][]cpu\")\n" +
         replaced(lines, "; ", "\n");
}

std::size_t missed(const reinplace_result& result) {
  std::size_t total = 0;
  for (const hoplite::lowered_call& call : result.calls) total += call.missed;
  return total;
}

/// A loop over `(n, carries...)` whose body is given by the lines.
std::string loop(const std::string& head, const std::string& carries, const std::string& tail,
                 const std::string& body) {
  const std::string inputs =
      R"((n: "i64[][]cpu", a: "f32[4][1]cpu", b: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"))";
  return replaced(
      program(head + "; n = aten.zeros.default([], dtype = torch.int64); test = self.test; body = self.body; " +
              "w = hop.while_loop(test, body, " + carries + "); " + tail + "; def test" + inputs +
              "; go = aten.lt.Scalar(n, 3); return go; def body" + inputs + "; m = aten.add.Tensor(n, 1); " + body),
      "\n\n", "\n");
}

}  // namespace

TEST_CASE("clones, in the written order and at best") {
  const auto [name, lines, clones, best] = GENERATE(table<std::string, std::string, int, int>({
      {"only its size is read", "a = aten.cos.default(x); p = put(a); e = aten.ones_like.default(a); return (p, e)", 0,
       0},
      {"the old value is returned", "a = aten.cos.default(x); p = put(a); return (p, a)", 1, 1},
      {"an alias is read later",
       "c = aten.cos.default(x); a = aten.alias.default(c); p = put(a); d = aten.cos.default(c); "
       "r = aten.add.Tensor(p, d); return (r,)",
       1, 0},
      {"an input", "p = put(x); return (p,)", 1, 1},
      {"a temporary", "a = aten.cos.default(x); p = put(a); return (p,)", 0, 0},
      {"an input that is copied back", "p = put(x); c = aten.copy_.default(x, p); return (x,)", 0, 0},
      {"a dead view", "s = aten.select.int(x, 0, 0); r = bump(x); n = r[1]; c = aten.copy_.default(x, n); return ()", 0,
       0},
      {"a view that is returned",
       "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; c = aten.copy_.default(x, n); return (w,)", 0, 0},
      {"a view that is read before the store",
       "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; u = aten.mul.Tensor(w, 10); "
       "c = aten.copy_.default(x, n); return (u,)",
       1, 0},
      {"a dead update", "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; return ()", 0, 0},
      {"a disjoint view is returned",
       "a = aten.cos.default(x); w = aten.select.int(a, 0, 2); r = v2(t.bump.default, _x_base_index = 0, _x_size = (), "
       "_x_stride = (), _x_storage_offset = 0, _all_bases = [a]); n = r[1]; s = aten.sum.default(n); return (w, s)",
       1, 0},
      {"an overlapping view is returned",
       "a = aten.cos.default(x); w = aten.select.int(a, 0, 0); r = v2(t.bump.default, _x_base_index = 0, _x_size = (), "
       "_x_stride = (), _x_storage_offset = 0, _all_bases = [a]); n = r[1]; return (w, n)",
       1, 1},
      {"dead by the overwrite",
       "r = bump(x); n = r[1]; s = aten.sum.default(n); c = aten.copy_.default(x, y); return (s,)", 0, 0},
      {"alive after the overwrite", "r = bump(x); n = r[1]; c = aten.copy_.default(x, y); return (n,)", 1, 1},
      {"read after the overwrite",
       "r = bump(x); n = r[1]; c = aten.copy_.default(x, y); s = aten.add.Tensor(n, x); return (s,)", 1, 1},
      {"through views",
       "a = aten.view.default(x, [2, 2]); p = put(a); b = aten.view.default(p, [4]); c = aten.copy_.default(x, b); "
       "return ()",
       0, 0},
      {"stored turned",
       "a = aten.view.default(x, [2, 2]); p = put(a); b = aten.t.default(p); c = aten.copy_.default(a, b); return ()",
       1, 1},
      {"an attribute", "a: \"f32[4][1]cpu\" = self.state; p = put(a); s = aten.sum.default(p); return (s,)", 1, 1},
      {"an attribute that is stored",
       "a: \"f32[4][1]cpu\" = self.state; p = put(a); c = aten.copy_.default(a, p); return ()", 0, 0},
  }));
  INFO(name);
  const auto on = BOTH_GRAPH_TYPES;
  scenario plain(program(lines), on);
  plain.reinplace(as_written);
  CHECK(plain.copies() == clones);
  scenario tuned(program(lines), on);
  tuned.reinplace();
  CHECK(tuned.copies() == best);
  CHECK(tuned.count("v2(") == 0);
}

TEST_CASE("undefined contents are not copied") {
  const std::string call = GENERATE("v1(t.foo.default, x = o, y = y)",
                                    "v2(t.foo.default, _x_base_index = 0, _y_base_index = 1, _all_bases = [o, y])");
  scenario s(program("o = aten.empty_like.default(x); r = " + call +
                     "; n = r[1]; m = r[2]; p = aten.mul.Tensor(o, n); c = aten.copy_.default(y, m); return (n, p)"),
             BOTH_GRAPH_TYPES);
  const reinplace_result result = s.reinplace();
  CHECK(s.count("aten.empty_like(") == 2);
  CHECK(s.copies() == 0);
  CHECK(result.kept_copies.empty());
  CHECK(missed(result) == 1);
  CHECK(result.calls.at(0).missed_bytes == 16);
}

TEST_CASE("round trips keep no clone") {
  const std::string lines = GENERATE(
      "a = aten.empty_like.default(x); b = aten.empty_like.default(x); c = t.sin_cos.default(x, a, b); "
      "q = aten.mul.Tensor(x, x); return (a, b, q)",
      "a = t.sin.default(x, y); b = t.sin.default(y, y); c = t.sin.default(y, y); return (y,)",
      "o = aten.empty_like.default(x); a = t.sin.default(x, o); b = t.sin.default(o, o); c = t.sin.default(o, o); "
      "return (o,)",
      "p = aten.select.int(x, 0, 0); q = aten.select.int(x, 0, 1); c = t.bump_all.default([p, q]); return ()");
  scenario s(program(lines), BOTH_GRAPH_TYPES);
  const reinplace_result result = s.round_trip(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK(s.copies() + s.count("aten.copy_(") == 0);
  CHECK(missed(result) == 0);
}

TEST_CASE("a list of views is written in place") {
  const std::string lines =
      "p = aten.select.int(x, 0, 0); q = aten.select.int(x, 0, 1); c = t.bump_all.default([p, q]); return ()";
  scenario v1(program(lines));
  v1.round_trip(wrapper_form::v1, as_written);
  CHECK(v1.count("aten.clone(") == 2);
  scenario v2(program(lines));
  v2.round_trip();
  CHECK_THAT(v2.text(),
             mentions("as_strided = aten.as_strided(x, [], [], 0)\nas_strided_1 = aten.as_strided(x, [], [], 1)\n"
                      "c = t.bump_all([as_strided, as_strided_1])\nreturn ()"));
}

TEST_CASE("a kernel's fresh output needs no clone") {
  const std::string call =
      "k = hop.triton_kernel_wrapper_functional(kernel_idx = 0, constant_args_idx = 0, grid = [(1, 1, 1)], "
      "tma_descriptor_metadata = {}, kwargs = {'in': x, 'out': o}, tensors_to_clone = ['out']); n = k['out']; ";
  scenario fresh(program("o = aten.cos.default(y); " + call + "return (n,)"), BOTH_GRAPH_TYPES);
  fresh.reinplace();
  CHECK(fresh.copies() == 0);
  CHECK(fresh.count("triton_kernel_wrapper_mutation(") == 1);
  scenario needed(program("o = aten.cos.default(y); " + call + "return (n, o)"));
  needed.reinplace();
  CHECK(needed.copies() == 1);
}

TEST_CASE("two candidates on one storage") {
  scenario same(program("r = v1(t.sin_cos.default, x = y, a = x, b = x); a = r[1]; b = r[2]; s = aten.sum.default(b); "
                        "c = aten.copy_.default(x, a); return (s,)"),
                BOTH_GRAPH_TYPES);
  const reinplace_result result = same.reinplace();
  CHECK_THAT(same.text(), mentions("t.sin_cos(y, x, clone)"));
  CHECK(result.calls.at(0).cloned == 1);
  CHECK(missed(result) == 0);

  scenario merged(
      program("o = aten.ones_like.default(x); r = v1(t.sin_cos.default, x = y, a = o, b = o); a = r[1]; b = r[2]; "
              "return (a, b)"));
  CHECK(merged.reinplace().kept_copies.empty());
  CHECK(merged.count("aten.ones_like(") == 2);
}

TEST_CASE("a call's own read counts") {
  scenario s(program("c = aten.clone.default(x); r = t.reverse.default(x, c); w = aten.copy_.default(x, c); return ()"),
             BOTH_GRAPH_TYPES);
  s.round_trip();
  CHECK(s.copies() == 1);
  CHECK(s.extra_bytes <= 0);

  scenario pure(
      program("r = v2(t.reverse.default, x = x, _o_base_index = 0, _all_bases = [x]); n = r[1]; c = "
              "aten.copy_.default(x, n); return ()"));
  const reinplace_result result = pure.reinplace();
  CHECK_THAT(pure.text(), mentions("t.reverse(clone, x)"));
  REQUIRE(result.kept_copies.size() == 1);
  CHECK(result.kept_copies[0].cause == copy_cause::own_argument);
}

TEST_CASE("nested scatters become one write") {
  scenario s(R"(def f(x: "f32[4, 6][6, 1]cpu", v: "f32[6][1]cpu")
    rows = aten.slice.Tensor(x, 0, 1, 3)
    inner = aten.select_scatter.default(rows, v, 0, 0)
    outer = aten.slice_scatter.default(x, inner, 0, 1, 3)
    c = aten.copy_.default(x, outer)
    return ())",
             BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK_THAT(s.text(), mentions("select = aten.select.int(rows, 0, 0)\ninner = aten.copy_(select, v)\nreturn ()"));
}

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

TEST_CASE("disjoint regions don't conflict") {
  const auto [written, kept] = GENERATE(table<std::string, std::string>({
      {"0, 0, 2", "0, 2, 4"},
      {"1, 0, 3", "1, 3, 6"},
      {"1, 0, 6, 2", "1, 1, 6, 2"},
      {"1, 0, n", "1, n, 6"},
  }));
  const std::string text =
      "# range: s0 2 5\ndef f(n: \"Sym(s0)\", x: \"f32[4, 6][6, 1]cpu\")\n"
      "old = aten.slice.Tensor(x, " +
      kept + ")\npart = aten.slice.Tensor(x, " + written +
      ")\nnew = aten.neg.default(part)\ns = aten.slice_scatter.default(x, new, " + written +
      ")\ntotal = aten.sum.default(s)\nlate = aten.add.Tensor(old, total)\n"
      "c = aten.copy_.default(x, s)\nreturn (late,)";
  scenario precise(text);
  CHECK(precise.reinplace().kept_copies.empty());
  CHECK(precise.count("aten.neg_(part)") == 1);
  scenario coarse(text);
  coarse.reinplace({.regions = false});
  CHECK(coarse.copies() == 1);
}

TEST_CASE("a disjoint reader stays pending for a later write that hits it") {
  scenario s(
      program("a = aten.cos.default(x); old = aten.select.int(a, 0, 1); p = aten.select_scatter.default(a, z, 0, 0); "
              "q = aten.select_scatter.default(p, z, 0, 1); r = aten.add.Tensor(q, old); return (r,)"));
  s.reinplace();
  CHECK(s.copies() == 1);
  CHECK(s.count("q = aten.select_scatter(") == 1);
}

TEST_CASE("many pending readers of one buffer are told apart") {
  std::string lines = "def f(x: \"f32[100, 2][2, 1]cpu\")\nb0 = aten.alias.default(x)\n";
  for (int i = 0; i < 100; ++i) lines += replaced("v# = aten.select.int(x, 0, #)\n", "#", std::to_string(i));
  for (int i = 0; i < 100; ++i) {
    lines += replaced(
        replaced("n# = aten.neg.default(v#)\nb@ = aten.select_scatter.default(b#, n#, 0, #)\n", "#", std::to_string(i)),
        "@", std::to_string(i + 1));
  }
  scenario s(lines + "c = aten.copy_.default(x, b100)\nreturn ()");
  s.reinplace();
  CHECK(s.count("aten.neg_(") == 100);
  CHECK(s.count("aten.copy_(") == 0);
}

TEST_CASE("a view, an update and its scatters become one write") {
  const auto [lines, wanted] = GENERATE(table<std::string, std::string>({
      {"v = aten.slice.Tensor(x, 0, 1); a = aten.mul.Tensor(v, 2); b = aten.add.Tensor(a, z); c = aten.copy.default(v, "
       "b); "
       "s = aten.slice_scatter.default(x, c, 0, 1); w = aten.copy_.default(x, s); return ()",
       "a = aten.mul_.Tensor(v, 2)\nb = aten.add_.Tensor(a, z)\nreturn ()"},
      {"a = aten.mul.Tensor(y, 2); w = aten.copy_.default(x, a); return ()", "aten.mul.out(y, 2, out = x)\nreturn ()"},
      {"r = aten._foreach_neg.default([x, y]); a = r[0]; b = r[1]; w = aten.copy_.default(x, a); return (b,)",
       "aten._foreach_neg([y])\nb = _foreach_neg[0]\nr = aten._foreach_neg_([x])\nreturn (b,)"},
      {"c = aten.clone.default(x); r = aten.copy.default(c, y); return (r,)", "c = aten.empty_like(x)"},
      {"r = v2(t.sin.default, x = y, _result_base_index = 0, _all_bases = [x]); n = r[1]; return (n,)",
       "t.sin(y, empty_like)"},
      {"c = aten.clone.default(x); s = aten.sum.default(c); return (s,)", "s = aten.sum(x)"},
  }));
  scenario s(program(lines), BOTH_GRAPH_TYPES);
  CHECK(s.reinplace().kept_copies.empty());
  CHECK_THAT(s.text(), mentions(wanted));
}

TEST_CASE("a copy of a base keeps the gaps and offset that later views rely on") {
  scenario s(R"(# offset: x 4
    def f(x: "f32[3, 2][4, 2]cpu")
    r = v2(t.bump.default, _x_base_index = 0, _all_bases = [x])
    n = r[1]
    q = v2(t.count.default, _x_base_index = 0, _x_size = (3,), _x_stride = (1,), _x_storage_offset = 5, _all_bases = [n])
    total: "f32[][]cpu" = q[0]
    return (total,))");
  CHECK(s.reinplace().kept_copies.size() == 2);
}

TEST_CASE("a write at an offset that depends on data needs no copy") {
  scenario s(R"fx(def f(x: "f32[8, 4][4, 1]cpu", at: "i64[][]cpu")
    i: "Sym(u0)" = aten._local_scalar_dense.default(at)
    row = aten.select.int(x, 0, i)
    b = t.bump.default(row)
    return ())fx");
  CHECK(s.round_trip().kept_copies.empty());
}

TEST_CASE("a loop updates its carries in place where it can") {
  const std::string stored = "r = w[1]; c = aten.copy_.default(x, r); return ()";
  const std::string updates = "p = put(a); return (m, p)";
  const auto on = BOTH_GRAPH_TYPES;
  SECTION("a carry that is copied back is updated in place") {
    scenario s(loop("", "(n, x), (y, i, z)", stored, updates), on);
    s.reinplace();
    CHECK(s.copies() + s.count("aten.copy_(") == 0);
  }
  SECTION("a carry that must not change is copied once, outside") {
    scenario s(loop("", "(n, x), (y, i, z)", "r = w[1]; return (r,)", updates), on);
    s.reinplace();
    CHECK_THAT(s.text(), mentions("(n, clone), (y, i, z)") && mentions("aten.index_put_("));
  }
  SECTION("so is one that is also captured") {
    scenario s(loop("", "(n, x), (x, i, z)", stored,
                    "s = aten.sum.default(b); p = aten.index_put.default(a, [i], s); return (m, p)"),
               on);
    s.reinplace();
    CHECK_THAT(s.text(), mentions("(n, clone), (x, i, z)"));
  }
  SECTION("of a repeated carry, only the second is") {
    scenario s(loop("c = aten.cos.default(x)", "(n, c, c), (i, z)",
                    "r = w[1]; s = w[2]; u = aten.add.Tensor(r, s); return (u,)",
                    "p = put(a); q = aten.index_put.default(b, [i], z); return (m, p, q)"),
               on);
    s.reinplace();
    CHECK(s.copies() == 1);
    CHECK(s.count("aten.index_put_(") == 2);
  }
  SECTION("swapped carries stay pure") {
    scenario s(loop("c = aten.cos.default(x); d = aten.cos.default(y)", "(n, c, d), (i, z)", "r = w[1]; return (r,)",
                    "p = put(a); return (m, b, p)"),
               on);
    s.reinplace();
    CHECK(s.count("aten.index_put(") == 1);
  }
  SECTION("a capture is never written") {
    scenario s(loop("c = aten.cos.default(y)", "(n, x), (c, i, z)", "r = w[1]; return (r,)",
                    "p = aten.index_put.default(b, [i], z); q = aten.add.Tensor(a, p); return (m, q)"),
               on);
    s.reinplace();
    CHECK(s.count("aten.index_put(") == 1);
  }
  SECTION("after zero trips the result is the input, so it may not be written") {
    scenario s(
        loop("", "(n, x), (y, i, z)", "a = w[1]; p = put(a); return (p,)", "q = aten.add.Tensor(a, b); return (m, q)"),
        on);
    s.reinplace();
    CHECK(s.count("aten.index_put(") == 1);
  }
  SECTION("an option keeps writes out of bodies") {
    scenario s(loop("", "(n, x), (y, i, z)", stored, updates), on);
    s.reinplace({.write_in_subgraphs = false});
    CHECK(s.count("aten.index_put(") == 1);
  }
}

TEST_CASE("scan and map_impl update their operands in place") {
  const std::string body =
      "; def g(a: \"f32[4][1]cpu\", row: \"f32[][]cpu\", i: \"i64[2][1]cpu\"); "
      "p = aten.index_put.default(a, [i], row); s = aten.sum.default(p); return [p, s]";
  scenario scan(program(
      "g = self.g; w = hop.scan(g, [x], [y], (i,)); r = w[0]; ys = w[1]; c = aten.copy_.default(x, r); return (ys,)" +
      body));
  CHECK(scan.reinplace().kept_copies.empty());
  CHECK(scan.count("aten.index_put_(") == 1);

  scenario map(R"(def f(x: "f32[3, 4][4, 1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu")
    rows = aten.cos.default(x)
    g = self.g
    w = hop.map_impl(g, [rows], [i, z])
    r = w[0]
    return (r,)
    def g(a: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu")
    p = aten.index_put.default(a, [i], z)
    return (p,))");
  map.reinplace();
  CHECK(map.copies() == 0);
}

TEST_CASE("a shared body is cloned for the caller that cannot give its operand away") {
  scenario s(
      program(
          "g = self.g; p = hop.invoke_subgraph(g, 'g', x, i, z); a = p[0]; q = hop.invoke_subgraph(g, 'g', y, i, z); "
          "b = q[0]; c = aten.copy_.default(x, a); return (b,); "
          "def g(a: \"f32[4][1]cpu\", i: \"i64[2][1]cpu\", z: \"f32[][]cpu\"); p = put(a); return (p,)"),
      BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK(s.count("aten.index_put_(") == 1);
  CHECK(s.count("aten.index_put(") == 1);
  CHECK(s.count("aten.copy_(") == 0);
}

TEST_CASE("a subgraph that only reads an operand doesn't pin it") {
  scenario s(
      program("a = aten.cos.default(x); g = self.g; r = hop.invoke_subgraph(g, 'g', a); s = r[0]; p = put(a); "
              "return (p, s); def g(a: \"f32[4][1]cpu\"); s = aten.sum.default(a); return (s,)"));
  s.reinplace();
  CHECK(s.copies() == 0);
}

TEST_CASE("the host decides") {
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
  CHECK(hoplite_test::decide_reinplace(s.m).empty());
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

TEST_CASE("stored graphs keep no copy beyond what they expect") {
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      INFO(file.path());
      const std::string text = hoplite_test::file_text(file.path());
      const std::string name = file.path().filename().string();
      hoplite::module m = hoplite_test::read(text);
      if (name.ends_with(".mut.fx")) hoplite_test::functionalize(m);
      const std::vector<hoplite::kept_copy> kept = hoplite_test::reinplace(m).kept_copies;
      const auto count = [&](auto counts) { return std::count_if(kept.begin(), kept.end(), counts); };
      if (const std::size_t at = text.find("# expect-copies: "); at != std::string::npos) {
        CHECK(count([](auto& each) { return each.cause != copy_cause::copy_back; }) ==
              std::stoi(text.substr(at + 17, 3)));
      } else if (!name.starts_with("hazard") || name.ends_with(".mut.fx")) {
        CHECK(count([](auto& each) { return each.cause != copy_cause::explicit_clone; }) == 0);
      }
    }
  }
}

TEST_CASE("the README's before and after") {
  const std::string readme = hoplite_test::file_text(HOPLITE_TEST_DATA "/../../README.md");
  std::size_t at = 0;
  const auto next_block = [&] {
    const std::size_t start = readme.find('\n', readme.find("```python", at)) + 1;
    at = readme.find("```", start);
    return readme.substr(start, at - start);
  };
  hoplite::module m = hoplite_test::read(next_block());
  hoplite_test::reinplace(m);
  CHECK_THAT(hoplite_test::print(m), mentions("):\n" + next_block()));
}

TEST_CASE("graphs that are easy to get wrong, or to leave a copy in") {
  for (const auto& file : std::filesystem::directory_iterator(HOPLITE_TEST_DATA "/traps")) {
    const hoplite::module before = hoplite_test::read_file(file.path());
    for (const int options : {0, 1, 2, 3}) {
      hoplite::module m = before;
      const auto verdict = [&] { return hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs}); };
      INFO(file.path() << ", options " << options);
      hoplite_test::functionalize(m, {options % 2 == 0 ? wrapper_form::v2 : wrapper_form::v1});
      CHECK(verdict().message.empty());
      hoplite_test::reinplace(m,
                              {.regions = options != 2, .reorder = options != 2, .write_in_subgraphs = options != 3});
      CHECK(verdict().message.empty());
      const bool is_about_bytes = hoplite_test::file_text(file.path()).starts_with("# writes no more");
      if (is_about_bytes && options < 2) CHECK(verdict().extra_bytes <= 0);
    }
    INFO(file.path() << ", as written");
    hoplite::module m = before;
    hoplite_test::reinplace(m, {});
    CHECK(hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs}).message.empty());
  }
}

TEST_CASE("the printed analysis is that of the golden files") {
  // To take a change in behaviour: run with HOPLITE_UPDATE_GOLDEN=1, and read the diff.
  const std::filesystem::path data(HOPLITE_TEST_DATA);
  std::size_t compared = 0;
  for (const auto& golden : std::filesystem::recursive_directory_iterator(data / "analysis")) {
    if (!golden.is_regular_file()) continue;
    INFO(golden.path());
    const std::filesystem::path graph =
        data / golden.path().lexically_relative(data / "analysis").replace_extension(".fx");
    hoplite::module m = hoplite_test::read_file(graph);
    if (!graph.string().ends_with(".fun.fx")) hoplite_test::functionalize(m);
    hoplite_test::name_nodes(m);
    const std::string printed = hoplite::print_reinplace_analysis(m.graph, m.ops, {.inputs = m.inputs});
    if (std::getenv("HOPLITE_UPDATE_GOLDEN") != nullptr) std::ofstream(golden.path()) << printed;
    CHECK(printed == hoplite_test::file_text(golden.path()));
    ++compared;
  }
  CHECK(compared > 0);
}

TEST_CASE("the brute-force check names the invariant that a reckless plan breaks") {
  const auto [invariant, lines] = GENERATE(table<std::string, std::string>({
      {"Ownership", "p = put(x); s = aten.sum.default(p); return (s,)"},
      {"Reads", "a = aten.cos.default(x); p = put(a); s = aten.add.Tensor(a, p); return (s,)"},
      {"Reads",
       "a = aten.cos.default(x); v = aten.select.int(a, 0, 1); p = aten.index_put.default(a, [i], v); return (p,)"},
      {"Writes", "p = put(x); c = aten.copy_.default(x, y); s = aten.sum.default(p); return (s,)"},
      {"Writes",
       "c = aten.cos.default(z); a = aten.expand.default(c, [4]); p = put(a); q = aten.copy_.default(x, p); return ()"},
      {"Layout", "a = aten.neg.default(i); p = aten.div.Tensor(a, 2); c = aten.sum.default(p); return (c,)"},
      {"Outputs", "p = put(x); c = aten.copy_.default(x, p); return (p,)"},
  }));
  INFO(lines);
  scenario s(program(lines));
  CHECK_THROWS_WITH(hoplite_test::check_reckless_plan(s.m), mentions(invariant + " "));
  s.reinplace({.reuse_buffers = true});
}

TEST_CASE("a twin is used only where it is proven") {
  const auto [proof, columns, rows, whole] = GENERATE(table<hoplite::written_layouts, int, int, int>({
      {hoplite::written_layouts::none, 0, 0, 0},
      {hoplite::written_layouts::all_contiguous, 0, 0, 0},
      {hoplite::written_layouts::contiguous, 0, 1, 0},
      {hoplite::written_layouts::dense, 0, 1, 1},
      {hoplite::written_layouts::any, 1, 1, 1},
  }));
  const auto count_out_forms = [&, layouts = proof](const std::string& view) {
    hoplite::op_table ops = hoplite_test::ops();
    ops.add({.schema = "u::f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)",
             .overwrites = "out",
             .elementwise = true,
             .proven = {.cpu = {layouts}}});
    ops.add({.schema = "u::f(Tensor x) -> Tensor", .elementwise = true, .out = "u::f.out"});
    hoplite::module m = hoplite_test::read(R"(
class f(torch.nn.Module):
    def forward(self, buf: "f32[4, 4][4, 1]cpu", small: "f32[2, 2][2, 1]cpu", x: "f32[2, 2][1, 2]cpu"):
        flat = torch.ops.aten.select.int(buf, 0, 1)
        top = torch.ops.aten.slice.Tensor(buf, 0, 0, 2)
        y: "f32[2, 2][1, 2]cpu" = torch.ops.u.f.default(x)
        part: )" + view + R"(
        store = torch.ops.aten.copy_.default(part, y)
        return ()
)",
                                           ops);
    hoplite_test::update_meta(m);
    return static_cast<int>(hoplite_test::reinplace(m).in_place.size());
  };
  CHECK(count_out_forms(R"("f32[2, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(top, 1, 0, 2))") == columns);
  CHECK(count_out_forms(R"("f32[2, 2][2, 1]cpu" = torch.ops.aten.view.default(flat, [2, 2]))") == rows);
  CHECK(count_out_forms(R"("f32[2, 2][1, 2]cpu" = torch.ops.aten.t.default(small))") == whole);
}

TEST_CASE("an input is not written while a collective reads it") {
  hoplite::module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/write_before_wait.fun.fx");
  const bool reorders = GENERATE(true, false);
  hoplite_test::reinplace(m, {.reorder = reorders});
  const std::string text = hoplite_test::print(m);
  CHECK(text.find(reorders ? "aten.add_.Tensor(x" : "aten.add.out(x") != std::string::npos);
  CHECK(text.find("aten.add") > text.find("wait_tensor.default("));
}

TEST_CASE("a loop that may make no trip returns no input that was written early") {
  scenario s(loop("p = put(x); c = aten.copy_.default(x, p)", "(n, p, y), (i, z)", "r = w[1]; return (r,)",
                  "d = aten.flip.default(a, [0]); return (m, d, b)"));
  const reinplace_result result = s.reinplace();
  CHECK(s.count("aten.index_put_(x") == 1);
  REQUIRE(result.kept_copies.size() == 1);
  CHECK(result.kept_copies[0].cause == copy_cause::escapes);
}

TEST_CASE("what real kernels showed to be wrong stays as it must") {
  const auto [name, kept] = GENERATE(table<std::string, std::string>({
      {"windows_input.fun", "aten.neg.default(v)"},
      {"windows_out.fun", "aten.neg.default(v)"},
      {"windows_past_budget.fun", "aten.neg.default(v32)"},
      {"channels_last_silent", "aten.clone.default(w"},
      {"conj_from_subgraph", "aten.clone.default(o)"},
      {"view_copy_offset", "aten.clone.default(s)"},
      {"index_put_empty", "aten.index_put.default(t"},
      {"update_after_no_trip.fun", "aten.add_.Tensor(x, 1)"},
  }));
  hoplite::module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/" + name + ".fx");
  hoplite_test::reinplace(m, {.reuse_buffers = GENERATE(false, true)});
  CHECK_THAT(hoplite_test::print(m), mentions(kept));
}
