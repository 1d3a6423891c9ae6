// What the planner is told about the host, and what it hands back.
#pragma once

#include <hoplite/passes/reinplace/detail/limits.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/support/large_vector.hpp>
#include <iterator>
#include <string>
#include <vector>

namespace hoplite::detail::reinplacing {

enum class product : std::uint8_t { rewrite, verdicts, analysis };

struct plan_request {
  product wanted = product::verdicts;
  bool moves_nodes = false;  ///< the host can
  bool clones_subgraphs = false;
  search_limits limits{};
};

/// Only the part for the wanted product is filled.
struct graph_plan {
  std::vector<std::size_t> chosen;         ///< the rewrites that the graph ends up using
  large_vector<reinplace_result> reports;  ///< one for each of those, with planned ids
  std::vector<reinplace_decision> decisions;
  std::string analysis;
};

/// Calls `visit` on a reference to every node id in the report.
template <class Visit>
void for_each_node(reinplace_result& report, Visit visit) {
  for (kept_copy& each : report.kept_copies) {
    visit(each.node);
    visit(each.read);
  }
  for (lowered_call& each : report.calls) visit(each.node);
  for (ordering_edge& each : report.order) {
    visit(each.before);
    visit(each.after);
  }
  for (node_id& each : report.in_place) visit(each);
}

inline void merge_reports(reinplace_result& to, reinplace_result&& more) {
  const auto join = [](auto& all, auto& part) {
    if (all.empty()) return all.swap(part);
    all.insert(all.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
  };
  join(to.kept_copies, more.kept_copies);
  join(to.calls, more.calls);
  join(to.order, more.order);
  join(to.in_place, more.in_place);
}

}  // namespace hoplite::detail::reinplacing
