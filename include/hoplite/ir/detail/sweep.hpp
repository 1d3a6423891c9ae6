// Lets any search drive an analysis that needs callees before callers, and each body in program order.
#pragma once

#include <cstddef>
#include <vector>

#include <hoplite/ir/dataflow_graph.hpp>

namespace hoplite::detail {

/// Takes every value once, in that order, and can stop after any. A search that starts at the first vertex finishes
/// vertices in that order too. One that starts elsewhere runs ahead, and the sweep catches up with it:
///
///     a = f(x);  b = g(x);  c = h(b)    # a search from c finishes x, b, c, a; `a` is taken just before `b`
///
/// `Steps` has `start_body(body)`, `take(node, graph)` and `finish_body(body)`.
class sweep {
 public:
  explicit sweep(const ir_index& ir) : ir_(ir), ranks_(ir.body_limit()) {
    for (std::size_t rank = 0; const body_id body : ir.bodies()) ranks_[body.index] = rank++;
  }

  bool has_ended() const { return rank_ == ir_.bodies().size(); }

  template <class Steps>
  void run_through(node_id node, const dataflow_graph& g, Steps& steps) {
    if (&g.ir() != &ir_) fail("the visitor was made for another graph's index");
    const std::size_t rank = ranks_[g.body().index];
    while (rank_ < rank) run_body(ir_.values(ir_.bodies()[rank_]).size(), steps);
    if (rank_ == rank && taken_ <= ir_.position(node)) run_body(ir_.position(node) + std::size_t{1}, steps);
  }

  template <class Steps>
  void run_to_end(Steps& steps) {
    while (!has_ended()) run_body(ir_.values(ir_.bodies()[rank_]).size(), steps);
  }

 private:
  template <class Steps>
  void run_body(std::size_t count, Steps& steps) {
    const dataflow_graph g(ir_, ir_.bodies()[rank_]);
    const std::span<const node_id> values = ir_.values(g.body());
    if (taken_ == 0) steps.start_body(g.body());
    for (const node_id node : values.subspan(taken_, count - taken_)) steps.take(node, g);
    taken_ = count;
    if (taken_ < values.size()) return;
    steps.finish_body(g.body());
    ++rank_;
    taken_ = 0;
  }

  const ir_index& ir_;
  std::vector<std::size_t> ranks_;  ///< by body
  std::size_t rank_ = 0;            ///< of the body under way
  std::size_t taken_ = 0;           ///< of its values
};

}  // namespace hoplite::detail
