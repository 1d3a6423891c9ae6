// Random nests of loops, branches and regions that hand their values around in any way.
#include <cstdlib>

#include "passes/plan_memory/checked_plan.hpp"
#include "support/catch.hpp"
#include "support/ops.hpp"

namespace planned_nests {

using namespace hoplite;

const op_table& nest_ops() {
  static const op_table table = [] {
    op_table all = hoplite_test::ops();
    all.add({.schema = "nest::mix(Tensor a, Tensor b) -> Tensor"});
    all.add({.schema = "nest::view(Tensor(a) a, Tensor b) -> Tensor(a)"});
    all.add({.schema = "nest::add_(Tensor(a!) a, Tensor b) -> Tensor(a!)"});
    all.add({.schema = "nest::view_or_copy(Tensor a, Tensor b) -> Tensor", .may_alias = "a"});
    return all;
  }();
  return table;
}

/// Every body takes three tensors of one type, so any value can stand anywhere.
class nest_builder {
 public:
  explicit nest_builder(unsigned seed) : random_(seed) { fill(graph::entry(), 0, 3); }
  graph g;

 private:
  using values = std::vector<argument>;

  void fill(body_id body, int depth, std::size_t outputs) {
    values all;
    for (int i = 0; i < 3; ++i) all.emplace_back(g.add_input(body, type_));
    // Mostly a recent value, so that others die.
    const auto pick = [&] { return all[all.size() - 1 - random_() % (random_() % 3 == 0 ? all.size() : 3)]; };
    const auto call = [&](std::string_view op, const values& arguments, const value_type& type) {
      return g.insert(body, {}, nest_ops().at(op), arguments, type);
    };
    for (std::size_t left = 1 + random_() % 5; left > 0; --left) {
      const values three{pick(), pick(), pick()};
      const argument_span given = three;
      const std::size_t kind = random_() % (depth < 3 ? 12 : 7);
      if (kind < 7) {
        constexpr std::array plain{"nest::view", "nest::add_", "nest::view_or_copy", "nest::mix"};
        all.emplace_back(call(plain[std::min<std::size_t>(kind, 3)], {three[0], three[1]}, type_));
        continue;
      }
      const argument inner = subgraph(depth + 1, 2);
      const argument carries = argument::list(given.first(2)), captures = argument::list(given.last(1));
      const node_id tuple =
          kind < 9 ? call("higher_order::cond", {pick(), inner, subgraph(depth + 1, 2), argument::list(given)}, {})
          : kind < 11
              ? call("higher_order::while_loop", {subgraph(3, 1), inner, carries, captures, argument::string("")}, {})
              : call("higher_order::invoke_subgraph", {inner, argument{}, argument::list(given)}, {});
      for (const int item : {0, 1}) {
        if (random_() % 4 > 0)
          all.emplace_back(
              g.insert(body, {}, nest_ops().find(role::getitem), values{tuple, argument::integer(item)}, type_));
      }
    }
    values returned;
    while (returned.size() < outputs) returned.push_back(pick());
    g.set_outputs(body, argument::tuple(returned));
  }

  argument subgraph(int depth, std::size_t outputs) {
    body_id& last = latest_[{depth, outputs}];
    if (!last || random_() % 5 > 0) fill(last = g.add_body(), depth, outputs);
    return argument::of(last);
  }

  std::mt19937 random_;
  value_type type_ = contiguous(dtype::f32, {16});
  std::map<std::pair<int, std::size_t>, body_id> latest_;
};

TEST_CASE("The plans of random nests of control flow are right") {
  const char* const asked = std::getenv("HOPLITE_PROGRAMS");
  std::int64_t most_slots = 0;
  for (unsigned seed = 0; seed < (asked == nullptr ? 40 : std::stoul(asked)); ++seed) {
    INFO("seed " << seed);
    const memory_params params{
        .with_inputs = seed % 3 == 0, .with_outputs = seed % 5 > 0, .reorder = seed % 2 == 0, .budget = 100'000};
    for (const planned_buffer& each : plan_checker::plan_and_check(nest_builder(seed).g, nest_ops(), params).buffers) {
      REQUIRE((each.placement == buffer_placement::arena || each.placement == buffer_placement::output));
      most_slots = std::max(most_slots, each.slots);
    }
  }
  CHECK(most_slots > 3);
}

}  // namespace planned_nests
