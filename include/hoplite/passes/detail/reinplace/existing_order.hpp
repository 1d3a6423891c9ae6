// The order that a body's own writes and effects impose.
#pragma once

#include <hoplite/passes/detail/reinplace/body_state.hpp>

namespace hoplite::detail::reinplacing {

class existing_order : body_context {
 public:
  explicit existing_order(body_state& state)
      : body_context(state), writes_(aliases_[state.body].writes), groups_(writes_.size()) {}

  /// The program's own writes stay between the reads on either side of them, and effects stay in order.
  void add_edges() {
    const bool has_reshapes =
        std::any_of(writes_.begin(), writes_.end(), [](const write_fact& each) { return each.reshapes; });
    auto write = writes_.begin();
    node_id last_effect;
    for (const node_id node : ir_.nodes(state_.body)) {
      if (aliases_[node].has_effect && last_effect) state_.order.add_edge(last_effect, node);
      if (aliases_[node].has_effect) last_effect = node;
      if (writes_.empty() || !outline_[node].is_live) continue;
      for (const read& each : outline_.reads_of(node)) note_read(node, each.value);
      // Where `t_` is about, even asking for a size depends on the order.
      if (has_reshapes) for_each_value(ir_.arguments(node), [&](node_id value) { note_read(node, value); });
      for (; write != writes_.end() && write->call == node; ++write) note_write(node, write->value);
    }
  }

 private:
  struct accesses {
    node_id writer;
    std::uint32_t last_reader = nowhere;  ///< since that write
  };
  struct reader_entry {
    node_id node;
    std::uint32_t earlier;
  };

  /// Null if the value's group is never written.
  accesses* accesses_to(node_id value) {
    const std::uint32_t group = aliases_.group(state_.body, value);
    const large_vector<std::uint32_t>& starts = state_.facts.write_starts;
    return starts[group] == starts[group + 1] ? nullptr : &groups_[starts[group]];
  }

  void note_read(node_id reader, node_id value) {
    accesses* group = outline_.version(value).is_tracked ? accesses_to(value) : nullptr;
    if (group == nullptr) return;
    if (group->writer) state_.order.add_edge(group->writer, reader);
    readers_.push_back({reader, std::exchange(group->last_reader, static_cast<std::uint32_t>(readers_.size()))});
  }

  void note_write(node_id writer, node_id value) {
    accesses& group = *accesses_to(value);
    if (group.writer) state_.order.add_edge(group.writer, writer);
    for (std::uint32_t i = group.last_reader; i != nowhere; i = readers_[i].earlier)
      state_.order.add_edge(readers_[i].node, writer);
    group = {writer};
  }

  const std::vector<write_fact>& writes_;
  large_vector<accesses> groups_;  ///< each at the place of the group's first write
  large_vector<reader_entry> readers_;
};

}  // namespace hoplite::detail::reinplacing
