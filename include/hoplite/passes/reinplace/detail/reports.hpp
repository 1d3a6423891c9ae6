// Turns the reports of single plans into the result of the pass.
#pragma once

#include <hoplite/passes/reinplace/types.hpp>
#include <iterator>
#include <vector>

namespace hoplite::detail::reinplacing {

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

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& part) {
  if (all.empty()) return all.swap(part);
  all.insert(all.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
}

inline void merge_reports(reinplace_result& to, reinplace_result&& more) {
  move_to_end(to.kept_copies, more.kept_copies);
  move_to_end(to.calls, more.calls);
  move_to_end(to.order, more.order);
  move_to_end(to.in_place, more.in_place);
}

}  // namespace hoplite::detail::reinplacing
