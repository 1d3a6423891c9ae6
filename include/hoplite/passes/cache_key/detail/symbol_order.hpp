// Orders a graph's symbols by where they occur, and never by their names unless nothing else tells them apart.
#pragma once

#include <algorithm>
#include <hoplite/shape/sym.hpp>
#include <unordered_map>
#include <vector>

namespace hoplite::detail::keying {

/// The symbol's stand-in, which has its range and kind and is named by its position.
inline sym numbered_symbol(const sym& symbol, std::size_t position) {
  return is_real(symbol) ? real_symbol(concat("zf", position))
                         : sym::symbol(concat('s', position), as_atom(symbol)->range);
}

/// Points into the expressions that it is given.
class symbol_order {
 public:
  /// Numbers the new symbols in `expressions`. The terms of an expression are sorted by name, so one that brings
  /// several new symbols waits for the others to settle those.
  void add(std::span<const sym* const> expressions) {
    std::vector<const sym*> waiting;
    for (const sym* expression : expressions) {
      const std::vector<const sym_atom*> fresh = new_symbols(*expression);
      if (fresh.size() == 1) number(*fresh[0]);
      if (fresh.size() > 1) waiting.push_back(expression);
    }
    if (!waiting.empty()) add_by_role(waiting);
  }

  const std::vector<sym>& symbols() const { return symbols_; }

  /// The same value over stand-ins, brought back into canonical form under their names.
  sym renamed(const sym& expression) const {
    auto stand_in = [&](const sym& symbol) {
      return numbered_symbol(symbol, positions_.find(as_atom(symbol)->name)->second);
    };
    return algebra::rebuild(expression, stand_in);
  }

 private:
  using role_map = std::unordered_map<std::string_view, std::size_t>;

  std::vector<const sym_atom*> new_symbols(const sym& expression) const {
    std::vector<const sym_atom*> fresh;
    algebra::for_each_symbol_atom(expression, [&](const sym_atom& atom) {
      const auto is_same = [&](const sym_atom* other) { return other->name == atom.name; };
      if (!positions_.contains(atom.name) && std::none_of(fresh.begin(), fresh.end(), is_same)) fresh.push_back(&atom);
    });
    return fresh;
  }

  void number(const sym_atom& atom) {
    positions_.emplace(atom.name, symbols_.size());
    symbols_.push_back(atom.is_real ? real_symbol(atom.name) : sym::symbol(atom.name, atom.range));
  }

  /// Sums up, in no order, the places in which each symbol stands: its coefficients, neighbours and functions.
  void add_roles(const sym& value, std::size_t place, role_map& roles) const {
    using algebra::mix;
    for (const sym_term& term : value.terms()) {
      std::size_t in_term = mix(mix(place, static_cast<std::size_t>(term.coefficient)), term.factors.size());
      for (const auto& atom : term.factors) {
        const auto known = atom->kind == atom_kind::symbol ? positions_.find(atom->name) : positions_.end();
        if (known != positions_.end()) in_term += mix(1, known->second);
      }
      for (const auto& atom : term.factors) {
        const std::size_t here = mix(in_term, static_cast<std::size_t>(atom->kind));
        if (atom->kind == atom_kind::symbol) {
          roles[atom->name] +=
              mix(mix(here, static_cast<std::size_t>(atom->range.low)), static_cast<std::size_t>(atom->range.high));
        }
        const bool ordered =
            atom->kind == atom_kind::floor_div || atom->kind == atom_kind::mod || atom->kind == atom_kind::function;
        for (std::size_t i = 0; i < atom->arguments.size(); ++i) {
          const sym& argument = atom->arguments[i];
          add_roles(argument, mix(mix(here, ordered ? i : 0), static_cast<std::size_t>(argument.constant_term())),
                    roles);
        }
      }
    }
  }

  /// A tie that remains falls to the names. Tied symbols are nearly always interchangeable; if not, the cost is a miss.
  void add_by_role(const std::vector<const sym*>& waiting) {
    role_map overall;
    for (std::size_t i = 0; i < waiting.size(); ++i) add_roles(*waiting[i], i, overall);
    for (const sym* expression : waiting) {
      for (auto fresh = new_symbols(*expression); !fresh.empty();) {
        role_map local;
        add_roles(*expression, 0, local);
        const auto rank = [&](const sym_atom* atom) { return std::pair(overall[atom->name], local[atom->name]); };
        const auto next = std::min_element(fresh.begin(), fresh.end(),
                                           [&](const auto* a, const auto* b) { return rank(a) < rank(b); });
        number(**next);
        fresh.erase(next);
      }
    }
  }

  std::unordered_map<std::string_view, std::size_t> positions_;
  std::vector<sym> symbols_;
};

}  // namespace hoplite::detail::keying
