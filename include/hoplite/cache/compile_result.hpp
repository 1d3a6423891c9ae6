// What the cached compile returns and counts.
#pragma once

#include <hoplite/cache/backend.hpp>

namespace hoplite {

enum class cache_outcome : std::uint8_t {
  hit,
  miss,        ///< the key has no usable entry
  guard_miss,  ///< it has some, and the guards of none hold
  bypass       ///< there is no key, so nothing was looked up or stored
};

constexpr std::string_view to_string(cache_outcome outcome) {
  return std::array{"hit", "miss", "guard_miss", "bypass"}[static_cast<std::size_t>(outcome)];
}

struct compile_result {
  cache_outcome outcome = cache_outcome::miss;
  /// What the backend's `compile` made, now or earlier.
  std::string code = {};
  /// A file that holds `code`, if the cache has a `code_directory` and could write there.
  std::string file = {};
  /// The code serves any call for which these hold.
  std::vector<guard> guards = {};
  /// The caller's symbols and attributes, in the positions by which the code refers to them.
  std::vector<sym> symbols = {};
  std::vector<std::string> attributes = {};
  /// The effective config, if the backend has an option struct.
  std::optional<option_map> options = {};

  std::optional<digest> key = {};
  std::optional<bypass> bypassed = {};
  std::chrono::nanoseconds time_saved = {};
  /// Why it missed: the guards that failed or, given a label, what has changed since its last compile.
  std::vector<std::string> explanation = {};
  /// Trouble with the store. It never stops a compile.
  std::vector<std::string> warnings = {};
};

namespace detail::caching {

/// What it takes to compile a program's later parts, and then save its outer entry.
template <class G>
struct unfinished_program {
  std::vector<typename lowered_program<G>::part> parts;
  compile_request request;
  std::optional<shape_env> shapes;
  std::optional<cache_entry> entry;
};

}  // namespace detail::caching

/// From a backend that lowers. The base describes the outer layer, with the guards and time saved of all parts so far.
template <class G>
struct program_result : compile_result {
  /// The parts for now, and then the later ones once `compile_later_parts` or a hit has brought them.
  std::vector<compile_result> parts = {};
  /// Set while later parts await `compile_later_parts`.
  std::optional<detail::caching::unfinished_program<G>> unfinished = {};
};

struct layer_counters {
  std::uint64_t hit = 0;
  /// Guard misses included.
  std::uint64_t miss = 0;
  std::uint64_t guard_miss = 0;
  std::uint64_t bypass = 0;
  std::uint64_t saved = 0;
  std::uint64_t failed_saves = 0;
  /// Hits that had to recreate the code's file.
  std::uint64_t write_file = 0;

  friend bool operator==(const layer_counters&, const layer_counters&) = default;
};

struct cache_counters {
  /// Keyed on captured graphs. Only a backend that lowers uses it.
  layer_counters outer;
  /// Keyed on the graphs that are compiled.
  layer_counters inner;
  std::chrono::nanoseconds time_saved = {};
  /// The backends' own, as if every hit had compiled.
  counter_map backend;
};

struct cache_params {
  keep inner_policy = keep::all;
  keep outer_policy = keep::all;
  /// Makes an error of a bypass, and of an inner miss under an outer entry, once it is counted.
  bool strict = false;
  /// If given, code is also kept here as a file, for a loader that needs one. No size bound applies.
  std::string code_directory = {};
};

class strict_cache_error : public error {
 public:
  using error::error;
};

}  // namespace hoplite
