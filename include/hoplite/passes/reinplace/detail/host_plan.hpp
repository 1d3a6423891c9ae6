// The whole pass for a host that rewrites by itself: all that it must know of a plan.
#pragma once

#include <map>
#include <vector>

#include <hoplite/passes/reinplace/detail/planner.hpp>
#include <hoplite/passes/reinplace/detail/reports.hpp>
#include <hoplite/passes/reinplace/detail/requirements.hpp>

namespace hoplite::detail::reinplacing {

/// Says which operands read a copy: those that overlap what their own call writes, and the views that a write saves.
class copy_lister : body_view {
 public:
  explicit copy_lister(const body_state& state) : body_view(state) {}

  std::vector<operand_copy> run(std::span<const node_id> order) {
    for (const node_id call : order) {
      const replacements& given = state_.decided.given_to(call);
      copy_map for_call;
      for (const node_id value : given.copied_operands) {
        for_call[value] = add(value, call, copy_cause::own_argument, facts_.candidates_of(call)[0].base, call);
      }
      for (const read& each : saved_.empty() ? std::span<const read>{} : facts_.reads_of(call)) {
        if (saved_.contains(each.value)) for_call.try_emplace(each.value, saved_[each.value]);
      }
      if (!for_call.empty()) add_readers(call, ir_.arguments(call), for_call);
      for (const saved_view& each : given.saved)
        saved_[each.value] = add(each.value, call, copy_cause::later_read, each.value, each.reader);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (!is_copied_output(facts_, order[i])) continue;
      saved_[order[i]] = copies_.size();
      copies_.push_back({order[i],
                         i + 1 < order.size() ? order[i + 1] : node_id{},
                         {},
                         copy_cause::escapes,
                         explain_copied_output(ir_.name(order[i])).reason});
    }
    add_readers({}, {&ir_.outputs(state_.body), 1}, saved_);
    return std::move(copies_);
  }

 private:
  using copy_map = std::map<node_id, std::size_t>;

  std::size_t add(node_id value, node_id call, copy_cause cause, node_id written, node_id reader) {
    copies_.push_back({value, call, {}, cause, explain(ir_, cause, call, written, reader).reason});
    return copies_.size() - 1;
  }

  void add_readers(node_id call, argument_span arguments, const copy_map& copies) {
    const candidates_by_item candidates(call ? facts_.candidates_of(call) : std::span<const candidate>{});
    for_each_operand(arguments, [&](const argument& leaf, std::uint32_t operand) {
      const auto copy = copies.find(leaf.node());
      const candidate* own = candidates.find(leaf);
      if (copy != copies.end() && (own == nullptr || state_.decided[*own].what == outcome::pure))
        copies_[copy->second].readers.push_back({call, operand});
    });
  }

  std::vector<operand_copy> copies_;
  copy_map saved_;
};

/// Listens to a planner.
class host_plans {
 public:
  struct page {
    reinplace_plan plan;
    std::vector<unmet_requirement> unmet;
  };

  void operator()(const body_state& state, std::span<const node_id> order) {
    auto& [plan, unmet] = pages_.emplace_back();
    plan.order.assign(order.begin(), order.end());
    const verdict_lister verdicts(state);
    for (const node_id call : state.facts.ir.nodes(state.body)) {
      const std::size_t first = plan.decisions.size();
      verdicts.append(call, plan.decisions);
      requirement_check(state).run(call, std::span(plan.decisions).subspan(first), unmet);
    }
    plan.copies = copy_lister(state).run(order);
  }

  page take(const std::vector<plan_id>& used) {
    page all;
    for (const plan_id each : used) {
      page& one = pages_[each.index];
      move_to_end(all.plan.decisions, one.plan.decisions);
      move_to_end(all.plan.order, one.plan.order);
      move_to_end(all.plan.copies, one.plan.copies);
      move_to_end(all.unmet, one.unmet);
    }
    return all;
  }

 private:
  std::vector<page> pages_;  ///< by plan
};

/// Where a subgraph may not write its input, the conflict is its caller's.
[[noreturn]] inline void fail_requirement(const ir_index& ir, const unmet_requirement& own,
                                          const std::vector<unmet_requirement>& all) {
  const unmet_requirement* last = &own;
  while (last->refusal.cause == copy_cause::read_only) {
    const auto caller = std::find_if(all.begin(), all.end(), [&](const unmet_requirement& each) {
      return std::find(each.inputs.begin(), each.inputs.end(), last->root) != each.inputs.end();
    });
    if (caller == all.end()) break;
    last = &*caller;
  }
  const reinplace_candidate& at = own.refusal.candidate;
  fail_with(in_place_error(
      concat("operand ", at.operand, " of ", ir.name(at.node), " must be in place, but ", last->refusal.reason),
      {at.node, at.operand}, last->refusal.cause, last->refusal.read));
}

/// A required operand wins wherever calls compete for their turn. Where it loses to a choice that was made before, that
/// choice is barred and the graph planned again. Each round bars another.
inline reinplace_plan plan_for_host(const ir_index& ir, const reinplace_params& params, const reinplace_host& host,
                                    const search_limits& limits) {
  wish_list wishes = read_wishes(ir, host);
  const plan_request asked{.moves_nodes = true,
                           .limits = limits,
                           .copies_operands = host.copies_operands,
                           .runs_dead_nodes = true,
                           .wishes = &wishes};
  while (true) {
    edit_plan edits(ir);
    host_plans plans;
    auto [plan, unmet] = plans.take(planner(edits, params, asked, plans).run());
    const auto first = std::find_if(unmet.begin(), unmet.end(), [](const auto& each) { return !each.is_inherited; });
    if (first == unmet.end()) return std::move(plan);
    bool is_worth_retrying = false;
    for (const unmet_requirement& each : unmet) {
      for (const call_item& rival : each.rivals) {
        is_worth_retrying = is_worth_retrying || wishes.of(rival) != wish::barred;
        wishes.set(rival, wish::barred);
      }
    }
    if (!is_worth_retrying) fail_requirement(ir, *first, unmet);
  }
}

}  // namespace hoplite::detail::reinplacing
