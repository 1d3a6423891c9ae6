// The order that a body's own writes and effects impose.
#pragma once

#include <hoplite/passes/detail/reinplace/body_state.hpp>
#include <optional>
#include <unordered_map>

namespace hoplite::detail::reinplacing {

class existing_order : body_context {
 public:
  explicit existing_order(body_state& state) : body_context(state) {}

  /// The program's own writes stay between the reads on either side of them, and effects stay in order.
  void add_edges() {
    struct accesses {
      node_id writer;
      std::vector<node_id> readers;
    };
    std::unordered_map<std::uint32_t, accesses> groups;
    for (const ordered_write& write : state_.facts.writes) groups[write.group];
    auto write = aliases_[state_.body].writes.begin();
    node_id last_effect;
    for (const node_id node : ir_.nodes(state_.body)) {
      if (aliases_[node].has_effect && last_effect) state_.order.add_edge(last_effect, node);
      if (aliases_[node].has_effect) last_effect = node;
      if (groups.empty() || !outline_[node].is_live) continue;
      const auto note_read = [&](node_id value) {
        const auto group =
            outline_.version(value).is_tracked ? groups.find(aliases_.group(state_.body, value)) : groups.end();
        if (group == groups.end()) return;
        if (group->second.writer) state_.order.add_edge(group->second.writer, node);
        group->second.readers.push_back(node);
      };
      for (const read& each : outline_.reads_of(node)) note_read(each.value);
      // Where `t_` is about, even asking for a size depends on the order.
      if (has_reshapes()) for_each_value(ir_.arguments(node), note_read);
      for (; write != aliases_[state_.body].writes.end() && write->call == node; ++write) {
        accesses& group = groups[aliases_.group(state_.body, write->value)];
        if (group.writer) state_.order.add_edge(group.writer, node);
        for (const node_id reader : std::exchange(group.readers, {})) state_.order.add_edge(reader, node);
        group.writer = node;
      }
    }
  }

 private:
  bool has_reshapes() {
    if (!reshapes_) {
      const std::vector<write_fact>& writes = aliases_[state_.body].writes;
      reshapes_ = std::any_of(writes.begin(), writes.end(), [](const write_fact& each) { return each.reshapes; });
    }
    return *reshapes_;
  }

  std::optional<bool> reshapes_;
};

}  // namespace hoplite::detail::reinplacing
