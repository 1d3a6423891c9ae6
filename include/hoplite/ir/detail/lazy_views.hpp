// Tells a lazy conjugate or negation, which its type doesn't show, by the views that lead to it.
#pragma once

#include <hoplite/ops/op_info.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite::detail {

/// `call_of(node)` gives an operator, null for an input, and its arguments. The top graph's inputs are not lazy.
///   t = _conj(c); r = select(t, 0, 1)    r is lazy; after a second _conj, or real(t), it may not be
template <class CallOf>
truth is_lazy_view(node_id value, dtype element, bool in_subgraph, CallOf&& call_of) {
  std::size_t transforms = 0;
  bool only_views = true;
  bool origin_hidden = false;
  for (;;) {
    const auto [op, arguments] = call_of(value);
    origin_hidden = op == nullptr ? in_subgraph : op->takes_code || op->def.opaque;
    if (op == nullptr || origin_hidden || op->aliases.empty()) break;
    const result_alias alias = op->role == role::getitem ? result_alias{result_alias::view, 0} : op->aliases[0];
    if (alias.kind == result_alias::fresh || !arguments[alias.parameter].is_value()) break;
    transforms += op->def.transforms ? 1U : 0U;
    only_views = only_views && alias.kind != result_alias::maybe;
    value = arguments[alias.parameter].node();
  }
  if (!is_complex(element)) return transforms == 0 ? truth::no : truth::maybe;
  if (origin_hidden || transforms > 1 || (transforms == 1 && !only_views)) return truth::maybe;
  return to_truth(transforms == 1);
}

}  // namespace hoplite::detail
