// The bytes of an allocation that a tensor covers.
#pragma once

#include <hoplite/shape/overlap.hpp>

namespace hoplite::detail::reinplacing {

/// A layout, moved by `shift` elements. Each question's doubt falls on the side that costs a copy.
struct region {
  const tensor_type* type = nullptr;  ///< null if unknown: then it is everything
  sym shift{};

  sym offset() const { return type->offset + shift; }

  bool may_overlap(const region& other) const {
    if (type == nullptr || other.type == nullptr) return true;
    return (type == other.type && shift == other.shift && !is_empty(*type)) ||
           overlap(*type, *other.type, other.bytes_from(*this)) != truth::no;
  }

  /// Provably the same element at each index.
  bool coincides(const region& other) const {
    if (type == nullptr || other.type == nullptr) return false;
    if (type == other.type) return !type->offset.is_unknown() && provably_equal(shift, other.shift);
    return type->dtype == other.type->dtype && provably_equal(offset(), other.offset()) &&
           same_strides(*type, *other.type);
  }

  /// Provably every byte of `other`.
  bool holds(const region& other) const {
    return coincides(other) ||
           (type != nullptr && other.type != nullptr && contains(*type, *other.type, other.bytes_from(*this)));
  }

 private:
  sym bytes_from(const region& other) const {
    return shift == 0 && other.shift == 0
               ? sym()
               : shift * element_size(type->dtype) - other.shift * element_size(other.type->dtype);
  }
};

/// 0 if it is not a constant.
inline std::int64_t constant_bytes(const tensor_type* type) {
  if (type == nullptr) return 0;
  const sym bytes = byte_count(*type);
  return bytes.is_constant() ? bytes.constant() : 0;
}

}  // namespace hoplite::detail::reinplacing
