// Picks a plan for each subgraph of a call, and with it the operands that they really get to write.
#pragma once

#include <optional>

#include <hoplite/ops/detail/held_results.hpp>
#include <hoplite/passes/reinplace/detail/legality.hpp>

namespace hoplite::detail::reinplacing {

/// It takes nothing that the draft has not. `Planner` plans subgraphs on request: see planner.hpp.
template <class Planner>
class subgraph_chooser : body_view {
 public:
  subgraph_chooser(const body_state& state, decision& draft, Planner& planner)
      : body_view(state), draft_(draft), planner_(planner) {}

  void run() {
    if (const call_flow* flow = aliases_.flow(draft_.call)) return choose(*flow);
    for_each_leaf(ir_.arguments(draft_.call), [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph))
        draft_.given.callees.push_back({&leaf, planner_.plan(leaf.body(), {.observes_aliasing = true})});
    });
  }

 private:
  using candidates = small_vector<const candidate*, 4>;

  /// Offers each subgraph the operands that it may have, and withdraws those that bring nothing.
  void choose(const call_flow& flow) {
    const bool can_specialize = planner_.can_specialize(flow);
    candidates offered;
    candidates refused;
    for (const candidate& each : draft_.candidates) {
      const auto is_given = [&](const candidate& other) { return draft_[other].what != outcome::pure; };
      if (!each.is_for_subgraph() || !is_given(each)) continue;
      (can_specialize && facts_.all_in_ring(each, is_given) ? offered : refused).push_back(&each);
    }
    for (const candidate* each : refused) withdraw(*each);
    // Without clones, all callers must ask the same of a body.
    const bool observes = !can_specialize || observes_aliasing() || may_write_held_results(flow);
    for (std::size_t before = offered.size() + 1; offered.size() < before;) {
      before = offered.size();
      if (!plan_subgraphs(flow, offered, observes)) break;
      const auto is_withdrawn = [&](const candidate* each) {
        const bool stays = each->next_in_ring ? ring_pays_off(*each, flow) : pays_off(*each, flow);
        if (!stays) withdraw(*each);
        return !stays;
      };
      offered.erase(std::remove_if(offered.begin(), offered.end(), is_withdrawn), offered.end());
    }
    const auto takes_base = [&](const candidate& each) { return draft_[each].takes_base(); };
    if (std::none_of(draft_.candidates.begin(), draft_.candidates.end(), takes_base)) drop_idle_copies();
    for (node_id item = aliases_[draft_.call].first_item; item; item = aliases_[item].next_item) cut_links_of(item);
    if (!ir_.has_layouts()) find_dead_links(flow);
  }

  void find_dead_links(const call_flow& flow) {
    const std::vector<maybe_link>& links = aliases_[state_.body].links;
    for (node_id item = aliases_[draft_.call].first_item; item; item = aliases_[item].next_item) {
      for (std::size_t i = facts_[item].first_link.index; i < links.size() && links[i].alias == item; ++i) {
        if (!may_lie_in(flow, item, links[i].source)) draft_.dead_links.push_back(i);
      }
    }
    std::sort(draft_.dead_links.begin(), draft_.dead_links.end());
  }

  /// Other than as a candidate's result in its base.
  bool may_lie_in(const call_flow& flow, node_id item, node_id source) const {
    const auto result = static_cast<std::size_t>(ir_.arguments(item)[1].as_integer());
    if (result >= flow.results.size() || flow.has_own_results) return true;
    if (const candidate_id maker = facts_[item].made_by;
        maker && facts_.candidates[maker].kind == candidate_kind::carry)
      return draft_[facts_.candidates[maker]].what == outcome::pure || draft_[facts_.candidates[maker]].is_withdrawn ||
             facts_.candidates[maker].next_in_ring;
    for (std::size_t i = 0; i < flow.subgraphs.size(); ++i) {
      const binding_flow& subgraph = flow.subgraphs[i];
      if (subgraph.binding.layout->runs != runs::one_of || source == draft_.call) return true;
      const memory_names& names = planner_[draft_.given.callees[i].plan].memory;
      for (const argument* operand : flow.results[result].operands) {
        for (const std::uint32_t input : subgraph.inputs_of(operand)) {
          if (*operand == argument(source) &&
              names.of_inputs[input] == names.of_outputs[subgraph.output_giving(result)])
            return true;
        }
      }
    }
    return false;
  }

  /// A loop goes on to write whatever its carry has become, so that must be the carry's alone.
  bool stays_exclusive(const candidate& carry, const call_flow& flow) const {
    for (std::size_t i = 0; i < flow.subgraphs.size(); ++i) {
      const std::optional<donation> given = donation_of(carry, flow.subgraphs[i]);
      if (given && !planner_[draft_.given.callees[i].plan].memory.is_exclusive[given->output.index]) return false;
    }
    return true;
  }

  /// Those that were to get out of the way of writes that are all withdrawn.
  void drop_idle_copies() {
    draft_.given.saved.clear();
    for (const candidate& each : draft_.candidates) {
      if (draft_[each].is_withdrawn) draft_[each].what = outcome::pure;
    }
  }

  /// Returns false, having withdrawn all, if that would take one plan too many.
  bool plan_subgraphs(const call_flow& flow, const candidates& offered, bool observes) {
    small_vector<body_request, 2> requests;
    bool is_affordable = true;
    for (const binding_flow& subgraph : flow.subgraphs) {
      requests.push_back(request_for(subgraph, offered, observes));
      is_affordable = is_affordable && planner_.can_afford(subgraph.binding.body(), requests.back());
    }
    if (!is_affordable) {
      for (const candidate* each : offered) withdraw(*each);
      requests.assign(requests.size(), {.observes_aliasing = true, .is_over_budget = !offered.empty()});
    }
    draft_.given.callees.clear();
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const subgraph_binding& bound = flow.subgraphs[i].binding;
      draft_.given.callees.push_back({bound.subgraph, planner_.plan(bound.body(), requests[i])});
    }
    return is_affordable;
  }

  /// Gives the call a copy of each operand that this result must not be.
  void cut_links_of(node_id result) {
    const node_facts& version = facts_[result];
    if (!version.escapes || (version.made_by && draft_[facts_.candidates[version.made_by]].what != outcome::pure))
      return;
    const std::vector<maybe_link>& links = aliases_[state_.body].links;
    for (std::size_t i = version.first_link.index; i < links.size() && links[i].alias == result; ++i) {
      if (facts_.can_be_cut(state_.body, links[i]) && !legality(state_, draft_).may_return_operand(links[i].source))
        add_once(draft_.given.copied_operands, links[i].source);
    }
  }

  /// A run's result that is an operand shows what later runs write there, and a copy of it would not.
  static bool may_write_held_results(const call_flow& flow) {
    const auto holds = [](const binding_flow& each) { return holds_results(*each.binding.layout); };
    return flow.written.begin() != flow.written.end() &&
           std::any_of(flow.subgraphs.begin(), flow.subgraphs.end(), holds);
  }

  bool observes_aliasing() const {
    const node_id call = draft_.call;
    bool observes = !is_identity_unobserved(state_, call, call);
    for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
      observes = observes || (facts_.is_live[item] && !is_identity_unobserved(state_, call, item));
    }
    return observes;
  }

  void withdraw(const candidate& each) {
    verdict& made = draft_[each];
    made.what = made.is_displaced ? outcome::copied : outcome::pure;
    made.is_withdrawn = made.may_be_fresh = true;
    if (!made.why_not) made.why_not = {objector::profit};
  }

  std::optional<donation> donation_of(const candidate& each, const binding_flow& subgraph) const {
    const auto inputs = subgraph.inputs_of(each.item);
    if (inputs.empty()) return std::nullopt;
    const bool is_carry = each.kind == candidate_kind::carry;
    const auto fed = each.next_in_ring ? subgraph.inputs_of(facts_.candidates[each.next_in_ring].item) : inputs;
    const std::uint32_t output = is_carry    ? (fed.empty() ? nowhere : subgraph.output_feeding(fed[0]))
                                 : each.slot ? subgraph.output_giving(each.slot.index)
                                             : nowhere;
    const donation given{inputs[0], output == nowhere ? slot_id{} : slot_id(output)};
    return is_carry && !given.output ? std::nullopt : std::optional(given);
  }

  static bool precedes(const donation& a, const donation& b) { return a.input < b.input; }

  body_request request_for(const binding_flow& subgraph, const candidates& offered, bool observes) const {
    body_request request{.observes_aliasing = observes};
    for (const candidate* each : offered) {
      if (const std::optional<donation> given = donation_of(*each, subgraph)) request.donations.push_back(*given);
    }
    std::sort(request.donations.begin(), request.donations.end(), precedes);
    for (const auto& [written, operand] : draft_.overlapping) {
      if (std::find(offered.begin(), offered.end(), written) == offered.end()) continue;
      for (std::uint32_t i = 0; i < subgraph.binding.inputs.size(); ++i) {
        const argument* given = subgraph.binding.inputs[i].operand;
        if (given != nullptr && given != written->item && given->is_value() && given->node() == operand)
          request.overlaps.emplace_back(subgraph.inputs_of(written->item)[0], i);
      }
    }
    // The caller may stack the results only after the last run, by when scratch has been written again.
    const auto is_scratch = [](const candidate* each) { return each->overwrites; };
    request.stacks_results = !request.donations.empty() && std::none_of(offered.begin(), offered.end(), is_scratch) &&
                             std::all_of(subgraph.results.begin(), subgraph.results.end(),
                                         [](const bound_result& each) { return each.kind == slot_kind::stacked; });
    return request;
  }

  /// Over all the subgraphs.
  donation_result outcome_of(const candidate& each, const call_flow& flow) const {
    donation_result all{.lands = true};
    for (std::size_t i = 0; i < flow.subgraphs.size(); ++i) {
      const std::optional<donation> given = donation_of(each, flow.subgraphs[i]);
      if (!given) {
        all.lands = all.lands && each.kind == candidate_kind::carry;
        continue;
      }
      const body_plan& planned = planner_[draft_.given.callees[i].plan];
      const auto& donations = planned.request.donations;
      const donation_result& result = planned.results[static_cast<std::size_t>(
          std::lower_bound(donations.begin(), donations.end(), *given, precedes) - donations.begin())];
      all = {all.is_sound && result.is_sound, all.lands && result.lands, all.saved_a_copy || result.saved_a_copy,
             all.is_used || result.is_used};
    }
    return all;
  }

  /// All of a ring stay, or none. Which memory a result ends up in depends on the number of trips.
  bool ring_pays_off(const candidate& each, const call_flow& flow) {
    draft_[each].may_be_fresh = true;
    bool saves = false;
    const bool is_sound = facts_.all_in_ring(each, [&](const candidate& other) {
      const donation_result result = outcome_of(other, flow);
      saves = saves || result.saved_a_copy;
      return result.is_sound;
    });
    return is_sound && saves;
  }

  bool is_typed_as_base(const candidate& each) const {
    const tensor_type* result = each.result ? facts_.layout(each.result) : facts_.layout(each.base);
    return result != nullptr && same_strides(*result, *facts_.layout(each.base));
  }

  bool pays_off(const candidate& each, const call_flow& flow) {
    const auto [is_sound, lands, saves, is_used] = outcome_of(each, flow);
    if (!is_sound) return false;
    if (each.overwrites && !each.slot) return is_used;
    verdict& made = draft_[each];
    const bool is_carry = each.kind == candidate_kind::carry;
    const bool may_float = facts_.lets_results_float(each.call, is_carry);
    const bool saves_allocation = is_used && made.what == outcome::in_place && state_.params.reuse_buffers;
    made.may_be_fresh = !lands || (!ir_.has_layouts() && !is_typed_as_base(each));
    if (lands)
      return saves || saves_allocation || each.wished != wish::none ||
             (made.what == outcome::in_place && state_.has_destination(each));
    if (may_float) return (saves || saves_allocation) && (!is_carry || stays_exclusive(each, flow));
    if (!saves || is_carry) return false;
    // A result that is the operand on some runs and new on others has one type for both.
    return !each.result || write_builder(state_).place_of_result(each, memory_.region_of(each.base)).shift == 0;
  }

  decision& draft_;
  Planner& planner_;
};

}  // namespace hoplite::detail::reinplacing
