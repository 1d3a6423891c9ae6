// Hosts whose tensors have no layout yet. tests/mlir runs the plans of random programs.
#include <hoplite/ir/region_graph.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/tensor_program.hpp>
#include <hoplite/passes/verify.hpp>

#include "support/catch.hpp"

namespace tensor_program_tests {

using namespace hoplite;
using tensors = tensor_program::tensors;

TEST_CASE("a tensor program copies an old row, and not its cache") {
  tensor_program program;
  const node_id cache = program.argument({512, 64}, true, "cache");
  const node_id row = program.argument({64}, false, "row");
  const tensor_program::box at{{sym::symbol("i", {0}), 0}, {1, 64}, {1, 1}, {0}};
  const node_id old = program.slice({"evicted"}, {.tensor = cache, .tag = 0, .part = at});
  const node_id next = program.insert({"store"}, {row, 1}, {.tensor = cache, .tag = 2, .writes = true, .part = at});
  const buffer_plan plan = program.plan(std::array<tensor_program::operand, 2>{{{next, 3}, {old, 4}}});

  REQUIRE(plan.copies.size() == 1);
  CHECK(plan.copies[0].tensor == old);
  CHECK(plan.copies[0].before == next);
  CHECK(plan.copies[0].uses == std::vector<std::uint32_t>{4});
  CHECK(plan.order == tensors{old, next});
  CHECK(plan.arguments[0].is_written);
  CHECK_FALSE(plan.arguments[1].is_written);
  CHECK(plan.returned_arguments == std::vector<std::optional<std::uint32_t>>{0, std::nullopt});
}

TEST_CASE("an operation of a tensor program may write any number of tensors") {
  tensor_program program;
  std::vector<tensor_program::operand> written;
  for (std::uint32_t i = 0; i < 100; ++i) written.push_back({program.argument({8}, i != 70, "x"), i, i % 2 == 0, true});
  const tensors results = program.operation({"step"}, written).values;
  std::vector<tensor_program::operand> returned;
  for (const node_id each : results) returned.push_back({each});
  const buffer_plan plan = program.plan(returned);

  REQUIRE(plan.copies.size() == 1);
  CHECK(plan.copies[0].uses == std::vector<std::uint32_t>{70});
  CHECK(plan.returned_arguments[99] == 99U);
}

TEST_CASE("a tensor program names what doesn't fit") {
  tensor_program program;
  const node_id x = program.argument({8}, false, "x");
  SECTION("a box of another rank") {
    CHECK_THROWS_WITH(program.slice({"cut"}, {.tensor = x, .part = tensor_program::box{{0, 0}, {1, 1}, {1, 1}}}),
                      "a box in a tensor with 1 dimensions needs as many offsets, sizes and strides");
  }
  SECTION("a tensor of a region that has ended") {
    node_id inner;
    const auto way = [&](std::size_t) {
      inner = program.allocate({"scratch"}, {8}, tensor_program::contents::defined);
      return tensors{};
    };
    program.branch({"when"}, 1, way);
    CHECK_THROWS_WITH(program.reshape({"flat"}, inner, {8}), "scratch is used outside its region");
  }
  SECTION("a read-only tensor that must be written") {
    const std::array<tensor_program::operand, 1> written{{{.tensor = x, .writes = true, .must_be_in_place = true}}};
    program.operation({"store"}, written);
    CHECK_THROWS_AS(program.plan({}), in_place_error);
  }
}

constexpr std::array region_ops{
    op_def{.schema = "t::put_(Tensor(a!) x) -> Tensor(a!)"},
    op_def{.schema = "t::put(Tensor x) -> Tensor", .copies_base = true, .in_place = "t::put_"},
    op_def{.schema = "t::select(Graph[] cases, Tensor[] outer) -> Tensor[]",
           .subgraphs = {{"cases", runs::one_of, {capture("outer")}, {forwarded}}}}};

/// Each of five cases updates a tensor of its own. The last may be the first's.
region_graph five_cases(bool last_is_first) {
  region_graph g{op_table(region_ops)};
  const tensor_type type = contiguous(dtype::f32, {8});
  std::vector<node_id> outer(5);
  for (node_id& each : outer) each = g.input(type);
  if (last_is_first) outer.back() = outer.front();
  std::vector<argument> cases;
  for (const node_id x : outer) {
    g.open_region();
    cases.push_back(g.close_region({g.call(g.ops().at("t::put"), {x}, type)}));
  }
  const node_id call = g.call(g.ops().at("t::select"), {argument::list(cases)});
  g.close_region({g.result(call, 0, type)});
  return g;
}

TEST_CASE("any number of regions use values from above, and update them in place") {
  const region_graph g = five_cases(false);
  const std::vector<reinplace_decision> decisions = decide_reinplace(g, g.ops(), {.inputs = {.donated = {0, 1, 2, 3}}});
  const auto updates = [&](reuse verdict) {
    return std::count_if(decisions.begin(), decisions.end(), [&](const reinplace_decision& each) {
      return each.verdict == verdict && each.candidate.op == g.ops().at("t::put");
    });
  };
  CHECK(updates(reuse::in_place) == 4);
  CHECK(updates(reuse::none) == 1);
  CHECK(verify(g, five_cases(false), g.ops()));
  CHECK_FALSE(verify(g, five_cases(true), g.ops()));
}

}  // namespace tensor_program_tests
