// Which storages may be seen through a view that transforms their values, such as a lazy conjugate.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

/// No type says that a tensor is lazy, so the fact follows whatever may alias it, into subgraphs and out of them.
///
///     r = invoke_subgraph(F, c)   # F returns conj(neg(c)), so r may be lazy
///     b = clone(r)                # resolves it, and so is no mere copy
class lazy_views {
 public:
  explicit lazy_views(const alias_analysis& aliases) : aliases_(aliases), ir_(aliases.ir()) {
    std::vector<bool> makes_lazy(ir_.body_limit());
    for (const body_id body : ir_.bodies()) {
      const std::span<const node_id> nodes = ir_.nodes(body);
      const std::vector<node_id>& calls = aliases[body].calls;
      makes_lazy[body.index] =
          std::any_of(nodes.begin(), nodes.end(), [&](node_id node) { return transforms(node); }) ||
          std::any_of(calls.begin(), calls.end(), [&](node_id call) { return calls_any(call, makes_lazy); });
    }
    if (!makes_lazy[ir_.entry().index]) return;
    is_lazy_.resize(ir_.node_limit());
    for (auto body = ir_.bodies().rbegin(); body != ir_.bodies().rend(); ++body) spread(*body, makes_lazy);
  }

  bool operator[](node_id value) const { return !is_lazy_.empty() && is_lazy_[aliases_.root(value).index]; }

 private:
  bool transforms(node_id node) const { return ir_.op(node) != nullptr && ir_.op(node)->def.transforms; }
  void mark(node_id value) { is_lazy_[aliases_.root(value).index] = true; }

  bool calls_any(node_id call, const std::vector<bool>& bodies) const {
    bool found = false;
    for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
      found = found || (leaf.is(argument_kind::subgraph) && bodies[leaf.body().index]);
    });
    return found;
  }

  void spread(body_id body, const std::vector<bool>& makes_lazy) {
    const std::vector<maybe_link>& links = aliases_[body].links;
    auto link = links.begin();
    for (const node_id node : ir_.nodes(body)) {
      if (transforms(node)) mark(node);
      for (; link != links.end() && link->alias == node; ++link) {
        if ((*this)[link->source]) mark(node);
      }
      const bool is_item = has_role(ir_.op(node), role::getitem);
      if (!is_item && aliases_.flow(node) == nullptr) continue;
      bool is_reached = calls_any(node, makes_lazy);
      for_each_value(ir_.arguments(node), [&](node_id operand) { is_reached = is_reached || (*this)[operand]; });
      if (!is_reached) continue;
      mark(node);
      for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
        if (!leaf.is(argument_kind::subgraph)) return;
        for (const node_id input : ir_.inputs(leaf.body())) mark(input);
      });
    }
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> is_lazy_;  ///< by root; empty if the graph has no such view
};

}  // namespace hoplite::detail
