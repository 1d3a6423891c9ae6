// The visitor that finds each value's base, what may share its memory, and what is written.
#pragma once

#include <hoplite/analysis/detail/result_tracker.hpp>
#include <hoplite/ir/dataflow_graph.hpp>
#include <string_view>
#include <unordered_map>

namespace hoplite::detail {

/// Visit a body after those that it calls.
class base_finder : public dataflow_visitor, result_tracker {
 public:
  base_finder(const ir_index& ir, body_id body, alias_facts& facts) : result_tracker(ir, body, facts) {}

  void examine_edge(edge use, const dataflow_graph&) {
    if (!has_role(ir_.op(use.user), role::getitem)) ++at(use.operand).uses;
  }

  void finish_vertex(node_id node, const dataflow_graph&) {
    at(node).root = node;
    const op_info* op = ir_.op(node);
    if (ir_.position(node) < ir_.inputs(body_id_).size()) {
      at(node).is_external = true;
    } else if (op == nullptr || op->def.opaque || (op->role == role::getitem && !ir_.arguments(node)[0].is_value())) {
      visit_opaque(node);
    } else if (op->role == role::getitem) {
      visit_item(node);
    } else if (op->role == role::attribute) {
      visit_attribute(node);
    } else if (op->takes_code) {
      visit_higher_order(node);
    } else {
      visit_call(node, *op);
    }
  }

  using result_tracker::finish_body;

 private:
  void visit_opaque(node_id node) {
    at(node).has_effect = true;
    at(node).flow = nowhere;
    body_.calls.push_back(node);
    node_id first;
    for_each_value(ir_.arguments(node), [&](node_id operand) {
      if (!has_storage(ir_.type(operand))) return;
      note_write(node, operand, true);
      link_may_alias(node, operand);
      at(at(operand).root).has_unknown_aliases = true;
      first = first ? first : at(operand).root;
      body_.groups.join(ir_.position(first), ir_.position(at(operand).root));
    });
  }

  void visit_attribute(node_id node) {
    const argument& name = ir_.arguments(node)[0];
    const node_id first = attributes_.try_emplace(name.has_text() ? name.text() : "", node).first->second;
    if (first == node) {
      at(node).is_external = true;
    } else {
      attach(node, first, link_kind::same);
    }
  }

  void visit_call(node_id node, const op_info& op) {
    const argument_span arguments = ir_.arguments(node);
    at(node).has_effect = op.has_effect;
    if (op.def.transforms) body_.hides_layouts = true;
    if (op.role == role::kernel_mutation) {
      for_each_pointer(ir_, node, "writes", [&](auto&, const argument& item) { note_write(node, item.node()); });
    }
    if (allocates_out(node, op)) {
      at(node).allocates_out = body_.allocates_out = true;
      return;
    }
    const bool restrides = !op.def.restrides.empty();
    for_each_written(op, arguments, [&](std::size_t, const argument& item) {
      if (!item.is_value()) return;
      note_write(node, item.node(), restrides);
      if (restrides && may_be_its_parent(item.node())) at(at(item.node()).root).has_unknown_aliases = true;
    });
    if (op.results.size() == 1 && !(op.results[0].list && op.aliases[0].kind == result_alias::same)) {
      follow_alias(node, node, op.aliases[0]);
    }
  }

  /// A view operator that has nothing to change may return its operand itself, unless its role says otherwise.
  ///
  ///     v = flatten(x)      # x has one dimension
  ///     unsqueeze_(v, 0)    # gives x another too
  bool may_be_its_parent(node_id value) {
    while (at(value).link == link_kind::same || at(value).link == link_kind::echo) value = at(value).parent;
    const op_info* op = ir_.op(value);
    if (at(value).link != link_kind::view || op->role != role::none || !op->def.restrides.empty()) return false;
    const tensor_type* view = tensor_of(ir_.type(value));
    const tensor_type* parent = tensor_of(ir_.type(at(value).parent));
    return view == nullptr || parent == nullptr || same_layout(*view, *parent);
  }

  bool allocates_out(node_id node, const op_info& op) {
    if (!op.pure || ir_.ops()[op.pure].out != op.id || op.returns_several() || !ir_.type(node).is_tensor())
      return false;
    const argument& out = ir_.arguments(node).back();
    const tensor_type* given = out.is_value() ? tensor_of(ir_.type(out.node())) : nullptr;
    if (given == nullptr || !is_empty(*given) || ir_.op(out.node()) == nullptr || !ir_.op(out.node())->def.factory)
      return false;
    if (all_uses_.empty()) {
      all_uses_.resize(ir_.values(body_id_).size());
      const auto count = [&](node_id value) { ++all_uses_[ir_.position(value)]; };
      for (const node_id user : ir_.nodes(body_id_)) for_each_value(ir_.arguments(user), count);
      for_each_value(ir_.outputs(body_id_), count);
    }
    const op_info& pure = ir_.ops()[op.pure];
    const auto type_of = [&](node_id value) -> const value_type& { return ir_.type(value); };
    const value_type made =
        infer(pure, ir_.arguments(node).first(pure.parameters.size()), type_of, &ir_.type(node)).type;
    return all_uses_[ir_.position(out.node())] == 1 && made.is_tensor() &&
           same_layout(made.tensor(), ir_.type(node).tensor());
  }

  void visit_higher_order(node_id node) {
    const unwrapped_call call = unwrap(ir_, node);
    at(node).has_effect = ir_.op(node)->has_effect || call.op->has_effect;
    if (hides_aliasing(call)) return visit_opaque(node);
    for_each_leaf(call.arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::op) && ir_.ops()[leaf.op()].has_effect) at(node).has_effect = true;
    });
    if (call.op->def.subgraphs.empty()) return;

    at(node).flow = static_cast<std::uint32_t>(facts_.flows.size());
    call_flow& flow = facts_.flows.emplace_back();
    call_flow_builder(facts_.summaries, flow).run(ir_, call);
    const auto is_plain = [](const argument* operand) { return operand->is_value(); };
    if (flow.is_opaque ||
        (call.wrapper != role::none && std::any_of(flow.written.begin(), flow.written.end(), is_plain))) {
      return visit_opaque(node);
    }
    body_.calls.push_back(node);
    at(node).has_effect = at(node).has_effect || flow.has_effect;
    link_pool(node, flow);
    if (call.wrapper != role::none) return;
    for_each_written(*call.op, call.arguments, [&](std::size_t, const argument& item) { flow.written.add(&item); });
    for (const argument* operand : flow.written) note_write(node, operand->node());
    if (flow.returns_bare) follow_flow(node, node, flow.results[0]);
  }

  /// Whether the call runs an operator that writes or aliases in a way that no trait of the caller describes.
  bool hides_aliasing(const unwrapped_call& call) const {
    const auto has_view = [](const op_info& op) {
      return std::any_of(op.aliases.begin(), op.aliases.end(),
                         [](const result_alias& alias) { return alias.kind > result_alias::same; });
    };
    const auto is_plain = [&](const op_info& op) { return !op.def.opaque && !op.takes_code && !has_view(op); };
    if (call.wrapper == role::with_effects) return !is_plain(*call.op) || !call.op->written.empty();
    if (call.wrapper == role::functional_v1) return !is_plain(*call.op);
    bool hides = call.op->def.opaque || has_view(*call.op) ||
                 (call.op->def.subgraphs.empty() && !call.op->written.empty() && call.wrapper == role::none);
    if (call.wrapper == role::functional_v2) {
      for_each_written(*call.op, call.arguments,
                       [&](std::size_t, const argument& item) { hides = hides || item.is_value(); });
    }
    std::size_t subgraphs = 0;
    for_each_leaf(call.arguments, [&](const argument& leaf) {
      subgraphs += leaf.is(argument_kind::subgraph) ? 1U : 0U;
      if (!leaf.is(argument_kind::op)) return;
      hides = hides || leaf.op().index >= ir_.ops().size() || !is_plain(ir_.ops()[leaf.op()]) ||
              !ir_.ops()[leaf.op()].written.empty();
    });
    for_each_subgraph(*call.op, call.arguments, [&](const subgraph_def&, const argument&) { --subgraphs; });
    return hides || subgraphs > 0;
  }

  std::vector<std::uint32_t> all_uses_;  ///< by position, counted on first need
  std::unordered_map<std::string_view, node_id> attributes_;
};

}  // namespace hoplite::detail
