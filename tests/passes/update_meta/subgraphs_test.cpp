// How types flow through each kind of subgraph.
#include "passes/update_meta/fixtures.hpp"

namespace update_meta_tests {

TEST_CASE_METHOD(square_fixture, "an edit two subgraphs down reaches the top") {
  const auto inner = unary("aten::clone");
  builder middle = b.subgraph("middle");
  middle.output(invoke(middle, inner.body, middle.input("x", square)));
  const node_id user = b.call("aten::sin", invoke(b, middle, a));
  meta_updater updater{g, ops()};
  turn(inner.result, "aten::t");
  updater.update();
  CHECK(type(user) == by_columns);
  turn(inner.result, "aten::sum");
  updater.update();
  CHECK(type(user) == "f32[][]cpu");
}

TEST_CASE_METHOD(square_fixture, "new strides flow through both branches") {
  const auto yes = unary("aten::sin");
  const auto no = unary("aten::cos");
  const node_id result = b.item(b.call("higher_order::cond", p, yes.body, no.body, list(a)), 0);
  CHECK(transposing_a().cloned_bodies == 0);
  for (const node_id node : {yes.input, yes.result, no.input, no.result, result}) CHECK(type(node) == by_columns);
}

TEST_CASE_METHOD(square_fixture, "branches that differ in size give a symbol, and in dtype an error") {
  const auto whole = unary("aten::sin");
  builder part = b.subgraph("part");
  const node_id cut = part.call("aten::sin", part.call("aten::slice.Tensor", part.input("x", square), 1, 0, 2));
  part.output(cut);
  const node_id result = b.item(b.call("higher_order::cond", p, whole.body, part, list(a)), 0);
  const tensor_type merged = g.type(result).tensor();
  CHECK(bounds(merged.sizes[1]) == interval{2, 4});
  CHECK(merged.strides == dims{merged.sizes[1], 1});
  meta_updater updater{g, ops()};
  CHECK(g.type(result).tensor() == merged);
  turn(cut, "aten::isnan");
  CHECK_THROWS_WITH(updater.update(), mentions("the branches disagree on result 0"));
}

TEST_CASE_METHOD(square_fixture, "a HOP with no layout gives one warning, and its body follows its own edits") {
  const auto body = unary("aten::clone");
  const node_id call = b.call_as(square, "demo::region", body.body, a);
  b.call_as(square, "demo::region", body.body, x);
  meta_updater updater{g, ops()};
  turn(a, "aten::t");
  turn(body.result, "aten::sum");
  const update_result result = updater.update();
  REQUIRE(result.warnings.size() == 1);
  CHECK_THAT(result.warnings[0], mentions("demo::region"));
  CHECK(type(body.input) == by_rows);
  CHECK(type(body.result) == "f32[][]cpu");
  REQUIRE(result.stale.size() == 1);
  CHECK(result.stale[0].node == call);
}

TEST_CASE_METHOD(square_fixture, "rows, carries and stacks follow their layouts") {
  builder body = b.subgraph("body");
  const std::string column = "f32[4][4]cpu";
  SECTION("scan") {
    const node_id state = body.input("state", f32({4}));
    const node_id row = body.input("row", f32({4}));
    const node_id extra = body.input("extra", square);
    body.output(body.call("aten::add.Tensor", state, row), body.call("aten::sin", extra));
    const node_id call = b.call("higher_order::scan", body, list(b.call("aten::zeros", list(4))), list(a), list(a));
    transposing_a();
    CHECK(type(row) == column);
    CHECK_FALSE(g.type(row).tensor().offset.is_constant());
    CHECK(type(extra) == by_columns);
    CHECK(type(call) == "(f32[4][1]cpu, f32[4, 4, 4][16, 4, 1]cpu)");
  }
  SECTION("associative_scan") {
    const node_id left = body.input("left", f32({4}));
    const node_id right = body.input("right", f32({4}));
    body.output(body.call("aten::add.Tensor", left, right));
    const node_id call = b.call("higher_order::associative_scan", body, list(a), list());
    transposing_a();
    CHECK(type(left) == column);
    CHECK(type(right) == column);
    CHECK(type(call) == "(" + by_rows + ")");
  }
  SECTION("map_impl spreads its extra arguments") {
    const node_id row = body.input("row", f32({4}));
    body.input("plain", square);
    const node_id extra = body.input("extra", square);
    body.output(body.call("aten::sum", row));
    const node_id call = b.call("higher_order::map_impl", body, list(a), list(x, a));
    transposing_a();
    CHECK(type(row) == column);
    CHECK(type(extra) == by_columns);
    CHECK(type(call) == "(f32[4][1]cpu)");
  }
  SECTION("while_loop_stack_output") {
    const node_id state = body.input("state", square);
    body.output(body.call("aten::sin", state));
    const node_id call = b.call("higher_order::while_loop_stack_output", test_of({square}), body, list(a), list());
    const value_type stack = g.type(call);
    transposing_a();
    CHECK(type(state) == by_columns);
    CHECK(g.type(call) == stack);
    CHECK(type(call) == "(f32[u0, 4, 4][16, 4, 1]cpu)");
  }
}

TEST_CASE_METHOD(square_fixture, "both flex_attentions make up their scalars") {
  const node_id q = b.input("q", f32({1, 2, 8, 4}));
  const node_id lse = b.input("lse", f32({1, 2, 8}));
  const auto scalar_body = [&](int before, int after) {
    builder body = b.subgraph("scalars");
    for (int i = 0; i < before; ++i) body.input("", f32({}));
    for (int i = 0; i < 4; ++i) body.input("", contiguous(dtype::i32, {}));
    for (int i = 0; i < after; ++i) body.input("", f32({}));
    body.input("buffer", square);
    body.output_bare(body.call("aten::clone", g.inputs(body.body())[0]));
    return body;
  };
  const builder score = scalar_body(1, 0);
  const builder joint = scalar_body(1, 1);
  const builder mask = scalar_body(0, 0);
  const node_id out = b.item(
      b.call("higher_order::flex_attention", q, q, q, score, list(8, 8, mask), 0.5, dict(), list(a), list(a)), 0);
  const node_id gradient = b.item(b.call("higher_order::flex_attention_backward", q, q, q, out, lse, out, lse, score,
                                         joint, list(8, 8, mask), 0.5, dict(), list(a), list(a)),
                                  0);
  meta_updater updater{g, ops()};
  turn(a, "aten::t");
  g.set_type(q, contiguous(dtype::f16, {1, 2, 8, 4}));
  CHECK(updater.update().cloned_bodies == 0);
  for (const builder& body : {score, joint, mask}) CHECK(type(g.inputs(body.body()).back()) == by_columns);
  CHECK(type(g.inputs(score.body())[0]) == "f16[][]cpu");
  CHECK(type(g.inputs(joint.body())[5]) == "f16[][]cpu");
  CHECK(type(g.inputs(mask.body())[0]) == "i32[][]cpu");
  CHECK(type(out) == "f16[1, 2, 8, 4][64, 32, 4, 1]cpu");
  CHECK(type(gradient) == type(out));
}

TEST_CASE_METHOD(square_fixture, "loop carries reach a fixed point or give an error") {
  builder body = b.subgraph("body");
  SECTION("an offset and a counter become symbols") {
    const node_id row = body.input("row", f32({4}));
    const node_id count = body.input("count", value_type::of_scalar(0));
    body.output(body.call("aten::sin", row), body.call("python::add", count, 1));
    const node_id start = b.call("aten::select.int", a, 0, 0);
    const node_id loop =
        b.call("higher_order::while_loop", test_of({f32({4}), value_type::of_scalar(0)}), body, list(start, 0), list());
    const node_id last = b.item(loop, 0);
    CHECK_FALSE(g.type(count).scalar().is_constant());
    CHECK_FALSE(g.type(b.item(loop, 1)).scalar().is_constant());
    meta_updater updater{g, ops()};
    CHECK(g.type(last).tensor().offset == 0);
    CHECK(updater.shares_storage(last, a) == truth::maybe);
    g.set_argument(start, 2, argument::integer(1));
    updater.update();
    CHECK_FALSE(g.type(row).tensor().offset.is_constant());
    CHECK_FALSE(g.type(last).tensor().offset.is_constant());
    CHECK(update_meta(g, ops()).changed == 0);
  }
  SECTION("strides that change on each trip") {
    const node_id state = body.input("state", square);
    body.output(body.call("aten::mm", state, state));
    b.call("higher_order::while_loop", test_of({square}), body, list(a), list());
    CHECK_THROWS_WITH(transposing_a(), mentions("carry 0 has no fixed point: it enters 'body_fn' as " + by_columns));
  }
}

TEST_CASE_METHOD(square_fixture, "control_deps takes no keywords, and reaches a HOP inside it") {
  const auto inner = unary("aten::sin");
  builder body = b.subgraph("body");
  body.output_bare(invoke(body, inner.body, body.input("x", square)));
  CHECK_THROWS_WITH(b.call("higher_order::control_deps", list(p), body, keyword("x", a)), mentions("no parameter 'x'"));
  const node_id result = b.call("higher_order::control_deps", list(p), body, a);
  transposing_a();
  CHECK(type(inner.result) == by_columns);
  CHECK(type(result) == by_columns);
}

TEST_CASE_METHOD(square_fixture, "wrappers pass types on by what they wrap") {
  const op_id bump = ops().at("demo::bump");
  SECTION("v2 around a HOP that shares its body") {
    const auto body = unary("aten::sin", f32({2, 4}));
    const op_id hop = ops().at("higher_order::invoke_subgraph");
    const node_id call = b.call("higher_order::auto_functionalized_v2", hop,
                                b.arguments_for(hop, body.body, "id", slice_of_base(0, 0, 1, 3)), list(a));
    invoke(b, body.body, b.call("aten::slice.Tensor", x, 0, 1, 3));
    update_meta(g, ops());
    CHECK(transposing_a().cloned_bodies == 1);
    const node_id input = g.inputs(g.arguments(call)[1].items()[0].body())[0];
    CHECK(type(input) == "f32[2, 4][1, 4]cpu");
    CHECK(g.type(input).tensor().offset == 1);
    CHECK(type(call) == "(f32[2, 4][1, 2]cpu, " + by_columns + ")");
  }
  SECTION("v1, with_effects and a kernel") {
    const node_id v1 = b.call("higher_order::auto_functionalized", bump, b.arguments_for(bump, a));
    const op_id sine = ops().at("aten::sin");
    const node_id effect = b.call("higher_order::with_effects", b.call("prims::_make_token"), sine, list(a));
    const node_id kernel =
        b.call("higher_order::triton_kernel_wrapper_functional", keyword("kernel_idx", 0),
               keyword("constant_args_idx", 0), keyword("grid", list()), keyword("tma_descriptor_metadata", dict()),
               keyword("kwargs", dict("in", x, "out", a)), keyword("tensors_to_clone", list("out")));
    const node_id written = b.item(kernel, "out");
    CHECK(transposing_a().stale.empty());
    CHECK(type(v1) == "(None, " + by_columns + ")");
    CHECK(type(effect) == "(f32[0][1]cpu, " + by_columns + ")");
    CHECK(type(written) == by_columns);
  }
}

}  // namespace update_meta_tests
