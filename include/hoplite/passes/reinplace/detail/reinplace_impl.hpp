// Defines what passes/reinplace.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/detail/planner.hpp>

namespace hoplite::detail::reinplacing {

HOPLITE_DECL graph_plan plan_reinplace(edit_plan& plan, const reinplace_params& params, const plan_request& asked) {
  planner plans(plan, params, asked);
  const std::vector<plan_id> chosen = plans.run();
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

}  // namespace hoplite::detail::reinplacing
