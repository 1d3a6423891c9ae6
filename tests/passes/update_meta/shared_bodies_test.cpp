// Subgraphs with several callers.
#include "passes/update_meta/fixtures.hpp"
#include "support/list_ir.hpp"

namespace {

/// The flat graph behind traits that cannot clone a body.
struct rigid_ir {
  hoplite::graph inner;
};

}  // namespace

template <>
struct hoplite::ir_traits<rigid_ir> : ir_traits<graph> {
  ir_traits(const rigid_ir& source, const op_table& ops) : ir_traits<graph>(source.inner, ops) {}
  static node_id insert_before(rigid_ir& g, body_id body, node_id at, op_id op, argument_span arguments,
                               const value_type& type) {
    return g.inner.insert(body, at, op, arguments, type);
  }
  static void set_call(rigid_ir& g, node_id node, op_id op, argument_span arguments) {
    g.inner.set_call(node, op, arguments);
  }
  static void set_outputs(rigid_ir& g, body_id body, const argument& outputs) { g.inner.set_outputs(body, outputs); }
  static void set_meta(rigid_ir& g, node_id node, const value_type& type) { g.inner.set_type(node, type); }
  static void erase(rigid_ir& g, node_id node) { g.inner.erase(node); }
};

namespace update_meta_tests {

using hoplite_test::list_ir;

TEST_CASE_METHOD(square_fixture, "a shared body is cloned only for callers that disagree") {
  const auto inner = unary("aten::sin");
  builder shared = b.subgraph("shared");
  shared.output(invoke(shared, inner.body, shared.input("x", square)));
  const node_id other = b.call("aten::clone", x);
  const node_id first = invoke(b, shared, a);
  const node_id second = invoke(b, shared, other);
  const node_id third = invoke(b, shared, a);

  SECTION("callers agree") {
    meta_updater updater{g, ops()};
    turn(a, "aten::t");
    turn(other, "aten::t");
    const update_result result = updater.update();
    CHECK(result.cloned_bodies == 0);
    CHECK(result.recomputed == 11);
    CHECK(type(inner.result) == by_columns);
    CHECK(updater.shares_storage(first, third) == truth::no);
  }
  SECTION("callers disagree") {
    CHECK(transposing_a().cloned_bodies == 2);
    CHECK(callee(second) == shared.body());
    CHECK(callee(first) != shared.body());
    CHECK(callee(first) == callee(third));
    CHECK(type(first) == by_columns);
    CHECK(type(second) == by_rows);
    CHECK(type(inner.result) == by_rows);
    CHECK(type(g.inputs(callee(first))[0]) == by_columns);
  }
  SECTION("another IR") {
    turn(a, "aten::t");
    graph copy = g;
    CHECK(hoplite_test::run_on<list_ir>(copy, ops(), [](auto& ir) { return update_meta(ir, ops()); }).cloned_bodies ==
          2);
    update_meta(g, ops());
    CHECK(dumped(copy) == dumped(g));
  }
  SECTION("an IR that cannot clone") {
    turn(a, "aten::t");
    rigid_ir rigid{g};
    CHECK_THROWS_WITH(update_meta(rigid, ops()), mentions("cannot clone"));
    CHECK(dumped(rigid.inner) == dumped(g));
  }
}

TEST_CASE_METHOD(square_fixture, "callers that differ only in offset share a body, and keep their own offsets") {
  const auto body = unary("aten::alias", f32({4}));
  const node_id row = b.call("aten::select.int", a, 0, 0);
  const node_id first = invoke(b, body.body, b.call("aten::select.int", a, 0, 0));
  const node_id second = invoke(b, body.body, row);
  meta_updater updater{g, ops()};
  g.set_argument(row, 2, argument::integer(2));
  CHECK(updater.update().cloned_bodies == 0);
  CHECK_FALSE(g.type(body.result).tensor().offset.is_constant());
  CHECK(g.type(first).tensor().offset == 0);
  CHECK(g.type(second).tensor().offset == 8);

  const node_id call = g.arguments(first)[0].node();
  g.erase(first);
  g.erase(call);
  updater.update();
  CHECK(g.type(body.result).tensor().offset == 8);
}

}  // namespace update_meta_tests
