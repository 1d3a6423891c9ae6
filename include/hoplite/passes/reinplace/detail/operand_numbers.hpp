// Gives each candidate the position by which a host names its operand, and what the host wishes for it.
#pragma once

#include <algorithm>
#include <functional>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// Calls `visit(leaf, operand)` on each value among the arguments.
template <class Visit>
void for_each_operand(argument_span arguments, Visit visit) {
  std::uint32_t next = 0;
  for_each_leaf(arguments, [&](const argument& leaf) {
    if (leaf.is_value()) visit(leaf, next++);
  });
}

/// Finds which of one call's candidates, which come in any order, an argument is.
class candidates_by_item {
 public:
  candidates_by_item() = default;
  explicit candidates_by_item(std::span<const candidate> all) {
    for (const candidate& each : all) sorted_.push_back(&each);
    std::sort(sorted_.begin(), sorted_.end(),
              [](const candidate* a, const candidate* b) { return std::less<>()(a->item, b->item); });
  }

  /// Null if it is none.
  const candidate* find(const argument& leaf) const {
    const auto is_before = [&](const candidate* each) { return std::less<>()(each->item, &leaf); };
    const auto found = std::partition_point(sorted_.begin(), sorted_.end(), is_before);
    return found != sorted_.end() && (*found)->item == &leaf ? *found : nullptr;
  }

 private:
  small_vector<const candidate*, 4> sorted_;
};

inline void number_operands(graph_facts& facts, node_id call, const candidates_by_item& all) {
  if (facts[call].candidates.count == 0) return;
  for_each_operand(facts.ir.arguments(call), [&](const argument& leaf, std::uint32_t operand) {
    const candidate* found = all.find(leaf);
    if (found == nullptr) return;
    candidate& named = facts.candidates[facts.candidates.id_of(*found)];
    named.operand = operand;
    const wish own = facts.wish_for({named.call, &leaf});
    named.wished = own == wish::barred ? own : std::max(named.wished, own);
  });
}

}  // namespace hoplite::detail::reinplacing
