// Decides whether each class holds those that it calls, or the top class holds them all.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/ir_index.hpp>

namespace hoplite::detail::text {

/// Nested as in PyTorch's text, a subgraph is printed once for each class that calls it. If two classes on each level
/// call both of the next, that doubles the text with each level.
class class_layout {
 public:
  explicit class_layout(const graph& g) : graph_(g), bodies_(g.body_limit()) {
    constexpr std::size_t most_repeats = 4;
    constexpr std::size_t spare_lines = 1000;
    measure(graph::entry(), 0);
    if (bodies_[graph::entry().index].nested_lines <= most_repeats * lines_ + spare_lines) return;
    side_by_side_.assign(finished_.rbegin() + 1, finished_.rend());
  }

  /// All the subgraphs, each before those that it calls. Empty if they are to be nested.
  const std::vector<body_id>& side_by_side() const { return side_by_side_; }

 private:
  struct body_entry {
    std::size_t nested_lines = 0;  ///< 0 until it is measured
    std::size_t height = 0;
    body_id counted_in{};
  };

  void measure(body_id body, std::size_t depth) {
    constexpr std::size_t saturated = std::size_t{1} << 48U;
    body_entry& own = bodies_[body.index];
    if (depth + own.height > max_subgraph_depth)
      fail("subgraphs nest more than ", max_subgraph_depth, " deep, or call themselves");
    if (own.nested_lines != 0) return;
    std::size_t lines = 1;
    std::vector<body_id> callees;
    for (const node_id node : graph_.nodes(body)) {
      ++lines;
      for_each_leaf(graph_.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) callees.push_back(leaf.body());
      });
    }
    lines_ += lines;
    for (auto callee = callees.rbegin(); callee != callees.rend(); ++callee) measure(*callee, depth + 1);
    for (const body_id callee : callees) {
      body_entry& its = bodies_[callee.index];
      if (std::exchange(its.counted_in, body) != body) lines = std::min(lines + its.nested_lines, saturated);
      own.height = std::max(own.height, its.height + 1);
    }
    own.nested_lines = lines;
    finished_.push_back(body);
  }

  const graph& graph_;
  std::vector<body_entry> bodies_;
  std::size_t lines_ = 0;
  std::vector<body_id> finished_;
  std::vector<body_id> side_by_side_;
};

}  // namespace hoplite::detail::text
