// Whether a body uses an input only as scratch: it stores each element before it reads that.
//
//     def body(x, scratch):
//         filled = slice_scatter(scratch, x, 0, 0, 50)
//         return sum(slice(filled, 0, 0, 50))            # but not sum(filled)
#pragma once

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

class scratch_check {
 public:
  explicit scratch_check(const graph_facts& facts) : facts_(facts) {}

  /// Whether nothing depends on what the version holds outside the parts that the scatters before it have stored.
  bool needs_no_contents(node_id version) {
    if (facts_[version].is_aliased || facts_[version].is_written || facts_.has_unknown_aliases(version)) return false;
    for (read_id at = facts_[version].first_read; at; at = facts_.reads[at].next) {
      const read& each = facts_.reads[at];
      const candidate* claim = each.claim ? &facts_.candidates[each.claim] : nullptr;
      if (claim != nullptr && claim->overwrites && !claim->overreaches) continue;
      if (!each.node || facts_.is_exposed[version] || facts_.is_exposed[each.node]) return false;
      if (!is_stored(each.value) && (claim == nullptr || each.value != version || !passes_on(*claim))) return false;
    }
    return true;
  }

 private:
  bool is_stored(node_id value) const {
    return std::any_of(stored_.begin(), stored_.end(),
                       [&](const region& part) { return part.holds({facts_.layout(value)}); });
  }

  bool passes_on(const candidate& scatter) {
    const region base{facts_.layout(scatter.base)};
    if (!scatter.source || scatter.overreaches || facts_.is_distinct[scatter.base] != truth::yes) return false;
    if (!scatter.result) return true;
    if (!base.coincides({facts_.layout(scatter.result)}) || stored_.size() == facts_.limits.views_followed)
      return false;
    stored_.push_back({facts_.parts_of(scatter)[0]});
    const bool passes = is_tiled(base) || needs_no_contents(scatter.result);
    stored_.pop_back();
    return passes;
  }

  /// Whether stored parts that are apart from each other make up the whole.
  bool is_tiled(const region& whole) const {
    sym bytes;
    for (const region* part = stored_.begin(); part != stored_.end(); ++part) {
      const auto meets = [&](const region& earlier) { return earlier.may_overlap(*part); };
      if (whole.holds(*part) && self_overlaps(*part->type) == truth::no && std::none_of(stored_.begin(), part, meets))
        bytes += byte_count(*part->type);
    }
    return provably_equal(bytes, byte_count(*whole.type));
  }

  const graph_facts& facts_;
  small_vector<region, 4> stored_;
};

}  // namespace hoplite::detail::reinplacing
