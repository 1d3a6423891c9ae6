// Defines what passes/reinplace.hpp and its visitor only declare: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/detail/emit/emitter.hpp>
#include <hoplite/passes/reinplace/detail/host_plan.hpp>
#include <hoplite/passes/reinplace/detail/printer.hpp>
#include <hoplite/passes/reinplace/detail/reports.hpp>
#include <hoplite/passes/reinplace/visitor.hpp>

namespace hoplite {
namespace detail::reinplacing {

HOPLITE_DECL reinplace_result put_in_place(const ir_index& ir, const ir_editor& editor, const reinplace_params& params,
                                           const search_limits& limits) {
  const plan_request asked{true, static_cast<bool>(editor.move_before), static_cast<bool>(editor.clone_subgraph),
                           limits};
  edit_plan edits(ir);
  std::deque<reinplace_result> reports;  // by plan, as are the rewrites; with planned ids
  std::vector<bool> scratch;
  auto emit = [&](const body_state& state, std::span<const node_id> order) {
    edits.rewrites.push_back(emitter(state, edits, asked.moves_nodes).run(order, reports.emplace_back(), scratch));
  };
  std::vector<std::size_t> chosen;
  for (const plan_id each : planner(edits, params, asked, emit).run()) chosen.push_back(each.index);

  reinplace_result result;
  auto applied = chosen.begin();
  plan_applier(editor, edits).run(chosen, [&](const auto& actual) {
    reinplace_result& report = reports[*applied++];
    for_each_node(report, [&](node_id& node) { node = actual(node); });
    merge_reports(result, std::move(report));
  });
  return result;
}

HOPLITE_DECL std::string print_analysis(const ir_index& ir, const reinplace_params& params, const plan_request& asked) {
  edit_plan edits(ir);
  std::vector<std::string> pages;  // by plan
  auto print = [&](const body_state& state, std::span<const node_id> order) {
    pages.push_back(analysis_printer(state).run(plan_id(pages.size()), order));
  };
  std::string text;
  for (const plan_id each : planner(edits, params, asked, print).run()) text += pages[each.index];
  return text;
}

/// Listens to a planner, and keeps each plan's verdicts.
class verdict_lists {
 public:
  void operator()(const body_state& state, std::span<const node_id> /*order*/) {
    lists_.push_back(list_decisions(state, state.facts.ir.nodes(state.body)));
  }

  std::vector<reinplace_decision> of(const std::vector<plan_id>& plans) const {
    std::vector<reinplace_decision> all;
    for (const plan_id each : plans) all.insert(all.end(), lists_[each.index].begin(), lists_[each.index].end());
    return all;
  }

 private:
  std::vector<std::vector<reinplace_decision>> lists_;
};

/// Verdicts for the written order are final as soon as their call is reached, so nothing is planned again. Their users
/// may take a carry that is in place to hold its own result.
inline plan_request in_one_sweep(search_limits limits) {
  limits.replanned_nodes = 0;
  return {.limits = limits, .exchanges_carries = false};
}

HOPLITE_DECL std::vector<reinplace_decision> list_verdicts(const ir_index& ir, const reinplace_params& params,
                                                           const search_limits& limits) {
  edit_plan edits(ir);
  verdict_lists verdicts;
  return verdicts.of(planner(edits, params, in_one_sweep(limits), verdicts).run());
}

HOPLITE_DECL reinplace_plan list_plan(const ir_index& ir, const reinplace_params& params, const reinplace_host& host,
                                      const search_limits& limits) {
  return plan_for_host(ir, params, host, limits);
}

struct eligibility_search {
  eligibility_search(const ir_index& ir, const reinplace_params& params)
      : edits(ir),
        plans(edits, params, in_one_sweep(default_limits), verdicts),
        top(plans, ir.entry(), plans.top_request()) {}

  /// Nothing is reordered, so a call is decided as soon as it is offered.
  void require_decided(node_id call) const {
    const ir_index& ir = edits.ir();
    const std::span<const node_id> values = ir.values(ir.entry());
    if (call.index >= ir.node_limit() || ir.position(call) >= values.size() || values[ir.position(call)] != call)
      fail(ir.name(call), " is not in the top graph: `decisions()` lists the verdicts in subgraphs");
    if (!top.state.order.has_offered(call))
      fail("there is no verdict yet: the search has not finished ", ir.name(call));
  }

  edit_plan edits;
  verdict_lists verdicts;
  planner plans;
  planner::draft top;
  plan_id finished{};
};

}  // namespace detail::reinplacing

HOPLITE_DECL eligibility_visitor::eligibility_visitor(const ir_index& ir, const reinplace_params& params)
    : search_(std::make_shared<detail::reinplacing::eligibility_search>(ir, params)) {}

HOPLITE_DECL void eligibility_visitor::finish_vertex(node_id node, const dataflow_graph& g) const {
  if (&g.ir() != &search_->edits.ir()) fail("the visitor was made for another graph's index");
  if (g.body() == g.ir().entry()) search_->top.state.order.run_through(node, search_->top.decider);
}

HOPLITE_DECL std::vector<reinplace_decision> eligibility_visitor::decisions(node_id call) const {
  search_->require_decided(call);
  return list_decisions(search_->top.state, {&call, 1});
}

HOPLITE_DECL std::vector<reinplace_decision> eligibility_visitor::decisions() const {
  const ir_index& ir = search_->edits.ir();
  if (!ir.nodes(ir.entry()).empty()) search_->require_decided(ir.nodes(ir.entry()).back());
  if (!search_->finished) search_->finished = search_->plans.finish(search_->top);
  return search_->verdicts.of(search_->plans.used_by(search_->finished));
}

}  // namespace hoplite
