// What follows from an operator's role.
#pragma once

#include <cstddef>

#include <hoplite/ops/op_def.hpp>

namespace hoplite::detail {

/// Whether a call holds an operator, and then the list of that operator's arguments.
constexpr bool wraps_a_call(role of) {
  return of == role::functional_v1 || of == role::functional_v2 || of == role::with_effects;
}

/// Where such a wrapper has its operator.
constexpr std::size_t callee_position(role wrapper) { return wrapper == role::with_effects ? 1 : 0; }

constexpr bool runs_a_kernel(role of) { return of == role::kernel_mutation || of == role::kernel_functional; }

}  // namespace hoplite::detail
