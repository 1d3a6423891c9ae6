// Finds the operands that a call's subgraphs could update in place, from the layouts and the subgraphs' offers.
#pragma once

#include <hoplite/passes/reinplace/detail/candidate_list.hpp>

namespace hoplite::detail::reinplacing {

class subgraph_candidate_finder : candidate_list {
 public:
  subgraph_candidate_finder(graph_facts& facts, node_id call)
      : candidate_list(facts, call), first_(facts.candidates.next_id()) {}

  void add_operands(const call_flow& flow) {
    const item_table items(facts_, node_);
    small_vector<const argument*, 8> seen;
    for (const binding_flow& subgraph : flow.subgraphs) {
      const auto& offers = facts_.bodies[subgraph.binding.body()].offers;
      for (std::size_t i = 0; i < offers.size(); ++i) {
        const bound_input& input = subgraph.binding.inputs[i];
        if (!offers[i].output && !offers[i].saves_copy) continue;
        if (!shares_operand(input) || !is_tensor(*input.operand) || may_be_written(flow, input.operand)) continue;
        if (std::find(seen.begin(), seen.end(), input.operand) != seen.end()) continue;
        if (add_operand(flow, input, items)) seen.push_back(input.operand);
      }
    }
  }

 private:
  /// Whether a subgraph writes the operand, or memory that it may share. It would then have to see that write.
  bool may_be_written(const call_flow& flow, const argument* operand) const {
    const auto is_unsure = [&](node_id root) { return aliases_[root].may_alias || aliases_[root].may_overlap_input; };
    const node_id root = aliases_.root(operand->node());
    return std::any_of(flow.written.begin(), flow.written.end(), [&](const argument* written) {
      if (!written->is_value()) return false;
      const node_id other = aliases_.root(written->node());
      return other == root || is_unsure(root) || is_unsure(other);
    });
  }

  /// A subgraph may have an operand only if no other subgraph, and no later run of its own, expects the old contents.
  bool add_operand(const call_flow& flow, const bound_input& input, const item_table& items) {
    std::size_t receivers = 0;
    std::size_t exclusive = 0;
    std::size_t result = op_info::absent;
    bool saves_copy = false;
    wish inside = wish::none;
    for (const binding_flow& subgraph : flow.subgraphs) {
      for (std::size_t i = 0; i < subgraph.binding.inputs.size(); ++i) {
        if (subgraph.binding.inputs[i].operand != input.operand) continue;
        const input_offer& offer = facts_.bodies[subgraph.binding.body()].offers[i];
        const bound_result* paired = offer.output ? &subgraph.results[offer.output.index] : nullptr;
        ++receivers;
        if (input.kind == slot_kind::carry) {
          const auto feeds = [&](const bound_result& each) { return each.input == i; };
          if (std::none_of(subgraph.results.begin(), subgraph.results.end(), feeds)) continue;
          if (paired == nullptr || paired->input != i || ++exclusive > 1) return false;
        } else if (subgraph.binding.layout->runs == runs::one_of) {
          ++exclusive;
        } else if (subgraph.binding.repeats() && input.kind != slot_kind::slice) {
          return false;
        }
        if (subgraph.binding.inputs[i].kind != input.kind || input.kind > slot_kind::slice) return false;
        saves_copy = saves_copy || offer.saves_copy;
        inside = std::max(inside, offer.wished);
        const bool is_returned =
            paired != nullptr && (paired->kind == slot_kind::forwarded || paired->kind == slot_kind::carry);
        if (is_returned && input.kind != slot_kind::slice && result == op_info::absent) result = paired->result;
      }
    }
    const bool is_carry = input.kind == slot_kind::carry;
    if (is_carry ? exclusive != 1 : receivers != 1 && (exclusive != receivers || receivers > flow.subgraphs.size()))
      return false;

    node_id value;
    if (result != op_info::absent) {
      const result_flow& returned = flow.results[result];
      const auto is_other = [&](const argument* operand) { return operand != input.operand; };
      value = flow.returns_bare ? node_ : items[result];
      if (returned.has_sibling || returned.views_attribute || returned.is_operand || is_result_taken(result) ||
          std::any_of(returned.operands.begin(), returned.operands.end(), is_other)) {
        return false;
      }
    }
    if (!saves_copy && facts_.wish_for({node_, input.operand}) == wish::none && !(value && facts_[value].feeds_store))
      return false;
    candidate& added = add_whole(is_carry ? candidate_kind::carry : candidate_kind::operand, *input.operand, value);
    added.saves_copy = saves_copy;
    // A loop's body can also write a copy of its carry.
    if (!is_carry) added.wished = inside;
    if (result != op_info::absent) added.slot = slot_id(result);
    return true;
  }

  bool is_result_taken(std::size_t result) const {
    const std::span<const candidate> added = facts_.candidates[facts_.candidates.since(first_)];
    return std::any_of(added.begin(), added.end(), [&](const candidate& each) { return each.slot == slot_id(result); });
  }

  candidate_id first_;
};

}  // namespace hoplite::detail::reinplacing
