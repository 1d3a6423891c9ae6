// One body as the reordering sees it: which node must precede which, and what each allocates.
#pragma once

#include <hoplite/passes/plan_memory/detail/graph_facts.hpp>

namespace hoplite::detail::planning {

/// Tasks are the body's nodes, numbered in program order. Only `before` bears on what is right. The sizes are an
/// estimate, in which values that may alias are one buffer.
struct task_graph {
  using tasks = std::vector<std::size_t>;

  struct buffer {
    std::size_t maker = 0;
    std::int64_t bytes = 0;
    tasks users{};  ///< each once, the maker among them
    bool outlives_body = false;
  };

  std::vector<tasks> before;
  std::vector<tasks> after;
  std::vector<buffer> buffers;
};

class task_graph_builder {
 public:
  task_graph_builder(const graph_facts& facts, body_id body, bool has_opaque_calls)
      : facts_(facts), ir_(facts.ir), body_(body), nodes_(ir_.nodes(body)), has_opaque_calls_(has_opaque_calls) {}

  /// `bytes` has an entry for each node of the graph. `edges` are the host's for this body.
  task_graph run(std::span<const std::int64_t> bytes, std::span<const ordering_edge> edges) && {
    made_.before.resize(nodes_.size());
    made_.after.resize(nodes_.size());
    for (const auto [before, after] : edges) {
      if (ir_.position(before) > ir_.position(after))
        fail("an ordering edge has ", ir_.name(before), " before ", ir_.name(after),
             ", but the graph has them the other way round");
      if (!is_input(before)) add_edge(task_of(before), task_of(after));
    }
    order_accesses();
    order_effects_and_fences();
    list_buffers(bytes);
    return std::move(made_);
  }

 private:
  std::size_t task_of(node_id node) const { return ir_.position(node) - ir_.inputs(body_).size(); }
  bool is_input(node_id value) const { return ir_.position(value) < ir_.inputs(body_).size(); }
  std::size_t group_of(node_id value) const { return ir_.position(facts_.memory.buffer_of(value)); }

  void add_edge(std::size_t first, std::size_t second) {
    if (first == second) return;
    made_.before[second].push_back(first);
    made_.after[first].push_back(second);
  }

  /// A node follows its operands, and a write stays between the mentions of its buffer on either side of it.
  void order_accesses() {
    struct accesses {
      std::optional<std::size_t> writer{};
      task_graph::tasks readers{};
    };
    std::vector<accesses> groups(ir_.values(body_).size());
    const std::vector<write_fact>& writes = facts_.aliases[body_].writes;
    auto write = writes.begin();
    for (std::size_t task = 0; task < nodes_.size(); ++task) {
      for_each_value(ir_.arguments(nodes_[task]), [&](node_id operand) {
        if (!is_input(operand)) add_edge(task_of(operand), task);
        accesses& group = groups[group_of(operand)];
        if (group.writer) add_edge(*group.writer, task);
        group.readers.push_back(task);
      });
      for (; write != writes.end() && write->call == nodes_[task]; ++write) {
        accesses& group = groups[group_of(write->value)];
        for (const std::size_t reader : group.readers) add_edge(reader, task);
        group = {task};
      }
    }
  }

  /// Nothing moves across a wait, nor across a node whose writes code without an edge to it may see: a subgraph may
  /// read any attribute, and an opaque call may return any tensor that it has seen.
  void order_effects_and_fences() {
    const in_flight& flight = facts_.flight(body_);
    std::vector<bool> is_fence(nodes_.size());
    for (const write_fact& write : facts_.aliases[body_].writes) {
      const shared_memory::exposure& exposed = facts_.memory.exposure_of(write.value);
      const bool may_be_attribute =
          exposed.is_attribute || (exposed.is_input && body_ != ir_.entry() && !facts_.aliases[body_].calls.empty());
      if (has_opaque_calls_ || may_be_attribute || exposed.is_kept) is_fence[task_of(write.call)] = true;
    }
    for (const node_id call : facts_.aliases[body_].calls) {
      if (facts_.aliases[call].has_effect) is_fence[task_of(call)] = true;
    }
    std::optional<std::size_t> last_effect;
    std::optional<std::size_t> last_fence;
    for (std::size_t task = 0; task < nodes_.size(); ++task) {
      const node_id node = nodes_[task];
      if (const node_id end = flight.end_of(node); end && end != node) is_fence[task_of(end)] = true;
      if (facts_.aliases[node].has_effect) add_edge(std::exchange(last_effect, task).value_or(task), task);
      if (last_fence) add_edge(*last_fence, task);
      if (!is_fence[task] && !flight.is_fence(node) && !flight.uses_streams()) continue;
      for (std::size_t earlier = std::exchange(last_fence, task).value_or(0); earlier < task; ++earlier)
        add_edge(earlier, task);
    }
  }

  void list_buffers(std::span<const std::int64_t> bytes) {
    std::vector<task_graph::buffer> groups(ir_.values(body_).size());
    const auto use = [&](node_id value, std::size_t task) {
      task_graph::tasks& users = groups[group_of(value)].users;
      if (users.empty() || users.back() != task) users.push_back(task);
    };
    for (std::size_t task = 0; task < nodes_.size(); ++task) {
      const auto make = [&](node_id value) {
        if (bytes[value.index] == 0) return;
        task_graph::buffer& group = groups[group_of(value)];
        if (group.bytes == 0) group.maker = task;
        group.bytes += bytes[value.index];
        use(value, task);
      };
      const node_id node = nodes_[task];
      if (!has_role(ir_.op(node), role::getitem)) make(node);
      for (node_id item = facts_.aliases[node].first_item; item; item = facts_.aliases[item].next_item) make(item);
      facts_.for_each_accessed(node, [&](node_id operand) { use(operand, task); });
    }
    for_each_value(ir_.outputs(body_), [&](node_id output) { groups[group_of(output)].outlives_body = true; });
    std::erase_if(groups, [](const task_graph::buffer& each) { return each.bytes == 0; });
    made_.buffers = std::move(groups);
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  body_id body_;
  std::span<const node_id> nodes_;
  bool has_opaque_calls_;
  task_graph made_;
};

}  // namespace hoplite::detail::planning
