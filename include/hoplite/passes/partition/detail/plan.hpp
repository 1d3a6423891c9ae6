// Decides, for each value of a joint graph, which halves compute it and whether it is saved.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <hoplite/analysis/detail/in_flight.hpp>
#include <hoplite/passes/partition/detail/cut.hpp>
#include <hoplite/passes/partition/types.hpp>

namespace hoplite::detail::partitioning {

struct value_plan {
  bool is_tangent = false;
  bool is_resident = false;
  bool needs_tangent = false;  ///< or needs an effect of the backward half
  bool only_backward = false;
  bool forward = false;
  bool backward = false;  ///< it is computed there
  bool saved = false;
  bool overwritten = false;  ///< the forward half writes to its memory, so a copy is saved
  bool layout_only = false;  ///< a factory of the backward half wants its layout, and nothing there wants more
};

class split_plan {
 public:
  split_plan(const ir_index& ir, const partition_params& params)
      : ir_(ir), params_(params), aliases_(ir, params.inputs), values_(ir.values(ir.entry())), plans_(values_.size()) {
    const argument_span outputs = elements_of(ir.outputs(ir.entry()));
    if (params.forward_outputs > outputs.size()) {
      fail("the forward graph cannot take ", params.forward_outputs, " outputs: the joint graph has ", outputs.size());
    }
    forward_outputs_ = outputs.first(params.forward_outputs);
    gradients_ = outputs.subspan(params.forward_outputs);
    for (const std::size_t position : params.tangents) input_at(position).is_tangent = true;
    for (const std::size_t position : params.resident) input_at(position).is_resident = true;
    place_effects();
    require_forward();
    check_writes();
    find_only_backward();
    cut();
  }

  const value_plan& operator[](node_id value) const { return plans_[ir_.position(value)]; }
  argument_span forward_outputs() const { return forward_outputs_; }
  argument_span gradients() const { return gradients_; }
  bool is_input(node_id value) const { return ir_.position(value) < ir_.inputs(ir_.entry()).size(); }

 private:
  value_plan& at(node_id value) { return plans_[ir_.position(value)]; }

  value_plan& input_at(std::size_t position) {
    if (position >= ir_.inputs(ir_.entry()).size()) fail("the joint graph has no input ", position);
    return plans_[position];
  }

  bool acts(node_id node) const { return aliases_[node].has_effect || aliases_[node].writes; }
  bool is_view(node_id node) const {
    return !acts(node) && (aliases_[node].link == link_kind::view || aliases_[node].link == link_kind::same);
  }
  bool is_factory(node_id node) const { return ir_.op(node) != nullptr && ir_.op(node)->def.factory && !acts(node); }
  std::uint32_t group(node_id value) const { return aliases_.group(ir_.entry(), value); }

  bool can_rerun(node_id node) const {
    const op_info* op = ir_.op(node);
    if (op == nullptr || acts(node) || op->takes_code) return false;
    if (op->role == role::attribute) return !(*this)[node].overwritten;
    const bool views = !op->aliases.empty() && op->aliases[0].kind != result_alias::fresh;
    return views || op->def.elementwise || op->def.factory || op->role == role::getitem || op->role == role::clone;
  }

  /// Calls `visit` on the operands that a node needs. A factory needs only the layouts of its tensors.
  template <class Visit>
  void for_each_need(node_id node, Visit&& visit) const {
    for_each_value(ir_.arguments(node), [&](node_id operand) {
      if (!is_factory(node) || !ir_.type(operand).is_tensor() || (*this)[operand].only_backward) visit(operand);
    });
  }

  /// Each effect and write runs in one half. Effects go backward from the first use of a tangent on, but a wait stays
  /// forward if it needs no tangent and no effect has gone backward yet. What follows a backward wait in the memory
  /// that it frees goes with it.
  void place_effects() {
    const in_flight flights(aliases_, ir_.entry());
    if (flights.uses_streams()) fail("the joint graph switches or orders streams, so none of its calls may move");
    bool backward_began = false;
    bool has_backward_effect = false;
    for (const node_id value : values_) {
      value_plan& plan = at(value);
      const bool waits = ir_.op(value) != nullptr && !ir_.op(value)->def.waits_for.empty();
      plan.needs_tangent =
          plan.is_tangent || (aliases_[value].has_effect && (waits ? has_backward_effect : backward_began));
      for_each_value(ir_.arguments(value), [&](node_id operand) {
        plan.needs_tangent |= at(operand).needs_tangent || is_held_for_backward(value, operand);
      });
      backward_began = backward_began || (plan.needs_tangent && !is_input(value));
      has_backward_effect = has_backward_effect || (plan.needs_tangent && aliases_[value].has_effect);
      if (acts(value)) (plan.needs_tangent ? plan.backward : plan.forward) = true;
      if (flights.end_of(value) != value) note_start(value, flights.end_of(value));
      if (waits || flights.is_fence(value))
        for_each_value(ir_.arguments(value), [&](node_id operand) { awaited_[group(operand)] = value; });
    }
  }

  void note_start(node_id call, node_id end) {
    if (!end) return;
    for_each_value(ir_.arguments(call), [&](node_id operand) {
      node_id& last = read_until_[group(operand)];
      if (!last || ir_.position(last) < ir_.position(end)) last = end;
    });
  }

  /// Whether the node must follow a wait of the backward half, to read this operand or to write it.
  bool is_held_for_backward(node_id node, node_id operand) const {
    const auto is_backward = [&](const std::unordered_map<std::uint32_t, node_id>& waits) {
      const auto wait = waits.empty() ? waits.end() : waits.find(group(operand));
      return wait != waits.end() && (*this)[wait->second].needs_tangent;
    };
    return !is_view(node) && (is_backward(awaited_) || (aliases_[node].writes && is_backward(read_until_)));
  }

  void require_forward() {
    for_each_value(forward_outputs_, [&](node_id output) {
      if (at(output).needs_tangent)
        fail("the forward output ", ir_.name(output), " depends on a tangent, or on an effect after one is used");
      at(output).forward = true;
    });
    close_forward();
  }

  void close_forward() {
    for (auto value = values_.rbegin(); value != values_.rend(); ++value) {
      if (at(*value).forward)
        for_each_value(ir_.arguments(*value), [&](node_id operand) { at(operand).forward = true; });
    }
  }

  /// Calls move between the halves freely only in a pure graph, which may end by writing back to its inputs.
  void check_writes() {
    std::unordered_map<std::uint32_t, node_id> first_write;
    for (const write_fact& write : aliases_[ir_.entry()].writes) {
      if (write.reshapes || !aliases_[aliases_.root(write.value)].is_external) {
        fail(ir_.name(write.call), " writes to ", ir_.name(write.value), "; functionalize the joint graph first");
      }
      first_write.try_emplace(group(write.value), write.call);
    }
    if (first_write.empty()) return;
    const auto write_to = [&](node_id value) {
      const auto found = first_write.find(group(value));
      return found == first_write.end() ? node_id{} : found->second;
    };
    for (const node_id value : values_) {
      at(value).overwritten = write_to(value) && at(write_to(value)).forward;
      for_each_value(is_view(value) ? argument_span{} : ir_.arguments(value), [&](node_id operand) {
        const node_id write = write_to(operand);
        if (!write || ir_.position(value) <= ir_.position(write)) return;
        if (aliases_[value].writes && at(value).forward == at(write).forward) return;
        fail(ir_.name(value), " uses ", ir_.name(operand), " after ", ir_.name(write),
             " writes to it; functionalize the joint graph first");
      });
    }
    for_each_value(gradients_, [&](node_id gradient) {
      if (at(gradient).overwritten)
        fail("the gradient ", ir_.name(gradient), " lies in memory that the forward graph writes");
    });
  }

  /// A view is never saved, since it would keep its whole base alive. Nor is a factory's result: if both halves wrote
  /// to it, each would need a copy.
  std::int64_t cost_to_save(node_id value) const {
    const op_info* op = ir_.op(value);
    const value_type& type = ir_.type(value);
    const bool is_tuple =
        type.is_tuple() || aliases_[value].first_item || (!type.is_tensor() && op != nullptr && op->returns_several());
    const bool is_constant = has_role(op, role::attribute) && !(*this)[value].overwritten;
    if (is_tuple || is_constant || (type.is_tensor() && (is_view(value) || is_factory(value))))
      return cut_network::never;
    // The copy would be made before the wait.
    if (is_input(value) && (*this)[value].overwritten && awaited_.contains(group(value))) return cut_network::never;
    if (!type.is_tensor() || ((*this)[value].is_resident && !(*this)[value].overwritten)) return 1;
    const std::int64_t most = cut_network::never / static_cast<std::int64_t>(values_.size() + 1);
    const sym bytes = byte_count(type.tensor());
    std::unordered_map<std::string_view, std::int64_t> hints;
    for_each_symbol(bytes, [&](std::string_view name, interval range) {
      hints[name] = std::clamp(params_.symbol_hint, range.low, range.high);
    });
    const std::int64_t guess = evaluate(bytes, [&](std::string_view name) { return hints[name]; }).value_or(most);
    // Of two cuts with equal bytes, the one with fewer values costs less.
    return std::clamp<std::int64_t>(guess, 0, most / byte_weight - 1) * byte_weight + 1;
  }

  std::vector<bool> needed_backward(const std::vector<bool>& computed) const {
    std::vector<bool> needed(values_.size());
    const auto need = [&](node_id value) { needed[ir_.position(value)] = true; };
    for_each_value(gradients_, need);
    for (std::size_t i = values_.size(); i-- > 0;) {
      needed[i] = needed[i] || plans_[i].backward;
      if (needed[i] && computed[i]) for_each_need(values_[i], need);
    }
    return needed;
  }

  bool is_forward(node_id value) const {
    return (*this)[value].forward || (is_input(value) && !(*this)[value].is_tangent);
  }

  /// Only cheap calls may move into the forward half, which inference runs too.
  void find_only_backward() {
    for (const node_id value : values_) {
      value_plan& plan = at(value);
      plan.only_backward = plan.needs_tangent || (!is_forward(value) && !can_rerun(value));
      for_each_value(ir_.arguments(value), [&](node_id operand) { plan.only_backward |= at(operand).only_backward; });
    }
  }

  void cut() {
    const std::vector<bool> relevant = needed_backward(std::vector<bool>(values_.size(), true));
    cut_network network(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const node_id value = values_[i];
      if (!relevant[i]) continue;
      network.cost_to_save(i, cost_to_save(value));
      if (is_forward(value) && !can_rerun(value)) {
        network.computed_only_forward(i);
        continue;
      }
      if (plans_[i].only_backward) network.computed_only_backward(i);
      for_each_need(value, [&](node_id operand) { network.feeds(ir_.position(operand), i); });
    }
    for_each_value(gradients_, [&](node_id gradient) { network.returned_backward(ir_.position(gradient)); });
    const std::optional<std::vector<bool>> computed = network.solve();
    if (!computed)
      fail("the backward graph needs a whole tuple, or a written tensor, that can be neither saved nor computed again");
    adopt(*computed, needed_backward(*computed));
  }

  void adopt(const std::vector<bool>& computed, const std::vector<bool>& needed) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      plans_[i].backward = needed[i] && computed[i];
      plans_[i].saved = needed[i] && !computed[i];
      plans_[i].forward = plans_[i].forward || plans_[i].saved;
      if (!plans_[i].backward) continue;
      for_each_value(ir_.arguments(values_[i]), [&](node_id operand) {
        if (needed[ir_.position(operand)]) return;
        at(operand).layout_only = true;
        // The forward half measures what the annotation leaves open.
        at(operand).forward = at(operand).forward || !is_static(ir_.type(operand).tensor());
      });
    }
    close_forward();
  }

  static constexpr std::int64_t byte_weight = 1024;

  const ir_index& ir_;
  const partition_params& params_;
  alias_analysis aliases_;
  std::span<const node_id> values_;
  std::vector<value_plan> plans_;                          ///< by position
  std::unordered_map<std::uint32_t, node_id> awaited_;     ///< by group: the latest wait for it
  std::unordered_map<std::uint32_t, node_id> read_until_;  ///< by group: where the last read in flight ends
  argument_span forward_outputs_;
  argument_span gradients_;
};

}  // namespace hoplite::detail::partitioning
