// Settles which operands a call gives its subgraphs to write.
#pragma once

#include <hoplite/passes/detail/reinplace/target_site.hpp>
#include <optional>

namespace hoplite::detail::reinplacing {

/// `Planner` plans subgraphs on request: see planner.hpp.
template <class Planner>
class subgraph_offers : body_context {
 public:
  subgraph_offers(body_state& state, Planner& planner) : body_context(state), planner_(planner) {}

  /// Offers each subgraph the operands that it may have, and withdraws those that bring nothing.
  void choose_plans(node_id node, std::span<const target> targets) {
    const call_flow& flow = *aliases_.flow(node);
    small_vector<const target*, 4> offered;
    for (const target& each : targets) {
      if (each.kind < target_kind::carry || state_[each].what == outcome::pure) continue;
      if (planner_.can_specialize(flow) && state_.is_identity_unobserved(node, each.result)) {
        offered.push_back(&each);
      } else {
        withdraw(each);
      }
    }
    const bool observes = observes_aliasing(node);
    small_vector<std::size_t, 2> plans;
    for (std::size_t before = offered.size() + 1; offered.size() < before;) {
      before = offered.size();
      plans.clear();
      for (const binding_flow& subgraph : flow.subgraphs)
        plans.push_back(planner_.plan(subgraph.binding.body(), request_for(subgraph, offered, observes)));
      const auto is_useless = [&](const target* each) { return !pays_off(*each, flow, plans) && withdraw(*each); };
      offered.erase(std::remove_if(offered.begin(), offered.end(), is_useless), offered.end());
    }
    for (std::size_t i = 0; i < plans.size(); ++i)
      state_.callees.push_back({node, flow.subgraphs[i].binding.subgraph, plans[i]});
  }

 private:
  bool observes_aliasing(node_id call) const {
    // Without clones, all callers must ask the same of a body.
    if (!planner_.can_specialize(*aliases_.flow(call))) return true;
    bool observes = !state_.is_identity_unobserved(call, call);
    for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
      observes = observes || (outline_[item].is_live && !state_.is_identity_unobserved(call, item));
    }
    return observes;
  }

  bool withdraw(const target& each) {
    decision& made = state_[each];
    made.what = made.is_spoiled ? outcome::copied : outcome::pure;
    made.may_be_fresh = true;
    return true;
  }

  static std::optional<donation> donation_of(const target& each, const binding_flow& subgraph) {
    const auto& inputs = subgraph.binding.inputs;
    const auto input =
        std::find_if(inputs.begin(), inputs.end(), [&](const bound_input& in) { return in.operand == each.item; });
    if (input == inputs.end()) return std::nullopt;
    donation given{static_cast<std::uint32_t>(input - inputs.begin())};
    for (std::uint32_t j = 0; j < subgraph.results.size(); ++j) {
      const bound_result& result = subgraph.results[j];
      if (each.kind == target_kind::carry ? result.input == given.input : result.result == each.place) given.output = j;
    }
    return each.kind == target_kind::carry && given.output == nowhere ? std::nullopt : std::optional(given);
  }

  body_request request_for(const binding_flow& subgraph, const small_vector<const target*, 4>& offered,
                           bool observes) const {
    body_request request;
    request.observes_aliasing = observes;
    for (const target* each : offered) {
      if (const std::optional<donation> given = donation_of(*each, subgraph)) request.donations.push_back(*given);
    }
    request.stacks_results = !request.donations.empty() &&
                             std::all_of(subgraph.results.begin(), subgraph.results.end(),
                                         [](const bound_result& each) { return each.kind == slot_kind::stacked; });
    return request;
  }

  bool pays_off(const target& each, const call_flow& flow, const small_vector<std::size_t, 2>& plans) {
    bool lands = true;
    bool saves = false;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const std::optional<donation> given = donation_of(each, flow.subgraphs[i]);
      const body_plan& planned = planner_[plans[i]];
      if (!given) {
        lands = lands && each.kind == target_kind::carry;
        continue;
      }
      const auto& all = planned.request.donations;
      const donation_result& result =
          planned.results[static_cast<std::size_t>(std::find(all.begin(), all.end(), *given) - all.begin())];
      if (!result.is_sound) return false;
      lands = lands && result.lands;
      saves = saves || result.saved_a_copy;
    }
    decision& made = state_[each];
    made.may_be_fresh = !lands;
    if (lands) return saves || (made.what == outcome::in_place && state_.is_headed_home(each));
    return saves && each.kind != target_kind::carry &&
           (!each.result || target_site(state_, each).result_placement().shift == 0);
  }

  Planner& planner_;
};

}  // namespace hoplite::detail::reinplacing
