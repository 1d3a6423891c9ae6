// Checks that a rewritten graph does what the original does, with no kernels and none of the passes' analyses.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/verify/types.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::verifying {
HOPLITE_DECL verify_result run_trials(const ir_index& before, const ir_index& after, const verify_params& params);
}

/// Runs both graphs on fingerprints instead of numbers. It compares outputs with their strides and aliasing, final
/// inputs and attributes, and effects, and checks the types in `after`. It knows no algebra: `x + x` is not `2 * x`.
template <class Before, class After>
verify_result verify(const Before& before, const After& after, const op_table& ops, const verify_params& params = {}) {
  if constexpr (detail::require_analysable<Before>() && detail::require_analysable<After>()) {
    ir_traits<Before> before_ir{before, ops};
    ir_traits<After> after_ir{after, ops};
    const ir_index before_index{before_ir, ops};
    const ir_index after_index{after_ir, ops};
    return detail::verifying::run_trials(before_index, after_index, params);
  } else {
    return {};
  }
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/verify/detail/verify_impl.hpp>
#endif
