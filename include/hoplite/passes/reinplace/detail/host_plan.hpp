// The whole pass for a host that rewrites by itself: all that it must know of a plan.
#pragma once

#include <map>
#include <vector>

#include <hoplite/passes/reinplace/detail/planner.hpp>
#include <hoplite/passes/reinplace/detail/reports.hpp>
#include <hoplite/passes/reinplace/detail/requirement_search.hpp>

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
  void operator()(const body_state& state, std::span<const node_id> order) {
    auto& [plan, unmet] = pages_.emplace_back();
    plan.order.assign(order.begin(), order.end());
    const verdict_lister verdicts(state);
    requirement_check requirements(state);
    for (const node_id call : state.facts.ir.nodes(state.body)) {
      const std::size_t first = plan.decisions.size();
      verdicts.append(call, plan.decisions);
      requirements.run(call, std::span(plan.decisions).subspan(first), unmet);
    }
    plan.copies = copy_lister(state).run(order);
  }

  checked_plan take(const std::vector<plan_id>& used) {
    checked_plan all;
    for (const plan_id each : used) {
      checked_plan& one = pages_[each.index];
      move_to_end(all.plan.decisions, one.plan.decisions);
      move_to_end(all.plan.order, one.plan.order);
      move_to_end(all.plan.copies, one.plan.copies);
      move_to_end(all.unmet, one.unmet);
    }
    return all;
  }

 private:
  std::vector<checked_plan> pages_;  ///< by plan
};

inline reinplace_plan plan_for_host(const ir_index& ir, const reinplace_params& params, const reinplace_host& host,
                                    const search_limits& limits) {
  const auto plan_with = [&](const wish_list& wishes) {
    const plan_request asked{.moves_nodes = true,
                             .limits = limits,
                             .copies_operands = host.copies_operands,
                             .runs_dead_nodes = true,
                             .wishes = &wishes,
                             .outputs_may_share = host.outputs_may_share};
    edit_plan edits(ir);
    host_plans plans;
    return plans.take(planner(edits, params, asked, plans).run());
  };
  return requirement_search(ir, plan_with, limits.tries_for_requirements).run(read_wishes(ir, host));
}

}  // namespace hoplite::detail::reinplacing
