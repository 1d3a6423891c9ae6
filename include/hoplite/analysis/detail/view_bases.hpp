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

  /// Calls `visit` on each root that this node so looks outside of.
  template <class Visit>
  void for_each_overreached(node_id node, Visit visit) const {
    for_each_overreached_root(ir_, facts_, node, visit);
  }

 protected:
  value_facts& at(node_id node) { return facts_.values[node.index]; }

  const ir_index& ir_;
  alias_facts facts_;

 private:
  bool is_input(body_id body, node_id value) const { return ir_.position(value) < ir_.inputs(body).size(); }

  /// The inputs and attributes of a group that has members which only may alias.
  struct externals {
    small_vector<std::uint32_t, 2> inputs;
    bool has_attribute = false;
    bool is_written = false;
    bool is_pooled = false;
  };
  using externals_by_group = std::unordered_map<std::uint32_t, externals>;

  void add_external(body_id body, node_id value, externals& to) const {
    if (is_input(body, value)) to.inputs.push_back(ir_.position(value));
    to.has_attribute = to.has_attribute || !is_input(body, value);
  }

  /// Those that the value may be: its group's, or else what is put in `alone`.
  externals& externals_of(body_id body, node_id value, externals_by_group& groups, externals& alone) const {
    const value_facts& first = (*this)[root(value)];
    if (first.may_alias) return groups[group(body, value)];
    if (first.is_external) add_external(body, root(value), alone);
    return alone;
  }

  void summarize(body_id body) {
    body_summary& summary = facts_.summaries[body.index];
    summary.written.assign(ir_.inputs(body).size(), false);
    externals_by_group groups;
    for (const node_id value : ir_.values(body)) {
      summary.has_effect = summary.has_effect || at(value).has_effect;
      if (at(value).is_external && !(*this)[body].links.empty()) add_external(body, value, groups[group(body, value)]);
    }
    for (const write_fact& write : (*this)[body].writes) {
      const bool reshapes_root =
          write.reshapes && (at(root(write.value)).has_unknown_aliases || is_same_object(write.value));
      if (write.reshapes && !reshapes_root) continue;
      externals alone;
      externals& reached = externals_of(body, write.value, groups, alone);
      summary.has_effect = summary.has_effect || reached.has_attribute;
      summary.is_opaque = summary.is_opaque || (reshapes_root && (reached.has_attribute || !reached.inputs.empty()));
      if (std::exchange(reached.is_written, true)) continue;
      for (const std::uint32_t input : reached.inputs) summary.written[input] = true;
    }
    for (const node_id node : ir_.nodes(body)) {
      for_each_overreached_root(ir_, facts_, node, [&](node_id reached) {
        has_overreach_ = true;
        summary.is_opaque = summary.is_opaque || is_input(body, reached) || at(reached).may_alias;
      });
    }
    if (body != ir_.entry()) summarize_outputs(body, groups);
  }

  void summarize_outputs(body_id body, externals_by_group& groups) {
    body_summary& summary = facts_.summaries[body.index];
    small_vector<std::uint32_t, 32> first_output(ir_.values(body).size(), nowhere);  // by group
    for (const argument& output : elements_of(ir_.outputs(body))) {
      const auto position = static_cast<std::uint32_t>(summary.outputs.size());
      output_summary& flow = summary.outputs.emplace_back();
      summary.is_opaque = summary.is_opaque || output.has_items();
      if (!output.is_value() || !has_storage(ir_.type(output.node()))) continue;
      externals alone;
      externals& reached = externals_of(body, output.node(), groups, alone);
      flow.views_attribute = reached.has_attribute;
      flow.is_pooled = reached.inputs.size() > most_listed_aliases;
      flow.inputs.assign(reached.inputs.begin(), flow.is_pooled ? reached.inputs.begin() + 1 : reached.inputs.end());
      if (flow.is_pooled && !std::exchange(reached.is_pooled, true))
        summary.pool.insert(summary.pool.end(), reached.inputs.begin(), reached.inputs.end());
      const tensor_type* returned = tensor_of(ir_.type(output.node()));
      const tensor_type* whole = tensor_of(ir_.type(root(output.node())));
      flow.is_input = is_input(body, root(output.node())) && !at(root(output.node())).has_unknown_aliases &&
                      returned != nullptr && whole != nullptr && same_layout(*returned, *whole);
      std::uint32_t& first = first_output[group(body, output.node())];
      flow.sibling = first;
      first = std::min(first, position);
    }
    // An attribute that is returned may come back as an input, on a later trip or call.
    for (const node_id node : ir_.nodes(body)) {
      if (at(node).is_external && first_output[group(body, node)] != nowhere) at(node).has_unknown_aliases = true;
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
