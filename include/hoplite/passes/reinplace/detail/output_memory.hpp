// Where a finished plan has put a subgraph's outputs, which is often fewer places than its pure form allows.
//
//     def F(b): return loop(b)   # may return b, as the loop may make no trip; but not if the loop is given a copy
#pragma once

#include <map>
#include <vector>

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

inline memory_names name_memory(const body_state& state) {
  const graph_facts& facts = state.facts;
  std::map<node_id, std::size_t> holders;
  const auto name = [&](node_id value) {
    const allocation_id at = state.memory.of(value).allocation;
    return at ? state.memory[state.memory.name_of_buffer(at)].root : facts.aliases.root(value);
  };
  const auto is_foreign = [&](node_id value) {
    const allocation_id at = state.memory.of(value).allocation;
    if (!at) return facts.aliases[facts.aliases.root(value)].is_external || facts.has_unknown_aliases(value);
    return state.memory.buffer_of(at).has_external || state.memory.buffer_of(at).has_unknown_aliases;
  };
  memory_names names;
  const argument_span outputs = elements_of(facts.ir.outputs(state.body));
  for (const node_id input : facts.ir.inputs(state.body)) names.of_inputs.push_back(name(input));
  for (const argument& output : outputs)
    ++holders[names.of_outputs.emplace_back(output.is_value() ? name(output.node()) : node_id{})];
  for (std::size_t i = 0; i < outputs.size(); ++i)
    names.is_exclusive.push_back(outputs[i].is_value() && holders[names.of_outputs[i]] == 1 &&
                                 !is_foreign(outputs[i].node()));
  return names;
}

}  // namespace hoplite::detail::reinplacing
