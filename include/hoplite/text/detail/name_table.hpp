// A hash table from strings that allocates nothing for an entry.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <hoplite/support/large_vector.hpp>
#include <string_view>
#include <utility>

namespace hoplite::detail::text {

/// Keys are not copied: they must outlive the table. Inserting invalidates pointers to values.
template <class Value>
class name_table {
 public:
  Value* find(std::string_view key) {
    const std::uint32_t index = slots_[probe(key, hash_of(key))].entry;
    return index == 0 ? nullptr : &entries_[index - 1].second;
  }

  /// The key's value, and whether it is the one given.
  std::pair<Value*, bool> insert(std::string_view key, Value value) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_of(key);
    slot& found = slots_[probe(key, hash)];
    const bool is_new = found.entry == 0;
    if (is_new) {
      entries_.emplace_back(key, std::move(value));
      found = {hash, static_cast<std::uint32_t>(entries_.size())};
    }
    return {&entries_[found.entry - 1].second, is_new};
  }

  /// Starts to load the key's slot, for an insertion that follows other work.
  /// Inlined by force, since g++ drops a call that has no effect but this.
  [[gnu::always_inline]] void prefetch(std::string_view key) const {
    __builtin_prefetch(&slots_[hash_of(key) & (slots_.size() - 1)]);
  }

  /// Empties the table, and makes room for `expected` entries. Costs the same however large the table was.
  void clear(std::size_t expected = 0) {
    entries_.clear();
    entries_.reserve(expected);
    slots_.assign(std::max(first_size, std::bit_ceil(2 * expected + 1)), {});
  }

  /// In order of insertion.
  const large_vector<std::pair<std::string_view, Value>>& entries() const { return entries_; }

 private:
  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = 0;  ///< counts from 1
  };
  static constexpr std::size_t first_size = 64;

  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static std::uint32_t hash_of(std::string_view key) {
    std::uint64_t hash = key.size();
    const auto mix = [&](std::uint64_t word) {
      hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 32U;
    };
    const char* end = key.data() + key.size();
    if (key.size() >= 8) {
      for (const char* at = key.data(); end - at > 8; at += 8) mix(load<std::uint64_t>(at));
      mix(load<std::uint64_t>(end - 8));
    } else if (key.size() >= 4) {
      mix(load<std::uint32_t>(key.data()) << 32U | load<std::uint32_t>(end - 4));
    } else {
      for (const char letter : key) mix(static_cast<unsigned char>(letter));
    }
    mix(0);
    return static_cast<std::uint32_t>(hash);
  }

  /// Keys are short, so a call to `memcmp` would cost more than the comparison.
  static bool same(std::string_view a, std::string_view b) {
    if (a.size() != b.size() || a.size() < 8) return a == b;
    const auto differs = [&](std::size_t at) { return load<std::uint64_t>(&a[at]) != load<std::uint64_t>(&b[at]); };
    for (std::size_t at = 0; at + 8 < a.size(); at += 8) {
      if (differs(at)) return false;
    }
    return !differs(a.size() - 8);
  }

  std::size_t probe(std::string_view key, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].entry != 0 && (slots_[at].hash != hash || !same(entries_[slots_[at].entry - 1].first, key))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  void grow() {
    const large_vector<slot> old = std::exchange(slots_, large_vector<slot>(4 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const slot& each : old) {
      if (each.entry == 0) continue;
      std::size_t at = each.hash & mask;
      while (slots_[at].entry != 0) at = (at + 1) & mask;
      slots_[at] = each;
    }
  }

  large_vector<slot> slots_ = large_vector<slot>(first_size);
  large_vector<std::pair<std::string_view, Value>> entries_;
};

}  // namespace hoplite::detail::text
