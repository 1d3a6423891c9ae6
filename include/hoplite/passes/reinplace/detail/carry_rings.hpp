// Finds the carries of a loop that could hand their memory to each other.
#pragma once

#include <vector>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// Inputs of a loop's body, each of which could become the next one's value on the next trip, and the last the first's.
///
///     def body(a, b):
///         return index_put(b, i, f(a)), clone(a)   # can write b, and return (b, a)
///
/// Where the first gets a new tensor instead, the last's memory is simply dropped.
using carry_ring = small_vector<std::uint32_t, 4>;

inline std::vector<carry_ring> find_carry_rings(const graph_facts& facts, const binding_flow& loop) {
  const auto& offers = facts.bodies[loop.binding.body()].offers;
  std::vector<std::uint32_t> next(offers.size(), nowhere);
  std::vector<bool> is_fed(offers.size());
  for (std::uint32_t i = 0; i < offers.size(); ++i) {
    if (!offers[i].output || loop.output_feeding(i) == nowhere) continue;
    const std::size_t fed = loop.results[offers[i].output.index].input;
    if (fed == op_info::absent || fed == i) continue;
    next[i] = static_cast<std::uint32_t>(fed);
    is_fed[fed] = true;
  }
  std::vector<carry_ring> rings;
  // Paths first, from their starts, so that only cycles are left.
  for (const bool takes_cycles : {false, true}) {
    for (std::uint32_t first = 0; first < offers.size(); ++first) {
      if (next[first] == nowhere || is_fed[first] != takes_cycles) continue;
      carry_ring& ring = rings.emplace_back();
      for (std::uint32_t at = first; at != nowhere && (ring.empty() || at != first);
           at = std::exchange(next[at], nowhere))
        ring.push_back(at);
    }
  }
  return rings;
}

}  // namespace hoplite::detail::reinplacing
