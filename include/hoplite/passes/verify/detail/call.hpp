// One call with its operands in hand.
#pragma once

#include <hoplite/ops/shape_call.hpp>
#include <hoplite/passes/verify/detail/machine.hpp>

namespace hoplite::detail::verifying {

/// Holds a call's operands. In arguments that it has made, a node id is a position among them.
class operand_pool {
 public:
  /// A tuple becomes a list, so no operand has items.
  argument add(const value& operand) {
    if (operand.kind == value_kind::none) return {};
    if (!operand.is_tuple()) {
      operands_.push_back(operand);
      return node_id{operands_.size() - 1};
    }
    const std::span<argument> items = storage.allocate<argument>(operand.items.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = add(operand.items[i]);
    return argument::list(items);
  }

  value operator[](const argument& given) const {
    if (given.is_value()) return operands_[given.node().index];
    if (!given.has_items()) return literal_value(given);
    std::vector<value> items;
    for (const argument& item : given.items()) items.push_back((*this)[item]);
    return value::of(std::move(items));
  }

  /// Null unless the argument is one tensor.
  tensor* tensor_at(const argument& given) const {
    return given.is_value() ? operands_[given.node().index].tensor.get() : nullptr;
  }

  std::span<const value> all() const { return operands_; }

  arena storage;

 private:
  std::vector<value> operands_;
};

struct inferred {
  value_type type;
  truth is_view = truth::maybe;
};

struct call {
  const op_info& op;
  argument_span arguments;
  operand_pool& operands;
  const value_type& declared;  ///< the graph's own word on the result
  symbol_scope& symbols;

  tensor* tensor_at(std::size_t position) const {
    return position < arguments.size() ? operands.tensor_at(arguments[position]) : nullptr;
  }

  call to(const op_info& other, argument_span given, const value_type& type) const {
    return {other, given, operands, type, symbols};
  }

  /// What the shape rule says of the operands' actual layouts. A refusal stops the run.
  inferred infer(machine& run) const {
    if (op.def.rule == nullptr) return {};
    std::vector<value_type> types;
    types.reserve(operands.all().size());
    for (const value& operand : operands.all()) types.push_back(type_of(operand));
    const auto lookup = [&](node_id operand) -> const value_type& { return types[operand.index]; };
    shape_call question{op, arguments, lookup};
    value_type type = op.def.rule(question);
    if (!question.problem.empty()) run.stop(halt::cannot_run, op.name, ": ", question.problem);
    return {std::move(type), question.is_view};
  }
};

inline const value_type& unknown_type() {
  static const value_type unknown;
  return unknown;
}

inline const value_type& element_type(const value_type& tuple, std::size_t position) {
  return position < tuple.elements().size() ? tuple.elements()[position] : unknown_type();
}

/// The type of one of an operator's results, from the type of the call.
inline const value_type& result_type(const op_info& op, const value_type& whole, std::size_t position) {
  return op.results.size() == 1 ? whole : element_type(whole, position);
}

/// Empty unless the type is a tensor's, with constant sizes.
inline std::optional<layout> constant_layout(const value_type& type) {
  return type.is_tensor() ? symbol_scope().evaluate(type.tensor()) : std::nullopt;
}

}  // namespace hoplite::detail::verifying
