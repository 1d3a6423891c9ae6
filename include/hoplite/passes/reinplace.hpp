// Puts mutation back into a pure graph, wherever that saves a copy and provably changes nothing.
#pragma once

#include <vector>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/detail/reinplace/planner.hpp>
#include <hoplite/passes/reinplace_types.hpp>

namespace hoplite {

/// Leaves a plain mutating graph with explicit clones, no functional wrappers and no dead nodes. Writes that the graph
/// has already stay in order. The result's ids are those of the rewritten graph. On an error `g` is unchanged.
template <class G>
reinplace_result reinplace(G& g, const op_table& ops, const reinplace_params& params = {}) {
  reinplace_result result;
  if constexpr (detail::require_rewritable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index index{host, ops};
    detail::edit_plan plan(index);
    detail::reinplacing::planner planner(plan, params,
                                         {true, detail::has_move_before<G>, detail::has_clone_subgraph<G>});
    const std::vector<std::size_t> chosen = planner.run();
    detail::plan_applier<G>(g, host, plan).run(chosen, [&](std::size_t i, const auto& actual) {
      detail::reinplacing::for_each_node(planner[i].report, [&](node_id& node) { node = actual(node); });
      detail::reinplacing::merge_reports(result, std::move(planner[i].report));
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
    detail::reinplacing::planner planner(plan, params, {});
    for (const std::size_t i : planner.run())
      all.insert(all.end(), planner[i].decisions.begin(), planner[i].decisions.end());
  }
  return all;
}

}  // namespace hoplite
