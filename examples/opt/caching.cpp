#include "caching.hpp"

#include <fstream>
#include <hoplite/cache/cached_passes.hpp>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/transform.hpp>
#include <variant>

#ifdef HOPLITE_WITH_REDIS
#include <hoplite/cache/redis_store.hpp>
#endif

namespace opt {

struct reinplace_switches {
  bool regions = true;
  bool reorder = true;
  bool write_in_subgraphs = true;
  bool reuse_buffers = false;
  bool lower_peak = true;
};

struct cache_switches {
  std::int64_t max_bytes = std::int64_t{4} << 30;
  bool strict = false;
};

struct tool_options {
  reinplace_switches reinplace;
  cache_switches cache;

  static constexpr std::array unkeyed{"cache"};
};

}  // namespace opt

BOOST_HANA_ADAPT_STRUCT(opt::reinplace_switches, regions, reorder, write_in_subgraphs, reuse_buffers, lower_peak);
BOOST_HANA_ADAPT_STRUCT(opt::cache_switches, max_bytes, strict);
BOOST_HANA_ADAPT_STRUCT(opt::tool_options, reinplace, cache);

namespace opt {

using namespace hoplite;

namespace {

using option_set = joined_options<compile_options, tool_options>;

option_set resolve(const settings& chosen) {
  option_map values;
  for (const std::string& assignment : chosen.assignments) {
    auto [name, value] = parse_assignment<option_set>(assignment);
    values[name] = std::move(value);
  }
  option_set options = with_mode_or_options(option_set{}, chosen.mode, values);
  if (options.cache.max_bytes < 0) fail_with(bad_option_value("option 'cache.max_bytes' must not be negative"));
  return options;
}

cache_key_params key_params(const module& source, const option_set& options) {
  cache_key_params params{.inputs = source.inputs};
  for (const auto& [name, value] : keyed_options(options)) params.parts["option " + name] = value_text(value);
  return params;
}

cache_key_result key_of(const module& source, const settings& chosen, bool describe) {
  cache_key_params params = key_params(source, resolve(chosen));
  params.describe = describe;
  return cache_key(source.graph, source.ops, params);
}

std::string joined(const std::vector<std::string>& lines) {
  const auto ended = [](const std::string& line) { return line + '\n'; };
  return ranges::accumulate(lines | ranges::views::transform(ended), std::string());
}

/// The store that `--cache` names.
class chosen_store {
 public:
  chosen_store(const std::string& location, const option_set& options) {
    if (location.find("://") == std::string::npos) {
      store_ = disk_store({location.empty() ? default_cache_directory() : location,
                           static_cast<std::uint64_t>(options.cache.max_bytes)});
      return;
    }
#ifdef HOPLITE_WITH_REDIS
    store_ = redis_store(location);
#else
    fail("this hoplite-opt was built without hiredis, so --cache takes only a directory");
#endif
  }

  find_result find(digest key, entry_filter accept) const {
    return std::visit([&](const auto& store) { return store.find(key, accept); }, store_);
  }
  store_status save(digest key, const cache_entry& entry, keep policy) const {
    return std::visit([&](const auto& store) { return store.save(key, entry, policy); }, store_);
  }
  store_usage usage() const {
    return std::visit([](const auto& store) { return store.usage(); }, store_);
  }
  store_status clear() const {
    return std::visit([](const auto& store) { return store.clear(); }, store_);
  }

 private:
#ifdef HOPLITE_WITH_REDIS
  std::variant<disk_store, redis_store> store_;
#else
  std::variant<disk_store> store_;
#endif
};

/// The digest of this program where the system shows it, so that a rebuild with other passes misses.
std::string program_digest() {
  std::ifstream program("/proc/self/exe", std::ios::binary);
  xxh3_hasher state;
  std::string chunk(std::size_t{1} << 16, '\0');
  while (program.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount() > 0) {
    state.update({chunk.data(), static_cast<std::size_t>(program.gcount())});
  }
  return to_string(state.finish());
}

}  // namespace

reinplace_params reinplace_options(const settings& chosen) {
  const auto [regions, reorder, write_in_subgraphs, reuse_buffers, lower_peak] = resolve(chosen).reinplace;
  return {.regions = regions,
          .reorder = reorder,
          .write_in_subgraphs = write_in_subgraphs,
          .reuse_buffers = reuse_buffers,
          .lower_peak = lower_peak};
}

std::string key_line(const module& source, const settings& chosen) {
  const cache_key_result keyed = key_of(source, chosen, false);
  return keyed.key ? to_string(*keyed.key) : "bypass: " + keyed.bypassed.value_or(bypass{}).reason;
}

std::string explain_keys(const module& a, const module& b, const settings& chosen) {
  const std::vector<std::string> lines = explain(key_of(a, chosen, true), key_of(b, chosen, true));
  return lines.empty() ? "the keys are the same\n" : joined(lines);
}

cached_step run_cached_step(module& source, const std::string& location, const settings& chosen,
                            const std::string& label, function_ref<pass_notes(graph&)> pass) {
  static const std::string program = program_digest();
  const option_set options = resolve(chosen);
  compile_cache cache{chosen_store(location, options), {.strict = options.cache.strict}};
  cache_key_params key = key_params(source, options);
  // A pass may bring in an operator that the text declares and doesn't use.
  key.parts["the declarations"] = joined(source.declarations);
  cached_run done = run_cached(cache, source.graph, source.ops, program + ' ' + label, pass, key);
  return {to_string(done.outcome), std::move(done.notes), std::move(done.warnings)};
}

std::string cache_stats(const std::string& location, const settings& chosen) {
  const store_usage usage = chosen_store(location, resolve(chosen)).usage();
  if (!usage.warnings.empty()) fail(usage.warnings.front());
  return "entries: " + std::to_string(usage.keys) + "\nbytes: " + std::to_string(usage.bytes) + '\n';
}

void clear_cache(const std::string& location, const settings& chosen) {
  const store_status status = chosen_store(location, resolve(chosen)).clear();
  if (!status.ok) fail(status.warnings.empty() ? "cannot clear the cache" : status.warnings.front());
}

}  // namespace opt
