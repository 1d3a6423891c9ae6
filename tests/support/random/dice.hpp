// Seeded random numbers that are the same everywhere.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hoplite_test::generating {

/// The standard distributions differ between libraries.
class dice {
 public:
  explicit dice(std::uint64_t seed) : state_(seed * 0xd1342543de82ef95U) {}

  std::size_t below(std::size_t count) {
    std::uint64_t x = state_ += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return (x ^ (x >> 31U)) % count;
  }
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(std::max(low, high) - low + 1)));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class T>
  T among(const std::vector<T>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace hoplite_test::generating
