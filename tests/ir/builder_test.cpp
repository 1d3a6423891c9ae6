// What the builder infers, and what it refuses.
#include "ir/fixture.hpp"
#include "support/list_ir.hpp"

namespace ir_tests {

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

}  // namespace ir_tests
