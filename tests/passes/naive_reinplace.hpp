// A small re-inplacer whose safety checks can be taken out one by one, to show what the property tests catch.
#pragma once

#include <numeric>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite_test {

enum class safety_check : std::uint8_t {
  later_read,
  views,           ///< a view shares its base's memory
  subgraphs,       ///< a subgraph's result may be one of its operands
  callers_memory,  ///< inputs and attributes stay as they are
  own_arguments,
  layout,
  none
};

/// Gives calls in the top graph their in-place twins.
class naive_reinplacer {
 public:
  naive_reinplacer(hoplite::graph& g, const hoplite::op_table& ops, safety_check left_out)
      : g_(g), ops_(ops), left_out_(left_out), buffer_(g.node_limit()) {
    std::iota(buffer_.begin(), buffer_.end(), std::uint32_t{0});
  }

  /// Returns how many calls it changed.
  std::size_t run() {
    const hoplite::node_id caller = g_.inputs(top)[0];
    for (const hoplite::node_id input : g_.inputs(top)) join(input, caller);
    for (const hoplite::node_id node : g_.nodes(top)) {
      const hoplite::op_info& op = ops_[g_.op(node)];
      if (op.role == hoplite::role::attribute) join(node, caller);
      if (may_share(op)) for_each_value(g_.arguments(node), [&](hoplite::node_id operand) { join(node, operand); });
    }
    std::size_t changed = 0;
    for (const hoplite::node_id node : g_.nodes(top)) {
      const hoplite::op_id twin = ops_[g_.op(node)].in_place;
      if (!twin || ops_[twin].results.empty() || !g_.type(node).is_tensor() || !is_safe(node, caller)) continue;
      g_.set_call(node, twin, g_.arguments(node));
      join(node, g_.arguments(node)[0].node());
      ++changed;
    }
    return changed;
  }

 private:
  static constexpr hoplite::body_id top = hoplite::graph::entry();

  bool checks(safety_check check) const { return check != left_out_; }

  bool may_share(const hoplite::op_info& op) const {
    if (op.takes_code) return checks(safety_check::subgraphs);
    if (op.role == hoplite::role::getitem) return true;
    return checks(safety_check::views) && !op.aliases.empty() && op.aliases[0].kind != hoplite::result_alias::fresh;
  }

  void join(hoplite::node_id a, hoplite::node_id b) {
    const std::uint32_t from = buffer_[a.index];
    const std::uint32_t to = buffer_[b.index];
    std::replace(buffer_.begin(), buffer_.end(), from, to);
  }

  bool touches(hoplite::argument_span arguments, hoplite::node_id target) const {
    bool found = false;
    for_each_value(arguments, [&](hoplite::node_id used) { found |= buffer_[used.index] == buffer_[target.index]; });
    return found;
  }

  bool is_safe(hoplite::node_id node, hoplite::node_id caller) const {
    const hoplite::node_id target = g_.arguments(node)[0].node();
    const hoplite::tensor_type& old = g_.type(target).tensor();
    const hoplite::tensor_type& result = g_.type(node).tensor();
    if (checks(safety_check::layout) && (old != result || !is_dense(old))) return false;
    if (!same_sizes(old, result) || old.dtype != result.dtype) return false;
    if (checks(safety_check::callers_memory) && buffer_[target.index] == buffer_[caller.index]) return false;
    if (checks(safety_check::own_arguments) && touches(g_.arguments(node).subspan(1), target)) return false;
    if (!checks(safety_check::later_read)) return true;
    for (hoplite::node_id later = g_.next(node); later; later = g_.next(later)) {
      if (touches(g_.arguments(later), target)) return false;
    }
    return !touches({&g_.outputs(top), 1}, target);
  }

  hoplite::graph& g_;
  const hoplite::op_table& ops_;
  safety_check left_out_;
  std::vector<std::uint32_t> buffer_;  ///< equal for values that may share memory
};

}  // namespace hoplite_test
