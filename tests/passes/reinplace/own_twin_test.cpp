// An operator of a host's own with an in-place twin, as docs/operators.md adds it.
#include <string>

#include <hoplite/dialects/shipped.hpp>
#include <hoplite/ir/builder.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/verify.hpp>
#include <hoplite/text/printer.hpp>

#include "support/catch.hpp"
#include "support/text.hpp"

namespace reinplace_tests::own_twin {

using namespace hoplite;

namespace {

value_type like_first(shape_call& call) {
  const value_type& first = call.type_of(call.arguments[0].node());
  if (!first.is_tensor()) return {};
  return contiguous(first.tensor().dtype, first.tensor().sizes, first.tensor().device);
}

}  // namespace

TEST_CASE("a host's twin takes the place of its pure operator, and gives it back") {
  op_table ops = shipped_ops();
  ops.add({.schema = "serve::put_row_(Tensor(a!) cache, Tensor row, int at) -> Tensor(a!)"});
  ops.add({.schema = "serve::put_row(Tensor cache, Tensor row, int at) -> Tensor",
           .copies_base = true,
           .in_place = "serve::put_row_",
           .rule = like_first});

  graph g;
  builder b{g, ops};
  const node_id cache = b.input("cache", contiguous(dtype::f32, {64, 8}));
  const node_id row = b.input("row", contiguous(dtype::f32, {8}));
  b.call("aten::copy_", cache, b.call("serve::put_row", cache, row, 3));
  b.output();

  const graph pure = g;
  reinplace(g, ops);
  const std::string text = print_graph({ops, g});

  CHECK_THAT(text, mentions("serve.put_row_.default(cache, row, 3)") && !mentions("copy_.default"));
  CHECK(verify(pure, g, ops));
  functionalize(g, ops);
  CHECK_THAT(print_graph({ops, g}), mentions("serve.put_row.default(cache, row, 3)"));
  CHECK(verify(pure, g, ops));
}

TEST_CASE("the manual's graph file gets the twin that its header lines declare") {
  const std::string page = hoplite_test::file_text(HOPLITE_TEST_DATA "/../../docs/operators.md");
  const std::size_t start = page.find("# op: serve::put_row_");
  module m = hoplite_test::read(page.substr(start, page.find("```", start) - start));
  reinplace(m.graph, m.ops);
  CHECK_THAT(print_graph(m), mentions("serve.put_row_.default(cache, row, 3)") && !mentions("copy_.default"));
}

}  // namespace reinplace_tests::own_twin
