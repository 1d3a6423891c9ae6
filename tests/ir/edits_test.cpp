// Edits of the flat graph, and the index of uses that follows them.
#include <algorithm>
#include <random>
#include <vector>

#include <hoplite/ir/use_index.hpp>

#include "ir/fixture.hpp"
#include "support/list_ir.hpp"

namespace ir_tests {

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

}  // namespace ir_tests
