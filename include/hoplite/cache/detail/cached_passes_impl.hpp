// Defines what cache/cached_passes.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/cache/cached_passes.hpp>
#include <hoplite/cache/detail/stored_graph/graph_reader.hpp>
#include <hoplite/cache/detail/stored_graph/graph_writer.hpp>

namespace hoplite::detail::caching {

/// A key covers only the operators that a graph uses. But passes bring in others, and an entry names all by id.
inline std::string table_listing(const op_table& ops) {
  byte_writer out;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const op_def& def = ops[op_id{i}].def;
    out.text(def.schema);
    out.number(static_cast<std::uint64_t>(def.version));
  }
  out.number(ops.defaults().dtype.has_value());
  out.number(ops.defaults().device.has_value());
  return std::move(out.bytes);
}

HOPLITE_DECL cached_run run_through(const any_cache& cache, graph& g, const op_table& ops, std::string_view identity,
                                    function_ref<pass_notes(graph&)> passes, const cache_key_params& key,
                                    const cache_key_result& keyed) {
  const auto run_uncached = [&](const std::string& because) {
    return cached_run{cache_outcome::bypass, passes(g), {"the cache was bypassed: " + because}};
  };
  compile_request request{.key = key};
  if (keyed.bypassed) {
    // The cache counts the bypass, and refuses it if it is strict.
    auto nothing = [](const graph& /*given*/) { return std::string(); };
    cache.get_or_compile(g, {identity, nothing}, request);
    return run_uncached(keyed.bypassed->reason);
  }

  const stand_ins names(g, ops, keyed);
  // The result keeps what a key ignores: ids, and how arguments are spelled.
  add_part(request.key, "the graph's form", graph_writer().write(names.anonymous(), {}));
  add_part(request.key, "the operator table", table_listing(ops));
  auto run_on_copy = [&](const graph& anonymous) {
    graph copy = anonymous;
    const pass_notes notes = passes(copy);
    return graph_writer().write(copy, notes);
  };
  compile_result result;
  try {
    result = cache.get_or_compile(names.anonymous(), {identity, run_on_copy}, request);
  } catch (const backend_failed& failure) {
    // A pass has refused the graph. Running it on the graph itself gives that error in the caller's names.
    return run_uncached(names.own_text(failure.what()));
  }
  try {
    decoded_graph stored = graph_reader(result.code, ops, names).read();
    g = std::move(stored.graph);
    return {result.outcome, std::move(stored.notes), std::move(result.warnings)};
  } catch (const error& failure) {
    if (cache.strict) fail_with(strict_cache_error(concat("the cache is strict, and was bypassed: ", failure.what())));
    return run_uncached(failure.what());
  }
}

}  // namespace hoplite::detail::caching
