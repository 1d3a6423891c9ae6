// The one place where a decision takes effect: its results get their memory, and its writes their order.
#pragma once

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/reinplace/detail/write.hpp>

namespace hoplite::detail::reinplacing {

class committer {
 public:
  committer(body_state& state, edit_plan& plan)
      : state_(state),
        facts_(state.facts),
        aliases_(facts_.aliases),
        ir_(facts_.ir),
        memory_(state.memory),
        plan_(plan) {}

  void place_inputs() {
    const std::span<const node_id> inputs = ir_.inputs(state_.body);
    std::vector<bool> is_donated(inputs.size());
    for (const donation& each : state_.request.donations) is_donated[each.input] = true;
    std::vector<bool> is_in_the_way(inputs.size());
    for (const auto& [written, other] : state_.request.overlaps) is_in_the_way[other] = true;
    // By group. The input that names a group may be untracked, and then has no allocation.
    small_vector<allocation_id, 16> first_of(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!facts_[inputs[i]].is_tracked && !is_donated[i] && !is_in_the_way[i]) continue;
      const bool may_overlap = aliases_[inputs[i]].may_overlap_input || is_in_the_way[i];
      const group_id group = facts_.group(state_.body, inputs[i]);
      const allocation_id at = memory_.allocate(
          {.root = inputs[i], .group = group, .is_external = !is_donated[i] || may_overlap, .may_alias = may_overlap});
      if (!first_of[group.index]) first_of[group.index] = at;
      if (may_overlap) join(at, first_of[group.index]);
      place(inputs[i], {at}, inputs[i]);
    }
    for (const auto& [written, other] : state_.request.overlaps)
      join(memory_.of(inputs[written]).allocation, memory_.of(inputs[other]).allocation);
    // Of all the outputs, only the one that the caller expects there may live in a donated input.
    for (const donation& each : state_.request.donations) {
      if (state_.body == ir_.entry() || (!each.output && state_.request.stacks_results)) continue;
      const argument output = each.output ? elements_of(ir_.outputs(state_.body))[each.output.index] : argument{};
      memory_.buffer_of(memory_.of(inputs[each.input]).allocation)
          .escapes.join(output.is_value() ? escape{aliases_.root(output.node())} : escape{.has_others = true});
    }
  }

  /// The call must have just had its turn.
  void commit(const decision& made) {
    const node_id call = made.call;
    dead_links_ = made.dead_links;
    state_.decided.record(made);
    note_uses(call, call);
    follow_saves(call);
    for_each_moved_call(ir_, call, made.store, made.given, [&](node_id source) { move_reads(source, call); });
    for (const saved_view& each : made.given.saved) save(each, call);
    for (const candidate& each : made.candidates) {
      if (state_.estimate) state_.estimate->note_verdict(each, made[each].takes_base());
      if (made[each].takes_base()) note_taken(each, made[each]);
    }
    if (aliases_[call].link != link_kind::root || (has_role(ir_.op(call), role::getitem) && !aliases_[call].has_effect))
      return;
    place_result(call, call);
    place_items(call);
  }

 private:
  void note_uses(node_id reads_of, node_id user) {
    for (const read& each : facts_.reads_of(reads_of)) {
      if (const allocation_id at = memory_.of(each.value).allocation) memory_.note_use(at, user);
    }
  }

  /// All that is decided from here on takes the call to read the copy of a saved value, so that copy must exist by
  /// then.
  ///
  ///     a = neg(row)                    # has its turn after the next call, and may then move to a later store
  ///     b = slice_scatter(row, v)       # saves `row`, and writes it
  void follow_saves(node_id call) {
    for (const read& each : facts_.reads_of(call)) {
      if (const node_id saver = memory_.saver_of(each.value)) state_.order.add_edge(saver, call);
    }
  }

  void save(const saved_view& view, node_id writer) {
    state_.order.add_edge(view.value, writer);
    memory_.note_saved(view.value, writer);
    if (view.has_gaps) memory_[memory_.of(view.value).allocation].saved_with_gaps = view.value;
    if (view.is_output) memory_.buffer_of(memory_.of(view.value).allocation).escapes = {};
  }

  /// The source's operands are now read at the store, which the next writes to them must therefore follow.
  void move_reads(node_id source, node_id store) {
    note_uses(source, store);
    state_.decided.note_moved(source);
    if (state_.estimate) state_.estimate->note_move(source, store);
    const auto precede = [&](group_id group) {
      const auto writes = state_.contents.writes_after(group, ir_.position(source));
      if (!writes.empty()) state_.order.add_edge(store, writes[0].fact->call);
    };
    for (const read& each : facts_.reads_of(source)) {
      const allocation_id at = memory_.of(each.value).allocation;
      if (!at) continue;
      precede(facts_.group(state_.body, each.value));
      memory_.for_each_group(at, precede);
    }
  }

  void note_taken(const candidate& each, const verdict& made) {
    const allocation_id at = memory_.of(each.base).allocation;
    const bool is_result_written = write_builder(state_).is_result_written(each);
    allocation& home = memory_[at];
    memory_.buffer_of(at).is_reused = true;
    if (each.item == nullptr) state_.order.add_edge(each.base, each.call);
    if (made.what == outcome::in_place || is_result_written) memory_.note_write(at, each.call, state_.order);
    if (is_result_written) home.has_foreign_writes = memory_.buffer_of(at).has_writes = true;
    // A collective, like `copy`, writes all of its operand in either form.
    if (each.saves_copy && !each.overwrites && (!aliases_[each.call].has_effect || each.kind != candidate_kind::twin))
      home.saved_a_copy = true;
    if (each.is_wished() || each.leaves_a_part) home.saved_a_copy = true;
  }

  /// Results are placed when their call runs, not when they are picked, since their memory is at risk from then on.
  void place_items(node_id call) {
    if (!aliases_[call].first_item) return;
    for (small_vector<node_id, 4> left{call}; !left.empty();) {
      const node_id next = left.back();
      left.pop_back();
      const std::size_t first = left.size();
      for (node_id item = aliases_[next].first_item; item; item = aliases_[item].next_item) {
        if (aliases_[item].link == link_kind::root && facts_.is_live[item]) left.push_back(item);
      }
      // In program order, as one may view an earlier one.
      for (std::size_t i = left.size(); i-- > first;) place_result(left[i], call);
    }
  }

  void place_result(node_id result, node_id call) {
    const node_facts& version = facts_[result];
    if (!version.is_tracked) return;
    const candidate* maker = likeliest_maker(version);
    const verdict made = maker != nullptr ? state_.decided[*maker] : verdict{};
    if (made.takes_base() && !made.may_be_fresh) {
      return place(result, write_builder(state_).place_of_result(*maker, memory_.region_of(maker->base)), call);
    }

    const bool is_copied_carry =
        made.what == outcome::copied && maker->kind == candidate_kind::carry && !made.may_be_fresh;
    const bool is_traded = made.what != outcome::pure && maker->next_in_ring;
    small_vector<node_id, 4> sources;
    const std::vector<maybe_link>& links = aliases_[state_.body].links;
    for (std::size_t i = version.first_link.index; i < links.size() && links[i].alias == result; ++i) {
      if (!std::binary_search(dead_links_.begin(), dead_links_.end(), i)) sources.push_back(links[i].source);
    }
    const bool may_alias = made.takes_base() || is_traded || (!sources.empty() && !is_copied_carry) ||
                           (result == call && version.is_aliased && !ir_.type(call).is_tensor());
    const bool is_borrowed = !is_copied_carry && std::any_of(sources.begin(), sources.end(), [&](node_id source) {
      return is_copy_for_others(source);
    });
    placement fresh = maker != nullptr && !made.takes_base() ? fresh_placement(*maker, made) : placement{};
    fresh.allocation = memory_.allocate({.root = result,
                                         .group = is_copied_carry ? group_id{} : facts_.group(state_.body, result),
                                         .is_external = aliases_[result].is_external || is_borrowed,
                                         .may_alias = may_alias});
    for (candidate_id each = version.made_by; each; each = facts_.candidates[each].other_maker)
      join_bases(fresh.allocation, facts_.candidates[each]);
    for (const node_id source : sources) {
      if (may_alias) join(fresh.allocation, memory_.of(source).allocation);
    }
    if (result == call && facts_[call].has_views_of_results) {
      for (const candidate& each : facts_.candidates_of(call)) {
        if (each.result != call && state_.decided[each].what != outcome::copied)
          join(fresh.allocation, memory_.of(each.base).allocation);
      }
    }
    place(result, fresh, call);
  }

  /// The reads of a saved value hold up no write, so a result that may lie in its copy is read-only while any remain.
  ///
  ///     old = slice(x)     # is saved from a write to x
  ///     r = loop(old)      # may be that copy
  ///     return update(r), old
  bool is_copy_for_others(node_id source) const {
    const node_id value = memory_.saved_ancestor(source);
    return value && (value != source || state_.is_still_read(value));
  }

  /// The one in whose base the result surely lies, or else may lie, if there is one.
  const candidate* likeliest_maker(const node_facts& version) const {
    const auto rank = [&](const candidate& of) {
      return std::pair(state_.decided[of].takes_base(), !state_.decided[of].may_be_fresh);
    };
    const candidate* best = nullptr;
    for (candidate_id each = version.made_by; each; each = facts_.candidates[each].other_maker) {
      if (best == nullptr || rank(facts_.candidates[each]) > rank(*best)) best = &facts_.candidates[each];
    }
    return best;
  }

  void join_bases(allocation_id result, const candidate& maker) {
    facts_.all_in_ring(maker, [&](const candidate& each) {
      if (state_.decided[each].takes_base()) join(result, memory_.of(each.base).allocation);
      return true;
    });
  }

  /// A new tensor can still differ from its annotation, if its operand was moved or its copy starts at offset 0.
  placement fresh_placement(const candidate& maker, const verdict& made) {
    const region base = memory_.region_of(maker.base);
    const tensor_type* result = facts_.layout(maker.result);
    if (result == nullptr || made.may_be_fresh) return {};
    const bool has_other_unit_strides = memory_.of(maker.base).has_other_unit_strides;
    if (made.what == outcome::copied) {
      return {.shift = state_.copy_keeps_offset(maker) ? base.offset() - result->offset : -result->offset,
              .has_other_unit_strides = has_other_unit_strides || base.type->strides != result->strides};
    }
    // Only an expanded base gives a result with a layout of its own. Windows keep theirs.
    if (maker.keeps_layout && (same_strides(*result, *base.type) || self_overlaps(*base.type) != truth::yes))
      return {.shift = base.shift, .has_other_unit_strides = has_other_unit_strides};
    if (memory_.of(maker.base).layout == nullptr) return {.has_other_unit_strides = has_other_unit_strides};

    const unwrapped_call call = unwrap(ir_, maker.call);
    const auto type_of = [&](node_id value) -> const value_type& {
      return memory_.of(value).layout != nullptr ? *plan_.keep(*memory_.of(value).layout) : ir_.type(value);
    };
    const value_type* inferred = plan_.keep(infer(*call.op, call.arguments, type_of).type);
    if (inferred->is_tuple() && maker.slot.index < inferred->elements().size())
      inferred = &inferred->elements()[maker.slot.index];
    const bool differs = inferred->is_tensor() && !same_strides(inferred->tensor(), *result);
    return {.layout = differs ? &inferred->tensor() : nullptr, .has_other_unit_strides = true};
  }

  void join(allocation_id a, allocation_id b) {
    const auto [kept, merged] = memory_.join(a, b);
    state_.pending.join(kept, merged);
  }

  /// As of the node `at`, the version's reads are pending, and precede the next writes to its new memory.
  void place(node_id root, const placement& where, node_id at) {
    memory_.place(root, where);
    state_.pending.add_reads_of(root);
    memory_.for_each_group(where.allocation, [&](group_id group) {
      if (group == facts_.group(state_.body, root)) return;
      const std::span<const existing_write> writes = state_.contents.writes_after(group, ir_.position(at));
      if (writes.empty() || state_.order.is_done(writes[0].fact->call)) return;
      for (read_id each = facts_[root].first_read; each; each = facts_.reads[each].next) {
        if (facts_.reads[each].position < writes[0].position)
          state_.order.add_edge(facts_.reads[each].node, writes[0].fact->call);
      }
    });
  }

  body_state& state_;
  const graph_facts& facts_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  buffers& memory_;
  edit_plan& plan_;
  std::span<const std::size_t> dead_links_;  ///< of the decision in hand
};

}  // namespace hoplite::detail::reinplacing
