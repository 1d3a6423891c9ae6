// When an operator copies the results that it stacks.
#pragma once

#include <algorithm>

#include <hoplite/ops/subgraph_layout.hpp>

namespace hoplite::detail {

/// Whether the operator may keep each run's results as they are and stack them only after the last run, so that a later
/// run's write would change them. Only one that returns its last carry, or accumulates, stores each row at once.
inline bool holds_results(const subgraph_def& layout) {
  const auto has = [](const auto& slots, slot_kind kind) {
    return std::any_of(slots.begin(), slots.end(), [&](const slot& each) { return each.kind == kind; });
  };
  const bool stores_at_once = has(layout.results, slot_kind::carry) || has(layout.inputs, slot_kind::accumulated);
  return has(layout.results, slot_kind::stacked_carry) || (has(layout.results, slot_kind::stacked) && !stores_at_once);
}

}  // namespace hoplite::detail
