// Defines what text/printer.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/text/detail/print/graph_printer.hpp>
#include <hoplite/text/printer.hpp>
#include <vector>

namespace hoplite {

HOPLITE_DECL std::string print_graph(const module& m) { return detail::text::graph_printer(m).print(); }

HOPLITE_DECL void name_nodes(module& m) {
  graph& g = m.graph;
  detail::text::body_names names(m);
  std::vector<bool> seen(g.body_limit());
  for (std::vector<body_id> pending{graph::entry()}; !pending.empty();) {
    const body_id body = pending.back();
    pending.pop_back();
    names.choose(body);
    const auto rename = [&](node_id node) {
      if (g.name(node) != names.of(node)) g.set_name(node, names.of(node));
    };
    for (const node_id input : g.inputs(body)) rename(input);
    for (const node_id node : g.nodes(body)) {
      rename(node);
      if (names.callees().empty() || !m.ops[g.op(node)].takes_code) continue;
      arena scratch;
      g.set_call(node, g.op(node), map_leaves(scratch, g.arguments(node), [&](const argument& leaf) {
                   if (!leaf.is(argument_kind::subgraph)) return leaf;
                   return argument::of(leaf.body(), scratch.copy(names.label_of(leaf).name).data());
                 }));
    }
    for (const auto& [callee, name] : names.callees()) {
      if (seen[callee.index]) continue;
      seen[callee.index] = true;
      if (g.name(callee) != name) g.set_name(callee, name);
      pending.push_back(callee);
    }
  }
}

}  // namespace hoplite
