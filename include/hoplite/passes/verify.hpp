// Checks that a rewritten graph does what the original does, with no kernels and none of the passes' analyses.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/detail/verify/trials.hpp>
#include <hoplite/passes/verify_types.hpp>

namespace hoplite {

/// Runs both graphs on fingerprints instead of numbers. It compares outputs with their strides and aliasing, final
/// inputs and attributes, and effects, and checks the types in `after`. It knows no algebra: `x + x` is not `2 * x`.
template <class Before, class After>
verify_result verify(const Before& before, const After& after, const op_table& ops, const verify_params& params = {}) {
  if constexpr (detail::require_analysable<Before>() && detail::require_analysable<After>()) {
    ir_traits<Before> before_ir{before, ops};
    ir_traits<After> after_ir{after, ops};
    const ir_index before_index{before_ir, ops};
    const ir_index after_index{after_ir, ops};
    const detail::verifying::twin_families families(ops);
    return detail::verifying::trials(before_index, after_index, families, params).run();
  } else {
    return {};
  }
}

}  // namespace hoplite
