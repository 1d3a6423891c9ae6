// The five invariants. A write is legal if and only if all hold, and nothing else in the pass decides what is safe.
#pragma once

#include <unordered_set>

#include <hoplite/passes/reinplace/detail/read_conflicts.hpp>
#include <hoplite/passes/reinplace/detail/saved_views.hpp>

namespace hoplite::detail::reinplacing {

/// Whether a result that may be its call's operand, as a loop's is when it makes no trip, could as well be a copy.
///
///     last = while_loop(x)
///     add_(x, 1)
///     return sum(last)      # observes it
inline bool is_identity_unobserved(const body_state& state, node_id call, node_id result) {
  const graph_facts& facts = state.facts;
  if (!result || !facts.aliases[result].may_alias) return true;
  if (state.request.observes_aliasing && facts[result].escapes) return false;
  const std::span<const existing_write> writes =
      state.contents.writes_after(facts.group(state.body, result), facts.ir.position(call));
  const auto is_through_alias = [&](const existing_write& each) {
    return facts.aliases[facts.aliases.root(each.fact->value)].may_alias;
  };
  if (std::any_of(writes.begin(), writes.end(), is_through_alias)) return false;
  if (writes.empty() || facts[result].last_read < writes[0].position) return true;
  if (writes.size() > 1 || !is_store(facts.ir, writes[0].fact->call)) return false;
  const argument_span store = facts.ir.arguments(writes[0].fact->call);
  // A store that may overlap its source does the same either way only if it is onto itself.
  const node_id source = store[1].node();
  const bool is_onto_itself = region{facts.layout(source)}.coincides({facts.layout(store[0].node())});
  if (facts[result].last_read != writes[0].position) return source == result && is_onto_itself;
  return is_onto_itself || facts.group(state.body, source) != facts.group(state.body, result);
}

/// For the writes of one call, given what `draft` has settled of its others.
class legality : body_view {
 public:
  legality(const body_state& state, const decision& draft) : body_view(state), draft_(draft), twins_(state) {}

  /// The first invariant that the write breaks. Reads comes last, as it is the only one that can be waited out. If all
  /// that it finds are operands of the call itself, it lists them in `own`.
  objection objection_to(const write& proposed, own_conflicts& own) const {
    if (proposed.parts.empty() && proposed.results.empty()) return {};
    if (const objection found = layout(proposed)) return found;
    if (const objection found = outputs(proposed)) return found;
    if (const objection found = writes(proposed)) return found;
    if (const objection found = ownership(proposed)) return found;
    return reads(proposed, own);
  }

  /// Tells the call's later writes of one that the draft has taken.
  void note_taken(const write& taken) {
    const auto escapes = [&](node_id result) { return static_cast<bool>(facts_[result].escapes); };
    if (draft_.candidates.size() > 1 && std::any_of(taken.results.begin(), taken.results.end(), escapes))
      taken_for_outputs_.insert(memory_.name_of_buffer(taken.allocation).index);
  }

  /// **Layout.** The result's users and the kernel that writes it accept the memory's dtype, strides and offset.
  ///
  ///     row = select(x, 0, 1)    # at offset 3
  ///     new = cumsum(row)        # may not write `row`, as its user counts from the storage's start
  ///     as_strided(new, ..., 0)
  objection layout(const write& proposed) const {
    const bool fits = (proposed.of != nullptr ? suits_users(proposed) : suits_store(proposed)) &&
                      (proposed.twin == nullptr || twins_.is_proven(proposed));
    return fits ? objection{} : objection{objector::layout, copy_cause::layout};
  }

  /// **Outputs.** Outputs alias what they aliased before: no input that they didn't, and no other output.
  ///
  ///     new = index_put(x, i, v)   # may not write x, though it is copied there
  ///     copy_(x, new)
  ///     return new                 # which the caller expects to be apart from x
  objection outputs(const write& proposed) const {
    if (proposed.of != nullptr && proposed.of->is_for_subgraph() && !keeps_identity(proposed))
      return {objector::outputs, copy_cause::escapes};
    if (!proposed.allocation) return {};
    const buffer& whole = memory_.buffer_of(proposed.allocation);
    for (const node_id result : proposed.results) {
      escape together = facts_[result].escapes;
      if (!together) continue;
      if (is_callers(proposed))
        return {objector::outputs, proposed.later_writes.empty() ? copy_cause::read_only : copy_cause::escapes};
      const escape others = saves_output_in(proposed.allocation) ? escape{} : whole.escapes;
      together.join(others);
      // If the old value is an output too, that says more.
      if (others && together.has_others)
        return {objector::outputs,
                facts_.version(proposed.base).escapes ? copy_cause::later_read : copy_cause::escapes,
                {},
                output_in(others)};
      if (taken_for_outputs_.contains(memory_.name_of_buffer(proposed.allocation).index))
        return {objector::outputs, copy_cause::escapes};
    }
    return {};
  }

  /// Outputs, for a loop that makes no trip on a host that then returns the operand itself.
  ///
  ///     new = index_put(x, i, v)   # has written x
  ///     copy_(x, new)
  ///     return while_loop(new)     # so the loop must get a copy
  bool may_return_operand(node_id operand) const {
    const allocation_id at = memory_.of(operand).allocation;
    if (!memory_.buffer_of(at).is_reused) return true;
    const escape& own = facts_.version(operand).escapes;
    const escape& shared = memory_.buffer_of(at).escapes;
    const bool has_moved = static_cast<bool>(memory_.of(operand).on);
    return !(has_moved && (memory_[at].may_alias || memory_[at].is_external)) && !shared.has_others &&
           shared.output == own.output;
  }

  /// **Writes.** The written elements are distinct, and no other write meets them before the result's last read.
  ///
  ///     new = index_put(x, i, v)   # may not write x
  ///     copy_(x, y)                # as this would replace it
  ///     return sum(new)            # before it is read
  objection writes(const write& proposed) const {
    if (proposed.allocation && may_be_written_unseen(proposed)) return {objector::writes, copy_cause::unknown_alias};
    if (!proposed.later_writes.empty()) {
      const existing_write& next = proposed.later_writes[0];
      const node_id end = state_.contents.end_of(proposed.call);
      const bool ends_first = proposed.parts.empty() || (end && ir_.position(end) < next.position);
      const auto survives = [&](node_id result) { return survives_next_write(proposed, result); };
      if (!ends_first || !std::all_of(proposed.results.begin(), proposed.results.end(), survives))
        return {objector::writes, copy_cause::later_read, next.fact->call};
    }
    if (!proposed.parts.empty() && has_distinct_elements(proposed) != truth::yes)
      return {objector::writes, copy_cause::self_overlap};
    return {};
  }

  /// **Ownership.** The memory is the graph's own or donated, or the program's next write replaces all that is written.
  ///
  ///     new = index_put(x, i, v)   # may write the input x
  ///     copy_(x, new)              # only because of this
  objection ownership(const write& proposed) const {
    if (!proposed.allocation || proposed.store || proposed.parts.empty()) return {};
    const objection read_only{objector::ownership, copy_cause::read_only};
    const objection unknown{objector::ownership, copy_cause::unknown_alias};
    if (proposed.later_writes.empty()) return is_callers(proposed) ? read_only : objection{};
    if (proposed.is_result_written) return is_callers(proposed) ? read_only : unknown;

    const allocation& home = memory_[proposed.allocation];
    if (aliases_[home.root].may_overlap_input) return unknown;
    const write_fact& next = *proposed.later_writes[0].fact;
    if (!has_role(ir_.op(next.call), role::copy_into) || aliases_.root(next.value) != home.root)
      return {objector::ownership, copy_cause::later_read, next.call};
    if (next.value == home.root && !aliases_[home.root].may_alias) return {};
    for (const region& part : proposed.parts) {
      if (!lies_in(state_, proposed, part, {facts_.layout(next.value)}))
        return {objector::ownership, home.is_external ? copy_cause::read_only : copy_cause::later_read, next.call};
    }
    return {};
  }

  /// **Reads.** Every read of the old contents that meets the written region has ended. That includes the call's own
  /// operands, unless it is element-wise on the identical region, and reads still in flight.
  ///
  ///     sent = all_gather(x)
  ///     new = add(x, 1)        # may write x only once it has moved behind the wait
  ///     got = wait(sent)
  ///     copy_(x, new)
  objection reads(const write& proposed, own_conflicts& own) const {
    // Among streams, any earlier call may still be reading, and memory may not even be freed at another time.
    if (state_.contents.flight && state_.contents.flight->may_overtake(proposed.call))
      return {objector::reads, copy_cause::unknown_alias};
    if (proposed.store && !operands_last_until_store(proposed)) return {objector::reads, copy_cause::later_read};
    if (!proposed.allocation) return {};
    if (!holds_what_is_named(proposed)) return {objector::reads, copy_cause::later_read};
    if (proposed.parts.empty()) return {};
    if (const node_id fence = fence_in_the_way(proposed)) return {objector::reads, copy_cause::later_read, fence};
    return read_conflicts(state_, draft_, twins_, proposed, own).find();
  }

  /// Reads, for the remaining readers of an old value: they may be given a copy that is made before the write.
  bool may_save(const write& proposed, node_id value) const {
    const escape& outputs = memory_.buffer_of(proposed.allocation).escapes;
    return save_check(state_, proposed).allows(value) && (!facts_.version(value).escapes || !outputs.has_others);
  }

  /// Layout, for those readers: they accept a copy without the value's gaps.
  bool may_pack(const write& proposed, node_id value) const {
    return save_check(state_, proposed).allows_packing(value);
  }

  /// Reads, for an operand that overlaps what a subgraph writes. If the call only hands it to the one subgraph that
  /// runs, once, then that subgraph's own plan keeps its reads and the write apart.
  ///
  ///     cond(p, F, G, x, x[0])   # F may write x once it has done with x[0]
  bool is_left_to_subgraphs(const candidate& of, node_id operand) const {
    const auto& subgraphs = aliases_.flow(of.call)->subgraphs;
    const auto runs_alone = [&](const binding_flow& each) {
      return each.binding.layout->runs == runs::one_of || (subgraphs.size() == 1 && !each.binding.repeats());
    };
    bool is_left = unwrap(ir_, of.call).wrapper == role::none && !aliases_.flow(of.call)->has_own_results &&
                   state_.contents.end_of(of.call) == of.call &&
                   std::all_of(subgraphs.begin(), subgraphs.end(), runs_alone);
    for_each_leaf(is_left ? ir_.arguments(of.call) : argument_span{}, [&](const argument& leaf) {
      if (!is_left || !leaf.is_value() || (leaf.node() != operand && &leaf != of.item)) return;
      is_left = std::all_of(subgraphs.begin(), subgraphs.end(), [&](const binding_flow& each) {
        const auto inputs = each.inputs_of(&leaf);
        return inputs.size() == 1 && each.binding.inputs[inputs[0]].kind == slot_kind::capture;
      });
    });
    return is_left;
  }

 private:
  bool saves_output_in(allocation_id at) const {
    return std::any_of(draft_.given.saved.begin(), draft_.given.saved.end(), [&](const saved_view& each) {
      return each.is_output && memory_.of(each.value).allocation == at;
    });
  }

  /// A value that is returned, if only one version is.
  node_id output_in(const escape& outputs) const {
    if (outputs.has_others) return {};
    std::size_t looked = 0;
    for (read_id at = facts_[outputs.output].first_read; at && ++looked <= facts_.limits.reads_looked_at;
         at = facts_.reads[at].next) {
      if (!facts_.reads[at].node) return facts_.reads[at].value;
    }
    return {};
  }

  /// The base is still in its place, and no earlier part of a concatenation has replaced an operand.
  bool holds_what_is_named(const write& proposed) const {
    if (!proposed.store) return !memory_.saved_ancestor(proposed.base);
    const auto is_replaced = [&](const read& operand) {
      const allocation_id at = memory_.of(operand.value).allocation;
      return memory_.may_share(at, proposed.allocation) &&
             (at != proposed.allocation || memory_.region_of(operand.value).may_overlap(proposed.earlier_parts));
    };
    const std::span<const read> operands = facts_.reads_of(proposed.call);
    return proposed.earlier_parts.type == nullptr || std::none_of(operands.begin(), operands.end(), is_replaced);
  }

  bool is_callers(const write& proposed) const {
    const allocation& home = memory_[proposed.allocation];
    return home.may_alias ? memory_.buffer_of(proposed.allocation).has_external : home.is_external;
  }

  static bool is_same_kind(const tensor_type* result, const tensor_type& memory) {
    return result == &memory || (result != nullptr && result->dtype == memory.dtype &&
                                 result->device == memory.device && same_sizes(*result, memory));
  }

  bool suits_users(const write& proposed) const {
    const candidate& of = *proposed.of;
    if (of.overreaches || (of.next_in_ring && !proposed.whole.coincides({facts_.layout(of.base)}))) return false;
    if (of.is_for_subgraph() && !ir_.has_layouts()) return true;
    // A result that no node names has no type, and only one that starts as a copy of its base surely has the base's.
    if (!of.result) return of.saves_copy || of.kind != candidate_kind::twin;
    const tensor_type* result = facts_.layout(of.result);
    if (!is_same_kind(result, *proposed.whole.type)) return false;

    const layout_demand demand = facts_.demands[of.result];
    // With no trip, PyTorch would have returned a dense copy of this carry, at offset 0.
    if (aliases_[of.result].may_be_compacted && (demand.offset || (demand.output_offset && !is_dense(*result))))
      return false;
    const placement at = write_builder(state_).place_of_result(*proposed.of, proposed.whole);
    const bool is_relocatable = facts_[of.result].is_relocatable;
    if (at.layout != nullptr && of.writes_out() && !ir_.op(of.call)->def.elementwise) return false;
    if (at.layout != nullptr) return is_relocatable && proposed.allocation && !demand.unit_strides;
    if (demand.unit_strides && at.has_other_unit_strides) return false;
    if (!is_relocatable && loses_promise(of)) return false;
    if (at.shift == 0) return true;
    if (state_.needs_offset(of.result) || at.shift.is_unknown()) return false;
    const sym bytes = at.shift * element_size(result->dtype);
    return !demand.alignment || (bytes.is_constant() && bytes.constant() % layout_demands::alignment == 0);
  }

  /// Whether users count on strides that the pure call promises, and the base only had in a trace.
  ///
  ///     y = convolution(x, w)
  ///     c = clone(y, contiguous_format)   # stays, though y is typed as contiguous
  ///     view(c, [-1])
  bool loses_promise(const candidate& of) const {
    if (of.keeps_layout || of.is_for_subgraph()) return false;
    const node_facts& result = facts_[of.result];
    const dims& sizes = facts_.layout(of.result)->sizes;
    // With one dimension, what is computed from the result is laid out alike whatever its stride. With more, only an
    // operator that picks the layout itself can promise what its base doesn't.
    const bool is_seen = std::count_if(sizes.begin(), sizes.end(), std::not_fn(is_unit)) <= 1
                             ? result.is_viewed || state_.needs_offset(of.result)
                             : of.kind == candidate_kind::clone || ir_.op(of.call)->def.returns_contiguous;
    return is_seen && facts_.promised()[of.result] && !memory_.has_promised_strides(of.base);
  }

  /// A kernel that is not element-wise may assume its usual strides. Autocast skips `out` forms.
  bool suits_store(const write& proposed) const {
    const op_info& op = *unwrap(ir_, proposed.call).op;
    const tensor_type* result = memory_.region_of(proposed.call).type;
    if (proposed.twin == nullptr) return is_same_kind(result, *proposed.whole.type);
    return is_same_kind(result, *proposed.whole.type) &&
           (op.def.elementwise || same_strides(*result, *proposed.whole.type)) &&
           (!op.out || !aliases_[state_.body].has_loose_types());
  }

  /// A subgraph that gets an operand to write returns that operand, or else the copy that it got.
  bool keeps_identity(const write& proposed) const {
    if (facts_.outputs_may_share && state_.contents.writes.empty() && !ir_.has_layouts()) return true;
    return facts_.all_in_ring(*proposed.of, [&](const candidate& of) {
      if (!is_identity_unobserved(state_, of.call, of.result)) return false;
      return proposed.allocation || !of.result || !facts_[of.result].escapes ||
             aliases_.flow(of.call)->results[of.slot.index].only_on_zero_trips;
    });
  }

  /// Whether the program may write, resize or transform this memory under a name that no analysis ties to it.
  bool may_be_written_unseen(const write& proposed) const {
    const allocation& home = memory_[proposed.allocation];
    const buffer& whole = memory_.buffer_of(proposed.allocation);
    const auto is_unknown = [&](node_id value) { return facts_.has_unknown_aliases(value); };
    if (is_unknown(home.root) || (home.may_alias && whole.has_unknown_aliases)) return true;
    if (proposed.store) return aliases_[home.root].is_restrided;
    // In place, the result and its base are one tensor, and `t_` on either would turn both.
    const auto is_restrided = [&](node_id value) { return aliases_[value].is_restrided; };
    if (std::any_of(proposed.results.begin(), proposed.results.end(), is_restrided) ||
        (is_restrided(home.root) && !proposed.later_writes.empty()))
      return true;
    return home.has_foreign_writes || (home.may_alias && whole.has_writes) ||
           std::any_of(proposed.results.begin(), proposed.results.end(), is_unknown);
  }

  truth has_distinct_elements(const write& proposed) const {
    // A store may be into a part of its base.
    if (proposed.store && self_overlaps(*proposed.whole.type) == truth::no) return truth::yes;
    if (proposed.store && ir_.op(proposed.store)->def.addresses_storage) return truth::maybe;
    return memory_.has_distinct_elements(proposed.base);
  }

  /// The result must be dead when the program next writes this memory, unless that write stores it in its own place.
  bool survives_next_write(const write& proposed, node_id result) const {
    const existing_write& next = proposed.later_writes[0];
    if (facts_[result].last_read < next.position) return true;
    const node_id own = proposed.of->result;
    // Carries that trade memory may end up in each other's, where the store of one would replace another.
    if (proposed.of->next_in_ring) return false;
    if (!own || !is_store(ir_, next.fact->call) || aliases_.root(next.fact->value) != memory_[proposed.allocation].root)
      return false;
    const node_id source = ir_.arguments(next.fact->call)[1].node();
    const bool is_last_read = facts_[result].last_read == next.position;
    const region stored{facts_.layout(next.fact->value)};
    if (aliases_.root(source) != own) {
      // The source only may be this result, as after a loop. If it is, it has the layout that it is annotated with.
      return is_last_read && !is_read_from(own, next.position) && stored.coincides({facts_.layout(source)});
    }
    const placement at = write_builder(state_).place_of_result(*proposed.of, proposed.whole);
    const region read{at.layout != nullptr ? at.layout : facts_.layout(source), at.shift};
    return stored.coincides(read) && (is_last_read || (proposed.later_writes.size() == 1 && result == own)) &&
           (facts_.adds_nodes || twins_.may_store_onto_itself(next.fact->call, *read.type, at));
  }

  bool is_read_from(node_id root, std::uint32_t position) const {
    for (read_id each = facts_[root].first_read; each; each = facts_.reads[each].next) {
      if (facts_.reads[each].position >= position) return true;
    }
    return false;
  }

  node_id fence_after(node_id node) const {
    const std::vector<node_id>& fences = state_.contents.fences;
    const auto next = std::partition_point(fences.begin(), fences.end(),
                                           [&](node_id fence) { return ir_.position(fence) <= ir_.position(node); });
    return next == fences.end() ? node_id{} : *next;
  }

  /// Until a fence, a call that was started elsewhere may be reading any input that the program doesn't write by then.
  node_id fence_in_the_way(const write& proposed) const {
    const node_id fence = proposed.store ? node_id{} : fence_after(proposed.call);
    if (!fence || !memory_.buffer_of(proposed.allocation).has_input) return {};
    const bool is_written_anyway =
        !proposed.later_writes.empty() && proposed.later_writes[0].position < ir_.position(fence);
    return is_written_anyway ? node_id{} : fence;
  }

  /// A call that moves to its store makes its reads there, so no write may have met its operands on the way.
  bool operands_last_until_store(const write& proposed) const {
    const node_id fence = fence_after(proposed.call);
    bool lasts =
        (!fence || ir_.position(fence) > ir_.position(proposed.store)) && !facts_.has_restrided_operand(proposed.call);
    const auto check = [&](group_id group) {
      const auto writes = state_.contents.writes_after(group, ir_.position(proposed.call));
      lasts = lasts && (writes.empty() || !state_.order.is_done(writes[0].fact->call));
    };
    for (const read& operand : facts_.reads_of(proposed.call)) {
      const allocation_id at = memory_.of(operand.value).allocation;
      if (!at) continue;
      // The call's own write is given up with the move.
      lasts = lasts && memory_.buffer_of(at).last_write <= state_.order.turn_of(proposed.call);
      check(facts_.group(state_.body, operand.value));
      memory_.for_each_group(at, check);
    }
    return lasts;
  }

  const decision& draft_;
  twin_check twins_;
  std::unordered_set<std::uint32_t> taken_for_outputs_;  ///< buffers, by the draft's earlier writes
};

}  // namespace hoplite::detail::reinplacing
