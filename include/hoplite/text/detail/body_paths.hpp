// Names each subgraph by the classes that lead to it.
#pragma once

#include <string>
#include <vector>

#include <hoplite/ir/graph.hpp>

namespace hoplite::detail::text {

struct body_path {
  std::string path{};             ///< as in `loop_body.true_graph_0`; empty for the top graph
  std::vector<body_id> nested{};  ///< the subgraphs that it is the first to call
};

/// By body.
inline std::vector<body_path> body_paths(const graph& g) {
  std::vector<body_path> found(g.body_limit());
  std::vector<bool> seen(g.body_limit());
  seen[graph::entry().index] = true;
  for (std::vector<body_id> pending{graph::entry()}; !pending.empty();) {
    const body_id body = pending.back();
    pending.pop_back();
    body_path& caller = found[body.index];
    for (const node_id node : g.nodes(body)) {
      for_each_leaf(g.arguments(node), [&](const argument& leaf) {
        if (!leaf.is(argument_kind::subgraph) || seen[leaf.body().index]) return;
        seen[leaf.body().index] = true;
        found[leaf.body().index].path = concat(caller.path, caller.path.empty() ? "" : ".", g.name(leaf.body()));
        caller.nested.push_back(leaf.body());
        pending.push_back(leaf.body());
      });
    }
  }
  return found;
}

}  // namespace hoplite::detail::text
