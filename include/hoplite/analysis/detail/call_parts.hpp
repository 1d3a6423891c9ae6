// Reads a call through its traits: what a wrapper wraps, what is written, and what a view's type is.
#pragma once

#include <optional>

#include <hoplite/ir/detail/rebuilt_view.hpp>
#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/ops/detail/call_traits.hpp>
#include <hoplite/ops/detail/roles.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite::detail {

/// The operator that really runs, and its arguments.
struct unwrapped_call {
  const op_info* op = nullptr;
  argument_span arguments{};
  argument_span bases{};
  role wrapper = role::none;

  bool is_functional_wrapper() const { return wrapper == role::functional_v1 || wrapper == role::functional_v2; }
};

inline bool has_role(const op_info* op, role wanted) { return op != nullptr && op->role == wanted; }

inline unwrapped_call unwrap(const ir_index& ir, node_id node) {
  const op_info* op = ir.op(node);
  const argument_span given = ir.arguments(node);
  const bool is_v2 = has_role(op, role::functional_v2);
  if (op == nullptr || !wraps_a_call(op->role)) return {op, given};

  const std::size_t at = callee_position(op->role);
  if (!given[at].is(argument_kind::op) || given[at].op().index >= ir.ops().size()) {
    fail(ir.name(node), ": the wrapper names no operator");
  }
  const unwrapped_call call{&ir.ops()[given[at].op()], given[at + 1].items(),
                            is_v2 ? given[2].items() : argument_span{}, op->role};
  if (call.arguments.size() != call.op->parameters.size()) {
    fail(ir.name(node), ": ", call.op->name, " takes ", call.op->parameters.size(), " arguments, not ",
         call.arguments.size());
  }
  return call;
}

/// Null unless the value is known to be a tensor.
inline const tensor_type* tensor_of(const value_type& type) { return type.is_tensor() ? &type.tensor() : nullptr; }

/// Whether elements provably coincide, or would once each symbolic dimension that may be longer than 1 is.
inline bool repeats_elements(const tensor_type& type) {
  const truth verdict = self_overlaps(type);
  if (verdict != truth::maybe) return verdict == truth::yes;
  for (std::size_t dim = 0; dim < type.rank(); ++dim) {
    if (type.strides[dim] == 0 && !is_unit(type.sizes[dim])) return true;
  }
  lattice::axes corner;
  for (std::size_t dim = 0; dim < type.rank(); ++dim) {
    const sym& size = type.sizes[dim];
    if (is_unit(size) || size == 0 || !type.strides[dim].is_constant()) continue;
    corner.push_back({type.strides[dim].constant(), size.is_constant() ? size.constant() - 1 : 1});
  }
  return lattice::repeats_a_point(corner) == truth::yes;
}

/// Whether a clone would have the same layout.
inline bool is_compact(const tensor_type& type) { return type.offset == 0 && is_dense(type); }

/// Whether the value is, or may hold, a tensor.
inline bool has_storage(const value_type& type) { return type.is_tensor() || type.is_unknown() || type.is_tuple(); }

/// Calls `visit(parameter, item)` on each tensor that the operator itself writes, subgraphs aside.
/// An item is a value or, under the v2 wrapper, a `base_view`.
template <class Visit>
void for_each_written(const op_info& op, argument_span arguments, Visit&& visit) {
  if (op.written.empty()) return;
  for (std::size_t parameter = 0; parameter < arguments.size(); ++parameter) {
    if (!op.writes(arguments, parameter)) continue;
    for (const argument& item : elements_of(arguments[parameter])) {
      if (item.is_value() || item.is(argument_kind::base_view)) visit(parameter, item);
    }
  }
}

/// As `for_each_kernel_operand`, for tensors alone.
template <class Visit>
void for_each_pointer(const ir_index& ir, node_id node, std::string_view selector, Visit&& visit) {
  for_each_kernel_operand(*ir.op(node), ir.arguments(node), selector, [&](const argument& key, const argument& item) {
    if (has_storage(ir.type(item.node()))) visit(key, item);
  });
}

/// The layout that an encoded view has on a base of this type. Nothing if its fields are malformed.
inline std::optional<tensor_type> layout_of(const ir_index& ir, const base_view& view, const tensor_type& base) {
  const auto type_of = [&](node_id value) -> const value_type& { return ir.type(value); };
  return rebuilt_view(view, base, type_of);
}

/// The value that an encoded view is a view of.
inline node_id base_of(const ir_index& ir, node_id wrapper, const unwrapped_call& call, const base_view& view) {
  if (view.base >= call.bases.size() || !call.bases[view.base].is_value()) {
    fail(ir.name(wrapper), ": base index ", view.base, " is not among its ", call.bases.size(), " bases");
  }
  return call.bases[view.base].node();
}

struct inference {
  value_type type;
  truth is_view = truth::maybe;
};

/// The type is unknown if the operator has no rule, or the rule refuses.
template <class TypeOf>
inference infer(const op_info& op, argument_span arguments, TypeOf type_of, const value_type* previous = nullptr) {
  if (op.def.rule == nullptr) return {};
  shape_call call{op, arguments, type_of, previous};
  inference result{op.def.rule(call), call.is_view};
  if (!call.problem.empty()) result = {};
  return result;
}

}  // namespace hoplite::detail
