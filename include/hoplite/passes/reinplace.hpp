// Puts mutation back into a pure graph, wherever that saves a copy and provably changes nothing.
#pragma once

#include <hoplite/support/linkage.hpp>
#include <vector>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/detail/reinplace/plan.hpp>
#include <hoplite/passes/reinplace_types.hpp>

namespace hoplite {

namespace detail::reinplacing {
HOPLITE_DECL graph_plan plan_reinplace(edit_plan& plan, const reinplace_params& params, host_abilities host);
}

/// Leaves a plain mutating graph with explicit clones, no functional wrappers and no dead nodes. Writes that the graph
/// has already stay in order. The result's ids are those of the rewritten graph. On an error `g` is unchanged.
template <class G>
reinplace_result reinplace(G& g, const op_table& ops, const reinplace_params& params = {}) {
  reinplace_result result;
  if constexpr (detail::require_rewritable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index index{host, ops};
    detail::edit_plan plan(index);
    const detail::reinplacing::host_abilities abilities{true, detail::has_move_before<G>,
                                                        detail::has_clone_subgraph<G>};
    detail::reinplacing::graph_plan planned = detail::reinplacing::plan_reinplace(plan, params, abilities);
    auto report = planned.reports.begin();
    detail::plan_applier<G>(g, host, plan).run(planned.chosen, [&](const auto& actual) {
      detail::reinplacing::for_each_node(*report, [&](node_id& node) { node = actual(node); });
      detail::reinplacing::merge_reports(result, std::move(*report++));
    });
  }
  return result;
}

/// Which live candidates may reuse their operand's memory, and why the others may not, for a host that keeps its graph
/// as it is. The verdicts hold for the written order, so `params.reorder` is ignored. Needs no roles but `getitem`.
template <class G>
std::vector<reinplace_decision> decide_reinplace(const G& g, const op_table& ops, const reinplace_params& params = {}) {
  std::vector<reinplace_decision> all;
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index index{host, ops};
    detail::edit_plan plan(index);
    all = detail::reinplacing::plan_reinplace(plan, params, {}).decisions;
  }
  return all;
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/detail/reinplace_impl.hpp>
#endif
