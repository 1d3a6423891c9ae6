// Replays an edit plan on any IR, touching only what changes.
#pragma once

#include <vector>

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/detail/ir_editor.hpp>

namespace hoplite::detail {

class plan_applier {
 public:
  plan_applier(const ir_editor& host, edit_plan& plan)
      : host_(host), plan_(plan), ir_(plan.ir()), bodies_(plan.rewrites.size()) {
    actual_.resize(plan.node_limit());
    states_.resize(ir_.node_limit());
  }

  /// Applies the rewrites listed in `chosen`. After each, `done(actual)` may turn planned ids into the IR's.
  template <class Done>
  void run(std::span<const std::size_t> chosen, Done done) {
    std::vector<bool> taken(ir_.body_limit());
    for (const std::size_t i : chosen) {
      const body_id source = plan_.rewrites[i].source;
      note_changes(plan_.rewrites[i]);
      bodies_[i] = source;
      if (host_.clone_subgraph && taken[source.index]) bodies_[i] = host_.clone_subgraph(source);
      taken[source.index] = true;
    }
    for (const std::size_t i : chosen) {
      apply(plan_.rewrites[i], bodies_[i]);
      done([&](node_id planned) { return planned ? actual_[planned.index] : planned; });
    }
  }

 private:
  enum class state : std::uint8_t { dropped, waiting, placed };

  /// Notes what the IR already has right, and cuts the rest loose from storage that edits may free.
  void note_changes(body_rewrite& body) {
    for (planned_node& node : body.nodes) {
      if (!plan_.is_new(node.id)) {
        node.changes_call = node.op != ir_.op(node.id) || node.arguments.data() != ir_.arguments(node.id).data();
        if (node.type == &ir_.type(node.id)) node.type = nullptr;
      }
      if (!host_.keeps_old_values) {
        node.arguments = deep_copy(plan_.storage(), node.arguments);
        if (node.type != nullptr) node.type = plan_.keep(*node.type);
      }
    }
    if (!host_.keeps_old_values) body.outputs = deep_copy(plan_.storage(), {&body.outputs, 1})[0];
  }

  void apply(const body_rewrite& rewrite, body_id target) {
    const std::span<const node_id> old = ir_.nodes(rewrite.source);
    match_nodes(rewrite.source, target);
    for (const node_id node : old) states_[node.index] = state::dropped;
    for (const planned_node& node : rewrite.nodes) {
      if (!plan_.is_new(node.id)) states_[node.id.index] = state::waiting;
    }

    auto next = old.begin();
    for (const planned_node& node : rewrite.nodes) {
      while (next != old.end() && states_[next->index] != state::waiting) ++next;
      const node_id before = next == old.end() ? node_id{} : actual_[next->index];
      if (plan_.is_new(node.id)) {
        actual_[node.id.index] = host_.insert_before(target, before, node.op->id, resolved(node.arguments), *node.type);
        const node_id origin = plan_.origin_of(node.id);
        if (host_.copy_origin && origin) host_.copy_origin(actual_[node.id.index], actual_[origin.index]);
        continue;
      }
      const node_id kept = actual_[node.id.index];
      states_[node.id.index] = state::placed;
      if (host_.move_before && kept != before) host_.move_before(kept, before);
      if (node.changes_call) host_.set_call(kept, node.op != nullptr ? node.op->id : op_id{}, resolved(node.arguments));
      if (node.type != nullptr) host_.set_meta(kept, *node.type);
    }
    host_.set_outputs(target, resolved({&rewrite.outputs, 1})[0]);
    for (auto node = old.rbegin(); node != old.rend(); ++node) {
      if (states_[node->index] == state::dropped) host_.erase(actual_[node->index]);
    }
  }

  /// A copy of a body lists its values in the original's order.
  void match_nodes(body_id source, body_id target) {
    const std::span<const node_id> values = ir_.values(source);
    if (source == target) {
      for (const node_id value : values) actual_[value.index] = value;
      return;
    }
    auto next = values.begin();
    for (const node_id value : host_.values_of(target)) actual_[next++->index] = value;
  }

  /// Valid until the next call.
  argument_span resolved(argument_span planned) {
    if (++calls_ % calls_per_scratch == 0) scratch_ = {};
    return map_leaves(scratch_, planned, [&](const argument& leaf) {
      if (leaf.is_value()) return argument(actual_[leaf.node().index]);
      if (!leaf.is(argument_kind::subgraph) || leaf.body().index < ir_.body_limit()) return leaf;
      const std::size_t i = leaf.body().index - ir_.body_limit();
      return argument::of(bodies_[i], bodies_[i] == plan_.rewrites[i].source ? leaf.label() : nullptr);
    });
  }

  static constexpr std::size_t calls_per_scratch = 256;

  const ir_editor& host_;
  edit_plan& plan_;
  const ir_index& ir_;
  std::vector<body_id> bodies_;
  large_vector<node_id> actual_;
  std::vector<state> states_;
  arena scratch_;
  std::size_t calls_ = 0;
};

}  // namespace hoplite::detail
