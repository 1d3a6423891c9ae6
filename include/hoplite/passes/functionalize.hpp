// Makes a graph pure.
#pragma once

#include <hoplite/support/linkage.hpp>

#include <hoplite/passes/detail/ir_editor.hpp>
#include <hoplite/passes/functionalize/types.hpp>

namespace hoplite {

namespace detail::functionalizing {
HOPLITE_DECL functionalize_result make_pure(const ir_index& ir, const ir_editor& editor,
                                            const functionalize_params& params);
}  // namespace detail::functionalizing

/// Replaces each write, in subgraphs too, by a pure call that returns the new value. An input that changed gets one
/// copy-back at the end of its graph, and outputs alias what they aliased before. On an error `g` is unchanged.
template <class G>
functionalize_result functionalize(G& g, const op_table& ops, const functionalize_params& params = {}) {
  return detail::rewrite<functionalize_result>(g, ops, [&](const ir_index& ir, const detail::ir_editor& editor) {
    return detail::functionalizing::make_pure(ir, editor, params);
  });
}

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/functionalize/detail/functionalize_impl.hpp>
#endif
