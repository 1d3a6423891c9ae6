// One target, seen in the memory where its base has come to lie.
#pragma once

#include <hoplite/passes/detail/reinplace/body_state.hpp>

namespace hoplite::detail::reinplacing {

class target_site : protected body_context {
 public:
  target_site(body_state& state, const target& candidate)
      : body_context(state),
        target_(candidate),
        decision_(state[candidate]),
        position_(ir_.position(candidate.call)),
        space_(places_.of(candidate.base).space),
        base_(places_.region_of(candidate.base)) {
    if (places_[space_].group != nowhere) later_writes_ = state.facts.writes_after(places_[space_].group, position_);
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

 protected:
  static constexpr int longest_ancestry = 32;
  static constexpr int most_reads_looked_at = 1024;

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

  /// The result, and the call's tuple if other results may be views of the result.
  template <class Visit>
  void for_each_result(Visit visit) const {
    if (target_.result) visit(target_.result);
    if (outline_.has_views_of_results(target_.call)) visit(target_.call);
  }

  region written(std::size_t i) const { return places_.region_in(target_.base, outline_.regions_of(target_)[i]); }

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

  const target& target_;
  decision& decision_;
  std::uint32_t position_;
  std::uint32_t space_;
  region base_;
  std::span<const ordered_write> later_writes_;  ///< the program's own
};

}  // namespace hoplite::detail::reinplacing
