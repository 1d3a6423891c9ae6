// Shape rules for elementwise operators, by how they promote types.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// The operands are the tensors and scalars before the schema's `*`, but for the factor `alpha`.
inline value_type pointwise(shape_call& call, dtype (*result_type)(dtype), bool scalars_promote = true) {
  reader in(call);
  elementwise operands(in);
  for (std::size_t i = 0; i < in.count() && !call.op.parameters[i].keyword_only; ++i) {
    const parameter& one = call.op.parameters[i];
    if (one.is_tensor() || (scalars_promote && one.type == "Scalar" && one.name != "alpha")) operands.add(i);
  }
  const dtype common = operands.common_type();
  const dtype result = result_type(common);
  const dtype computed_in = category(result) > category(common) ? result : common;
  const bool is_foreach = !call.op.parameters.empty() && call.op.parameters[0].list;  // Those never widen.
  return operands.finish(result, is_foreach ? computed_in : widened(computed_in));
}

inline dtype unchanged(dtype type) { return type; }

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type pointwise(shape_call& call) { return impl::pointwise(call, impl::unchanged); }

/// Integers become float32.
inline value_type pointwise_float(shape_call& call) { return impl::pointwise(call, impl::as_floating); }

inline value_type pointwise_bool(shape_call& call) {
  return impl::pointwise(call, [](dtype) { return dtype::b8; });
}

/// Complex numbers become real.
inline value_type pointwise_real(shape_call& call) { return impl::pointwise(call, to_real); }

/// Scalar arguments are settings, which don't promote.
inline value_type pointwise_self(shape_call& call) { return impl::pointwise(call, impl::unchanged, false); }

/// Two operands, of which the second comes first in ordering the strides.
inline value_type pointwise_reversed(shape_call& call) {
  impl::reader in(call);
  impl::elementwise operands(in);
  operands.add(1);
  operands.add(0);
  return operands.finish(operands.common_type(), impl::widened(operands.common_type()));
}

/// (a, b, c), computed as a product and then a sum.
inline value_type multiply_add(shape_call& call) {
  const value_type product = impl::run_on(call, pointwise, call.arguments.first(2));
  if (!product.is_tensor()) return {};
  impl::reader in(call);
  impl::elementwise operands(in);
  operands.add(product.tensor());
  operands.add(2);
  return operands.finish(operands.common_type(), impl::widened(operands.common_type()));
}

/// Booleans become int64.
inline value_type power(shape_call& call) {
  return impl::pointwise(call, [](dtype type) { return type == dtype::b8 ? dtype::i64 : type; });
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
  return in ? value_type::of_tuple({result, impl::with_dtype(result, dtype::b8)}) : value_type();
}

}  // namespace hoplite::rules
