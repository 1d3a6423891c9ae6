// The Boost.Graph visitor that finds each value's base, as `functionalize` and `reinplace` do.
#pragma once

#include <memory>

#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail {
struct base_search;
}

/// Boost.Graph copies a visitor, so all copies of this one share what they find. Search any body, from any vertex: a
/// node's operands and subgraphs are dealt with before it. The index must outlive the visitor.
///
///     row = select(x, 0, 1)    # base x
///     new = add_(row, 1)       # base x: a twin returns what it wrote
///     sum = add(new, 1)        # its own base
class view_base_visitor : public dataflow_visitor {
 public:
  HOPLITE_DECL explicit view_base_visitor(const ir_index& ir);

  HOPLITE_DECL void finish_vertex(node_id node, const dataflow_graph& g) const;

  /// The first value in the storage that `value` surely lies in. No node until the search has reached `value`.
  /// A value that only may be a view is its own base: ask `aliasing` what it may overlap.
  HOPLITE_DECL node_id base(node_id value) const;

 private:
  std::shared_ptr<detail::base_search> search_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/analysis/detail/analysis_impl.hpp>
#endif
