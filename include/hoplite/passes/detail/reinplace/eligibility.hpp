// Whether one target may take over its base's memory now.
#pragma once

#include <hoplite/passes/detail/reinplace/reader_conflicts.hpp>
#include <optional>

namespace hoplite::detail::reinplacing {

class eligibility : target_site {
 public:
  using target_site::target_site;

  /// Decides the target, or returns a reader that would have to run first.
  node_id decide() {
    decision_.what = outcome::pure;
    decision_.is_refused = decision_.lost_to_sibling = false;
    if (decision_.is_spoiled) {
      decision_.lost_to_sibling = true;
      return refuse(copy_cause::own_argument, target_.call);
    }
    if (target_.region_count == 0 && !target_.result && !outline_.has_views_of_results(target_.call))
      return accept(outcome::shared);
    if (decision_.has_given_up) return refuse(copy_cause::later_read, decision_.reader);
    const bool saves_nothing = !target_.saves_copy && !is_at_home();
    if (saves_nothing && (!state_.params.reuse_buffers || target_.kind != target_kind::twin))
      return refuse(copy_cause::declined);
    if (saves_nothing && places_[space_].is_external) return refuse(copy_cause::read_only);
    if (const std::optional<copy_cause> cause = objection_to_placing()) return refuse(*cause, reader_);
    if (is_only_a_name()) return accept(outcome::shared);
    // What ends up as an output has to leave the caller's memory anyway, and leaves it cheapest now.
    if (target_.result && outline_[target_.result].leads_out && places_[space_].is_external &&
        !state_.is_headed_home(target_)) {
      return refuse(later_writes_.empty() ? copy_cause::read_only : copy_cause::escapes);
    }
    if (const std::optional<copy_cause> cause = objection_to_writing()) return refuse(*cause, reader_);
    return reader_conflicts(*this).clear_of_readers();
  }

 private:
  /// Headed home, and not thrown off course by an earlier copy.
  bool is_at_home() const {
    const node_id home = state_.sinks.home_of(outline_.index_of(target_));
    if (!home || places_.of(home).space != nowhere) return home && places_.of(home).space == space_;
    const std::uint32_t maker = outline_.version(target_.base).made_by;
    return maker == nowhere || state_.sinks.home_of(maker) != home || places_.of(target_.base).on;
  }

  std::optional<copy_cause> objection_to_placing() {
    const space& home = places_[space_];
    const buffer_facts& buffer = places_.buffer(space_);
    if (state_.params.policy && !state_.params.policy({target_.call, unwrap(ir_, target_.call).op->id, target_.base})) {
      return copy_cause::declined;
    }
    if (home.is_frozen || aliases_[home.root].is_unruly || (home.is_derived && buffer.has_writes))
      return copy_cause::unknown_alias;
    if (target_.overreaches) return copy_cause::layout;
    if (target_.result && !fits_layout()) return copy_cause::layout;

    std::optional<copy_cause> cause;
    const bool is_callers = home.is_derived ? buffer.has_external : home.is_external;
    for_each_result([&](node_id result) {
      const escape_token escape = outline_[result].escape;
      if (aliases_[result].is_unruly) cause = copy_cause::unknown_alias;
      if (escape != stays_inside &&
          (is_callers || (buffer.escape != stays_inside && (buffer.escape != escape || escape == several_outputs)))) {
        cause = is_callers && later_writes_.empty() ? copy_cause::read_only : copy_cause::escapes;
        // The old value may be an output too, which says more.
        if (!is_callers && outline_.version(target_.base).escape != stays_inside) cause = copy_cause::later_read;
      }
      if (!cause && escape != stays_inside && buffer.taken_for_output == state_.attempt) cause = copy_cause::escapes;
      if (!cause && !later_writes_.empty() && !survives_next_write(result)) {
        cause = copy_cause::later_read;
        reader_ = later_writes_[0].fact->call;
      }
    });
    if (!cause && is_result_written() && (is_callers || !later_writes_.empty()))
      cause = is_callers ? copy_cause::read_only : copy_cause::unknown_alias;
    return cause;
  }

  bool fits_layout() const {
    const tensor_type* result = outline_.layout(target_.result);
    if (result == nullptr || result->dtype != base_.type->dtype || result->device != base_.type->device) return false;
    if (result != base_.type && !same_sizes(*result, *base_.type)) return false;
    if (outline_[target_.result].needs_unit_strides && result->strides != base_.type->strides) return false;
    const placement where = result_placement();
    if (where.layout != nullptr) return outline_[target_.result].is_relocatable;
    return where.shift == 0 || (!state_.needs_offset(target_.result) && !where.shift.is_unknown());
  }

  /// The result must be dead when the program next writes this memory, unless that write stores it in its own place.
  bool survives_next_write(node_id result) const {
    const ordered_write& next = later_writes_[0];
    if (outline_[result].last_read < next.position) return true;
    if (!has_role(ir_.op(next.fact->call), role::copy_into) || aliases_.root(next.fact->value) != places_[space_].root)
      return false;
    const argument& source = ir_.arguments(next.fact->call)[1];
    if (!source.is_value() || !target_.result) return false;
    const bool is_last_read = outline_[result].last_read == next.position;
    const region stored{outline_.layout(next.fact->value)};
    if (aliases_.root(source.node()) != target_.result) {
      // The source only may be this result, as after a loop. If it is, it has the layout that it is annotated with.
      return is_last_read && is_only_read_through_links(next.position) &&
             stored.coincides({outline_.layout(source.node())});
    }
    const placement where = result_placement();
    return stored.coincides({where.layout != nullptr ? where.layout : outline_.layout(source.node()), where.shift}) &&
           (is_last_read || (later_writes_.size() == 1 && result == target_.result));
  }

  bool is_only_read_through_links(std::uint32_t from) const {
    for (std::uint32_t i = outline_[target_.result].first_read; i != nowhere; i = outline_.reads[i].next) {
      if (outline_.reads[i].position >= from) return false;
    }
    return true;
  }

  /// Whether the base holds the result already, and can go on being read as both.
  bool is_only_a_name() const {
    if (target_.kind == target_kind::scatter) {
      if (places_.of(target_.source).space != space_ || !places_.region_of(target_.source).coincides(written(0)))
        return false;
      // A scatter of a part onto itself is no more than a clone, and must not get in the way of the base's updates.
      const bool is_clone =
          aliases_.root(target_.source) == aliases_.root(target_.base) && !state_.is_headed_home(target_);
      return !is_result_written() && (!is_clone || !has_other_claim_before(outline_[target_.result].last_read));
    }
    if (target_.kind != target_kind::clone || is_result_written()) return false;
    const node_outline& clone = outline_[target_.result];
    return clone.first_claim == nowhere && !clone.is_linked && !has_other_claim_before(clone.last_read);
  }

  bool has_other_claim_before(std::uint32_t limit) const {
    int looked = 0;
    for (std::uint32_t i = outline_.version(target_.base).first_read; i != nowhere; i = outline_.reads[i].next) {
      const read& each = outline_.reads[i];
      if (each.position > limit) return false;
      const bool writes =
          each.claim != nowhere && each.node != target_.call && outline_.targets[each.claim].kind != target_kind::clone;
      if (writes || ++looked > most_reads_looked_at) return true;
    }
    return false;
  }

  std::optional<copy_cause> objection_to_writing() {
    const space& home = places_[space_];
    // The store that the result is headed for would fail on a stride of 0 just the same, but it accepts windows.
    if (state_.is_headed_home(target_) ? repeats_elements(*base_.type) || may_be_windows(target_.base)
                                       : may_repeat_elements(target_.base))
      return copy_cause::self_overlap;
    if (home.is_derived)
      return places_.buffer(space_).has_external ? std::optional(copy_cause::read_only) : std::nullopt;
    if (later_writes_.empty()) return home.is_external ? std::optional(copy_cause::read_only) : std::nullopt;
    if (aliases_[home.root].is_entangled) return copy_cause::unknown_alias;
    if (home.is_external && !state_.params.write_in_subgraphs && state_.body != ir_.entry())
      return copy_cause::declined;

    // Writing early is unobservable only if the program's next write replaces all that is written.
    const write_fact& next = *later_writes_[0].fact;
    reader_ = next.call;
    if (!has_role(ir_.op(next.call), role::copy_into) || aliases_.root(next.value) != home.root)
      return copy_cause::later_read;
    if (next.value == home.root && !aliases_[home.root].is_derived) return std::nullopt;
    for (std::size_t i = 0; i < target_.region_count; ++i) {
      if (!lies_in({outline_.layout(next.value)}, written(i)))
        return home.is_external ? copy_cause::read_only : copy_cause::later_read;
    }
    return std::nullopt;
  }

  /// Whether a view on the way to `value` may have more elements than its parent, as `unfold` does, and they may
  /// remain.
  bool may_be_windows(node_id value) const {
    for (int steps = 0; steps < longest_ancestry && aliases_[value].link != link_kind::root; ++steps) {
      const tensor_type* type = outline_.layout(value);
      const tensor_type* parent = outline_.layout(aliases_[value].parent);
      if (type != nullptr && self_overlaps(*type) == truth::no) return false;
      if (aliases_[value].link == link_kind::view && type != nullptr && parent != nullptr) {
        const op_info& op = *ir_.op(value);
        if (!op.scatter && !op.def.addresses_storage && !provably_less_equal(byte_count(*type), byte_count(*parent)))
          return true;
      }
      value = aliases_[value].parent;
    }
    return false;
  }

  /// Symbolic strides seldom allow a direct proof, but most views cannot repeat an element that their parent doesn't.
  bool may_repeat_elements(node_id value) const {
    for (int steps = 0; steps < longest_ancestry; ++steps) {
      const tensor_type* type = places_.region_of(value).type;
      const truth verdict = type == nullptr ? truth::maybe : self_overlaps(*type);
      if (verdict != truth::maybe) return verdict == truth::yes;
      const value_facts& facts = aliases_[value];
      if (facts.link == link_kind::root) {
        if (places_.of(value).on) return false;
        const bool is_copied_back = !later_writes_.empty() && later_writes_[0].fact->value == value;
        return !is_copied_back && (facts.is_external || facts.is_derived || outline_[value].made_by != nowhere);
      }
      const op_info& op = *ir_.op(value);
      const tensor_type* parent = outline_.layout(facts.parent);
      const bool keeps_count =
          type != nullptr && parent != nullptr && provably_equal(byte_count(*type), byte_count(*parent));
      if (facts.link == link_kind::view && (op.def.addresses_storage || (!op.scatter && !keeps_count))) return true;
      value = facts.parent;
    }
    return true;
  }

  node_id reader_;  ///< who is in the way, if anyone
};

}  // namespace hoplite::detail::reinplacing
