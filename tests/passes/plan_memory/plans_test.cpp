// Small graphs whose best plans are known.
#include <hoplite/ir/region_graph.hpp>

#include "passes/plan_memory/checked_plan.hpp"
#include "passes/scenario.hpp"
#include "support/list_ir.hpp"
#include "support/ops.hpp"

namespace plan_tests {

using namespace hoplite;
using namespace plan_checker;

/// `T` is a matrix of 1,024 bytes, and `P` a predicate.
module graph_of(const std::string& text) {
  using hoplite_test::replaced;
  module m =
      hoplite_test::scenario(replaced(replaced(text, ": T", R"(: "f32[16, 16][16, 1]cpu")"), ": P", R"(: "b8[][]cpu")"))
          .m;
  hoplite_test::name_nodes(m);
  return m;
}

struct planned {
  explicit planned(const std::string& text, memory_params given = {}) : m(graph_of(text)), params(std::move(given)) {
    params.inputs = m.inputs;
    plan = plan_and_check(m.graph, m.ops, params);
    layout = lay_out(plan, plan.hint);
  }

  std::size_t index_of(std::string_view name) const {
    const auto found = std::find_if(plan.buffers.begin(), plan.buffers.end(),
                                    [&](auto& each) { return m.graph.name(each.value) == name; });
    REQUIRE(found != plan.buffers.end());
    return static_cast<std::size_t>(found - plan.buffers.begin());
  }
  const planned_buffer& operator[](std::string_view name) const { return plan.buffers[index_of(name)]; }
  std::int64_t& offset(std::string_view name) { return layout.offsets[index_of(name)]; }

  void check_again() const {
    const subject checked{m.graph, m.ops, params, plan, layout, plan.hint};
    host(checked).check();
  }

  module m;
  memory_params params;
  checked_plan plan;
  memory_layout layout;
};

const std::string chain = R"(
  def f(x: T, w: T)
    a = aten.mm.default(x, w)
    v = aten.t.default(a)
    b = aten.mm.default(x, x)
    b_ = aten.relu_.default(b)
    c = aten.mm.default(v, b_)
    d = aten.mm.default(c, w)
    n = aten.sym_size.int(a, 0)
    e = aten.mm.default(d, w)
    return (e, n))";

/// The body takes `h`, `g` and `w`, and a predicate `p`.
std::string loop_of(const std::string& body) {
  return R"(
  def f(x: T, y: T, w: T, p: P)
    more = self.more
    step = self.step
    loop = hop.while_loop(more, step, (x, y), (w, p))
    last = loop[0]
    other = loop[1]
    out = aten.mm.default(last, other)
    return (out,)
  def more(h: T, g: T, w: T, p: P)
    return p
  def step(h: T, g: T, w: T, p: P)
  )" + body;
}

TEST_CASE("A view keeps its base alive, and neither it nor a write in place takes memory") {
  planned p(chain);
  CHECK(p.plan.buffers.size() == 5);
  CHECK((p.plan.bytes == 3072 && p.plan.bound == 3072));
  CHECK(p["a"].end == p["c"].start + 1);
  CHECK(p["e"].placement == buffer_placement::output);
  CHECK(p.offset("e") == -1);
  CHECK(planned(chain, {.with_outputs = true})["e"].placement == buffer_placement::arena);
  CHECK(planned(chain, {.with_inputs = true}).plan.bytes == 5120);
  CHECK(planned("# donated: x\n" + chain, {.with_inputs = true}).plan.bytes == 4096);
  CHECK(planned(chain, {.alignment = 1000}).plan.bytes == 6000);

  p.offset("b") = p.offset("a");
  CHECK_THROWS_WITH(p.check_again(), mentions("has overwritten"));
}

TEST_CASE("A buffer has room for its gaps, and for its storage offset if the host asks") {
  const std::string corner = R"(
  def f(x: T)
    rows = aten.slice.Tensor(x, 0, 14)
    part = aten.slice.Tensor(rows, 1, 0, 2)
    stored = aten.copy.default(part, part)
    s = aten.sum.default(stored)
    return (s,))";
  CHECK(planned(corner, {.alignment = 1}).plan.bytes == 72);
  CHECK(planned(corner, {.alignment = 1, .with_storage_offsets = true}).plan.bytes == 896 + 72);
}

TEST_CASE("An IR of another type gets the same plan") {
  const module m = graph_of(loop_of("a = aten.mm.default(h, w)\n return (a, g)"));
  const memory_plan plan = plan_memory(hoplite_test::to_list_ir(m.graph, m.ops), m.ops);
  CHECK(lay_out(plan).offsets == lay_out(plan_memory(m.graph, m.ops)).offsets);
  CHECK(lay_out(plan).arenas.at(0).bytes == 2048);
}

TEST_CASE("Each device has an arena") {
  const planned p(R"(
  def f(x: T, y: "f32[32][1]cuda:1")
    a = aten.neg.default(x)
    b = aten.neg.default(y)
    c = aten.neg.default(a)
    d = aten.neg.default(b)
    return (c, d))");
  REQUIRE(p.layout.arenas.size() == 2);
  CHECK((p.layout.arenas[0].bytes == 1024 && p.layout.arenas[1].bytes == 128));
  CHECK(to_string(p.layout.arenas[1].device) == "cuda:1");
}

TEST_CASE("A call in flight holds its operand until the wait") {
  const std::string sent = R"(
  def f(x: T)
    a = aten.neg.default(x)
    sent: T = torch.ops._c10d_functional.all_reduce.default(a, 'sum', '0')
    b = aten.neg.default(x)
    c = aten.sum.default(b)
  )";
  planned p(
      sent +
      "got: T = torch.ops._c10d_functional.wait_tensor.default(sent)\n d = aten.add.Tensor(got, c)\n return (d,)");
  CHECK(p.plan.bytes == 3072 + 64);
  p.offset("b") = p.offset("a");
  CHECK_THROWS_WITH(p.check_again(), mentions("in flight"));

  const planned never(sent + "return (c,)");
  CHECK((never["a"].placement == buffer_placement::kept && never["sent"].placement == buffer_placement::kept));
}

TEST_CASE("Branches share their scratch and their results") {
  planned p(R"(
  def f(x: T, p: P)
    yes = self.yes
    no = self.no
    chosen = hop.cond(p, yes, no, (x,))
    r = chosen[0]
    s = aten.sum.default(r)
    return (s,)
  def yes(x: T)
    a = aten.mm.default(x, x)
    b = aten.mm.default(a, x)
    return (b,)
  def no(x: T)
    c = aten.neg.default(x)
    d = aten.mm.default(c, x)
    return (d,))");
  CHECK(p.plan.bytes == 2048);
  CHECK(p.offset("b") == p.offset("d"));
}

TEST_CASE(
    "A carry takes one slot if it dies before the next is made, and else one more for each carry that may hold it") {
  const planned dies(loop_of("a = aten.mm.default(h, w)\n b = aten.tanh.default(a)\n return (b, g)"));
  CHECK((dies["b"].slots == 1 && dies.plan.bytes == 2048));
  CHECK(planned(loop_of("a = aten.relu_.default(h)\n return (a, g)")).plan.bytes == 0);

  planned alternates(loop_of("a = aten.mm.default(h, w)\n return (a, g)"));
  CHECK((alternates["a"].slots == 2 && alternates.plan.bytes == 2048));
  alternates.plan.buffers[alternates.index_of("a")].slots = 1;
  CHECK_THROWS_WITH(alternates.check_again(), mentions("has overwritten"));

  planned shifts(loop_of("a = aten.mm.default(h, g)\n return (a, h)"));
  CHECK(shifts["a"].slots == 3);
  shifts.plan.buffers[shifts.index_of("a")].slots = 2;
  CHECK_THROWS_WITH(shifts.check_again(), mentions("a carry in each of its slots"));
}

TEST_CASE("A carry that a branch may pass on survives any number of trips") {
  const planned p(loop_of(R"(
    yes = self.yes
    no = self.no
    a = aten.neg.default(w)
    chosen = hop.cond(p, yes, no, (a, g))
    r = chosen[0]
    b = aten.mm.default(h, w)
    return (b, r)
  def. yes(a: T, g: T)
    return (a,)
  def. no(a: T, g: T)
    return (g,))"));
  CHECK((p["a"].slots == 2 && p.plan.bytes == 4096));
}

TEST_CASE("A body with two callers has buffers for each") {
  const planned p(R"(
  def f(x: T)
    layer = self.layer
    one = hop.invoke_subgraph(layer, 'layer', x)
    y = one[0]
    two = hop.invoke_subgraph(layer, 'layer', y)
    z = two[0]
    out = aten.mm.default(y, z)
    return (out,)
  def layer(x: T)
    a = aten.mm.default(x, x)
    b = aten.mm.default(a, a)
    return (b,))");
  CHECK((p.plan.frames.size() == 3 && p.plan.bytes == 3072));
}

TEST_CASE("Each case of a switch has a frame, and a parallel loop has none") {
  const auto frames_of = [](runs how) {
    op_table ops;
    const op_id make = ops.add({.schema = "t::make() -> Tensor"});
    const op_id each = ops.add({.schema = "t::each(Graph[] bodies, Tensor[] outer) -> Tensor[]",
                                .subgraphs = {{"bodies", how, {capture("outer")}, {forwarded}}}});
    region_graph g{ops};
    std::vector<argument> bodies(5);
    for (argument& body : bodies) {
      g.open_region();
      body = g.close_region({g.call(make, {}, contiguous(dtype::f32, {16}))});
    }
    g.call(each, {argument::list(bodies)});
    g.close_region({});
    return plan_memory(g, g.ops()).frames;
  };
  const std::vector<memory_frame> cases = frames_of(runs::one_of);
  REQUIRE(cases.size() == 6);
  CHECK(cases[5].subgraph == 4);
  CHECK(frames_of(runs::in_parallel).size() == 1);
}

TEST_CASE("A body that is typed for other sizes than it gets is left to the host") {
  module m = graph_of(loop_of("a = aten.mm.default(h, w)\n return (a, g)"));
  m.graph.set_type(hoplite_test::node_named(m, "x"), contiguous(dtype::f32, {32, 16}));
  const memory_plan plan = plan_memory(m.graph, m.ops);
  CHECK(plan.frames.size() == 1);
  CHECK(plan.buffers.at(0).placement == buffer_placement::unknown_size);
  CHECK(lay_out(plan).arenas.empty());
}

TEST_CASE("What has no size or no last use is left out, with the cause") {
  const planned p(R"(
  # op: t::stash(Tensor x) -> ()
  # traits: t::stash opaque = True
  # op: t::mystery(Tensor x) -> Tensor
  def f(x: T)
    found: "i64[u0, 2][1, u0]cpu" = aten.nonzero.default(x)
    a = aten.neg.default(x)
    stashed = t.stash.default(a)
    odd = t.mystery.default(found)
    b: T = t.mystery.default(odd)
    s = aten.sum.default(b)
    return (s,))");
  CHECK(p["found"].placement == buffer_placement::data_dependent);
  CHECK(p["a"].placement == buffer_placement::kept);
  CHECK(p["odd"].placement == buffer_placement::unknown_size);
  CHECK(p.plan.bytes == 1024);
}

const std::string two_sizes = R"(
  # range: m 1 1000
  # range: n 1 1000
  def f(x: "f32[m, 16][16, 1]cpu", y: "f32[n, 16][16, 1]cpu")
    a = aten.neg.default(x)
    b = aten.neg.default(y)
    c = aten.neg.default(a)
    d = aten.neg.default(b)
    e = aten.cat.default([c, d])
    return (e,))";

shape_env sizes_of(std::int64_t m, std::int64_t n) {
  shape_env sizes;
  sizes.set_hint(sym::symbol("m", {1, 1000}), m);
  sizes.set_hint(sym::symbol("n", {1, 1000}), n);
  return sizes;
}

TEST_CASE("One plan follows symbolic sizes") {
  const module m = graph_of(two_sizes);
  const shape_env typical = sizes_of(7, 300);
  const shape_env sizes = sizes_of(1000, 3);
  const memory_plan plan = plan_memory(m.graph, m.ops, {.inputs = m.inputs, .hints = {typical}});
  const memory_layout layout = lay_out(plan, sizes);
  CHECK(layout.arenas.at(0).bytes == std::int64_t{2003} * 64);
  CHECK(lay_out(plan, plan.hint).arenas.at(0).bytes == std::int64_t{607} * 64);
  CHECK(plan_and_check(m.graph, m.ops, {}, 50).bytes == std::int64_t{3000} * 64);
  CHECK_THROWS_WITH(lay_out(plan), mentions("depends on m, which has no value"));
}

TEST_CASE("Sizes that overflow, and graphs that unfold too far, are errors") {
  const auto plan_of = [](const std::string& size, const std::string& more = {}) {
    const module m = graph_of("def f(x: \"f32[" + size + "][1]cpu\")\n a = aten.neg.default(x)\n" + more +
                              "s = aten.sum.default(a)\n return (s,)");
    return plan_memory(m.graph, m.ops);
  };
  CHECK_THROWS_WITH(plan_of("1000000000000000000", "b = aten.neg.default(x)\n"), mentions("the sizes overflow"));
  shape_env huge;
  const memory_plan plan = plan_of("s0");
  for_each_symbol(plan.buffers[0].bytes, [&](std::string_view name, interval range) {
    huge.set_hint(sym::symbol(name, range), std::int64_t{1} << 62U);
  });
  CHECK_THROWS_WITH(lay_out(plan, huge), mentions("overflows 64 bits"));
  CHECK_THROWS_WITH(planned(chain, {.alignment = 0}), mentions("alignment must be at least 1"));

  graph g;
  const op_table& ops = hoplite_test::ops();
  body_id body = graph::entry();
  for (int depth = 0; depth < 40; ++depth) {
    const body_id callee = g.add_body();
    const std::array arguments{argument::boolean(true), argument::of(callee), argument::of(callee),
                               argument::tuple({})};
    g.insert(std::exchange(body, callee), {}, ops.at("higher_order::cond"), arguments, {});
  }
  CHECK_THROWS_WITH(plan_memory(g, ops), mentions("too large to plan"));
}

TEST_CASE("Reordering finishes one large temporary before the next, unless a write is in the way") {
  const auto program = [](const std::string& between) {
    return "def f(x: T, y: T)\n a = aten.neg.default(x)\n b = aten.neg.default(y)\n" + between +
           "s = aten.add.Tensor(a, y)\n u = aten.sum.default(s)\n v = aten.sum.default(b)\n return (u, v)";
  };
  CHECK(planned(program("")).plan.bytes == 3072);
  CHECK(planned(program(""), {.reorder = true}).plan.bytes == 2048);
  const module m = graph_of(program(""));
  const ordering_edge edge{hoplite_test::node_named(m, "u"), hoplite_test::node_named(m, "v")};
  const ordering_edge first{hoplite_test::node_named(m, "b"), hoplite_test::node_named(m, "s")};
  CHECK(plan_and_check(m.graph, m.ops, {.reorder = true, .edges = {first, edge}}).bytes == 3072);
  CHECK_THROWS_WITH(plan_memory(m.graph, m.ops, {.reorder = true, .edges = {{edge.after, edge.before}}}),
                    mentions("has v before u, but the graph has them the other way round"));
  const planned p(program("w = aten.add_.Tensor(y, b)\n"), {.reorder = true});
  CHECK(hoplite_test::verify(p.m.graph, in_order(p.m.graph, p.plan), p.m.ops));
}

}  // namespace plan_tests
