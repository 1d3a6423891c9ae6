// Makes a graph pure.
#pragma once

#include <numeric>
#include <vector>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/detail/functionalize/body_rewriter.hpp>
#include <hoplite/passes/functionalize_types.hpp>

namespace hoplite {

/// Replaces each write, in subgraphs too, by a pure call that returns the new value. An input that changed gets one
/// copy-back at the end of its graph, and outputs alias what they aliased before. On an error `g` is unchanged.
template <class G>
functionalize_result functionalize(G& g, const op_table& ops, const functionalize_params& params = {}) {
  functionalize_result result;
  if constexpr (detail::require_rewritable<G>()) {
    ir_traits<G> host{g, ops};
    const ir_index index{host, ops};
    detail::edit_plan plan(index);
    result = detail::functionalizing::plan_functionalize(plan, params);

    std::vector<std::size_t> all(plan.rewrites.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    detail::plan_applier<G>(g, host, plan).run(all, [](std::size_t, const auto&) {});
  }
  return result;
}

}  // namespace hoplite
