// Views, whole or not, that the graph may return as copies, made as soon as they are. Their versions are then no
// outputs, and may lie anywhere.
//
//     new = index_put(cache, i, v)   # may write the caller's cache,
//     copy_(cache, new)
//     return select(new, 0, 7)       # if this row is copied
#pragma once

#include <map>
#include <utility>
#include <vector>

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

/// Each shares its memory with no input and no other output, and a copy has its strides.
inline std::vector<node_id> find_copyable_outputs(const body_state& state) {
  const graph_facts& facts = state.facts;
  std::vector<node_id> found;
  if (state.body != facts.ir.entry() || !facts.copies_operands || facts.outputs_may_share || state.contents.flight ||
      (facts.adds_nodes && !facts.has_roles({role::clone})))
    return found;
  std::map<node_id, std::size_t> outputs_of;
  for_each_value(facts.ir.outputs(state.body), [&](node_id output) { ++outputs_of[facts.aliases.root(output)]; });
  for_each_value(facts.ir.outputs(state.body), [&](node_id output) {
    const node_id root = facts.aliases.root(output);
    const value_facts& alias = facts.aliases[root];
    const bool is_apart = outputs_of[root] == 1 && (facts[root].made_by || facts[root].is_claimed) &&
                          !facts[root].is_aliased && !alias.may_alias && !alias.is_external &&
                          !state.contents.is_written(facts.group(state.body, root));
    const tensor_type* type = facts.layout(output);
    const bool has_own_turn =
        output == root ? !has_role(facts.ir.op(root), role::getitem) : facts[output].reads.count == 0;
    if (!is_apart || !has_own_turn || type == nullptr || !is_dense(*type) || facts.has_unknown_aliases(output) ||
        facts.is_exposed[output] || facts.hidden.may_be_compacted[output])
      return;
    const reinplace_candidate copy{root, facts.ir.ops().find(role::clone), output};
    if (!facts.adds_nodes || !state.params.policy || state.params.policy(copy)) found.push_back(output);
  });
  return found;
}

/// Moves the return's read of the view to the view's own node, or back.
inline void move_last_read(graph_facts& facts, node_id view, bool to_view) {
  node_facts& version = facts.version(view);
  read_id* link = &version.first_read;
  while (facts.reads[*link].node != (to_view ? node_id{} : view)) link = &facts.reads[*link].next;
  const read_id moved = std::exchange(*link, facts.reads[*link].next);
  read& own = facts.reads[moved];
  own.node = to_view ? view : node_id{};
  own.position =
      to_view ? facts.ir.position(view) : static_cast<std::uint32_t>(facts.ir.values(facts.ir.entry()).size());
  // A call's own reads come before its result, and this one is done as soon as that is.
  if (view != facts.aliases.root(view)) facts[view].reads = {moved.index, to_view ? 1U : 0U};

  link = &version.first_read;
  while (*link && facts.reads[*link].position < own.position) link = &facts.reads[*link].next;
  own.next = std::exchange(*link, moved);
  for (read_id at = moved; at; at = facts.reads[at].next) version.last_read = facts.reads[at].position;
}

/// Doing it again undoes it.
inline void return_as_copy(graph_facts& facts, node_id view) {
  node_facts& version = facts.version(view);
  version.is_returned_as_copy = !version.is_returned_as_copy;
  version.escapes = {version.is_returned_as_copy ? node_id{} : facts.aliases.root(view)};
  move_last_read(facts, view, version.is_returned_as_copy);
  // The view's offset no longer shows, and so neither does that of the versions which hand theirs on to it.
  for (node_id value = view; value;) {
    const node_facts& step = facts.version(value);
    bool shows = static_cast<bool>(step.escapes);
    for (read_id at = step.first_read; at && !shows; at = facts.reads[at].next) {
      const candidate* update = facts.reads[at].claim ? &facts.candidates[facts.reads[at].claim] : nullptr;
      shows =
          update != nullptr && update->keeps_layout && update->result && facts.demands[update->result].output_offset;
    }
    facts.demands.set_output_offset(value, shows);
    const bool inherits = step.made_by && facts.candidates[step.made_by].keeps_layout;
    value = inherits ? facts.candidates[step.made_by].base : node_id{};
  }
}

inline bool is_copied_output(const graph_facts& facts, node_id node) {
  const node_facts& version = facts.version(node);
  if (!version.is_returned_as_copy) return false;
  const read_id first = node == facts.aliases.root(node) ? version.first_read : read_id(facts[node].reads.first);
  return (node == facts.aliases.root(node) || facts[node].reads.count == 1) && facts.reads[first].node == node &&
         facts.reads[first].value == node;
}

}  // namespace hoplite::detail::reinplacing
