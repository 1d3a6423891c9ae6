// A subgraph layout applied to one call: which operand feeds each input, and where each result goes.
#pragma once

#include <cstddef>

#include <hoplite/ops/op_info.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite::detail {

struct bound_input {
  slot_kind kind = slot_kind::capture;
  /// The operand: a value, or a literal such as a carried integer. Null for a synthesized index.
  const argument* operand = nullptr;
  std::size_t parameter = 0;

  /// Whether the input can share the operand's memory.
  bool views_operand() const { return kind < slot_kind::scalar_like && operand->is_value(); }
};

struct bound_result {
  slot_kind kind = slot_kind::internal;
  std::size_t result = op_info::absent;  ///< its position among the operator's results, if it is one
  std::size_t input = op_info::absent;   ///< for a carry: the subgraph input that it feeds on the next run
};

/// Points into the call's arguments and the operator table.
struct subgraph_binding {
  const subgraph_def* layout = nullptr;
  const argument* subgraph = nullptr;
  small_vector<bound_input, 8> inputs;

  body_id body() const { return subgraph->body(); }
  bool repeats() const { return layout->runs >= runs::repeatedly; }

  /// Where each of a subgraph's `count` outputs goes. The list has another length if the layout wants another count.
  small_vector<bound_result, 8> results(const op_info& op, std::size_t count) const {
    small_vector<bound_result, 8> bound;
    std::size_t returned = 0;
    for (const slot& each : layout->results) {
      if (each.kind == slot_kind::predicate) {
        bound.push_back({each.kind});
      } else if (each.kind == slot_kind::carry || each.kind == slot_kind::stacked_carry) {
        const std::size_t parameter = op.position_of(each.argument);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
          const bool fed = inputs[i].kind == slot_kind::carry && inputs[i].parameter == parameter;
          if (fed) bound.push_back({each.kind, returned++, i});
        }
      } else {
        while (bound.size() < count) {
          bound.push_back({each.kind, each.kind == slot_kind::internal ? op_info::absent : returned++});
        }
      }
    }
    return bound;
  }
};

/// Calls `visit(layout, subgraph)` for each declared subgraph that the call gives.
template <class Visit>
void for_each_subgraph(const op_info& op, argument_span arguments, Visit visit) {
  for (const subgraph_def& layout : op.def.subgraphs) {
    const std::size_t parameter = op.position_of(layout.argument);
    const argument_span holder = elements_of(arguments[parameter]);
    for (const argument& item : holder.empty() || op.parameters[parameter].type == "Graph" ? holder : holder.last(1)) {
      if (item.is(argument_kind::subgraph)) visit(layout, item);
    }
  }
}

inline small_vector<subgraph_binding, 2> bind_subgraphs(const op_info& op, argument_span arguments) {
  small_vector<subgraph_binding, 2> bindings;
  for_each_subgraph(op, arguments, [&](const subgraph_def& layout, const argument& subgraph) {
    subgraph_binding& binding = bindings.emplace_back();
    binding.layout = &layout;
    binding.subgraph = &subgraph;
    for (const slot& each : layout.inputs) {
      if (each.kind == slot_kind::index) {
        binding.inputs.insert(binding.inputs.end(), each.count, bound_input{each.kind});
        continue;
      }
      const std::size_t parameter = op.position_of(each.argument);
      for (const argument& operand : elements_of(arguments[parameter])) {
        binding.inputs.push_back({each.kind, &operand, parameter});
      }
    }
  });
  return bindings;
}

}  // namespace hoplite::detail
