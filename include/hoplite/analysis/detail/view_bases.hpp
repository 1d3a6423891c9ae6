// The visitor that finds each value's base, what may share its memory, and what is written.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <hoplite/analysis/detail/call_flow.hpp>
#include <hoplite/ir/dataflow_graph.hpp>

namespace hoplite::detail {

enum class link_kind : std::uint8_t {
  root,  ///< the first value in its storage
  same,  ///< another name for its parent
  view,  ///< a view of its parent, which running the node again remakes
  echo   ///< its parent, whole, from a call that must not run again
};

struct value_facts {
  node_id root;
  node_id parent;
  node_id first_item;  ///< of a tuple: its getitem nodes, latest first
  node_id next_item;
  std::uint32_t flow = nowhere;
  std::uint32_t uses = 0;  ///< by anything but getitem
  link_kind link = link_kind::root;
  bool is_external : 1 = false;   ///< a root that outlives the body: an input or an attribute
  bool is_derived : 1 = false;    ///< a root that may really be another value's memory
  bool is_entangled : 1 = false;  ///< an input that may overlap another, where one of the two is written
  bool is_unruly : 1 = false;     ///< a root that an opaque call is given, or that is seen through a transforming view
  bool has_effect : 1 = false;
  bool writes : 1 = false;
  bool allocates_out : 1 = false;  ///< a call that fills an empty `out` of its own, as its pure twin would a new tensor
  bool views_own_bases : 1 = false;  ///< a wrapper with a result that may be a view of one of its new bases
  bool is_read_whole : 1 = false;    ///< a tuple with an item that cannot be told from the others
};

/// `derived`, a root, may be a view of `source`, which comes before it.
struct maybe_link {
  node_id derived;
  node_id source;
  bool only_on_zero_trips = false;
};

struct write_fact {
  node_id call;
  node_id value;
  bool reshapes = false;  ///< it changes the tensor's sizes or strides
};

struct body_facts {
  std::vector<maybe_link> links;   ///< in the order of `derived`
  std::vector<write_fact> writes;  ///< in program order
  std::vector<node_id> calls;      ///< those that take subgraphs
  bool allocates_out = false;
  bool is_recast = false;  ///< it may run under autocast
  disjoint_sets groups;    ///< roots that may share memory, by position
};

struct alias_facts {
  std::vector<value_facts> values;
  std::vector<body_facts> bodies;
  std::vector<body_summary> summaries;
  std::deque<call_flow> flows;
};

/// Where a wrapper's bases start among its results.
inline std::size_t first_base_result(const unwrapped_call& call, const call_flow* flow) {
  return std::max<std::size_t>(1, flow != nullptr ? flow->results.size() : call.op->results.size());
}

/// Visit a body after those that it calls. `boost::depth_first_search` can drive it too.
class view_base_visitor : public dataflow_visitor {
 public:
  view_base_visitor(const ir_index& ir, body_id body, alias_facts& facts)
      : ir_(ir), body_id_(body), facts_(facts), body_(facts.bodies[body.index]) {}

  void examine_edge(edge use, const dataflow_graph&) {
    if (!has_role(ir_.op(use.user), role::getitem)) ++at(use.operand).uses;
  }

  void finish_vertex(node_id node, const dataflow_graph&) {
    at(node).root = node;
    const op_info* op = ir_.op(node);
    if (ir_.position(node) < ir_.inputs(body_id_).size()) {
      at(node).is_external = true;
    } else if (op == nullptr || op->def.opaque) {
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
    if (ir_.position(node) + 1 == ir_.values(body_id_).size()) finish_body();
  }

 private:
  value_facts& at(node_id node) { return facts_.values[node.index]; }

  void attach(node_id node, node_id parent, link_kind link) {
    at(node).parent = parent;
    at(node).root = at(parent).root;
    at(node).link = link;
  }

  void derive(node_id node, node_id source, bool only_on_zero_trips = false) {
    if (!has_storage(ir_.type(node)) || !has_storage(ir_.type(source))) return;
    at(node).is_derived = true;
    body_.links.push_back({node, source, only_on_zero_trips});
    body_.groups.join(ir_.position(node), ir_.position(at(source).root));
  }

  void note_write(node_id call, node_id value, bool reshapes = false) {
    if (!has_storage(ir_.type(value))) return;
    at(call).writes = true;
    body_.writes.push_back({call, value, reshapes});
  }

  void visit_opaque(node_id node) {
    at(node).has_effect = true;
    at(node).flow = nowhere;
    body_.calls.push_back(node);
    node_id first;
    for_each_value(ir_.arguments(node), [&](node_id operand) {
      if (!has_storage(ir_.type(operand))) return;
      note_write(node, operand, true);
      derive(node, operand);
      at(at(operand).root).is_unruly = true;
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
    if (op.role == role::kernel_mutation) {
      for_each_pointer(ir_, node, "writes", [&](auto&, const argument& item) { note_write(node, item.node()); });
    }
    if (allocates_out(node, op)) {
      at(node).allocates_out = body_.allocates_out = true;
      return;
    }
    const bool restrides = !op.def.restrides.empty();
    for_each_written(op, arguments, [&](std::size_t, const argument& item) {
      if (item.is_value()) note_write(node, item.node(), restrides);
    });
    if (op.results.size() == 1 && !(op.results[0].list && op.aliases[0].kind == result_alias::same)) {
      follow_alias(node, node, op.aliases[0]);
    }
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

  /// `result` is the call itself, or an item of it.
  void follow_alias(node_id result, node_id call, const result_alias& alias) {
    if (alias.kind == result_alias::fresh) return;
    const op_info& op = *ir_.op(call);
    const argument& operand = ir_.arguments(call)[alias.parameter];
    truth is_view = operand.is_value() ? truth::yes : truth::maybe;
    if (alias.kind == result_alias::maybe && operand.is_value()) {
      const auto type_of = [&](node_id value) -> const value_type& { return ir_.type(value); };
      is_view = infer(op, ir_.arguments(call), type_of, &ir_.type(call)).is_view;
    }
    const bool remakes = result == call && !op.has_effect && (op.written.empty() || !op.def.restrides.empty());
    if (is_view == truth::yes && !remakes && !is_same_tensor(result, operand.node())) is_view = truth::maybe;

    if (is_view == truth::maybe) {
      for_each_value(operand, [&](node_id source) { derive(result, source); });
      // An `out=` argument that the call resizes.
      if (alias.kind == result_alias::same && operand.is_value()) mark_reshaped(call, operand.node());
    } else if (is_view == truth::yes) {
      const link_kind whole = alias.kind == result_alias::same ? link_kind::same : link_kind::echo;
      attach(result, operand.node(), remakes ? link_kind::view : whole);
      if (op.def.transforms) at(at(result).root).is_unruly = true;
    }
  }

  bool is_same_tensor(node_id result, node_id operand) const {
    const value_type& a = ir_.type(result);
    const value_type& b = ir_.type(operand);
    return &a == &b || a.is_unknown() || (a.is_tensor() && b.is_tensor() && same_strides(a.tensor(), b.tensor()));
  }

  void mark_reshaped(node_id call, node_id operand) {
    at(at(operand).root).is_unruly = true;
    for (auto write = body_.writes.rbegin(); write != body_.writes.rend(); ++write) {
      if (write->call != call || write->value != operand) continue;
      write->reshapes = true;
      return;
    }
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
    if (call.wrapper != role::none) return;
    for_each_written(*call.op, call.arguments,
                     [&](std::size_t, const argument& item) { add_once(flow.written, &item); });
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
    return hides || subgraphs > call.op->def.subgraphs.size();
  }

  void follow_flow(node_id result, node_id call, const result_flow& flow) {
    if (flow.is_operand && flow.operands[0]->is_value() && is_same_tensor(result, flow.operands[0]->node())) {
      return attach(result, flow.operands[0]->node(), link_kind::echo);
    }
    bool views_base = false;
    for (const argument* operand : flow.operands) {
      if (operand->is_value()) derive(result, operand->node(), flow.only_on_zero_trips);
      views_base = views_base || !operand->is_value();
    }
    if (flow.views_attribute) at(result).is_external = at(result).is_unruly = true;
    if ((flow.has_sibling || views_base) && result != call) derive(result, call);
    at(call).views_own_bases = at(call).views_own_bases || views_base;
  }

  void visit_item(node_id item) {
    const argument_span arguments = ir_.arguments(item);
    if (!arguments[0].is_value()) return visit_opaque(item);
    const node_id tuple = arguments[0].node();
    const argument& key = arguments[1];
    const node_id earlier = earlier_item(tuple, key);
    if (!at(tuple).first_item) tuples_.push_back(tuple);
    at(item).next_item = std::exchange(at(tuple).first_item, item);

    if (at(tuple).link != link_kind::root) return attach(item, tuple, link_kind::view);
    if (earlier) return attach(item, earlier, link_kind::same);
    if (!key.has_text() && (!key.is_integer() || key.as_integer() < 0)) {
      at(tuple).is_read_whole = true;
    } else if (key.is_integer() && ir_.op(tuple) != nullptr) {
      follow_result(item, tuple, static_cast<std::size_t>(key.as_integer()));
    }
  }

  /// Items mostly come in rising order, which needs no search.
  node_id earlier_item(node_id tuple, const argument& key) {
    const node_id latest = at(tuple).first_item;
    if (!latest) return {};
    const argument& latest_key = ir_.arguments(latest)[1];
    const bool rises = key.is_integer() && latest_key.is_integer() && latest_key.as_integer() < key.as_integer();
    if (rises && unordered_.count(tuple.index) == 0) return {};
    unordered_.emplace(tuple.index, true);
    for (node_id item = latest; item; item = at(item).next_item) {
      if (ir_.arguments(item)[1] == key) return item;
    }
    return {};
  }

  void follow_result(node_id item, node_id tuple, std::size_t index) {
    const op_info& op = *ir_.op(tuple);
    if (at(tuple).flow != nowhere) {
      const call_flow& flow = facts_.flows[at(tuple).flow];
      if (index < flow.results.size()) follow_flow(item, tuple, flow.results[index]);
    } else if (op.results.size() > 1 && index < op.results.size()) {
      follow_alias(item, tuple, op.aliases[index]);
    } else if (op.results.size() == 1 && op.aliases[0].kind == result_alias::same) {
      const argument_span items = ir_.arguments(tuple)[op.aliases[0].parameter].items();
      if (index < items.size() && items[index].is_value()) attach(item, items[index].node(), link_kind::same);
    } else if (op.role == role::functional_v1 || op.role == role::functional_v2) {
      const op_info& wrapped = *unwrap(ir_, tuple).op;
      const bool is_base = index < wrapped.aliases.size() && wrapped.aliases[index].kind == result_alias::same;
      if (!is_base || wrapped.def.out_tagged) return;
      derive(item, tuple);
      at(tuple).views_own_bases = true;
    }
  }

  /// Once all uses are known: the items of a tuple that is passed around whole may be reached through it.
  void finish_body() {
    for_each_value(ir_.outputs(body_id_), [&](node_id output) { ++at(output).uses; });
    for (const node_id call : ir_.nodes(body_id_)) {
      if ((at(call).uses > 0 || at(call).is_read_whole) && !ir_.type(call).is_tensor()) derive_whole(call);
    }
    for (const node_id tuple : tuples_) link_items(tuple);
    const auto by_position = [&](const maybe_link& a, const maybe_link& b) {
      return ir_.position(a.derived) < ir_.position(b.derived);
    };
    if (!std::is_sorted(body_.links.begin(), body_.links.end(), by_position)) {
      std::stable_sort(body_.links.begin(), body_.links.end(), by_position);
    }
  }

  void derive_whole(node_id call) {
    if (at(call).link != link_kind::root || ir_.op(call) == nullptr) return;
    const auto from = [&](const argument& operand) { for_each_value(operand, [&](node_id v) { derive(call, v); }); };
    if (at(call).flow != nowhere) {
      for (const result_flow& result : facts_.flows[at(call).flow].results) {
        for (const argument* operand : result.operands) from(*operand);
        if (result.views_attribute) at(call).is_external = at(call).is_unruly = true;
      }
    } else if (ir_.op(call)->returns_several()) {
      for (const result_alias& alias : ir_.op(call)->aliases) {
        if (alias.kind != result_alias::fresh) from(ir_.arguments(call)[alias.parameter]);
      }
    }
  }

  void link_items(node_id tuple) {
    const value_facts& whole = at(tuple);
    if (whole.link != link_kind::root) return;
    const bool all = whole.uses > 0 || whole.is_read_whole || whole.is_derived || whole.is_external;
    if (!all && !whole.views_own_bases) return;
    // A result that may view a new base was derived from the tuple; so then are the bases.
    const call_flow* flow = whole.flow != nowhere ? &facts_.flows[whole.flow] : nullptr;
    const std::size_t first_base = all ? 0 : first_base_result(unwrap(ir_, tuple), flow);
    for (node_id item = whole.first_item; item; item = at(item).next_item) {
      const bool is_base = static_cast<std::size_t>(ir_.arguments(item)[1].as_integer()) >= first_base;
      if (at(item).link == link_kind::root && is_base) derive(item, tuple);
    }
  }

  const ir_index& ir_;
  body_id body_id_;
  alias_facts& facts_;
  body_facts& body_;
  std::vector<node_id> tuples_;
  std::vector<std::uint32_t> all_uses_;  ///< by position, counted on first need
  std::unordered_map<std::uint32_t, bool> unordered_;
  std::unordered_map<std::string_view, node_id> attributes_;
};

}  // namespace hoplite::detail
