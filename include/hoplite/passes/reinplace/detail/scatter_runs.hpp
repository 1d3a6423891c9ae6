// Which scatters of a chain pass a part of their base on untouched, as those that store a foreach call's results do.
#pragma once

#include <map>
#include <set>

#include <hoplite/passes/reinplace/detail/buffers.hpp>
#include <hoplite/shape/detail/region_index.hpp>

namespace hoplite::detail::reinplacing {

/// It remembers long runs, so that n results don't each walk past n scatters. That changes no answer, so it is `const`.
class scatter_runs {
 public:
  explicit scatter_runs(const graph_facts& facts) : facts_(facts) {}

  /// Whether `store` is among the `length` scatters from `first` on, and none before it writes `part`. That lies in
  /// what `store` writes.
  bool pass_on(const candidate& first, std::size_t length, const candidate& store, const region& part,
               const buffers& memory, step_budget& steps) const {
    const candidate* each = &first;
    for (std::size_t passed = 1; each != &store; ++passed) {
      if (passed == length || memory.region_in(first.base, hole_of(*each)).may_overlap(part)) return false;
      if (passed == longest_walk) return untouched(first, length, steps).contains(&store);
      each = &facts_.candidates[each->next_in_chain];
    }
    return true;
  }

 private:
  using scatters = std::set<const candidate*>;

  static constexpr std::size_t longest_walk = 16;

  const tensor_type* hole_of(const candidate& scatter) const { return facts_.parts_of(scatter)[0]; }

  /// Those of the run that write nothing which an earlier one does.
  const scatters& untouched(const candidate& first, std::size_t length, step_budget& steps) const {
    const auto [known, is_new] = runs_.try_emplace({&first, length});
    regions::region_index<const tensor_type*> earlier;
    candidate_id next = is_new ? facts_.candidates.id_of(first) : candidate_id{};
    for (std::size_t count = 0; next && count < length && steps.take(); ++count) {
      const candidate& each = facts_.candidates[next];
      const auto test = [&](const tensor_type* hole) {
        return region{hole}.may_overlap({hole_of(each)}) ? regions::search_step::stop : regions::search_step::keep;
      };
      const auto may_go_on = [&] { return steps.take(); };
      const regions::located_view own(hole_of(each), 0);
      if (earlier.for_each_near(own, may_go_on, test)) known->second.insert(&each);
      earlier.items_at(own).push_back(hole_of(each));
      next = each.next_in_chain;
    }
    return known->second;
  }

  const graph_facts& facts_;
  mutable std::map<std::pair<const candidate*, std::size_t>, scatters> runs_;
};

}  // namespace hoplite::detail::reinplacing
