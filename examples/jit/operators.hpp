// Which operators the compiler supports, and as what.
#pragma once

#include "plan.hpp"

namespace jit {

struct pointwise_call {
  const function* callee;
  std::vector<hoplite::argument> operands;
};

/// "add" for `aten::add.Tensor`, `aten::add_.Scalar` and `aten::add.out`.
std::string_view family_of(const hoplite::op_info& op);

std::optional<pointwise_call> as_pointwise(const hoplite::graph& g, const hoplite::op_table& ops, node_id node);

/// Fails if there is no way to run the node.
action action_of(const hoplite::graph& g, const hoplite::op_table& ops, node_id node);

/// Fails with a message that names the node and its operator.
[[noreturn]] void refuse(const hoplite::graph& g, const hoplite::op_table& ops, node_id node, std::string_view why);

}  // namespace jit
