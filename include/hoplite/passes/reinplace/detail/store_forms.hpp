// Chooses how stored values get into memory: copied, already there, or computed there by a call that moves.
#pragma once

#include <hoplite/passes/reinplace/detail/joins.hpp>
#include <hoplite/passes/reinplace/detail/legality.hpp>
#include <hoplite/passes/reinplace/detail/profit.hpp>

namespace hoplite::detail::reinplacing {

class store_chooser : body_view {
 public:
  store_chooser(const body_state& state, decision& draft)
      : body_view(state), draft_(draft), writes_(state), legality_(state, draft), profit_(state) {}

  static bool has_stores(const graph_facts& facts, const decision& draft) {
    if (facts.ir.op(draft.call) != nullptr && facts.ir.op(draft.call)->joined_view) return true;
    return draft.candidates.empty() ? is_store(facts.ir, draft.call) : static_cast<bool>(draft.candidates[0].source);
  }

  /// For a `copy_`, and for a scatter or a concatenation once it has its verdict.
  void run() {
    const node_id store = draft_.call;
    if (ir_.op(store)->joined_view) return choose_for_concatenation();
    if (draft_.candidates.empty()) {
      const node_id to = ir_.arguments(store)[0].node();
      return choose(ir_.arguments(store)[1].node(), {to, memory_.of(to).allocation, memory_.region_of(to)});
    }
    const candidate& scatter = draft_.candidates[0];
    region part = memory_.region_in(scatter.base, facts_.parts_of(scatter)[0]);
    if (draft_[scatter].what == outcome::in_place && draft_.given.copied_operands.empty()) {
      choose(scatter.source, {scatter.base, memory_.of(scatter.base).allocation, part});
    } else if (draft_[scatter].what == outcome::copied) {
      part.shift = writes_.on_copy(scatter).whole.shift;
      choose(scatter.source, {scatter.base, {}, part});
    }
  }

 private:
  struct target {
    node_id base;
    allocation_id allocation;  ///< none for a new tensor
    region where;
  };

  write at_store(node_id source, const target& to) const {
    return writes_.at_store(source, draft_.call, to.base, to.allocation, to.where);
  }

  bool is_taken(const write& proposed) const {
    own_conflicts own;
    return !legality_.objection_to(proposed, own) && !profit_.objection_to(proposed);
  }

  static bool computes_some(const std::vector<store_form>& parts) {
    return std::find(parts.begin(), parts.end(), store_form::computed_there) != parts.end();
  }

  void choose(node_id source, const target& to) {
    if (draft_.candidates.empty() && writes_.is_already_at(source, to.allocation, to.where)) {
      draft_.store = store_form::already_there;
      return;
    }
    if (to.where.type == nullptr || !can_move(source)) return;
    std::vector<store_form> parts;
    if (const std::optional<join> joined = join::of(facts_, source)) {
      write by_parts = at_store(source, to);
      by_parts.twin = nullptr;
      if (is_taken(by_parts)) parts = forms_of_parts(*joined, to);
    }
    // One kernel is better than a copy for each part.
    const bool is_whole = !computes_some(parts) && has_out_form(source) && is_taken(at_store(source, to));
    if (is_whole || !parts.empty()) draft_.store = store_form::computed_there;
    if (!is_whole) draft_.given.parts = std::move(parts);
  }

  /// One that takes no base is left to its store, if that is its only use. Else it fills a new tensor, if that lets a
  /// part be computed in its place.
  void choose_for_concatenation() {
    const node_id call = draft_.call;
    const std::optional<join> joined = join::of(facts_, call);
    if (!joined) return;
    if (!draft_.candidates.empty() && draft_[draft_.candidates[0]].takes_base()) {
      const node_id home = draft_.candidates[0].base;
      draft_.given.parts = forms_of_parts(*joined, {home, memory_.of(home).allocation, memory_.region_of(home)});
      return;
    }
    const tensor_type& result = *facts_.layout(call);
    if ((facts_[call].is_store_source && can_move(call)) || !is_static(result) || !is_dense(result) ||
        result.offset != 0 || !facts_.has_roles({role::empty_strided}))
      return;
    std::vector<store_form> parts = forms_of_parts(*joined, {call, {}, {&result}});
    if (computes_some(parts) && profit_.may_take_apart(call)) draft_.given.parts = std::move(parts);
  }

  /// The parts that are computed there come first, in their order, and then the copies.
  std::vector<store_form> forms_of_parts(const join& joined, const target& to) const {
    std::vector<store_form> forms(joined.size(), store_form::copy);
    std::optional<tensor_type> computed;
    std::size_t first_computed = joined.size();
    for (std::size_t i = 0; i < joined.size(); ++i) {
      const node_id part = joined.part(i);
      const tensor_type place = joined.place_in(*to.where.type, i);
      const region where{&place, to.where.shift};
      if (writes_.needs_no_store(part, to.allocation, where)) {
        forms[i] = store_form::already_there;
      } else if (can_move(part) && has_out_form(part) && self_overlaps(place) == truth::no) {
        write proposed = at_store(part, {to.base, to.allocation, where});
        proposed.earlier_parts = {computed ? &*computed : nullptr, where.shift};
        proposed.siblings = joined.size();
        if (!is_taken(proposed)) continue;
        forms[i] = store_form::computed_there;
        first_computed = std::min(first_computed, i);
        computed = joined.run_in(*to.where.type, first_computed, i + 1);
      }
    }
    return forms;
  }

  /// Whether the value exists only to be stored, and its call could as well run later.
  bool can_move(node_id value) const {
    const value_facts& alias = aliases_[value];
    if (!facts_.adds_nodes || ir_.op(value) == nullptr || alias.link != link_kind::root || alias.may_alias ||
        alias.has_effect)
      return false;
    return facts_.only_read(value) != nullptr && !facts_[value].is_viewed && !facts_[value].is_blank &&
           !state_.contents.is_written(facts_.group(state_.body, value)) && state_.contents.end_of(value) == value &&
           !memory_.is_saved(value) && !draft_.given.copies(value) &&
           (facts_[value].is_lowered || state_.decided.may_stay(value));
  }

  /// Whether the call can be told where to put its result.
  bool has_out_form(node_id value) const {
    if (facts_[value].is_lowered) return count_fresh_outputs(unwrap(ir_, value)) == 1;
    return ir_.op(value)->out && !ir_.op(value)->returns_several();
  }

  decision& draft_;
  write_builder writes_;
  legality legality_;
  profit profit_;
};

}  // namespace hoplite::detail::reinplacing
