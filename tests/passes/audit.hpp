// What a graph still does, read off its nodes, to hold a pass's report to.
#pragma once

#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/ir_index.hpp>

namespace hoplite_test {

/// The calls, in any body that can run, that `picks(op, arguments)`.
template <class Picks>
std::vector<hoplite::node_id> calls_that(const hoplite::graph& g, const hoplite::op_table& ops, Picks picks) {
  hoplite::ir_traits<hoplite::graph> ir{g, ops};
  const hoplite::ir_index index{ir, ops};
  std::vector<hoplite::node_id> found;
  for (const hoplite::body_id body : index.bodies()) {
    for (const hoplite::node_id node : g.nodes(body)) {
      if (picks(ops[g.op(node)], g.arguments(node))) found.push_back(node);
    }
  }
  return found;
}

/// Less the copy-backs, which a pure graph may have.
inline std::vector<hoplite::node_id> writing_calls(const hoplite::graph& g, const hoplite::op_table& ops) {
  using hoplite::role;
  return calls_that(g, ops, [&](const hoplite::op_info& op, hoplite::argument_span arguments) {
    if (op.role == role::copy_into && arguments[0].is_value()) {
      const hoplite::node_id target = arguments[0].node();
      return !g.is_input(target) && ops[g.op(target)].role != role::attribute;
    }
    for (std::size_t i = 0; i < op.parameters.size(); ++i) {
      if (op.writes(arguments, i)) return true;
    }
    return false;
  });
}

/// Clones, functional wrappers, and calls that copy an operand to update it.
inline std::vector<hoplite::node_id> copying_calls(const hoplite::graph& g, const hoplite::op_table& ops) {
  using hoplite::role;
  return calls_that(g, ops, [](const hoplite::op_info& op, hoplite::argument_span) {
    return op.def.copies_base || !op.def.scatter_of.empty() || op.role == role::clone ||
           op.role == role::functional_v1 || op.role == role::functional_v2 || op.role == role::kernel_functional;
  });
}

}  // namespace hoplite_test
