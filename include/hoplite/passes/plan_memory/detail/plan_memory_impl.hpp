// Defines what passes/plan_memory.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/plan_memory.hpp>
#include <hoplite/passes/plan_memory/detail/scheduler.hpp>
#include <hoplite/passes/plan_memory/detail/stackings.hpp>
#include <hoplite/passes/plan_memory/detail/timeline.hpp>

namespace hoplite {
namespace detail::planning {

inline bool can_lay_out(const memory_plan& plan, const shape_env& sizes) {
  return std::all_of(plan.parts.begin(), plan.parts.end(),
                     [&](const arena_plan& part) { return boxes_at(plan, part, sizes).has_value(); });
}

[[noreturn]] inline void fail_to_lay_out(const memory_plan& plan, const shape_env& sizes) {
  for (const planned_buffer& each : plan.buffers) {
    if (each.placement != buffer_placement::arena || sizes.hint(each.bytes)) continue;
    for_each_symbol(each.bytes, [&](std::string_view name, interval range) {
      if (!sizes.hint(sym::symbol(name, range))) fail("the arena's size depends on ", name, ", which has no value");
    });
    fail("the size ", each.bytes, " overflows 64 bits, or divides by zero");
  }
  fail("the sizes overflow: an arena's buffers add up to 2^62 bytes or more");
}

/// Samples at which sizes overflow are dropped. The host's own hints must be valid.
inline std::vector<shape_env> usable_hints(const graph_facts& facts, const memory_plan& plan) {
  const std::vector<shape_env> all = all_hints(facts.symbols, facts.params);
  std::vector<shape_env> usable;
  for (std::size_t h = 0; h < all.size(); ++h) {
    if (can_lay_out(plan, all[h])) {
      usable.push_back(all[h]);
    } else if (h < facts.params.hints.size() || (usable.empty() && h + 1 == all.size())) {
      fail_to_lay_out(plan, all[h]);
    }
  }
  return usable;
}

inline node_orders lower_peaks(const graph_facts& facts, const memory_plan& plan, node_orders orders) {
  const memory_layout layout = lay_out(plan, plan.hint);
  std::vector<std::int64_t> bytes(facts.ir.node_limit());
  // So that the sum over all devices can't overflow.
  const auto most = static_cast<std::int64_t>(packing::most_bytes / (plan.buffers.size() + 1));
  for (std::size_t i = 0; i < plan.buffers.size(); ++i)
    bytes[plan.buffers[i].value.index] = std::clamp<std::int64_t>(layout.sizes[i], 0, most);
  std::vector<std::vector<ordering_edge>> edges(facts.ir.body_limit());
  for (const ordering_edge& edge : facts.params.edges) {
    const body_id body = facts.memory.body_of(edge.before);
    if (facts.memory.body_of(edge.after) != body)
      fail("an ordering edge joins ", facts.ir.name(edge.before), " and ", facts.ir.name(edge.after),
           ", which are in different bodies");
    edges[body.index].push_back(edge);
  }
  packing::step_budget budget{facts.params.budget};
  const bool has_opaque_calls = facts.has_opaque_calls();
  for (const body_id body : facts.ir.bodies()) {
    const task_graph tasks = task_graph_builder(facts, body, has_opaque_calls).run(bytes, edges[body.index]);
    const std::vector<std::size_t> order = scheduler(tasks, budget).run();
    for (std::size_t i = 0; i < order.size(); ++i) orders[body.index][i] = facts.ir.nodes(body)[order[i]];
  }
  return orders;
}

/// Whether no arena's bound or size is higher at any hint. The scheduler only estimates, so this decides.
inline bool is_no_worse(const memory_plan& next, const memory_plan& old, std::span<const shape_env> hints) {
  return std::all_of(hints.begin(), hints.end(), [&](const shape_env& sizes) {
    if (!can_lay_out(next, sizes)) return false;
    const std::vector<arena_size> now = lay_out(next, sizes).arenas;
    const std::vector<arena_size> was = lay_out(old, sizes).arenas;
    const bool is_first = &sizes == hints.data();
    return std::equal(now.begin(), now.end(), was.begin(), was.end(), [&](const arena_size& a, const arena_size& b) {
      return a.bound <= b.bound && (!is_first || a.bytes <= b.bytes);
    });
  });
}

HOPLITE_DECL memory_plan plan(const ir_index& ir, const memory_params& params) {
  if (params.alignment < 1 || params.alignment > packing::most_bytes)
    fail("the alignment must be at least 1 and below 2^62, not ", params.alignment);
  if (params.budget < 0) fail("the budget is negative: ", params.budget);
  const graph_facts facts(ir, params);
  node_orders orders(ir.body_limit());
  for (const body_id body : ir.bodies()) orders[body.index].assign(ir.nodes(body).begin(), ir.nodes(body).end());
  memory_plan as_written = timeline(facts, orders).run();
  const std::vector<shape_env> hints = usable_hints(facts, as_written);
  as_written.hint = hints[0];
  add_stackings(as_written, hints, params);
  if (!params.reorder) return as_written;

  const node_orders better = lower_peaks(facts, as_written, orders);
  if (better == orders) return as_written;
  memory_plan reordered = timeline(facts, better).run();
  reordered.hint = hints[0];
  add_stackings(reordered, hints, params);
  return std::move(is_no_worse(reordered, as_written, hints) ? reordered : as_written);
}

}  // namespace detail::planning

HOPLITE_DECL memory_layout lay_out(const memory_plan& plan, const shape_env& sizes) {
  using namespace detail::planning;
  memory_layout layout{{}, offsets(plan.buffers.size(), -1), offsets(plan.buffers.size(), -1)};
  for (const arena_plan& part : plan.parts) {
    const std::optional<std::vector<box>> boxes = boxes_at(plan, part, sizes);
    if (!boxes) fail_to_lay_out(plan, sizes);
    const offsets at = lowest_offsets(part, *boxes);
    layout.arenas.push_back({part.device, height_of(*boxes, at), peak_of(*boxes)});
    for (std::size_t b = 0; b < at.size(); ++b) {
      for (const std::size_t i : part.blocks[b]) {
        layout.offsets[i] = at[b];
        layout.sizes[i] = (*boxes)[b].size / plan.buffers[i].slots;
      }
    }
  }
  return layout;
}

}  // namespace hoplite
