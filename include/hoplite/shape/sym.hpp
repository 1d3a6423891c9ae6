// Symbolic integers: arithmetic, comparisons, proofs and evaluation. Constants take an inline path throughout.
#pragma once

#include <hoplite/shape/detail/sym_calls.hpp>
#include <hoplite/shape/detail/sym_text.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite {

/// PyTorch's spelling; "?" for an unknown.
inline std::string to_string(const sym& value) { return detail::algebra::spell(value); }

namespace detail::algebra {

inline bool both_plain(const sym& a, const sym& b) { return access::is_plain(a) && access::is_plain(b); }

constexpr std::string_view describe(fault cause) {
  return cause == fault::overflow ? "overflows 64 bits" : "divides by zero";
}

[[gnu::noinline]] inline sym checked(sym (*operation)(const sym&, const sym&), std::string_view sign, const sym& a,
                                     const sym& b) {
  sym result = operation(a, b);
  if (const fault cause = access::fault_of(result); cause != fault::none) {
    fail(spell_operand(a), ' ', sign, ' ', spell_operand(b), ' ', describe(cause));
  }
  return result;
}

inline sym or_unknown(sym value) { return value.is_unknown() ? sym::unknown() : std::move(value); }

/// Null unless the value is one symbol and nothing more.
inline const sym_atom* as_symbol(const sym& value) {
  const sym_atom* atom = as_atom(value);
  return atom != nullptr && atom->kind == atom_kind::symbol ? atom : nullptr;
}

template <class Visit>
void for_each_symbol_atom(const sym& value, Visit&& visit) {
  for (const sym_term& term : value.terms()) {
    for (const auto& atom : term.factors) {
      if (atom->kind == atom_kind::symbol) visit(*atom);
      for (const sym& argument : atom->arguments) for_each_symbol_atom(argument, visit);
    }
  }
}

}  // namespace detail::algebra

inline sym sym::symbol(std::string_view name, interval range) {
  if (range.low > range.high) fail("the range of ", name, " is empty: ", range.low, " to ", range.high);
  return detail::algebra::make_atom({atom_kind::symbol, false, std::string(name), range, {}});
}

/// A symbol that stands for a float.
inline sym real_symbol(std::string_view name) {
  return detail::algebra::make_atom({atom_kind::symbol, true, std::string(name), {}, {}});
}

inline sym real_constant(double value) { return detail::algebra::real_literal(value); }

// Arithmetic fails on overflow and on division by zero.

inline sym operator+(const sym& a, const sym& b) {
  namespace algebra = detail::algebra;
  std::int64_t sum = 0;
  if (algebra::both_plain(a, b) && !__builtin_add_overflow(a.constant(), b.constant(), &sum)) return sum;
  return algebra::checked(algebra::add, "+", a, b);
}

inline sym operator-(const sym& a, const sym& b) {
  namespace algebra = detail::algebra;
  std::int64_t gap = 0;
  if (algebra::both_plain(a, b) && !__builtin_sub_overflow(a.constant(), b.constant(), &gap)) return gap;
  return algebra::checked(algebra::subtract, "-", a, b);
}

inline sym operator*(const sym& a, const sym& b) {
  namespace algebra = detail::algebra;
  std::int64_t product = 0;
  if (algebra::both_plain(a, b) && !__builtin_mul_overflow(a.constant(), b.constant(), &product)) return product;
  return algebra::checked(algebra::multiply, "*", a, b);
}

inline sym operator-(const sym& a) { return sym() - a; }
inline sym& operator+=(sym& a, const sym& b) { return a = a + b; }
inline sym& operator-=(sym& a, const sym& b) { return a = a - b; }
inline sym& operator*=(sym& a, const sym& b) { return a = a * b; }

/// Python's `//`.
inline sym floor_div(const sym& a, const sym& b) {
  namespace algebra = detail::algebra;
  if (b == 1 && !is_real(a)) return a;
  if (algebra::both_plain(a, b) && b.constant() > 0) return algebra::floor_quotient(a.constant(), b.constant());
  return algebra::checked(algebra::quotient, "//", a, b);
}

/// Python's `%`.
inline sym mod(const sym& a, const sym& b) {
  namespace algebra = detail::algebra;
  if (algebra::both_plain(a, b) && b.constant() > 0) return algebra::floor_remainder(a.constant(), b.constant());
  return algebra::checked(algebra::remainder, "%", a, b);
}

inline sym min(const sym& a, const sym& b) {
  if (detail::algebra::both_plain(a, b)) return std::min(a.constant(), b.constant());
  return detail::algebra::extreme(atom_kind::min, a, b);
}

inline sym max(const sym& a, const sym& b) {
  if (detail::algebra::both_plain(a, b)) return std::max(a.constant(), b.constant());
  return detail::algebra::extreme(atom_kind::max, a, b);
}

inline sym pow(const sym& base, const sym& exponent) {
  return detail::algebra::checked(detail::algebra::power, "**", base, exponent);
}

/// Any other function that sympy prints, such as `CeilToInt` or `IntTrueDiv`. It stays opaque until it can be folded.
inline sym sym_call(std::string_view name, std::span<const sym> arguments) {
  sym result = detail::algebra::apply_named(name, arguments);
  if (const auto cause = detail::algebra::access::fault_of(result); cause != detail::algebra::fault::none) {
    fail(name, '(', detail::algebra::spell_list(arguments, ", ", false), ") ", detail::algebra::describe(cause));
  }
  return result;
}

// Conditions, as values that are 0 or 1. Their operands count as true unless 0.

inline sym sym_eq(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::is_equal(a, b, true));
}
inline sym sym_ne(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::is_equal(a, b, false));
}
inline sym sym_lt(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::is_below(a, b, 1));
}
inline sym sym_le(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::is_below(a, b, 0));
}
inline sym sym_not(const sym& a) { return detail::algebra::or_unknown(detail::algebra::negate(a)); }
inline sym sym_and(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::connect(atom_kind::all, a, b));
}
inline sym sym_or(const sym& a, const sym& b) {
  return detail::algebra::or_unknown(detail::algebra::connect(atom_kind::any, a, b));
}

// Proofs. Yes and no hold for all values of the symbols in their ranges.

inline bool provably_equal(const sym& a, const sym& b) { return a == b && !a.is_unknown(); }

inline bool provably_less(const sym& a, const sym& b) {
  return detail::algebra::both_plain(a, b) ? a.constant() < b.constant() : detail::algebra::proves_below(a, b, 1);
}

inline bool provably_less_equal(const sym& a, const sym& b) {
  return detail::algebra::both_plain(a, b) ? a.constant() <= b.constant() : detail::algebra::proves_below(a, b, 0);
}

inline bool provably_different(const sym& a, const sym& b) {
  return a != b && (detail::algebra::both_plain(a, b) || detail::algebra::proves_different(a, b));
}

inline truth equal(const sym& a, const sym& b) {
  return provably_equal(a, b) ? truth::yes : provably_different(a, b) ? truth::no : truth::maybe;
}

inline truth less(const sym& a, const sym& b) {
  return provably_less(a, b) ? truth::yes : provably_less_equal(b, a) ? truth::no : truth::maybe;
}

inline truth less_equal(const sym& a, const sym& b) {
  return provably_less_equal(a, b) ? truth::yes : provably_less(b, a) ? truth::no : truth::maybe;
}

/// Calls `visit(name, range)` for each occurrence of a symbol.
template <class Visit>
void for_each_symbol(const sym& value, Visit&& visit) {
  detail::algebra::for_each_symbol_atom(value,
                                        [&](const sym_atom& atom) { visit(std::string_view(atom.name), atom.range); });
}

/// Replaces each symbol for which `lookup(name)` gives a value: a sym, an integer, or an optional of either.
/// The result is unknown if it overflows or divides by zero.
template <class Lookup>
sym substitute(const sym& value, Lookup&& lookup) {
  auto replace = [&](const sym& symbol) {
    const std::optional<sym> found(lookup(std::string_view(as_atom(symbol)->name)));
    return found.value_or(symbol);
  };
  return detail::algebra::or_unknown(detail::algebra::rebuild(value, replace));
}

/// Empty if `lookup` misses a symbol that matters, or the value is unknown, opaque or undefined.
template <class Lookup>
std::optional<std::int64_t> evaluate(const sym& value, Lookup&& lookup) {
  const sym result = substitute(value, lookup);
  return result.is_constant() ? std::optional(result.constant()) : std::nullopt;
}

}  // namespace hoplite
