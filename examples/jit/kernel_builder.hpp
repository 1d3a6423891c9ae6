// Turns element-wise nodes into the terms of one kernel.
#pragma once

#include <map>

#include "operators.hpp"

namespace jit {

class kernel_builder {
 public:
  kernel_builder(const hoplite::graph& g, const hoplite::op_table& ops) : g_(g), ops_(ops) {}

  kernel code;
  std::vector<node_id> tensors;
  std::vector<node_id> scalars;

  /// Nodes come in program order. An operand that was not added before becomes an input.
  std::size_t add_node(node_id node) {
    const pointwise_call call = *as_pointwise(g_, ops_, node);
    const dtype result = g_.type(node).tensor().dtype;
    std::vector<std::size_t> operands;
    dtype common = result;
    bool has_real_constant = false;
    for (const hoplite::argument& operand : call.operands) {
      const term& added = code.terms[operands.emplace_back(term_of(operand, node))];
      if (is_tensor(operand))
        common = *promote_types(common, added.type);
      else
        has_real_constant = has_real_constant || added.type == dtype::f64;
    }
    if (has_real_constant && !is_floating(common)) common = dtype::f64;
    // PyTorch rounds a number to the type of the tensor that it is compared with.
    for (std::size_t i = 0; i < operands.size() && result == dtype::b8 && is_floating(common); ++i) {
      if (!is_tensor(call.operands[i])) operands[i] = add_call("copy", {operands[i]}, common, dtype::f64);
    }
    if (call.callee->works_on == (is_floating(common) ? domain::integers : domain::reals)) {
      refuse(g_, ops_, node, "the operator is not supported on this element type");
    }
    const std::size_t added = add_call(call.callee->name, std::move(operands), result, computed_as(common));

    // After a write in place, every name of the target stands for the new term.
    const auto written = written_position(ops_[g_.op(node)]);
    if (const auto old = written ? known_.find(g_.arguments(node)[*written].node().index) : known_.end();
        old != known_.end()) {
      const std::size_t replaced = old->second;
      for (auto& [name, number] : known_) number = number == replaced ? added : number;
    }
    return known_[node.index] = added;
  }

  /// `user` is named in errors.
  std::size_t term_of(const hoplite::argument& operand, node_id user) {
    using kind = hoplite::argument_kind;
    if (operand.is_integer() || operand.is(kind::boolean))
      return add({term::constant, dtype::i64, operand.as_integer()});
    if (operand.is(kind::real))
      return add({term::constant, dtype::f64, std::bit_cast<std::int64_t>(operand.as_real())});
    if (!operand.is_value()) refuse(g_, ops_, user, "an operand is neither a tensor nor a number");
    const node_id node = operand.node();
    if (const auto found = known_.find(node.index); found != known_.end()) return found->second;
    if (is_tensor(operand)) {
      tensors.push_back(node);
      return known_[node.index] = add_input(g_.type(node).tensor().dtype);
    }
    if (!g_.type(node).is_scalar() || g_.type(node).scalar_kind() == hoplite::scalar_kind::floating) {
      refuse(g_, ops_, user, "a number that is computed at run time must be an integer");
    }
    scalars.push_back(node);
    return known_[node.index] = add_scalar();
  }

  std::size_t add_input(dtype type) {
    code.inputs.push_back(type);
    return add({term::input, type, std::ssize(code.inputs) - 1});
  }

  std::size_t add_scalar() { return add({term::scalar, dtype::i64, static_cast<std::int64_t>(code.scalars++)}); }

  std::size_t add_call(std::string_view name, std::vector<std::size_t> operands, dtype result, dtype compute) {
    return add({term::call, result, 0, find_function(name), compute, std::move(operands)});
  }

  std::size_t add(term next) {
    code.terms.push_back(std::move(next));
    return code.terms.size() - 1;
  }

 private:
  bool is_tensor(const hoplite::argument& operand) const {
    return operand.is_value() && g_.type(operand.node()).is_tensor();
  }

  const hoplite::graph& g_;
  const hoplite::op_table& ops_;
  std::map<std::uint32_t, std::size_t> known_;
};

}  // namespace jit
