// Which nodes an output, an effect or a write depends on.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

class live_nodes {
 public:
  /// With `keeps_all`, for a host that runs every node, none is dead.
  explicit live_nodes(const alias_analysis& aliases, bool keeps_all = false)
      : is_live_(aliases.ir().node_limit(), keeps_all ? 1 : 0) {
    const ir_index& ir = aliases.ir();
    const auto mark = [&](node_id value) { is_live_[value.index] = 1; };
    for (const body_id body : ir.bodies()) {
      for_each_value(ir.outputs(body), mark);
      auto link = aliases[body].links.rbegin();
      for (auto node = ir.nodes(body).rbegin(); node != ir.nodes(body).rend(); ++node) {
        const value_facts& facts = aliases[*node];
        // A wrapper's result keeps the new base that it may view, though it is not computed from that item.
        for (; link != aliases[body].links.rend() && link->alias == *node; ++link) {
          if ((*this)[*node]) mark(link->source);
        }
        if (!(*this)[*node] && !facts.has_effect && !facts.writes) continue;
        mark(*node);
        if (facts.link != link_kind::root) mark(facts.parent);
        for_each_value(ir.arguments(*node), mark);
      }
    }
  }

  bool operator[](node_id node) const { return is_live_[node.index] != 0; }

 private:
  std::vector<std::uint8_t> is_live_;
};

}  // namespace hoplite::detail
