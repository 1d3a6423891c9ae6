// Shape rules for the in-place, out= and copying forms of an operator, made from the plain form's rule.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

inline value_type type_of_argument(const shape_call& call, const argument& one) {
  if (one.is_value()) return call.type_of(one.node());
  if (!one.is_list()) return one.is_none() ? value_type::none() : value_type();
  std::vector<value_type> items;
  for (const argument& item : one.items()) items.push_back(type_of_argument(call, item));
  return value_type::of_tuple(std::move(items));
}

/// The results of a call, where `result(position)` gives each one that aliases the argument at `position`.
template <class Result>
value_type aliased_results(const shape_call& call, Result result) {
  const auto& aliases = call.op.aliases;
  const auto one = [&](std::size_t i) {
    return aliases[i].kind == result_alias::same ? result(aliases[i].parameter, i) : value_type();
  };
  if (aliases.size() < 2) return aliases.empty() ? value_type::none() : one(0);
  std::vector<value_type> results;
  for (std::size_t i = 0; i < aliases.size(); ++i) results.push_back(one(i));
  return value_type::of_tuple(std::move(results));
}

/// An empty `out=` tensor gets resized, to who knows what.
inline value_type written_argument(const shape_call& call, std::size_t position) {
  value_type type = type_of_argument(call, call.arguments[position]);
  const bool resized = call.op.parameters[position].keyword_only && type.is_tensor() && is_empty(type.tensor());
  return resized ? value_type() : std::move(type);
}

inline void require_castable(reader& in, dtype from, dtype to) {
  in.require(category(from) <= category(to), "a result of ", from, " cannot be stored as ", to);
}

inline value_type checked_in_place(shape_call& call, shape_rule rule) {
  const value_type pure = rule(call);
  if (!call.problem.empty()) return {};
  reader in(call);
  if (pure.is_tensor() && in.is_tensor(in[0])) {
    const tensor_type& self = in.tensor(0);
    in.require_sizes(self.sizes, pure.tensor().sizes, "the tensor that is written in place");
    if (call.op.def.elementwise) require_castable(in, pure.tensor().dtype, self.dtype);
  }
  if (!in) return {};
  return aliased_results(call, [&](std::size_t position, std::size_t) { return type_of_argument(call, in[position]); });
}

inline value_type checked_out(shape_call& call, shape_rule rule) {
  const value_type pure = rule(call);
  if (!call.problem.empty()) return {};
  reader in(call);
  return aliased_results(call, [&](std::size_t position, std::size_t i) -> value_type {
    const value_type& computed = i < pure.elements().size() ? pure.elements()[i] : pure;
    if (!computed.is_tensor() || !in.is_tensor(in[position])) return written_argument(call, position);
    tensor_type out = in.tensor(position);
    const dims& sizes = computed.tensor().sizes;
    if (call.op.def.elementwise) require_castable(in, computed.tensor().dtype, out.dtype);
    const auto may_match = [](const sym& a, const sym& b) { return !provably_different(a, b); };
    if (!std::equal(sizes.begin(), sizes.end(), out.sizes.begin(), out.sizes.end(), may_match)) {
      out.sizes = sizes;  // PyTorch resizes it.
      out.strides = computed.tensor().strides;
    }
    return in ? value_type(std::move(out)) : value_type();
  });
}

inline value_type copied(const value_type& view) {
  if (view.is_tensor()) return fresh(view.tensor(), view.tensor().sizes);
  if (!view.is_tuple()) return view;
  std::vector<value_type> copies;
  for (const value_type& item : view.elements()) copies.push_back(copied(item));
  return value_type::of_tuple(std::move(copies));
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type nothing(shape_call& /*call*/) { return value_type::none(); }

inline value_type same_as_self(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? self : value_type();
}

/// The written arguments that the schema returns, unchecked.
inline value_type written(shape_call& call) {
  return impl::aliased_results(
      call, [&](std::size_t position, std::size_t) { return impl::written_argument(call, position); });
}

/// Also checks that the result of `Pure` fits the first argument.
template <shape_rule Pure>
value_type in_place(shape_call& call) {
  return impl::checked_in_place(call, Pure);
}

template <shape_rule Pure>
value_type out(shape_call& call) {
  return impl::checked_out(call, Pure);
}

template <shape_rule View>
value_type restride(shape_call& call) {
  return View(call);
}

template <shape_rule View>
value_type view_copy(shape_call& call) {
  const value_type view = View(call);
  call.is_view = truth::no;
  return impl::copied(view);
}

}  // namespace hoplite::rules
