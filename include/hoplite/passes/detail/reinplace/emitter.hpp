// Writes out a body once its targets are decided.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/passes/detail/reinplace/call_lowering.hpp>
#include <hoplite/passes/detail/reinplace/plan.hpp>
#include <hoplite/passes/detail/reinplace/wrapper_lowering.hpp>
#include <hoplite/support/stable_sort.hpp>

namespace hoplite::detail::reinplacing {

class emitter {
 public:
  emitter(body_state& state, edit_plan& plan, bool can_move)
      : state_(state),
        outline_(state.outline),
        aliases_(outline_.aliases),
        ir_(outline_.ir),
        to_(state, plan, can_move) {
    sort_by_call(state.copied_operands);
    sort_by_call(state.callees);
  }

  body_rewrite run(reinplace_result& report, std::vector<bool>& scratch) {
    state_.order.for_each_in_final_order([&](node_id node) { emit(node); });
    body_rewrite body = to_.out.finish(to_.renamed({&ir_.outputs(state_.body), 1})[0], scratch);
    report = std::move(to_.report);
    forget_dropped(body, report, scratch);
    return body;
  }

 private:
  template <class Entry>
  void sort_by_call(std::vector<Entry>& entries) const {
    const auto earlier = [&](const Entry& a, const Entry& b) { return ir_.position(a.call) < ir_.position(b.call); };
    if (!std::is_sorted(entries.begin(), entries.end(), earlier)) sort_stably(entries.begin(), entries.end(), earlier);
  }

  template <class Entry>
  std::span<const Entry> of_call(const std::vector<Entry>& entries, node_id call) const {
    const auto first = std::partition_point(entries.begin(), entries.end(), [&](const Entry& each) {
      return ir_.position(each.call) < ir_.position(call);
    });
    return {first, std::find_if(first, entries.end(), [&](const Entry& each) { return each.call != call; })};
  }

  void emit(node_id node) {
    if (to_.has_name(node)) return;
    const op_info* op = ir_.op(node);
    const value_facts& facts = aliases_[node];
    const std::span<const target> targets = outline_.targets_of(node);
    const bool is_changed = std::any_of(targets.begin(), targets.end(),
                                        [&](const target& each) { return state_[each].what != outcome::pure; });
    if (has_role(op, role::getitem) && facts.link == link_kind::same && has_role(ir_.op(facts.parent), role::getitem)) {
      to_.rename(node, to_.name(facts.parent));
    } else if (outline_[node].is_blank) {
      to_.rename(node, copier(to_).blank(to_.name(ir_.arguments(node)[0].node()), &ir_.type(node), node));
    } else if (has_role(op, role::copy_into) && ir_.arguments(node)[0].is_value() &&
               ir_.arguments(node)[1].is_value()) {
      emit_store(node);
    } else if (outline_[node].is_lowered) {
      wrapper_lowering(to_, node, of_call(state_.copied_operands, node), of_call(state_.callees, node)).run();
    } else if (is_changed || ((facts.flow != nowhere || facts.has_effect) && !of_call(state_.callees, node).empty())) {
      call_lowering(to_, node, of_call(state_.copied_operands, node), of_call(state_.callees, node)).run();
      note_existing_writes(node);
    } else {
      keep(node, targets);
    }
  }

  void keep(node_id node, std::span<const target> targets) {
    const op_info* op = ir_.op(node);
    const value_facts& facts = aliases_[node];
    if (op != nullptr && op->out && !op->returns_several())
      to_.step_of(node) = static_cast<std::uint32_t>(to_.out.nodes().size());
    to_.rename(node, to_.out.put(node, op, to_.renamed(ir_.arguments(node)), to_.type_of(node),
                                 !facts.has_effect && !facts.writes));
    to_.note_reads(node, node);
    note_existing_writes(node);
    for (const target& each : targets) {
      if (each.saves_copy) report_refusal(to_, node, each);
    }
    if (!has_role(op, role::functional_v2)) return;
    for (const argument& base : ir_.arguments(node)[2].items()) {
      if (base.is_value())
        report_copy(to_, node, outline_.layout(base.node()), copy_cause::layout, node, base.node(), {});
    }
  }

  void note_existing_writes(node_id node) {
    if (!aliases_[node].writes) return;
    const std::vector<write_fact>& writes = aliases_[state_.body].writes;
    auto write = std::partition_point(writes.begin(), writes.end(), [&](const write_fact& each) {
      return ir_.position(each.call) < ir_.position(node);
    });
    for (; write != writes.end() && write->call == node; ++write) to_.note_write(write->value, to_.name(node));
  }

  void emit_store(node_id node) {
    const argument_span arguments = ir_.arguments(node);
    const node_id destination = arguments[0].node();
    const node_id source = arguments[1].node();
    const memory& places = state_.places;
    if (!aliases_[aliases_.root(source)].is_unruly && places.of(source).space == places.of(destination).space &&
        places.region_of(source).coincides(places.region_of(destination))) {
      return to_.rename(node, to_.name(destination));
    }
    store_emitter store(to_, {node, to_.name(destination), destination, source, arguments.subspan(2)});
    const node_id writer = store.run(to_.name(source));
    to_.rename(node, store.was_redirected() ? to_.name(destination) : writer);
    if (store.was_redirected()) {
      to_.report.in_place.push_back(writer);
    } else if (aliases_[destination].is_external) {
      report_copy(to_, writer, outline_.layout(destination), copy_cause::copy_back, node, destination, {});
    }
  }

  void forget_dropped(const body_rewrite& body, reinplace_result& report, std::vector<bool>& is_kept) const {
    for (const planned_node& node : body.nodes) is_kept[node.id.index] = true;
    for_each_node(report, [&](node_id& node) { node = node && is_kept[node.index] ? node : node_id{}; });
    for (const planned_node& node : body.nodes) is_kept[node.id.index] = false;
    std::erase_if(report.kept_copies, [](const kept_copy& each) { return !each.node; });
    std::erase_if(report.order,
                  [](const ordering_edge& each) { return !each.before || !each.after || each.before == each.after; });
  }

  body_state& state_;
  const graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  emission to_;
};

}  // namespace hoplite::detail::reinplacing
