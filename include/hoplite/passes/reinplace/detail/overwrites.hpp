// Which claims are no reads, since their calls replace what they claim.
#pragma once

#include <hoplite/passes/reinplace/detail/write.hpp>

namespace hoplite::detail::reinplacing {

/// Whether the claiming call computes the same whatever `part` of the write's allocation holds.
///
///     a = select_scatter(t, v, 0, 3)   # may write t
///     b = fill(t, sum(a))              # which needs only t's sizes
inline bool ignores_contents(const body_state& state, const write& proposed, const region& part,
                             const candidate& later) {
  // Its pure form may still copy the base, which would race with a call in flight.
  if (later.overreaches || state.contents.flight) return false;
  if (later.overwrites) return true;
  const buffers& memory = state.memory;
  return later.source && state.params.regions && memory.of(later.base).allocation == proposed.allocation &&
         memory.has_distinct_elements(later.base) == truth::yes &&
         memory.region_in(later.base, state.facts.parts_of(later)[0]).holds(part);
}

/// A matter of profit: whether the write leaves the memory to that call all the same, as it has more need of it.
inline bool gives_way(const body_state& state, const candidate& of, const candidate& later) {
  if (later.wished == wish::required && state.facts.rank_of(later.call) > state.facts.rank_of(of.call)) return true;
  if (later.is_spare || of.is_wished()) return false;
  const bool saves_something = of.saves_copy && (!of.overwrites || state.params.reuse_buffers);
  if (!saves_something && !state.has_destination(of)) return true;
  if (!of.result || (later.overwrites && !state.has_destination(later))) return false;
  const node_facts& result = state.facts[of.result];
  return std::max(result.last_read, result.last_update_read) > state.facts.ir.position(later.call);
}

}  // namespace hoplite::detail::reinplacing
