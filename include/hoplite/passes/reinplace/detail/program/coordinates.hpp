// Says which elements of its base a view names, as the layout that it would have if the base were row-major.
#pragma once

#include <optional>

#include <hoplite/passes/reinplace/tensor_program.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::bufferizing {

/// Only tensors in one buffer are ever weighed against each other, so all count in bytes.
inline tensor_type row_major(dims sizes) { return contiguous(dtype::u8, std::move(sizes)); }

inline tensor_type part_of(const tensor_type& whole, const tensor_program::box& part) {
  const std::size_t rank = whole.rank();
  if (part.offsets.size() != rank || part.sizes.size() != rank || part.strides.size() != rank)
    fail("a box in a tensor with ", rank, " dimensions needs as many offsets, sizes and strides");
  tensor_type view{.dtype = whole.dtype, .offset = whole.offset};
  for (std::size_t dim = 0; dim < rank; ++dim) {
    view.offset += part.offsets[dim] * whole.strides[dim];
    if (std::find(part.dropped.begin(), part.dropped.end(), dim) != part.dropped.end()) {
      if (part.sizes[dim] != 1) fail("a box can't drop dimension ", dim, ", whose size is ", part.sizes[dim]);
      continue;
    }
    view.sizes.push_back(part.sizes[dim]);
    view.strides.push_back(part.strides[dim] * whole.strides[dim]);
  }
  return view;
}

/// None if no strides are known to lead through the elements in their order.
inline std::optional<tensor_type> reshaped(const tensor_type& from, const dims& sizes) {
  tensor_type to = row_major(sizes);
  to.offset = from.offset;
  if (is_contiguous(from)) return to;
  // From the last dimension on, each takes the next factor of a run of dimensions that step as one.
  std::size_t unused = from.rank();
  sym left = 1;
  sym stride = 1;
  for (std::size_t dim = sizes.size(); dim-- > 0;) {
    const sym& size = sizes[dim];
    const auto divides = [&] { return size == left || (size.is_constant() && size != 0 && mod(left, size) == 0); };
    while (!divides()) {
      if (unused-- == 0) return std::nullopt;
      if (from.sizes[unused] == 1) continue;
      if (left == 1) stride = from.strides[unused];
      if (!provably_equal(from.strides[unused], stride * left)) return std::nullopt;
      left *= from.sizes[unused];
    }
    to.strides[dim] = stride;
    stride *= size;
    left = size == left ? sym(1) : floor_div(left, size);
  }
  return to;
}

/// Whether a tensor with as many elements as `known` and these sizes, of which one may be unknown, has `known`'s.
inline bool has_sizes_of(const tensor_type& known, const dims& sizes) {
  if (known.rank() != sizes.size()) return false;
  if (known.sizes == sizes) return true;
  std::size_t open = 0;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    if (sizes[dim].is_unknown() ? ++open > 1 : sizes[dim] != known.sizes[dim] || sizes[dim] == 0) return false;
  }
  return true;
}

}  // namespace hoplite::detail::bufferizing
