// Canonical forms of division, extremes, comparisons and connectives. Faults come back as special unknowns.
#pragma once

#include <cstdlib>
#include <hoplite/shape/detail/sym_proof.hpp>
#include <hoplite/support/whole_number.hpp>
#include <numeric>

namespace hoplite::detail::algebra {

inline sym compound(atom_kind kind, interval range, std::vector<sym> arguments) {
  return make_atom({kind, false, {}, range, std::move(arguments)});
}

/// The result of a division that needs no algebra.
inline std::optional<sym> trivial_division(const sym& a, const sym& b, bool wants_remainder) {
  if (b == 0) return access::failed(fault::division_by_zero);
  if (a.is_unknown() || b.is_unknown()) return absorbed(a, b);
  if (is_real(a) || is_real(b)) return opaque(wants_remainder ? "%" : "//", {a, b}, true);
  if (!a.is_constant() || !b.is_constant()) return std::nullopt;
  return narrow(wants_remainder ? floor_remainder<wide>(a.constant(), b.constant())
                                : floor_quotient<wide>(a.constant(), b.constant()));
}

inline bool lies_below(const sym& rest, const sym& divisor) {
  return proves_below(0, rest, 0) && proves_below(rest, divisor, 1);
}

inline std::optional<std::int64_t> fixed_quotient(const sym& a, const sym& b) {
  const interval range = quotient_range(bounds(a), bounds(b));
  const bool fixed = range.low == range.high && range.low != interval::highest && range.low != interval::lowest;
  return fixed ? std::optional(range.low) : std::nullopt;
}

/// Divides a and a symbolic b by a factor that they share, if one of b's obvious factors is such.
inline bool cancel_factor(sym& a, sym& b) {
  const sym_term first = b.terms()[0];
  if (first.coefficient == interval::lowest) return false;
  const std::int64_t content =
      std::gcd(common_factor(b, std::abs(first.coefficient)), b.constant_term() % first.coefficient);
  std::vector<sym> factors{divide_coefficients(b, content).quotient};
  if (content > 1) factors.emplace_back(content);
  for (const atom_pointer& atom : first.factors) factors.push_back(from_atom(atom));
  for (const sym& factor : factors) {
    division top = divide(a, factor);
    division bottom = divide(b, factor);
    if (top.remainder != 0 || bottom.remainder != 0) continue;
    a = std::move(top.quotient);
    b = std::move(bottom.quotient);
    return true;
  }
  return false;
}

[[gnu::noinline]] inline sym quotient(const sym& a, const sym& b) {
  if (auto result = trivial_division(a, b, false)) return *result;
  if (!b.is_constant()) {
    const auto [whole, rest] = divide(a, b);
    if (rest == 0 || lies_below(rest, b)) return whole;
    if (lies_below(add(rest, b), b)) return subtract(whole, 1);
    if (sym top = rest, bottom = b; cancel_factor(top, bottom)) return add(whole, quotient(top, bottom));
    return add(whole, compound(atom_kind::floor_div, quotient_range(bounds(rest), bounds(b)), {rest, b}));
  }
  const std::int64_t divisor = b.constant();
  if (divisor < 0) return quotient(subtract(0, a), subtract(0, b));
  if (const auto fixed = fixed_quotient(a, b)) return *fixed;
  const auto [whole, rest] = divide_coefficients(a, divisor);
  if (rest.is_constant()) return whole;
  if (const std::int64_t common = common_factor(rest, divisor); common > 1) {
    return add(whole, quotient(divide_coefficients(rest, common).quotient, divisor / common));
  }
  const sym variable = subtract(rest, rest.constant_term());
  if (const sym_atom* inner = as_atom(variable);
      inner && inner->kind == atom_kind::floor_div && inner->arguments[1].is_constant()) {
    const sym& first = inner->arguments[1];
    const sym merged = quotient(add(inner->arguments[0], multiply(first, rest.constant_term())), multiply(first, b));
    if (!merged.is_unknown()) return add(whole, merged);
  }
  return add(whole, compound(atom_kind::floor_div, quotient_range(bounds(rest), bounds(b)), {rest, b}));
}

[[gnu::noinline]] inline sym remainder(const sym& a, const sym& b) {
  if (auto result = trivial_division(a, b, true)) return *result;
  if (!b.is_constant()) {
    sym rest = divide(a, b).remainder;
    if (rest == 0 || lies_below(rest, b)) return rest;
    if (sym wrapped = add(rest, b); lies_below(wrapped, b)) return wrapped;
    return compound(atom_kind::mod, remainder_range(bounds(rest), bounds(b)), {rest, b});
  }
  const std::int64_t divisor = b.constant();
  if (divisor < 0) return subtract(0, remainder(subtract(0, a), subtract(0, b)));
  if (const auto fixed = fixed_quotient(a, b)) return add_scaled(a, *fixed, -divisor);
  sym rest = divide_coefficients(a, divisor).remainder;
  if (rest.is_constant()) return rest;
  if (const auto fixed = fixed_quotient(rest, b)) return add_scaled(rest, *fixed, -divisor);
  if (const std::int64_t common = common_factor(rest, divisor); common > 1) {
    const auto [scaled, left_over] = divide_coefficients(rest, common);
    return add_scaled(left_over, remainder(scaled, divisor / common), common);
  }
  const sym variable = subtract(rest, rest.constant_term());
  if (const sym_atom* inner = as_atom(variable); inner && inner->kind == atom_kind::mod &&
                                                 inner->arguments[1].is_constant() &&
                                                 inner->arguments[1].constant() % divisor == 0) {
    return remainder(add(inner->arguments[0], rest.constant_term()), b);
  }
  return compound(atom_kind::mod, remainder_range(bounds(rest), bounds(b)), {rest, b});
}

/// The sorted, distinct operands of an associative `kind` applied to a and b.
inline std::vector<sym> flatten(atom_kind kind, const sym& a, const sym& b) {
  std::vector<sym> operands;
  const auto insert = [&](const sym& operand) {
    auto place = operands.begin();
    while (place != operands.end() && order(*place, operand) < 0) ++place;
    if (place == operands.end() || *place != operand) operands.insert(place, operand);
  };
  for (const sym* side : {&a, &b}) {
    if (const sym_atom* atom = as_atom(*side); atom && atom->kind == kind) {
      for (const sym& operand : atom->arguments) insert(operand);
    } else {
      insert(*side);
    }
  }
  return operands;
}

/// `kind` is min or max.
[[gnu::noinline]] inline sym extreme(atom_kind kind, const sym& a, const sym& b) {
  const bool least = kind == atom_kind::min;
  if (a.is_unknown() || b.is_unknown()) return absorbed(a, b);
  if (is_real(a) || is_real(b)) return opaque(least ? "Min" : "Max", {a, b}, true);
  const auto beats = [&](const sym& x, const sym& y) { return least ? proves_below(x, y, 0) : proves_below(y, x, 0); };
  if (beats(a, b)) return a;
  if (beats(b, a)) return b;
  std::vector<sym> operands = flatten(kind, a, b);
  if (operands.size() > 16) return sym::unknown();
  for (auto at = operands.begin(); operands.size() > 2 && at != operands.end();) {
    const auto beats_it = [&](const sym& other) { return &other != &*at && beats(other, *at); };
    at = std::any_of(operands.begin(), operands.end(), beats_it) ? operands.erase(at) : at + 1;
  }
  interval range = bounds(operands[0]);
  for (const sym& operand : operands) {
    const interval next = bounds(operand);
    range = least ? interval{std::min(range.low, next.low), std::min(range.high, next.high)}
                  : interval{std::max(range.low, next.low), std::max(range.high, next.high)};
  }
  return compound(kind, range, std::move(operands));
}

inline sym power(const sym& base, const sym& exponent) {
  if (base.is_unknown() || exponent.is_unknown()) return absorbed(base, exponent);
  if (is_real(base) || is_real(exponent) || bounds(exponent).high < 0) return opaque("**", {base, exponent}, true);
  if (!exponent.is_constant()) {
    return opaque("PowByNatural", {base, exponent}, false, bounds(base).low > 0 ? interval{1} : interval{});
  }
  sym result = 1;
  sym square = base;
  for (std::int64_t left = exponent.constant(); left > 0; left /= 2) {
    if (left % 2 == 1) result = multiply(result, square);
    if (left > 1) square = multiply(square, square);
  }
  return result;
}

/// The value of a constant or of a float literal.
inline std::optional<double> numeric_value(const sym& value) {
  if (value.is_constant()) return static_cast<double>(value.constant());
  const sym_atom* atom = as_atom(value);
  if (!atom || atom->kind != atom_kind::function || !atom->arguments.empty()) return std::nullopt;
  return whole_number<double>(atom->name);
}

/// a + gap <= b, where `gap` is 0 or 1.
inline sym is_below(const sym& a, const sym& b, std::int64_t gap) {
  if (is_real(a) || is_real(b)) {
    const std::optional<double> x = numeric_value(a);
    const std::optional<double> y = numeric_value(b);
    if (x && y) return (gap == 0 ? *x <= *y : *x < *y) ? 1 : 0;
    return opaque(gap == 0 ? "<=" : "<", {a, b}, false, {0, 1});
  }
  if (proves_below(a, b, gap)) return 1;
  if (proves_below(b, a, 1 - gap)) return 0;
  sym margin = subtract(subtract(b, a), gap);
  if (!margin.terms().empty() && margin.terms()[0].coefficient != interval::lowest) {
    const std::int64_t first = margin.terms()[0].coefficient;
    margin = divide_coefficients(margin, common_factor(margin, first < 0 ? -first : first)).quotient;
  }
  return compound(atom_kind::is_nonnegative, {0, 1}, {margin});
}

/// a == b, or a != b if not `wanted`.
inline sym is_equal(const sym& a, const sym& b, bool wanted) {
  if (a.is_unknown() || b.is_unknown()) return absorbed(a, b);
  if (is_real(a) || is_real(b)) {
    const std::optional<double> x = numeric_value(a);
    const std::optional<double> y = numeric_value(b);
    if (x && y) return (*x == *y) == wanted ? 1 : 0;
    return opaque(wanted ? "Eq" : "Ne", {a, b}, false, {0, 1});
  }
  if (a == b) return wanted ? 1 : 0;
  if (proves_different(a, b)) return wanted ? 0 : 1;
  sym gap = subtract(a, b);
  if (!gap.terms().empty() && gap.terms()[0].coefficient < 0) gap = subtract(b, a);
  if (!gap.terms().empty()) gap = divide_coefficients(gap, common_factor(gap, gap.terms()[0].coefficient)).quotient;
  return compound(wanted ? atom_kind::is_zero : atom_kind::is_nonzero, {0, 1}, {gap});
}

inline bool is_predicate(const sym& value) {
  const sym_atom* atom = as_atom(value);
  return atom && atom->kind >= atom_kind::is_zero && atom->kind <= atom_kind::any;
}

/// A predicate, or a comparison of floats, which is kept as a call.
inline bool is_boolean_atom(const sym& value) {
  const sym_atom* atom = as_atom(value);
  return is_predicate(value) ||
         (atom && atom->kind == atom_kind::function && !atom->is_real && atom->range == interval{0, 1});
}

inline sym connect(atom_kind kind, const sym& a, const sym& b);

inline sym negate(const sym& value) {
  if (!is_predicate(value)) return is_equal(value, 0, true);
  const sym_atom& atom = *as_atom(value);
  if (atom.kind == atom_kind::is_nonnegative) return is_below(atom.arguments[0], 0, 1);
  if (atom.kind < atom_kind::all) return is_equal(atom.arguments[0], 0, atom.kind == atom_kind::is_nonzero);
  const atom_kind dual = atom.kind == atom_kind::all ? atom_kind::any : atom_kind::all;
  sym result = dual == atom_kind::all ? 1 : 0;
  for (const sym& operand : atom.arguments) result = connect(dual, result, negate(operand));
  return result;
}

/// `kind` is all or any.
inline sym connect(atom_kind kind, const sym& a, const sym& b) {
  sym left = is_boolean_atom(a) ? a : is_equal(a, 0, false);
  sym right = is_boolean_atom(b) ? b : is_equal(b, 0, false);
  if (left.is_unknown() || right.is_unknown()) return absorbed(left, right);
  const std::int64_t decisive = kind == atom_kind::all ? 0 : 1;
  if (left == decisive || right == decisive) return decisive;
  if (left.is_constant() || left == right) return right;
  if (right.is_constant()) return left;
  return compound(kind, {0, 1}, flatten(kind, left, right));
}

}  // namespace hoplite::detail::algebra
