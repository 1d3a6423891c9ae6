// Gives each intermediate buffer of a graph an offset in one arena for each device: see docs/memory.md.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/plan_memory/types.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::planning {
HOPLITE_DECL memory_plan plan(const ir_index& ir, const memory_params& params);
}

/// The plan holds for all values of the symbols. The graph is left as it is: run its nodes in the plan's `order`.
template <class G>
memory_plan plan_memory(const G& g, const op_table& ops, const memory_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> ir{g, ops};
    const ir_index index{ir, ops};
    return detail::planning::plan(index, params);
  } else {
    return {};
  }
}

/// The offsets for one call, in time linear in the plan. Fails if a symbol has no value, or the sizes overflow.
HOPLITE_DECL memory_layout lay_out(const memory_plan& plan, const shape_env& sizes = {});

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/plan_memory/detail/plan_memory_impl.hpp>
#endif
