// Shape rules for layer, group and batch normalization.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// The weight, bias and running statistics that the call gives.
inline small_vector<const tensor_type*, 4> norm_parameters(reader& in) {
  small_vector<const tensor_type*, 4> given;
  for (const std::string_view name : {"weight", "bias", "running_mean", "running_var"}) {
    if (const tensor_type* one = in.optional_tensor(in.find(name))) given.push_back(one);
  }
  return given;
}

/// On the CPU, saved statistics have the parameters' dtype, or else the input's. Elsewhere it is the accumulating one.
inline tensor_type statistics(reader& in, const tensor_type& input, dims sizes) {
  const auto parameters = norm_parameters(in);
  const dtype on_cpu = parameters.empty() ? input.dtype : parameters[0]->dtype;
  return contiguous(input.device.kind == device_kind::cpu ? on_cpu : widened(input.dtype), std::move(sizes),
                    input.device);
}

/// The gradients of the input, weight and bias, or None where `output_mask` is false.
inline value_type norm_gradients(reader& in, tensor_type of_input, const dims& parameter_sizes) {
  const dims wanted = in.sizes(in.find("output_mask"));
  const tensor_type* weight = in.optional_tensor(in.find("weight"));
  if (!in.require(wanted.size() == 3, "'output_mask' needs 3 values")) return {};
  const tensor_type of_parameter = fresh(weight ? *weight : of_input, parameter_sizes);
  std::vector<value_type> results{std::move(of_input), of_parameter, of_parameter};
  for (std::size_t i = 0; i < 3; ++i) {
    if (wanted[i] == 0) results[i] = value_type::none();
  }
  return value_type::of_tuple(std::move(results));
}

inline bool is_packed(const tensor_type& type) { return is_contiguous(type) || is_channels_last(type); }

/// The CPU's fast kernel needs packed operands and keeps the input's layout. Its slow one takes the suggested format.
inline tensor_type normalized_batch(const tensor_type& input, bool others_suit) {
  return others_suit && is_packed(input) ? fresh(input, input.sizes, !is_contiguous(input))
                                         : in_suggested_format(input);
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (input, normalized_shape, weight, bias). Returns the result, the mean and the reciprocal deviation.
inline value_type layer_norm(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  const dims normalized = in.sizes(1);
  if (!in.require_rank(input, normalized.size(), impl::any_rank, "the input")) return {};
  dims sizes = impl::part_of(input.sizes, 0, input.rank() - normalized.size());
  in.require_sizes(impl::part_of(input.sizes, sizes.size(), input.rank()), normalized, "the end of the input");
  if (const tensor_type* weight = in.optional_tensor(2)) in.require_sizes(weight->sizes, normalized, "the weight");
  if (const tensor_type* bias = in.optional_tensor(3)) in.require_sizes(bias->sizes, normalized, "the bias");
  sizes.resize(input.rank(), 1);
  const tensor_type saved = impl::statistics(in, input, std::move(sizes));
  return in ? value_type::of_tuple({impl::fresh(input, input.sizes), saved, saved}) : value_type();
}

/// (grad_out, input, normalized_shape, ...)
inline value_type layer_norm_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(1);
  return impl::norm_gradients(in, impl::fresh(input, input.sizes), in.sizes(2));
}

inline value_type rms_norm(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  return in ? impl::in_suggested_format(input) : value_type();
}

/// (input, weight, bias, N, C, HxW, group)
inline value_type group_norm(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  const bool on_cpu = input.device.kind == device_kind::cpu;
  const dims groups{in.size(3), in.size(6)};
  const tensor_type saved = on_cpu ? impl::statistics(in, input, groups) : impl::fresh(input, groups);
  if (!in.require_rank(input, 2, impl::any_rank, "the input")) return {};
  return value_type::of_tuple(
      {on_cpu ? impl::in_suggested_format(input) : impl::fresh(input, input.sizes), saved, saved});
}

/// (grad_out, input, ...)
inline value_type group_norm_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(1);
  const bool on_cpu = input.device.kind == device_kind::cpu;
  return impl::norm_gradients(in, on_cpu ? impl::in_suggested_format(input) : impl::fresh(input, input.sizes),
                              {in.size(in.find("C"))});
}

/// Returns the result and two saved statistics; the functional form adds the new running ones.
inline value_type batch_norm(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  if (in && call.op.results.size() == 1 && is_empty(input)) return impl::preserved(input);
  const bool has_reserve = call.op.results.size() == 4;
  const bool on_cpu = input.device.kind == device_kind::cpu;
  const bool saves = in.flag("training") || has_reserve || !on_cpu;
  if (!in.require_rank(input, 2, impl::any_rank, "the input")) return {};
  bool packed = true;
  for (const tensor_type* given : impl::norm_parameters(in)) {
    in.require_same(element_count(*given), input.sizes[1], "the sizes of a parameter and of the channels");
    packed = packed && is_contiguous(*given);
  }
  const tensor_type saved = impl::statistics(in, input, {saves ? input.sizes[1] : 0});
  std::vector<value_type> results{on_cpu ? impl::normalized_batch(input, packed) : impl::preserved(input), saved,
                                  saved};
  // Only cuDNN fills its reserve.
  if (has_reserve) results.push_back(on_cpu ? hoplite::contiguous(dtype::u8, {0}) : value_type());
  for (const std::string_view name : {"running_mean", "running_var"}) {
    const tensor_type* given = in.optional_tensor(in.find(name));
    if (given && results.size() < call.op.results.size())
      results.emplace_back(
          impl::with_dtype(impl::preserved(*given), on_cpu ? given->dtype : impl::widened(given->dtype)));
  }
  if (!in) return {};
  return call.op.results.size() == 1 ? results[0] : value_type::of_tuple(std::move(results));
}

/// (grad_out, input, ...)
inline value_type batch_norm_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(1);
  if (!in.require_rank(input, 2, impl::any_rank, "the input")) return {};
  if (input.device.kind == device_kind::cpu) {
    const tensor_type& given = in.tensor(0);
    const bool suits =
        impl::is_packed(given) && impl::suggests_channels_last(given) == impl::suggests_channels_last(input);
    return impl::norm_gradients(in, impl::normalized_batch(input, suits), {input.sizes[1]});
  }
  impl::elementwise operands(in);
  operands.add(0);
  operands.add(1);
  const value_type gradient = operands.finish(input.dtype, impl::widened(input.dtype));
  return gradient.is_tensor() ? impl::norm_gradients(in, gradient.tensor(), {input.sizes[1]}) : value_type();
}

}  // namespace hoplite::rules
