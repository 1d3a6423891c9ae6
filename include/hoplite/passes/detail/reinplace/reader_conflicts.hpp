// Checks a target's write against the reads that are still pending on its memory.
#pragma once

#include <hoplite/passes/detail/reinplace/target_site.hpp>

namespace hoplite::detail::reinplacing {

class reader_conflicts : target_site {
 public:
  explicit reader_conflicts(const target_site& site) : target_site(site) {}

  /// Decides the target, and returns the reader in its way if waiting for that one could help.
  node_id clear_of_readers() {
    // A result that the program writes later, or that is a copy in its own right, needs all of the base to itself.
    const bool takes_all = target_.region_count == 0 || is_result_written();
    const std::size_t copied_before = state_.copied_operands.size();
    for (std::size_t i = 0; i < (takes_all ? 1 : target_.region_count); ++i) {
      const region part = takes_all ? base_ : written(i);
      const auto visit = [&](const read& pending) { return tolerates(pending, part); };
      if (places_.for_each_pending(space_, state_.params.regions ? part : region{}, visit)) continue;
      state_.copied_operands.resize(copied_before);
      refuse(cause_, reader_);
      return cause_ == copy_cause::later_read ? reader_ : node_id{};
    }
    for (const target* other : spoiled_) state_[*other].is_spoiled = true;
    const bool writes = target_.kind != target_kind::clone && target_.region_count > 0;
    return accept(writes ? outcome::in_place : outcome::shared);
  }

 private:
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
    if (reader.kind != target_kind::scatter || reader.overreaches || repeats_elements(*outline_.layout(reader.base)) ||
        (!state_.params.regions && siblings > 1))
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
    if (!state_.may_copy_operands || !target_.saves_copy || aliases_.flow(target_.call) != nullptr || type == nullptr)
      return false;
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

  copy_cause cause_ = copy_cause::later_read;
  node_id reader_;
  small_vector<const target*, 2> spoiled_;
  sym copied_bytes_;
  int skipped_ = 0;
};

}  // namespace hoplite::detail::reinplacing
