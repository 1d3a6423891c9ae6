// The largest tensors that text may spell and rules may infer.
#pragma once

#include <optional>
#include <string>

#include <hoplite/shape/type.hpp>

namespace hoplite::detail {

inline constexpr std::size_t most_dimensions = 128;

inline constexpr std::string_view too_many_bytes = "the tensor's size in bytes overflows 64 bits";

/// The bytes from the storage's start to the end of the last element; nothing if they, or the tensor's own, overflow.
/// A size that is symbolic or 0 counts as 1, and a symbolic stride or offset as 0.
inline std::optional<std::int64_t> constant_reach(const tensor_type& type) {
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
  return overflows ? std::nullopt : std::optional(reach);
}

/// Empty if the tensor is within the limits.
inline std::string exceeded_limit(const tensor_type& type) {
  if (type.rank() > most_dimensions) return concat("a tensor has more than ", most_dimensions, " dimensions");
  return std::string(constant_reach(type) ? "" : too_many_bytes);
}

}  // namespace hoplite::detail
