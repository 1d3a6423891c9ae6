// Plans a graph, and has the checker run the plan at several sizes.
#pragma once

#include <hoplite/passes/plan_memory.hpp>
#include <hoplite/text/module.hpp>

#include "passes/plan_memory/plan_checker.hpp"

namespace plan_checker {

using symbol_ranges = std::map<std::string, interval>;

inline symbol_ranges symbols_of(const graph& g, const memory_plan& plan) {
  symbol_ranges found;
  const auto note = [&](const sym& number) {
    for_each_symbol(number, [&](std::string_view name, interval range) { found.emplace(name, range); });
  };
  for (const planned_buffer& each : plan.buffers) {
    if (each.placement != buffer_placement::arena) continue;
    const tensor_type& type = g.type(each.value).tensor();
    std::for_each(type.sizes.begin(), type.sizes.end(), note);
    std::for_each(type.strides.begin(), type.strides.end(), note);
    note(each.bytes);
  }
  return found;
}

/// The low ends of the ranges, their high ends up to 10,000, and then points of any magnitude in between.
inline std::vector<shape_env> sample_sizes(const symbol_ranges& symbols, std::size_t count) {
  std::vector<shape_env> all(symbols.empty() ? 1 : count);
  std::mt19937 random;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const auto& [name, range] : symbols) {
      const std::int64_t low = std::clamp<std::int64_t>(0, range.low, range.high);
      const std::int64_t high = std::clamp<std::int64_t>(10'000, range.low, range.high);
      const std::int64_t reach = (high - low) >> random() % 10;
      all[i].set_hint(sym::symbol(name, range), i == 0   ? low
                                                : i == 1 ? high
                                                         : low + static_cast<std::int64_t>(random()) % (reach + 1));
    }
  }
  return all;
}

struct checked_plan : memory_plan {
  /// At the plan's hint, over all devices.
  std::int64_t bytes = 0;
  std::int64_t bound = 0;
  std::int64_t live_peak = 0;  ///< as the checker saw it, at the last sample
};

/// Fails if the plan is wrong.
inline checked_plan plan_and_check(const graph& g, const op_table& ops, const memory_params& params,
                                   std::size_t samples = 4) {
  checked_plan plan{plan_memory(g, ops, params)};
  for (const shape_env& sizes : sample_sizes(symbols_of(g, plan), samples)) {
    const memory_layout layout = lay_out(plan, sizes);
    const subject checked{g, ops, params, plan, layout, sizes};
    plan.live_peak = host(checked).check();
  }
  for (const arena_size& each : lay_out(plan, plan.hint).arenas) plan.bytes += each.bytes, plan.bound += each.bound;
  return plan;
}

inline graph in_order(graph g, const memory_plan& plan) {
  for (const node_id node : plan.order) g.move_before(node, {});
  return g;
}

}  // namespace plan_checker
