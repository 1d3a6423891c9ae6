// How a write goes back through views, and on to the inputs.
#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("outputs that view an input are rebuilt on it after the copy-back") {
  scenario s(R"(def f(b: "f32[2][1]cpu")
    x = aten.select.int(b, 0, 0)
    y = aten.select.int(b, 0, 1)
    c = t.foo.default(x, y)
    return (x, y))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("copy_ = aten.copy_(b, getitem)\nselect = aten.select.int(b, 0, 0)\n"
                                "select_1 = aten.select.int(b, 0, 1)\nreturn (select, select_1)"));
}

TEST_CASE("writes chain, with one copy-back") {
  scenario s(R"(def f(x: "f32[3][1]cpu", o: "f32[3][1]cpu")
    a = t.sin.default(x, o)
    b = t.sin.default(o, o)
    c = t.sin.default(o, o)
    return ())",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().rewritten == 3);
  CHECK_THAT(s.text(), mentions("_all_bases = [getitem]") && mentions("_all_bases = [getitem_1]"));
  CHECK(s.count("aten.copy_(") == 1);
}

TEST_CASE("a write goes back through a complex view") {
  scenario s(R"(def f(x: "f32[3, 2][2, 1]cpu")
    c = aten.view_as_complex.default(x)
    w = aten.neg_.default(c)
    return ())");
  CHECK(s.functionalize().kept_writes.empty());
  CHECK_THAT(s.text(), mentions("aten.view_as_real(w)"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("a long chain of views is written through in one step") {
  std::string lines = "v0 = aten.alias.default(x)\n";
  for (int i = 1; i <= 30; ++i) {
    lines += "v" + std::to_string(i) + " = aten.slice.Tensor(v" + std::to_string(i - 1) + ", 0, 1)\n";
  }
  scenario s("def f(x: \"f32[64][1]cpu\")\n" + lines +
             "a = aten.neg_.default(v30)\nb = aten.neg_.default(v30)\nreturn ()");
  s.functionalize();
  CHECK(s.count("_scatter(") == 2);
  s.reinplace();
  CHECK(s.count("aten.neg_(") == 2);
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a write goes back by the inverse of each view, and the round trip copies nothing") {
  const auto [lines, inverse] = GENERATE(table<std::string, std::string>({
      {"v = aten.t.default(y)", "aten.permute("},
      {"u = aten.transpose.int(y, 0, 1)\nv = aten.select.int(u, 0, 2)", "aten.permute(select_scatter, [1, 0])"},
      {"u = aten.slice.Tensor(y, 1, 0, 4)\nv = aten.t.default(u)", "aten.slice_scatter("},
      {"u = aten.view.default(y, [2, 2, 6])\nv = aten.permute.default(u, [2, 0, 1])", ", [1, 2, 0])"},
      {"u = aten.view.default(y, [-1])\nv = aten.slice.Tensor(u, 0, 3, 9)", "aten.view(slice_scatter, [4, 6])"},
      {"u = aten.unsqueeze.default(y, 1)\nv = aten.select.int(u, 2, 1)", "aten.view(select_scatter, [4, 6])"},
      {"u = aten.t.default(y)\nw = aten.split.Tensor(u, 2)\nv = w[1]", "aten.slice_scatter(u, "},
  }));
  const std::string base = GENERATE("y = aten.alias.default(x)\n", "y = aten.cumsum.default(x, 0)\n");
  const std::string write = GENERATE("\nn = aten.neg_.default(v)", "\nn = aten.fill_.Tensor(v, z)");
  scenario s("def f(x: \"f32[4, 6][6, 1]cpu\", z: \"f32[][]cpu\")\n" + base + lines + write + "\nreturn (y,)",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().kept_writes.empty());
  CHECK_THAT(s.text(), mentions(inverse) && !mentions("as_strided"));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a view of what a kernel laid out is asked for its strides, and a view of an input is not") {
  const std::string line = GENERATE("b = t.bump.default(v)", "b = aten.neg_.default(v)");
  const auto program = [&](const std::string& base) {
    return "def f(x: \"f32[4, 6][6, 1]cpu\")\n" + base + "\nv = aten.unfold.default(y, 1, 2, 3)\n" + line +
           "\nreturn (y,)";
  };
  scenario guessed(program("y = aten.cumsum.default(x, 0)"), BOTH_GRAPH_TYPES);
  guessed.functionalize();
  CHECK_THAT(guessed.text(), mentions("aten.sym_stride.int(v, 0)") && mentions("aten.sym_storage_offset(v)"));
  guessed.reinplace();
  CHECK(guessed.extra_bytes == 0);

  scenario promised(program("y = aten.alias.default(x)"));
  promised.functionalize();
  CHECK_THAT(promised.text(), !mentions("aten.sym_"));
}

TEST_CASE("a twin's result is given the layout that as_strided assumes") {
  scenario s(R"(def f(x: "f32[4, 6][1, 4]cpu")
    y = aten.clone.default(x)
    w = aten.neg_.default(y)
    v = aten.as_strided.default(y, [5], [1])
    r = aten.sum.default(v)
    return (r,))");
  s.functionalize();
  CHECK_THAT(s.text(), mentions("copy = aten.copy(y, w)\nv = aten.as_strided(copy, "));
  s.reinplace();
  CHECK(s.extra_bytes <= 0);
}

}  // namespace functionalize_tests
