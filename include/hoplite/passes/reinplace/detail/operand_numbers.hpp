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

/// `all` are one call's candidates, in any order.
inline void number_operands(const graph_facts& facts, std::span<candidate> all) {
  if (all.empty()) return;
  small_vector<candidate*, 4> by_item;
  for (candidate& each : all) by_item.push_back(&each);
  constexpr std::less<> precedes;
  std::sort(by_item.begin(), by_item.end(),
            [&](const candidate* a, const candidate* b) { return precedes(a->item, b->item); });
  for_each_operand(facts.ir.arguments(all[0].call), [&](const argument& leaf, std::uint32_t operand) {
    const auto found = std::partition_point(by_item.begin(), by_item.end(),
                                            [&](const candidate* each) { return precedes(each->item, &leaf); });
    if (found == by_item.end() || (*found)->item != &leaf) return;
    candidate& named = **found;
    named.operand = operand;
    const wish own = facts.wish_for({named.call, &leaf});
    named.wished = own == wish::barred ? own : std::max(named.wished, own);
  });
}

}  // namespace hoplite::detail::reinplacing
