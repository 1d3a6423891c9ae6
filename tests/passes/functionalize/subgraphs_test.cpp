// Writes inside subgraphs.
#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("a body whose callers pass different offsets asks for the offset") {
  scenario s(R"(def f(x: "f32[4, 2, 3][6, 3, 1]cpu")
    a = aten.select.int(x, 0, 1)
    b = aten.select.int(x, 0, 3)
    g = self.g
    p = hop.invoke_subgraph(g, 'g', a)
    q = hop.invoke_subgraph(g, 'g', b)
    return ()
    def g(y: "f32[2, 3][3, 1]cpu")
    v = aten.select.int(y, 1, 2)
    c = t.bump.default(v)
    return ())");
  s.functionalize();
  CHECK(s.count("aten.sym_storage_offset(") == 1);
  s.reinplace();
  CHECK(s.copies() == 0);
}

TEST_CASE("a HOP whose body writes is wrapped, and the body ends in a copy-back") {
  scenario s(R"(def f(p: "b8[][]cpu", x: "f32[3][1]cpu", y: "f32[3][1]cpu")
    yes = self.yes
    no = self.no
    c = hop.cond(p, yes, no, (x, y))
    r = c[0]
    return (r,)
    def yes(a: "f32[3][1]cpu", b: "f32[3][1]cpu")
    w = aten.add_.Tensor(a, b)
    s = aten.sum.default(w)
    return (s,)
    def no(a: "f32[3][1]cpu", b: "f32[3][1]cpu")
    s = aten.sum.default(b)
    return (s,))",
             BOTH_GRAPH_TYPES);
  s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK_THAT(s.text(), mentions("v2(higher_order.cond, pred = p, true_fn = yes, false_fn = no, operand1 = y, "
                                "_operand0_base_index = 0, _all_bases = [x])"));
  CHECK_THAT(s.text(), mentions("aten.copy_(a, w)\nreturn (s,)"));
}

TEST_CASE("a list of operands is encoded whole") {
  scenario s(R"(def f(xs: "f32[2, 3][3, 1]cpu", total: "f32[3][1]cpu", scale: "f32[3][1]cpu")
    g = self.g
    m = hop.map_impl(g, [xs], [total, scale])
    r = m[0]
    return (r,)
    def g(row: "f32[3][1]cpu", total: "f32[3][1]cpu", scale: "f32[3][1]cpu")
    w = aten.add_.Tensor(total, row)
    y = aten.mul.Tensor(w, scale)
    return (y,))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_arg2_length = 2, _arg2_0_base_index = 0, _arg2_1_base_index = 1"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("a carry that a loop passes through may come back as a copy") {
  scenario s(R"(def f(i: "i64[][]cpu", x: "f32[4][1]cpu")
    test = self.test
    body = self.body
    loop = hop.while_loop(test, body, (i, x), ())
    last = loop[1]
    w = aten.neg_.default(last)
    return ()
    def test(i: "i64[][]cpu", x: "f32[4][1]cpu")
    go = aten.lt.Scalar(i, 1)
    return go
    def body(i: "i64[][]cpu", x: "f32[4][1]cpu")
    step = aten.add.Tensor(i, 1)
    return (step, x))");
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE(result.kept_writes.size() == 1);
  CHECK_THAT(result.kept_writes[0].reason, mentions("last may share memory with x"));
  s.reinplace();
  CHECK(s.copies() == 0);
}

}  // namespace functionalize_tests
