// Defines what passes/cache_key.hpp and its visitor only declare: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/cache_key/detail/key_search.hpp>
#include <hoplite/passes/cache_key/visitor.hpp>

namespace hoplite::detail::keying {

HOPLITE_DECL cache_key_result hash_all(const ir_index& ir, const cache_key_params& params,
                                       function_ref<void(std::string_view)> update, std::string_view release) {
  key_search search(ir, params, update, release);
  search.hash_to_end();
  return std::move(search.finish());
}

HOPLITE_DECL cache_key_result default_key(const ir_index& ir, const cache_key_params& params) {
  return key_by<xxh3_hasher>(ir, params);
}

HOPLITE_DECL std::shared_ptr<key_search> start_search(const ir_index& ir, const cache_key_params& params,
                                                      function_ref<void(std::string_view)> update) {
  return std::make_shared<key_search>(ir, params, update, version);
}

HOPLITE_DECL void hash_through(key_search& search, node_id node, const dataflow_graph& g) {
  search.hash_through(node, g);
}

HOPLITE_DECL const cache_key_result& finish_search(key_search& search) { return search.finish(); }

}  // namespace hoplite::detail::keying
