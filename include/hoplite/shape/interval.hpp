// Inclusive ranges of integers, and arithmetic that never makes one too narrow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace hoplite {

/// Both ends are included. The limits of `int64_t` stand for "unbounded".
struct interval {
  static constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

  std::int64_t low = lowest;
  std::int64_t high = highest;

  friend constexpr bool operator==(interval, interval) = default;
};

namespace detail::algebra {

__extension__ using wide = __int128;

constexpr std::size_t mix(std::size_t seed, std::size_t value) {
  const std::uint64_t product = (seed ^ (seed >> 29U) ^ value) * 0x9e3779b97f4a7c15U + 1;
  return product ^ (product >> 32U);
}

/// Python's `//` and `%`.
template <class Integer>
constexpr Integer floor_quotient(Integer a, Integer b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
template <class Integer>
constexpr Integer floor_remainder(Integer a, Integer b) {
  const Integer rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

constexpr bool fits(wide value) { return value >= interval::lowest && value <= interval::highest; }
constexpr std::int64_t saturate(wide value) {
  return static_cast<std::int64_t>(std::clamp<wide>(value, interval::lowest, interval::highest));
}

constexpr interval sum_range(interval a, interval b) {
  return {
      a.low == interval::lowest || b.low == interval::lowest ? interval::lowest : saturate(wide{a.low} + b.low),
      a.high == interval::highest || b.high == interval::highest ? interval::highest : saturate(wide{a.high} + b.high)};
}

constexpr interval product_range(interval a, interval b) {
  // An unbounded end becomes the first number that saturates under either sign.
  const auto end = [](interval range, bool upper) -> wide {
    const wide beyond = (wide{1} << 63U) + 1;
    if (upper) return range.high == interval::highest ? beyond : range.high;
    return range.low == interval::lowest ? -beyond : range.low;
  };
  const auto [low, high] = std::minmax({end(a, false) * end(b, false), end(a, false) * end(b, true),
                                        end(a, true) * end(b, false), end(a, true) * end(b, true)});
  return {saturate(low), saturate(high)};
}

constexpr interval quotient_range(interval a, interval b) {
  if (b.low < 0) return {};
  const std::int64_t least = std::max<std::int64_t>(b.low, 1);  // Division by zero has no value to cover.
  const std::int64_t most = std::max(b.high, least);
  const bool unbounded = most == interval::highest;
  interval range;
  if (a.low != interval::lowest) range.low = a.low < 0 ? floor_quotient(a.low, least) : unbounded ? 0 : a.low / most;
  if (a.high != interval::highest) range.high = a.high >= 0 ? a.high / least : floor_quotient(a.high, most);
  if (a.high < 0 && unbounded) range.high = -1;
  return range;
}

constexpr interval remainder_range(interval a, interval b) {
  if (b.low < 0 || b.high <= 0) return {std::min<std::int64_t>(b.low, 0), std::max<std::int64_t>(b.high, 0)};
  const std::int64_t most = b.high == interval::highest ? b.high : b.high - 1;
  return {0, a.low >= 0 ? std::min(most, a.high) : most};
}

}  // namespace detail::algebra
}  // namespace hoplite
