// Shape rules for Fourier transforms. They take (self, dim, ...), and give the strides of PyTorch's kernels for MKL.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

inline void sort_outermost_first(const tensor_type& by, axis_list& axes, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    for (std::size_t j = i; j > 0 && hint(by.strides[axes[j]]) > hint(by.strides[axes[j - 1]]); --j)
      std::swap(axes[j], axes[j - 1]);
  }
}

/// The other dimensions lie outside, in their old order. The transformed ones lie inside, and the first `sorted` of
/// them keep their old order too.
inline tensor_type transformed(const tensor_type& self, axis_list axes, std::size_t sorted, dims sizes, dtype element) {
  axis_list order;
  for (std::size_t i = 0; i < self.rank(); ++i) {
    if (!has_axis(axes, i)) order.push_back(i);
  }
  sort_outermost_first(self, order, order.size());
  sort_outermost_first(self, axes, sorted);
  for (const std::size_t axis : axes) order.push_back(axis);
  std::reverse(order.begin(), order.end());
  dims strides = strides_in_order(sizes, order);
  return {element, self.device, std::move(sizes), std::move(strides), 0};
}

/// A PyTorch without MKL always gives a contiguous result, and only an annotation can tell which one traced the graph.
inline value_type unless_traced_without_mkl(const reader& in, const tensor_type& result) {
  return in.annotation() && is_contiguous(*in.annotation()) && !is_contiguous(result) ? value_type() : result;
}

inline axis_list transformed_axes(reader& in, const tensor_type& self) {
  axis_list axes = in.distinct_axes(1, self.rank());
  in.require(self.rank() > 0 && !axes.empty(), "there is no dimension to transform");
  return axes;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type fft_c2c(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (in.sizes(1).empty()) return in ? impl::preserved(self) : value_type();
  const impl::axis_list axes = impl::transformed_axes(in, self);
  if (!in) return {};
  return impl::unless_traced_without_mkl(in, impl::transformed(self, axes, axes.size(), self.sizes, self.dtype));
}

inline value_type fft_r2c(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const impl::axis_list axes = impl::transformed_axes(in, self);
  const bool halves = in.flag("onesided");
  if (!in) return {};
  dims sizes = self.sizes;
  if (halves) sizes[axes.back()] = floor_div(sizes[axes.back()], 2) + 1;
  return impl::unless_traced_without_mkl(in,
                                         impl::transformed(self, axes, axes.size() - 1, sizes, to_complex(self.dtype)));
}

/// A complex transform of all dimensions but the last, and then a real one.
inline value_type fft_c2r(shape_call& call) {
  impl::reader in(call);
  tensor_type self = in.tensor(0);
  impl::axis_list axes = impl::transformed_axes(in, self);
  const sym length = in.size(3);
  if (!in) return {};
  const std::size_t last = axes.back();
  axes.pop_back();
  if (!axes.empty()) self = impl::transformed(self, axes, axes.size(), self.sizes, self.dtype);
  dims sizes = self.sizes;
  sizes[last] = length;
  return impl::unless_traced_without_mkl(in, impl::transformed(self, {last}, 0, sizes, to_real(self.dtype)));
}

}  // namespace hoplite::rules
