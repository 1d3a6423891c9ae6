// Functions by their printed names, and the rebuilding of an expression from new values of its symbols.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <hoplite/shape/detail/sym_functions.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail::algebra {

inline sym real_literal(double value) {
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return opaque(std::isnan(value) ? "nan" : text, {}, true);
}

inline sym to_integer(double value) {
  return std::fabs(value) < 0x1p63 ? sym(static_cast<std::int64_t>(value)) : access::failed(fault::overflow);
}

inline std::optional<sym> fold_real(std::string_view name, double x) {
  if (name == "ToFloat") return real_literal(x);
  if (name == "TruncToFloat") return real_literal(std::trunc(x));
  if (name == "OpaqueUnaryFn_sqrt") return real_literal(std::sqrt(x));
  if (name == "FloorToInt" || name == "floor") return to_integer(std::floor(x));
  if (name == "CeilToInt" || name == "ceiling") return to_integer(std::ceil(x));
  if (name == "TruncToInt") return to_integer(std::trunc(x));
  if (name == "RoundToInt") return to_integer(std::nearbyint(x));
  return std::nullopt;
}

inline std::optional<sym> fold_real(std::string_view name, double x, double y) {
  if (name == "+") return real_literal(x + y);
  if (name == "-") return real_literal(x - y);
  if (name == "*") return real_literal(x * y);
  if (name == "/" || name.ends_with("TrueDiv")) {
    return y == 0 ? access::failed(fault::division_by_zero) : real_literal(x / y);
  }
  if (name == "**" || name == "FloatPow") return real_literal(std::pow(x, y));
  if (name == "Min" || name == "Max") return real_literal(name == "Min" ? std::min(x, y) : std::max(x, y));
  return std::nullopt;
}

inline std::optional<sym> apply_binary(std::string_view name, const sym& a, const sym& b) {
  if (name == "+") return add(a, b);
  if (name == "-") return subtract(a, b);
  if (name == "*") return multiply(a, b);
  if (name == "//" || name == "FloorDiv" || name == "CleanDiv") return quotient(a, b);
  if (name == "CeilDiv") return subtract(0, quotient(subtract(0, a), b));
  if (name == "%" || name == "Mod" || name == "PythonMod") return remainder(a, b);
  if (name == "**" || name == "PowByNatural") return power(a, b);
  if (name == "Min" || name == "min") return extreme(atom_kind::min, a, b);
  if (name == "Max" || name == "max") return extreme(atom_kind::max, a, b);
  if (name == "Eq" || name == "Ne") return is_equal(a, b, name == "Eq");
  if (name == "<" || name == "Lt") return is_below(a, b, 1);
  if (name == "<=" || name == "Le") return is_below(a, b, 0);
  if (name == ">" || name == "Gt") return is_below(b, a, 1);
  if (name == ">=" || name == "Ge") return is_below(b, a, 0);
  if (name == "&" || name == "And") return connect(atom_kind::all, a, b);
  if (name == "|" || name == "Or") return connect(atom_kind::any, a, b);
  return std::nullopt;
}

/// Applies the function or operator that sympy prints as `name`. One that has no canonical form stays opaque.
inline sym apply_named(std::string_view name, std::span<const sym> arguments) {
  const bool on_reals = std::any_of(arguments.begin(), arguments.end(), is_real);
  const bool rounds = name.ends_with("ToInt") || name == "floor" || name == "ceiling";
  if (arguments.size() == 1) {
    const sym& only = arguments[0];
    if (name == "Identity" || (rounds && !on_reals)) return only;
    if (name == "Not") return negate(only);
    if (name == "Abs" && !on_reals) return extreme(atom_kind::max, only, subtract(0, only));
    if (const auto x = numeric_value(only)) {
      if (auto folded = fold_real(name, *x)) return *folded;
    }
  } else if (arguments.size() == 2) {
    const auto x = numeric_value(arguments[0]);
    const auto y = numeric_value(arguments[1]);
    if (x && y && (on_reals || name == "/" || name.ends_with("TrueDiv"))) {
      if (auto folded = fold_real(name, *x, *y)) return *folded;
    }
    if (auto result = apply_binary(name, arguments[0], arguments[1])) return *result;
  } else if (arguments.size() > 2 && (name == "Min" || name == "Max" || name == "And" || name == "Or")) {
    sym result = arguments[0];
    for (const sym& next : arguments.subspan(1)) result = apply_binary(name, result, next).value_or(sym::unknown());
    return result;
  }
  const bool integral = rounds || name.starts_with("IsNonOverlapping") || name.starts_with("BitwiseFn") ||
                        name == "ModularIndexing" || name.ends_with("Shift");
  return opaque(name, {arguments.begin(), arguments.end()}, !integral);
}

inline sym rebuild(const sym& value, function_ref<sym(const sym&)> replace_symbol);

inline sym rebuild(const atom_pointer& atom, function_ref<sym(const sym&)> replace_symbol) {
  if (atom->kind == atom_kind::symbol) return replace_symbol(from_atom(atom));
  if (atom->arguments.empty()) return from_atom(atom);
  std::vector<sym> arguments;
  arguments.reserve(2 + atom->arguments.size());
  for (const sym& argument : atom->arguments) arguments.push_back(rebuild(argument, replace_symbol));
  switch (atom->kind) {
    case atom_kind::floor_div: return apply_named("//", arguments);
    case atom_kind::mod: return apply_named("%", arguments);
    case atom_kind::min: return apply_named("Min", arguments);
    case atom_kind::max: return apply_named("Max", arguments);
    case atom_kind::all: return apply_named("And", arguments);
    case atom_kind::any: return apply_named("Or", arguments);
    case atom_kind::is_nonnegative: return is_below(0, arguments[0], 0);
    case atom_kind::function: return apply_named(atom->name, arguments);
    default: return is_equal(arguments[0], 0, atom->kind == atom_kind::is_zero);
  }
}

inline sym rebuild(const sym& value, function_ref<sym(const sym&)> replace_symbol) {
  if (value.terms().empty()) return value;
  if (as_atom(value)) return rebuild(value.terms()[0].factors[0], replace_symbol);
  sym sum = value.constant_term();
  for (const sym_term& term : value.terms()) {
    sym product = term.coefficient;
    for (const atom_pointer& atom : term.factors) product = multiply(product, rebuild(atom, replace_symbol));
    sum = add(sum, product);
  }
  return sum;
}

}  // namespace hoplite::detail::algebra
