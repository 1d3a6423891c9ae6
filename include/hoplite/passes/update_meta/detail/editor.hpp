// The few edits that a metadata update makes, behind references, so that its code doesn't depend on the IR's type.
#pragma once

#include <hoplite/ir/ir_traits.hpp>
#include <hoplite/support/function_ref.hpp>
#include <vector>

namespace hoplite::detail::updating {

struct graph_editor {
  function_ref<void(node_id, const value_type&)> retype;
  function_ref<void(node_id, op_id, argument_span)> set_call;
  function_ref<std::vector<node_id>(body_id)> values_of;
  function_ref<body_id(body_id)> clone;  ///< gives no id if the IR cannot clone
};

template <class G, class Use>
auto with_editor(G& g, ir_traits<G>& ir, Use use) {
  auto retype = [&](node_id node, const value_type& type) {
    if (ir.meta(node) != type) ir.set_meta(g, node, type);
  };
  auto set_call = [&](node_id node, op_id op, argument_span arguments) { ir.set_call(g, node, op, arguments); };
  auto values_of = [&](body_id body) {
    std::vector<node_id> values;
    for (const node_id input : ir.inputs(body)) values.push_back(input);
    for (const node_id node : ir.nodes(body)) values.push_back(node);
    return values;
  };
  auto clone = [&]([[maybe_unused]] body_id body) {
    body_id copy;
    if constexpr (has_clone_subgraph<G>) copy = ir.clone_subgraph(g, body);
    return copy;
  };
  return use(graph_editor{retype, set_call, values_of, clone});
}

}  // namespace hoplite::detail::updating
