// The peak memory of a round trip, and the shapes that force it to cost more than its program.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include <hoplite/analysis/cost.hpp>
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

inline bool is_wrapper(const hoplite::op_info& op) {
  using hoplite::role;
  return op.role == role::functional_v1 || op.role == role::functional_v2 || op.role == role::kernel_functional;
}

inline bool has_wrapper(const hoplite::graph& g, const hoplite::op_table& ops) {
  return !calls_that(g, ops, [](const hoplite::op_info& op, hoplite::argument_span) { return is_wrapper(op); }).empty();
}

/// Each wrapper as the copies and the call that it stands for, and nothing in place that was not. `cost_of` then sees
/// the gaps and the offset that those copies keep, and the call's results beside them.
inline hoplite::graph with_wrappers_spelled_out(hoplite::graph g, const hoplite::op_table& ops,
                                                const hoplite::input_facts& inputs) {
  const auto declines = [](const hoplite::reinplace_candidate&) { return false; };
  hoplite::reinplace(g, ops, {.inputs = inputs, .reorder = false, .policy = declines, .lower_peak = false});
  return g;
}

inline bool is_loop(const hoplite::op_info& op) {
  return std::ranges::any_of(op.def.subgraphs, [](const hoplite::subgraph_def& each) {
    return each.runs == hoplite::runs::repeatedly || each.runs == hoplite::runs::per_element;
  });
}

/// Wrapped or not.
inline bool is_loop(const hoplite::graph& g, const hoplite::op_table& ops, hoplite::node_id value) {
  if (g.is_input(value)) return false;
  const hoplite::argument_span given = g.arguments(value);
  return is_loop(ops[!given.empty() && given[0].is(hoplite::argument_kind::op) ? given[0].op() : g.op(value)]);
}

/// The call or input that made the value's memory, or that it is an item of.
inline hoplite::node_id maker_of(const hoplite::graph& g, const hoplite::op_table& ops, hoplite::node_id value) {
  for (; !g.is_input(value); value = g.arguments(value)[0].node()) {
    const hoplite::op_info& op = ops[g.op(value)];
    const bool is_view = !op.aliases.empty() && op.aliases[0].kind != hoplite::result_alias::fresh;
    if ((!is_view && op.role != hoplite::role::getitem) || !g.arguments(value)[0].is_value()) break;
  }
  return value;
}

/// How many copies loops are handed, whole or as views.
inline std::size_t copies_for_loops(const hoplite::graph& g, const hoplite::op_table& ops) {
  using hoplite::role;
  std::set<hoplite::node_id> copies;
  const auto note_copy = [&](hoplite::node_id operand) {
    const hoplite::node_id maker = maker_of(g, ops, operand);
    if (g.is_input(maker)) return;
    const hoplite::op_info& op = ops[g.op(maker)];
    if (op.role == role::clone || op.role == role::copy || op.def.undefined) copies.insert(maker);
  };
  for (const hoplite::node_id loop : calls_that(g, ops, [](const auto&op, auto) { return is_loop(op); }))
    hoplite::for_each_value(g.arguments(loop), note_copy);
  return copies.size();
}

/// Whether an output of the top graph is a loop's result, which with no trip may be what the loop was given.
inline bool returns_a_loop_result(const hoplite::graph& g, const hoplite::op_table& ops) {
  bool found = false;
  hoplite::for_each_value(g.outputs(hoplite::graph::entry()),
                          [&](hoplite::node_id output) { found = found || is_loop(g, ops, maker_of(g, ops, output)); });
  return found;
}

/// The calls that copy their base, in a body that a loop runs or in one that such a body calls.
inline std::size_t copies_on_each_trip(const hoplite::graph& g, const hoplite::op_table& ops,
                                       hoplite::body_id body = hoplite::graph::entry(), bool repeats = false) {
  using hoplite::role;
  std::size_t count = 0;
  for (const hoplite::node_id node : g.nodes(body)) {
    const hoplite::op_info& op = ops[g.op(node)];
    const bool copies = op.role == role::clone || op.role == role::copy || !op.def.scatter_of.empty() ||
                        op.def.copies_base || is_wrapper(op);
    count += repeats && copies ? 1 : 0;
    hoplite::for_each_leaf(g.arguments(node), [&](const hoplite::argument& leaf) {
      if (leaf.is(hoplite::argument_kind::subgraph))
        count += copies_on_each_trip(g, ops, leaf.body(), repeats || is_loop(g, ops, node));
    });
  }
  return count;
}

/// The exceptions of docs/passes.md: a loop is handed a new copy, which either keeps an output apart from an input, or
/// stands for one on each trip.
inline bool is_forced(const hoplite::graph& before, const hoplite::graph& after, const hoplite::op_table& ops) {
  return copies_for_loops(after, ops) > copies_for_loops(before, ops) &&
         (returns_a_loop_result(before, ops) || copies_on_each_trip(after, ops) < copies_on_each_trip(before, ops));
}

}  // namespace hoplite_test
