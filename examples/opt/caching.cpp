#include "caching.hpp"

#include <fstream>
#include <hoplite/cache/compile_cache.hpp>
#include <variant>

#ifdef HOPLITE_WITH_REDIS
#include <hoplite/cache/redis_store.hpp>
#endif

#include "stored_graph.hpp"

namespace opt {

struct reinplace_switches {
  bool regions = true;
  bool reorder = true;
  bool write_in_subgraphs = true;
  bool reuse_buffers = false;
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

BOOST_HANA_ADAPT_STRUCT(opt::reinplace_switches, regions, reorder, write_in_subgraphs, reuse_buffers);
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

cache_key_result key_of(const module& source, const settings& chosen, bool describe) {
  cache_key_params params{.inputs = source.inputs, .describe = describe};
  for (const auto& [name, value] : keyed_options(resolve(chosen))) params.parts["option " + name] = value_text(value);
  return cache_key(source.graph, source.ops, params);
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

/// Its code is the graph that the passes leave.
struct optimizer {
  static constexpr std::string_view name = "hoplite-opt";

  const module& source;
  function_ref<pass_notes(module&)> run_passes;

  /// The digest of this program where the system shows it, so that a rebuild with other passes misses.
  static std::string version() {
    std::ifstream program("/proc/self/exe", std::ios::binary);
    xxh3_hasher state;
    std::string chunk(std::size_t{1} << 16, '\0');
    while (program.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount() > 0) {
      state.update({chunk.data(), static_cast<std::size_t>(program.gcount())});
    }
    return to_string(state.finish());
  }

  static std::string target() { return "graph"; }

  std::string compile(const graph& anonymous, compile_context& /*context*/) const {
    module copy{source.ops, anonymous, source.inputs, source.declarations};
    const pass_notes notes = run_passes(copy);
    return encode_graph(copy.graph, notes);
  }
};

/// What the output shows and a key ignores: how arguments are spelled, the declarations of unused operators, and
/// whether the defaults are stated.
std::string form_of(const module& source, const stand_ins& names) {
  std::string form = encode_graph(names.anonymous(), {});
  for (const std::string& line : source.declarations) form.append(line) += '\n';
  const tensor_defaults& stated = source.ops.defaults();
  form += detail::concat(int{stated.dtype.has_value()}, int{stated.device.has_value()});
  return to_string(digest_of(form));
}

}  // namespace

reinplace_params reinplace_options(const settings& chosen) {
  const auto [regions, reorder, write_in_subgraphs, reuse_buffers] = resolve(chosen).reinplace;
  return {
      .regions = regions, .reorder = reorder, .write_in_subgraphs = write_in_subgraphs, .reuse_buffers = reuse_buffers};
}

std::string key_line(const module& source, const settings& chosen) {
  const cache_key_result keyed = key_of(source, chosen, false);
  return keyed.key ? to_string(*keyed.key) : "bypass: " + keyed.bypassed.value_or(bypass{}).reason;
}

std::string explain_keys(const module& a, const module& b, const settings& chosen) {
  std::string text;
  for (const std::string& line : explain(key_of(a, chosen, true), key_of(b, chosen, true))) text.append(line) += '\n';
  return text.empty() ? "the keys are the same\n" : text;
}

cached_run run_cached(module& source, const std::string& location, const settings& chosen, std::string_view pipeline,
                      function_ref<pass_notes(module&)> run_passes) {
  const option_set options = resolve(chosen);
  compile_cache cache{chosen_store(location, options)};
  const auto run_uncached = [&](const std::string& because) -> cached_run {
    if (options.cache.strict) fail_with(strict_cache_error("the cache is strict, and was bypassed: " + because));
    return {to_string(cache_outcome::bypass), run_passes(source), {"the cache was bypassed: " + because}};
  };
  const cache_key_result keyed = key_of(source, chosen, false);
  if (keyed.bypassed) return run_uncached(keyed.bypassed->reason);

  const stand_ins names(source, keyed);
  compile_request request{.key = {.inputs = source.inputs}};
  request.key.parts = {{"the graph and options", to_string(keyed.key.value_or(digest{}))},
                       {"the passes", std::string(pipeline)},
                       {"the graph's form", form_of(source, names)}};
  optimizer backend{source, run_passes};
  shape_env no_hints;
  std::string problem;
  try {
    compile_result result = cache.get_or_compile(names.anonymous(), source.ops, no_hints, backend, request);
    decoded_graph optimized = decode_graph(result.code, source.ops, names);
    source.graph = std::move(optimized.graph);
    return {to_string(result.outcome), std::move(optimized.notes), std::move(result.warnings)};
  } catch (const backend_failed& failure) {
    // A pass has refused the graph. Running it on the graph itself gives that error in the user's names.
    problem = names.own_text(failure.what());
    return {to_string(cache_outcome::bypass), run_passes(source), {"the cache was bypassed: " + problem}};
  } catch (const error& failure) {
    problem = failure.what();
  }
  return run_uncached(problem);
}

std::string cache_stats(const std::string& location, const settings& chosen) {
  const store_usage usage = chosen_store(location, resolve(chosen)).usage();
  if (!usage.warnings.empty()) fail(usage.warnings.front());
  return detail::concat("entries: ", usage.keys, "\nbytes: ", usage.bytes, '\n');
}

void clear_cache(const std::string& location, const settings& chosen) {
  const store_status status = chosen_store(location, resolve(chosen)).clear();
  if (!status.ok) fail(status.warnings.empty() ? "cannot clear the cache" : status.warnings.front());
}

}  // namespace opt
