// Defines what passes/functionalize.hpp only declares: see support/linkage.hpp.
#pragma once

#include <numeric>

#include <hoplite/passes/detail/apply_plan.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/functionalize/detail/body_rewriter.hpp>

namespace hoplite::detail::functionalizing {

/// Adds a rewrite for each body that writes. The ids in the result are those of nodes that stay.
inline functionalize_result plan_functionalize(edit_plan& plan, const functionalize_params& params) {
  const alias_analysis aliases(plan.ir(), params.inputs);
  const hidden_layouts hidden(aliases);
  const exposed_storages is_exposed(aliases, params.inputs);
  graph_context graph{aliases, plan, params.form};
  const std::vector<bool> is_called_in_flight = bodies_called_in_flight(aliases);
  functionalize_result total;
  std::vector<bool> scratch;
  for (const body_id body : plan.ir().bodies()) {
    if (aliases[body].writes.empty() && !aliases[body].allocates_out) continue;
    storage_choice choice(aliases, hidden, body);
    const in_flight flights(aliases, body);
    flight_pins(aliases, body, flights, choice).run(is_called_in_flight[body.index]);
    // Some obstacles only show while rewriting. A round pins all that it meets, so there are seldom more than two.
    for (;;) {
      const std::size_t pins = choice.pin_count();
      functionalize_visitor visitor(graph, body, choice, flights);
      visit_in_program_order(dataflow_graph(plan.ir(), body), visitor);
      choice.pin_exposed(is_exposed);
      if (choice.pin_count() != pins) continue;
      const functionalize_result& result = visitor.result();
      if (result.rewritten > 0) plan.rewrites.push_back(visitor.finish(scratch));
      total.rewritten += result.rewritten;
      total.kept_writes.insert(total.kept_writes.end(), result.kept_writes.begin(), result.kept_writes.end());
      break;
    }
  }
  return total;
}

HOPLITE_DECL functionalize_result make_pure(const ir_index& ir, const ir_editor& editor,
                                            const functionalize_params& params) {
  edit_plan plan(ir);
  functionalize_result result = plan_functionalize(plan, params);
  std::vector<std::size_t> all(plan.rewrites.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  plan_applier(editor, plan).run(all, [](const auto&) {});
  return result;
}

}  // namespace hoplite::detail::functionalizing
