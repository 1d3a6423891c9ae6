// What a graph does in plain Python: picking items, reading attributes, and arithmetic on symbolic scalars.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/scalars.hpp>
#include <hoplite/ops/group.hpp>

namespace hoplite::python {

struct getitem {
  static constexpr op_def def{
      .schema = "python::getitem(Any tuple, Any index) -> Any", .role = role::getitem, .rule = rules::getitem};
};
/// Graph text doesn't show a constant's values, so without their digest no key can cover it.
struct attribute {
  static constexpr op_def def{.schema = "python::attribute(str name, str? digest=None) -> Any",
                              .cacheable_with = "digest",
                              .role = role::attribute};
};
/// `a = b`
struct identity {
  static constexpr op_def def{.schema = "python::identity(Tensor(a) self) -> Tensor(a)", .rule = rules::same_as_self};
};
/// Constructs a host object, such as the options of `invoke_quant`.
struct call {
  static constexpr op_def def{.schema = "python::call(str callee, Any *args, Any **kwargs) -> Any", .opaque = true};
};

inline constexpr auto structure = group<getitem, attribute, identity, call>;

// Named as in Python's `operator` module.

struct add {
  static constexpr op_def def{.schema = "python::add(Any a, Any b) -> Any", .rule = rules::python::add};
};
struct sub {
  static constexpr op_def def{.schema = "python::sub(Any a, Any b) -> Any", .rule = rules::python::sub};
};
struct mul {
  static constexpr op_def def{.schema = "python::mul(Any a, Any b) -> Any", .rule = rules::python::mul};
};
struct truediv {
  static constexpr op_def def{.schema = "python::truediv(Any a, Any b) -> Any", .rule = rules::python::truediv};
};
struct floordiv {
  static constexpr op_def def{.schema = "python::floordiv(Any a, Any b) -> Any", .rule = rules::python::floordiv};
};
struct mod {
  static constexpr op_def def{.schema = "python::mod(Any a, Any b) -> Any", .rule = rules::python::mod};
};
struct pow {
  static constexpr op_def def{.schema = "python::pow(Any a, Any b) -> Any", .rule = rules::python::pow};
};
struct lshift {
  static constexpr op_def def{.schema = "python::lshift(Any a, Any b) -> Any", .rule = rules::python::lshift};
};
struct rshift {
  static constexpr op_def def{.schema = "python::rshift(Any a, Any b) -> Any", .rule = rules::python::rshift};
};
struct and_ {
  static constexpr op_def def{.schema = "python::and_(Any a, Any b) -> Any", .rule = rules::python::and_};
};
struct or_ {
  static constexpr op_def def{.schema = "python::or_(Any a, Any b) -> Any", .rule = rules::python::or_};
};
struct xor_ {
  static constexpr op_def def{.schema = "python::xor(Any a, Any b) -> Any"};
};
struct eq {
  static constexpr op_def def{.schema = "python::eq(Any a, Any b) -> Any", .rule = rules::python::eq};
};
struct ne {
  static constexpr op_def def{.schema = "python::ne(Any a, Any b) -> Any", .rule = rules::python::ne};
};
struct lt {
  static constexpr op_def def{.schema = "python::lt(Any a, Any b) -> Any", .rule = rules::python::lt};
};
struct le {
  static constexpr op_def def{.schema = "python::le(Any a, Any b) -> Any", .rule = rules::python::le};
};
struct gt {
  static constexpr op_def def{.schema = "python::gt(Any a, Any b) -> Any", .rule = rules::python::gt};
};
struct ge {
  static constexpr op_def def{.schema = "python::ge(Any a, Any b) -> Any", .rule = rules::python::ge};
};
struct neg {
  static constexpr op_def def{.schema = "python::neg(Any a) -> Any", .rule = rules::python::neg};
};
struct pos {
  static constexpr op_def def{.schema = "python::pos(Any a) -> Any", .rule = rules::python::pos};
};
struct not_ {
  static constexpr op_def def{.schema = "python::not_(Any a) -> Any", .rule = rules::python::not_};
};
struct invert {
  static constexpr op_def def{.schema = "python::invert(Any a) -> Any"};
};

inline constexpr auto infix = group<add, sub, mul, truediv, floordiv, mod, pow, lshift, rshift, and_, or_, xor_, eq, ne,
                                    lt, le, gt, ge, neg, pos, not_, invert>;

// The functions of `math`, the builtins and `torch.sym_*`.

struct min {
  static constexpr op_def def{.schema = "python::min(Any a, Any b) -> Any", .rule = rules::python::min};
};
struct max {
  static constexpr op_def def{.schema = "python::max(Any a, Any b) -> Any", .rule = rules::python::max};
};
struct to_float {
  static constexpr op_def def{.schema = "python::to_float(Any a) -> Any", .rule = rules::python::to_float};
};
struct to_int {
  static constexpr op_def def{.schema = "python::to_int(Any a) -> Any", .rule = rules::python::to_int};
};
struct sqrt {
  static constexpr op_def def{.schema = "python::sqrt(Any a) -> Any", .rule = rules::python::sqrt};
};
struct ite {
  static constexpr op_def def{.schema = "python::ite(Any condition, Any a, Any b) -> Any", .rule = rules::python::ite};
};
struct sum {
  static constexpr op_def def{.schema = "python::sum(Any[] terms) -> Any", .rule = rules::python::sum};
};
struct trunc {
  static constexpr op_def def{.schema = "python::trunc(Any a) -> Any", .rule = rules::python::to_int};
};
struct abs {
  static constexpr op_def def{.schema = "python::abs(Any a) -> Any", .rule = rules::python::abs};
};
struct floor {
  static constexpr op_def def{.schema = "python::floor(Any a) -> Any", .rule = rules::python::floor};
};
struct ceil {
  static constexpr op_def def{.schema = "python::ceil(Any a) -> Any", .rule = rules::python::ceil};
};
struct round {
  static constexpr op_def def{.schema = "python::round(Any a, Any ndigits=None) -> Any", .rule = rules::python::round};
};

inline constexpr auto functions = group<min, max, to_float, to_int, sqrt, ite, sum, trunc, abs, floor, ceil, round>;

/// Every group above.
inline constexpr std::array<std::span<const op_def>, 3> groups{structure, infix, functions};

}  // namespace hoplite::python
