// What a call does that only its operator's traits and its arguments together tell.
#pragma once

#include <algorithm>
#include <string_view>

#include <hoplite/ops/op_info.hpp>

namespace hoplite::detail {

/// A region that takes a dtype, as autocast does, runs its operators in it or not, by a policy that rules don't know.
inline bool recasts(const op_info& op) {
  const auto is_dtype = [](const parameter& each) { return each.type == "ScalarType"; };
  return !op.def.subgraphs.empty() && std::any_of(op.parameters.begin(), op.parameters.end(), is_dtype);
}

/// A body that is typed for one element may run on many at once, as under vmap. Its values then have more dimensions
/// than their types say, and an operand may have fewer than the result.
inline bool batches(const op_info& op) {
  return std::any_of(op.def.subgraphs.begin(), op.def.subgraphs.end(), [](const subgraph_def& layout) {
    return std::any_of(layout.inputs.begin(), layout.inputs.end(), [](const slot& each) {
      return each.kind == slot_kind::scalar_like || each.kind == slot_kind::index ||
             each.kind == slot_kind::accumulated;
    });
  });
}

/// Calls `visit(key, item)` on each value given to a kernel that the parameter `selector` lists; None lists them all.
template <class Visit>
void for_each_kernel_operand(const op_info& op, argument_span arguments, std::string_view selector, Visit&& visit) {
  const argument_span pairs = arguments[op.position_of("kwargs")].items();
  const argument& keys = arguments[op.position_of(selector)];
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (!pairs[i + 1].is_value()) continue;
    if (keys.is_none() || std::find(keys.items().begin(), keys.items().end(), pairs[i]) != keys.items().end()) {
      visit(pairs[i], pairs[i + 1]);
    }
  }
}

}  // namespace hoplite::detail
