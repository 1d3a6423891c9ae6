// Prints symbolic integers as PyTorch does.
#pragma once

#include <hoplite/shape/detail/polynomial.hpp>

namespace hoplite::detail::algebra {

inline std::string spell(const sym& value);

inline bool is_infix(const sym_atom& atom) {
  if (atom.kind != atom_kind::function) return atom.kind >= atom_kind::is_nonnegative;
  return atom.arguments.size() == 2 && atom.name.find_first_of("+-*/%<") == 0;
}

inline std::string spell_operand(const sym& value) {
  const sym_atom* atom = as_atom(value);
  const bool bare =
      atom ? !is_infix(*atom) && !atom->name.starts_with('-') : value.is_constant() && value.constant() >= 0;
  return bare ? spell(value) : concat('(', spell(value), ')');
}

inline std::string spell_list(std::span<const sym> values, std::string_view separator, bool as_operands) {
  std::string text;
  for (const sym& value : values) {
    if (!text.empty()) text += separator;
    text += as_operands ? spell_operand(value) : spell(value);
  }
  return text;
}

/// Writes a comparison of `gap` with zero, with its positive terms on the left and the rest on the right.
inline std::string spell_comparison(atom_kind kind, const sym& gap) {
  sym left;
  for (const sym_term& term : gap.terms()) {
    if (term.coefficient > 0) left = add(left, from_term(term));
  }
  sym right = subtract(left, gap);
  if (right.is_unknown()) {
    left = gap;
    right = 0;
  }
  const auto side = [](const sym& value) {
    return as_atom(value) && is_infix(*as_atom(value)) ? spell_operand(value) : spell(value);
  };
  if (kind != atom_kind::is_nonnegative) {
    return concat(kind == atom_kind::is_zero ? "Eq(" : "Ne(", spell(left), ", ", spell(right), ')');
  }
  if (const sym flipped = subtract(gap.constant_term(), gap); left == 0 && !flipped.is_unknown()) {
    return concat(side(flipped), " <= ", gap.constant_term());
  }
  return concat(side(left), " >= ", side(right));
}

inline std::string spell(const sym_atom& atom) {
  const auto call = [&](std::string_view name) {
    return concat(name, '(', spell_list(atom.arguments, ", ", false), ')');
  };
  switch (atom.kind) {
    case atom_kind::symbol: return atom.name;
    case atom_kind::floor_div: return concat('(', spell_list(atom.arguments, "//", true), ')');
    case atom_kind::mod: return call("Mod");
    case atom_kind::min: return call("Min");
    case atom_kind::max: return call("Max");
    case atom_kind::all: return spell_list(atom.arguments, " & ", true);
    case atom_kind::any: return spell_list(atom.arguments, " | ", true);
    case atom_kind::function: break;
    default: return spell_comparison(atom.kind, atom.arguments[0]);
  }
  if (atom.arguments.empty()) return atom.name;
  if (!is_infix(atom)) return call(atom.name);
  return spell_list(atom.arguments, atom.name[0] == '*' ? atom.name : concat(' ', atom.name, ' '), true);
}

inline void spell_summand(std::string& text, std::int64_t coefficient, std::span<const atom_pointer> factors) {
  const std::string digits = std::to_string(coefficient);
  // The lowest integer keeps its sign, since its magnitude is no integer.
  const bool subtracts = coefficient < 0 && coefficient != interval::lowest;
  text += subtracts ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
  const char* separator = "";
  if (factors.empty() || (coefficient != 1 && coefficient != -1)) {
    text.append(digits, subtracts ? 1 : 0);
    separator = "*";
  }
  for (std::size_t i = 0, next = 0; i < factors.size(); i = next) {
    while (next < factors.size() && order(*factors[i], *factors[next]) == 0) ++next;
    const sym_atom& atom = *factors[i];
    text += std::exchange(separator, "*");
    text += is_infix(atom) || atom.kind == atom_kind::mod ? concat('(', spell(atom), ')') : spell(atom);
    if (next - i > 1) text += concat("**", next - i);
  }
}

inline std::string spell(const sym& value) {
  if (value.is_unknown()) return "?";
  if (value.is_constant()) return std::to_string(value.constant());
  if (const sym_atom* atom = as_atom(value)) return spell(*atom);
  const auto terms = value.terms();
  const std::int64_t constant = value.constant_term();
  const bool constant_first = constant > 0 && terms.size() == 1 && terms[0].coefficient < 0;
  std::string text;
  if (constant_first) spell_summand(text, constant, {});
  for (const sym_term& term : terms) spell_summand(text, term.coefficient, term.factors);
  if (constant != 0 && !constant_first) spell_summand(text, constant, {});
  return text;
}

}  // namespace hoplite::detail::algebra
