// Tells a lazy conjugate or negation, which its type doesn't show, by the views that lead to it.
#pragma once

#include <unordered_map>

#include <hoplite/ops/op_info.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/small_vector.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite::detail {

/// It remembers long chains of views, so it must not outlive an edit of the graph.
class view_chains {
 public:
  /// `call_of(node)` gives an operator, null for an input, and its arguments. The top graph's inputs are not lazy.
  ///   t = _conj(c); r = select(t, 0, 1)    r is lazy; after a second _conj, or real(t), it may not be
  template <class CallOf>
  truth is_lazy(node_id value, dtype element, bool in_subgraph, CallOf&& call_of) {
    const chain found = chain_to(value, in_subgraph, call_of);
    if (!is_complex(element)) return found.transforms == 0 ? truth::no : truth::maybe;
    if (found.origin_hidden || found.transforms > 1 || (found.transforms == 1 && !found.only_views))
      return truth::maybe;
    return to_truth(found.transforms == 1);
  }

 private:
  struct chain {
    std::size_t transforms = 0;
    bool only_views = true;
    bool origin_hidden = false;
  };
  struct step {
    node_id view;
    bool transforms;
    bool is_view;
  };

  static constexpr std::size_t longest_forgotten = 16;

  template <class CallOf>
  chain chain_to(node_id value, bool in_subgraph, CallOf& call_of) {
    chain found;
    small_vector<step, longest_forgotten> steps;
    for (;;) {
      if (const auto known = known_.find(value.index); known != known_.end()) {
        found = known->second;
        break;
      }
      const auto [op, arguments] = call_of(value);
      found.origin_hidden = op == nullptr ? in_subgraph : op->takes_code || op->def.opaque;
      if (op == nullptr || found.origin_hidden || op->aliases.empty()) break;
      const result_alias alias = op->role == role::getitem ? result_alias{result_alias::view, 0} : op->aliases[0];
      if (alias.kind == result_alias::fresh || !arguments[alias.parameter].is_value()) break;
      steps.push_back({value, op->def.transforms, alias.kind != result_alias::maybe});
      value = arguments[alias.parameter].node();
    }
    for (auto each = steps.rbegin(); each != steps.rend(); ++each) {
      found.transforms += each->transforms ? 1U : 0U;
      found.only_views = found.only_views && each->is_view;
      if (steps.size() > longest_forgotten) known_.emplace(each->view.index, found);
    }
    return found;
  }

  std::unordered_map<std::uint32_t, chain> known_;
};

}  // namespace hoplite::detail
