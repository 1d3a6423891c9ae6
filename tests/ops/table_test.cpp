// Declarations, their checker, and the table that links them.
#include <numeric>
#include <string>
#include <vector>

#include <hoplite/ops/group.hpp>
#include <hoplite/ops/subgraph_binding.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"

namespace ops_tests {

using namespace hoplite;

namespace {

struct rms_norm {
  static constexpr op_def def{.schema = "serve::rms_norm(Tensor(a!) out, Tensor x, float eps=1e-6) -> ()",
                              .overwrites = "out"};
};
static_assert(check<rms_norm>());

struct repeat {
  static constexpr op_def def{
      .schema = "serve::repeat(Graph body, int trips, Tensor[] state, Tensor[] weights) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"body", runs::repeatedly, {carry("state"), capture("weights")}, {carry("state")}}}};
};
static_assert(check<repeat>());

}  // namespace

TEST_CASE("a table takes groups, and more operators at run time") {
  op_table ops(group<rms_norm, repeat>);
  const op_id log = ops.add({.schema = "serve::log(Tensor x, str tag) -> ()"});

  CHECK(ops.size() == 3);
  CHECK(ops.find("serve::log") == log);
  CHECK(ops[log].has_effect);
  const op_info& norm = ops[ops.at("serve::rms_norm")];
  CHECK((norm.written.bits() == 1 && norm.overwritten.bits() == 1 && !norm.has_effect && norm.cacheable));
  CHECK_FALSE(ops.find("serve::other"));
  CHECK_THROWS_WITH(ops.at("serve::other"), mentions("serve::other"));
}

TEST_CASE("the checker refuses a bad declaration at run time, naming the operator and the fault") {
  const char* const writer = "a::b(Tensor(a!) out, Tensor x, int n) -> ()";
  const char* const region = "a::b(Graph g, Tensor[] xs) -> Tensor[]";
  const subgraph_def good{"g", runs::once, {capture("xs")}, {forwarded}};
  const std::vector<std::pair<op_def, const char*>> cases{
      {{.schema = writer, .shape_only = "x, y"}, "doesn't have: y"},
      {{.schema = writer, .aliases = "out, x"}, "names several: out, x"},
      {{.schema = writer, .may_alias = "x "}, "doesn't have: x "},
      {{.schema = writer, .also_writes = "x", .also_writes_if = "n, n"}, "names several"},
      {{.schema = "a::b(Any tuple) -> Any", .role = role::getitem}, "lacks parameters that its role has"},
      {{.schema = writer, .role = role::kernel_mutation}, "lacks parameters that its role has"},
      {{.schema = writer, .also_writes = "n"}, "no tensor: n"},
      {{.schema = writer, .overwrites = "x"}, "doesn't write: x"},
      {{.schema = writer, .factory = true}, "a factory may not write"},
      {{.schema = writer, .in_place = "a::c"}, "only an operator that writes nothing"},
      {{.schema = "a::b(Tensor x) -> Tensor(a)"}, "belongs to no argument"},
      {{.schema = "a::b(Tensor x) -> Tensor", .out = "a::c"}, "its twin a::c is not declared"},
      {{.schema = region}, "no layout in `subgraphs`: g"},
      {{.schema = region, .subgraphs = {good, good}}, "two layouts"},
      {{.schema = region, .subgraphs = {{"g", runs::once, {forwarded}, {forwarded}}}},
       "a result slot among its inputs"},
      {{.schema = region, .subgraphs = {{"g", runs::once, {capture("xs")}, {carry("xs")}}}},
       "a carry that it doesn't take"},
  };
  for (const auto& [def, message] : cases) {
    op_table ops;
    CHECK_THROWS_WITH(ops.add(def), mentions("a::b: ") && mentions(message));
  }
}

TEST_CASE("twins are linked both ways, and a batch with one fault adds nothing") {
  std::vector<op_def> defs{
      {.schema = "a::inc(Tensor x, int n) -> Tensor", .in_place = "a::inc_", .out = "a::inc.out"},
      {.schema = "a::inc_(Tensor(a!) x, int n) -> Tensor(a!)"},
      {.schema = "a::inc.out(Tensor x, float n, *, Tensor(a!) out) -> Tensor(a!)"},
  };
  op_table ops;
  CHECK_THROWS_WITH(ops.add(defs), mentions("a::inc.out doesn't match"));
  CHECK((ops.size() == 0 && !ops.find("a::inc_")));

  defs[2].schema = "a::inc.out(Tensor x, int n, *, Tensor(a!) out) -> Tensor(a!)";
  ops.add(defs);
  const op_id pure = ops.at("a::inc");
  CHECK((ops[ops[pure].in_place].pure == pure && ops[ops[pure].out].pure == pure));
  CHECK_THROWS_WITH(ops.add(defs[1]), mentions("declared twice"));

  op_table shipped = hoplite_test::ops();
  const op_def own{.schema = "inductor::accumulate_grad_(Tensor(a!) variable, Tensor new_grad) -> ()"};
  REQUIRE(shipped.find("inductor::accumulate_grad_"));
  const op_id added = shipped.add(own);
  CHECK(shipped.find("inductor::accumulate_grad_") == added);
  CHECK_THROWS_WITH(shipped.add(own), mentions("declared twice"));

  const op_id twin = ops[pure].in_place;
  CHECK(ops.redefine({.schema = "a::inc_(Tensor(a!) x) -> ()"}) == twin);
  CHECK((!ops[pure].in_place && !ops[twin].pure));
}

TEST_CASE("a view that is redefined stays the view of its scatter and of its in-place form") {
  op_table ops;
  const op_def row{.schema = "a::row(Tensor(a) x, int at) -> Tensor(a)"};
  const op_id view = ops.add(row);
  const op_id scatter = ops.add({.schema = "a::put(Tensor x, Tensor src, int at) -> Tensor", .scatter_of = "a::row"});
  const op_id in_place = ops.add({.schema = "a::row_(Tensor(a!) x, int at) -> Tensor(a!)", .restrides = "a::row"});
  CHECK_THROWS_WITH(ops.redefine({.schema = "a::row(Tensor(a) x) -> Tensor(a)"}), mentions("a::put: the new schema"));
  CHECK(ops[view].parameters.size() == 2);

  ops.redefine({.schema = row.schema, .version = 2});
  CHECK((ops[scatter].view == view && ops[in_place].view == view && ops[view].scatter == scatter));
  ops.redefine({.schema = "a::put(Tensor x) -> Tensor"});
  CHECK((!ops[scatter].view && !ops[view].scatter));
}

TEST_CASE("a table owns its strings, and a copy outlives the original") {
  op_table copy;
  {
    std::string schema = "a::b(Tensor(a!) first, str mode=\"fast\") -> ()";
    std::string name = "first";
    op_table original;
    original.add({.schema = schema, .overwrites = name});
    schema.assign(schema.size(), '?');
    name.assign(name.size(), '?');
    copy = original;
  }
  const op_info& op = copy[copy.at("a::b")];
  CHECK((op.def.overwrites == "first" && op.parameters[0].name == "first" && op.defaults[1].text() == "fast"));
}

TEST_CASE("a layout binds operands to a subgraph's inputs and results") {
  using detail::slot_kind;
  const op_info& scan = hoplite_test::ops()[hoplite_test::ops().at("higher_order::scan")];
  const std::vector<argument> init{node_id{1U}}, xs{node_id{2U}, node_id{3U}}, extra{node_id{4U}};
  const std::vector call{argument::of(body_id{1U}), argument::list(init), argument::list(xs), argument::list(extra)};
  const auto bindings = detail::bind_subgraphs(scan, call);
  REQUIRE((bindings.size() == 1 && bindings[0].inputs.size() == 4));
  const auto& inputs = bindings[0].inputs;
  CHECK((inputs[0].kind == slot_kind::carry && inputs[2].kind == slot_kind::slice &&
         inputs[3].kind == slot_kind::capture));
  CHECK(inputs[2].operand->node() == node_id{3U});
  const auto results = bindings[0].results(scan, 3);
  REQUIRE(results.size() == 3);
  CHECK((results[0].input == 0 && results[2].kind == slot_kind::stacked && results[2].result == 2));
}

}  // namespace ops_tests
