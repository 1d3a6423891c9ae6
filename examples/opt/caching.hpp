// What hoplite-opt's cache and config flags do.
#pragma once

#include <hoplite/passes/functionalize/types.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/text/module.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace opt {

/// `--mode` and each `--set NAME=VALUE`. Any function below fails if they are bad.
struct settings {
  std::string mode;
  std::vector<std::string> assignments;
};

/// What the passes say about the graph that they leave. A cache hit restores it along with the graph.
struct pass_notes {
  std::vector<hoplite::kept_copy> kept_copies;
  std::vector<hoplite::kept_write> kept_writes;
  std::vector<hoplite::node_id> in_place;
  std::vector<std::string> warnings;
};

struct cached_run {
  std::string_view outcome;  ///< hit, miss, guard_miss or bypass
  pass_notes notes;
  /// Trouble with the store, or the reason for a bypass.
  std::vector<std::string> cache_warnings;
};

/// The options of `reinplace` that the settings choose. Its `inputs` are left empty.
hoplite::reinplace_params reinplace_options(const settings& chosen);

/// For `--key`: 32 hex digits, or `bypass: REASON`.
std::string key_line(const hoplite::module& source, const settings& chosen);

/// For `--explain`: one line for each difference.
std::string explain_keys(const hoplite::module& a, const hoplite::module& b, const settings& chosen);

/// For `--cache`: leaves `source` as `run_passes` would, new nodes still unnamed. `location` is a directory or a Redis
/// URL, or empty for the default directory. `pipeline` spells all that decides what `run_passes` does beyond the module
/// and the settings. On a miss the passes see stand-ins for all names, so they must neither print nor name nodes.
cached_run run_cached(hoplite::module& source, const std::string& location, const settings& chosen,
                      std::string_view pipeline, hoplite::function_ref<pass_notes(hoplite::module&)> run_passes);

/// For `--cache-stats`.
std::string cache_stats(const std::string& location, const settings& chosen);

/// For `--cache-clear`. Fails if the store can't be cleared.
void clear_cache(const std::string& location, const settings& chosen);

}  // namespace opt
