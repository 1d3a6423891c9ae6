// The cached compile's side effects: counting, saving, labels and code files.
#pragma once

#include <hoplite/cache/detail/files.hpp>
#include <hoplite/cache/detail/lookup.hpp>
#include <hoplite/cache/detail/stored_facts.hpp>
#include <mutex>

namespace hoplite::detail::caching {

using layer = layer_counters cache_counters::*;
inline constexpr layer outer_layer = &cache_counters::outer;
inline constexpr layer inner_layer = &cache_counters::inner;

constexpr std::string_view name_of(layer which) { return which == outer_layer ? "outer" : "inner"; }

/// Sets `result.file`, and says whether it had to be written.
inline bool ensure_code_file(const std::string& directory, compile_result& result) {
  if (directory.empty()) return false;
  const std::string path = concat(directory, '/', digest_of(result.code));
  try {
    const descriptor file = open_file(path, O_RDONLY);
    if (file && static_cast<std::size_t>(trusted_status(file, path).st_size) == result.code.size() &&
        read_from_start(file, result.code.size(), path) == result.code) {
      result.file = path;
      return false;
    }
    make_private_directories(directory);
    replace_file(directory, path, result.code);
    result.file = path;
    return true;
  } catch (const io_error& problem) {
    result.warnings.emplace_back(problem.what());
    return false;
  }
}

template <entry_store Store>
class bookkeeper {
 public:
  bookkeeper(Store store, cache_params params) : store_(std::move(store)), params_(std::move(params)) {}

  Store& store() { return store_; }
  const cache_params& params() const { return params_; }

  cache_counters counters() const {
    const std::lock_guard lock(mutex_);
    return counters_;
  }

  void reset_counters() {
    const std::lock_guard lock(mutex_);
    counters_ = {};
  }

  void count(layer which, std::uint64_t layer_counters::*what) {
    const std::lock_guard lock(mutex_);
    ++(counters_.*which.*what);
  }

  void count_outcome(layer which, cache_outcome outcome) {
    if (outcome == cache_outcome::guard_miss) count(which, &layer_counters::guard_miss);
    count(which, outcome == cache_outcome::hit      ? &layer_counters::hit
                 : outcome == cache_outcome::bypass ? &layer_counters::bypass
                                                    : &layer_counters::miss);
  }

  /// Does for a result what is the same after a hit and after a compile.
  void hand_over(layer which, compile_result& result, const counter_map& added, shape_env* shapes) {
    if (shapes != nullptr) {
      for (const guard& each : result.guards) shapes->add_guard(each);
    }
    const bool wrote = which == inner_layer && ensure_code_file(params_.code_directory, result);
    if (wrote && result.outcome == cache_outcome::hit) count(which, &layer_counters::write_file);
    const std::lock_guard lock(mutex_);
    counters_.time_saved =
        std::chrono::nanoseconds(wrapping_sum(counters_.time_saved.count(), result.time_saved.count()));
    for (const auto& [name, amount] : added) counters_.backend[name] = wrapping_sum(counters_.backend[name], amount);
  }

  void save(layer which, const cache_entry& entry, compile_result& result) {
    const store_status status =
        store_.save(*result.key, entry, which == outer_layer ? params_.outer_policy : params_.inner_policy);
    append_all(result.warnings, status.warnings);
    count(which, status.ok ? &layer_counters::saved : &layer_counters::failed_saves);
  }

  void skip_save(layer which, std::string_view because, compile_result& result) {
    result.warnings.push_back(concat("not saved: ", because));
    count(which, &layer_counters::failed_saves);
  }

  /// Explains a miss against the label's last compile, and makes this one the last.
  void explain_miss(layer which, std::string_view label, const std::vector<key_fact>& facts, compile_result& result) {
    const digest place = digest_of(concat("label of the ", name_of(which), " layer: ", label));
    auto any = [](const cache_entry& /*entry*/) { return true; };
    const find_result last = store_.find(place, any);
    const std::vector<key_fact> earlier = last.entry ? decode_facts(last.entry->code) : std::vector<key_fact>{};
    if (!earlier.empty()) append_all(result.explanation, explain(earlier, facts));
    if (result.explanation.empty()) {
      result.explanation.push_back(earlier.empty() ? concat("nothing was compiled under the label '", label, "' before")
                                                   : "the key is unchanged, but its entry is gone");
    }
    append_all(result.warnings, store_.save(place, {.code = encode_facts(facts)}, keep::last).warnings);
  }

 private:
  /// The amounts come from the store, so they may be anything.
  static std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  }

  Store store_;
  cache_params params_;
  mutable std::mutex mutex_;
  cache_counters counters_;
};

}  // namespace hoplite::detail::caching
