// Where a type may be wrong about the stride of a dimension of size 1, which some kernels step by all the same.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail::reinplacing {

/// Callers, branches and trips need not agree on such a stride, and one type stands for them all.
///
///     r = cond(p, F, G, x)   # typed [1][1], though G returns [1][3]
///     z = full_like(r, 0)    # follows r
class doubtful_unit_strides {
 public:
  explicit doubtful_unit_strides(const alias_analysis& aliases) : aliases_(aliases), ir_(aliases.ir()) {
    for (const body_id body : ir_.bodies()) {
      for (const node_id call : aliases[body].calls) {
        if (!disagrees(call)) continue;
        is_doubtful_.resize(ir_.node_limit());
        has_doubt_.resize(ir_.body_limit());
        is_doubtful_[call.index] = has_doubt_[body.index] = true;
      }
    }
    if (is_doubtful_.empty()) return;
    for (auto body = ir_.bodies().rbegin(); body != ir_.bodies().rend(); ++body) {
      for (const node_id node : ir_.nodes(*body)) spread_to(node);
    }
  }

  bool operator[](node_id value) const { return !is_doubtful_.empty() && is_doubtful_[value.index]; }

 private:
  /// From the last dimension on, since a row lacks the first.
  static bool differ(const tensor_type* a, const tensor_type* b) {
    if (a == nullptr || b == nullptr || a == b) return false;
    for (std::size_t i = a->rank(), j = b->rank(); i-- > 0 && j-- > 0;) {
      if (is_unit(a->sizes[i]) && a->strides[i] != b->strides[j]) return true;
    }
    return false;
  }

  const tensor_type* layout(node_id value) const { return tensor_of(ir_.type(value)); }

  bool differs_from_input(node_id call, const argument& operand, node_id input) const {
    if (operand.is_value()) return differ(layout(operand.node()), layout(input));
    if (!operand.is(argument_kind::base_view) || base_view::decode(operand).form == view_form::fresh) return false;
    const base_view view = base_view::decode(operand);
    const tensor_type* base = layout(base_of(ir_, call, unwrap(ir_, call), view));
    const std::optional<tensor_type> given = base != nullptr ? layout_of(ir_, view, *base) : std::nullopt;
    return given && differ(&*given, layout(input));
  }

  bool disagrees(node_id call) const {
    const call_flow* flow = aliases_.flow(call);
    if (flow == nullptr) return false;
    for (const binding_flow& subgraph : flow->subgraphs) {
      const body_id body = subgraph.binding.body();
      if (!has_doubt_.empty() && has_doubt_[body.index]) return true;
      const std::span<const node_id> inputs = ir_.inputs(body);
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const argument* operand = subgraph.binding.inputs[i].operand;
        if (operand != nullptr && differs_from_input(call, *operand, inputs[i])) return true;
      }
      const argument_span outputs = elements_of(ir_.outputs(body));
      const auto differs_from_output = [&](std::size_t j, node_id value) {
        return j < outputs.size() && outputs[j].is_value() && differ(layout(outputs[j].node()), layout(value));
      };
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (differs_from_output(subgraph.output_feeding(i), inputs[i])) return true;
      }
      if (flow->returns_bare && differs_from_output(0, call)) return true;
      for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
        const argument& key = ir_.arguments(item)[1];
        const std::uint32_t j =
            key.is_integer() ? subgraph.output_giving(static_cast<std::size_t>(key.as_integer())) : nowhere;
        // What is stacked is a new tensor.
        if (j != nowhere && subgraph.results[j].kind != slot_kind::stacked &&
            subgraph.results[j].kind != slot_kind::stacked_carry && differs_from_output(j, item))
          return true;
      }
    }
    return false;
  }

  /// A result's strides follow its first operand's, or any operand's if it is element-wise or comes from other code.
  void spread_to(node_id node) {
    const op_info* op = ir_.op(node);
    const argument_span given = ir_.arguments(node);
    const bool follows_any =
        op == nullptr || op->def.elementwise || op->takes_code || op->role == role::kernel_functional || given.empty();
    bool is_reached = (*this)[node] || (aliases_[node].link != link_kind::root && (*this)[aliases_[node].parent]);
    for_each_value(follows_any ? given : given.first(1),
                   [&](node_id operand) { is_reached = is_reached || (*this)[operand]; });
    if (!is_reached) return;
    is_doubtful_[node.index] = true;
    for_each_leaf(given, [&](const argument& leaf) {
      if (!leaf.is(argument_kind::subgraph)) return;
      for (const node_id input : ir_.inputs(leaf.body())) is_doubtful_[input.index] = true;
    });
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> is_doubtful_;  ///< empty if all types agree
  std::vector<bool> has_doubt_;    ///< by body
};

}  // namespace hoplite::detail::reinplacing
