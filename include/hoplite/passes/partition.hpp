// Splits a joint forward and backward graph where the fewest bytes must be saved between the two.
#pragma once

#include <hoplite/passes/detail/partition_halves.hpp>
#include <hoplite/passes/partition_types.hpp>

namespace hoplite {

/// The backward graph may run views, element-wise operators and factories again, and never anything else.
/// The joint graph must be pure, except that it may end by writing to its inputs. It is left as it is.
template <class G>
partition_result partition(const G& joint, const op_table& ops, const partition_params& params) {
  partition_result result;
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> ir{joint, ops};
    const ir_index index{ir, ops};
    const detail::partitioning::split_plan plan{index, params};
    detail::partitioning::halves{index, plan, result}.write();
  }
  return result;
}

}  // namespace hoplite
