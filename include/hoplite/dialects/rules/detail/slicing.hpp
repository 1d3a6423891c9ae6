// The arithmetic that view rules share.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// An index that counts from the end if it is negative.
inline sym from_start(const sym& index, const sym& size) {
  if (provably_less_equal(0, index)) return index;
  return provably_less(index, 0) ? index + size : index + sym_lt(index, 0) * size;
}

/// A bound of a slice, brought into [0, size].
inline sym slice_bound(const sym& index, const sym& size) {
  if (index == 0 || index == interval::highest) return index == 0 ? index : size;
  if (provably_less_equal(0, index)) return min(index, size);
  if (provably_less(index, 0)) return index == interval::lowest ? sym() : max(index + size, 0);
  return min(max(from_start(index, size), 0), size);
}

inline tensor_type narrowed(tensor_type type, std::size_t axis, const sym& start, sym length) {
  type.offset += start * type.strides[axis];
  type.sizes[axis] = std::move(length);
  return type;
}

inline tensor_type sliced(const tensor_type& type, std::size_t axis, const sym& from, const sym& to, const sym& step) {
  const sym start = slice_bound(from, type.sizes[axis]);
  const sym span = max(slice_bound(to, type.sizes[axis]) - start, 0);
  tensor_type result = narrowed(type, axis, start, step == 1 ? span : floor_div(span - 1, step) + 1);
  // A huge step picks at most one element, and its stride could overflow.
  if (!is_unit(result.sizes[axis]) || bounds(step).low < std::int64_t{1} << 31U) result.strides[axis] *= step;
  return result;
}

inline tensor_type permuted(const tensor_type& type, const axis_list& order) {
  tensor_type result{type.dtype, type.device, {}, {}, type.offset};
  for (const std::size_t i : order) {
    result.sizes.push_back(type.sizes[i]);
    result.strides.push_back(type.strides[i]);
  }
  return result;
}

inline tensor_type swapped(tensor_type type, std::size_t a, std::size_t b) {
  if (a != b) {
    std::swap(type.sizes[a], type.sizes[b]);
    std::swap(type.strides[a], type.strides[b]);
  }
  return type;
}

inline tensor_type real_parts(tensor_type complex) {
  complex.dtype = to_real(complex.dtype);
  for (sym& stride : complex.strides) stride *= 2;
  complex.offset *= 2;
  return complex;
}

/// The stride of a dimension that is stretched if its size is 1. An annotation shows which way PyTorch's guard went.
inline sym undecided_stride(const reader& in, const sym& size, const sym& stride, std::size_t axis) {
  if (is_unit(size)) return 0;
  const tensor_type* traced = in.annotation();
  if (traced && axis < traced->rank() && (traced->strides[axis] == 0 || traced->strides[axis] == stride))
    return traced->strides[axis];
  return stride * sym_ne(size, 1);
}

/// In `sizes`, -1 keeps a dimension.
inline value_type expanded(reader& in, const tensor_type& self, dims sizes) {
  if (!in.require(sizes.size() >= self.rank(), "the sizes ", self.sizes, " don't expand to ", sizes)) return {};
  const std::size_t missing = sizes.size() - self.rank();
  dims strides(sizes.size(), 0);
  for (std::size_t i = sizes.size(); i-- > 0;) {
    if (i >= missing && sizes[i] == -1) sizes[i] = self.sizes[i - missing];
    in.require(!provably_less(sizes[i], 0), "the sizes ", self.sizes, " don't expand to ", sizes);
    if (i < missing) {
      if (sizes[i] == 1 && self.rank() > 0) strides[i] = sizes[i + 1] * strides[i + 1];
      continue;
    }
    const sym& size = self.sizes[i - missing];
    if (!provably_different(size, sizes[i]) && (size != 1 || sizes[i] == 1)) {
      strides[i] = self.strides[i - missing];
      if (size != sizes[i] && may_be_one(size)) strides[i] = undecided_stride(in, size, strides[i], i);
    } else {
      in.require(may_be_one(size), "the sizes ", self.sizes, " don't expand to ", sizes);
    }
  }
  if (!in) return {};
  return tensor_type{self.dtype, self.device, std::move(sizes), std::move(strides), self.offset};
}

/// Consecutive parts with these lengths.
inline value_type parts(const tensor_type& self, std::size_t axis, const dims& lengths) {
  std::vector<value_type> views;
  views.reserve(lengths.size());
  sym start;
  for (const sym& length : lengths) {
    views.emplace_back(narrowed(self, axis, start, length));
    start += length;
  }
  return value_type::of_tuple(std::move(views));
}

/// How many results a call has. A symbolic count was fixed by a guard, which only the call's earlier type records.
inline std::size_t result_count(reader& in, const shape_call& call, const sym& count) {
  constexpr std::int64_t most = 1 << 20;
  if (count.is_constant() && count.constant() <= most)
    return static_cast<std::size_t>(std::max<std::int64_t>(count.constant(), 0));
  if (call.previous && call.previous->is_tuple()) {
    const std::size_t before = call.previous->elements().size();
    if (!provably_different(count, static_cast<std::int64_t>(before))) return before;
  }
  in.give_up();
  return 0;
}

/// Parts of `length`, and a last one with the rest.
inline value_type even_parts(reader& in, const shape_call& call, const tensor_type& self, std::size_t axis,
                             const sym& length, const sym& count) {
  dims lengths(result_count(in, call, count), length);
  if (!in || lengths.empty()) return {};
  lengths.back() = self.sizes[axis] - length * static_cast<std::int64_t>(lengths.size() - 1);
  return parts(self, axis, lengths);
}

}  // namespace hoplite::detail::inferring
