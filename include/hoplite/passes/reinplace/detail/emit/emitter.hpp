// Writes out a body once its candidates are decided.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/passes/reinplace/detail/emit/call_lowering.hpp>
#include <hoplite/passes/reinplace/detail/emit/wrapper_lowering.hpp>
#include <hoplite/passes/reinplace/detail/existing_order.hpp>
#include <hoplite/passes/reinplace/detail/reports.hpp>
#include <hoplite/passes/reinplace/detail/returned_views.hpp>

namespace hoplite::detail::reinplacing {

class emitter {
 public:
  emitter(const body_state& state, edit_plan& plan, bool can_move)
      : state_(state), facts_(state.facts), aliases_(facts_.aliases), ir_(facts_.ir), to_(state, plan, can_move) {}

  body_rewrite run(std::span<const node_id> order, reinplace_result& report, std::vector<bool>& scratch) {
    std::vector<std::pair<node_id, node_id>> copied_outputs;
    for (const node_id node : order) {
      to_.reading_saved(facts_.reads_of(node), state_.order.turn_of(node), [&] { emit(node); });
      if (is_copied_output(facts_, node)) copied_outputs.emplace_back(node, copier(to_).copy_output(node));
    }
    argument_span outputs{&ir_.outputs(state_.body), 1};
    std::vector<read> returned;
    for_each_value(outputs, [&](node_id output) { returned.push_back({.value = output}); });
    to_.reading_saved(returned, state_.order.now() + 1, [&] {
      for (const auto& [view, copy] : copied_outputs) to_.rename(view, copy);
      outputs = to_.renamed(outputs);
    });
    body_rewrite body = to_.out.finish(outputs[0], scratch);
    report = std::move(to_.report);
    forget_dropped(body, report, scratch);
    if (!state_.contents.fences.empty()) report_fences(body, report);
    return body;
  }

 private:
  void emit(node_id node) {
    if (to_.has_name(node)) return;
    to_.out.work_for(node);
    const op_info* op = ir_.op(node);
    const value_facts& alias = aliases_[node];
    if (has_role(op, role::getitem) && alias.link == link_kind::same && has_role(ir_.op(alias.parent), role::getitem)) {
      to_.rename(node, to_.name(alias.parent));
    } else if (facts_[node].is_blank) {
      const node_id like = ir_.arguments(node)[0].node();
      to_.rename(node, copier(to_).blank(to_.name(like), &ir_.type(node), node, !facts_.gains_promise(node, like)));
    } else if (is_store(ir_, node)) {
      emit_store(node);
    } else if (facts_[node].is_lowered) {
      wrapper_lowering(to_, node).run();
    } else if (state_.decided.keeps(node)) {
      keep(node);
    } else {
      call_lowering(to_, node).run();
      note_existing_writes(node);
    }
  }

  void keep(node_id node) {
    const op_info* op = ir_.op(node);
    const value_facts& alias = aliases_[node];
    to_.step_of(node) = static_cast<std::uint32_t>(to_.out.nodes().size());
    to_.rename(node, to_.out.put(node, op, to_.renamed(ir_.arguments(node)), to_.type_of(node),
                                 !alias.has_effect && !alias.writes));
    to_.note_reads(node, node);
    note_existing_writes(node);
    for (const candidate& each : facts_.candidates_of(node)) {
      if (each.saves_copy) report_refusal(to_, node, each);
    }
    if (!has_role(op, role::functional_v2)) return;
    for (const argument& base : ir_.arguments(node)[2].items()) {
      if (base.is_value())
        report_copy(to_, node, facts_.layout(base.node()), copy_cause::layout, node, base.node(), {});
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
    const store_site site{node, to_.name(destination), destination, source, arguments.subspan(2)};
    const store_form form = state_.decided.store_of(node);
    if (form == store_form::computed_there) emit_source_at(to_, site, true);
    if (form != store_form::copy) return to_.rename(node, site.destination);
    to_.rename(node, emit_copy_into(to_, site, to_.name(source)));
    const copy_cause cause =
        facts_.cut_short.contains(aliases_.root(source)) ? copy_cause::search_limit : copy_cause::copy_back;
    if (aliases_[destination].is_external)
      report_copy(to_, node, facts_.layout(destination), cause, node, destination, {});
  }

  void report_fences(const body_rewrite& body, reinplace_result& report) const {
    std::vector<node_id> nodes;
    for (const planned_node& node : body.nodes) nodes.push_back(node.id);
    for_each_fence_edge(
        nodes, [&](node_id node) { return state_.contents.flight->is_fence(node); },
        [&](node_id before, node_id after) {
          report.order.push_back({before, after});
        });
  }

  void forget_dropped(const body_rewrite& body, reinplace_result& report, std::vector<bool>& is_kept) const {
    for (const planned_node& node : body.nodes) is_kept[node.id.index] = true;
    for_each_node(report, [&](node_id& node) { node = node && is_kept[node.index] ? node : node_id{}; });
    for (const planned_node& node : body.nodes) is_kept[node.id.index] = false;
    std::erase_if(report.kept_copies, [](const kept_copy& each) { return !each.node; });
    std::erase_if(report.order,
                  [](const ordering_edge& each) { return !each.before || !each.after || each.before == each.after; });
  }

  const body_state& state_;
  const graph_facts& facts_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  emission to_;
};

}  // namespace hoplite::detail::reinplacing
