// What hoplite-opt's cache and config flags do. Any function here fails if the settings are bad.
#pragma once

#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/text/module.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "options.hpp"

namespace opt {

/// As `hoplite::cached_run`, which only the unit that includes the cache knows.
struct cached_step {
  std::string_view outcome;
  hoplite::pass_notes notes;
  std::vector<std::string> warnings;
};

/// The options of `reinplace` that the settings choose. Its `inputs` are left empty.
hoplite::reinplace_params reinplace_options(const settings& chosen);

/// For `--key`: 32 hex digits, or `bypass: REASON`.
std::string key_line(const hoplite::module& source, const settings& chosen);

/// For `--explain`: one line for each difference.
std::string explain_keys(const hoplite::module& a, const hoplite::module& b, const settings& chosen);

/// For `--cache`. `location` is a directory or a Redis URL, or empty for the default directory. `label` spells all that
/// decides what `pass` does beyond the module and the settings.
cached_step run_cached_step(hoplite::module& source, const std::string& location, const settings& chosen,
                            const std::string& label, hoplite::function_ref<hoplite::pass_notes(hoplite::graph&)> pass);

/// For `--cache-stats`.
std::string cache_stats(const std::string& location, const settings& chosen);

/// For `--cache-clear`. Fails if the store can't be cleared.
void clear_cache(const std::string& location, const settings& chosen);

}  // namespace opt
