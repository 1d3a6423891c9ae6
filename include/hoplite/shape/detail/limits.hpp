// The largest tensors that text may spell and rules may infer.
#pragma once

#include <string>

#include <hoplite/shape/type.hpp>

namespace hoplite::detail {

inline constexpr std::size_t most_dimensions = 128;

/// Empty if the tensor is within the limits. A symbolic size counts as 1.
inline std::string exceeded_limit(const tensor_type& type) {
  if (type.rank() > most_dimensions) return concat("a tensor has more than ", most_dimensions, " dimensions");
  std::int64_t bytes = element_size(type.dtype);
  std::int64_t reach = type.offset.is_constant() ? type.offset.constant() : 0;
  bool overflows = __builtin_add_overflow(reach, 1, &reach);
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (!type.sizes[i].is_constant() || type.sizes[i].constant() <= 0) continue;
    std::int64_t step = type.strides[i].is_constant() ? type.strides[i].constant() : 0;
    overflows = overflows || __builtin_mul_overflow(bytes, type.sizes[i].constant(), &bytes) ||
                __builtin_mul_overflow(step, type.sizes[i].constant() - 1, &step) ||
                __builtin_add_overflow(reach, step, &reach);
  }
  overflows = overflows || __builtin_mul_overflow(reach, element_size(type.dtype), &reach);
  return overflows ? "the tensor's size in bytes overflows 64 bits" : std::string();
}

}  // namespace hoplite::detail
