// A plan that puts every candidate in place without asking an invariant, to show that the plan check can fail.
#pragma once

#include <hoplite/passes/reinplace/detail/commit.hpp>
#include <hoplite/passes/reinplace/detail/fact_finder.hpp>
#include <hoplite/passes/reinplace/detail/lineages.hpp>
#include <hoplite/passes/reinplace/detail/plan_check.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite_test {

/// For a graph without subgraphs. It takes the candidates that save a copy, and those that change the dtype.
inline void check_reckless_plan(const hoplite::module& m) {
  using namespace hoplite;
  using namespace detail::reinplacing;
  ir_traits<graph> host{m.graph, m.ops};
  const ir_index ir{host, m.ops};
  const reinplace_params params{.reuse_buffers = true};
  const body_request request;
  const detail::alias_analysis aliases(ir, {});
  detail::edit_plan plan(ir);
  graph_facts facts(aliases, {}, {.adds_nodes = true});
  candidate_finder finder(facts, plan, params);
  fact_finder(facts, finder, ir.entry()).run();
  trace_lineages(facts, ir.entry());

  body_state state(facts, params, ir.entry(), request);
  committer reckless(state, plan);
  reckless.place_inputs();
  for (const node_id node : ir.nodes(ir.entry())) {
    decision made{node, facts.candidates_of(node)};
    for (const candidate& each : made.candidates) {
      const bool changes_dtype = facts.layout(each.result)->dtype != facts.layout(each.base)->dtype;
      made.verdicts.push_back({each.saves_copy || changes_dtype ? outcome::in_place : outcome::pure});
    }
    reckless.commit(made);
  }
  plan_check(state).run(ir.nodes(ir.entry()));
}

}  // namespace hoplite_test
