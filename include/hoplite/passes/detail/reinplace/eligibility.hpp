// Whether one target may take over its base's memory now.
#pragma once

#include <optional>

#include <hoplite/passes/detail/reinplace/decision.hpp>
#include <hoplite/passes/detail/reinplace/memory.hpp>

namespace hoplite::detail::reinplacing {

/// The state of one attempt to plan one body.
struct body_state {
  body_state(const graph_outline& whole, const reinplace_params& options, body_id id, const body_request& asked)
      : outline(whole),
        params(options),
        body(id),
        facts(whole.bodies[id.index]),
        request(asked),
        sinks(whole, id, as_span(asked.donations)),
        order(whole, id),
        places(whole, id, order),
        decisions(facts.target_count) {}

  decision& operator[](const target& of) { return decisions[outline.index_of(of) - facts.first_target]; }
  const decision& operator[](const target& of) const { return decisions[outline.index_of(of) - facts.first_target]; }
  bool is_headed_home(const target& of) const { return sinks.sink_of(outline.index_of(of)) != nowhere; }
  bool needs_offset(node_id root) const {
    return outline[root].needs_offset || (outline[root].returns_offset && !request.stacks_results);
  }
  /// Whether a result that may be its call's operand, as after zero trips, could as well be a copy of it.
  bool is_identity_unobserved(node_id call, node_id result) const {
    const alias_analysis& aliases = outline.aliases;
    if (!result || !aliases[result].is_derived) return true;
    if (request.observes_aliasing && outline[result].escape != stays_inside) return false;
    const std::span<const ordered_write> writes =
        facts.writes_after(aliases.group(body, result), outline.ir.position(call));
    const auto is_through_derived = [&](const ordered_write& each) {
      return aliases[aliases.root(each.fact->value)].is_derived;
    };
    if (std::any_of(writes.begin(), writes.end(), is_through_derived)) return false;
    if (writes.empty() || outline[result].last_read < writes[0].position) return true;
    const argument_span copy = outline.ir.arguments(writes[0].fact->call);
    if (writes.size() > 1 || !has_role(outline.ir.op(writes[0].fact->call), role::copy_into) || !copy[1].is_value())
      return false;
    return outline[result].last_read == writes[0].position ||
           (copy[1].node() == result && region{outline.layout(result)}.coincides({outline.layout(copy[0].node())}));
  }

  /// Whether a copy of the target's base must lie at the base's offset, and not at 0.
  bool copy_keeps_offset(const target& of) const {
    return of.kind != target_kind::twin &&
           (of.overreaches || outline.aliases.flow(of.call) != nullptr || outline.has_views_of_results(of.call) ||
            (of.result && needs_offset(of.result)) || !outline.layout(of.base)->offset.is_constant());
  }

  const graph_outline& outline;
  const reinplace_params& params;
  body_id body;
  const body_outline& facts;
  const body_request& request;
  destinations sinks;
  schedule order;
  memory places;
  std::vector<decision> decisions;
  std::vector<copied_operand> copied_operands;
  std::vector<chosen_plan> callees;
};

class eligibility {
 public:
  eligibility(body_state& state, const target& candidate)
      : state_(state),
        outline_(state.outline),
        aliases_(outline_.aliases),
        ir_(outline_.ir),
        places_(state.places),
        target_(candidate),
        decision_(state[candidate]),
        position_(ir_.position(candidate.call)),
        space_(places_.of(candidate.base).space),
        base_(places_.region_of(candidate.base)) {
    if (places_[space_].group != nowhere) later_writes_ = state.facts.writes_after(places_[space_].group, position_);
  }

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
    return clear_of_readers();
  }

  /// Where the result goes if it takes its base's memory.
  placement result_placement() const {
    const tensor_type* result = outline_.layout(target_.result);
    if (result != base_.type && !same_strides(*result, *base_.type))
      return {space_, target_.base, base_.type, base_.shift};
    return {space_, target_.base, nullptr,
            result == base_.type ? base_.shift : base_.type->offset + base_.shift - result->offset};
  }

  /// Whether the program itself goes on to write the result, or what may be it.
  bool is_result_written() const {
    bool written = false;
    for_each_result([&](node_id result) {
      const std::uint32_t group = aliases_.group(state_.body, result);
      written = written || (group != places_[space_].group && !state_.facts.writes_after(group, position_).empty());
    });
    return written;
  }

 private:
  node_id refuse(copy_cause cause, node_id reader = {}) {
    decision_.is_refused = true;
    decision_.cause = cause;
    decision_.reader = reader;
    return {};
  }

  node_id accept(outcome what) {
    decision_.what = what;
    return {};
  }

  /// Headed home, and not thrown off course by an earlier copy.
  bool is_at_home() const {
    const node_id home = state_.sinks.home_of(outline_.index_of(target_));
    if (!home || places_.of(home).space != nowhere) return home && places_.of(home).space == space_;
    const std::uint32_t maker = outline_.version(target_.base).made_by;
    return maker == nowhere || state_.sinks.home_of(maker) != home || places_.of(target_.base).on;
  }

  /// The result, and the call's tuple if other results may be views of the result.
  template <class Visit>
  void for_each_result(Visit visit) const {
    if (target_.result) visit(target_.result);
    if (outline_.has_views_of_results(target_.call)) visit(target_.call);
  }

  std::optional<copy_cause> objection_to_placing() {
    const space& home = places_[space_];
    const buffer_facts& buffer = places_.buffer(space_);
    if (state_.params.policy && !state_.params.policy({target_.call, unwrap(ir_, target_.call).op->id, target_.base})) {
      return copy_cause::declined;
    }
    if (home.is_frozen || aliases_[home.root].is_unruly || (home.is_derived && buffer.has_writes))
      return copy_cause::unknown_alias;
    if (target_.overreaches && (target_.base != home.root || home.is_external)) return copy_cause::layout;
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

  region written(std::size_t i) const { return places_.region_in(target_.base, outline_.regions_of(target_)[i]); }

  std::optional<copy_cause> objection_to_writing() {
    const space& home = places_[space_];
    // The store that the result is headed for would fail on repeated elements just the same.
    if (state_.is_headed_home(target_) ? repeats_elements(*base_.type) : may_repeat_elements(target_.base))
      return copy_cause::self_overlap;
    if (aliases_[home.root].is_external && outline_.version(target_.base).is_overreached &&
        !places_.region_of(home.root).holds(base_)) {
      return copy_cause::read_only;
    }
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
    if (next.value == home.root && !aliases_[home.root].is_derived && !outline_.version(target_.base).is_overreached)
      return std::nullopt;
    for (std::size_t i = 0; i < target_.region_count; ++i) {
      if (!lies_in({outline_.layout(next.value)}, written(i)))
        return home.is_external ? copy_cause::read_only : copy_cause::later_read;
    }
    return std::nullopt;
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

  /// By geometry, or else because `inner` is part of the base, and the base is part of something that `outer` holds.
  bool lies_in(const region& outer, const region& inner) const {
    if (outer.holds(inner)) return true;
    node_id value = target_.base;
    for (int steps = 0; value && steps < longest_ancestry && !ir_.op(target_.call)->def.addresses_storage; ++steps) {
      if (target_.kind == target_kind::wrapped && outline_.version(value).needs_offset && !base_.holds(inner))
        return false;
      if (outer.coincides(places_.region_of(value))) return true;
      const value_facts& facts = aliases_[value];
      if (facts.link == link_kind::view && ir_.op(value)->def.addresses_storage) return false;
      value = facts.link == link_kind::root ? places_.of(value).on : facts.parent;
    }
    return false;
  }

  node_id clear_of_readers() {
    // A result that the program writes later, or that is a copy in its own right, needs all of the base to itself.
    const bool takes_all = target_.region_count == 0 || is_result_written();
    const std::size_t copied_before = state_.copied_operands.size();
    for (std::size_t i = 0; i < (takes_all ? 1 : target_.region_count); ++i) {
      const region part = takes_all ? base_ : written(i);
      const auto visit = [&](const read& pending) { return tolerates(pending, part); };
      if (places_.for_each_pending(space_, state_.params.regions && !target_.overreaches ? part : region{}, visit))
        continue;
      state_.copied_operands.resize(copied_before);
      refuse(cause_, reader_);
      return cause_ == copy_cause::later_read ? reader_ : node_id{};
    }
    for (const target* other : spoiled_) state_[*other].is_spoiled = true;
    const bool writes = target_.kind != target_kind::clone && target_.region_count > 0;
    return accept(writes ? outcome::in_place : outcome::shared);
  }

  bool tolerates(const read& pending, const region& part) {
    if (pending.node == target_.call) return tolerates_own(pending, part);
    cause_ = copy_cause::later_read;
    reader_ = pending.node;
    // Such a read sees what the program's next write stores.
    if (!later_writes_.empty() && pending.position > later_writes_[0].position)
      return ++skipped_ < most_reads_looked_at;
    return pending.claim != nowhere && places_.of(pending.value).space == space_ &&
           is_overwritten_by_sink(pending, part);
  }

  /// A scatter doesn't need the part of its base that it replaces, if that is where this result is going.
  bool is_overwritten_by_sink(const read& pending, const region& part) {
    const target& reader = outline_.targets[pending.claim];
    const std::size_t siblings = outline_[target_.call].target_count;
    if (reader.kind != target_kind::scatter || reader.overreaches || (!state_.params.regions && siblings > 1))
      return false;
    const auto hole_of = [&](const target& scatter) {
      return places_.region_in(reader.base, outline_.regions_of(scatter)[0]);
    };
    std::uint32_t sink = state_.sinks.sink_of(outline_.index_of(target_));
    for (int steps = 0; sink < destinations::boundary && steps < longest_ancestry;
         sink = state_.sinks.sink_of(sink), ++steps) {
      const target& store = outline_.targets[sink];
      if (store.chain != reader.chain || sink > pending.claim) continue;
      // The scatters of this call's other results come between, and only pass the base on.
      const target* between = &reader;
      for (std::size_t passed = 1; between != &store && passed < siblings && !hole_of(*between).overlaps(part);
           ++passed) {
        between = &outline_.targets[between->next_in_chain];
      }
      if (between == &store) return lies_in(hole_of(store), part);
      reader_ = aliases_.root(store.base);
      return false;
    }
    return false;
  }

  bool tolerates_own(const read& pending, const region& part) {
    if (pending.claim == outline_.index_of(target_)) return true;
    cause_ = copy_cause::own_argument;
    reader_ = target_.call;
    if (pending.claim != nowhere) return tolerates_sibling(outline_.targets[pending.claim]);
    const op_info& op = *unwrap(ir_, target_.call).op;
    const bool is_elementwise = op.def.elementwise || op.role == role::copy_into;
    if (is_elementwise && target_.region_count == 1 && pending.place == target_.place &&
        target_.kind != target_kind::scatter && places_.of(pending.value).space == space_ &&
        places_.region_of(pending.value).coincides(part) && !repeats_elements(*part.type)) {
      return true;
    }
    return copies_operand(pending.value);
  }

  /// Another target of the call overlaps this one. It must then work on a copy, or be computed first.
  bool tolerates_sibling(const target& other) {
    const bool is_taken = &other < &target_ && state_[other].what != outcome::pure;
    decision_.lost_to_sibling = is_taken;
    if (is_taken || other.kind == target_kind::operand || (other.kind == target_kind::carry && !other.saves_copy))
      return false;
    if (!state_.params.regions && other.kind == target_kind::wrapped && !places_.region_of(other.base).coincides(base_))
      return false;
    spoiled_.push_back(&other);
    return true;
  }

  /// Copying the operand that is in the way can cost less than copying the base.
  bool copies_operand(node_id value) {
    const tensor_type* type = places_.region_of(value).type;
    if (!target_.saves_copy || aliases_.flow(target_.call) != nullptr || type == nullptr) return false;
    if (target_.kind == target_kind::wrapped && self_overlaps(*type) != truth::no) return false;
    for (auto each = state_.copied_operands.rbegin();
         each != state_.copied_operands.rend() && each->call == target_.call; ++each) {
      if (each->value == value) return true;
    }
    copied_bytes_ += byte_count(*type);
    // A result that must come home would cost a second copy of the base. A pure scatter writes its part for free.
    const sym base_cost = byte_count(*base_.type) * (state_.is_headed_home(target_) ? 2 : 1);
    const sym own_cost = copied_bytes_ * (target_.kind == target_kind::wrapped ? 1 : 2);
    if (provably_less(base_cost, own_cost) || (!state_.is_headed_home(target_) && !provably_less(own_cost, base_cost)))
      return false;
    state_.copied_operands.push_back({target_.call, value});
    return true;
  }

  static constexpr int longest_ancestry = 32;
  static constexpr int most_reads_looked_at = 1024;

  body_state& state_;
  const graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  memory& places_;
  const target& target_;
  decision& decision_;
  std::uint32_t position_;
  std::uint32_t space_;
  region base_;
  std::span<const ordered_write> later_writes_;
  copy_cause cause_ = copy_cause::later_read;
  node_id reader_;
  small_vector<const target*, 2> spoiled_;
  sym copied_bytes_;
  int skipped_ = 0;
};

}  // namespace hoplite::detail::reinplacing
