// A minimum cut through the vertices of a network.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <hoplite/passes/detail/flow_network.hpp>

namespace hoplite::detail::partitioning {

/// Values flow from the forward half to the backward half. Each value is two vertices, its computation and its result,
/// and cutting the edge between them saves it.
class cut_network {
 public:
  /// No cut takes an edge of this cost. All other costs together must stay below it.
  static constexpr std::int64_t never = std::int64_t{1} << 61U;

  explicit cut_network(std::size_t values) : flows_(first_value + 2 * values) { link(start, forward, never); }

  void cost_to_save(std::size_t value, std::int64_t cost) { link(computation(value), result(value), cost); }
  void feeds(std::size_t operand, std::size_t user) { link(result(operand), computation(user), never); }
  void computed_only_forward(std::size_t value) { link(forward, computation(value), never); }
  void computed_only_backward(std::size_t value) { link(computation(value), backward, never); }
  void returned_backward(std::size_t value) { link(result(value), backward, never); }

  /// Which values the backward half computes itself. Of the cheapest cuts, this is the one that computes the fewest.
  /// Empty if there is no cut.
  std::optional<std::vector<bool>> solve() {
    if (flows_.saturate(start, backward) >= never) return std::nullopt;
    std::vector<bool> computed((flows_.size() - first_value) / 2);
    for (std::size_t i = 0; i < computed.size(); ++i) computed[i] = flows_.reaches_sink(computation(i));
    return computed;
  }

 private:
  // The one edge out of `start` keeps the flow from overflowing when there is no cut.
  static constexpr std::size_t start = 0;
  static constexpr std::size_t forward = 1;
  static constexpr std::size_t backward = 2;
  static constexpr std::size_t first_value = 3;
  static std::size_t computation(std::size_t value) { return first_value + 2 * value; }
  static std::size_t result(std::size_t value) { return computation(value) + 1; }

  void link(std::size_t from, std::size_t to, std::int64_t capacity) { flows_.link(from, to, capacity); }

  flow_network flows_;
};

}  // namespace hoplite::detail::partitioning
