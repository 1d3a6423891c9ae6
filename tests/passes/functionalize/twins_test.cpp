// When a call that writes becomes its pure twin.
#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("a builtin becomes its pure twin") {
  const auto [line, twin] = GENERATE(table<std::string, std::string>({
      {"w = aten.index_put_.default(x, [i], y)", "aten.index_put(x, [i], y)"},
      {"w = aten.add_.Tensor(x, x)", "aten.add.Tensor(x, x)"},
      {"w = aten.mul.out(y, y, out = x)", "aten.mul.Tensor(y, y)"},
      {"w = aten._foreach_neg_.default([x, y])", "aten._foreach_neg([x, y])"},
      {"w = aten.lt_.Tensor(x, y)", "v2(aten.lt_.Tensor"},  // the twin would give booleans
  }));
  scenario s("def f(x: \"f32[4][1]cpu\", y: \"f32[4][1]cpu\", i: \"i64[4][1]cpu\")\n" + line + "\nreturn ()",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions(twin));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("t_ becomes t, and later writes reach the right elements") {
  scenario s(R"(def f(x: "f32[2, 3][3, 1]cpu")
    a = aten.sin.default(x)
    row = aten.select.int(a, 0, 1)
    turned = aten.t_.default(a)
    column = aten.select.int(turned, 0, 2)
    z = aten.zero_.default(column)
    return (a, row))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().kept_writes.empty());
  CHECK(s.count("aten.t_(") == 0);
}

TEST_CASE("an empty out that the call resizes is a new tensor") {
  scenario s(R"(def f(x: "f32[3][1]cpu")
    o = aten.empty.memory_format([0])
    r: "f32[3][1]cpu" = aten.add.out(x, x, out = o)
    w = aten.neg_.default(r)
    return (w,))");
  CHECK(hoplite_test::functionalize(s.m).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("r = aten.add.Tensor(x, x)\nw = aten.neg(r)"));
}

TEST_CASE("under autocast a twin could compute in another dtype, so a wrapper is used") {
  scenario s(R"(def f(x: "f32[2, 2][2, 1]cpu", y: "f32[2, 2][2, 1]cpu")
    g = self.g
    r = hop.wrap_with_autocast('cpu', torch.bfloat16, True, False, g, x, y)
    return ()
    def g(a: "f32[2, 2][2, 1]cpu", b: "f32[2, 2][2, 1]cpu")
    w: "f32[2, 2][2, 1]cpu" = aten.addmm_.default(a, b, b)
    return ())");
  s.functionalize();
  CHECK(s.count("v2(aten.addmm_") == 1);
}

TEST_CASE("a twin is replaced only where it is proven") {
  const auto [dim, pure] = GENERATE(table<std::string, std::string>({
      {"0", "t.negated.default(v)"},
      {"1", "auto_functionalized_v2(torch.ops.t.negated_"},
  }));
  hoplite::op_table ops = hoplite_test::ops();
  ops.add(
      {.schema = "t::negated_(Tensor(a!) self) -> Tensor(a!)", .proven = {.cpu = {hoplite::written_layouts::dense}}});
  ops.add({.schema = "t::negated(Tensor self) -> Tensor",
           .in_place = "t::negated_",
           .rule = ops[ops.at("aten::neg")].def.rule});
  const std::string program = R"(class f(torch.nn.Module):
    def forward(self, x: "f32[4, 6][6, 1]cpu"):
        v = torch.ops.aten.slice.Tensor(x, DIM, 0, 2)
        w = torch.ops.t.negated_.default(v)
        return ())";
  hoplite::module m = hoplite_test::read(hoplite_test::replaced(program, "DIM", dim), ops);
  hoplite_test::update_meta(m);
  CHECK(hoplite_test::functionalize(m).rewritten == 1);
  CHECK_THAT(hoplite_test::print(m), mentions(pure));
}

}  // namespace functionalize_tests
