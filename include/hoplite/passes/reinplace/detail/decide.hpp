// Drafts the decision for one call: proposes writes, and takes those that profit wants and legality allows.
#pragma once

#include <hoplite/passes/reinplace/detail/legality.hpp>
#include <hoplite/passes/reinplace/detail/profit.hpp>

namespace hoplite::detail::reinplacing {

class decider : body_view {
 public:
  decider(const body_state& state, decision& draft)
      : body_view(state), draft_(draft), writes_(state), legality_(state, draft), profit_(state) {}

  /// Takes the candidate's base, or else says why not. Ask for each of the call's candidates, in order.
  const objection& try_base(const candidate& of) {
    verdict& made = draft_[of];
    if (made.is_displaced) {
      made.lost_to_sibling = true;
      return made.why_not = {objector::reads, copy_cause::own_argument, of.call};
    }
    // A base that is no operand may be yet to come.
    if (!state_.order.is_done(of.base)) return made.why_not = {objector::reads, copy_cause::later_read, of.base};
    write proposed = writes_.in_place(of);
    if (writes_.changes_nothing(proposed) && profit_.prefers_sharing(of)) proposed.parts.clear();
    made.why_not = profit_.objection_to(proposed);
    const std::size_t refusals = state_.pending.steps().refusals();
    if (!made.why_not) made.why_not = clear_the_way(proposed);
    if (made.why_not && state_.pending.steps().refusals() != refusals)
      made.why_not = {made.why_not.by, copy_cause::search_limit};
    if (!made.why_not) take(proposed);
    // More memory would not help where the write is illegal too.
    if (made.why_not.cause == copy_cause::peak_memory) {
      own_conflicts own;
      const objection found = legality_.objection_to(proposed, own);
      if (found && found.by != objector::reads) made.why_not = found;
    }
    return made.why_not;
  }

  /// Says what each candidate does that did not get its base.
  void settle_the_rest() {
    const std::span<const candidate> all = draft_.candidates;
    const auto is_taken = [&](const candidate& each) { return draft_[each].what != outcome::pure; };
    for (const candidate& each : all) {
      if (draft_[each].why_not.needed && !draft_[each].is_displaced) try_saving_views(each);
    }
    if (std::all_of(all.begin(), all.end(), is_taken)) return;
    const bool is_twin_used = all[0].kind == candidate_kind::twin && std::any_of(all.begin(), all.end(), is_taken);
    if (is_twin_used && !all[0].saves_copy) return can_split() ? void() : abandon();

    for (const candidate& each : all) {
      verdict& made = draft_[each];
      if (is_taken(each)) continue;
      // A wrapper is defined to write a copy, so that is no new write.
      if (each.kind == candidate_kind::wrapped) {
        made.what = outcome::copied;
        continue;
      }
      const bool must_copy = is_twin_used || made.is_displaced;
      if (!must_copy && !profit_.prefers_writing_a_copy(each, made.why_not, all.size())) continue;
      if (is_legal(writes_.on_copy(each))) {
        made.what = outcome::copied;
      } else if (must_copy) {
        return abandon();
      }
    }
  }

 private:
  bool is_legal(const write& proposed) const {
    own_conflicts own;
    return !legality_.objection_to(proposed, own);
  }

  void take(const write& proposed) {
    const candidate& of = *proposed.of;
    legality_.note_taken(proposed);
    const bool writes = !proposed.parts.empty() && of.parts.count > 0 && of.kind != candidate_kind::clone;
    draft_[of].what = writes ? outcome::in_place : outcome::shared;
  }

  /// For a write that won't wait for the readers of old values: it takes its base if copies of those cost less.
  void try_saving_views(const candidate& of) {
    std::vector<saved_view>& saved = draft_.given.saved;
    const std::size_t before = saved.size();
    const write proposed = writes_.in_place(of);
    sym bytes;
    for (objection found = clear_the_way(proposed); found; found = clear_the_way(proposed)) {
      const tensor_type* type = found.needed ? facts_.layout(found.needed) : nullptr;
      if (type != nullptr) bytes += byte_count(*type);
      if (type == nullptr || draft_.given.saves(found.needed) ||
          !profit_.prefers_saving(proposed, found.needed, bytes) || !legality_.may_save(proposed, found.needed) ||
          !facts_.may_go_on(of.call, saved.size(), facts_.limits.saved_views)) {
        return saved.resize(before);
      }
      saved_view view{found.needed, found.reader, is_returned(found.needed)};
      if (facts_.adds_nodes && ir_.has_layouts() && !is_dense(*type)) {
        view.is_packed = legality_.may_pack(proposed, view.value);
        view.has_gaps = !view.is_packed;
      }
      if (view.has_gaps && state_.params.lower_peak && holds_copy_with_gaps(proposed)) {
        bytes += storage_extent(*type) * element_size(type->dtype) - byte_count(*type);
        if (!provably_less(bytes, profit_.bytes_at_stake(proposed))) return saved.resize(before);
      }
      saved.push_back(view);
    }
    draft_[of].why_not = {};
    take(proposed);
  }

  /// One such copy spans no more than the tensor that it is from. The gaps of any further one count as its bytes.
  bool holds_copy_with_gaps(const write& proposed) const {
    const std::vector<saved_view>& saved = draft_.given.saved;
    if (std::any_of(saved.begin(), saved.end(), [](const saved_view& each) { return each.has_gaps; })) return true;
    const node_id earlier = memory_[proposed.allocation].saved_with_gaps;
    return earlier && state_.is_still_read(earlier);
  }

  bool is_returned(node_id value) const {
    for (read_id at = facts_.version(value).first_read; at; at = facts_.reads[at].next) {
      if (!facts_.reads[at].node && facts_.reads[at].value == value) return true;
    }
    return false;
  }

  /// Asks about the write until it is legal, each time with more of the call's own operands out of its way.
  objection clear_the_way(const write& proposed) {
    const std::size_t copied_before = draft_.given.copied_operands.size();
    const std::size_t told_before = draft_.overlapping.size();
    small_vector<const candidate*, 2> displaced;
    sym bytes_copied;
    for (own_conflicts own;; own.clear()) {
      const objection found = legality_.objection_to(proposed, own);
      const auto is_cleared = [&](const read* operand) {
        if (proposed.of->kind == candidate_kind::operand && tell_subgraphs(*proposed.of, *operand)) return true;
        return operand->claim ? displace(proposed, facts_.candidates[operand->claim], displaced)
                              : copy_operand(proposed, operand->value, bytes_copied);
      };
      if (!found) return found;
      if (!own.empty() && std::all_of(own.begin(), own.end(), is_cleared)) continue;
      draft_.given.copied_operands.resize(copied_before);
      draft_.overlapping.resize(told_before);
      for (const candidate* sibling : displaced) draft_[*sibling].is_displaced = false;
      return found;
    }
  }

  bool tell_subgraphs(const candidate& of, const read& operand) {
    if (!ir_.has_layouts() && (of.overwrites || draft_.given.saves(operand.value))) return false;
    if ((operand.claim && draft_[facts_.candidates[operand.claim]].what != outcome::pure) ||
        !legality_.is_left_to_subgraphs(of, operand.value) ||
        !facts_.may_go_on(of.call, draft_.overlapping.size(), facts_.limits.own_conflicts))
      return false;
    add_once(draft_.overlapping, overlapping_operand{&of, operand.value});
    return true;
  }

  /// Has another candidate of the call work on a copy, or be computed first.
  bool displace(const write& proposed, const candidate& sibling, small_vector<const candidate*, 2>& displaced) {
    if (draft_[sibling].what != outcome::pure) {
      draft_[*proposed.of].lost_to_sibling = true;
      return false;
    }
    // Scratch saves only an allocation, which is not worth a copy.
    if (proposed.of->is_for_subgraph() && proposed.of->overwrites) return false;
    if (sibling.kind == candidate_kind::operand || (sibling.kind == candidate_kind::carry && !sibling.saves_copy))
      return false;
    if (!state_.params.regions && sibling.kind == candidate_kind::wrapped &&
        !memory_.region_of(sibling.base).coincides(proposed.whole))
      return false;
    draft_[sibling].is_displaced = true;
    displaced.push_back(&sibling);
    return true;
  }

  bool copy_operand(const write& proposed, node_id operand, sym& bytes_copied) {
    if (draft_.given.copies(operand)) return true;
    const tensor_type* type = memory_.region_of(operand).type;
    if (!facts_.copies_operands || type == nullptr) return false;
    if (aliases_.flow(proposed.call) != nullptr && !state_.may_hand_copy_to(proposed.call, operand)) return false;
    // A wrapped kernel gets a copy with the operand's own strides.
    if (proposed.of->kind == candidate_kind::wrapped && self_overlaps(*type) != truth::no) return false;
    bytes_copied += byte_count(*type);
    if (!profit_.prefers_copying_operands(proposed, operand, bytes_copied)) return false;
    draft_.given.copied_operands.push_back(operand);
    return true;
  }

  /// The candidates that were taken counted on another that cannot do its part, so none is.
  void abandon() {
    draft_.given.clear();
    for (const candidate& each : draft_.candidates) {
      const objection own = draft_[each].why_not;
      draft_[each] = {each.kind == candidate_kind::wrapped ? outcome::copied : outcome::pure,
                      own ? own : objection{objector::reads, copy_cause::own_argument, each.call}};
    }
  }

  /// A foreach call can be split in two if all its tensors come in lists of one length.
  bool can_split() const {
    const op_info& op = *ir_.op(draft_.call);
    const argument_span arguments = ir_.arguments(draft_.call);
    return op.def.elementwise && op.results.size() == 1 && op.results[0].list &&
           std::all_of(arguments.begin(), arguments.end(), [&](const argument& each) {
             return each.is_list() ? each.items().size() == draft_.candidates.size()
                                   : !each.is_value() || ir_.type(each.node()).is_scalar();
           });
  }

  decision& draft_;
  write_builder writes_;
  legality legality_;
  profit profit_;
};

}  // namespace hoplite::detail::reinplacing
