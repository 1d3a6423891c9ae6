// A minimum cut through the vertices of a network, on Boost.Graph's max-flow.
#pragma once

// Once inlined, the optional inside Boost.Graph's edge iterator looks uninitialized to g++ 12.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#pragma GCC diagnostic pop

#include <cstdint>
#include <optional>
#include <vector>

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
    // The search ends with white for exactly the vertices that can still reach the sink.
    std::vector<boost::default_color_type> colors(num_vertices(flows_));
    const std::int64_t total = boost::boykov_kolmogorov_max_flow(
        flows_, get(&arc::capacity, flows_), get(&arc::left, flows_), get(&arc::reverse, flows_), colors.data(),
        get(boost::vertex_index, flows_), start, backward);
    if (total >= never) return std::nullopt;
    std::vector<bool> computed((num_vertices(flows_) - first_value) / 2);
    for (std::size_t i = 0; i < computed.size(); ++i) computed[i] = colors[computation(i)] == boost::white_color;
    return computed;
  }

 private:
  struct arc {
    std::int64_t capacity = 0;
    std::int64_t left = 0;
    boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor reverse{};
  };

  // The one edge out of `start` keeps the flow from overflowing when there is no cut.
  static constexpr std::size_t start = 0;
  static constexpr std::size_t forward = 1;
  static constexpr std::size_t backward = 2;
  static constexpr std::size_t first_value = 3;
  static std::size_t computation(std::size_t value) { return first_value + 2 * value; }
  static std::size_t result(std::size_t value) { return computation(value) + 1; }

  void link(std::size_t from, std::size_t to, std::int64_t capacity) {
    const auto there = add_edge(from, to, arc{capacity}, flows_).first;
    const auto back = add_edge(to, from, arc{0, 0, there}, flows_).first;
    flows_[there].reverse = back;
  }

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, arc> flows_;
};

}  // namespace hoplite::detail::partitioning
