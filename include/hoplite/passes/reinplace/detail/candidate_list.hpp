// Appends one call's candidates to the facts.
#pragma once

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

class candidate_list {
 protected:
  candidate_list(graph_facts& facts, node_id call)
      : facts_(facts), aliases_(facts.aliases), ir_(facts.ir), node_(call) {}

  bool is_tensor(const argument& item) const { return item.is_value() && ir_.type(item.node()).is_tensor(); }

  candidate& add(candidate_kind kind, const argument& item, node_id result) {
    return facts_.candidates[facts_.candidates.add(
        {kind, node_, item.node(), result, &item, facts_.parts.since(facts_.parts.next_id())})];
  }

  void add_part(candidate& to, const tensor_type* written) {
    facts_.parts.add(written);
    ++to.parts.count;
  }

  candidate& add_whole(candidate_kind kind, const argument& item, node_id result) {
    candidate& added = add(kind, item, result);
    add_part(added, facts_.layout(item.node()));
    return added;
  }

  /// For a base that the call would only write. It claims that base all the same, so that it keeps its order.
  candidate& add_target(candidate_kind kind, node_id base, node_id result) {
    candidate& added = add(kind, argument(base), result);
    added.item = nullptr;
    added.saves_copy = false;
    added.overwrites = true;
    return added;
  }

  graph_facts& facts_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  node_id node_;
};

}  // namespace hoplite::detail::reinplacing
