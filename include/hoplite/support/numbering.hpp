// Numbers distinct things in order of first appearance: a hash table that allocates nothing for an entry.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hoplite/support/large_vector.hpp>

namespace hoplite::detail {

/// A thing is looked up by its hash and a test, `is_it(thing)`. Hashes only find things, and never affect a number.
template <class Thing>
class numbering {
 public:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  template <class Test>
  std::uint32_t find(std::size_t hash, Test is_it) const {
    return slots_.empty() ? absent : slots_[probe(shortened(hash), is_it)].number;
  }

  /// If the thing is new, `make()` gives it. That invalidates references to the others.
  template <class Test, class Make>
  std::uint32_t find_or_add(std::size_t hash, Test is_it, Make make) {
    if (2 * things_.size() >= slots_.size()) grow();
    slot& found = slots_[probe(shortened(hash), is_it)];
    if (found.number == absent) {
      things_.push_back(make());
      found = {shortened(hash), static_cast<std::uint32_t>(things_.size() - 1)};
    }
    return found.number;
  }

  /// Starts to load a slot, for an addition that follows other work.
  /// Inlined by force, since g++ drops a call that has no effect but this.
  [[gnu::always_inline]] void prefetch(std::size_t hash) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[shortened(hash) & (slots_.size() - 1)]);
  }

  /// Empties the table, and makes room for `expected` things. Costs the same however large the table was.
  void clear(std::size_t expected = 0) {
    things_.clear();
    things_.reserve(expected);
    slots_.assign(std::max(fewest_slots, std::bit_ceil(2 * expected + 1)), {});
  }

  Thing& operator[](std::uint32_t number) { return things_[number]; }
  const large_vector<Thing>& things() const { return things_; }

 private:
  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t number = absent;
  };
  static constexpr std::size_t fewest_slots = 64;

  static std::uint32_t shortened(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash * 0x9E3779B97F4A7C15ULL >> 32U);
  }

  /// The thing's slot, or else the vacant one where it belongs.
  template <class Test>
  std::size_t probe(std::uint32_t hash, Test is_it) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].number != absent && (slots_[at].hash != hash || !is_it(things_[slots_[at].number]))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  void grow() {
    const auto old = std::exchange(slots_, large_vector<slot>(std::max(fewest_slots, 4 * slots_.size())));
    for (const slot& each : old) {
      if (each.number != absent) slots_[probe(each.hash, [](const Thing&) { return false; })] = each;
    }
  }

  large_vector<slot> slots_;
  large_vector<Thing> things_;
};

/// For things that have `==` and `hash_value`, and stay where they are.
template <class T>
std::uint32_t number_by_value(numbering<const T*>& known, const T& thing) {
  return known.find_or_add(
      hash_value(thing), [&](const T* other) { return other == &thing || *other == thing; }, [&] { return &thing; });
}

}  // namespace hoplite::detail
