// The peak memory of a round trip, and the shapes that force it to cost more than its program.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/analysis/detail/live_nodes.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "passes/audit.hpp"

namespace hoplite_test {

/// The most by which the peak of `after` is higher, with all symbols small and with all large.
inline std::int64_t peak_beyond(const hoplite::graph& before, const hoplite::graph& after,
                                const hoplite::op_table& ops) {
  const hoplite::sym peak_before = hoplite::cost_of(before, ops).symbolic_peak_bytes;
  const hoplite::sym peak_after = hoplite::cost_of(after, ops).symbolic_peak_bytes;
  std::int64_t most = 0;
  for (const std::int64_t size : {3, 64}) {
    const auto each_symbol = [&](std::string_view) { return size; };
    const std::optional<std::int64_t> old_peak = hoplite::evaluate(peak_before, each_symbol);
    const std::optional<std::int64_t> new_peak = hoplite::evaluate(peak_after, each_symbol);
    if (old_peak && new_peak) most = std::max(most, *new_peak - *old_peak);
  }
  return most;
}

inline bool has_wrapper(const hoplite::graph& g, const hoplite::op_table& ops) {
  using hoplite::role;
  return !calls_that(g, ops, [](const hoplite::op_info& op, hoplite::argument_span) {
            return op.role == role::functional_v1 || op.role == role::functional_v2 ||
                   op.role == role::kernel_functional;
          }).empty();
}

/// Each wrapper as the copies and the call that it stands for, and nothing in place that was not. `cost_of` then sees
/// the gaps and the offset that those copies keep, and the call's results beside them.
inline hoplite::graph with_wrappers_spelled_out(hoplite::graph g, const hoplite::op_table& ops,
                                                const hoplite::input_facts& inputs) {
  const auto declines = [](const hoplite::reinplace_candidate&) { return false; };
  hoplite::reinplace(g, ops, {.inputs = inputs, .reorder = false, .policy = declines, .lower_peak = false});
  return g;
}

/// Whether a node that is not dead addresses a storage outside the tensor that it was made for.
inline bool looks_outside_a_tensor(const hoplite::graph& g, const hoplite::op_table& ops) {
  hoplite::ir_traits<hoplite::graph> ir{g, ops};
  const hoplite::ir_index index{ir, ops};
  const hoplite::detail::alias_analysis aliases(index, {});
  const hoplite::detail::live_nodes is_live(aliases);
  bool found = false;
  for (const hoplite::body_id body : index.bodies()) {
    for (const hoplite::node_id node : index.nodes(body))
      aliases.for_each_overreached(node, [&](hoplite::node_id) { found = found || is_live[node]; });
  }
  return found;
}

/// How many copies loops are handed, whole or as views.
inline std::size_t copies_for_loops(const hoplite::graph& g, const hoplite::op_table& ops) {
  using hoplite::role;
  std::set<hoplite::node_id> copies;
  const auto note_copy = [&](hoplite::node_id value) {
    for (; !g.is_input(value); value = g.arguments(value)[0].node()) {
      const hoplite::op_info& op = ops[g.op(value)];
      if (op.role == role::clone || op.role == role::copy || op.def.undefined) return void(copies.insert(value));
      const bool is_view = !op.aliases.empty() && op.aliases[0].kind != hoplite::result_alias::fresh;
      if ((!is_view && op.role != role::getitem) || !g.arguments(value)[0].is_value()) break;
    }
  };
  const auto repeats = [](const hoplite::subgraph_def& each) {
    return each.runs == hoplite::runs::repeatedly || each.runs == hoplite::runs::per_element;
  };
  const auto is_loop = [&](const hoplite::op_info& op, hoplite::argument_span) {
    return std::any_of(op.def.subgraphs.begin(), op.def.subgraphs.end(), repeats);
  };
  for (const hoplite::node_id loop : calls_that(g, ops, is_loop)) hoplite::for_each_value(g.arguments(loop), note_copy);
  return copies.size();
}

}  // namespace hoplite_test
