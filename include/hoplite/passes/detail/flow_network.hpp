// Minimum cuts, on Boost.Graph's max-flow.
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
#include <vector>

namespace hoplite::detail {

class flow_network {
 public:
  explicit flow_network(std::size_t vertices) : flows_(vertices), colors_(vertices) {}

  std::size_t size() const { return colors_.size(); }

  void link(std::size_t from, std::size_t to, std::int64_t capacity) {
    const auto there = add_edge(from, to, arc{capacity}, flows_).first;
    const auto back = add_edge(to, from, arc{0, 0, there}, flows_).first;
    flows_[there].reverse = back;
  }

  /// Returns the cost of a minimum cut.
  std::int64_t saturate(std::size_t source, std::size_t sink) {
    return boost::boykov_kolmogorov_max_flow(flows_, get(&arc::capacity, flows_), get(&arc::left, flows_),
                                             get(&arc::reverse, flows_), colors_.data(),
                                             get(boost::vertex_index, flows_), source, sink);
  }

  /// Along edges with capacity left. Each of these two sets is one side of a minimum cut, and the smallest such.
  bool is_reached_from_source(std::size_t vertex) const { return colors_[vertex] == boost::black_color; }
  bool reaches_sink(std::size_t vertex) const { return colors_[vertex] == boost::white_color; }

 private:
  struct arc {
    std::int64_t capacity = 0;
    std::int64_t left = 0;
    boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor reverse{};
  };

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, arc> flows_;
  std::vector<boost::default_color_type> colors_;
};

}  // namespace hoplite::detail
