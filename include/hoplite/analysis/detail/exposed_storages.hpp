// The storages of which more may matter than their tensors' elements, since some view looks outside its tensor.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hoplite/analysis/detail/layout_sources.hpp>
#include <hoplite/analysis/detail/live_nodes.hpp>

namespace hoplite::detail {

/// A pure call may copy all of its operand's storage, so what an exposed value is such a copy of is exposed too.
///
///     row = select(x, 0, 1)      # exposed
///     new = copy(row, v)         # exposed: it lies at offset 4 of a copy of x
///     as_strided(new, ..., 0)
///     add(y, 1)                  # not exposed, and nor is v
///
/// So are inputs that share an exposed input's storage. At a call of subgraphs it is all or nothing: the operands, and
/// the subgraphs' inputs and outputs. A dead view exposes nothing.
class exposed_storages {
 public:
  exposed_storages(const alias_analysis& aliases, const input_facts& inputs) : aliases_(aliases), ir_(aliases.ir()) {
    if (aliases.has_overreach()) find(live_nodes(aliases), inputs);
  }

  exposed_storages(const alias_analysis& aliases, const live_nodes& is_live, const input_facts& inputs)
      : aliases_(aliases), ir_(aliases.ir()) {
    if (aliases.has_overreach()) find(is_live, inputs);
  }

  bool operator[](node_id value) const { return !is_exposed_.empty() && is_exposed_[aliases_.root(value).index]; }

 private:
  void find(const live_nodes& is_live, const input_facts& inputs) {
    is_exposed_.resize(ir_.node_limit());
    // By body: all that stands at its boundary. By input: its body.
    std::vector<std::vector<node_id>> boundary(ir_.body_limit());
    std::vector<body_id> body_of(ir_.node_limit());
    for (const std::vector<std::size_t>& group : inputs.shared) {
      for (const std::size_t input : group) boundary[ir_.entry().index].push_back(ir_.inputs(ir_.entry())[input]);
    }
    for (const body_id body : ir_.bodies()) {
      std::vector<node_id>& own = boundary[body.index];
      if (body != ir_.entry()) own.assign(ir_.inputs(body).begin(), ir_.inputs(body).end());
      for (const node_id input : own) body_of[input.index] = body;
      if (body != ir_.entry()) for_each_value(ir_.outputs(body), [&](node_id output) { own.push_back(output); });
      for (const node_id node : ir_.nodes(body)) {
        if (!is_live[node]) continue;
        aliases_.for_each_overreached(node, [&](node_id root) { expose(root); });
        for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
          if (leaf.is(argument_kind::subgraph)) boundary[leaf.body().index].push_back(node);
        });
      }
    }
    const auto expose_boundary = [&](body_id body) {
      for (const node_id each : std::exchange(boundary[body.index], {})) expose(each);
    };
    while (!unvisited_.empty()) {
      const node_id root = unvisited_.back();
      unvisited_.pop_back();
      if (body_of[root.index]) expose_boundary(body_of[root.index]);
      for_each_leaf(copied_whole_by(root), [&](const argument& leaf) {
        if (leaf.is_value()) expose(leaf.node());
        if (leaf.is(argument_kind::subgraph)) expose_boundary(leaf.body());
      });
    }
  }

  /// A call whose one result is its operand is no root, and yet has operands to expose.
  void expose(node_id value) {
    for (const node_id each : {aliases_.root(value), aliases_.flow(value) != nullptr ? value : node_id{}}) {
      if (!each || is_exposed_[each.index]) continue;
      is_exposed_[each.index] = true;
      unvisited_.push_back(each);
    }
  }

  /// The arguments whose storage the result may be, or be a copy of.
  argument_span copied_whole_by(node_id call) const {
    const op_info* op = ir_.op(call);
    const argument_span given = ir_.arguments(call);
    if (op == nullptr || op->def.opaque || op->takes_code || op->role == role::kernel_functional ||
        op->role == role::getitem || aliases_[call].may_alias)
      return given;
    return given.first(keeps_gaps(*op) ? 1 : 0);
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> is_exposed_;  ///< by root; empty if nothing overreaches
  std::vector<node_id> unvisited_;
};

}  // namespace hoplite::detail
