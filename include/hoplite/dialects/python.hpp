// What a graph does in plain Python: picking items, reading attributes, and arithmetic on symbolic scalars.
#pragma once

#include <array>
#include <span>

#include <hoplite/ops/group.hpp>

namespace hoplite::python {

struct getitem {
  static constexpr op_def def{.schema = "python::getitem(Any tuple, Any index) -> Any", .role = role::getitem};
};
/// Graph text doesn't show a constant's values, so without their digest no key can cover it.
struct attribute {
  static constexpr op_def def{.schema = "python::attribute(str name, str? digest=None) -> Any",
                              .cacheable_with = "digest",
                              .role = role::attribute};
};
/// `a = b`
struct identity {
  static constexpr op_def def{.schema = "python::identity(Tensor(a) self) -> Tensor(a)"};
};
/// Constructs a host object, such as the options of `invoke_quant`.
struct call {
  static constexpr op_def def{.schema = "python::call(str callee, Any *args, Any **kwargs) -> Any", .opaque = true};
};

inline constexpr auto structure = group<getitem, attribute, identity, call>;

// Named as in Python's `operator` module.

struct add {
  static constexpr op_def def{.schema = "python::add(Any a, Any b) -> Any"};
};
struct sub {
  static constexpr op_def def{.schema = "python::sub(Any a, Any b) -> Any"};
};
struct mul {
  static constexpr op_def def{.schema = "python::mul(Any a, Any b) -> Any"};
};
struct truediv {
  static constexpr op_def def{.schema = "python::truediv(Any a, Any b) -> Any"};
};
struct floordiv {
  static constexpr op_def def{.schema = "python::floordiv(Any a, Any b) -> Any"};
};
struct mod {
  static constexpr op_def def{.schema = "python::mod(Any a, Any b) -> Any"};
};
struct pow {
  static constexpr op_def def{.schema = "python::pow(Any a, Any b) -> Any"};
};
struct lshift {
  static constexpr op_def def{.schema = "python::lshift(Any a, Any b) -> Any"};
};
struct rshift {
  static constexpr op_def def{.schema = "python::rshift(Any a, Any b) -> Any"};
};
struct and_ {
  static constexpr op_def def{.schema = "python::and_(Any a, Any b) -> Any"};
};
struct or_ {
  static constexpr op_def def{.schema = "python::or_(Any a, Any b) -> Any"};
};
struct xor_ {
  static constexpr op_def def{.schema = "python::xor(Any a, Any b) -> Any"};
};
struct eq {
  static constexpr op_def def{.schema = "python::eq(Any a, Any b) -> Any"};
};
struct ne {
  static constexpr op_def def{.schema = "python::ne(Any a, Any b) -> Any"};
};
struct lt {
  static constexpr op_def def{.schema = "python::lt(Any a, Any b) -> Any"};
};
struct le {
  static constexpr op_def def{.schema = "python::le(Any a, Any b) -> Any"};
};
struct gt {
  static constexpr op_def def{.schema = "python::gt(Any a, Any b) -> Any"};
};
struct ge {
  static constexpr op_def def{.schema = "python::ge(Any a, Any b) -> Any"};
};
struct neg {
  static constexpr op_def def{.schema = "python::neg(Any a) -> Any"};
};
struct pos {
  static constexpr op_def def{.schema = "python::pos(Any a) -> Any"};
};
struct not_ {
  static constexpr op_def def{.schema = "python::not_(Any a) -> Any"};
};
struct invert {
  static constexpr op_def def{.schema = "python::invert(Any a) -> Any"};
};

inline constexpr auto infix = group<add, sub, mul, truediv, floordiv, mod, pow, lshift, rshift, and_, or_, xor_, eq, ne,
                                    lt, le, gt, ge, neg, pos, not_, invert>;

// Named as in `torch`, `math` and the builtins.

struct sym_min {
  static constexpr op_def def{.schema = "python::sym_min(Any a, Any b) -> Any"};
};
struct sym_max {
  static constexpr op_def def{.schema = "python::sym_max(Any a, Any b) -> Any"};
};
struct sym_not {
  static constexpr op_def def{.schema = "python::sym_not(Any a) -> Any"};
};
struct sym_float {
  static constexpr op_def def{.schema = "python::sym_float(Any a) -> Any"};
};
struct sym_int {
  static constexpr op_def def{.schema = "python::sym_int(Any a) -> Any"};
};
struct sym_sqrt {
  static constexpr op_def def{.schema = "python::sym_sqrt(Any a) -> Any"};
};
struct sym_ite {
  static constexpr op_def def{.schema = "python::sym_ite(Any condition, Any a, Any b) -> Any"};
};
struct sym_sum {
  static constexpr op_def def{.schema = "python::sym_sum(Any *terms) -> Any"};
};
struct trunc {
  static constexpr op_def def{.schema = "python::trunc(Any a) -> Any"};
};
struct abs {
  static constexpr op_def def{.schema = "python::abs(Any a) -> Any"};
};
struct floor {
  static constexpr op_def def{.schema = "python::floor(Any a) -> Any"};
};
struct ceil {
  static constexpr op_def def{.schema = "python::ceil(Any a) -> Any"};
};
struct round {
  static constexpr op_def def{.schema = "python::round(Any a, Any ndigits=None) -> Any"};
};

inline constexpr auto functions =
    group<sym_min, sym_max, sym_not, sym_float, sym_int, sym_sqrt, sym_ite, sym_sum, trunc, abs, floor, ceil, round>;

/// Every group above.
inline constexpr std::array<std::span<const op_def>, 3> groups{structure, infix, functions};

}  // namespace hoplite::python
