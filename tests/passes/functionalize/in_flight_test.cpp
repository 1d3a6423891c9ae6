// Writes by and near asynchronous calls.
#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("a collective's result is stored only after its wait") {
  scenario s(R"(def f(x: "f32[4][1]cpu")
    part = aten.slice.Tensor(x, 0, 0, 2)
    sent = torch.ops._c10d_functional.all_reduce_.default(part, 'sum', '0')
    got = torch.ops._c10d_functional.wait_tensor.default(sent)
    total = aten.sum.default(x)
    return (total,))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2)).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("wait_tensor(sent)\nslice_scatter = aten.slice_scatter(x, got, 0, 0, 2)"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("a wrapped call in flight writes its new base, which is used only through the wait") {
  scenario s(R"(# op: t::fetch(Tensor(a!) into) -> ()
    # traits: t::fetch asynchronous = True
    def f(x: "f32[4][1]cpu")
    part = aten.slice.Tensor(x, 0, 0, 2)
    sent = t.fetch.default(part)
    got = torch.ops._c10d_functional.wait_tensor.default(part)
    total = aten.sum.default(x)
    return (total,))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2)).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("v2(t.fetch") && mentions("aten.slice_scatter(getitem, got, 0, 0, 2)"));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a start and a wait stay though nothing uses them") {
  scenario s(R"(# op: t::send(Tensor x) -> Tensor
    # traits: t::send asynchronous = True
    # op: t::finish(Tensor x) -> Tensor
    # traits: t::finish waits_for = 'x'
    def f(x: "f32[4][1]cpu")
    sent: "f32[4][1]cpu" = t.send.default(x)
    got: "f32[4][1]cpu" = t.finish.default(sent)
    w = aten.neg_.default(x)
    return ())");
  s.round_trip();
  CHECK_THAT(s.text(), mentions("sent = t.send(x)\ngot = t.finish(sent)\n"));
}

TEST_CASE("a write stays where its pure form would race with a call in flight") {
  const auto [lines, reason] = GENERATE(table<std::string, std::string>({
      {"s = c10d.all_reduce_.default(a, 'sum', '0')", "which its graph doesn't wait for"},
      {"s = c10d.all_reduce.default(a, 'sum', '0')\nw = aten.neg_.default(b)", "x is in use by s"},
      {"s = c10d.all_reduce_.default(a, 'sum', '0')\nw = aten.neg_.default(b)\ng = c10d.wait_tensor.default(s)",
       "while s is in flight"},
      {"w = aten.neg_.default(b)\ng = c10d.wait_tensor.default(a)", "the call that g waits for"},
      {"k = torch.ops.streams.fork.default(0, 1)\nw = aten.neg_.default(b)\nj = torch.ops.streams.join.default(1, 0)",
       "on another stream"},
      {"s = c10d.all_reduce.default(a, 'sum', '0')\nh = self.h\nr = hop.invoke_subgraph(h, 'h', x)\n"
       "g = c10d.wait_tensor.default(s)\nreturn ()\n"
       "def h(y: \"f32[4][1]cpu\")\nc = aten.slice.Tensor(y, 0, 2, 4)\nw = aten.neg_.default(c)",
       "a caller has in flight"},
  }));
  scenario s("def f(x: \"f32[4][1]cpu\")\na = aten.slice.Tensor(x, 0, 0, 2)\nb = aten.slice.Tensor(x, 0, 2, 4)\n" +
                 hoplite_test::replaced(lines, "c10d.", "torch.ops._c10d_functional.") + "\nreturn ()",
             BOTH_GRAPH_TYPES);
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE_FALSE(result.kept_writes.empty());
  CHECK_THAT(result.kept_writes[0].reason, mentions(reason));
}

}  // namespace functionalize_tests
