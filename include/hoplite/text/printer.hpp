// Prints a module as Python that `read_graph` reads back: see docs/text-format.md.
#pragma once

#include <string>
#include <vector>

#include <hoplite/text/detail/graph_printer.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite {

/// Nodes that lack a name, or whose name is taken or is not Python, are printed as `name_nodes` would name them.
inline std::string print_graph(const module& m) { return detail::text::graph_printer(m).print(); }

/// Gives each node, subgraph and reference to a subgraph the name that it has in the text.
/// The names depend on program order and on the names already given, never on ids.
inline void name_nodes(module& m) {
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
