// The visitor that decides each call's targets when the schedule reaches it, and places its results.
#pragma once

#include <hoplite/passes/detail/reinplace/eligibility.hpp>
#include <hoplite/passes/detail/reinplace/existing_order.hpp>
#include <hoplite/passes/detail/reinplace/fallbacks.hpp>
#include <hoplite/passes/detail/reinplace/placer.hpp>
#include <hoplite/passes/detail/reinplace/subgraph_offers.hpp>
#include <unordered_map>

namespace hoplite::detail::reinplacing {

template <class Planner>
class eligibility_visitor : body_context {
 public:
  eligibility_visitor(body_state& state, edit_plan& plan, Planner& planner)
      : body_context(state),
        placer_(state, plan),
        planner_(planner),
        retries_left_(retries_per_target * (state.facts.target_count + 64)) {
    placer_.place_inputs();
    existing_order(state).add_edges();
  }

  /// Returns a reader that the call would rather wait for, or none once its targets are decided.
  node_id discover_vertex(node_id node, const dataflow_graph&) {
    const std::span<const target> targets = outline_.targets_of(node);
    const std::size_t copied_before = state_.copied_operands.size();
    ++state_.attempt;
    for (const target& each : targets) state_[each].is_spoiled = false;
    for (const target& each : targets) {
      const node_id reader = eligibility(state_, each).decide();
      note_output(each);
      if (!reader || !state_.params.reorder || retries_left_ < targets.size() || !is_worth_waiting(each)) continue;
      retries_left_ -= targets.size();
      state_.copied_operands.resize(copied_before);
      waiting_[node.index] = &each;
      return reader;
    }
    if (!targets.empty()) fallbacks(state_).settle(node, targets, copied_before);
    if (aliases_[node].flow != nowhere) {
      subgraph_offers<Planner>(state_, planner_).choose_plans(node, targets);
    } else if (aliases_[node].has_effect) {
      for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph))
          state_.callees.push_back({node, &leaf, planner_.plan(leaf.body(), {.observes_aliasing = true})});
      });
    }
    return {};
  }

  void finish_vertex(node_id node, const dataflow_graph&) {
    for (const read& each : outline_.reads_of(node)) {
      if (places_.of(each.value).space != nowhere) places_.note_use(places_.of(each.value).space, node);
    }
    for (const target& each : outline_.targets_of(node)) note_taken(each);
    if (aliases_[node].link != link_kind::root || (has_role(ir_.op(node), role::getitem) && !aliases_[node].has_effect))
      return;
    placer_.place_result(node, node);
    placer_.place_items(node);
  }

  /// Lowest for what saves least: the program's own clone, then an element-wise call, then a result with no home.
  std::pair<int, std::int64_t> cost_of_giving_up(node_id node) const {
    const target& waiting = *waiting_.at(node.index);
    const int rank = waiting.kind == target_kind::clone ? 0
                     : !waiting.saves_copy              ? 1
                     : state_.is_headed_home(waiting)   ? 3
                                                        : 2;
    return {rank, constant_bytes(outline_.layout(waiting.base))};
  }

  void give_up(node_id node) { state_[*waiting_.at(node.index)].has_given_up = true; }

 private:
  /// Bounds the work of calls that wait for one reader after another.
  static constexpr std::size_t retries_per_target = 16;

  /// Moving a reader can raise peak memory, so it must save a copy.
  bool is_worth_waiting(const target& each) const {
    if (!each.saves_copy) return state_.is_headed_home(each);
    const op_info* factory = factory_of(outline_, state_.body, each.base);
    return factory == nullptr || !factory->def.undefined || each.kind == target_kind::operand;
  }

  /// Keeps the call's later targets from putting another output in the same buffer.
  void note_output(const target& each) {
    const auto escapes = [&](node_id value) { return value && outline_[value].escape != stays_inside; };
    if (state_[each].takes_base() &&
        (escapes(each.result) || (outline_.has_views_of_results(each.call) && escapes(each.call))))
      places_.buffer(places_.of(each.base).space).taken_for_output = state_.attempt;
  }

  void note_taken(const target& each) {
    const decision& made = state_[each];
    if (!made.takes_base()) return;
    const std::uint32_t home = places_.of(each.base).space;
    const bool is_written_later = target_site(state_, each).is_result_written();
    if (made.what == outcome::in_place || is_written_later) places_.note_write(home, each.call);
    if (is_written_later) places_[home].is_frozen = places_.buffer(home).has_writes = true;
    // A collective, like `copy`, writes all of its operand in either form.
    if (each.saves_copy && !each.overwrites && (!aliases_[each.call].has_effect || each.kind != target_kind::twin))
      places_[home].saved_a_copy = true;
  }

  placer placer_;
  Planner& planner_;
  std::size_t retries_left_;
  std::unordered_map<std::uint32_t, const target*> waiting_;
};

}  // namespace hoplite::detail::reinplacing
