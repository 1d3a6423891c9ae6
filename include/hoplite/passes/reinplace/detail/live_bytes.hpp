// The bytes that are alive at each position of a body, as a segment tree.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include <hoplite/support/large_vector.hpp>

namespace hoplite::detail::reinplacing {

/// Ranges include both ends.
class live_bytes {
 public:
  live_bytes() = default;
  explicit live_bytes(std::span<const std::int64_t> at_each)
      : leaves_(std::bit_ceil(at_each.size())), tree_(2 * leaves_) {
    for (std::size_t i = 0; i < at_each.size(); ++i) tree_[leaves_ + i].most = at_each[i];
    for (std::size_t i = leaves_; i-- > 1;) gather(i);
  }

  void add(std::size_t first, std::size_t last, std::int64_t bytes) {
    if (last < first) return;
    const auto raise = [&](std::size_t at) {
      tree_[at].most += bytes;
      tree_[at].added += bytes;
    };
    for (std::size_t left = leaves_ + first, right = leaves_ + last + 1; left < right; left /= 2, right /= 2) {
      if (left % 2 == 1) raise(left++);
      if (right % 2 == 1) raise(--right);
    }
    for (std::size_t left = (leaves_ + first) / 2, right = (leaves_ + last) / 2; left > 0; left /= 2, right /= 2) {
      gather(left);
      if (right != left) gather(right);
    }
  }

  std::int64_t at(std::size_t position) const {
    std::int64_t bytes = tree_[leaves_ + position].most;
    for (std::size_t above = (leaves_ + position) / 2; above > 0; above /= 2) bytes += tree_[above].added;
    return bytes;
  }

  std::int64_t most(std::size_t first, std::size_t last) const { return most({1, 0, leaves_}, first, last + 1); }

 private:
  struct entry {
    std::int64_t most = 0;   ///< below, without what was added further up
    std::int64_t added = 0;  ///< to all below
  };

  struct subtree {
    std::size_t at;
    std::size_t first;
    std::size_t end;

    subtree left() const { return {2 * at, first, (first + end) / 2}; }
    subtree right() const { return {2 * at + 1, (first + end) / 2, end}; }
  };

  void gather(std::size_t at) {
    tree_[at].most = tree_[at].added + std::max(tree_[2 * at].most, tree_[2 * at + 1].most);
  }

  std::int64_t most(const subtree& in, std::size_t first, std::size_t end) const {
    if (end <= in.first || in.end <= first) return INT64_MIN / 2;
    if (first <= in.first && in.end <= end) return tree_[in.at].most;
    return tree_[in.at].added + std::max(most(in.left(), first, end), most(in.right(), first, end));
  }

  std::size_t leaves_ = 0;
  large_vector<entry> tree_;
};

}  // namespace hoplite::detail::reinplacing
