// Defines what passes/reinplace.hpp and its visitor only declare: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/detail/planner.hpp>
#include <hoplite/passes/reinplace/visitor.hpp>

namespace hoplite {
namespace detail::reinplacing {

inline graph_plan gather(planner& plans, plan_id top) {
  const std::vector<plan_id> chosen = plans.used_by(top);
  graph_plan whole;
  whole.reports.reserve(chosen.size());
  for (const plan_id each : chosen) {
    whole.chosen.push_back(each.index);
    whole.reports.push_back(std::move(plans[each].report));
    whole.decisions.insert(whole.decisions.end(), plans[each].listed.begin(), plans[each].listed.end());
    whole.analysis += plans[each].analysis;
  }
  return whole;
}

HOPLITE_DECL graph_plan plan_reinplace(edit_plan& plan, const reinplace_params& params, const plan_request& asked) {
  planner plans(plan, params, asked);
  return gather(plans, plans.plan(plan.ir().entry(), plans.top_request()));
}

struct eligibility_search {
  eligibility_search(const ir_index& ir, const reinplace_params& params)
      : edits(ir), plans(edits, params, {.limits = default_limits}), top(plans, ir.entry(), plans.top_request()) {}

  /// Nothing is reordered, so a call is decided as soon as it is offered.
  void require_decided(node_id call) const {
    const ir_index& ir = edits.ir();
    const std::span<const node_id> values = ir.values(ir.entry());
    if (call.index >= ir.node_limit() || ir.position(call) >= values.size() || values[ir.position(call)] != call)
      fail("the top graph has no value ", call.index);
    if (!top.state.order.has_offered(call))
      fail("there is no verdict yet: the search has not finished ", ir.name(call));
  }

  edit_plan edits;
  planner plans;
  planner::draft top;
  plan_id finished{};
};

}  // namespace detail::reinplacing

HOPLITE_DECL eligibility_visitor::eligibility_visitor(const ir_index& ir, const reinplace_params& params)
    : search_(std::make_shared<detail::reinplacing::eligibility_search>(ir, params)) {}

HOPLITE_DECL void eligibility_visitor::finish_vertex(node_id node, const dataflow_graph& g) const {
  if (&g.ir() != &search_->edits.ir()) fail("the visitor was made for another graph's index");
  if (g.body() == g.ir().entry()) search_->top.state.order.run_through(node, search_->top.decider);
}

HOPLITE_DECL std::vector<reinplace_decision> eligibility_visitor::decisions(node_id call) const {
  search_->require_decided(call);
  return list_decisions(search_->top.state, {&call, 1});
}

HOPLITE_DECL std::vector<reinplace_decision> eligibility_visitor::decisions() const {
  const ir_index& ir = search_->edits.ir();
  if (!ir.nodes(ir.entry()).empty()) search_->require_decided(ir.nodes(ir.entry()).back());
  if (!search_->finished) search_->finished = search_->plans.finish(search_->top);
  return gather(search_->plans, search_->finished).decisions;
}

}  // namespace hoplite
