// Puts mutation back into a pure graph, wherever that saves a copy and provably changes nothing.
#pragma once

#include <hoplite/support/linkage.hpp>
#include <string>
#include <vector>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/reinplace/detail/plan.hpp>
#include <hoplite/passes/reinplace/types.hpp>

namespace hoplite {

namespace detail::reinplacing {

HOPLITE_DECL graph_plan plan_reinplace(edit_plan& plan, const reinplace_params& params, const plan_request& asked);

#ifdef NDEBUG
constexpr search_limits default_limits{};
#else
constexpr search_limits default_limits{.checked_nodes = small_body};
#endif

template <class G>
reinplace_result reinplace_within(const search_limits& limits, G& g, const op_table& ops,
                                  const reinplace_params& params) {
  ir_traits<G> host{g, ops};
  const ir_index index{host, ops};
  edit_plan plan(index);
  graph_plan planned =
      plan_reinplace(plan, params, {product::rewrite, has_move_before<G>, has_clone_subgraph<G>, limits});
  reinplace_result result;
  auto report = planned.reports.begin();
  plan_applier<G>(g, host, plan).run(planned.chosen, [&](const auto& actual) {
    for_each_node(*report, [&](node_id& node) { node = actual(node); });
    merge_reports(result, std::move(*report++));
  });
  return result;
}

template <class G>
graph_plan plan_alone(const G& g, const op_table& ops, const reinplace_params& params, const plan_request& asked) {
  ir_traits<G> host{g, ops};
  const ir_index index{host, ops};
  edit_plan plan(index);
  return plan_reinplace(plan, params, asked);
}

}  // namespace detail::reinplacing

/// Leaves a plain mutating graph with explicit clones, no functional wrappers and no dead nodes. Writes that the graph
/// has already stay in order. The result's ids are those of the rewritten graph. On an error `g` is unchanged.
template <class G>
reinplace_result reinplace(G& g, const op_table& ops, const reinplace_params& params = {}) {
  if constexpr (detail::require_rewritable<G>()) {
    return detail::reinplacing::reinplace_within(detail::reinplacing::default_limits, g, ops, params);
  } else {
    return {};
  }
}

/// Which live candidates may reuse their operand's memory, and why the others may not, for a host that keeps its graph
/// as it is. The verdicts hold for the written order, so `params.reorder` is ignored. Needs no roles but `getitem`.
template <class G>
std::vector<reinplace_decision> decide_reinplace(const G& g, const op_table& ops, const reinplace_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    return detail::reinplacing::plan_alone(g, ops, params, {.limits = detail::reinplacing::default_limits}).decisions;
  } else {
    return {};
  }
}

/// What `reinplace` would do and why, for people to read: where each value lives, who reads it, and each verdict with
/// the invariant behind it. The wording is not a stored format, and may change.
template <class G>
std::string print_reinplace_analysis(const G& g, const op_table& ops, const reinplace_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    const detail::reinplacing::plan_request asked{detail::reinplacing::product::analysis, detail::has_move_before<G>,
                                                  detail::has_clone_subgraph<G>, detail::reinplacing::default_limits};
    return detail::reinplacing::plan_alone(g, ops, params, asked).analysis;
  } else {
    return {};
  }
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/reinplace/detail/reinplace_impl.hpp>
#endif
