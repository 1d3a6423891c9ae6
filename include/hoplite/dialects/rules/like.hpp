// Shape rules for results that are like one argument, and for layouts that only the CPU's kernels are known to give.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

inline value_type like(shape_call& call, std::size_t position, tensor_type (*lay_out)(const tensor_type&)) {
  reader in(call);
  const tensor_type& model = in.tensor(position);
  return in ? lay_out(model) : value_type();
}

inline tensor_type in_row_major_order(const tensor_type& model) { return fresh(model, model.sizes); }

inline value_type unless_backends_differ(const value_type& result, bool operands_contiguous) {
  if (result.is_tensor()) {
    const tensor_type& made = result.tensor();
    const bool has_one_layout = made.rank() < 2 || (operands_contiguous && is_contiguous(made));
    return made.device.kind == device_kind::cpu || has_one_layout ? result : value_type();
  }
  if (!result.is_tuple()) return result;
  std::vector<value_type> items;
  for (const value_type& item : result.elements()) items.push_back(unless_backends_differ(item, operands_contiguous));
  return value_type::of_tuple(std::move(items));
}

inline value_type cpu_layout(shape_call& call, shape_rule rule) {
  bool operands_contiguous = true;
  for_each_value(call.arguments, [&](node_id value) {
    const value_type& type = call.type_of(value);
    operands_contiguous = operands_contiguous && (!type.is_tensor() || is_contiguous(type.tensor()));
  });
  return unless_backends_differ(rule(call), operands_contiguous);
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// As `empty_like` of the argument at `Position`.
template <std::size_t Position>
value_type like(shape_call& call) {
  return impl::like(call, Position, impl::preserved);
}

template <std::size_t Position>
value_type contiguous_like(shape_call& call) {
  return impl::like(call, Position, impl::in_row_major_order);
}

/// Channels last if that argument is, and else contiguous.
template <std::size_t Position>
value_type format_like(shape_call& call) {
  return impl::like(call, Position, impl::in_suggested_format);
}

/// For a kernel that returns its first argument if that has no elements.
template <shape_rule Rule>
value_type fresh_unless_empty(shape_call& call) {
  const argument& self = call.arguments[0];
  if (self.is_value() && call.type_of(self.node()).is_tensor() &&
      detail::has_elements(call.type_of(self.node()).tensor())) {
    call.is_view = truth::no;
  }
  return Rule(call);
}

template <shape_rule Rule>
value_type made_contiguous(shape_call& call) {
  const value_type result = Rule(call);
  return result.is_tensor() ? impl::in_row_major_order(result.tensor()) : value_type();
}

template <std::size_t Position, shape_rule Rule>
value_type in_dtype_of(shape_call& call) {
  const value_type result = Rule(call);
  return result.is_tensor() ? impl::with_dtype(result.tensor(), impl::reader(call).tensor(Position).dtype)
                            : value_type();
}

/// `Rule` gives the CPU's strides. On another device they hold only if operands and result are all contiguous, and the
/// type is otherwise unknown.
template <shape_rule Rule>
value_type cpu_layout(shape_call& call) {
  return impl::cpu_layout(call, Rule);
}

}  // namespace hoplite::rules
