// Shapes that tempt a pass to take quadratic time, or to give up and copy. tests/bench/growth.py times them.
#include <functional>

#include <hoplite/passes/reinplace.hpp>

#include "passes/reinplace/programs.hpp"

namespace reinplace_tests::growth {

using hoplite::detail::concat;
using hoplite::detail::reinplacing::search_limits;

/// `line` for each `$i` below `count`, with `$j` for one more.
inline std::string each(int count, const std::string& line, bool backwards = false) {
  std::string all;
  for (int k = 0; k < count; ++k) {
    const int i = backwards ? count - 1 - k : k;
    all += replaced(replaced(line, "$i", concat(i)), "$j", concat(i + 1));
  }
  return replaced(all, "; ", "\n");
}

inline std::string updated(const std::string& row, const std::string& name) {
  return concat("s", name, " = aten.slice.Tensor(", row, ", 0, 0, 2); t", name, " = aten.add.Tensor(s", name, ", 1); ",
                name, " = aten.slice_scatter.default(", row, ", t", name, ", 0, 0, 2); ");
}

inline std::string nested_scatters(int n) {
  return concat("def f(x0: \"f32[", n + 8, "][1]cpu\")\n", each(n, "x$j = aten.slice.Tensor(x$i, 0, 1); "), "y", n,
                " = aten.add.Tensor(x", n, ", 1)\n",
                each(n, "y$i = aten.slice_scatter.default(x$i, y$j, 0, 1); ", true),
                "c = aten.copy_.default(x0, y0)\nreturn ()");
}

inline std::string old_columns(int n) {
  return concat("def f(x0: \"f32[2, ", n, "][", n, ", 1]cpu\")\n",
                each(n,
                     "v$i = aten.select.int(x0, 1, $i); a$i = aten.neg.default(v$i); "
                     "x$j = aten.select_scatter.default(x$i, a$i, 1, $i); "),
                "c = aten.copy_.default(x0, x", n, ")\nreturn ()");
}

inline std::string late_readers(int n) {
  return concat("def f(x0: \"f32[8][1]cpu\")\n", each(n, updated("x$i", "x$j")), "c = aten.copy_.default(x0, x", n,
                ")\n", each(n, "r$i = aten.sum.default(x0); "), "return (", each(n, "r$i, "), ')');
}

inline std::string symbolic_offsets(int n) {
  return concat("# range: s0 2 4\n# donated: x0\ndef f(o0: \"Sym(s0)\", x0: \"f32[", n + 8,
                "][1]cpu\", v0: \"f32[][]cpu\")\n",
                each(n,
                     "x$j = aten.select_scatter.default(x$i, v$i, 0, o$i); o$j = o$i + 1; "
                     "e$i = aten.select.int(x0, 0, o$j); v$j = aten.neg.default(e$i); "),
                "return (x", n, ",)");
}

inline std::string pure_foreach(int n) {
  return concat("def f(x0: \"f32[", n, "][1]cpu\")\n", each(n, "v$i = aten.slice.Tensor(x0, 0, $i, $j); "),
                "w = aten._foreach_add.Scalar([", each(n, "v$i, "), "], 1)\n",
                each(n, "a$i = w[$i]; x$j = aten.slice_scatter.default(x$i, a$i, 0, $i, $j); "),
                "c = aten.copy_.default(x0, x", n, ")\nreturn ()");
}

inline reinplace_result within(scenario& s, const search_limits& limits) {
  return hoplite::detail::reinplacing::reinplace_within(limits, s.m.graph, s.m.ops, {.inputs = s.m.inputs});
}

TEST_CASE("many scatters, columns or readers cost a few steps each, and no copy") {
  const auto shape = GENERATE(&nested_scatters, &old_columns, &late_readers, &symbolic_offsets);
  CHECK(scenario(shape(40)).reinplace().kept_copies.empty());
  scenario large(shape(600));
  CHECK(within(large, {.steps_per_search = 8, .steps_per_read = 8}).kept_copies.empty());
}

TEST_CASE("a foreach call on many views of one buffer writes them all in place") {
  scenario few(pure_foreach(40));
  few.reinplace();
  scenario many(pure_foreach(300));
  within(many, {.steps_per_search = 8, .steps_per_read = 8});
  for (const scenario* s : {&few, &many}) {
    CHECK(s->count("_foreach_add_.Scalar(") == 1);
    CHECK(s->count("_foreach_add.Scalar(") == 0);
  }
}

TEST_CASE("a write waits for any number of readers, and a clone among them goes") {
  constexpr int n = 1100;
  scenario s(concat("def f(x: \"f32[", 2 * n, "][1]cpu\", z: \"f32[", n, "][1]cpu\", w: \"f32[4][1]cpu\")\n",
                    "c = aten.clone.default(w)\ny = aten.slice_scatter.default(x, z, 0, 0, ", n, ")\n",
                    each(n, "v$i = aten.select.int(x, 0, $i); r$i = aten.add.Tensor(w, v$i); "),
                    "last = aten.select.int(x, 0, -1)\n", each(40, "l$i = aten.add.Tensor(c, last); "),
                    "k = aten.copy_.default(x, y)\nreturn (", each(n, "r$i, "), each(40, "l$i, "), ')'));
  CHECK(hoplite_test::reinplace(s.m).kept_copies.empty());
}

TEST_CASE("a conflict is found however long the way from the write to the read") {
  scenario s(concat("def f(y0: \"f32[8][1]cpu\")\n", each(200, "x$j = aten.cos.default(y$i); " + updated("x$j", "y$j")),
                    "g200 = aten.neg.default(y200)\n", each(200, "g$i = aten.mul.Tensor(g$j, x$j); ", true),
                    "return (g0,)"));
  const reinplace_result result = within(s, {.cycle_walk = 2});
  const auto is_forced = [](const hoplite::kept_copy& copy) { return copy.cause == copy_cause::later_read; };
  CHECK(std::count_if(result.kept_copies.begin(), result.kept_copies.end(), is_forced) == 200);
}

TEST_CASE("a body with too many plans serves the callers that it has one for, and blames the budget for the rest") {
  scenario s(
      each(1, concat("def f(x: \"f32[4][1]cpu\"); g = self.g; a = aten.neg.default(x); b = aten.neg.default(x); ",
                     "c = aten.neg.default(x); p = hop.invoke_subgraph(g, 'g', a, x); ",
                     "q = hop.invoke_subgraph(g, 'g', x, b); r = hop.invoke_subgraph(g, 'g', c, x); ",
                     each(2, "p$i = p[$i]; q$i = q[$i]; r$i = r[$i]; "), "return (p0, p1, q0, q1, r0, r1); ",
                     "def g(x: \"f32[4][1]cpu\", y: \"f32[4][1]cpu\"); ", updated("x", "u"), updated("y", "v"),
                     "return (u, v)")));
  const reinplace_result result = within(s, {.plans_per_body = 1});
  std::string causes;
  for (const hoplite::kept_copy& copy : result.kept_copies) causes += concat(to_string(copy.cause), ' ');
  CHECK(causes == "read_only search_limit search_limit ");
  CHECK(s.count("invoke_subgraph(g, ") == 2);
}

TEST_CASE("a copy that stays for want of steps says so") {
  scenario s(nested_scatters(40));
  const reinplace_result result = within(s, {.steps_per_search = 8, .steps_per_read = 0});
  REQUIRE(!result.kept_copies.empty());
  CHECK(result.kept_copies[0].cause == copy_cause::search_limit);
  CHECK_THAT(result.kept_copies[0].reason, mentions("budget"));
}

TEST_CASE("a read that comes too late for one write still holds up a later one") {
  scenario s(program(concat("a = aten.cos.default(x); p = put(a); c = aten.copy_.default(a, p); q = put(a); ",
                            "d = aten.add.Tensor(q, a); e = aten.copy_.default(a, y); return (d, a)")));
  s.reinplace();
  CHECK(s.count("p = aten.index_put_(") == 1);
  CHECK(s.count("q = aten.index_put(") == 1);
}

TEST_CASE("an item of a list of views is remade alone") {
  const auto [list, alone] = GENERATE(table<std::string, std::string>({
      {"unbind.int(x)", "aten.select.int(x, 0, 5)"},
      {"unbind.int(x, 1)", "aten.select.int(x, 1, 5)"},
      {"split.Tensor(x, 1, 1)", "aten.slice.Tensor(x, 1, 5, 6)"},
  }));
  const std::string pick = "v$i = u[$i]; ";
  const std::string write = "w$i = aten.add_.Tensor(v$i, $j); ";
  for (const std::string& lines : {each(6, pick) + each(6, write), each(6, pick + write)}) {
    scenario s(concat("def f(x: \"f32[6, 6][6, 1]cpu\")\nu = aten.", list, '\n', lines, "return ()"));
    CHECK(s.round_trip().kept_copies.empty());
    CHECK(s.count(list) == 1);
    CHECK(s.count(alone) == 1);
  }
}

TEST_CASE("a long chain of symbolic views is not remade for each write") {
  const auto size = [](int n) {
    scenario s(concat("# range: s0 70 99\ndef f(x0: \"f32[s0][1]cpu\")\n",
                      each(n, "x$j = aten.slice.Tensor(x$i, 0, 1); w$i = aten.add_.Tensor(x$j, 1); "), "return ()"));
    CHECK(s.round_trip().kept_copies.empty());
    return s.count("\n");
  };
  CHECK(size(48) - size(32) == size(32) - size(16));
}

TEST_CASE("many views of one flat buffer are told apart, but not two that overlap") {
  const bool overlaps = GENERATE(false, true);
  const std::string last = overlaps ? "21, 23" : "40, 42";
  std::string views;
  for (int i = 0; i < 20; ++i) views += concat('v', i, " = aten.slice.Tensor(x, 0, ", 2 * i, ", ", 2 * i + 2, ")\n");
  scenario s(concat("def f(x: \"f32[42][1]cpu\")\n", views, "last = aten.slice.Tensor(x, 0, ", last,
                    ")\nw = t.bump_all.default([", each(20, "v$i, "), "last])\nreturn ()"));
  s.functionalize(wrapper_form::v1);
  CHECK(s.count("v2(") == (overlaps ? 1 : 0));

  std::string offsets = concat("# offset: last ", last.substr(0, 2), '\n');
  for (int i = 0; i < 20; ++i) offsets += concat("# offset: x", i, ' ', 2 * i, '\n');
  scenario shared(concat("# shared: ", each(20, "x$i "), "last\n", offsets, "def f(",
                         each(20, "x$i: \"f32[2][1]cpu\", "), "last: \"f32[2][1]cpu\")\n",
                         each(20, "w$i = aten.add_.Tensor(x$i, 1); "), "r = aten.neg.default(last)\nreturn (r,)"));
  CHECK(shared.functionalize().kept_writes.size() == (overlaps ? 2 : 0));
}

/// `before` and `after` stand around the loop, and `step` is its body, which makes `$outputs` of the carries `x$i`.
inline std::string wide_loop(int n, const std::string& before, const std::string& step, const std::string& outputs,
                             const std::string& after) {
  const std::string inputs = concat("(i: \"i64[][]cpu\"", each(n, ", x$i: \"f32[4][1]cpu\""), ")\n");
  return replaced(concat("def f", inputs, "test = self.test\nbody = self.body\n", before,
                         "w = hop.while_loop(test, body, (i, ", each(n, "a$i, "), "), ())\n", each(n, "r$i = w[$j]; "),
                         after, "\ndef test", inputs, "c = aten.lt.Scalar(i, 3)\nreturn c\ndef body", inputs,
                         "j = aten.add.Tensor(i, 1)\n", step, "return (j, ", outputs, ')'),
                  "; ", "\n");
}

TEST_CASE("a result of a wide loop that shifts its carries may be any of them") {
  const std::string shifted = each(19, "x$j, ") + "x0";
  for (const int written : {0, 3, 19}) {
    scenario s(wide_loop(
        20, each(20, "a$i = aten.neg.default(x$i); "), "", shifted,
        concat(updated(concat('a', written), "y"), updated("r1", "z"), "return (y, z, ", each(20, "r$i, "), ')')));
    CHECK(s.reinplace().kept_copies.size() >= 2);
  }
}

TEST_CASE("a wide loop updates each of its carries in place, unless two are one tensor") {
  const std::string outputs = each(20, "y$i, ");
  const std::string after = concat("return (", each(20, "r$i, "), ')');
  scenario pure(
      wide_loop(20, each(20, "a$i = aten.neg.default(x$i); "), each(20, updated("x$i", "y$i")), outputs, after));
  CHECK(pure.reinplace().kept_copies.empty());

  scenario rotating(wide_loop(20, each(20, "a$i = aten.neg.default(x$i); "), each(20, updated("x$i", "y$i")),
                              each(19, "y$j, ") + "y0", after));
  const reinplace_result cut_short = within(rotating, {.exchanged_carries = 19});
  REQUIRE(cut_short.kept_copies.size() == 20);
  CHECK(cut_short.kept_copies[0].cause == copy_cause::search_limit);

  const std::string rows =
      concat("all = aten.stack.default([", each(20, "x$i, "), "]); ", each(19, "a$i = aten.select.int(all, 0, $i); "));
  for (const int last : {19, 7}) {
    scenario writing(wide_loop(20, concat(rows, "a19 = aten.select.int(all, 0, ", last, "); "),
                               each(20, "y$i = aten.add_.Tensor(x$i, 1); "), outputs,
                               "total = aten.sum.default(all); return (total,)"));
    CHECK(writing.functionalize().kept_writes.size() == (last == 7 ? 2 : 0));
  }
}

TEST_CASE("a loop that writes several carries comes back without a copy, whatever is done with its results") {
  const auto [handed_on, after] = GENERATE(table<std::string, std::string>({
      {"clone", each(3, "s$i = aten.sum.default(r$i); ") + "return (s0, s1, s2)"},
      {"clone",
       "c = aten.copy_.default(x0, r0); d = aten.copy_.default(x1, r1); s = aten.sum.default(r2); return (s,)"},
      {"alias",
       "c = aten.copy_.default(x0, r0); d = aten.copy_.default(x1, r1); s = aten.sum.default(r2); return (s,)"},
  }));
  scenario s(wide_loop(3, "a0 = aten.alias.default(x0); a1 = aten.alias.default(x1); a2 = aten.neg.default(x2); ",
                       each(3, "z$i = aten.add_.Tensor(x$i, 1); y$i = aten." + handed_on + ".default(x$i); "),
                       each(3, "y$i, "), after));
  const int own_clones = s.count("aten.clone(");
  s.round_trip();
  CHECK(s.copies() <= own_clones);
  CHECK(s.extra_bytes <= 0);
}

TEST_CASE("subgraphs that several classes share are printed once, where repeating them would swamp the text") {
  const auto levels = [](int n) {
    std::string text;
    for (int level = 0; level <= n; ++level) {
      text += concat("def", std::string(static_cast<std::size_t>(std::max(level - 1, 0)), '.'),
                     " f(x: \"f32[4][1]cpu\")\n", each(1, updated("x", "u")));
      text += level == n
                  ? "return (u,)"
                  : each(1,
                         "f = self.f; c = hop.invoke_subgraph(f, 'f', u); z = c[0]; "
                         "e = hop.invoke_subgraph(f, 'f', z); q = e[0]; y = aten.add.Tensor(q, z); return (y,); ");
    }
    return text;
  };
  scenario few(levels(3));
  few.reinplace();
  CHECK(few.count("= f.") == 0);
  CHECK(hoplite_test::print(few.m).starts_with("# format: 1\n"));
  scenario more(levels(8));
  more.reinplace();
  CHECK(more.count("class ") == 17);

  scenario many(levels(40));
  hoplite_test::reinplace(many.m);
  const std::string text = hoplite_test::print(many.m);
  CHECK(text.size() < 100'000);
  CHECK(text.starts_with("# format: 2\n"));
  CHECK(hoplite_test::print(hoplite_test::read(text)) == text);
}

TEST_CASE("a long run of divisions keeps its types short, from one update to the next") {
  scenario s(concat("def f(n0: \"Sym(s0)\", x: \"f32[s0][1]cpu\")\n", each(60, "h$i = n$i // 2; n$j = n$i + h$i; "),
                    "return (n60,)"));
  const std::string text = hoplite_test::print(s.m);
  CHECK(text.size() < 30'000);
  CHECK_THAT(text, mentions("n2: \"Sym(s0 + (s0//2) + ((s0 + (s0//2))//2))\""));
  hoplite::module again = hoplite_test::read(text);
  hoplite_test::update_meta(again);
  CHECK(hoplite_test::print(again) == text);
}

}  // namespace reinplace_tests::growth
