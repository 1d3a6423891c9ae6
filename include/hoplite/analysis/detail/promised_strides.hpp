// Which values lie in their storage as their types say whatever kernels run, and which only did so in a trace.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <unordered_set>
#include <vector>

#include <hoplite/analysis/detail/layout_sources.hpp>

namespace hoplite::detail {

/// A promise covers the offset, and the stride of each dimension longer than 1. One sweep finds all.
///
///     x = input                # promised: the caller is held to its type
///     t = transpose(x, 0, 1)   # promised: a view's layout follows from its base's
///     y = convolution(t, w)    # not promised: the kernel picks a memory format
///     z = add(y, 1)            # not promised: it follows y
class promised_strides {
 public:
  explicit promised_strides(const alias_analysis& aliases)
      : aliases_(aliases), ir_(aliases.ir()), promised_(ir_.node_limit(), true), dense_(ir_.node_limit(), true) {
    // Callers first, each taking back the promise of the inputs that it feeds with anything else.
    for (auto body = ir_.bodies().rbegin(); body != ir_.bodies().rend(); ++body) {
      for (const node_id input : ir_.inputs(*body)) note(input, (*this)[input], dense_[input.index]);
      for (const node_id node : ir_.nodes(*body)) note(node, follows_from_operands(node), fills_new_memory(node));
      for (const node_id call : aliases[*body].calls) pass_to_subgraphs(call);
    }
  }

  bool operator[](node_id value) const { return promised_[value.index]; }

  /// Whether the value is dense, though perhaps in another order of its dimensions than its type says.
  bool is_surely_dense(node_id value) const {
    const tensor_type* type = tensor_of(ir_.type(value));
    return ((*this)[value] || dense_[value.index]) && type != nullptr && is_dense(*type);
  }

  /// Whether a new tensor that `op` makes, of type `made`, has that layout. `holds(value)` says so of an operand.
  template <class TypeOf, class Holds>
  static bool is_promised_by(const op_info& op, argument_span arguments, const value_type& made, TypeOf type_of,
                             Holds holds) {
    if (op.role == role::empty_strided || op.role == role::new_empty_strided || op.role == role::attribute) return true;
    if (op.def.returns_contiguous) return made.is_tensor() && is_contiguous(made.tensor());
    if (op.role == role::clone && arguments.size() > 1 && names_a_format(arguments[1])) return true;
    if (op.role == role::clone || keeps_gaps(op)) return arguments[0].is_value() && holds(arguments[0].node());
    if (!made.is_tensor() || (!op.def.factory && !op.def.elementwise)) return false;
    // Kernels differ in how they order the dimensions of permuted operands, but not where there is one order.
    if (op.def.elementwise && !is_contiguous(made.tensor())) return false;
    const dims& sizes = made.tensor().sizes;
    if (op.def.elementwise && std::count_if(sizes.begin(), sizes.end(), std::not_fn(is_unit)) <= 1) return true;
    bool all_hold = true;
    for_each_value(arguments, [&](node_id operand) {
      const value_type& type = type_of(operand);
      if (!has_storage(type)) return;
      all_hold = all_hold && type.is_tensor() && holds(operand) && (op.def.factory || is_contiguous(type.tensor()));
    });
    return all_hold;
  }

 private:
  static bool names_a_format(const argument& given) {
    return given.has_text() && given.text() != "torch.preserve_format";
  }

  /// A dense tensor with one dimension has no order to pick.
  void note(node_id value, bool is_promised, bool is_dense_if_typed_so) {
    promised_[value.index] = is_promised;
    dense_[value.index] = is_dense_if_typed_so;
    const tensor_type* type = tensor_of(ir_.type(value));
    if (is_promised || type == nullptr || type->offset != 0 || aliases_[value].link != link_kind::root) return;
    if (std::count_if(type->sizes.begin(), type->sizes.end(), std::not_fn(is_unit)) <= 1)
      promised_[value.index] = is_surely_dense(value);
  }

  /// A `reshape` that copies in a trace may be a view at other sizes.
  bool may_be_view(node_id call) const {
    const op_info& op = *ir_.op(call);
    if (op.aliases.empty() || op.aliases[0].kind == result_alias::fresh) return false;
    const argument& operand = ir_.arguments(call)[op.aliases[0].parameter];
    const tensor_type* from = operand.is_value() ? tensor_of(ir_.type(operand.node())) : nullptr;
    const tensor_type* to = tensor_of(ir_.type(call));
    return aliases_[call].may_alias || from == nullptr || to == nullptr ||
           (from->dtype == to->dtype && !is_static(*from));
  }

  /// Whether the value is all of a kernel's new tensor.
  bool fills_new_memory(node_id node) const {
    const value_facts& facts = aliases_[node];
    if (facts.link == link_kind::root) {
      const op_info* op = ir_.op(node);
      if (op == nullptr || op->def.opaque || may_be_view(node)) return false;
      const argument_span given = ir_.arguments(node);
      return !keeps_gaps(*op) || (given[0].is_value() && is_surely_dense(given[0].node()));
    }
    const tensor_type* type = tensor_of(ir_.type(node));
    const tensor_type* parent = tensor_of(ir_.type(facts.parent));
    return !(*this)[facts.parent] && type != nullptr && is_surely_dense(facts.parent) &&
           provably_equal(byte_count(*type), byte_count(*parent));
  }

  bool follows_from_operands(node_id node) const {
    const op_info* op = ir_.op(node);
    if (op == nullptr || op->def.opaque) return false;
    if (aliases_[node].link != link_kind::root) return (*this)[aliases_[node].parent];
    return is_promised_by(
        *op, ir_.arguments(node), ir_.type(node), [&](node_id value) -> const value_type& { return ir_.type(value); },
        [&](node_id value) { return (*this)[value]; });
  }

  void pass_to_subgraphs(node_id call) {
    if (aliases_.flow(call) == nullptr) {
      for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
        if (!leaf.is(argument_kind::subgraph)) return;
        for (const node_id input : ir_.inputs(leaf.body())) promised_[input.index] = dense_[input.index] = false;
      });
      return;
    }
    const std::unordered_set<const argument*> steady = steady_carries(*aliases_.flow(call));
    for (const binding_flow& subgraph : aliases_.flow(call)->subgraphs) {
      const std::span<const node_id> inputs = ir_.inputs(subgraph.binding.body());
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const bound_input& bound = subgraph.binding.inputs[i];
        const bool stays =
            bound.kind == slot_kind::capture || bound.kind == slot_kind::slice || steady.contains(bound.operand);
        if (!stays || !hands_over(call, bound, inputs[i])) promised_[inputs[i].index] = false;
        const bool is_whole = bound.kind == slot_kind::capture || bound.kind == slot_kind::carry;
        if (!is_whole || !bound.operand->is_value() || !is_surely_dense(bound.operand->node()))
          dense_[inputs[i].index] = false;
      }
    }
  }

  /// The initial values of the carries that each trip hands on in the layout in which it got them.
  std::unordered_set<const argument*> steady_carries(const call_flow& flow) {
    std::unordered_set<const argument*> steady;
    std::vector<const argument*> changing;
    for (const binding_flow& loop : flow.subgraphs) {
      for (std::size_t j = 0; j < loop.results.size(); ++j) {
        const std::size_t fed = loop.results[j].input;
        if (fed == op_info::absent) continue;
        if (!sources_) sources_.emplace(aliases_);
        steady.insert(loop.binding.inputs[fed].operand);
        if (sources_->input_behind(loop, j) != ir_.inputs(loop.binding.body())[fed])
          changing.push_back(loop.binding.inputs[fed].operand);
      }
    }
    for (const argument* operand : changing) steady.erase(operand);
    return steady;
  }

  /// The layout that the subgraph is given, if that is promised. A wrapper gives a view of a dense base's copy.
  std::optional<tensor_type> promised_layout(node_id call, const argument& operand) const {
    if (operand.is_value()) {
      const tensor_type* given = tensor_of(ir_.type(operand.node()));
      return given != nullptr && (*this)[operand.node()] ? std::optional(*given) : std::nullopt;
    }
    if (!operand.is(argument_kind::base_view)) return std::nullopt;
    const base_view view = base_view::decode(operand);
    if (view.form == view_form::fresh) return std::nullopt;
    const node_id base = base_of(ir_, call, unwrap(ir_, call), view);
    const tensor_type* whole = tensor_of(ir_.type(base));
    if (whole == nullptr || !(*this)[base] || !is_dense(*whole)) return std::nullopt;
    return layout_of(ir_, view, *whole);
  }

  bool hands_over(node_id call, const bound_input& bound, node_id input) const {
    const std::optional<tensor_type> given = promised_layout(call, *bound.operand);
    const tensor_type* taken = tensor_of(ir_.type(input));
    if (!given || taken == nullptr) return false;
    if (bound.kind != slot_kind::slice) return same_layout(*given, *taken);
    // A slice is at another offset on each run, and is typed with the strides of all but the first dimension.
    return given->rank() == taken->rank() + 1 &&
           std::equal(taken->strides.begin(), taken->strides.end(), given->strides.begin() + 1);
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> promised_;
  std::vector<bool> dense_;
  std::optional<layout_sources> sources_;  ///< found at the first loop
};

}  // namespace hoplite::detail
