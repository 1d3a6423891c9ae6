// Union-find over small integers, which allocates nothing until two are joined.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace hoplite::detail {

/// A set is named by its lowest member, so names don't depend on the order of joins.
class disjoint_sets {
 public:
  std::uint32_t find(std::size_t member) const {
    auto at = static_cast<std::uint32_t>(member);
    if (at >= parents_.size()) return at;
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
  }

  void join(std::size_t a, std::size_t b) {
    const std::uint32_t first = find(a);
    const std::uint32_t second = find(b);
    if (first == second) return;
    const std::uint32_t high = std::max(first, second);
    while (parents_.size() <= high) parents_.push_back(static_cast<std::uint32_t>(parents_.size()));
    parents_[high] = std::min(first, second);
  }

 private:
  mutable std::vector<std::uint32_t> parents_;
};

}  // namespace hoplite::detail
