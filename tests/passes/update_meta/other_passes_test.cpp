// The types that the other passes take and leave.
#include <filesystem>

#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "passes/audit.hpp"
#include "passes/update_meta/fixtures.hpp"
#include "support/verify.hpp"

namespace update_meta_tests {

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
  functionalize(g, table);
  CHECK(hoplite_test::writing_calls(g, table).empty());
  CHECK_THAT(hoplite_test::print({table, g}), mentions("auto_functionalized_v2"));
  CHECK(hoplite_test::verify(original, g, table));
  reinplace(g, table);
  CHECK(hoplite_test::copying_calls(g, table).empty());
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

}  // namespace update_meta_tests
