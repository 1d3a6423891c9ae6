// What a store keeps under a key.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <hoplite/support/digest.hpp>
#include <map>
#include <string>
#include <vector>

namespace hoplite {

/// A backend's own statistics, by name.
using counter_map = std::map<std::string, std::int64_t, std::less<>>;

/// Where an entry of the outer layer finds one of its compiled graphs.
struct inner_link {
  static constexpr std::uint32_t unshared = ~std::uint32_t{0};

  digest key;
  /// For each input symbol of the inner graph, its number among the outer graph's, or `unshared`.
  std::vector<std::uint32_t> symbols;
  /// Likewise for attributes, all of which are shared.
  std::vector<std::uint32_t> attributes;

  friend bool operator==(const inner_link&, const inner_link&) = default;
};

/// Plain data, so loading one runs no code.
struct cache_entry {
  /// When the entry applies, over numbered symbols; empty if always. A key has one entry for each distinct value.
  std::string guards = {};
  std::string code = {};
  std::vector<inner_link> links = {};
  /// What the compile added to the backend's counters.
  counter_map counters = {};
  std::chrono::nanoseconds compile_time = {};

  friend bool operator==(const cache_entry&, const cache_entry&) = default;
};

/// What happens to a key's entries when one with other guards arrives.
enum class keep : std::uint8_t { all, first, last };

/// Past this, `keep::all` drops the oldest, so that a lookup's cost is bounded.
inline constexpr std::size_t max_entries_per_key = 64;

/// Applies `policy`, and says whether `added` is now among `entries`. An entry with the same guards is always
/// replaced: it would have been a hit, had it been usable.
inline bool add_entry(std::vector<cache_entry>& entries, const cache_entry& added, keep policy) {
  if (policy == keep::last) entries.clear();
  std::erase_if(entries, [&](const cache_entry& old) { return old.guards == added.guards; });
  if (policy == keep::first && !entries.empty()) return false;
  if (entries.size() >= max_entries_per_key) entries.erase(entries.begin());
  entries.push_back(added);
  return true;
}

}  // namespace hoplite
