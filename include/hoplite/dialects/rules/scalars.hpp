// Shape rules for operators whose result is a number: queries on tensors, and Python's arithmetic.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

struct number {
  sym value;
  scalar_kind kind = scalar_kind::integer;

  bool is_float() const { return kind == scalar_kind::floating; }
  sym as_float() const { return is_float() ? value : sym_call("ToFloat", std::array{value}); }
};

/// Python's operators also take tensors and tuples, for which these rules have no answer.
inline number number_at(reader& in, std::size_t position) {
  const argument one = in[position];
  if (one.is_integer()) return {one.as_integer()};
  if (one.is(argument_kind::boolean)) return {one.as_integer(), scalar_kind::boolean};
  if (one.is(argument_kind::real)) return {real_constant(one.as_real()), scalar_kind::floating};
  if (one.is_value() && in.type(one).is_scalar()) return {in.type(one).scalar(), in.type(one).scalar_kind()};
  in.give_up();
  return {};
}

/// Applies the sympy function `name`. A fault, such as a division by zero, becomes a refusal.
inline value_type applied(reader& in, std::string_view name, std::span<const sym> operands, scalar_kind kind) {
  if (!in) return {};
  sym result = algebra::apply_named(name, operands);
  const algebra::fault cause = algebra::access::fault_of(result);
  if (cause != algebra::fault::none) return in.refuse("the result ", algebra::describe(cause));
  const bool floating = is_real(result);
  return value_type::of_scalar(std::move(result), floating ? scalar_kind::floating : kind);
}

/// An empty `kind` means a float if either operand is one, and else an integer.
inline value_type binary(shape_call& call, std::string_view name, std::optional<scalar_kind> kind = {}) {
  reader in(call);
  const number a = number_at(in, 0);
  const number b = number_at(in, 1);
  const bool floating = a.is_float() || b.is_float();
  const std::array operands{floating ? a.as_float() : a.value, floating ? b.as_float() : b.value};
  if (name == "/") name = floating ? "FloatTrueDiv" : "IntTrueDiv";
  if (name == "**" && floating) name = "FloatPow";
  return applied(in, name, operands, kind.value_or(floating ? scalar_kind::floating : scalar_kind::integer));
}

inline value_type unary(shape_call& call, std::string_view name, std::optional<scalar_kind> kind = {}) {
  reader in(call);
  const number a = number_at(in, 0);
  return applied(in, name, std::array{a.value}, kind.value_or(a.is_float() ? a.kind : scalar_kind::integer));
}

/// `&` and `|` are logical on booleans, and bitwise on integers.
inline value_type connective(shape_call& call, bool both) {
  reader in(call);
  const number a = number_at(in, 0);
  const number b = number_at(in, 1);
  if (a.kind == scalar_kind::boolean && b.kind == a.kind) return binary(call, both ? "And" : "Or", a.kind);
  if (!in || !a.value.is_constant() || !b.value.is_constant()) {
    return binary(call, both ? "BitwiseFn_bitwise_and" : "BitwiseFn_bitwise_or");
  }
  return value_type::of_scalar(both ? a.value.constant() & b.value.constant()
                                    : a.value.constant() | b.value.constant());
}

inline value_type shifted(shape_call& call, std::string_view by_power) {
  reader in(call);
  const sym value = number_at(in, 0).value;
  const sym places = number_at(in, 1).value;
  in.require(!provably_less(places, 0), "the shift is negative");
  return applied(in, by_power, std::array{value, algebra::power(2, places)}, scalar_kind::integer);
}

inline value_type queried(shape_call& call, dims tensor_type::*field) {
  reader in(call);
  const tensor_type& self = in.tensor(0);
  if (in && in.count() == 1) {
    std::vector<value_type> all;
    for (const sym& one : self.*field) all.push_back(value_type::of_scalar(one));
    return value_type::of_tuple(std::move(all));
  }
  const std::size_t axis = in.real_axis(1, self.rank());
  return in ? value_type::of_scalar((self.*field)[axis]) : value_type();
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (self, dim), or (self) for all of them.
inline value_type sym_size(shape_call& call) { return impl::queried(call, &tensor_type::sizes); }
inline value_type sym_stride(shape_call& call) { return impl::queried(call, &tensor_type::strides); }

inline value_type sym_numel(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? value_type::of_scalar(element_count(self)) : value_type();
}

inline value_type sym_storage_offset(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? value_type::of_scalar(self.offset) : value_type();
}

/// The value of a tensor's one element, which keeps the symbol that it has.
inline value_type item(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require(!provably_different(element_count(self), 1), "a tensor of sizes ", self.sizes, " is no number"))
    return {};
  if (is_complex(self.dtype)) return {};
  const scalar_kind kind = is_floating(self.dtype)   ? scalar_kind::floating
                           : self.dtype == dtype::b8 ? scalar_kind::boolean
                                                     : scalar_kind::integer;
  const sym* before = call.previous && call.previous->is_scalar() ? &call.previous->scalar() : nullptr;
  if (before && is_real(*before) != (kind == scalar_kind::floating)) before = nullptr;
  if (kind == scalar_kind::floating) return value_type::of_scalar(before ? *before : sym::unknown(), kind);
  const sym value = in.from_data(before, kind == scalar_kind::boolean ? interval{0, 1} : interval{});
  return value_type::of_scalar(kind == scalar_kind::boolean && (!before || value != *before) ? sym_eq(value, 1) : value,
                               kind);
}

/// (tuple, position)
inline value_type getitem(shape_call& call) {
  impl::reader in(call);
  if (!in[0].is_value() || !in.type(in[0]).is_tuple() || !in[1].is_integer()) return {};
  const auto items = in.type(in[0]).elements();
  const auto count = static_cast<std::int64_t>(items.size());
  const std::int64_t position = in[1].as_integer();
  if (position < -count || position >= count) return in.refuse("item ", position, " of ", count, " doesn't exist");
  return items[static_cast<std::size_t>(position < 0 ? position + count : position)];
}

namespace python {

inline value_type add(shape_call& call) { return impl::binary(call, "+"); }
inline value_type sub(shape_call& call) { return impl::binary(call, "-"); }
inline value_type mul(shape_call& call) { return impl::binary(call, "*"); }
inline value_type truediv(shape_call& call) { return impl::binary(call, "/", scalar_kind::floating); }
inline value_type floordiv(shape_call& call) { return impl::binary(call, "//"); }
inline value_type mod(shape_call& call) { return impl::binary(call, "%"); }
inline value_type pow(shape_call& call) { return impl::binary(call, "**"); }
inline value_type min(shape_call& call) { return impl::binary(call, "Min"); }
inline value_type max(shape_call& call) { return impl::binary(call, "Max"); }
inline value_type lshift(shape_call& call) { return impl::shifted(call, "*"); }
inline value_type rshift(shape_call& call) { return impl::shifted(call, "//"); }

inline value_type eq(shape_call& call) { return impl::binary(call, "Eq", scalar_kind::boolean); }
inline value_type ne(shape_call& call) { return impl::binary(call, "Ne", scalar_kind::boolean); }
inline value_type lt(shape_call& call) { return impl::binary(call, "<", scalar_kind::boolean); }
inline value_type le(shape_call& call) { return impl::binary(call, "<=", scalar_kind::boolean); }
inline value_type gt(shape_call& call) { return impl::binary(call, ">", scalar_kind::boolean); }
inline value_type ge(shape_call& call) { return impl::binary(call, ">=", scalar_kind::boolean); }
inline value_type and_(shape_call& call) { return impl::connective(call, true); }
inline value_type or_(shape_call& call) { return impl::connective(call, false); }
inline value_type not_(shape_call& call) { return impl::unary(call, "Not", scalar_kind::boolean); }

inline value_type pos(shape_call& call) { return impl::unary(call, "Identity"); }
inline value_type abs(shape_call& call) { return impl::unary(call, "Abs"); }
inline value_type to_int(shape_call& call) { return impl::unary(call, "TruncToInt", scalar_kind::integer); }
inline value_type floor(shape_call& call) { return impl::unary(call, "FloorToInt", scalar_kind::integer); }
inline value_type ceil(shape_call& call) { return impl::unary(call, "CeilToInt", scalar_kind::integer); }

inline value_type round(shape_call& call) {
  if (impl::reader(call).given(1)) return {};
  return impl::unary(call, "RoundToInt", scalar_kind::integer);
}

inline value_type neg(shape_call& call) {
  impl::reader in(call);
  const impl::number a = impl::number_at(in, 0);
  return impl::applied(in, "*", std::array{sym(-1), a.value}, a.is_float() ? a.kind : scalar_kind::integer);
}

inline value_type to_float(shape_call& call) {
  impl::reader in(call);
  return impl::applied(in, "Identity", std::array{impl::number_at(in, 0).as_float()}, scalar_kind::floating);
}

inline value_type sqrt(shape_call& call) {
  impl::reader in(call);
  return impl::applied(in, "OpaqueUnaryFn_sqrt", std::array{impl::number_at(in, 0).as_float()}, scalar_kind::floating);
}

/// (a list of integers)
inline value_type sum(shape_call& call) {
  impl::reader in(call);
  sym total;
  const argument given = in[0];
  for (const argument& item : elements_of(given)) {
    if (impl::number_type(in, item) != dtype::i64) return {};
    total += in.size(item, 0);
  }
  return value_type::of_scalar(std::move(total));
}

/// (condition, if true, if false)
inline value_type ite(shape_call& call) {
  impl::reader in(call);
  const sym condition = sym_ne(impl::number_at(in, 0).value, 0);
  const impl::number yes = impl::number_at(in, 1);
  const impl::number no = impl::number_at(in, 2);
  if (!in || yes.kind != no.kind) return {};
  if (condition.is_constant()) return value_type::of_scalar(condition == 1 ? yes.value : no.value, yes.kind);
  return value_type::of_scalar(yes.is_float() ? sym::unknown() : no.value + condition * (yes.value - no.value),
                               yes.kind);
}

}  // namespace python
}  // namespace hoplite::rules
