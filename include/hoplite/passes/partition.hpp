// Splits a joint forward and backward graph where the fewest bytes must be saved between the two.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/partition/types.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::partitioning {
HOPLITE_DECL void split(const ir_index& joint, const partition_params& params, partition_result& result);
}

/// The backward graph may run views, element-wise operators and factories again, and never anything else.
/// The joint graph must be pure, except that it may end by writing to its inputs. It is left as it is.
template <class G>
partition_result partition(const G& joint, const op_table& ops, const partition_params& params) {
  partition_result result;
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> ir{joint, ops};
    const ir_index index{ir, ops};
    detail::partitioning::split(index, params, result);
  }
  return result;
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/partition/detail/partition_impl.hpp>
#endif
