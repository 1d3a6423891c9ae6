// Which input of its body a value takes its layout from, whatever kernels run.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

/// Its result has the real strides of its first operand, dense or not.
inline bool keeps_gaps(const op_info& op) {
  return op.role == role::copy || op.def.keeps_layout || !op.def.scatter_of.empty();
}

/// If the source lies as its type says, so does the value. That is what lets a loop keep a promise from trip to trip.
///
///     def body(cache, x):
///         new = index_put(cache, i, x)   # from cache: a copy of a contiguous tensor is contiguous
///         y = convolution(x, w)          # from nothing: the kernel picks a memory format
class layout_sources {
 public:
  explicit layout_sources(const alias_analysis& aliases)
      : aliases_(aliases), ir_(aliases.ir()), sources_(ir_.node_limit()) {
    for (const body_id body : ir_.bodies()) {
      if (body == ir_.entry()) continue;
      for (const node_id input : ir_.inputs(body)) sources_[input.index] = input;
      for (const node_id node : ir_.nodes(body)) {
        if (const node_id model = model_of(node)) sources_[node.index] = sources_[model.index];
      }
    }
  }

  /// The input whose very layout the subgraph's `j`th output has, or no node.
  node_id input_behind(const binding_flow& subgraph, std::size_t j) const {
    const argument& output = elements_of(ir_.outputs(subgraph.binding.body()))[j];
    const node_id input = output.is_value() ? sources_[output.node().index] : node_id{};
    return input && are_laid_alike(input, output.node()) ? input : node_id{};
  }

  bool are_laid_alike(node_id a, node_id b) const {
    const tensor_type* first = tensor_of(ir_.type(a));
    const tensor_type* second = tensor_of(ir_.type(b));
    return first != nullptr && second != nullptr && same_layout(*first, *second) && first->strides == second->strides;
  }

 private:
  /// The earlier value that the node's layout follows from, or no node.
  node_id model_of(node_id node) const {
    const op_info* op = ir_.op(node);
    if (op == nullptr || op->def.opaque || aliases_[aliases_.root(node)].is_restrided) return {};
    if (aliases_[node].link != link_kind::root) return aliases_[node].parent;
    const argument_span arguments = ir_.arguments(node);
    if (arguments.empty() || !arguments[0].is_value()) return {};
    const node_id first = arguments[0].node();
    if (op->role == role::getitem) {
      const bool is_position = arguments[1].is_integer() && arguments[1].as_integer() >= 0 && ir_.op(first) != nullptr;
      return is_position ? if_copied(operand_behind(first, static_cast<std::size_t>(arguments[1].as_integer())), node)
                         : node_id{};
    }
    if (keeps_gaps(*op)) return first;
    return op->def.copies_base || op->role == role::clone ? if_copied(first, node) : node_id{};
  }

  /// However a copy is made, that of a contiguous tensor at offset 0 is laid out alike.
  node_id if_copied(node_id original, node_id copy) const {
    if (!original || !are_laid_alike(original, copy)) return {};
    const tensor_type& type = ir_.type(copy).tensor();
    return type.offset == 0 && is_contiguous(type) ? original : node_id{};
  }

  /// The operand that a call's result is, or is a copy of.
  node_id operand_behind(node_id call, std::size_t result) const {
    const unwrapped_call inner = unwrap(ir_, call);
    const call_flow* flow = aliases_.flow(call);
    if (const std::size_t first = first_base_result(inner, flow); result >= first) {
      const bool is_base = result - first < inner.bases.size() && inner.bases[result - first].is_value();
      return is_base ? inner.bases[result - first].node() : node_id{};
    }
    if (flow == nullptr || inner.wrapper != role::none) return {};
    node_id found;
    for (const binding_flow& each : flow->subgraphs) {
      if (each.results.size() == 1 && each.results[0].kind == slot_kind::predicate) continue;
      const node_id operand = operand_passed_on(each, result);
      if (!operand || (found && found != operand)) return {};
      found = operand;
    }
    return found;
  }

  node_id operand_passed_on(const binding_flow& subgraph, std::size_t result) const {
    if (result >= subgraph.results.size() || subgraph.results[result].result != result) return {};
    const node_id input = input_behind(subgraph, result);
    if (!input) return {};
    const bound_result& returned = subgraph.results[result];
    const bound_input& given = subgraph.binding.inputs[ir_.position(input)];
    const bool is_passed_on = returned.kind == slot_kind::carry
                                  ? returned.input == ir_.position(input)
                                  : returned.kind == slot_kind::forwarded && given.kind == slot_kind::capture;
    const bool is_whole = is_passed_on && given.operand->is_value() && are_laid_alike(given.operand->node(), input);
    return is_whole ? given.operand->node() : node_id{};
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<node_id> sources_;
};

}  // namespace hoplite::detail
