#include <algorithm>
#include <random>
#include <vector>

#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/use_index.hpp>

#include "support/catch.hpp"
#include "support/list_ir.hpp"
#include "support/ops.hpp"
#include "support/text.hpp"

using namespace hoplite;

namespace {

const op_table& ops() {
  static const op_table table = [] {
    op_table all = hoplite_test::ops();
    all.add({.schema = "demo::mystery(Tensor x) -> Tensor"});
    all.add({.schema = "demo::bump(Tensor(a!) x) -> ()"});
    return all;
  }();
  return table;
}

struct fixture {
  graph g;
  builder b{g, ops()};
  node_id x = b.input("x", contiguous(dtype::f32, {4, 6}));

  std::string text() const { return hoplite_test::print({ops(), g}); }

  template <class Attempt>
  void refuses(const std::string& cause, Attempt attempt) {
    const std::string before = text();
    const std::size_t nodes = g.node_limit();
    CHECK_THROWS_WITH(attempt(), mentions(cause));
    CHECK(g.node_limit() == nodes);
    CHECK(text() == before);
  }
};

}  // namespace

TEST_CASE("the builder infers types, with symbolic sizes, lists and subgraphs") {
  const op_table& ops = hoplite_test::ops();
  graph g;
  builder b{g, ops};
  const sym batch = sym::symbol("s0", {2, 1024});
  const node_id x = b.input("x", contiguous(dtype::f32, {batch, 6}));
  const node_id y = b.call("aten::add.Tensor", x, 1, keyword("alpha", 2));
  const node_id both = b.call("aten::cat", list(x, y));

  builder row = b.subgraph("row");
  row.output(row.call("aten::sum", row.input("values", contiguous(dtype::f32, {6}))));
  const node_id sums = b.item(b.call("higher_order::map_impl", row, list(both), list()), 0);
  b.output(sums, y);

  CHECK(to_string(g.type(sums)) == "f32[2*s0][1]cpu");
  CHECK_FALSE(g.type(g.inputs(row.body())[0]).tensor().offset.is_constant());
  const std::string text = hoplite_test::print({ops, g});
  CHECK_THAT(text, mentions("torch.ops.aten.add.Tensor(x, 1, alpha = 2)"));
  CHECK(hoplite_test::print(hoplite_test::read(text)) == text);
  CHECK(hoplite_test::print({ops, hoplite_test::to_graph(hoplite_test::to_list_ir(g, ops), ops)}) == text);
}

TEST_CASE_METHOD(fixture, "an operator with no rule takes its type from the caller") {
  refuses("give the type with call_as", [&] { b.call("demo::mystery", x); });
  CHECK(to_string(g.type(b.call_as(contiguous(dtype::i64, {2}), "demo::mystery", x))) == "i64[2][1]cpu");
  refuses("aten::sin gives f32[4, 6][6, 1]cpu, not", [&] { b.call_as(contiguous(dtype::f32, {2}), "aten::sin", x); });
  const sym count = sym::symbol("u7", {0, 24});
  const tensor_type found =
      g.type(b.call_as(contiguous(dtype::f32, {count}), "aten::masked_select", x, b.call("aten::isnan", x))).tensor();
  CHECK(found.sizes[0] == count);
  CHECK(to_string(g.type(b.call("aten::nonzero", x)).tensor().sizes[0]) == "u8");
}

TEST_CASE_METHOD(fixture, "the builder refuses a bad call, and changes nothing") {
  const node_id sine = b.call("aten::sin", x);
  refuses("has no aten::sine", [&] { b.call("aten::sine", x); });
  refuses("aten::mm: ", [&] { b.call("aten::mm", x, x); });
  refuses("takes 1 positional arguments", [&] { b.call("aten::sin", x, x); });
  refuses("lacks the argument 'mat2'", [&] { b.call("aten::mm", x); });
  refuses("has no parameter 'beta'", [&] { b.call("aten::add.Tensor", x, x, keyword("beta", 1)); });
  refuses("is given 'self' twice", [&] { b.call("aten::sin", x, keyword("self", x)); });
  refuses("is given 'self' twice", [&] { b.call("aten::sin", keyword("self", x), x); });
  refuses("is given 'n' twice", [&] { b.call("higher_order::print", "{n}", keyword("n", 1), keyword("n", 2)); });
  refuses("not in the builder's table", [&] { b.arguments_for(ops().find("aten::sine"), x); });
  refuses("not in the builder's table", [&] { b.call("higher_order::run_with_rng_state", x, op_id{}); });
  refuses("not in the graph", [&] { b.call("aten::sin", node_id{99}); });
  refuses("defined later", [&] { b.before(sine).call("aten::cos", sine); });
  refuses("outside its base", [&] { b.call("aten::as_strided", x, list(4, 6), list(6, 1), 1); });
  refuses("outside its base", [&] { b.call("aten::as_strided_", x, list(4, 6), list(6, 1), 1); });
  refuses("outside its base", [&] { b.call("aten::as_strided_copy", x, list(4, 6), list(7, 1)); });
  refuses("outside its base", [&] { b.call("aten::as_strided_scatter", x, x, list(4, 6), list(6, 1), 1); });
  refuses("starts before its storage", [&] { b.input("back", tensor_type{dtype::f32, {}, {4}, {-1}, 2}); });
  refuses("overflows", [&] { b.call("aten::empty.memory_format", list(1LL << 40, 1LL << 40)); });
  refuses("overflows", [&] { b.input("huge", contiguous(dtype::f32, {1LL << 62})); });
  refuses("negative size", [&] { b.input("odd", contiguous(dtype::f32, {-1})); });
  const node_id rows = b.call("aten::unbind.int", x);
  refuses("no item 4 among 4", [&] { b.item(rows, 4); });
  const node_id row = b.item(rows, 1);
  CHECK(g.type(b.call("aten::as_strided", row, list(24), list(1), 0)).tensor().sizes[0] == 24);
}

TEST_CASE_METHOD(fixture, "a place of insertion limits calls and not outputs, and must still be in the graph") {
  const node_id first = b.call("aten::sin", x);
  const node_id second = b.call("aten::cos", x);
  builder early = b.before(first);
  early.output(second);
  CHECK(g.outputs(graph::entry()).items()[0] == argument(second));
  g.erase(first);
  refuses("was erased", [&] { early.call("aten::neg", x); });
  refuses("not in the graph", [&] { b.call("aten::neg", first); });
}

TEST_CASE_METHOD(fixture, "the builder refuses bad views in a functional wrapper") {
  const op_id bump = ops().at("demo::bump");
  const auto wrap = [&](const operand& view) {
    return b.call("higher_order::auto_functionalized_v2", bump, b.arguments_for(bump, view), list(x));
  };
  CHECK(to_string(g.type(wrap(strided_in_base(0, list(6), list(1), 18)))) == "(None, f32[4, 6][6, 1]cpu)");
  refuses("no base 1 among 1", [&] { wrap(whole_base(1)); });
  refuses("outside its base", [&] { wrap(slice_of_base(0, 0, 2, 5)); });
  refuses("no such dimension", [&] { wrap(slice_of_base(0, 2, 0, 1)); });
  refuses("outside its base", [&] { wrap(strided_in_base(0, list(6), list(1), 19)); });
  refuses("no such dimension", [&] { wrap(slice_of_base(0, -1, 0, 1)); });
  refuses("starts before its storage", [&] { wrap(strided_in_base(0, list(6), list(1), -1)); });
  refuses("starts before its storage", [&] { wrap(strided_in_base(0, list(6), list(-1), 4)); });
  refuses("negative size", [&] { wrap(strided_in_base(0, list(-2), list(1), 8)); });
  refuses("as many strides as sizes", [&] { wrap(strided_in_base(0, list(2, 3), list(1), 0)); });
  refuses("overflows", [&] { wrap(strided_in_base(0, list(1LL << 40, 1LL << 40), list(0, 0), 0)); });
  refuses("lacks its form", [&] { wrap(operand(argument_kind::base_view, {2, 0})); });
  const auto wrap_on = [&](const operand& base, const operand& view) {
    b.call("higher_order::auto_functionalized_v2", bump, list(view), list(base));
  };
  const node_id row = b.call("aten::select.int", x, 0, 0);
  refuses("outside its base", [&] { wrap_on(row, strided_in_base(0, list(7), list(1), 0)); });
  refuses("base 0 is no tensor", [&] { wrap_on(nullptr, whole_base(0)); });
  refuses("only the v2 wrapper", [&] { b.call("demo::bump", whole_base(0)); });
  refuses("only the v2 wrapper", [&] { b.call("higher_order::auto_functionalized", bump, list(whole_base(0))); });
  refuses("takes 1 arguments, not 2", [&] { b.call("higher_order::auto_functionalized", bump, list(x, x)); });
}

TEST_CASE_METHOD(fixture, "the builder refuses bad uses of subgraphs") {
  builder inner = b.subgraph("inner");
  const node_id own = inner.input("own", g.type(x));
  inner.output(own);
  builder outer = b.subgraph("outer");
  outer.output(outer.item(outer.call("higher_order::wrap", inner, outer.input("x", g.type(x))), 0));
  b.call("higher_order::wrap", outer, x);
  const node_id turned = b.call("aten::t", x);
  const node_id strided = b.input("strided", tensor_type{dtype::f32, {}, {4, 6}, {1, 4}});
  refuses("belongs to 'GraphModule', not to 'inner'", [&] { inner.call("aten::sin", x); });
  refuses("belongs to 'inner'", [&] { b.output(own); });
  refuses("'inner' would call itself", [&] { inner.call("higher_order::wrap", outer, own); });
  refuses("'inner' would call itself", [&] { inner.call("higher_order::wrap", inner, own); });
  refuses("the top graph would call itself", [&] { inner.call("higher_order::wrap", b, own); });
  refuses("takes 1 inputs, but the call gives it 2", [&] { b.call("higher_order::wrap", inner, x, x); });
  refuses("input 0 of 'subgraph' is f32[4, 6]", [&] { b.call("higher_order::wrap", inner, turned); });
  refuses("the call gives it f32[4, 6][1, 4]cpu", [&] { b.call("higher_order::wrap", inner, strided); });
  refuses("must be a subgraph", [&] { b.call("higher_order::wrap", x, x); });
}

TEST_CASE_METHOD(fixture, "a refused call doesn't leave its subgraphs typed for it") {
  const tensor_type row = contiguous(dtype::f32, {6});
  builder kept = b.subgraph("kept");
  const node_id input = kept.input("row", row);
  kept.output(input);
  builder summed = b.subgraph("summed");
  summed.output(summed.call("aten::sum", summed.input("row", row)));
  const node_id second = b.call("aten::select.int", x, 0, 1);
  refuses("the branches disagree", [&] { b.call("higher_order::cond", true, kept, summed, list(second)); });
  CHECK(g.type(input).tensor().offset == 0);
  b.call("higher_order::cond", true, kept, kept, list(second));
  CHECK_FALSE(g.type(input).tensor().offset.is_constant());
}

TEST_CASE_METHOD(fixture, "use lists and ranks follow any edits") {
  std::mt19937 random(7);
  use_index uses{g};
  b.output(b.call("aten::sin", x));
  for (int round = 0; round < 300; ++round) {
    for (int edits = 0; edits < 3; ++edits) {
      const std::vector<node_id> calls(g.nodes(graph::entry()).begin(), g.nodes(graph::entry()).end());
      const std::size_t at = random() % calls.size();
      const node_id earlier = at == 0 ? x : calls[random() % at];
      switch (random() % 5) {
        case 0: g.set_argument(calls[at], 0, earlier); break;
        case 1: uses.replace_all_uses(calls[at], earlier); break;
        case 2: g.move_before(b.call("aten::cos", x), calls[at]); break;
        case 3: b.before(calls[at]).call("aten::mul.Tensor", earlier, earlier); break;
        default:
          if (calls.size() > 1 && uses.users(calls[at]).empty() && !uses.is_output(calls[at])) g.erase(calls[at]);
      }
    }
    if (round == 150) g = graph(g);
    const node_id value{random() % g.node_limit()};
    std::vector<node_id> expected;
    bool ordered = true;
    for (const node_id node : g.nodes(graph::entry())) {
      if (std::count(g.arguments(node).begin(), g.arguments(node).end(), argument(value)) > 0) expected.push_back(node);
      ordered = ordered && (!g.next(node) || uses.rank(node) < uses.rank(g.next(node)));
    }
    const std::vector<node_id> found = uses.users(value);
    REQUIRE(ordered);
    REQUIRE(std::is_permutation(found.begin(), found.end(), expected.begin(), expected.end()));
    REQUIRE(uses.is_output(value) == (g.outputs(graph::entry()).items()[0] == argument(value)));
  }
}

TEST_CASE("an input or an erased node cannot be erased or moved, and an operand must fit") {
  graph g;
  builder b{g, hoplite_test::ops()};
  const node_id x = b.input("x", contiguous(dtype::f32, {4}));
  const node_id kept = b.call("aten::neg", x);
  const node_id gone = b.call("aten::exp", x);
  g.erase(gone);
  for (const node_id node : {x, gone}) {
    CHECK_THROWS_AS(g.erase(node), error);
    CHECK_THROWS_AS(g.move_before(node, kept), error);
  }
  CHECK_THROWS_WITH(b.call("aten::add_.Tensor", 1, x), mentions("'self' of aten::add_.Tensor must be of type Tensor"));
  CHECK_THROWS_WITH(b.call("aten::add.Tensor", x, x, keyword("alpha", "one")), mentions("of type Scalar"));
  CHECK_THROWS_WITH(b.item(x, 0), mentions("has no items"));
  CHECK_THROWS_WITH(b.call("aten::mm.default", x, x), mentions("only aten::mm"));
  CHECK_THROWS_WITH(b.call("aten::add.Tensor", x, ~std::uint64_t{0}), mentions("overflows"));
  CHECK_THROWS_WITH(b.call("aten::ones", std::vector<int>(129, 1)), mentions("128 dimensions"));
  CHECK_THROWS_WITH(b.call("aten::expand", x, list(std::int64_t{1} << 62U, 4)), mentions("overflows"));
  CHECK(std::vector(g.nodes(graph::entry()).begin(), g.nodes(graph::entry()).end()) == std::vector{kept});
}
