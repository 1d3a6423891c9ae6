// Sums, products and exact quotients in canonical form. Nothing here fails: faults come back as special unknowns.
#pragma once

#include <algorithm>
#include <hoplite/shape/sym_value.hpp>
#include <iterator>
#include <optional>

namespace hoplite::detail::algebra {

using atom_pointer = std::shared_ptr<const sym_atom>;

/// An expression past these limits becomes unknown, which bounds the time and the stack that any walk needs.
inline constexpr std::uint32_t max_weight = 2048;
inline constexpr std::uint32_t max_depth = 48;
inline constexpr std::size_t max_degree = 64;

inline bool atom_before(const atom_pointer& a, const atom_pointer& b) { return order(*a, *b) < 0; }

inline sym narrow(wide value) {
  return fits(value) ? sym(static_cast<std::int64_t>(value)) : access::failed(fault::overflow);
}

/// The result of an operation with an unknown operand: a fault outranks plain ignorance.
inline sym absorbed(const sym& a, const sym& b) {
  if (access::fault_of(a) != fault::none) return a;
  return b.is_unknown() ? b : a;
}

inline void summarize(polynomial& form) {
  form.range = {form.constant, form.constant};
  form.hash = static_cast<std::size_t>(form.constant);
  for (const sym_term& term : form.terms) {
    interval range{1, 1};
    form.hash = mix(form.hash, static_cast<std::size_t>(term.coefficient));
    for (const atom_pointer& atom : term.factors) {
      range = product_range(range, atom->range);
      form.hash = mix(mix(form.hash, static_cast<std::size_t>(atom->kind)), std::hash<std::string>{}(atom->name));
      ++form.weight;
      for (const sym& argument : atom->arguments) {
        form.hash = mix(form.hash, hash_value(argument));
        if (const polynomial* inner = access::shared(argument)) {
          form.weight = std::min(form.weight + inner->weight, max_weight + 1);
          form.depth = std::max(form.depth, inner->depth + 1);
        }
      }
    }
    form.range = sum_range(form.range, product_range(range, {term.coefficient, term.coefficient}));
  }
}

/// `terms` must be sorted, distinct and nonzero.
inline sym from_canonical(std::vector<sym_term> terms, std::int64_t constant) {
  if (terms.empty()) return constant;
  auto* form = new polynomial;
  sym owner = access::adopt(form);
  form->constant = constant;
  form->terms = std::move(terms);
  summarize(*form);
  if (form->weight > max_weight || form->depth > max_depth || form->terms[0].factors.size() > max_degree) {
    return sym::unknown();
  }
  return owner;
}

inline sym from_atom(atom_pointer atom) {
  std::vector<sym_term> terms(1);
  terms[0].factors.push_back(std::move(atom));
  return from_canonical(std::move(terms), 0);
}

inline sym make_atom(sym_atom atom) {
  for (const sym& argument : atom.arguments) {
    if (argument.is_unknown()) return argument;
  }
  if (atom.kind != atom_kind::symbol && atom.range.low == atom.range.high && atom.range.low != interval::highest &&
      atom.range.low != interval::lowest) {
    return atom.range.low;
  }
  return from_atom(std::make_shared<const sym_atom>(std::move(atom)));
}

inline sym opaque(std::string_view name, std::vector<sym> arguments, bool real, interval range = {}) {
  return make_atom({atom_kind::function, real, std::string(name), range, std::move(arguments)});
}

inline sym from_term(sym_term term) {
  if (term.factors.empty() || term.coefficient == 0) return term.coefficient;
  std::vector<sym_term> terms;
  terms.push_back(std::move(term));
  return from_canonical(std::move(terms), 0);
}

/// a + scale * b, for integers.
inline sym add_scaled(const sym& a, const sym& b, std::int64_t scale) {
  if (a.is_unknown() || b.is_unknown()) return absorbed(a, b);
  const wide constant = a.constant_term() + wide{b.constant_term()} * scale;
  if (!fits(constant)) return access::failed(fault::overflow);
  const auto left = a.terms();
  const auto right = b.terms();
  std::vector<sym_term> terms;
  terms.reserve(left.size() + right.size());
  for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    const int side = i == left.size() ? 1 : j == right.size() ? -1 : order(left[i], right[j]);
    const sym_term& source = side <= 0 ? left[i] : right[j];
    wide coefficient = side <= 0 ? left[i++].coefficient : 0;
    if (side >= 0) coefficient += wide{right[j++].coefficient} * scale;
    if (!fits(coefficient)) return access::failed(fault::overflow);
    if (coefficient != 0) terms.push_back({static_cast<std::int64_t>(coefficient), source.factors});
  }
  return from_canonical(std::move(terms), static_cast<std::int64_t>(constant));
}

[[gnu::noinline]] inline sym add(const sym& a, const sym& b) {
  if (is_real(a) || is_real(b)) return opaque("+", {a, b}, true);
  return a == 0 ? b : b == 0 ? a : add_scaled(a, b, 1);
}

[[gnu::noinline]] inline sym subtract(const sym& a, const sym& b) {
  if (is_real(a) || is_real(b)) return opaque("-", {a, b}, true);
  return b == 0 ? a : add_scaled(a, b, -1);
}

/// Multiplying by one term keeps the order of the others.
inline sym times_term(const sym& a, const sym_term& by) {
  std::vector<sym_term> terms;
  terms.reserve(a.terms().size() + 1);
  const auto append = [&](std::int64_t coefficient, std::span<const atom_pointer> factors) {
    sym_term& product = terms.emplace_back();
    product.factors.reserve(factors.size() + by.factors.size());
    std::merge(factors.begin(), factors.end(), by.factors.begin(), by.factors.end(),
               std::back_inserter(product.factors), atom_before);
    return !__builtin_mul_overflow(coefficient, by.coefficient, &product.coefficient);
  };
  for (const sym_term& term : a.terms()) {
    if (!append(term.coefficient, term.factors)) return access::failed(fault::overflow);
  }
  if (a.constant_term() != 0 && !append(a.constant_term(), {})) return access::failed(fault::overflow);
  return from_canonical(std::move(terms), 0);
}

[[gnu::noinline]] inline sym multiply(const sym& a, const sym& b) {
  if (a.is_unknown() || b.is_unknown()) return absorbed(a, b);
  if (is_real(a) || is_real(b)) return opaque("*", {a, b}, true);
  if (a == 1 || b == 1) return a == 1 ? b : a;
  sym product = b.constant_term() == 0 ? sym() : add_scaled(0, a, b.constant_term());
  for (const sym_term& term : b.terms()) {
    if (product.is_unknown()) break;
    product = add(product, times_term(a, term));
  }
  return product;
}

inline sym_term leading_term(const sym& value) {
  return value.terms().empty() ? sym_term{value.constant_term(), {}} : value.terms()[0];
}

inline std::optional<sym_term> divide_term(const sym_term& a, const sym_term& b) {
  if (wide{a.coefficient} % b.coefficient != 0 || !fits(wide{a.coefficient} / b.coefficient)) return std::nullopt;
  sym_term quotient{a.coefficient / b.coefficient, {}};
  std::set_difference(a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
                      std::back_inserter(quotient.factors), atom_before);
  if (quotient.factors.size() + b.factors.size() != a.factors.size()) return std::nullopt;
  return quotient;
}

struct division {
  sym quotient;
  sym remainder;
};

/// Long division: a = quotient * b + remainder, where no term of the remainder is a multiple of b's first.
inline division divide(const sym& a, const sym& b) {
  if (b.is_unknown() || b == 0) return {0, a};
  const sym_term divisor = leading_term(b);
  division result;
  sym rest = a;
  for (int steps = 0; rest != 0; ++steps) {
    if (rest.is_unknown() || steps == 256) return {0, a};
    sym_term first = leading_term(rest);
    if (auto factor = divide_term(first, divisor)) {
      const sym part = from_term(std::move(*factor));
      result.quotient = add(result.quotient, part);
      rest = subtract(rest, multiply(part, b));
    } else {
      const sym part = from_term(std::move(first));
      result.remainder = add(result.remainder, part);
      rest = subtract(rest, part);
    }
  }
  return result.quotient.is_unknown() || result.remainder.is_unknown() ? division{0, a} : result;
}

/// The same for a positive constant, which leaves every coefficient of the remainder in [0, divisor).
inline division divide_coefficients(const sym& a, std::int64_t divisor) {
  std::vector<sym_term> whole;
  std::vector<sym_term> rest;
  for (const sym_term& term : a.terms()) {
    if (const auto part = floor_quotient(term.coefficient, divisor)) whole.push_back({part, term.factors});
    if (const auto part = floor_remainder(term.coefficient, divisor)) rest.push_back({part, term.factors});
  }
  return {from_canonical(std::move(whole), floor_quotient(a.constant_term(), divisor)),
          from_canonical(std::move(rest), floor_remainder(a.constant_term(), divisor))};
}

/// The greatest common divisor of a positive `seed` and the coefficients, the constant term aside.
inline std::int64_t common_factor(const sym& a, std::int64_t seed) {
  for (const sym_term& term : a.terms()) {
    for (std::int64_t other = floor_remainder(term.coefficient, seed); other != 0;) {
      seed = std::exchange(other, seed % other);
    }
  }
  return seed;
}

}  // namespace hoplite::detail::algebra
