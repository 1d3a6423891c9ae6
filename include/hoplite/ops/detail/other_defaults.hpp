// Finds the default dtype and device that a graph was traced under, where it doesn't state them.
#pragma once

#include <algorithm>
#include <optional>

#include <hoplite/shape/tensor_defaults.hpp>
#include <hoplite/shape/type.hpp>

namespace hoplite::detail {

/// Whether two tensors, or any two in the same place of two tuples, differ in dtype or device.
inline bool differ_in_dtype_or_device(const value_type& a, const value_type& b) {
  if (a.is_tensor() && b.is_tensor())
    return a.tensor().dtype != b.tensor().dtype || a.tensor().device != b.tensor().device;
  for (std::size_t i = 0; i < std::min(a.elements().size(), b.elements().size()); ++i) {
    if (differ_in_dtype_or_device(a.elements()[i], b.elements()[i])) return true;
  }
  return false;
}

/// Fills in what `stated` leaves open, so that `infer(defaults)` has the annotation's dtype and device:
///   ones: "f64[3][1]cpu" = ones([3])    holds only under a default dtype of f64
template <class Infer>
std::optional<tensor_defaults> defaults_explaining(const value_type& annotation, const tensor_defaults& stated,
                                                   Infer&& infer) {
  const device annotated = annotation.is_tensor() ? annotation.tensor().device : device{};
  for (const bool moves : {false, true}) {
    for (const dtype floating : default_dtypes) {
      tensor_defaults other = stated;
      if (!stated.dtype && floating != dtype::f32) other.dtype = floating;
      if (!stated.device && moves && annotated != device{}) other.device = annotated;
      if (other == stated) continue;
      const value_type inferred = infer(other);
      if (!inferred.is_unknown() && !differ_in_dtype_or_device(inferred, annotation)) return other;
    }
  }
  return std::nullopt;
}

/// "the default dtype f64", for what `other` adds to `stated`.
inline std::string describe_added(const tensor_defaults& stated, const tensor_defaults& other) {
  std::string of_dtype = other.dtype != stated.dtype ? concat("the default dtype ", other.floating()) : "";
  if (other.device == stated.device) return of_dtype;
  return concat(of_dtype, of_dtype.empty() ? "" : " and ", "the default device ", other.place());
}

}  // namespace hoplite::detail
