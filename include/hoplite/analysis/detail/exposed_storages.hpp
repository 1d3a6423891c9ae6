// The storages of which more may matter than their tensors' elements, since some view looks outside its tensor.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/live_nodes.hpp>

namespace hoplite::detail {

/// A pure call may copy all of its operand's storage, so what an exposed value is computed from is exposed too.
///
///     row = select(x, 0, 1)      # exposed
///     new = copy(row, v)         # exposed: it lies at offset 4 of a copy of x
///     as_strided(new, ..., 0)
///     add(y, 1)                  # not exposed
///
/// Nothing is followed into subgraphs, or between inputs that share a storage: there, everything is exposed.
/// A dead view exposes nothing.
class exposed_storages {
 public:
  exposed_storages(const alias_analysis& aliases, const live_nodes& is_live, const input_facts& inputs)
      : aliases_(aliases) {
    if (!aliases.has_overreach()) return;
    const ir_index& ir = aliases.ir();
    is_exposed_.resize(ir.node_limit());
    const auto expose = [&](node_id value) { is_exposed_[aliases.root(value).index] = true; };
    for (const body_id body : ir.bodies()) {
      for (const node_id node : ir.nodes(body)) {
        if (!is_live[node]) continue;
        aliases.for_each_overreached(node, [&](node_id root) {
          expose(root);
          are_all_ = are_all_ || body != ir.entry() || !inputs.shared.empty();
        });
      }
    }
    const std::span<const node_id> nodes = ir.nodes(ir.entry());
    for (auto node = nodes.rbegin(); node != nodes.rend() && !are_all_; ++node) {
      if (!(*this)[*node]) continue;
      for_each_leaf(ir.arguments(*node), [&](const argument& leaf) {
        if (leaf.is_value()) expose(leaf.node());
        are_all_ = are_all_ || leaf.is(argument_kind::subgraph);
      });
    }
  }

  bool are_all() const { return are_all_; }
  bool operator[](node_id value) const {
    return !is_exposed_.empty() && (are_all_ || is_exposed_[aliases_.root(value).index]);
  }

 private:
  const alias_analysis& aliases_;
  std::vector<bool> is_exposed_;  ///< by root; empty if nothing overreaches
  bool are_all_ = false;
};

}  // namespace hoplite::detail
