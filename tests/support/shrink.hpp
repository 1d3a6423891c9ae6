// Cuts a program down to the few nodes that a failure needs.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/ir/ir_index.hpp>

#include "support/random_programs.hpp"

namespace hoplite_test {

/// `still_fails(program)` says whether a smaller program is worth keeping.
template <class Test>
class shrinker {
 public:
  shrinker(program start, Test still_fails) : best_(std::move(start)), still_fails_(still_fails) {}

  program run() {
    for (changed_ = true; changed_;) {
      changed_ = false;
      attempt(!best_.inputs.shared.empty(), [](program& p) { p.inputs.shared.clear(); });
      attempt(!best_.inputs.donated.empty(), [](program& p) { p.inputs.donated.clear(); });
      drop_outputs();
      const hoplite::graph snapshot = best_.graph;
      hoplite::ir_traits<hoplite::graph> ir{snapshot, program_ops()};
      const hoplite::ir_index index{ir, program_ops()};
      for (const hoplite::body_id body : index.bodies()) {
        const std::span<const hoplite::node_id> values = index.values(body);
        for (std::size_t i = values.size(); i-- > index.inputs(body).size();) drop(body, values[i], values.first(i));
      }
    }
    return best_;
  }

 private:
  template <class Edit>
  bool attempt(bool applies, Edit edit) {
    if (!applies) return false;
    program smaller = best_;
    edit(smaller);
    if (!still_fails_(smaller)) return false;
    best_ = std::move(smaller);
    return changed_ = true;
  }

  void drop_outputs() {
    const hoplite::body_id top = hoplite::graph::entry();
    for (std::size_t i = best_.graph.outputs(top).items().size(); i-- > 0;) {
      attempt(true, [&](program& p) {
        std::vector<hoplite::argument> kept(p.graph.outputs(top).items().begin(), p.graph.outputs(top).items().end());
        kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(i));
        p.graph.set_outputs(top, hoplite::argument::tuple(kept));
      });
    }
  }

  /// Erases the node if nothing uses it. Otherwise its users get an earlier value of the same type.
  void drop(hoplite::body_id body, hoplite::node_id node, std::span<const hoplite::node_id> earlier) {
    bool used = false;
    const auto note = [&](hoplite::node_id operand) { used = used || operand == node; };
    for (const hoplite::node_id user : best_.graph.nodes(body)) for_each_value(best_.graph.arguments(user), note);
    for_each_value(best_.graph.outputs(body), note);
    if (attempt(!used, [&](program& p) { p.graph.erase(node); }) || !used) return;
    for (const hoplite::node_id other : earlier) {
      const bool fits = best_.graph.type(node).is_tensor() && best_.graph.type(other) == best_.graph.type(node);
      if (attempt(fits, [&](program& p) { replace(p.graph, body, node, other); })) return;
    }
  }

  static void replace(hoplite::graph& g, hoplite::body_id body, hoplite::node_id old, hoplite::node_id other) {
    hoplite::arena scratch;
    const auto swapped = [&](hoplite::argument_span given) {
      return map_leaves(scratch, given, [&](const hoplite::argument& leaf) { return leaf == old ? other : leaf; });
    };
    for (const hoplite::node_id user : g.nodes(body)) g.set_call(user, g.op(user), swapped(g.arguments(user)));
    g.set_outputs(body, swapped({&g.outputs(body), 1})[0]);
    g.erase(old);
  }

  program best_;
  Test still_fails_;
  bool changed_ = false;
};

}  // namespace hoplite_test
