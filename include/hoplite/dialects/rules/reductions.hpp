// Shape rules for reductions, scans, sorting and losses. They take `dim`, `keepdim` and `dtype` by name.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// No dimensions mean all of them, unless `empty_means_none`.
inline tensor_type reduced(reader& in, bool empty_means_none = false) {
  const tensor_type& self = in.tensor(0);
  const std::size_t position = in.find("dim");
  const axis_list axes = in.distinct_axes(position, self.rank());
  const bool all = axes.empty() && !(empty_means_none && in.given(position));
  const bool keep = in.flag(in.find("keepdim"));
  dims sizes;
  for (std::size_t i = 0; i < self.rank(); ++i) {
    if (!all && !has_axis(axes, i)) {
      sizes.push_back(self.sizes[i]);
    } else if (keep) {
      sizes.push_back(1);
    }
  }
  return fresh(self, std::move(sizes));
}

inline value_type typed(reader& in, tensor_type result, dtype fallback) {
  result.dtype = in.dtype_or(in.find("dtype"), fallback);
  return in ? std::move(result) : value_type();
}

inline value_type pair_of(const reader& in, const tensor_type& first, dtype second) {
  return in ? value_type::of_tuple({first, with_dtype(first, second)}) : value_type();
}

/// The first argument, of an operator that runs along its dimension `dim`.
inline const tensor_type& with_axis_checked(reader& in) {
  const tensor_type& self = in.tensor(0);
  in.axis(in.find("dim"), self.rank());
  return self;
}

inline tensor_type along_axis(reader& in) { return in_format(in, with_axis_checked(in), format::contiguous); }

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// Integers become int64.
inline value_type sum(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in), impl::as_sum(in.tensor(0).dtype));
}

/// Integers take the default dtype.
inline value_type mean(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in), impl::as_floating(in, in.tensor(0).dtype));
}

inline value_type reduce_same(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in), in.tensor(0).dtype);
}

inline value_type reduce_bool(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in, true), in.tensor(0).dtype == dtype::u8 ? dtype::u8 : dtype::b8);
}

inline value_type arg_reduce(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in), dtype::i64);
}

inline value_type reduce_with_indices(shape_call& call) {
  impl::reader in(call);
  return impl::pair_of(in, impl::reduced(in), dtype::i64);
}

inline value_type aminmax(shape_call& call) {
  impl::reader in(call);
  return impl::pair_of(in, impl::reduced(in), in.tensor(0).dtype);
}

/// Variances and norms, which are real.
inline value_type deviation(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::reduced(in);
  result.dtype = to_real(in.dtype_or(in.find("dtype"), result.dtype));
  return in ? std::move(result) : value_type();
}

inline value_type var_mean(shape_call& call) {
  impl::reader in(call);
  const tensor_type average = impl::reduced(in);
  return impl::pair_of(in, impl::with_dtype(average, to_real(average.dtype)), average.dtype);
}

inline value_type cumulative(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::along_axis(in), impl::as_sum(in.tensor(0).dtype));
}

inline value_type cumulative_with_indices(shape_call& call) {
  impl::reader in(call);
  return impl::pair_of(in, impl::along_axis(in), dtype::i64);
}

inline value_type softmax(shape_call& call) {
  impl::reader in(call);
  const dtype element = in.flag(in.find("half_to_float")) ? dtype::f32 : in.tensor(0).dtype;
  return impl::typed(in, impl::along_axis(in), element);
}

/// (grad_output, output, dim, input_dtype)
inline value_type softmax_backward(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::along_axis(in), in.dtype_or(3, in.tensor(0).dtype));
}

/// (self, k, dim)
inline value_type topk(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const sym count = in.size(1);
  const std::size_t axis = in.axis(2, self.rank());
  dims sizes = self.sizes;
  const sym available = sizes.empty() ? 1 : std::exchange(sizes[axis], count);
  in.require(!provably_less(count, 0) && !provably_less(available, count), "cannot take ", count, " of ", available);
  return impl::pair_of(in, impl::fresh(self, std::move(sizes)), dtype::i64);
}

inline value_type sort(shape_call& call) {
  impl::reader in(call);
  return impl::pair_of(in, impl::preserved(impl::with_axis_checked(in)), dtype::i64);
}

inline value_type argsort(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::preserved(impl::with_axis_checked(in)), dtype::i64);
}

/// (self, target, weight, reduction). Returns the loss and the total weight.
inline value_type nll_loss_forward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& target = in.tensor(1);
  const bool keeps_each = in.integer(3) == 0 && self.rank() > 1;
  if (!in.require_rank(self, 1, 4, "the input")) return {};
  dims sizes = self.sizes;
  impl::erase_at(sizes, self.rank() > 1 ? 1 : 0);
  if (self.rank() > 1 && !in.require_sizes(target.sizes, sizes, "the target")) return {};
  return value_type::of_tuple({impl::fresh(self, keeps_each ? sizes : dims()), impl::fresh(self, {})});
}

/// (grad_output, self)
inline value_type nll_loss_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(1);
  return in ? impl::fresh(self, self.sizes) : value_type();
}

inline value_type hash(shape_call& call) {
  impl::reader in(call);
  return impl::typed(in, impl::reduced(in), dtype::u64);
}

}  // namespace hoplite::rules
