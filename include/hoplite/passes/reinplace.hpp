// Puts mutation back into a pure graph, wherever that saves a copy and provably changes nothing.
#pragma once

#include <hoplite/support/linkage.hpp>
#include <string>
#include <vector>

#include <hoplite/passes/detail/ir_editor.hpp>
#include <hoplite/passes/reinplace/detail/limits.hpp>
#include <hoplite/passes/reinplace/types.hpp>

namespace hoplite {

namespace detail::reinplacing {

HOPLITE_DECL reinplace_result put_in_place(const ir_index& ir, const ir_editor& editor, const reinplace_params& params,
                                           const search_limits& limits);
HOPLITE_DECL std::vector<reinplace_decision> list_verdicts(const ir_index& ir, const reinplace_params& params,
                                                           const search_limits& limits);
HOPLITE_DECL reinplace_plan list_plan(const ir_index& ir, const reinplace_params& params, const reinplace_host& host,
                                      const search_limits& limits);
HOPLITE_DECL std::string print_analysis(const ir_index& ir, const reinplace_params& params, const plan_request& asked);

template <class G>
reinplace_result reinplace_within(const search_limits& limits, G& g, const op_table& ops,
                                  const reinplace_params& params) {
  return rewrite<reinplace_result>(
      g, ops, [&](const ir_index& ir, const ir_editor& editor) { return put_in_place(ir, editor, params, limits); });
}

}  // namespace detail::reinplacing

/// Leaves a plain mutating graph with explicit clones, no functional wrappers and no dead nodes. Writes that the graph
/// has already stay in order. The result's ids are those of the rewritten graph. On an error `g` is unchanged.
template <class G>
reinplace_result reinplace(G& g, const op_table& ops, const reinplace_params& params = {}) {
  return detail::reinplacing::reinplace_within(detail::reinplacing::default_limits, g, ops, params);
}

/// Which live candidates may reuse their operand's memory, and why the others may not, for a host that keeps its graph
/// as it is. The verdicts hold for the written order, so `params.reorder` is ignored. Needs no roles but `getitem`.
template <class G>
std::vector<reinplace_decision> decide_reinplace(const G& g, const op_table& ops, const reinplace_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> host{g, ops};
    return detail::reinplacing::list_verdicts(ir_index{host, ops}, params, detail::reinplacing::default_limits);
  } else {
    return {};
  }
}

/// The whole pass, for a host that rewrites by itself: a verdict on every candidate, dead ones too, and the order in
/// which to run the nodes, which is the written one if `params.reorder` is off. Needs no roles but `getitem`.
template <class G>
reinplace_plan decide_reinplace(const G& g, const op_table& ops, const reinplace_params& params,
                                const reinplace_host& host) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> traits{g, ops};
    return detail::reinplacing::list_plan(ir_index{traits, ops}, params, host, detail::reinplacing::default_limits);
  } else {
    return {};
  }
}

/// What `reinplace` would do and why, for people to read: where each value lives, who reads it, and each verdict with
/// the invariant behind it. The wording is not a stored format, and may change.
template <class G>
std::string print_reinplace_analysis(const G& g, const op_table& ops, const reinplace_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> host{g, ops};
    return detail::reinplacing::print_analysis(
        ir_index{host, ops}, params,
        {true, detail::has_move_before<G>, detail::has_clone_subgraph<G>, detail::reinplacing::default_limits});
  } else {
    return {};
  }
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/reinplace/detail/reinplace_impl.hpp>
#endif
