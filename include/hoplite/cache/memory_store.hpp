// Entries that last as long as the process.
#pragma once

#include <hoplite/cache/store.hpp>
#include <limits>
#include <list>
#include <memory>
#include <mutex>

namespace hoplite {

/// Copies share their entries. Past `max_bytes` of code and guards, the least recently used keys go.
class memory_store {
 public:
  explicit memory_store(std::uint64_t max_bytes = std::numeric_limits<std::uint64_t>::max()) : max_bytes_(max_bytes) {}

  find_result find(digest key, entry_filter accept) const { return {first_accepted(entries_of(key), accept)}; }

  store_status save(digest key, const cache_entry& entry, keep policy) const {
    if (bytes_of(entry) > max_bytes_) return {false, {"the entry is larger than the whole memory cache"}};
    const std::lock_guard lock(state_->mutex);
    auto& [mutex, by_age, by_key, bytes] = *state_;
    const auto [place, is_new] = by_key.try_emplace(key);
    if (is_new) place->second = by_age.insert(by_age.end(), {key, {}});
    by_age.splice(by_age.end(), by_age, place->second);
    std::vector<cache_entry>& entries = place->second->second;
    for (const cache_entry& each : entries) bytes -= bytes_of(each);
    add_entry(entries, entry, policy);
    for (const cache_entry& each : entries) bytes += bytes_of(each);
    while (bytes > max_bytes_) drop_oldest_entry();
    return {};
  }

  store_usage usage() const {
    const std::lock_guard lock(state_->mutex);
    return {state_->by_key.size(), state_->bytes};
  }

  store_status clear() const {
    const std::lock_guard lock(state_->mutex);
    while (!state_->by_age.empty()) drop_oldest_entry();
    return {};
  }

 private:
  using record_list = std::list<std::pair<digest, std::vector<cache_entry>>>;

  struct state {
    std::mutex mutex;
    record_list by_age;
    std::map<digest, record_list::iterator> by_key;
    std::uint64_t bytes = 0;
  };

  static std::uint64_t bytes_of(const cache_entry& entry) { return entry.code.size() + entry.guards.size(); }

  std::vector<cache_entry> entries_of(digest key) const {
    const std::lock_guard lock(state_->mutex);
    const auto place = state_->by_key.find(key);
    if (place == state_->by_key.end()) return {};
    state_->by_age.splice(state_->by_age.end(), state_->by_age, place->second);
    return place->second->second;
  }

  void drop_oldest_entry() const {
    auto& [key, entries] = state_->by_age.front();
    state_->bytes -= bytes_of(entries.front());
    entries.erase(entries.begin());
    if (!entries.empty()) return;
    state_->by_key.erase(key);
    state_->by_age.pop_front();
  }

  std::uint64_t max_bytes_;
  std::shared_ptr<state> state_ = std::make_shared<state>();
};

}  // namespace hoplite
