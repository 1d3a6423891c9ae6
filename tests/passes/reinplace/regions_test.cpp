// Writes to parts of a buffer.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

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
  CHECK(coarse.reinplace({.regions = false}).kept_copies.size() == 1);
}

TEST_CASE("a disjoint reader stays pending for a later write that hits it") {
  scenario s(
      program("a = aten.cos.default(x); old = aten.select.int(a, 0, 1); p = aten.select_scatter.default(a, z, 0, 0); "
              "q = aten.select_scatter.default(p, z, 0, 1); r = aten.add.Tensor(q, old); return (r,)"));
  s.reinplace();
  CHECK(s.copies() == 1);
  CHECK_THAT(s.text(), mentions("p = aten.copy_(select, z)\nclone = aten.clone(old)"));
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

}  // namespace reinplace_tests
