// What stays a write, and what does not.
#include <filesystem>

#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("what cannot be proved stays a write, with its reason") {
  const auto [program, reason] = GENERATE(table<std::string, std::string>({
      {R"(# shared: x y
          def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu")
          w = aten.add_.Tensor(x, 1)
          s = aten.sum.default(y)
          return (s,))",
       "x may overlap another input"},
      {R"(def f(x: "f32[2, 3][3, 1]cpu")
          w = aten.t_.default(x)
          return ())",
       "x has its sizes or strides changed by w"},
      // PyTorch's flatten returns x itself here.
      {R"(def f(x: "f32[3][1]cpu")
          flat = aten.flatten.using_ints(x)
          w = aten.unsqueeze_.default(flat, 0)
          return ())",
       "x is resized"},
      {R"(def f(x: "f32[2, 3][0, 1]cpu")
          row = aten.select.int(x, 0, 0)
          w = aten.zero_.default(row)
          return ())",
       "x has elements that share memory"},
      {R"(def f(x: "f32[3][2]cpu")
          gap = aten.as_strided.default(x, [2], [1], 0)
          w = aten.zero_.default(gap)
          return ())",
       "gap, that may reach outside it"},
      {R"(def f(p: "b8[][]cpu", x: "f32[3][1]cpu")
          yes = self.yes
          no = self.no
          c = hop.cond(p, yes, no, (x,))
          r = c[0]
          w = aten.neg_.default(r)
          return ()
          def yes(a: "f32[3][1]cpu")
          return (a,)
          def no(a: "f32[3][1]cpu")
          b = aten.sin.default(a)
          return (b,))",
       "r may share memory with x"},
      {R"fx(# range: s0 3 64
          def f(x: "f32[s0][1]cpu")
          y = aten.neg.default(x)
          windows = aten.unfold.default(y, 0, 2, 1)
          r = aten.reshape.default(windows, [2, -1])
          w = aten.mul_.Tensor(r, 3)
          return (r,))fx",
       "may be a view that repeats elements"},
      {R"(def f(x: "c64[3][1]cpu")
          g = self.g
          r = hop.invoke_subgraph(g, 'g', x)
          lazy = r[0]
          w = aten.neg_.default(lazy)
          return (lazy,)
          def g(a: "c64[3][1]cpu")
          b = aten.neg.default(a)
          c = aten._conj.default(b)
          return (c,))",
       "lazy may be seen through a transforming view"},
  }));
  scenario s(program, BOTH_GRAPH_TYPES);
  const std::string before = s.text();
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE(result.kept_writes.size() == 1);
  CHECK_THAT(result.kept_writes[0].reason, mentions(reason));
  CHECK(s.text() == before);
}

TEST_CASE("inputs in one storage that provably don't overlap are independent") {
  scenario s(R"(# shared: x y
    # offset: y 4
    def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu")
    w = aten.add_.Tensor(x, y)
    return ())");
  CHECK(s.functionalize().kept_writes.empty());
}

TEST_CASE("groups of shared inputs that have a member in common are one storage") {
  scenario s(R"(# offset: y 8
    def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu", z: "f32[4][1]cpu")
    w = aten.add_.Tensor(x, 1)
    r = aten.sum.default(z)
    return (r,))");
  s.m.inputs.shared = {{0, 1}, {1, 2}};
  CHECK(hoplite_test::functionalize(s.m).kept_writes.size() == 1);
  CHECK(s.count("aten.add_.Tensor(x") == 1);
}

TEST_CASE("a table that lacks a role gives an error and leaves the graph as it was") {
  scenario s(bump_view("v = aten.select.int(x, 0, 1)"));
  const std::string before = s.text();
  const hoplite::op_table whole = s.m.ops;
  s.m.ops.redefine({.schema = whole[whole.find(hoplite::role::copy_into)].def.schema});
  CHECK_THROWS_WITH(hoplite_test::functionalize(s.m), mentions("role `copy_into`"));
  s.m.ops = whole;
  CHECK(s.text() == before);
}

TEST_CASE("every stored graph becomes pure, and stays as it is the second time") {
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      if (!file.path().string().ends_with(".mut.fx")) continue;
      INFO(file.path());
      hoplite::module m = hoplite_test::read_file(file.path());
      CHECK(hoplite_test::functionalize(m).kept_writes.empty());
      CHECK(hoplite_test::writing_calls(m.graph, m.ops).empty());
      const std::string once = hoplite_test::print(m);
      CHECK(hoplite_test::functionalize(m).rewritten == 0);
      CHECK(hoplite_test::print(m) == once);
    }
  }
}

}  // namespace functionalize_tests
