// How far an edit goes, and which edits are refused.
#include "passes/update_meta/fixtures.hpp"

namespace update_meta_tests {

TEST_CASE_METHOD(square_fixture, "with no edit nothing is recomputed") {
  b.output(
      b.call("aten::sum",
             b.item(b.call("higher_order::cond", p, unary("aten::sin").body, unary("aten::cos").body, list(a)), 0)));
  meta_updater updater{g, ops()};
  CHECK(updater.update().recomputed == 0);
  turn(a, "aten::t");
  CHECK(updater.update().recomputed == 6);
  CHECK(updater.update().recomputed == 0);
}

TEST_CASE_METHOD(fixture, "a change goes as far as it must, and comes back when undone") {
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

TEST_CASE_METHOD(square_fixture, "storage, offset and dtype are part of a change") {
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

TEST_CASE_METHOD(square_fixture, "an operand that no longer fits is an error that changes nothing") {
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

}  // namespace update_meta_tests
