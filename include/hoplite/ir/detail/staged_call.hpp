// Checks and types a call that the builder is about to add, without changing the graph.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <hoplite/ir/detail/builder_memory.hpp>
#include <hoplite/ir/detail/call_typing.hpp>
#include <hoplite/ir/graph.hpp>

namespace hoplite::detail::typing {

class staged_call {
 public:
  staged_call(const graph& g, const op_table& ops, builder_memory& memory) : g_(g), ops_(ops), memory_(memory) {}

  /// `node` is the id that the call has, or will get.
  value_type infer(node_id node, const op_info& op, argument_span arguments, const value_type* previous) {
    const auto type_of = [&](node_id value) -> const value_type& { return type(value); };
    const auto memory_of = [](node_id value) { return storage{value}; };
    const auto call_of = [&](node_id value) {
      return std::pair(g_.is_input(value) ? nullptr : &ops_[g_.op(value)], g_.arguments(value));
    };
    const auto inputs_of = [&](body_id body) { return g_.inputs(body); };
    const auto run_body = [&](const op_info& caller, const subgraph_binding& subgraph,
                              const std::vector<value_type>& wanted) {
      body_run ran{loosened_inputs(caller, subgraph.body(), wanted), {}};
      ran.outputs = typed_argument(g_.outputs(subgraph.body()), {type_of, memory_of});
      return ran;
    };
    const auto new_symbol = [&](node_id owner, std::uint32_t number, interval range) {
      return sym::symbol(name_for(owner, number), range);
    };
    const auto name_of = [&](node_id value) {
      return value.index < g_.node_limit() ? std::string(g_.name(value)) : "";
    };
    const typing_host host{&ops_, {type_of, memory_of}, call_of, inputs_of, type_of, run_body, new_symbol, name_of};
    bool borrowed = false;
    return completed(call_typer(host, node, op).infer(op, arguments, previous).type, previous, borrowed);
  }

  void commit(graph& g) const {
    for (const auto& [node, changed] : changes_) g.set_type(node_id{node}, changed);
  }

 private:
  const value_type& type(node_id value) const {
    const auto found = changes_.empty() ? changes_.end() : changes_.find(value.index);
    return found == changes_.end() ? g_.type(value) : found->second;
  }

  std::string name_for(node_id owner, std::uint32_t number) {
    for (; memory_.nodes_seen < g_.node_limit(); ++memory_.nodes_seen) {
      memory_.symbols.avoid(g_.type(node_id{memory_.nodes_seen}));
    }
    std::string& name = names_[{owner, number}];
    return name.empty() ? name = memory_.symbols.take() : name;
  }

  /// Where the call's offset or scalar is not the input's, the input gets a symbol, which holds for every caller.
  std::vector<value_type> loosened_inputs(const op_info& op, body_id body, const std::vector<value_type>& wanted) {
    std::vector<value_type> inputs;
    bool changed = false;
    for (const node_id input : g_.inputs(body)) {
      const value_type& declared = type(input);
      const value_type& given = wanted[inputs.size()];
      if (!declared.is_unknown() && !same_form(declared, given)) {
        fail(op.name, ": input ", inputs.size(), " of the subgraph '", g_.name(body), "' is ", declared,
             ", but the call gives it ", given);
      }
      value_type loose = map_syms(declared, &given, [&](const sym& old, const sym* actual, sym_place place) {
        if (place < sym_place::offset || old == *actual || is_symbol(old)) return old;
        if (is_real(old)) return real_symbol(name_for(input, 0));
        return sym::symbol(name_for(input, 0), place == sym_place::offset ? non_negative : interval{});
      });
      if (loose != declared) changes_[input.index] = loose;
      changed = changed || loose != g_.type(input);
      inputs.push_back(std::move(loose));
    }
    for (const node_id node : changed ? g_.nodes(body) : graph::node_range(g_, {})) {
      const value_type previous = type(node);
      changes_[node.index] = infer(node, ops_[g_.op(node)], g_.arguments(node), &previous);
    }
    return inputs;
  }

  const graph& g_;
  const op_table& ops_;
  builder_memory& memory_;
  std::unordered_map<std::uint32_t, value_type> changes_;
  std::map<std::pair<node_id, std::uint32_t>, std::string> names_;
};

}  // namespace hoplite::detail::typing
