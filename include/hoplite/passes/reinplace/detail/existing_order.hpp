// The order that a body's own writes, effects and fences impose.
#pragma once

#include <hoplite/passes/reinplace/detail/schedule.hpp>

namespace hoplite::detail::reinplacing {

/// Calls `visit(before, after)` on the edges that keep each of `nodes` between the fences on either side of it.
template <class Nodes, class IsFence, class Visit>
void for_each_fence_edge(const Nodes& nodes, IsFence is_fence, Visit visit) {
  node_id last_fence;
  std::vector<node_id> since;
  for (const node_id node : nodes) {
    if (last_fence) visit(last_fence, node);
    if (!is_fence(node)) {
      since.push_back(node);
      continue;
    }
    for (const node_id before : since) visit(before, node);
    since.clear();
    last_fence = node;
  }
}

class existing_order {
 public:
  existing_order(const graph_facts& facts, body_id body, schedule& order)
      : facts_(facts), ir_(facts.ir), body_id_(body), body_(facts.bodies[body]), order_(order) {}

  void add_edges() {
    node_id last_effect;
    for (const node_id node : ir_.nodes(body_id_)) {
      if (!facts_.aliases[node].has_effect) continue;
      if (last_effect) order_.add_edge(last_effect, node);
      last_effect = node;
    }
    if (!body_.writes.empty() || body_.flight) order_accesses();
    if (body_.fences.empty()) return;
    std::vector<node_id> live;
    std::copy_if(ir_.nodes(body_id_).begin(), ir_.nodes(body_id_).end(), std::back_inserter(live),
                 [&](node_id node) { return facts_.is_live[node]; });
    for_each_fence_edge(
        live, [&](node_id node) { return body_.flight->is_fence(node); },
        [&](node_id before, node_id after) { order_.add_edge(before, after); });
  }

 private:
  struct accesses {
    node_id writer{};
    list_pool<node_id>::list readers{};  ///< since that write
  };

  /// A write, and the wait that ends one, stay between the reads on either side of them.
  void order_accesses() {
    const std::vector<write_fact>& writes = facts_.aliases[body_id_].writes;
    const bool has_reshapes =
        std::any_of(writes.begin(), writes.end(), [](const write_fact& each) { return each.reshapes; });
    groups_.resize(body_.flight ? ir_.values(body_id_).size() : writes.size());
    auto write = writes.begin();
    for (const node_id node : ir_.nodes(body_id_)) {
      if (!facts_.is_live[node]) continue;
      for (const read& each : facts_.reads_of(node)) {
        each.kind == read_kind::end_of_write ? note_write(node, each.value) : note_read(node, each.value);
      }
      // Where `t_` is about, even asking for a size depends on the order.
      if (has_reshapes) for_each_value(ir_.arguments(node), [&](node_id value) { note_read(node, value); });
      for (; write != writes.end() && write->call == node; ++write) note_write(node, write->value);
    }
  }

  /// Without calls in flight only written groups count, and each is kept at the place of its first write.
  accesses& accesses_to(group_id group) {
    return groups_[body_.flight ? group.index : body_.write_starts[group.index]];
  }

  void note_read(node_id reader, node_id value) {
    if (!facts_.version(value).is_tracked) return;
    const group_id group = facts_.group(body_id_, value);
    if (!body_.flight && !body_.is_written(group)) return;
    accesses& so_far = accesses_to(group);
    if (so_far.writer) order_.add_edge(so_far.writer, reader);
    readers_.push(so_far.readers, reader);
  }

  void note_write(node_id writer, node_id value) {
    accesses& group = accesses_to(facts_.group(body_id_, value));
    if (group.writer) order_.add_edge(group.writer, writer);
    readers_.for_each(group.readers, [&](node_id reader) { order_.add_edge(reader, writer); });
    group = {writer};
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  body_id body_id_;
  const body_contents& body_;
  schedule& order_;
  large_vector<accesses> groups_;
  list_pool<node_id> readers_;
};

}  // namespace hoplite::detail::reinplacing
