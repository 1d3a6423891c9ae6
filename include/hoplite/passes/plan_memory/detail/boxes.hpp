// A packing problem as the packers see it: boxes that are fixed in time, and free to move up and down.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace hoplite::detail::packing {

/// So that the sum of two heights can't overflow.
inline constexpr std::int64_t most_bytes = (std::int64_t{1} << 62U) - 1;

using offsets = std::vector<std::int64_t>;

constexpr std::int64_t align_up(std::int64_t bytes, std::int64_t alignment) {
  return alignment == 1 ? bytes : (bytes + alignment - 1) / alignment * alignment;
}

/// Covers the slices of time from `start` up to `end`, and has a size.
struct box {
  std::size_t start = 0;
  std::size_t end = 0;
  std::int64_t size = 0;
  std::int64_t alignment = 1;

  std::size_t length() const { return end - start; }
  bool meets(const box& other) const { return start < other.end && other.start < end; }
  friend bool operator==(const box&, const box&) = default;
};

inline std::size_t slice_count(std::span<const box> boxes) {
  std::size_t count = 0;
  for (const box& each : boxes) count = std::max(count, each.end);
  return count;
}

/// The live bytes in each slice, and then a 0.
inline std::vector<std::int64_t> loads_of(std::span<const box> boxes) {
  std::vector<std::int64_t> loads(slice_count(boxes) + 1);
  for (const box& each : boxes) {
    loads[each.start] += each.size;
    loads[each.end] -= each.size;
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  return loads;
}

inline std::int64_t peak_of(std::span<const box> boxes) {
  const std::vector<std::int64_t> loads = loads_of(boxes);
  return *std::max_element(loads.begin(), loads.end());
}

inline std::int64_t height_of(std::span<const box> boxes, const offsets& at) {
  std::int64_t height = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) height = std::max(height, at[i] + boxes[i].size);
  return height;
}

/// The numbers below `count`, by rising `key(number)` and then by themselves.
template <class Key>
std::vector<std::size_t> sorted_by(std::size_t count, Key key) {
  std::vector<std::pair<decltype(key(count)), std::size_t>> keyed(count);
  for (std::size_t i = 0; i < count; ++i) keyed[i] = {key(i), i};
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = keyed[i].second;
  return order;
}

/// Work that may still be done. It is counted, not timed, so that results repeat.
struct step_budget {
  std::int64_t left = 0;

  void spend(std::size_t steps) { left -= static_cast<std::int64_t>(steps); }
  bool is_spent() const { return left <= 0; }

  /// Gives `work` a budget of at most `steps`, and is charged what it uses.
  template <class Work>
  auto lend(std::int64_t steps, Work work) {
    step_budget part{std::min(steps, left)};
    left -= part.left;
    auto result = work(part);
    left += part.left;
    return result;
  }
};

}  // namespace hoplite::detail::packing
