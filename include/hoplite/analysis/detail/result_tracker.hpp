// Follows each result of a call, and each item of a tuple, to the operand that it aliases.
#pragma once

#include <hoplite/analysis/detail/alias_facts.hpp>
#include <list>
#include <unordered_map>

namespace hoplite::detail {

class result_tracker : protected fact_recorder {
 protected:
  using fact_recorder::fact_recorder;

  /// `result` is the call itself, or an item of it.
  void follow_alias(node_id result, node_id call, const result_alias& alias) {
    if (alias.kind == result_alias::fresh) return;
    const op_info& op = *ir_.op(call);
    const argument& operand = ir_.arguments(call)[alias.parameter];
    truth is_view = operand.is_value() ? truth::yes : truth::maybe;
    if (alias.kind == result_alias::maybe && operand.is_value()) {
      const auto type_of = [&](node_id value) -> const value_type& { return ir_.type(value); };
      is_view = infer(op, ir_.arguments(call), type_of, &ir_.type(call)).is_view;
      if (is_view == truth::no && may_lose_gaps(at(operand.node()).root)) is_view = truth::maybe;
    }
    const bool remakes = result == call && !op.has_effect && (op.written.empty() || !op.def.restrides.empty());
    if (is_view == truth::yes && !remakes && !is_same_tensor(result, operand.node())) is_view = truth::maybe;

    if (is_view == truth::maybe) {
      for_each_value(operand, [&](node_id each) { link_may_alias(result, each); });
      // Its type is that of a copy, which says nothing of the elements that a view would repeat.
      const tensor_type* source = operand.is_value() ? tensor_of(ir_.type(operand.node())) : nullptr;
      if (source != nullptr && repeats_elements(*source))
        at(result).has_unknown_aliases = at(result).may_repeat_elements = body_.hides_layouts = true;
      // An `out=` argument that the call resizes.
      if (alias.kind == result_alias::same && operand.is_value()) mark_reshaped(call, operand.node());
    } else if (is_view == truth::yes) {
      const link_kind whole = alias.kind == result_alias::same ? link_kind::same : link_kind::echo;
      attach(result, operand.node(), remakes ? link_kind::view : whole);
      if (op.def.transforms) at(at(result).root).has_unknown_aliases = true;
    }
  }

  /// The call stands between its pool and the results that may be any of it.
  void link_pool(node_id call, const call_flow& flow) {
    for (const argument* operand : flow.pool) {
      if (operand->is_value()) link_may_alias(call, operand->node());
      at(call).views_own_bases = at(call).views_own_bases || !operand->is_value();
    }
  }

  void follow_flow(node_id result, node_id call, const result_flow& flow) {
    if (flow.is_operand && flow.operands[0]->is_value() && is_same_tensor(result, flow.operands[0]->node())) {
      return attach(result, flow.operands[0]->node(), link_kind::echo);
    }
    const auto& subgraphs = facts_.flows[at(call).flow].subgraphs;
    const auto repeats = [](const binding_flow& each) { return each.binding.repeats(); };
    at(result).may_be_compacted = ir_.has_layouts() && (!flow.operands.empty() || flow.is_pooled) &&
                                  std::any_of(subgraphs.begin(), subgraphs.end(), repeats) &&
                                  ir_.type(result).is_tensor() && !is_compact(ir_.type(result).tensor());
    if (at(result).may_be_compacted) body_.hides_layouts = true;
    bool views_base = false;
    for (const argument* operand : flow.operands) {
      if (operand->is_value()) link_may_alias(result, operand->node(), flow.only_on_zero_trips);
      if (operand->is_value()) continue;
      const node_id new_base = earlier_new_base(call, *operand);
      if (new_base) link_may_alias(result, new_base);
      views_base = views_base || !new_base;
    }
    if (flow.views_attribute) at(result).is_external = at(result).has_unknown_aliases = true;
    if ((flow.has_sibling || views_base) && result != call) link_may_alias(result, call);
    at(call).views_own_bases = at(call).views_own_bases || views_base;
  }

  void visit_item(node_id item) {
    const argument_span arguments = ir_.arguments(item);
    const node_id tuple = arguments[0].node();
    const argument& key = arguments[1];
    const node_id earlier = earlier_item(item, tuple, key);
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

  /// Once all uses are known: the items of a tuple that is passed around whole may be reached through it.
  void finish_body() {
    for_each_value(ir_.outputs(body_id_), [&](node_id output) { ++at(output).uses; });
    for (const node_id call : ir_.nodes(body_id_)) {
      if ((at(call).uses > 0 || at(call).is_read_whole) && !ir_.type(call).is_tensor()) link_whole(call);
    }
    for (const node_id tuple : tuples_) link_items(tuple);
    const auto by_position = [&](const maybe_link& a, const maybe_link& b) {
      return ir_.position(a.alias) < ir_.position(b.alias);
    };
    if (!std::is_sorted(body_.links.begin(), body_.links.end(), by_position)) {
      std::list<maybe_link> sorted(body_.links.begin(), body_.links.end());
      sorted.sort(by_position);  // std::stable_sort of libstdc++ 12 makes clang 19 warn in a host's build.
      body_.links.assign(sorted.begin(), sorted.end());
    }
  }

 private:
  /// In a graph with subgraphs, only the top graph's inputs surely have their gaps: any other root may stem from the
  /// dense copy that a loop without a trip returns, here or in a caller.
  bool may_lose_gaps(node_id root) {
    return ir_.bodies().size() > 1 && !(body_id_ == ir_.entry() && at(root).is_external) &&
           ir_.type(root).is_tensor() && !is_dense(ir_.type(root).tensor());
  }

  bool is_same_tensor(node_id result, node_id operand) const {
    const value_type& a = ir_.type(result);
    const value_type& b = ir_.type(operand);
    if (&a == &b || a.is_unknown()) return true;
    return a.is_tensor() && b.is_tensor() && (ir_.has_layouts() ? same_strides : same_layout)(a.tensor(), b.tensor());
  }

  void mark_reshaped(node_id call, node_id operand) {
    at(at(operand).root).has_unknown_aliases = true;
    for (auto write = body_.writes.rbegin(); write != body_.writes.rend(); ++write) {
      if (write->call != call || write->value != operand) continue;
      write->reshapes = true;
      return;
    }
  }

  /// Items mostly come in rising order, which needs no search.
  node_id earlier_item(node_id item, node_id tuple, const argument& key) {
    const node_id latest = at(tuple).first_item;
    if (!latest) return {};
    const argument& latest_key = ir_.arguments(latest)[1];
    const bool rises = key.is_integer() && latest_key.is_integer() && latest_key.as_integer() < key.as_integer();
    if (rises && !unordered_.contains(tuple.index)) return {};
    const auto [by_key, is_new] = unordered_.try_emplace(tuple.index);
    for (node_id each = latest; each && is_new; each = at(each).next_item) {
      const argument& its = ir_.arguments(each)[1];
      if (its.is_integer()) by_key->second.try_emplace(its.as_integer(), each);
    }
    if (key.is_integer()) return std::exchange(by_key->second[key.as_integer()], item);
    for (node_id each = latest; each; each = at(each).next_item) {
      if (ir_.arguments(each)[1] == key) return each;
    }
    return {};
  }

  /// The item, if it has been taken yet, that is the wrapper's new version of the base which `operand` views. A result
  /// that is linked to it needn't be tied to all the others.
  node_id earlier_new_base(node_id wrapper, const argument& operand) {
    const auto by_key = unordered_.find(wrapper.index);
    if (by_key == unordered_.end() || base_view::decode(operand).form == view_form::fresh) return {};
    const std::size_t first = first_base_result(unwrap(ir_, wrapper), &facts_.flows[at(wrapper).flow]);
    const auto item = by_key->second.find(static_cast<std::int64_t>(first + base_view::decode(operand).base));
    return item == by_key->second.end() ? node_id{} : at(item->second).root;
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
      link_may_alias(item, tuple);
      at(tuple).views_own_bases = true;
    }
  }

  void link_whole(node_id call) {
    if (at(call).link != link_kind::root || ir_.op(call) == nullptr) return;
    const auto from = [&](const argument& operand) {
      for_each_value(operand, [&](node_id v) { link_may_alias(call, v); });
    };
    if (at(call).flow != nowhere) {
      for (const result_flow& result : facts_.flows[at(call).flow].results) {
        for (const argument* operand : result.operands) from(*operand);
        if (result.views_attribute) at(call).is_external = at(call).has_unknown_aliases = true;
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
    const call_flow* flow = whole.flow != nowhere ? &facts_.flows[whole.flow] : nullptr;
    const bool is_only_pool = flow != nullptr && !flow->returns_bare;
    const bool all = whole.uses > 0 || whole.is_read_whole || (whole.may_alias && !is_only_pool) || whole.is_external;
    if (!all && !whole.views_own_bases) return;
    // A result that may view a new base was linked to the tuple; so then are the bases.
    const std::size_t first_base = all ? 0 : first_base_result(unwrap(ir_, tuple), flow);
    for (node_id item = whole.first_item; item; item = at(item).next_item) {
      const bool is_base = static_cast<std::size_t>(ir_.arguments(item)[1].as_integer()) >= first_base;
      if (at(item).link == link_kind::root && is_base) link_may_alias(item, tuple);
    }
  }

  std::vector<node_id> tuples_;
  /// For tuples whose items have come out of order: the latest at each position.
  std::unordered_map<std::uint32_t, std::unordered_map<std::int64_t, node_id>> unordered_;
};

}  // namespace hoplite::detail
