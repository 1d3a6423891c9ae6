// Finds the operands that a call's subgraphs could update in place, from the layouts and the subgraphs' offers.
#pragma once

#include <set>

#include <hoplite/ops/detail/held_results.hpp>
#include <hoplite/passes/reinplace/detail/candidate_list.hpp>
#include <hoplite/passes/reinplace/detail/carry_rings.hpp>

namespace hoplite::detail::reinplacing {

class subgraph_candidate_finder : candidate_list {
 public:
  subgraph_candidate_finder(graph_facts& facts, node_id call) : candidate_list(facts, call) {}

  void add_operands(const call_flow& flow) {
    const item_table items(facts_, node_);
    operand_set seen;
    is_taken_.resize(flow.results.size());
    note_writes(flow);
    add_exchanges(flow, items, seen);
    for (const binding_flow& subgraph : flow.subgraphs) {
      const auto& offers = facts_.bodies[subgraph.binding.body()].offers;
      for (std::size_t i = 0; i < offers.size(); ++i) {
        const bound_input& input = subgraph.binding.inputs[i];
        if (!offers[i].output && !offers[i].saves_copy) continue;
        if (!shares_operand(input) || !is_tensor(*input.operand) || may_be_written(input.operand)) continue;
        if (!seen.contains(input.operand) && add_operand(flow, input, items)) seen.add(input.operand);
      }
    }
  }

 private:
  bool is_unsure(node_id root) const { return aliases_[root].may_alias || aliases_[root].may_overlap_input; }

  void note_writes(const call_flow& flow) {
    for (const argument* written : flow.written) {
      if (!written->is_value()) continue;
      written_roots_.insert(aliases_.root(written->node()));
      writes_unsure_root_ = writes_unsure_root_ || is_unsure(aliases_.root(written->node()));
    }
  }

  /// Whether a subgraph writes the operand, or memory that it may share. It would then have to see that write.
  bool may_be_written(const argument* operand) const {
    const node_id root = aliases_.root(operand->node());
    return writes_unsure_root_ || written_roots_.contains(root) || (!written_roots_.empty() && is_unsure(root));
  }

  void add_exchanges(const call_flow& flow, const item_table& items, operand_set& seen) {
    const auto feeds_back = [](const binding_flow& each) {
      return std::any_of(each.results.begin(), each.results.end(),
                         [](const bound_result& result) { return result.input != op_info::absent; });
    };
    if (!facts_.exchanges_carries || !ir_.op(node_)->def.exchanges_carries ||
        std::count_if(flow.subgraphs.begin(), flow.subgraphs.end(), feeds_back) != 1)
      return;
    const binding_flow& loop = *std::find_if(flow.subgraphs.begin(), flow.subgraphs.end(), feeds_back);
    const auto& offers = facts_.bodies[loop.binding.body()].offers;
    for (const carry_ring& ring : find_carry_rings(facts_, loop)) {
      const auto saves_copy = [&](std::uint32_t input) { return offers[input].saves_copy; };
      const auto fits = [&](std::uint32_t input) { return fits_ring(flow, loop, ring, input, items); };
      if (std::none_of(ring.begin(), ring.end(), saves_copy)) continue;
      if (ring.size() > facts_.limits.exchanged_carries ||
          flow.results[loop.results[loop.output_feeding(ring[0])].result].is_pooled) {
        for (const std::uint32_t input : ring) facts_.cut_short.insert(ir_.inputs(loop.binding.body())[input]);
        continue;
      }
      if (!std::all_of(ring.begin(), ring.end(), fits)) continue;
      const std::size_t first = facts_.candidates.size();
      for (std::size_t k = 0; k < ring.size(); ++k) {
        const argument* operand = loop.binding.inputs[ring[k]].operand;
        const std::size_t result = loop.results[loop.output_feeding(ring[k])].result;
        candidate& added = add_whole(candidate_kind::carry, *operand, items[result]);
        added.slot = slot_id(result);
        added.next_in_ring = candidate_id(first + (k + 1) % ring.size());
        is_taken_[result] = true;
        seen.add(operand);
      }
    }
  }

  /// Each carry of a ring has the one layout, and on every trip holds memory that is the ring's alone.
  bool fits_ring(const call_flow& flow, const binding_flow& loop, const carry_ring& ring, std::uint32_t input,
                 const item_table& items) const {
    const argument* operand = loop.binding.inputs[input].operand;
    const node_id inside = ir_.inputs(loop.binding.body())[input];
    const tensor_type* model = facts_.layout(ir_.inputs(loop.binding.body())[ring[0]]);
    if (model == nullptr || !is_compact(*model) || !is_tensor(*operand) || may_be_written(operand) ||
        aliases_[inside].may_overlap_input || facts_.has_unknown_aliases(inside))
      return false;
    const std::uint32_t output = loop.output_feeding(input);
    const argument& next = elements_of(ir_.outputs(loop.binding.body()))[output];
    const std::size_t result = loop.results[output].result;
    const auto is_alike = [&](node_id value) {
      return facts_.layout(value) != nullptr && *facts_.layout(value) == *model;
    };
    const auto is_in_ring = [&](const argument* source) {
      return std::any_of(ring.begin(), ring.end(),
                         [&](std::uint32_t each) { return loop.binding.inputs[each].operand == source; });
    };
    const result_flow& returned = flow.results[result];
    return next.is_value() && aliases_.root(next.node()) != inside && is_alike(next.node()) &&
           !facts_.has_unknown_aliases(next.node()) && is_alike(inside) && is_alike(operand->node()) &&
           (!items[result] || is_alike(items[result])) && !returned.has_sibling && !returned.views_attribute &&
           std::all_of(returned.operands.begin(), returned.operands.end(), is_in_ring);
  }

  ///     def body(x, scratch):
  ///         t = fill(scratch, x)   # may write `scratch` on each trip, as the next doesn't read it either
  bool add_scratch(const call_flow& flow, const bound_input& input) {
    bool saves_copy = false;
    for (const binding_flow& subgraph : flow.subgraphs) {
      const auto receivers = subgraph.inputs_of(input.operand);
      for (const std::size_t i : receivers) {
        const input_offer& offer = facts_.bodies[subgraph.binding.body()].offers[i];
        if (!offer.is_scratch || receivers.size() > 1 || subgraph.binding.inputs[i].kind != slot_kind::capture ||
            subgraph.binding.layout->runs == runs::in_parallel)
          return false;
        saves_copy = saves_copy || offer.saves_copy;
      }
    }
    if (!saves_copy || flow.has_own_results) return false;
    add_whole(candidate_kind::operand, *input.operand, {}).overwrites = true;
    return true;
  }

  /// A subgraph may have an operand only if no other subgraph, and no later run of its own, expects the old contents.
  /// Nor may the operator: a carry is an earlier run's result, which it may still have to stack.
  bool add_operand(const call_flow& flow, const bound_input& input, const item_table& items) {
    std::size_t receivers = 0;
    std::size_t exclusive = 0;
    std::size_t result = op_info::absent;
    bool saves_copy = false;
    wish inside = wish::none;
    const bool is_carry = input.kind == slot_kind::carry;
    const bool may_float = facts_.lets_results_float(node_, is_carry);
    bool is_unread = may_float && !is_carry;
    for (const binding_flow& subgraph : flow.subgraphs) {
      for (const std::size_t i : subgraph.inputs_of(input.operand)) {
        const input_offer& offer = facts_.bodies[subgraph.binding.body()].offers[i];
        const bound_result* paired = offer.output ? &subgraph.results[offer.output.index] : nullptr;
        ++receivers;
        if (is_carry) {
          if (subgraph.output_feeding(i) == nowhere) continue;
          if (holds_results(*subgraph.binding.layout)) return false;
          if (may_float) paired = &subgraph.results[subgraph.output_feeding(i)];
          if (paired == nullptr || paired->input != i || ++exclusive > 1) return false;
        } else if (subgraph.binding.layout->runs == runs::one_of) {
          ++exclusive;
        } else if (subgraph.binding.repeats() && input.kind != slot_kind::slice) {
          return add_scratch(flow, input);
        }
        if (subgraph.binding.inputs[i].kind != input.kind || input.kind > slot_kind::slice) return false;
        saves_copy = saves_copy || offer.saves_copy;
        is_unread = is_unread && offer.is_scratch;
        inside = std::max(inside, offer.wished);
        const bool is_returned =
            paired != nullptr && (paired->kind == slot_kind::forwarded || paired->kind == slot_kind::carry);
        if (is_returned && input.kind != slot_kind::slice && result == op_info::absent) result = paired->result;
      }
    }
    if (is_carry ? exclusive != 1 : receivers != 1 && (exclusive != receivers || receivers > flow.subgraphs.size()))
      return false;

    node_id value;
    if (result != op_info::absent) {
      const result_flow& returned = flow.results[result];
      const auto is_other = [&](const argument* operand) {
        return operand != input.operand &&
               (is_carry || !operand->is_value() || operand->node() != input.operand->node());
      };
      value = flow.returns_bare ? node_ : items[result];
      const bool has_rival =
          is_taken_[result] || std::any_of(returned.operands.begin(), returned.operands.end(), is_other);
      // The plans of the subgraphs then tell what a floating result shares.
      const bool is_shared = returned.has_sibling || returned.views_attribute || has_rival;
      if (returned.is_operand || (is_shared && !may_float)) return false;
    }
    if (!saves_copy && facts_.wish_for({node_, input.operand}) == wish::none && !(value && facts_[value].feeds_store))
      return false;
    candidate& added = add_whole(is_carry ? candidate_kind::carry : candidate_kind::operand, *input.operand, value);
    added.saves_copy = saves_copy;
    added.overwrites = is_unread;
    // A loop's body can also write a copy of its carry.
    if (!is_carry) added.wished = inside;
    if (result == op_info::absent) return true;
    added.slot = slot_id(result);
    is_taken_[result] = true;
    return true;
  }

  small_vector<bool, 8> is_taken_;  ///< by result
  std::set<node_id> written_roots_;
  bool writes_unsure_root_ = false;
};

}  // namespace hoplite::detail::reinplacing
