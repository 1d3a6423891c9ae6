// The symbols that one metadata update makes up, and the ranges that the graph's assertions give them.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include <hoplite/shape/type.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite::detail::updating {

class made_up_symbols {
 public:
  bool has(node_id owner, std::uint32_t number) const { return names_.contains({owner, number}); }

  /// Only the assertions of `body` narrow the symbol: those of another body may never run.
  void add(node_id owner, std::uint32_t number, const std::string& name, body_id body) {
    names_[{owner, number}] = name;
    facts_[name].body = body;
  }

  sym get(node_id owner, std::uint32_t number, interval range) const {
    const std::string& name = names_.at({owner, number});
    const interval known = facts_.at(name).known;
    const interval both{std::max(range.low, known.low), std::min(range.high, known.high)};
    return sym::symbol(name, both.low < both.high ? both : range);
  }

  /// Notes an asserted condition. It has no effect until `narrow`.
  void assume(const value_type& condition, body_id body) {
    if (condition.is_scalar() && condition.scalar_kind() == scalar_kind::boolean) assume_true(condition.scalar(), body);
  }

  /// Returns whether any range became smaller.
  bool narrow() {
    bool narrowed = false;
    for (auto& [name, fact] : facts_) narrowed = std::exchange(fact.known, fact.asserted) != fact.asserted || narrowed;
    return narrowed;
  }

 private:
  struct facts {
    body_id body;
    interval known;
    interval asserted;
  };

  /// Understands `u + k >= 0` and `k - u >= 0`, the canonical forms of a comparison with a constant.
  void assume_true(const sym& condition, body_id body) {
    const sym_atom* atom = as_atom(condition);
    if (atom != nullptr && atom->kind == atom_kind::all) {
      for (const sym& part : atom->arguments) assume_true(part, body);
    }
    if (atom == nullptr || atom->kind != atom_kind::is_nonnegative) return;
    const sym& sum = atom->arguments[0];
    if (sum.terms().size() != 1 || sum.terms()[0].factors.size() != 1 || sum.constant_term() == interval::lowest)
      return;
    const sym_term& term = sum.terms()[0];
    const auto found = facts_.find(term.factors[0]->name);
    if (term.factors[0]->kind != atom_kind::symbol || found == facts_.end() || found->second.body != body) return;
    interval& range = found->second.asserted;
    if (term.coefficient == 1) range.low = std::max(range.low, -sum.constant_term());
    if (term.coefficient == -1) range.high = std::min(range.high, sum.constant_term());
  }

  std::map<std::pair<node_id, std::uint32_t>, std::string> names_;
  std::unordered_map<std::string, facts> facts_;
};

}  // namespace hoplite::detail::updating
