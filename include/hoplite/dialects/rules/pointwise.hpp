// Shape rules for elementwise operators, by how they promote types.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// The operands are the tensors and scalars before the schema's `*`, but for the factor `alpha`.
inline value_type pointwise(shape_call& call, dtype (*result_type)(const reader&, dtype), bool scalars_promote = true) {
  reader in(call);
  elementwise operands(in);
  for (std::size_t i = 0; i < in.count() && !call.op.parameters[i].keyword_only; ++i) {
    const parameter& one = call.op.parameters[i];
    if (one.is_tensor() || (scalars_promote && one.type == "Scalar" && one.name != "alpha")) operands.add(i);
  }
  const dtype common = operands.common_type();
  const dtype result = result_type(in, common);
  return operands.finish(result, category(result) > category(common) ? result : common);
}

/// The kernel makes `result` first. If the operands at `positions` broadcast to other sizes, it is laid out anew.
inline value_type stored_in(shape_call& call, const value_type& result, std::initializer_list<std::size_t> positions) {
  reader in(call);
  elementwise operands(in);
  for (const std::size_t position : positions) operands.add(position);
  const value_type resized = operands.finish(operands.common_type(), operands.common_type());
  if (!result.is_tensor() || !resized.is_tensor()) return {};
  return same_sizes(result.tensor(), resized.tensor()) ? result : with_dtype(resized.tensor(), result.tensor().dtype);
}

inline dtype unchanged(const reader& /*in*/, dtype type) { return type; }

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type pointwise(shape_call& call) { return impl::pointwise(call, impl::unchanged); }

/// Integers take the default dtype.
inline value_type pointwise_float(shape_call& call) { return impl::pointwise(call, impl::as_floating); }

inline value_type pointwise_bool(shape_call& call) {
  return impl::pointwise(call, [](const impl::reader&, dtype) { return dtype::b8; });
}

/// Complex numbers become real.
inline value_type pointwise_real(shape_call& call) {
  return impl::pointwise(call, [](const impl::reader&, dtype type) { return to_real(type); });
}

/// Scalar arguments are settings, which don't promote.
inline value_type pointwise_self(shape_call& call) { return impl::pointwise(call, impl::unchanged, false); }

/// Two operands, of which the second comes first in ordering the strides.
inline value_type pointwise_reversed(shape_call& call) {
  impl::reader in(call);
  impl::elementwise operands(in);
  operands.add(1);
  operands.add(0);
  return operands.finish(operands.common_type(), operands.common_type());
}

/// (a, b, c), computed as a product and then a sum.
inline value_type multiply_add(shape_call& call) {
  const value_type product = impl::run_on(call, pointwise, call.arguments.first(2));
  if (!product.is_tensor()) return {};
  impl::reader in(call);
  impl::elementwise operands(in);
  operands.add(product.tensor());
  operands.add(2);
  return operands.finish(operands.common_type(), operands.common_type());
}

/// Booleans become int64. The powers of a number are contiguous.
inline value_type power(shape_call& call) {
  value_type result =
      impl::pointwise(call, [](const impl::reader&, dtype type) { return type == dtype::b8 ? dtype::i64 : type; });
  if (!result.is_tensor() || impl::reader(call).is_tensor(call.arguments[0])) return result;
  return impl::fresh(result.tensor(), result.tensor().sizes);
}

/// (self, other): `self * pow(2.0, other)`, but for a kernel that takes floats and integers.
inline value_type ldexp(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& other = in.tensor(1);
  if (category(self.dtype) == dtype_category::floating && category(other.dtype) <= dtype_category::integral)
    return impl::stored_in(call, impl::preserved(self), {0, 1});
  // Unless self is float32 or integral, the 2 is a tensor of its dtype.
  const bool two_is_number = self.dtype == dtype::f32 || category(self.dtype) <= dtype_category::integral;
  const tensor_type factor = two_is_number
                                 ? impl::with_dtype(impl::fresh(other, other.sizes), impl::as_floating(in, other.dtype))
                                 : impl::preserved(other);
  impl::elementwise operands(in);
  operands.add(0);
  operands.add(factor);
  return operands.finish(operands.common_type(), operands.common_type());
}

inline value_type div_mode(shape_call& call) {
  const impl::reader in(call);
  return in.given(in.find("rounding_mode")) ? pointwise(call) : pointwise_float(call);
}

/// (condition, self, other)
inline value_type where(shape_call& call) {
  impl::reader in(call);
  const dtype condition = in.tensor(0).dtype;
  in.require(condition == dtype::b8 || condition == dtype::u8, "the condition is ", condition, ", not b8");
  impl::elementwise operands(in);
  for (std::size_t i = 0; i < 3; ++i) operands.add(i, i > 0);
  return operands.finish(operands.common_type(), operands.common_type());
}

/// (self, mask, value). The result is contiguous.
inline value_type masked_fill(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& mask = in.tensor(1);
  in.require(mask.dtype == dtype::b8, "the mask is ", mask.dtype, ", not b8");
  dims sizes = self.sizes;
  impl::broadcast(in, sizes, mask.sizes);
  return in ? impl::fresh(self, std::move(sizes)) : value_type();
}

inline value_type native_dropout(shape_call& call) {
  impl::reader in(call);
  const tensor_type result = impl::preserved(in.tensor(0));
  // The kernel's shortcut for an empty input gives the mask that input's dtype.
  return impl::leading(in, call, {result, is_empty(result) ? result : impl::with_dtype(result, dtype::b8)});
}

/// The operands are those at `Positions`, which order the strides in that order.
template <std::size_t... Positions>
value_type pointwise_of(shape_call& call) {
  impl::reader in(call);
  impl::elementwise operands(in);
  (operands.add(Positions), ...);
  const value_type result = operands.finish(operands.common_type(), operands.common_type());
  return impl::leading(in, call, std::vector(call.op.results.size(), result));
}

/// Makes complex numbers from two reals.
inline value_type pointwise_complex(shape_call& call) {
  const value_type parts = pointwise(call);
  return parts.is_tensor() ? impl::with_dtype(parts.tensor(), to_complex(parts.tensor().dtype)) : value_type();
}

inline value_type angle(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (in && is_complex(self.dtype)) return impl::with_dtype(impl::fresh(self, self.sizes), to_real(self.dtype));
  return pointwise_float(call);
}

/// The operands at `Positions` are computed into the tensor that `Made` gives, which is resized if it doesn't fit.
template <shape_rule Made, std::size_t... Positions>
value_type pointwise_into(shape_call& call) {
  return impl::stored_in(call, Made(call), {Positions...});
}

inline value_type frexp(shape_call& call) {
  impl::reader in(call);
  const tensor_type mantissa = impl::preserved(in.tensor(0));
  return impl::leading(in, call, {mantissa, impl::with_dtype(mantissa, dtype::i32)});
}

/// (self, dim): one half gates the other.
inline value_type glu(shape_call& call) {
  impl::reader in(call);
  tensor_type half = in.tensor(0);
  const std::size_t axis = in.real_axis(1, half.rank());
  if (!in) return {};
  half.sizes[axis] = floor_div(half.sizes[axis], 2);
  return impl::preserved(half);
}

/// Returns the result, and a buffer that only the CPU fills.
inline value_type log_sigmoid(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (self.device.kind != device_kind::cpu)
    return impl::leading(in, call, {impl::preserved(self), impl::fresh(self, {0})});
  return impl::leading(in, call, {impl::fresh(self, self.sizes), impl::fresh(self, self.sizes)});
}

/// (grad_output, self, noise)
inline value_type rrelu_backward(shape_call& call) {
  return impl::reader(call).flag("training") ? pointwise_of<2, 0>(call) : pointwise_of<1, 0>(call);
}

}  // namespace hoplite::rules
