// Makes a graph pure.
#pragma once

#include <hoplite/support/linkage.hpp>
#include <numeric>
#include <vector>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/functionalize/types.hpp>

namespace hoplite {

namespace detail::functionalizing {
/// Adds a rewrite for each body that writes. The ids in the result are those of nodes that stay.
HOPLITE_DECL functionalize_result plan_functionalize(edit_plan& plan, const functionalize_params& params);
}  // namespace detail::functionalizing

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
    detail::plan_applier<G>(g, host, plan).run(all, [](const auto&) {});
  }
  return result;
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/functionalize/detail/functionalize_impl.hpp>
#endif
