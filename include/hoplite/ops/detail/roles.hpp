// What follows from an operator's role.
#pragma once

#include <cstddef>

#include <hoplite/ops/op_def.hpp>
#include <hoplite/ops/schema.hpp>

namespace hoplite::detail {

/// Whether a call holds an operator, and then the list of that operator's arguments.
constexpr bool wraps_a_call(role of) {
  return of == role::functional_v1 || of == role::functional_v2 || of == role::with_effects;
}

/// Where such a wrapper has its operator.
constexpr std::size_t callee_position(role wrapper) { return wrapper == role::with_effects ? 1 : 0; }

constexpr bool runs_a_kernel(role of) { return of == role::kernel_mutation || of == role::kernel_functional; }

/// Whether the schema has the parameters that passes read and fill in, by position or by name, without looking first.
constexpr bool fits_role(role wanted, const parsed_schema& schema) {
  const std::size_t count = schema.parameters.size();
  switch (wanted) {
    case role::none:
    case role::synchronize: break;
    case role::attribute:
    case role::clone:
    case role::alias:
    case role::empty_like:
    case role::storage_offset:
    case role::view_as_real:
    case role::view_as_complex: return count >= 1;
    case role::getitem:
    case role::copy:
    case role::copy_into:
    case role::permute:
    case role::view:
    case role::view_dtype:
    case role::size:
    case role::stride:
    case role::switch_stream:
    case role::record_event:
    case role::wait_event:
    case role::wait_stream:
    case role::functional_v1: return count >= 2;
    case role::new_empty_strided:
    case role::functional_v2:
    case role::with_effects: return count >= 3;
    case role::slice:
    case role::as_strided: return count >= 4;
    case role::empty_strided: return count >= 4 && schema.has("dtype") && schema.has("device");
    case role::kernel_mutation: return schema.has("kwargs") && schema.has("writes");
    case role::kernel_functional: return schema.has("kwargs") && schema.has("tensors_to_clone");
  }
  return true;
}

}  // namespace hoplite::detail
