// Whether a write is worth making. Profit can only decline: nothing here makes a write legal.
#pragma once

#include <utility>

#include <hoplite/passes/reinplace/detail/write.hpp>

namespace hoplite::detail::reinplacing {

class profit : body_view {
 public:
  explicit profit(const body_state& state) : body_view(state) {}

  objection objection_to(const write& proposed) const {
    if (proposed.store) return is_worth_moving(proposed) ? objection{} : objection{objector::profit};
    if (proposed.parts.empty() && proposed.results.empty()) return {};
    const candidate& of = *proposed.of;
    const bool is_callers = memory_[proposed.allocation].is_external;
    if (!of.saves_copy && !of.is_wished() && !is_at_destination(proposed) && !has_part_in_place(proposed)) {
      if (of.kind != candidate_kind::twin || (!state_.params.reuse_buffers && !lowers_peak(proposed)))
        return {objector::profit};
      if (is_callers) return {objector::profit, copy_cause::read_only};
    } else if (raises_peak(proposed)) {
      return {objector::profit, copy_cause::peak_memory};
    }
    if (of.wished == wish::barred || !host_agrees(of.call, of.base, of.operand)) return {objector::profit};
    // A mere second name for the caller's memory would have to leave it when it is updated.
    const bool only_names = of.kind == candidate_kind::join ||
                            (of.source && proposed.parts.empty() && aliases_.root(of.source) == aliases_.root(of.base));
    if (only_names && !of.is_wished() && is_callers && facts_[of.result].is_claimed && !state_.has_destination(of))
      return {objector::profit, copy_cause::read_only};
    if (proposed.parts.empty() || !is_callers) return {};
    // What ends up as an output has to leave the caller's memory anyway, and leaves it cheapest now.
    if (of.result && facts_[of.result].feeds_output && !state_.has_destination(of) && !of.is_wished())
      return {objector::profit, proposed.later_writes.empty() ? copy_cause::read_only : copy_cause::escapes};
    return proposed.later_writes.empty() || may_write_operands() ? objection{} : objection{objector::profit};
  }

  /// Of a write that changes nothing: two names for one memory would be in the way of an update through either.
  bool prefers_sharing(const candidate& of) const {
    if (of.is_wished()) return true;
    const node_facts& result = facts_[of.result];
    if (of.kind == candidate_kind::clone) return !result.is_claimed && !result.is_aliased && !is_base_updated(of);
    // A scatter of a part onto itself is no more than a clone.
    const destination& home = state_.destination_of[of];
    const bool goes_home = home.memory && (!home.scatter || aliases_.root(home.memory) == aliases_.root(of.base));
    const bool is_clone = aliases_.root(of.source) == aliases_.root(of.base) && !goes_home;
    return !is_clone || !is_base_updated(of);
  }

  /// Moving a reader can raise peak memory, so it must save a copy.
  bool is_worth_waiting(const candidate& of) const {
    if (of.kind == candidate_kind::join) return true;
    if (!of.saves_copy || of.overwrites) return state_.has_destination(of);
    const op_info* factory = facts_.factory_of(state_.body, of.base);
    return factory == nullptr || !factory->def.undefined || of.kind == candidate_kind::operand;
  }

  /// Whether the reader, if it ran first, could no longer reuse a dead operand that is larger than the base.
  bool would_cost_reuse(const candidate& of, node_id reader) const {
    const std::span<const candidate> its = facts_.candidates_of(reader);
    if (!state_.params.lower_peak || its.size() != 1 || state_.has_destination(of)) return false;
    const candidate& other = its[0];
    return other.kind == candidate_kind::twin && !other.saves_copy && other.result &&
           aliases_.root(other.base) == aliases_.root(of.base) &&
           constant_bytes(facts_.layout(other.base)) > constant_bytes(facts_.layout(of.base)) &&
           state_.peak().needs_reuse(other);
  }

  /// Lowest for what saves least: the program's own clone, an element-wise call, then a result with no destination.
  std::pair<int, std::int64_t> cost_of_giving_up(const candidate& of) const {
    const int rank = of.kind == candidate_kind::clone ? 0 : !of.saves_copy ? 1 : state_.has_destination(of) ? 3 : 2;
    return {rank, constant_bytes(facts_.layout(of.base))};
  }

  /// Whether copying operands, of so many bytes with this one, costs less than giving up the base.
  bool prefers_copying_operands(const write& proposed, node_id operand, const sym& bytes) const {
    if (proposed.of->is_wished()) return true;
    if (!ir_.has_layouts()) return is_likely_less(*proposed.of, operand, bytes, bytes_at_stake(proposed));
    if (proposed.of->source) return costs_no_more(bytes, bytes_at_stake(proposed), stores_result(proposed));
    // A result with a destination would cost a second copy of the base.
    const bool has_destination = state_.has_destination(*proposed.of);
    const sym base_cost = byte_count(*proposed.whole.type) * (has_destination ? 2 : 1);
    const sym own_cost = bytes * (proposed.of->kind == candidate_kind::wrapped ? 1 : 2);
    return proposed.of->saves_copy && !provably_less(base_cost, own_cost) &&
           (has_destination || provably_less(own_cost, base_cost));
  }

  /// The bytes that the write saves: a copy of its base, less a part that a pure scatter writes for free, and the copy
  /// to its destination.
  sym bytes_at_stake(const write& proposed) const {
    const candidate& of = *proposed.of;
    const sym base = byte_count(*facts_.layout(of.base));
    sym stored = stores_result(proposed) ? base : sym(0);
    const op_info* factory = facts_.factory_of(state_.body, of.base);
    if (!of.saves_copy || of.overwrites || (factory != nullptr && factory->def.undefined)) return stored;
    // A host without layouts has no pure kernels either: it copies all of the base, and then writes.
    return stored + (of.source && ir_.has_layouts() ? base - byte_count(*facts_.parts_of(of)[0]) : base);
  }

  /// Whether copies of old views, of so many bytes with this one, cost less than giving up the base.
  bool prefers_saving(const write& proposed, node_id view, const sym& bytes) const {
    const candidate& of = *proposed.of;
    const sym stake = bytes_at_stake(proposed);
    const reinplace_candidate copy{of.call, ir_.ops().find(role::clone), view};
    const bool wins_a_tie = of.source && provably_equal(bytes, stake) && has_elements(*facts_.parts_of(of)[0]);
    const bool is_smaller =
        ir_.has_layouts() ? provably_less(bytes, stake) || wins_a_tie : is_likely_less(of, view, bytes, stake);
    if (!is_smaller && !of.is_wished()) return false;
    // A host that rewrites by itself has agreed to copies, and needs no operator for them.
    if (!ir_.has_layouts()) return state_.may_hand_copy_to(of.call, view);
    return !facts_.adds_nodes || (copy.op && (!state_.params.policy || state_.params.policy(copy)));
  }

  bool may_take_apart(node_id concatenation) const { return host_agrees(concatenation, concatenation); }

  /// Of a candidate that may not take its base: a loop copies once and not on each trip, a factory runs again, and a
  /// twin that overwrites needs only room.
  bool prefers_writing_a_copy(const candidate& of, const objection& why_not, std::size_t siblings) const {
    if (of.kind == candidate_kind::carry && of.wished == wish::barred) return true;
    if (!of.saves_copy && of.kind != candidate_kind::twin) return false;
    if ((why_not.cause == copy_cause::declined && of.wished != wish::barred) || of.kind == candidate_kind::operand)
      return false;
    if (of.kind == candidate_kind::carry) return true;
    if (of.kind == candidate_kind::twin && of.saves_copy && of.overwrites && siblings == 1 && of.result &&
        !aliases_[of.call].has_effect && facts_.adds_nodes && facts_.has_roles({role::empty_like}) &&
        is_dense(*facts_.layout(of.base)))
      return true;
    const op_info* factory = facts_.factory_of(state_.body, of.base);
    if (factory == nullptr || !of.result || !region{facts_.layout(of.base)}.coincides({facts_.layout(of.result)}))
      return false;
    if (of.kind == candidate_kind::twin) return of.saves_copy && siblings == 1 && !aliases_[of.call].has_effect;
    return of.kind == candidate_kind::clone || factory->def.undefined || !of.overwrites;
  }

 private:
  /// Beyond `distance_moved`, a call keeps alive no more bytes of operands than this many results.
  static constexpr std::int64_t operands_per_result = 4;

  bool host_agrees(node_id call, node_id base, std::uint32_t operand = no_operand) const {
    return !state_.params.policy || state_.params.policy({call, unwrap(ir_, call).op->id, base, operand});
  }

  bool may_write_operands() const { return state_.params.write_in_subgraphs || state_.body == ir_.entry(); }

  /// Symbols seldom prove that a slice or a scatter's source is smaller than the whole, though it can't be larger.
  bool is_likely_less(const candidate& of, node_id copied, const sym& bytes, const sym& stake) const {
    const node_id whole = copied == of.source ? of.base : aliases_.root(copied);
    return !same_sizes(*facts_.layout(copied), *facts_.layout(whole)) ? !provably_less_equal(stake, bytes)
                                                                      : provably_less(bytes, stake);
  }

  static bool costs_no_more(const sym& bytes, const sym& stake, bool wins_a_tie) {
    return wins_a_tie ? !provably_less(stake, bytes) : provably_less(bytes, stake);
  }

  /// Whether a result that is computed elsewhere would have to be copied here. Not so if the scatter that stores it
  /// may have to make a new tensor anyway.
  bool stores_result(const write& proposed) const {
    if (proposed.of->is_for_subgraph() || !is_at_destination(proposed)) return false;
    const candidate_id store = state_.destination_of[*proposed.of].scatter;
    return !store || state_.destination_of[store].memory || !memory_[proposed.allocation].is_external;
  }

  static bool has_part_in_place(const write& proposed) {
    const candidate& of = *proposed.of;
    return of.kind == candidate_kind::join && !proposed.is_result_written && proposed.parts.size() < of.parts.count;
  }

  /// Only where the result lies as it would anyway, and no write of the program comes near, so that it costs no copy.
  bool lowers_peak(const write& proposed) const {
    const candidate& of = *proposed.of;
    if (!state_.params.lower_peak || !of.result || !proposed.later_writes.empty()) return false;
    return !memory_[proposed.allocation].is_external && facts_.version(of.base).last_read <= ir_.position(of.call) &&
           proposed.whole.coincides({facts_.layout(of.result)}) && !proposed.is_result_written &&
           (!facts_.promised()[of.result] || memory_.has_promised_strides(of.base)) && state_.peak().needs_reuse(of);
  }

  /// A result that takes a small view keeps all of that view's memory alive.
  bool raises_peak(const write& proposed) const {
    const candidate& of = *proposed.of;
    const node_id root = memory_[proposed.allocation].root;
    if (!state_.params.lower_peak || !of.result || of.wished >= wish::preferred || aliases_[root].is_external)
      return false;
    const tensor_type* all = facts_.layout(root);
    if (all == nullptr || all == proposed.whole.type ||
        provably_less_equal(byte_count(*all), byte_count(*proposed.whole.type)))
      return false;
    // The search that favours a candidate checks the finished plan's peak instead, if all of that can be weighed.
    return (!of.is_wished() || !state_.peak().weighs_all()) && !state_.peak().can_hold_base(of);
  }

  /// Whether the base lies in the memory that the result is to end up in, and no earlier copy has led it away.
  bool is_at_destination(const write& proposed) const {
    const node_id home = state_.destination_of[*proposed.of].memory;
    if (!home) return false;
    if (memory_.of(home).allocation) return memory_.of(home).allocation == proposed.allocation;
    const candidate_id maker = facts_.version(proposed.base).made_by;
    return !maker || state_.destination_of[maker].memory != home || memory_.of(proposed.base).on;
  }

  /// Whether another call could write the base while the result is still to be read.
  bool is_base_updated(const candidate& of) const {
    read_id first = facts_.version(of.base).first_update;
    while (first && facts_.reads[first].node == of.call) first = facts_.reads[first].next_update;
    return first && facts_.reads[first].position <= facts_[of.result].last_read;
  }

  bool is_worth_moving(const write& proposed) const {
    // Its in-place twin was to save a copy, and the report must go on saying why it doesn't.
    const std::span<const candidate> own = facts_.candidates_of(proposed.call);
    if (std::any_of(own.begin(), own.end(), [](const candidate& each) { return each.saves_copy; })) return false;
    if (!may_write_operands() || !host_agrees(proposed.call, proposed.allocation ? proposed.base : proposed.store))
      return false;
    if (state_.params.lower_peak && !state_.peak().can_hold_operands(proposed.call, proposed.store, proposed.siblings))
      return false;
    if (state_.order.now() - state_.order.turn_of(proposed.call) < facts_.limits.distance_moved) return true;
    std::int64_t bytes = 0;
    for (const read& operand : facts_.reads_of(proposed.call))
      bytes += std::min(constant_bytes(facts_.layout(operand.value)), INT64_MAX / 2 - bytes);
    return bytes / operands_per_result <= constant_bytes(proposed.whole.type);
  }
};

}  // namespace hoplite::detail::reinplacing
