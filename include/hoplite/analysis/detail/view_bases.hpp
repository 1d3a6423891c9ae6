// View bases for a whole graph, found callees first: each body is summed up for its callers.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <hoplite/analysis/detail/base_finder.hpp>
#include <hoplite/analysis/detail/overreach.hpp>
#include <hoplite/ir/detail/sweep.hpp>

namespace hoplite::detail {

/// The steps of a `sweep`, and what they have found so far.
class view_bases {
 public:
  explicit view_bases(const ir_index& ir) : ir_(ir) {
    facts_.values.resize(ir.node_limit());
    facts_.bodies.resize(ir.body_limit());
    facts_.summaries.resize(ir.body_limit());
  }

  void start_body(body_id body) { finder_.emplace(ir_, body, facts_); }

  void take(node_id node, const dataflow_graph& g) {
    for_each_value(ir_.arguments(node), [&](node_id operand) { finder_->examine_edge({node, operand}, g); });
    finder_->finish_vertex(node, g);
  }

  void finish_body(body_id body) {
    finder_->finish_body();
    finder_.reset();
    summarize(body);
  }

  const ir_index& ir() const { return ir_; }
  const value_facts& operator[](node_id node) const { return facts_.values[node.index]; }
  const body_facts& operator[](body_id body) const { return facts_.bodies[body.index]; }
  const body_summary& summary(body_id body) const { return facts_.summaries[body.index]; }
  node_id root(node_id value) const { return (*this)[value].root; }

  /// Null unless the node calls subgraphs by declared layouts.
  const call_flow* flow(node_id call) const {
    return (*this)[call].flow == nowhere ? nullptr : &facts_.flows[(*this)[call].flow];
  }

  /// Values that may share memory have one group, which is a position in the body.
  std::uint32_t group(body_id body, node_id value) const {
    return (*this)[body].groups.find(ir_.position(root(value)));
  }

  /// Whether any node looks, by storage address, outside the tensor that its storage was made for.
  bool has_overreach() const { return has_overreach_; }

 protected:
  value_facts& at(node_id node) { return facts_.values[node.index]; }

  const ir_index& ir_;
  alias_facts facts_;

 private:
  bool is_input(body_id body, node_id value) const { return ir_.position(value) < ir_.inputs(body).size(); }

  void summarize(body_id body) {
    body_summary& summary = facts_.summaries[body.index];
    summary.written.assign(ir_.inputs(body).size(), false);
    // The inputs and attributes in each group that has members that only may alias.
    std::unordered_map<std::uint32_t, small_vector<node_id, 2>> externals;
    for (const node_id value : ir_.values(body)) {
      summary.has_effect = summary.has_effect || at(value).has_effect;
      if (at(value).is_external && !(*this)[body].links.empty()) externals[group(body, value)].push_back(value);
    }
    const auto for_each_external = [&](node_id value, auto visit) {
      if (at(root(value)).is_external && !at(root(value)).may_alias) return visit(root(value));
      if (!at(root(value)).may_alias) return;
      for (const node_id external : externals[group(body, value)]) visit(external);
    };
    for (const write_fact& write : (*this)[body].writes) {
      const bool reshapes_root =
          write.reshapes && (at(root(write.value)).has_unknown_aliases || is_same_object(write.value));
      if (write.reshapes && !reshapes_root) continue;
      for_each_external(write.value, [&](node_id external) {
        if (is_input(body, external)) summary.written[ir_.position(external)] = true;
        summary.has_effect = summary.has_effect || !is_input(body, external);
        summary.is_opaque = summary.is_opaque || reshapes_root;
      });
    }
    for (const node_id node : ir_.nodes(body)) {
      for_each_overreached_root(ir_, facts_, node, [&](node_id reached) {
        has_overreach_ = true;
        summary.is_opaque = summary.is_opaque || is_input(body, reached) || at(reached).may_alias;
      });
    }
    if (body == ir_.entry()) return;

    small_vector<std::uint32_t, 8> groups;
    for (const argument& output : elements_of(ir_.outputs(body))) {
      output_summary& flow = summary.outputs.emplace_back();
      groups.push_back(nowhere);
      summary.is_opaque = summary.is_opaque || output.has_items();
      if (!output.is_value() || !has_storage(ir_.type(output.node()))) continue;
      for_each_external(output.node(), [&](node_id external) {
        if (is_input(body, external)) flow.inputs.push_back(ir_.position(external));
        flow.views_attribute = flow.views_attribute || !is_input(body, external);
      });
      const tensor_type* returned = tensor_of(ir_.type(output.node()));
      const tensor_type* whole = tensor_of(ir_.type(root(output.node())));
      flow.is_input = is_input(body, root(output.node())) && !at(root(output.node())).has_unknown_aliases &&
                      returned != nullptr && whole != nullptr && same_layout(*returned, *whole);
      groups.back() = group(body, output.node());
      const auto first = std::find(groups.begin(), groups.end(), groups.back());
      if (first + 1 != groups.end()) flow.sibling = static_cast<std::uint32_t>(first - groups.begin());
    }
  }

  /// Whether the value is its root's own tensor object, and not a view of it.
  bool is_same_object(node_id value) const {
    while ((*this)[value].link == link_kind::same || (*this)[value].link == link_kind::echo)
      value = (*this)[value].parent;
    return (*this)[value].link == link_kind::root;
  }

  std::optional<base_finder> finder_;  ///< of the body under way
  bool has_overreach_ = false;
};

}  // namespace hoplite::detail
