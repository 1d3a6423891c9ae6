// Runs passes through a cache: an entry is the graph that they leave, and serves any renamed copy of their input.
#pragma once

#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/ir/graph.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

struct cached_run {
  /// Never `guard_miss`: passes are right for all sizes.
  cache_outcome outcome = cache_outcome::miss;
  pass_notes notes{};
  /// Trouble with the store, or the reason for a bypass.
  std::vector<std::string> warnings{};
};

namespace detail::caching {

/// Its code is the graph that the passes leave.
struct pass_backend {
  static constexpr std::string_view name = "hoplite's passes";

  std::string_view identity;
  function_ref<std::string(const graph&)> run;

  std::string version() const { return std::string(identity); }
  static std::string target() { return "graph"; }
  std::string compile(const graph& g, compile_context& /*context*/) const { return run(g); }
};

/// A `compile_cache`, whatever its store and hasher.
struct any_cache {
  function_ref<compile_result(const graph&, const pass_backend&, const compile_request&)> get_or_compile;
  bool strict = false;
};

/// `keyed` is the key of `g` under `key`.
HOPLITE_DECL cached_run run_through(const any_cache& cache, graph& g, const op_table& ops, std::string_view identity,
                                    function_ref<pass_notes(graph&)> passes, const cache_key_params& key,
                                    const cache_key_result& keyed);

}  // namespace detail::caching

/// Replaces `g` by what `passes(g)` would leave, with the same ids. `identity` must change whenever the passes may do
/// something else to one graph, table and `key`. On a miss they get a copy with stand-ins for all names, so they must
/// neither depend on names nor give any. A pass's error reaches the caller in the graph's own names.
template <class Store, class Hasher, std::invocable<graph&> Passes>
cached_run run_cached(compile_cache<Store, Hasher>& cache, graph& g, const op_table& ops, std::string_view identity,
                      Passes passes, const cache_key_params& key = {}) {
  auto get_or_compile = [&](const graph& given, const detail::caching::pass_backend& backend,
                            const compile_request& request) {
    shape_env no_hints;
    return cache.get_or_compile(given, ops, no_hints, backend, request);
  };
  auto run = [&](graph& given) -> pass_notes { return passes(given); };
  return detail::caching::run_through({get_or_compile, cache.params().strict}, g, ops, identity, run, key,
                                      cache_key<Hasher>(g, ops, key));
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/cache/detail/cached_passes_impl.hpp>
#endif
