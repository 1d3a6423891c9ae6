// Defines what passes/reinplace.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/detail/reinplace/planner.hpp>
#include <hoplite/passes/reinplace.hpp>

namespace hoplite::detail::reinplacing {

HOPLITE_DECL graph_plan plan_reinplace(edit_plan& plan, const reinplace_params& params, host_abilities host) {
  planner plans(plan, params, host);
  graph_plan whole;
  whole.chosen = plans.run();
  whole.reports.reserve(whole.chosen.size());
  for (const std::size_t i : whole.chosen) {
    whole.reports.push_back(std::move(plans[i].report));
    whole.decisions.insert(whole.decisions.end(), plans[i].decisions.begin(), plans[i].decisions.end());
  }
  return whole;
}

}  // namespace hoplite::detail::reinplacing
