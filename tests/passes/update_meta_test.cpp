#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/text/reader.hpp>

#include "support/catch.hpp"
#include "support/list_ir.hpp"
#include "support/ops.hpp"
#include "support/text.hpp"
#include "support/verify.hpp"

using namespace hoplite;
using hoplite_test::list_ir;

namespace {

/// The flat graph behind traits that cannot clone a body.
struct rigid_ir {
  graph inner;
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

namespace {

const op_table& ops() {
  static const op_table table = [] {
    op_table all = hoplite_test::ops();
    all.add({.schema = "demo::mystery(Tensor x) -> Tensor"});
    all.add({.schema = "demo::pair(Tensor x) -> (Tensor, Tensor)"});
    all.add({.schema = "demo::bump(Tensor(a!) x) -> ()"});
    all.add({.schema = "demo::region(Graph body, Tensor x) -> Tensor", .opaque = true});
    return all;
  }();
  return table;
}

tensor_type f32(dims sizes) { return contiguous(dtype::f32, std::move(sizes)); }
const tensor_type square = f32({4, 4});
const std::string by_rows = "f32[4, 4][4, 1]cpu";
const std::string by_columns = "f32[4, 4][1, 4]cpu";

/// Every body that the top graph reaches, spelled out at each call, with offsets. Symbols are numbered by first use.
struct dump {
  const graph& g;
  std::string text{};
  std::map<std::string, sym, std::less<>> symbols{};

  void value(node_id node) {
    const value_type type = detail::typing::map_syms(g.type(node), nullptr, [&](const sym& each, const sym*, auto) {
      return substitute(each, [&](std::string_view name) {
        return symbols.try_emplace(std::string(name), sym::symbol(detail::concat('n', symbols.size()))).first->second;
      });
    });
    text += detail::concat(type, type.is_tensor() ? '+' + to_string(type.tensor().offset) : "", '\n');
  }

  void body(body_id id) {
    const auto outer = std::exchange(symbols, {});
    for (const node_id input : g.inputs(id)) value(input);
    for (const node_id node : g.nodes(id)) {
      text += detail::concat(ops()[g.op(node)].name, ' ');
      value(node);
      for_each_leaf(g.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) body(leaf.body());
      });
    }
    symbols = outer;
  }
};

std::string dumped(const graph& g) {
  dump all{g};
  all.body(graph::entry());
  return all.text;
}

struct fixture {
  graph g;
  builder b{g, ops()};

  std::string type(node_id node) const { return to_string(g.type(node)); }

  /// Another operator on the same first operand.
  void turn(node_id node, std::string_view op) {
    std::vector<argument> arguments = ops()[ops().at(op)].defaults;
    arguments[0] = g.arguments(node)[0];
    g.set_call(node, ops().at(op), arguments);
  }

  struct unary_body {
    builder body;
    node_id input;
    node_id result;
  };

  unary_body unary(std::string_view op, const tensor_type& input = square) {
    builder body = b.subgraph(op.substr(6));
    const node_id x = body.input("x", input);
    const node_id y = body.call(op, x);
    body.output(y);
    return {body, x, y};
  }

  node_id invoke(builder& in, const builder& body, node_id x) {
    return in.item(in.call("higher_order::invoke_subgraph", body, "id", x), 0);
  }
  body_id callee(node_id item) const { return g.arguments(g.arguments(item)[0].node())[0].body(); }

  /// A body that takes these and returns `sum(first) > 0`.
  builder test_of(const std::vector<value_type>& inputs) {
    builder test = b.subgraph("test");
    for (const value_type& input : inputs) test.input("", input);
    test.output_bare(test.call("aten::gt.Scalar", test.call("aten::sum", g.inputs(test.body())[0]), 0));
    return test;
  }
};

/// `a` is a clone of a square input, which the tests turn into a transpose.
struct square_fixture : fixture {
  node_id x = b.input("x", square);
  node_id p = b.input("p", contiguous(dtype::b8, {}));
  node_id a = b.call("aten::clone", x);

  update_result transposing_a() {
    meta_updater updater{g, ops()};
    CHECK(updater.initial().changed == 0);
    turn(a, "aten::t");
    update_result result = updater.update();
    CHECK(update_meta(g, ops()).changed == 0);
    return result;
  }
};

}  // namespace

TEST_CASE_METHOD(square_fixture, "M1 with no edit nothing is recomputed") {
  b.output(
      b.call("aten::sum",
             b.item(b.call("higher_order::cond", p, unary("aten::sin").body, unary("aten::cos").body, list(a)), 0)));
  meta_updater updater{g, ops()};
  CHECK(updater.update().recomputed == 0);
  turn(a, "aten::t");
  CHECK(updater.update().recomputed == 6);
  CHECK(updater.update().recomputed == 0);
}

TEST_CASE_METHOD(fixture, "M2 M3 M4 a change goes as far as it must, and comes back when undone") {
  const node_id a = b.call("aten::clone", b.input("x", f32({4, 8})));
  const node_id sine = b.call("aten::sin", a);
  b.output(b.call("aten::cos", b.call("aten::sum", sine)));
  const std::string original = dumped(g);
  meta_updater updater{g, ops()};

  turn(a, "aten::t");
  const update_result transposed = updater.update();
  CHECK(transposed.recomputed == 3);
  CHECK(transposed.changed == 2);
  CHECK(type(a) == "f32[8, 4][1, 8]cpu");
  CHECK(type(sine) == "f32[8, 4][1, 8]cpu");

  turn(a, "aten::clone");
  updater.update();
  CHECK(dumped(g) == original);

  turn(sine, "aten::cos");
  const update_result same = updater.update();
  CHECK(same.recomputed == 1);
  CHECK(same.changed == 0);
}

TEST_CASE_METHOD(square_fixture, "M5 storage, offset and dtype are part of a change") {
  const node_id row = b.call("aten::select.int", a, 0, 1);
  const node_id cell = b.call("aten::select.int", row, 0, 2);
  const node_id sine = b.call("aten::sin", cell);
  b.output(b.call("aten::cos", sine));
  meta_updater updater{g, ops()};
  CHECK(updater.shares_storage(cell, a) == truth::yes);
  CHECK(updater.shares_storage(cell, x) == truth::no);

  turn(a, "aten::alias");
  CHECK(updater.update().changed == 3);
  CHECK(updater.shares_storage(cell, x) == truth::yes);
  CHECK(updater.shares_storage(sine, x) == truth::no);

  g.set_argument(row, 2, argument::integer(3));
  CHECK(updater.update().changed == 2);
  CHECK(g.type(cell).tensor().offset == 14);

  g.set_type(x, contiguous(dtype::f64, {4, 4}));
  CHECK(updater.update().changed == 5);
  CHECK(type(sine) == "f64[][]cpu");
}

TEST_CASE_METHOD(square_fixture, "storage is followed through subgraphs, tuples and declared inputs") {
  const node_id other = b.input("other", square);
  const node_id third = b.input("third", square);
  const auto view = unary("aten::alias");
  const auto fresh = unary("aten::sin");
  const node_id viewed = invoke(b, view.body, a);
  const node_id first = invoke(b, fresh.body, a);
  const node_id second = invoke(b, fresh.body, a);
  const node_id either = b.item(b.call("higher_order::cond", p, view.body, fresh.body, list(a)), 0);
  const node_id piece = b.item(b.call("aten::unbind.int", a), 2);
  const node_id sorted = b.call("aten::sort", a);
  const node_id values = b.item(sorted, 0);
  const node_id indices = b.item(sorted, 1);
  const meta_updater updater{g, ops(), {.inputs = {.shared = {{0, 2}}}}};
  CHECK(updater.shares_storage(viewed, a) == truth::yes);
  CHECK(updater.shares_storage(first, second) == truth::no);
  CHECK(updater.shares_storage(either, a) == truth::maybe);
  CHECK(updater.shares_storage(piece, a) == truth::yes);
  CHECK(updater.shares_storage(values, indices) == truth::no);
  CHECK(updater.shares_storage(x, other) == truth::yes);
  CHECK(updater.shares_storage(x, third) == truth::no);
  CHECK(meta_updater(g, ops(), {.inputs = {.shared = {{0, 2}, {2, 3}}}}).shares_storage(x, third) == truth::yes);
}

TEST_CASE_METHOD(square_fixture, "M6 an edit two subgraphs down reaches the top") {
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

TEST_CASE_METHOD(square_fixture, "M7 new strides flow through both branches") {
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

TEST_CASE_METHOD(square_fixture, "M8 an operand that no longer fits is an error that changes nothing") {
  const node_id early = b.call("aten::sin", a);
  const auto body = unary("aten::sin");
  const node_id call = b.call("higher_order::invoke_subgraph", body.body, "id", a);
  g.set_name(call, "layer");
  meta_updater updater{g, ops()};
  turn(a, "aten::sum");
  const std::string edited = dumped(g);
  const auto names_the_place = mentions("layer: higher_order::invoke_subgraph: input 0 of 'subgraph'");
  CHECK_THROWS_WITH(updater.update(), names_the_place);
  CHECK_THROWS_WITH(update_meta(g, ops()), names_the_place);
  CHECK(dumped(g) == edited);

  SECTION("a new body mends it") {
    g.set_argument(call, 0, argument::of(unary("aten::sin", f32({})).body.body()));
    updater.update();
    CHECK(type(early) == "f32[][]cpu");
    CHECK(type(call) == "(f32[][]cpu)");
  }
  SECTION("another device") {
    turn(a, "aten::clone");
    g.set_type(x, contiguous(dtype::f32, {4, 4}, *parse_device("cuda:0")));
    CHECK_THROWS_WITH(updater.update(), names_the_place);
  }
  SECTION("a wrong number of inputs") {
    turn(a, "aten::clone");
    g.add_input(body.body.body(), square);
    CHECK_THROWS_WITH(updater.update(), mentions("takes 2 inputs, but the call gives it 1"));
  }
}

TEST_CASE_METHOD(square_fixture, "edits that break the graph are refused") {
  const node_id sine = b.call("aten::sin", a);
  const auto body = unary("aten::cos");
  b.output(invoke(b, body.body, sine));
  meta_updater updater{g, ops()};
  SECTION("a used node is erased") {
    g.erase(a);
    CHECK_THROWS_WITH(updater.update(), mentions("still used"));
  }
  SECTION("a node moves past its user") {
    g.move_before(a, {});
    CHECK_THROWS_WITH(updater.update(), mentions("not defined before it"));
  }
  SECTION("a replacement comes too late") {
    CHECK_THROWS_WITH(updater.replace_all_uses(x, sine), mentions("defined after"));
  }
  SECTION("a subgraph calls itself") {
    const argument input = body.input;
    g.set_call(body.result, ops().at("higher_order::wrap"),
               std::array{argument::of(body.body.body()), argument::list({&input, 1})});
    CHECK_THROWS_WITH(updater.update(), mentions("calls itself"));
  }
}

TEST_CASE_METHOD(square_fixture, "M9 a shared body is cloned only for callers that disagree") {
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

TEST_CASE_METHOD(square_fixture, "M10 a HOP with no layout gives one warning, and its body follows its own edits") {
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

TEST_CASE_METHOD(square_fixture, "M11 rows, carries and stacks follow their layouts") {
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

TEST_CASE_METHOD(square_fixture, "M11 both flex_attentions make up their scalars") {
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

TEST_CASE_METHOD(square_fixture, "M12 control_deps takes no keywords, and reaches a HOP inside it") {
  const auto inner = unary("aten::sin");
  builder body = b.subgraph("body");
  body.output_bare(invoke(body, inner.body, body.input("x", square)));
  CHECK_THROWS_WITH(b.call("higher_order::control_deps", list(p), body, keyword("x", a)), mentions("no parameter 'x'"));
  const node_id result = b.call("higher_order::control_deps", list(p), body, a);
  transposing_a();
  CHECK(type(inner.result) == by_columns);
  CHECK(type(result) == by_columns);
}

TEST_CASE_METHOD(square_fixture, "M13 wrappers pass types on by what they wrap") {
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

TEST_CASE_METHOD(square_fixture, "M14 a size that depends on data keeps its symbol, and differs from call to call") {
  const node_id found = b.call("aten::nonzero", a);
  const auto body = unary("aten::nonzero");
  const node_id first = invoke(b, body.body, a);
  const node_id second = invoke(b, body.body, a);
  const auto count = [&](node_id node) { return g.type(node).tensor().sizes[0]; };
  const dims before{count(found), count(first), count(second)};
  CHECK(bounds(count(found)) == interval{0, 16});
  CHECK(count(first) != count(second));
  CHECK(count(first) != count(found));
  transposing_a();
  CHECK(dims{count(found), count(first), count(second)} == before);
  CHECK(type(x) == by_rows);
}

TEST_CASE_METHOD(square_fixture, "Q12 an operator with no rule is kept while its operands are, and else reported") {
  const node_id odd = b.call_as(f32({3}), "demo::mystery", a);
  const node_id pair = b.call("demo::pair", a);
  const node_id half = b.item(pair, 1, f32({2}));
  const node_id user = b.call("aten::sin", odd);
  meta_updater updater{g, ops()};
  CHECK(updater.initial().stale.empty());

  updater.replace_all_uses(a, b.before(a).call("aten::cos", x));
  CHECK(updater.update().stale.empty());

  g.set_type(x, f32({4, 5}));
  CHECK(update_meta(*std::make_unique<graph>(g), ops()).stale.size() == 2);
  const update_result result = updater.update();
  REQUIRE(result.stale.size() == 2);
  CHECK(result.stale[0].node == odd);
  CHECK_THAT(result.stale[0].reason, mentions("demo::mystery") && mentions("no shape rule"));
  CHECK(result.stale[1].node == pair);
  CHECK(type(odd) == "f32[3][1]cpu");

  g.set_type(odd, f32({7}));
  g.set_type(half, f32({9}));
  CHECK(updater.update().stale.empty());
  CHECK(type(user) == "f32[7][1]cpu");
  CHECK(type(half) == "f32[9][1]cpu");

  const node_id late = b.call_as(f32({3}), "demo::mystery", p);
  g.set_type(p, square);
  CHECK(updater.update().stale.at(0).node == late);

  g.set_type(odd, {});
  CHECK_THAT(updater.update().stale.at(0).reason, mentions("has no annotation"));
}

TEST_CASE("dtypes under autocast come from the annotations, and strides from the rules") {
  module m = hoplite_test::read(R"(
class G(torch.nn.Module):
    def forward(self, x: "f32[4, 4][4, 1]cpu"):
        body = self.body
        region = torch.ops.higher_order.wrap_with_autocast('cpu', torch.bfloat16, True, False, body, x)
        y: "bf16[4, 4][4, 1]cpu" = region[0]
        return (y,)

    class body(torch.nn.Module):
        def forward(self, v: "f32[4, 4][4, 1]cpu"):
            low: "bf16[4, 4][4, 1]cpu" = torch.ops.aten.mm.default(v, v)
            mixed: "bf16[4, 4][4, 1]cpu" = torch.ops.aten.mm.default(low, v)
            sine: "f32[4, 4][4, 1]cpu" = torch.ops.aten.sin.default(v)
            return (mixed,)
)");
  const auto type = [&](std::string_view name) { return to_string(m.graph.type(hoplite_test::node_named(m, name))); };
  const node_id x = hoplite_test::node_named(m, "x");
  meta_updater updater{m.graph, m.ops};
  m.graph.set_type(x, tensor_type{dtype::f32, {}, {4, 4}, {1, 4}});
  CHECK(updater.update().stale.empty());
  CHECK(type("y") == "bf16[4, 4][4, 1]cpu");
  CHECK(type("sine") == by_columns);
  m.graph.set_type(x, contiguous(dtype::f64, {4, 4}));
  CHECK(updater.update().stale.size() == 3);
}

TEST_CASE_METHOD(square_fixture, "a body built before the updater and called after it is brought up to date") {
  const auto body = unary("aten::clone");
  turn(body.result, "aten::t");
  meta_updater updater{g, ops()};
  const node_id result = invoke(b, body.body, a);
  updater.update();
  CHECK(type(result) == by_columns);
  CHECK(updater.shares_storage(result, a) == truth::yes);
}

TEST_CASE_METHOD(square_fixture, "one edit in a long graph recomputes two nodes") {
  node_id last = a;
  std::vector<node_id> chain;
  while (chain.size() < 2000) chain.push_back(last = b.call("aten::sin", last));
  meta_updater updater{g, ops()};
  // Inserting at one place again and again uses up the room between ranks.
  node_id old = chain[1000];
  for (int i = 0; i < 200; ++i) {
    const node_id fresh = b.before(old).call("aten::cos", chain[999]);
    updater.replace_all_uses(old, fresh);
    old = fresh;
    REQUIRE(updater.update().recomputed == 2);
  }
  for (node_id node = a; g.next(node); node = g.next(node))
    REQUIRE(updater.uses().rank(node) < updater.uses().rank(g.next(node)));
}

namespace {

/// Random programs and edits on square tensors. Loop bodies end in a copy into their carry, so that no edit fails.
struct random_edits : fixture {
  std::mt19937 random;
  std::vector<builder> callable{};

  explicit random_edits(unsigned seed) : random(seed) {}

  std::size_t below(std::size_t limit) { return random() % limit; }
  std::string_view any_unary() {
    return std::array{"aten::clone", "aten::t", "aten::alias", "aten::sin", "aten::contiguous", "aten::triu"}[below(6)];
  }

  node_id any_value(body_id body, node_id before) {
    std::vector<node_id> values{g.inputs(body)[0]};
    for (const node_id node : g.nodes(body)) {
      if (node == before) break;
      if (g.type(node).is_tensor() && g.type(node).tensor().rank() == 2 && g.type(node).tensor().sizes[0] == 4)
        values.push_back(node);
    }
    return values[below(values.size())];
  }

  /// Unchecked and untyped but for the sizes, as a hasty pass would add it.
  template <class... Operands>
  node_id add(body_id body, std::string_view op, const value_type& type, const Operands&... operands) {
    arena scratch;
    const std::array given{operand(operands)...};
    return g.insert(body, {}, ops().at(op), detail::bind_operands(ops()[ops().at(op)], given, scratch), type);
  }

  void grow(body_id body) {
    const node_id x = any_value(body, {});
    const auto first_of = [&](node_id tuple) { return add(body, "python::getitem", square, tuple, 0); };
    switch (below(callable.empty() ? 3 : 6)) {
      case 0: add(body, any_unary(), square, x); break;
      case 1: add(body, "aten::add.Tensor", square, x, any_value(body, {})); break;
      case 2: add(body, "aten::slice.Tensor", square, add(body, "aten::cat", {}, list(x, x)), 0, 2, 6); break;
      case 3:
      case 4: first_of(add(body, "higher_order::wrap", {}, callable[below(callable.size())], x)); break;
      default: {
        builder step = b.subgraph("step");
        const node_id state = step.input("state", square);
        const node_id call = add(step.body(), "higher_order::wrap", {}, callable[below(callable.size())], state);
        step.output(add(step.body(), "aten::copy", {}, state, add(step.body(), "python::getitem", {}, call, 0)));
        first_of(add(body, "higher_order::while_loop", {}, test_of({square}), step, list(x), list()));
      }
    }
  }

  void fill(builder body, int calls) {
    body.input("x", square);
    for (int i = 0; i < calls; ++i) grow(body.body());
    body.output(any_value(body.body(), {}));
  }

  void edit(meta_updater& updater) {
    const node_id node{below(g.node_limit())};
    const body_id body = g.body_of(node);
    if (!body || g.name(body) == "step" || g.name(body) == "test" || g.is_input(node)) return;
    const bool is_square = g.type(node).is_tensor() && g.type(node).tensor().sizes[0] == 4;
    const op_info& op = ops()[g.op(node)];
    const std::size_t choice = below(6);
    if (choice == 0) return grow(graph::entry());
    if (choice == 1 && updater.uses().users(node).empty() && !updater.uses().is_output(node)) return g.erase(node);
    if (!is_square) return;
    if (choice == 2) return updater.replace_all_uses(node, any_value(body, node));
    if (choice == 3) return builder(g, ops(), body).output(node);
    if (op.role == role::getitem || op.role == role::slice) return;
    g.set_argument(node, 0, any_value(body, node));
    turn(node, any_unary());
  }
};

}  // namespace

TEST_CASE("M4 after any edits the result equals a propagation from scratch") {
  std::size_t clones = 0;
  std::size_t changes = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    random_edits program(seed);
    graph& g = program.g;
    for (int i = 0; i < 3; ++i) {
      const builder body = program.b.subgraph("shared");
      program.fill(body, 3);
      program.callable.push_back(body);
    }
    program.fill(program.b, 8);
    meta_updater updater{g, ops()};
    for (int round = 0; round < 12; ++round) {
      CAPTURE(round);
      for (std::size_t edits = 1 + program.below(6); edits > 0; --edits) program.edit(updater);
      graph scratch = g;
      const update_result result = updater.update();
      clones += result.cloned_bodies;
      changes += result.changed;
      for (std::size_t i = 1; i < scratch.node_limit(); ++i) {
        const node_id node{i};
        if (scratch.body_of(node) && !(scratch.is_input(node) && scratch.body_of(node) == graph::entry()))
          scratch.set_type(node, {});
      }
      const meta_updater fresh{scratch, ops()};
      REQUIRE(dumped(g) == dumped(scratch));
      const node_id some = program.any_value(graph::entry(), {});
      for (const node_id node : g.nodes(graph::entry())) {
        if (g.type(node).is_tensor()) REQUIRE(updater.shares_storage(node, some) == fresh.shares_storage(node, some));
      }
    }
  }
  CHECK(clones > 20);
  CHECK(changes > 1000);
}

TEST_CASE("PyTorch's annotations come back after those of ATen nodes are removed") {
  std::size_t restored = 0;
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / "graphs")) {
    if (file.path().extension() != ".fx") continue;
    CAPTURE(file.path().filename());
    module m = hoplite_test::read_file(file.path());
    const graph original = m.graph;
    for (std::size_t i = 0; i < original.node_limit(); ++i) {
      const op_id op = original.op(node_id{i});
      if (op && m.ops[op].name.starts_with("aten::")) m.graph.set_type(node_id{i}, {});
    }
    const update_result result = update_meta(m.graph, m.ops);
    for (const stale_node& stale : result.stale) FAIL_CHECK(stale.reason);
    CHECK(result.cloned_bodies == 0);
    // A size that depends on data gets a new name, but must have PyTorch's range.
    detail::typing::substitution renaming;
    for (std::size_t i = 0; i < original.node_limit(); ++i) {
      const value_type& wanted = original.type(node_id{i});
      detail::typing::map_syms(m.graph.type(node_id{i}), &wanted, [&](const sym& ours, const sym* theirs, auto) {
        const bool both = theirs != nullptr && detail::typing::is_symbol(ours) && detail::typing::is_symbol(*theirs);
        if (both && as_atom(ours)->name[0] == 'u' && bounds(ours) == bounds(*theirs))
          renaming.bind(as_atom(ours)->name, *theirs);
        return ours;
      });
      const value_type found = renaming.applied_to(m.graph.type(node_id{i}));
      restored += wanted.is_tensor() ? 1U : 0U;
      if (wanted.is_unknown() || (wanted.is_tensor() ? detail::typing::same_form(wanted, found) : wanted == found))
        continue;
      FAIL_CHECK(original.name(node_id{i}) << " is " << to_string(found) << ", not " << to_string(wanted));
    }
    CHECK(update_meta(m.graph, m.ops).changed == 0);
  }
  CHECK(restored > 5000);
}

namespace {

struct repeat {
  static constexpr op_def def{
      .schema = "demo::repeat(int times, Tensor[] extra, Graph step, Tensor[] state) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"step", runs::repeatedly, {capture("extra"), carry("state")}, {carry("state")}}}};
};
static_assert(check<repeat>());

}  // namespace

TEST_CASE("a brand-new HOP is updated, functionalized, re-inplaced and keyed by its declaration alone") {
  op_table table = ops();
  table.add(repeat::def);
  graph g;
  builder b{g, table};
  builder step = b.subgraph("step");
  const node_id total = step.input("total", square);
  const node_id state = step.input("state", square);
  const node_id write = step.call("aten::add_.Tensor", total, state);
  const node_id next = step.call("aten::sin", state);
  step.output(next);
  const node_id sum = b.input("sum", square);
  const node_id x = b.input("x", square);
  const node_id result = b.item(b.call("demo::repeat", 3, list(sum), step, list(x)), 0);
  b.output(result);

  const auto key = cache_key(g, table);
  CHECK_FALSE(key.bypassed);
  graph other = g;
  other.set_argument(write, 2, argument::integer(2));
  CHECK(cache_key(other, table).key != key.key);

  g.set_type(x, tensor_type{dtype::f32, {}, {4, 4}, {1, 4}});
  update_meta(g, table);
  for (const node_id node : {state, next, result}) CHECK(to_string(g.type(node)) == by_columns);

  const graph original = g;
  CHECK(functionalize(g, table).kept_writes.empty());
  CHECK_THAT(hoplite_test::print({table, g}), mentions("auto_functionalized_v2"));
  CHECK(hoplite_test::verify(original, g, table));
  CHECK(reinplace(g, table).kept_copies.empty());
  CHECK_THAT(hoplite_test::print({table, g}), !mentions("auto_functionalized") && mentions("aten.add_."));
  CHECK(hoplite_test::verify(original, g, table));
}

TEST_CASE("the types that functionalize and reinplace leave need no correction") {
  for (const char* folder : {"graphs", "inplace", "frontends"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      if (file.path().extension() != ".fx" || file.path().stem() == "dynamo" || file.file_size() > 40'000) continue;
      CAPTURE(file.path().filename());
      module m = hoplite_test::read_file(file.path());
      const auto check_unchanged = [&](const char* stage) {
        const graph before = m.graph;
        const update_result result = update_meta(m.graph, m.ops);
        for (const stale_node& stale : result.stale) {
          // Text gives no type to a wrapped call's result that nobody reads.
          if (!before.type(stale.node).is_unknown()) FAIL_CHECK(stage << ": " << stale.reason);
        }
        for (std::size_t i = 0; i < before.node_limit(); ++i) {
          const value_type& was = before.type(node_id{i});
          const value_type& is = m.graph.type(node_id{i});
          const bool moved =
              was.is_tensor() && is.is_tensor() && provably_different(was.tensor().offset, is.tensor().offset);
          if (!was.is_tensor() || (detail::typing::same_form(was, is) && !moved)) continue;
          FAIL_CHECK(stage << ": " << before.name(node_id{i}) << " was " << to_string(was) << " and is "
                           << to_string(is));
        }
        CHECK(result.cloned_bodies == 0);
      };
      check_unchanged("as read");
      functionalize(m.graph, m.ops, {.inputs = m.inputs});
      check_unchanged("functionalized");
      reinplace(m.graph, m.ops, {.inputs = m.inputs});
      check_unchanged("re-inplaced");
    }
  }
}

namespace {

module fault(std::string_view name) {
  return hoplite_test::read_file(std::filesystem::path(HOPLITE_TEST_DATA) / "faults" / name);
}

const value_type& type_of(const module& m, std::string_view name) {
  return m.graph.type(hoplite_test::node_named(m, name));
}

std::string inferred(module m, std::string_view name) {
  CHECK(update_meta(m.graph, m.ops).stale.empty());
  return to_string(type_of(m, name));
}

std::string program(std::string_view inputs, const std::vector<std::string_view>& lines) {
  std::string text = detail::concat("class f(torch.nn.Module):\n    def forward(self, ", inputs, "):\n");
  for (const std::string_view line : lines) text += detail::concat("        ", line, '\n');
  return text + "        return (y,)\n";
}

const std::string halves = program("i: \"i64[3][1]cpu\"", {"y = torch.ops.aten.div.Tensor(i, 2)"});
const std::string ones = program("i: \"i64[3][1]cpu\"", {"y = torch.ops.aten.ones.default([3])"});

}  // namespace

TEST_CASE("inferred strides are those of the CPU's kernels") {
  CHECK(inferred(fault("where_expanded_mask.fx"), "picked") == "f32[3, 4][1, 3]cpu");
  CHECK(inferred(fault("conv_transpose3d_strides.fx"), "y") == "f32[1, 4, 22, 22, 19][36784, 9196, 418, 19, 1]cpu");
  CHECK(inferred(fault("batch_norm_then_store.fx"), "getitem") == "f32[2, 3, 5][15, 5, 1]cpu");
  CHECK(inferred(fault("floor_divide_then_store.fx"), "floor_divide") == "f32[10, 5][1, 10]cpu");
}

TEST_CASE("a broadcast is right at sizes 0 and 1") {
  CHECK(inferred(fault("broadcast_first_row.fx"), "c") == "f32[s0, 4][4, 1]cpu");
  module m =
      hoplite_test::read("# range: s0 0 9\n# range: s1 0 9\n" + program(R"(a: "f32[s0][1]cpu", b: "f32[s1][1]cpu")",  //
                                                                        {"y = torch.ops.aten.add.Tensor(a, b)"}));
  update_meta(m.graph, m.ops);
  for (const std::int64_t size : {0, 1, 5}) {
    for (const auto& sizes : {std::pair<std::int64_t, std::int64_t>{size, size}, {size, 1}, {1, size}}) {
      const auto value_of = [&](std::string_view name) { return name == "s0" ? sizes.first : sizes.second; };
      CHECK(evaluate(type_of(m, "y").tensor().sizes[0], value_of) == size);
    }
  }
}

TEST_CASE("strides that rest on an assumption are listed, unless PyTorch annotated them") {
  const auto listed = [](const std::string& input, const std::string& line) {
    module m = hoplite_test::read(program("x: \"" + input + '"', {line}));
    const update_result result = update_meta(m.graph, m.ops);
    return result.stale.empty() ? "" : result.stale[0].reason;
  };
  const std::string unrelated = "f32[3, 4][s0, s1]cpu";
  CHECK(listed(unrelated, "y = torch.ops.aten.neg.default(x)") ==
        "y: aten::neg: its strides assume an order of s0 and s1");
  CHECK_THAT(listed(unrelated, "y = torch.ops.aten.clone.default(x)"), mentions("an order of s0 and s1"));
  CHECK(listed("f32[s0, s1, s2][1, s0, s0*s1]cpu", "y = torch.ops.aten.neg.default(x)").empty());
  CHECK_THAT(listed(unrelated, "y = torch.ops.aten.reshape.default(x, [12])"), mentions("that it is a copy"));

  module m = hoplite_test::read(
      program("x: \"" + unrelated + '"', {"y: \"f32[3, 4][1, 3]cpu\" = torch.ops.aten.neg.default(x)"}));
  CHECK(check_annotations(m).empty());
  CHECK(inferred(m, "y") == "f32[3, 4][1, 3]cpu");
}

TEST_CASE("a scatter of a lazy or expanded tensor has a dense storage of its own") {
  CHECK(type_of(fault("scatter_of_conj.fx"), "u").tensor().offset == 0);
  CHECK(type_of(fault("scatter_of_expanded_refused.fx"), "v").tensor().offset == 1);
}

TEST_CASE("a tensor's older name has the layout that an in-place call gave it") {
  const module m = fault("copy_after_transpose_.fx");
  CHECK(m.graph.arguments(hoplite_test::node_named(m, "c"))[0].node() == hoplite_test::node_named(m, "t"));
  CHECK(inferred(m, "c") == "f32[2, 3][1, 2]cpu");
  CHECK(inferred(fault("resize_then_write.fx"), "resize_") == "f32[8, 4][4, 1]cpu");
}

TEST_CASE("a graph with Piecewise sizes reads, and reads back") {
  const std::string text = hoplite_test::print(fault("narrow_tensor_start.fx"));
  CHECK(hoplite_test::print(hoplite_test::read(text)) == text);
  CHECK(check_annotations(hoplite_test::read(text)).empty());
}

TEST_CASE("the default dtype and device come from header lines or from the table") {
  CHECK(inferred(hoplite_test::read(halves), "y") == "f32[3][1]cpu");
  CHECK(inferred(hoplite_test::read("# default-dtype: f64\n" + halves), "y") == "f64[3][1]cpu");
  const module stated = hoplite_test::read("# default-dtype: bf16\n# default-device: cuda\n" + ones);
  CHECK(inferred(hoplite_test::read(hoplite_test::print(stated)), "y") == "bf16[3][1]cuda:0");
  op_table table = hoplite_test::ops();
  table.set_defaults({.dtype = dtype::f64, .device = device{device_kind::cuda, 0}});
  CHECK(inferred(hoplite_test::read(ones, table), "y") == "f64[3][1]cuda:0");

  CHECK_THROWS_WITH(hoplite_test::read("# default-dtype: i32\n" + ones), mentions("must be f32, f64, f16 or bf16"));
  CHECK_THROWS_WITH(hoplite_test::read("# default-device: gpu\n" + ones), mentions("expected a device"));
  CHECK_THROWS_WITH(hoplite_test::read("# default-dtype: f16\n# default-dtype: f64\n" + ones),
                    mentions("another default is stated already"));
}

TEST_CASE("the default dtype and device enter the key") {
  const auto key = [](const std::string& header) {
    const module m = hoplite_test::read(header + program("y: \"i64[3][1]cpu\"", {}));
    return to_string(cache_key(m.graph, m.ops).key.value());
  };
  CHECK(key("") == key("# default-dtype: f32\n# default-device: cpu\n"));
  CHECK(key("") != key("# default-dtype: f64\n"));
  CHECK(key("") != key("# default-device: cuda:0\n"));
  CHECK(key("# default-device: cuda:1\n") != key("# default-device: cuda:0\n"));
}

TEST_CASE("an annotation that only another default dtype explains is kept, with a warning") {
  module m = fault("default_dtype_f64.fx");
  REQUIRE(m.warnings.size() == 1);
  CHECK_THAT(m.warnings[0], mentions("holds only under the default dtype f64"));
  for (const char* name : {"div", "ones", "div_1", "sqrt"}) CHECK(inferred(m, name) == "f64[3][1]cpu");

  const update_result unstated = update_meta(m.graph, hoplite_test::ops());
  REQUIRE(unstated.stale.size() == 3);
  CHECK_THAT(unstated.stale[0].reason, mentions("holds only under the default dtype f64"));
  CHECK(to_string(type_of(m, "div")) == "f64[3][1]cpu");
}

TEST_CASE("an annotation that contradicts its operator gets a warning") {
  const auto warnings = [](const std::string& type) {
    const std::string line = "y: \"" + type + "\" = torch.ops.aten.neg.default(x)";
    return check_annotations(hoplite_test::read(program("x: \"f32[2, 3][3, 1]cpu\"", {line})));
  };
  CHECK(warnings("f32[2, 3][3, 1]cpu").empty());
  for (const std::string type :
       {"i64[2, 3][3, 1]cpu", "f32[2, 4][4, 1]cpu", "f32[2, 3][1, 2]cpu", "f32[6][1]cpu", "f32[2, 3][3, 1]cuda:0"}) {
    CHECK(warnings(type) == std::vector{"y is annotated " + type + ", but aten::neg gives f32[2, 3][3, 1]cpu"});
  }
}

TEST_CASE("PyTorch's own annotations get no warning") {
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / "graphs")) {
    if (file.path().extension() != ".fx" || file.file_size() > 40'000) continue;
    CAPTURE(file.path().filename());
    const module m = hoplite_test::read_file(file.path());
    const std::vector<std::string> contradictions = check_annotations(m);
    CAPTURE(m.warnings, contradictions);
    CHECK((m.warnings.empty() && contradictions.empty()));
  }
}

TEST_CASE("a constant's line that matches no attribute gets a warning") {
  const std::string text = program("x: \"f32[3][1]cpu\"", {"y: \"f32[3][1]cpu\" = self.weight"});
  CHECK(hoplite_test::read("# constant: weight 9f86\n" + text).warnings.empty());
  CHECK(hoplite_test::read("# constant: wieght 9f86\n" + text).warnings ==
        std::vector<std::string>{"`# constant: wieght` matches no attribute of the graph"});
}
