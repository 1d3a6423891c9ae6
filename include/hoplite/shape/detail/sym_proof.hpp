// Proves inequalities that plain interval arithmetic misses, by replacing one atom at a time with a bound.
#pragma once

#include <hoplite/shape/detail/polynomial.hpp>

namespace hoplite::detail::algebra {

class prover {
 public:
  bool nonnegative(const sym& value) {
    const interval range = bounds(value);
    if (range.low >= 0) return true;
    if (range.high < 0 || value.is_unknown() || --fuel_ < 0) return false;
    const atom_pointer atom = pick(value);
    if (!atom) return false;
    // value = slope * atom + rest, so where the slope has one sign, a bound on the atom bounds the value.
    const auto [slope, rest] = divide(value, from_atom(atom));
    if (nonnegative(slope)) return holds_at_bound(*atom, slope, rest, true);
    return nonnegative(subtract(0, slope)) && holds_at_bound(*atom, slope, rest, false);
  }

 private:
  /// Compound atoms go first, since their arguments may cancel other terms. Null where intervals are exact.
  static atom_pointer pick(const sym& value) {
    for (const sym_term& term : value.terms()) {
      if (const auto& last = term.factors.back(); last->kind != atom_kind::symbol && !last->is_real) return last;
    }
    const auto& first = value.terms()[0].factors;
    if (first.size() == 1) return nullptr;
    for (const atom_pointer& candidate : first) {
      const sym slope = divide(value, from_atom(candidate)).quotient;
      if (bounds(slope).low >= 0 || bounds(slope).high <= 0) return candidate;
    }
    return first[0];
  }

  bool holds_at_bound(const sym_atom& atom, const sym& slope, const sym& rest, bool lower) {
    const auto holds_at = [&](const sym& bound) { return nonnegative(add(multiply(slope, bound), rest)); };
    const auto& arguments = atom.arguments;
    if (atom.kind == atom_kind::min || atom.kind == atom_kind::max) {
      const bool each_is_a_bound = (atom.kind == atom_kind::max) == lower;
      return each_is_a_bound ? std::any_of(arguments.begin(), arguments.end(), holds_at)
                             : std::all_of(arguments.begin(), arguments.end(), holds_at);
    }
    const bool divides = atom.kind == atom_kind::floor_div || atom.kind == atom_kind::mod;
    if (divides && bounds(arguments[1]).low > 0) {
      const sym& dividend = arguments[0];
      const sym& divisor = arguments[1];
      if (atom.kind == atom_kind::floor_div) {
        const sym scaled_bound = lower ? add(subtract(dividend, divisor), 1) : dividend;
        if (nonnegative(add(multiply(slope, scaled_bound), add(multiply(rest, divisor), subtract(divisor, 1))))) {
          return true;
        }
      } else if (!lower && (holds_at(subtract(divisor, 1)) || (bounds(dividend).low >= 0 && holds_at(dividend)))) {
        return true;
      }
    }
    if (lower) return atom.range.low != interval::lowest && holds_at(atom.range.low);
    return atom.range.high != interval::highest && holds_at(atom.range.high);
  }

  int fuel_ = 64;
};

/// Whether a + gap <= b for all values of the symbols. `gap` is 0 or 1.
[[gnu::noinline]] inline bool proves_below(const sym& a, const sym& b, std::int64_t gap) {
  if (a.is_unknown() || b.is_unknown() || is_real(a) || is_real(b)) return false;
  const interval left = bounds(a);
  const interval right = bounds(b);
  const bool left_ends = left.high != interval::highest || b == interval::highest;
  const bool right_ends = right.low != interval::lowest || a == interval::lowest;
  if (left_ends && right_ends && wide{left.high} + gap <= right.low) return true;
  if (wide{left.low} + gap > right.high) return false;
  if (a == b) return gap == 0;
  return prover().nonnegative(subtract(subtract(b, a), gap));
}

[[gnu::noinline]] inline bool proves_different(const sym& a, const sym& b) {
  if (proves_below(a, b, 1) || proves_below(b, a, 1)) return true;
  const sym gap = subtract(a, b);
  if (gap.terms().empty() || gap.terms()[0].coefficient == interval::lowest) return false;
  const std::int64_t first = gap.terms()[0].coefficient;
  return gap.constant_term() % common_factor(gap, first < 0 ? -first : first) != 0;
}

}  // namespace hoplite::detail::algebra
