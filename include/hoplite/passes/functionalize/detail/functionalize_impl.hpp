// Defines what passes/functionalize.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/functionalize/detail/body_rewriter.hpp>

namespace hoplite::detail::functionalizing {

HOPLITE_DECL functionalize_result plan_functionalize(edit_plan& plan, const functionalize_params& params) {
  const alias_analysis aliases(plan.ir(), params.inputs);
  const hidden_layouts hidden(aliases);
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

}  // namespace hoplite::detail::functionalizing
