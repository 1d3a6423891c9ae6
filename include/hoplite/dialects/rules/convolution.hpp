// Shape rules for convolution, pooling and resampling. They take their settings by name.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// One value for each spatial dimension, from a setting that may give one for all, or none.
inline dims setting(reader& in, std::string_view name, std::size_t count, dims fallback, std::int64_t least) {
  dims values = in.sizes(in.find(name));
  if (values.empty()) values = std::move(fallback);
  if (values.size() == 1) values = dims(count, values[0]);
  for (const sym& value : values) in.require(!provably_less(value, least), "'", name, "' must be at least ", least);
  return in.require(values.size() == count, "'", name, "' needs ", count, " values") ? values : dims(count, 1);
}

/// Kernels run a batch of sequences as images of height 1.
inline bool suggests_channels_last_as_image(const tensor_type& batch) {
  if (batch.rank() != 3) return suggests_channels_last(batch);
  tensor_type image = batch;
  insert_axis(image, 2, 1, batch.sizes[2] * batch.strides[2]);
  return suggests_channels_last(image);
}

/// Whether oneDNN runs a 3-d convolution on the CPU. It can depend on the instruction set and the number of threads.
inline truth runs_in_onednn(reader& in, const tensor_type& input, const tensor_type& weight, bool transposed) {
  const dims stride = setting(in, "stride", 3, {1}, 1);
  const dims dilation = setting(in, "dilation", 3, {1}, 1);
  const dims extra = transposed ? setting(in, "output_padding", 3, {0}, 0) : dims(3, 0);
  sym supported = 1;
  sym on_any_thread_count = sym_or(sym_le(16, input.sizes[0]), sym_ne(weight.sizes[3] * weight.sizes[4], 1));
  for (std::size_t i = 0; i < 3; ++i) {
    supported = sym_and(supported, sym_lt(extra[i], stride[i]));
    on_any_thread_count = sym_or(on_any_thread_count, sym_ne(stride[i] * dilation[i], 1));
  }
  if (supported == 0 || widened(input.dtype) != dtype::f32) return truth::no;
  if (input.dtype != dtype::f32) return truth::maybe;
  const sym has_several = sym_or(sym_lt(1, in.size(in.find("groups"))), sym_lt(1, input.sizes[0]));
  const sym is_wide = sym_and(sym_lt(3, weight.sizes[3]), sym_lt(3, weight.sizes[4]));
  const sym worthwhile = sym_or(sym_or(has_several, is_wide), sym_lt(20480, element_count(part_of(input.sizes, 0, 4))));
  if (worthwhile == 0) return truth::no;
  return supported == 1 && worthwhile == 1 && on_any_thread_count == 1 ? truth::yes : truth::maybe;
}

/// Convolution keeps channels last if either operand has that layout and the kernel that PyTorch picks supports it.
/// Where that kernel is not known, the reader gives up.
inline bool convolves_channels_last(reader& in, const tensor_type& input, const tensor_type& weight, bool transposed) {
  if (input.rank() != weight.rank() || is_empty(input) || input.device.kind == device_kind::meta) return false;
  const bool input_is_copied = input.rank() == 3 && !is_contiguous(input);
  if ((input_is_copied || !suggests_channels_last_as_image(input)) && !suggests_channels_last_as_image(weight))
    return false;
  if (input.device.kind != device_kind::cpu) return input.dtype != dtype::f64;
  const truth supported = input.rank() == 5 ? runs_in_onednn(in, input, weight, transposed) : truth::yes;
  if (supported == truth::maybe) in.give_up();
  return supported == truth::yes;
}

/// A single sample as a batch of one, as `unsqueeze` gives it.
inline tensor_type as_batch(tensor_type sample) {
  insert_axis(sample, 0, 1, sample.sizes[0] * sample.strides[0]);
  return sample;
}

inline tensor_type only_sample(tensor_type batch) {
  erase_axis(batch, 0);
  return batch;
}

inline value_type convolved(reader& in, bool transposed) {
  const tensor_type& input = in.tensor(0);
  const tensor_type& weight = in.tensor(1);
  if (!in.require_rank(weight, 3, 5, "the weight")) return {};
  const std::size_t spatial = weight.rank() - 2;
  const sym groups = in.size(in.find("groups"));
  const argument padding_mode = in[in.find("padding")];
  const dims stride = setting(in, "stride", spatial, {1}, 1);
  const dims padding = padding_mode.has_text() ? dims(spatial, 0) : setting(in, "padding", spatial, {0}, 0);
  const dims dilation = setting(in, "dilation", spatial, {1}, 1);
  const dims extra = transposed ? setting(in, "output_padding", spatial, {0}, 0) : dims();
  in.require(!provably_less(groups, 1), "'groups' must be at least 1");
  if (!in.require_rank(input, spatial + 1, spatial + 2, "the input")) return {};
  const std::size_t channel = input.rank() - spatial - 1;
  dims sizes = input.sizes;
  in.require_same(sizes[channel], transposed ? weight.sizes[0] : weight.sizes[1] * groups,
                  "the input's and weight's channels");
  if (sizes[channel] != 0) sizes[channel] = transposed ? weight.sizes[1] * groups : weight.sizes[0];
  for (std::size_t i = 0; i < spatial && !(padding_mode.has_text() && padding_mode.text() == "same"); ++i) {
    sym& size = sizes[channel + 1 + i];
    const sym reach = dilation[i] * (weight.sizes[2 + i] - 1) - 2 * padding[i];
    size = transposed ? (size - 1) * stride[i] + reach + extra[i] + 1 : floor_div(size - reach - 1, stride[i]) + 1;
    in.require(!provably_less(size, is_empty(input) ? 0 : 1), "the kernel ", weight.sizes, " doesn't fit ",
               input.sizes);
  }
  const bool channels_last = convolves_channels_last(in, channel == 0 ? as_batch(input) : input, weight, transposed);
  if (!in) return {};
  return channel == 0 ? only_sample(fresh(input, joined({1}, sizes), channels_last))
                      : fresh(input, std::move(sizes), channels_last);
}

/// A batch keeps channels last, if the operator has a kernel for that.
inline tensor_type resampled(const tensor_type& self, const dims& spatial, bool has_kernel) {
  dims sizes = part_of(self.sizes, 0, self.rank() - spatial.size());
  append(sizes, spatial);
  return fresh(self, std::move(sizes),
               has_kernel && self.rank() == spatial.size() + 2 && suggests_channels_last_as_image(self));
}

inline value_type with_indices_if_returned(const shape_call& call, const tensor_type& values,
                                           dtype index = dtype::i64) {
  return call.op.results.size() == 2 ? value_type::of_tuple({values, with_dtype(values, index)}) : values;
}

/// Max pooling keeps channels last for a single volume too.
inline bool is_channels_last_volume(const tensor_type& sample) {
  return sample.rank() == 4 && !is_contiguous(sample) && is_channels_last(as_batch(sample));
}

inline value_type pooled(shape_call& call, std::size_t spatial, bool keeps_channels_last, dtype index = dtype::i64) {
  reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims kernel = setting(in, "kernel_size", spatial, {}, 1);
  const dims stride = setting(in, "stride", spatial, kernel, 1);
  const dims padding = setting(in, "padding", spatial, {0}, 0);
  const dims dilation = setting(in, "dilation", spatial, {1}, 1);
  const bool rounds_up = in.flag(in.find("ceil_mode"));
  if (!in.require_rank(self, spatial + 1, spatial + 2, "the input")) return {};
  dims sizes;
  for (std::size_t i = 0; i < spatial; ++i) {
    const sym& size = self.sizes[self.rank() - spatial + i];
    const sym room = size + 2 * padding[i] - dilation[i] * (kernel[i] - 1) - 1;
    sym last = floor_div(rounds_up ? room + stride[i] - 1 : room, stride[i]);
    if (rounds_up) last -= sym_le(size + padding[i], last * stride[i]);  // No window starts in the padding.
    in.require(!provably_less(last, 0), "the kernel ", kernel, " doesn't fit ", self.sizes);
    sizes.push_back(last + 1);
  }
  if (!in) return {};
  tensor_type result = resampled(self, sizes, keeps_channels_last);
  if (keeps_channels_last && spatial == 3 && is_channels_last_volume(self))
    result = only_sample(fresh(self, joined({1}, result.sizes), true));
  return with_indices_if_returned(call, result, index);
}

inline value_type with_output_size(shape_call& call, std::size_t spatial, bool keeps_channels_last) {
  reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims sizes = setting(in, "output_size", spatial, {}, 0);
  if (!in.require_rank(self, spatial + 1, spatial + 2, "the input")) return {};
  return with_indices_if_returned(call, resampled(self, sizes, keeps_channels_last));
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type convolution(shape_call& call) {
  impl::reader in(call);
  return impl::convolved(in, in.flag(in.find("transposed")));
}

/// conv1d to conv3d, and their transposes.
inline value_type conv(shape_call& call) {
  impl::reader in(call);
  return impl::convolved(in, in.find("output_padding") != impl::reader::absent);
}

/// (grad_output, input, weight, ..., output_mask)
inline value_type convolution_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  const tensor_type& input = in.tensor(1);
  const tensor_type& weight = in.tensor(2);
  const dims wanted = in.sizes(in.find("output_mask"));
  in.require(wanted.size() == 3, "'output_mask' needs 3 values");
  if (!in.require_rank(gradient, 3, 5, "the gradient")) return {};
  const bool channels_last = impl::convolves_channels_last(in, input, weight, in.flag("transposed"));
  if (!in) return {};
  std::vector<value_type> results{impl::fresh(gradient, input.sizes, channels_last),
                                  impl::fresh(gradient, weight.sizes, channels_last),
                                  impl::fresh(gradient, {gradient.sizes[1]})};
  for (std::size_t i = 0; i < 3; ++i) {
    if (wanted[i] == 0) results[i] = value_type::none();
  }
  return value_type::of_tuple(std::move(results));
}

template <std::size_t Spatial>
value_type max_pool(shape_call& call) {
  // The CPU has a kernel of its own for sequences, if no indices are wanted.
  const bool is_plain = Spatial == 1 && call.op.results.size() == 1;
  return impl::pooled(call, Spatial, !is_plain || impl::reader(call).tensor(0).device.kind != device_kind::cpu);
}

template <std::size_t Spatial>
value_type avg_pool(shape_call& call) {
  return impl::pooled(call, Spatial, Spatial < 3);
}

template <std::size_t Spatial>
value_type adaptive_pool(shape_call& call) {
  return impl::with_output_size(call, Spatial, Spatial < 3);
}

/// Returns the maxima, and their int8 offsets within each window.
inline value_type low_memory_max_pool(shape_call& call) {
  return impl::pooled(call, std::max<std::size_t>(call.arguments[1].items().size(), 2), true, dtype::i8);
}

/// (grad_output, self)
inline value_type pool_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(1);
  if (call.op.name.find("max_pool3d") != std::string_view::npos && impl::is_channels_last_volume(self))
    return impl::preserved(self);
  const bool has_kernel = call.op.name.find("avg_pool3d") == std::string_view::npos;
  return in ? impl::fresh(self, self.sizes, has_kernel && impl::suggests_channels_last(self)) : value_type();
}

/// (self, output_size), or with `scale_factors` in its place.
inline value_type upsample(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = in.extents(1);
  const argument_span factors = in[in.find("scale_factors")].items();
  if (!in.require_rank(self, 3, 5, "the input")) return {};
  for (std::size_t i = 0; !in.given(1) && i < factors.size() && i + 2 < self.rank(); ++i) {
    if (factors[i].is_value()) return {};
    const double factor = factors[i].is_integer() ? static_cast<double>(factors[i].as_integer()) : factors[i].as_real();
    const sym& size = self.sizes[i + 2];
    const bool whole = factor >= 0 && factor < 1e9 && factor == std::floor(factor);
    sizes.push_back(
        whole ? size * static_cast<std::int64_t>(factor)
              : sym_call("TruncToInt", std::array{sym_call("*", std::array{real_constant(factor),
                                                                           sym_call("ToFloat", std::array{size})})}));
  }
  if (!in.require(sizes.size() + 2 == self.rank(), "the output sizes ", sizes, " don't fit ", self.sizes)) return {};
  return impl::resampled(self, sizes, self.rank() > 3);
}

}  // namespace hoplite::rules
