// An IR's edits behind references, so that the code that makes them is compiled once, whatever the IR's type.
#pragma once

#include <vector>

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail {

/// The members of `ir_traits` of the same names. An optional one that the IR lacks tests false.
struct ir_editor {
  function_ref<node_id(body_id, node_id, op_id, argument_span, const value_type&)> insert_before;
  function_ref<void(node_id, op_id, argument_span)> set_call;
  function_ref<void(body_id, const argument&)> set_outputs;
  function_ref<void(node_id, const value_type&)> set_meta;
  function_ref<void(node_id)> erase;
  function_ref<std::vector<node_id>(body_id)> values_of;  ///< the inputs, then the nodes
  function_ref<bool(node_id, const value_type&)> has_type;
  function_ref<void(node_id, node_id)> move_before{};
  function_ref<void(node_id, node_id)> copy_origin{};
  function_ref<body_id(body_id)> clone_subgraph{};
  bool keeps_old_values = false;
};

template <class G>
concept keeps_old_values = ir_traits<G>::keeps_old_values;

template <class G>
void with_editor(G& g, ir_traits<G>& ir, function_ref<void(const ir_editor&)> use) {
  auto insert_before = [&](body_id body, node_id at, op_id op, argument_span arguments, const value_type& type) {
    return node_id{ir.insert_before(g, body, at, op, arguments, type)};
  };
  auto set_call = [&](node_id node, op_id op, argument_span arguments) { ir.set_call(g, node, op, arguments); };
  auto set_outputs = [&](body_id body, const argument& values) { ir.set_outputs(g, body, values); };
  auto set_meta = [&](node_id node, const value_type& type) { ir.set_meta(g, node, type); };
  auto erase = [&](node_id node) { ir.erase(g, node); };
  auto values_of = [&](body_id body) {
    std::vector<node_id> values;
    for (const node_id input : ir.inputs(body)) values.push_back(input);
    for (const node_id node : ir.nodes(body)) values.push_back(node);
    return values;
  };
  auto has_type = [&](node_id node, const value_type& type) { return ir.meta(node) == type; };
  auto move_before = [&]([[maybe_unused]] node_id node, [[maybe_unused]] node_id at) {
    if constexpr (has_move_before<G>) ir.move_before(g, node, at);
  };
  auto copy_origin = [&]([[maybe_unused]] node_id made, [[maybe_unused]] node_id from) {
    if constexpr (has_copy_origin<G>) ir.copy_origin(g, made, from);
  };
  auto clone_subgraph = [&](body_id body) {
    if constexpr (has_clone_subgraph<G>) body = body_id{ir.clone_subgraph(g, body)};
    return body;
  };

  ir_editor editor{insert_before, set_call, set_outputs, set_meta, erase, values_of, has_type};
  if (has_move_before<G>) editor.move_before = move_before;
  if (has_copy_origin<G>) editor.copy_origin = copy_origin;
  if (has_clone_subgraph<G>) editor.clone_subgraph = clone_subgraph;
  editor.keeps_old_values = keeps_old_values<G>;
  use(editor);
}

/// Indexes the graph, and gives what `pass(index, editor)` does.
template <class Result, class G, class Pass>
Result rewrite(G& g, const op_table& ops, Pass pass) {
  Result result;
  if constexpr (require_rewritable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index index{host, ops};
    auto run = [&](const ir_editor& editor) { result = pass(index, editor); };
    with_editor(g, host, run);
  }
  return result;
}

}  // namespace hoplite::detail
