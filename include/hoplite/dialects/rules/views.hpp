// Shape rules for views that pick, reorder or reinterpret elements.
#pragma once

#include <hoplite/dialects/rules/detail/slicing.hpp>
#include <hoplite/dialects/rules/splits.hpp>

namespace hoplite::rules {

/// (self, dim, index)
inline value_type select(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.real_axis(1, self.rank());
  const sym index = in.size(2);
  if (!in) return {};
  const sym& size = self.sizes[axis];
  if (size == 0 || provably_less(index, -size) || provably_less_equal(size, index)) {
    return in.refuse("index ", index, " is out of range for dimension ", axis, " of ", self.sizes);
  }
  tensor_type result = impl::narrowed(self, axis, impl::from_start(index, size), 1);
  impl::erase_axis(result, axis);
  return result;
}

/// (self, dim, start, end, step)
inline value_type slice(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.real_axis(1, self.rank());
  const sym start = in.size_or(2, 0);
  const sym end = in.size_or(3, interval::highest);
  const sym step = in.size_or(4, 1);
  if (!in.require(!provably_less_equal(step, 0), "the step must be positive, not ", step)) return {};
  return impl::sliced(self, axis, start, end, step);
}

/// (self, dim, start, length)
inline value_type narrow(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.real_axis(1, self.rank());
  const sym given = in.size(2);
  const sym length = in.size(3);
  if (!in) return {};
  const sym start = impl::from_start(given, self.sizes[axis]);
  if (provably_less(start, 0) || provably_less(length, 0) || provably_less(self.sizes[axis] - start, length)) {
    return in.refuse(length, " elements from ", given, " don't fit dimension ", axis, " of ", self.sizes);
  }
  return impl::narrowed(self, axis, start, length);
}

/// (self, offset, dim1, dim2)
inline value_type diagonal(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const sym shift = in.size(1);
  const std::size_t row = in.axis(2, result.rank());
  const std::size_t column = in.axis(3, result.rank());
  if (!in.require(row != column, "a diagonal needs two different dimensions")) return {};
  const sym down = max(-shift, 0);
  const sym right = max(shift, 0);
  sym length = max(min(result.sizes[row] - down, result.sizes[column] - right), 0);
  sym stride = result.strides[row] + result.strides[column];
  if (length != 0) result.offset += down * result.strides[row] + right * result.strides[column];
  impl::erase_axis(result, std::max(row, column));
  impl::erase_axis(result, std::min(row, column));
  impl::insert_axis(result, result.rank(), std::move(length), std::move(stride));
  return result;
}

/// (self, dimension, size, step)
inline value_type unfold(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const std::size_t rank = result.rank();
  const std::size_t axis = in.axis(1, rank);
  const sym window = in.size(2);
  const sym step = in.size(3);
  const sym size = rank == 0 ? 1 : result.sizes[axis];
  in.require(!provably_less_equal(step, 0), "the step must be positive, not ", step);
  in.require(!provably_less(window, 0) && !provably_less(size, window), "a window of ", window, " doesn't fit ", size);
  if (!in) return {};
  impl::insert_axis(result, rank, window, rank == 0 ? 1 : result.strides[axis]);
  if (rank > 0) {
    result.sizes[axis] = floor_div(size - window, step) + 1;
    result.strides[axis] *= step;
  }
  return result;
}

/// (self, size, stride, storage_offset)
inline value_type as_strided(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  tensor_type result{self.dtype, self.device, in.extents(1), in.sizes(2), in.size_or(3, self.offset)};
  in.require(result.rank() == result.strides.size(), "the sizes ", result.sizes, " and strides ", result.strides,
             " differ in length");
  for (const sym& stride : result.strides) in.require(!provably_less(stride, 0), "the stride ", stride, " is negative");
  in.require(!provably_less(result.offset, 0), "the offset ", result.offset, " is negative");
  return in ? std::move(result) : value_type();
}

inline value_type expand(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::expanded(in, self, in.sizes(1));
}

inline value_type expand_as(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::expanded(in, self, in.tensor(1).sizes);
}

/// (a, shape, broadcast_dimensions)
inline value_type broadcast_in_dim(shape_call& call) {
  impl::reader in(call);
  tensor_type spread = in.tensor(0);
  dims sizes = in.extents(1);
  const impl::axis_list kept = in.distinct_axes(2, sizes.size());
  in.require(kept.size() == spread.rank() && kept.size() <= sizes.size() && std::is_sorted(kept.begin(), kept.end()),
             "each dimension needs one place, in rising order");
  for (std::size_t i = 0; in && i < sizes.size(); ++i) {
    if (!impl::has_axis(kept, i)) impl::insert_axis(spread, i, 1, 0);
  }
  return impl::expanded(in, spread, std::move(sizes));
}

inline value_type permute(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const impl::axis_list order = in.distinct_axes(1, self.rank());
  if (!in.require(order.size() == self.rank(), order.size(), " dimensions are given for rank ", self.rank())) return {};
  return impl::permuted(self, order);
}

inline value_type transpose(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t first = in.axis(1, self.rank());
  const std::size_t second = in.axis(2, self.rank());
  return in ? impl::swapped(self, first, second) : value_type();
}

inline value_type t(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require_rank(self, 0, 2, "the tensor")) return {};
  return impl::swapped(self, 0, self.rank() / 2);
}

inline value_type numpy_t(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? impl::permuted(self, impl::row_major_order(self.rank())) : value_type();
}

inline value_type matrix_transpose(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require(self.rank() != 1, "a vector is no matrix")) return {};
  return self.rank() == 0 ? self : impl::swapped(self, self.rank() - 2, self.rank() - 1);
}

/// (self, source, destination)
inline value_type movedim(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const impl::axis_list from = in.distinct_axes(1, self.rank());
  const impl::axis_list to = in.distinct_axes(2, self.rank());
  if (!in.require(from.size() == to.size(), "sources and destinations differ in number")) return {};
  impl::axis_list order;
  for (std::size_t i = 0, unmoved = 0; i < self.rank(); ++i) {
    const auto place = static_cast<std::size_t>(std::find(to.begin(), to.end(), i) - to.begin());
    while (impl::has_axis(from, unmoved)) ++unmoved;
    order.push_back(place < to.size() ? from[place] : unmoved++);
  }
  return impl::permuted(self, order);
}

/// (self), (self, dim) or (self, dims). A size that may be 1 leaves the rank open, unless the annotation shows
/// that it stays.
inline value_type squeeze(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const impl::axis_list chosen =
      in.given(1) ? in.distinct_axes(1, result.rank()) : impl::row_major_order(result.rank());
  bool undecided = false;
  for (std::size_t i = result.rank(); i-- > 0;) {
    if (!impl::has_axis(chosen, i)) continue;
    undecided = undecided || equal(result.sizes[i], 1) == truth::maybe;
    if (result.sizes[i] == 1) impl::erase_axis(result, i);
  }
  if (undecided && (!in.annotation() || in.annotation()->rank() != result.rank())) return {};
  return in ? std::move(result) : value_type();
}

inline value_type unsqueeze(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const std::size_t axis = in.axis(1, result.rank() + 1);
  if (!in) return {};
  impl::insert_axis(result, axis, 1, axis < result.rank() ? result.sizes[axis] * result.strides[axis] : 1);
  return result;
}

inline value_type view_dtype(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const std::int64_t before = element_size(result.dtype);
  result.dtype = in.dtype_or(1, result.dtype);
  const std::int64_t after = element_size(result.dtype);
  if (before == after) return in ? std::move(result) : value_type();
  in.require(result.rank() > 0 && !provably_different(result.strides.back(), 1),
             "elements of another size need a last dimension with stride 1");
  if (!in) return {};
  const auto rescale = [&](sym& count) {
    in.require(!provably_different(mod(count * before, after), 0), count, " elements are no whole number of ",
               result.dtype);
    count = floor_div(count * before, after);
  };
  rescale(result.sizes.back());
  rescale(result.offset);
  for (std::size_t i = 0; i + 1 < result.rank(); ++i) rescale(result.strides[i]);
  return in ? std::move(result) : value_type();
}

inline value_type view_as_real(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require(is_complex(self.dtype), self.dtype, " is not complex")) return {};
  tensor_type result = impl::real_parts(self);
  impl::insert_axis(result, result.rank(), 2, 1);
  return result;
}

inline value_type view_as_complex(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  in.require(to_real(to_complex(result.dtype)) == result.dtype, result.dtype, " has no complex type");
  in.require(
      result.rank() > 0 && !provably_different(result.sizes.back(), 2) && !provably_different(result.strides.back(), 1),
      "the last dimension needs size 2 and stride 1");
  if (!in) return {};
  result.dtype = to_complex(result.dtype);
  impl::erase_axis(result, result.rank() - 1);
  const auto halve = [&](sym& count, bool matters) {
    in.require(!matters || !provably_different(mod(count, 2), 0), "the stride or offset ", count, " is odd");
    count = floor_div(count, 2);
  };
  halve(result.offset, true);
  for (std::size_t i = 0; i < result.rank(); ++i) halve(result.strides[i], result.sizes[i] != 1);
  return in ? std::move(result) : value_type();
}

inline value_type real(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in) return {};
  return is_complex(self.dtype) ? impl::real_parts(self) : self;
}

inline value_type imag(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require(is_complex(self.dtype), self.dtype, " is not complex")) return {};
  tensor_type result = impl::real_parts(self);
  result.offset += 1;
  return result;
}

}  // namespace hoplite::rules
