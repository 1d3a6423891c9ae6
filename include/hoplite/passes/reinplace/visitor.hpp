// The Boost.Graph visitor that decides which calls may write in place, as `decide_reinplace` does.
#pragma once

#include <memory>
#include <vector>

#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::reinplacing {
struct eligibility_search;
}

/// Search the top graph, from any vertex. What a subgraph may write depends on its caller, so it is decided with the
/// call, and a search of the subgraph itself decides nothing. Verdicts hold for the written order: `params.reorder` is
/// ignored. Boost.Graph copies a visitor, so all copies of this one share their verdicts. The index, and the policy in
/// `params`, must outlive the visitor.
class eligibility_visitor : public dataflow_visitor {
 public:
  HOPLITE_DECL explicit eligibility_visitor(const ir_index& ir, const reinplace_params& params = {});

  HOPLITE_DECL void finish_vertex(node_id node, const dataflow_graph& g) const;

  /// The verdicts on one call of the top graph, which are final once the search has finished it. It fails before.
  HOPLITE_DECL std::vector<reinplace_decision> decisions(node_id call) const;

  /// All verdicts, those in subgraphs too. Fails unless the search has finished the top graph.
  HOPLITE_DECL std::vector<reinplace_decision> decisions() const;

 private:
  std::shared_ptr<detail::reinplacing::eligibility_search> search_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/reinplace/detail/reinplace_impl.hpp>
#endif
