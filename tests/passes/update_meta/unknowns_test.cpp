// What the rules cannot tell: sizes that depend on data, operators with no rule, autocast.
#include "passes/update_meta/fixtures.hpp"

namespace update_meta_tests {

TEST_CASE_METHOD(square_fixture, "a size that depends on data keeps its symbol, and differs from call to call") {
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

TEST_CASE_METHOD(square_fixture, "an operator with no rule is kept while its operands are, and else reported") {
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

}  // namespace update_meta_tests
