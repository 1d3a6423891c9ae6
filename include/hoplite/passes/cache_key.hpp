// The key that names a compilation: equal for graphs that mean the same, whatever their names.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/support/linkage.hpp>
#include <hoplite/support/version.hpp>

namespace hoplite {

namespace detail::keying {

/// Hands `update` all the bytes of the key. The result lacks only the digest.
HOPLITE_DECL cache_key_result hash_all(const ir_index& ir, const cache_key_params& params,
                                       function_ref<void(std::string_view)> update, std::string_view release = version);

template <hasher Hasher>
cache_key_result key_by(const ir_index& ir, const cache_key_params& params) {
  Hasher state;
  auto update = [&](std::string_view bytes) { state.update(bytes); };
  cache_key_result result = hash_all(ir, params, update);
  if (!result.bypassed) result.key = state.finish();
  return result;
}

/// `key_by<xxh3_hasher>`, so that XXH3 too is compiled once.
HOPLITE_DECL cache_key_result default_key(const ir_index& ir, const cache_key_params& params);

}  // namespace detail::keying

/// Gives a key, or the reason why the graph can have none. Pass a cryptographic `Hasher` if graphs may be crafted.
template <hasher Hasher = xxh3_hasher, class G>
cache_key_result cache_key(const G& g, const op_table& ops, const cache_key_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index ir{host, ops};
    if constexpr (std::is_same_v<Hasher, xxh3_hasher>) {
      return detail::keying::default_key(ir, params);
    } else {
      return detail::keying::key_by<Hasher>(ir, params);
    }
  } else {
    return {};
  }
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/cache_key/detail/cache_key_impl.hpp>
#endif
