// A node has one type, but in Python a call such as `t_` gives every name of its tensor another.
#pragma once

#include <unordered_map>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ops/op_table.hpp>
#include <hoplite/text/detail/python.hpp>

namespace hoplite::detail::text {

/// After such a call, its tensor's older names stand for the call's result:
///   t = transpose_(x, 0, 1); copy_(x, y)    is read as copy_(t, y)
class relaid_tensors {
 public:
  relaid_tensors(const graph& g, const op_table& ops) : graph_(g), ops_(ops) {}

  bool any() const { return !latest_.empty(); }

  void note(node_id call, const op_info& op) {
    if (op.written.empty()) return;
    const node_id operand = returned_operand(call);
    if (operand && (!op.def.restrides.empty() || op.def.opaque || is_resized(operand, call)))
      latest_[first_name(operand).index] = call;
  }

  node_id latest(node_id value) {
    const auto found = latest_.find(first_name(value).index);
    return found != latest_.end() && value < found->second ? found->second : value;
  }

 private:
  /// The operand that the call returns as the same Python object, if any.
  node_id returned_operand(node_id call) const {
    if (graph_.is_input(call)) return {};
    const op_info& op = ops_[graph_.op(call)];
    if (op.results.size() != 1 || op.results[0].list) return {};
    if (op.aliases[0].kind != result_alias::same && op.name != identity_op) return {};
    const argument& operand = graph_.arguments(call)[op.aliases[0].parameter];
    return operand.is_value() ? operand.node() : node_id{};
  }

  /// As `out=` does to a tensor that doesn't fit.
  bool is_resized(node_id operand, node_id call) const {
    const value_type& before = graph_.type(operand);
    const value_type& after = graph_.type(call);
    const op_info& op = ops_[graph_.op(call)];
    return op.parameters[op.aliases[0].parameter].keyword_only && before.is_tensor() && after.is_tensor() &&
           before.tensor().sizes != after.tensor().sizes;
  }

  node_id first_name(node_id value) {
    while (first_names_.size() <= value.index) {
      const node_id next{first_names_.size()};
      const node_id operand = returned_operand(next);
      first_names_.push_back(operand ? first_names_[operand.index] : next);
    }
    return first_names_[value.index];
  }

  const graph& graph_;
  const op_table& ops_;
  std::vector<node_id> first_names_;                   ///< by node, as far as anyone has asked
  std::unordered_map<std::uint32_t, node_id> latest_;  ///< by first name
};

}  // namespace hoplite::detail::text
