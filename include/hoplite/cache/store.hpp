// What the cache asks of a place that keeps entries.
#pragma once

#include <concepts>
#include <hoplite/cache/entry.hpp>
#include <hoplite/support/function_ref.hpp>
#include <optional>
#include <utility>

namespace hoplite {

/// Says whether an entry serves this request. It may use the store itself, so a store holds no lock while it runs.
using entry_filter = function_ref<bool(const cache_entry&)>;

struct find_result {
  std::optional<cache_entry> entry = {};
  std::vector<std::string> warnings = {};
};

struct store_status {
  /// False if the store could not do it. An entry that `keep::first` turns away is no failure.
  bool ok = true;
  std::vector<std::string> warnings = {};
};

struct store_usage {
  std::uint64_t keys = 0;
  std::uint64_t bytes = 0;
  std::vector<std::string> warnings = {};
};

/// Any thread may call any member. A store reports trouble in `warnings`, and never throws for it.
template <class S>
concept entry_store = requires(S store, digest key, const cache_entry& entry, entry_filter accept, keep policy) {
  { store.find(key, accept) } -> std::same_as<find_result>;
  { store.save(key, entry, policy) } -> std::same_as<store_status>;
  { store.usage() } -> std::same_as<store_usage>;
  { store.clear() } -> std::same_as<store_status>;
};

/// The oldest of `entries` that `accept` takes.
inline std::optional<cache_entry> first_accepted(std::vector<cache_entry> entries, entry_filter accept) {
  for (cache_entry& entry : entries) {
    if (accept(entry)) return std::move(entry);
  }
  return std::nullopt;
}

namespace detail::caching {

inline void append_all(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace detail::caching

}  // namespace hoplite
