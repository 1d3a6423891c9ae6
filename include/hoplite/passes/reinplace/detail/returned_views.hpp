// Views that the graph may return as copies, made at its end. Their versions are then no outputs, and may lie anywhere.
//
//     new = index_put(cache, i, v)   # may write the caller's cache,
//     copy_(cache, new)
//     return select(new, 0, 7)       # if this row is copied
#pragma once

#include <map>
#include <vector>

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

/// Each shares its memory with no input and no other output, and a copy has its strides.
inline std::vector<node_id> find_copyable_outputs(const body_state& state) {
  const graph_facts& facts = state.facts;
  std::vector<node_id> found;
  if (state.body != facts.ir.entry() || !facts.copies_operands || state.contents.flight ||
      (facts.adds_nodes && !facts.has_roles({role::clone})))
    return found;
  std::map<node_id, std::size_t> outputs_of;
  for_each_value(facts.ir.outputs(state.body), [&](node_id output) { ++outputs_of[facts.aliases.root(output)]; });
  for_each_value(facts.ir.outputs(state.body), [&](node_id output) {
    const node_id root = facts.aliases.root(output);
    const value_facts& alias = facts.aliases[root];
    const bool is_apart = outputs_of[root] == 1 && facts[root].made_by && !facts[root].is_aliased && !alias.may_alias &&
                          !alias.is_external && !state.contents.is_written(facts.group(state.body, root));
    const tensor_type* type = facts.layout(output);
    if (!is_apart || output == root || type == nullptr || !is_dense(*type) || facts.has_unknown_aliases(output) ||
        facts.is_exposed[output] || facts.hidden.may_be_compacted[output])
      return;
    const reinplace_candidate copy{root, facts.ir.ops().find(role::clone), output};
    if (!facts.adds_nodes || !state.params.policy || state.params.policy(copy)) found.push_back(output);
  });
  return found;
}

/// Doing it again undoes it.
inline void return_as_copy(graph_facts& facts, node_id view) {
  node_facts& version = facts.version(view);
  version.is_returned_as_copy = !version.is_returned_as_copy;
  version.escapes = {version.is_returned_as_copy ? node_id{} : facts.aliases.root(view)};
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

template <class Visit>
void for_each_copied_output(const body_state& state, Visit visit) {
  for_each_value(state.facts.ir.outputs(state.body), [&](node_id output) {
    if (state.facts.version(output).is_returned_as_copy) visit(output);
  });
}

}  // namespace hoplite::detail::reinplacing
