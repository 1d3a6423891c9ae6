// Plans the top graph, and each subgraph once for every distinct set of inputs that its callers let it write.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <hoplite/passes/reinplace/detail/call_decider.hpp>
#include <hoplite/passes/reinplace/detail/choice_search.hpp>
#include <hoplite/passes/reinplace/detail/fact_finder.hpp>
#include <hoplite/passes/reinplace/detail/lineages.hpp>
#include <hoplite/passes/reinplace/detail/output_memory.hpp>
#include <hoplite/passes/reinplace/detail/plan_check.hpp>

namespace hoplite::detail::reinplacing {

class planner {
 public:
  /// Is told of each finished plan, in the order of their ids, while its state lasts.
  using listener = function_ref<void(const body_state&, std::span<const node_id> order)>;

  planner(edit_plan& plan, const reinplace_params& params, const plan_request& asked, listener on_finished)
      : plan_(plan),
        on_finished_(on_finished),
        ir_(plan.ir()),
        params_(params),
        aliases_(ir_, params.inputs),
        facts_(aliases_, params.inputs, asked),
        plans_of_(ir_.body_limit()),
        callers_(ir_.body_limit()) {
    params_.reorder = params.reorder && asked.moves_nodes;
    candidate_finder finder(facts_, plan, params);
    // Room that is never touched costs nothing, whereas regrowing would copy and fault every page again.
    facts_.reads.reserve(2 * ir_.node_limit());
    facts_.candidates.reserve(ir_.node_limit());
    facts_.parts.reserve(ir_.node_limit());
    facts_.lineages.reserve(ir_.node_limit());
    for (const body_id body : ir_.bodies()) {
      fact_finder(facts_, finder, body).run();
      trace_lineages(facts_, body);
      if (body != ir_.entry()) find_offers(facts_, body);
      if (!asked.clones_subgraphs) count_callees(body);
    }
  }

  /// One body's plan while it is being made.
  struct draft {
    draft(planner& plans, body_id body, const body_request& request)
        : made{.request = request},
          state(plans.facts_, plans.params_, body, made.request),
          decider(state, plans.plan_, plans) {}

    body_plan made;
    body_state state;
    call_decider<planner> decider;
  };

  /// The plans that the graph ends up using, the top graph's first.
  std::vector<plan_id> used_by(plan_id top) {
    std::vector<plan_id> chosen{top};
    std::vector<bool> is_chosen(plans_.size());
    for (std::size_t next = 0; next < chosen.size(); ++next) {
      for (const plan_id callee : (*this)[chosen[next]].callees) {
        if (!is_chosen[callee.index]) chosen.push_back(callee);
        is_chosen[callee.index] = true;
      }
    }
    return chosen;
  }

  body_plan& operator[](plan_id at) { return plans_[at.index]; }

  std::vector<plan_id> run() { return used_by(plan(ir_.entry(), top_request())); }

  /// Whether a caller may ask for a plan of its own.
  bool can_specialize(const call_flow& flow) const {
    return std::all_of(flow.subgraphs.begin(), flow.subgraphs.end(),
                       [&](const binding_flow& each) { return callers_[each.binding.body()] <= 1; });
  }

  bool can_afford(body_id body, const body_request& request) const {
    const auto is_asked_for = [&](plan_id known) { return plans_[known.index].request == request; };
    return plans_of_[body].size() < facts_.limits.plans_per_body ||
           std::any_of(plans_of_[body].begin(), plans_of_[body].end(), is_asked_for);
  }

  plan_id plan(body_id body, const body_request& request) {
    for (const plan_id known : plans_of_[body]) {
      if ((*this)[known].request == request) return known;
    }
    choice_search search(facts_, body, facts_.limits.replanned_nodes);
    std::optional<draft> latest;
    do {
      latest.emplace(*this, body, request);
      latest->state.order.run_to_end(latest->decider);
    } while (search.wants_another(latest->state));
    return finish(*latest);
  }

  plan_id finish(draft& started) {
    auto& [made, state, decider] = started;
    state.order.run_to_end(decider);
    const large_vector<node_id> order = state.order.final_order();
    if (facts_.limits.checked_nodes > 0 && order.size() <= facts_.limits.checked_nodes) plan_check(state).run(order);

    made.results = outcomes_of(state);
    if (!ir_.has_layouts() && state.body != ir_.entry()) made.memory = name_memory(state);
    for (const node_id call : aliases_[state.body].calls) {
      for (const chosen_plan& callee : state.decided.given_to(call).callees) made.callees.push_back(callee.plan);
    }
    const plan_id own(plans_.size());
    on_finished_(state, order);
    plans_.push_back(std::move(made));
    plans_of_[state.body].push_back(own);
    return own;
  }

  /// An input that shares its storage is not the caller's alone to give.
  body_request top_request() const {
    std::vector<bool> is_free(ir_.inputs(ir_.entry()).size());
    for (const std::size_t input : params_.inputs.donated) is_free[input] = true;
    for (const std::vector<std::size_t>& shared : params_.inputs.shared) {
      for (const std::size_t input : shared) is_free[input] = is_free[input] && shared.size() == 1;
    }
    body_request request;
    for (std::uint32_t input = 0; input < is_free.size(); ++input) {
      if (is_free[input]) request.donations.push_back({input});
    }
    return request;
  }

 private:
  void count_callees(body_id caller) {
    for (const node_id call : aliases_[caller].calls) {
      for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) ++callers_[leaf.body()];
      });
    }
  }

  /// For each donation.
  small_vector<donation_result, 2> outcomes_of(const body_state& state) const {
    small_vector<donation_result, 2> results(state.request.donations.size());
    if (state.body == ir_.entry() || results.empty()) return results;
    const buffers& memory = state.memory;
    const argument_span outputs = elements_of(ir_.outputs(state.body));
    small_vector<std::pair<allocation_id, std::size_t>, 8> by_buffer;
    for (std::size_t j = 0; j < outputs.size() && !state.request.stacks_results; ++j) {
      const allocation_id its = outputs[j].is_value() ? memory.of(outputs[j].node()).allocation : allocation_id{};
      if (its) by_buffer.emplace_back(memory.name_of_buffer(its), j);
    }
    std::sort(by_buffer.begin(), by_buffer.end());

    for (std::size_t i = 0; i < results.size(); ++i) {
      const donation& given = state.request.donations[i];
      const node_id input = ir_.inputs(state.body)[given.input];
      const allocation_id home = memory.of(input).allocation;
      const std::pair<allocation_id, std::size_t> first{memory.name_of_buffer(home), 0};
      donation_result& result = results[i];
      result.saved_a_copy = memory[home].saved_a_copy;
      result.is_used = memory.buffer_of(home).is_reused;
      std::size_t holders = 0;
      for (const auto* each = std::lower_bound(by_buffer.begin(), by_buffer.end(), first);
           each != by_buffer.end() && each->first == first.first && result.is_sound; ++each) {
        const node_id output = outputs[each->second].node();
        const bool is_whole = memory.region_of(output).coincides(memory.region_of(input));
        result.lands =
            result.lands || (slot_id(each->second) == given.output && memory.of(output).allocation == home && is_whole);
        result.is_sound =
            (is_whole || !ir_.has_layouts()) && given.output && outputs[each->second] == outputs[given.output.index];
        ++holders;
      }
      // A result that has a sibling floats: its caller must go on to ask what the two share.
      result.lands = result.lands && (holders == 1 || ir_.has_layouts());
    }
    return results;
  }

  edit_plan& plan_;
  listener on_finished_;
  const ir_index& ir_;
  reinplace_params params_;
  alias_analysis aliases_;
  graph_facts facts_;
  std::deque<body_plan> plans_;
  id_vector<body_id, small_vector<plan_id, 2>> plans_of_;
  id_vector<body_id, std::uint32_t> callers_;  ///< counted only if the host cannot clone subgraphs
};

}  // namespace hoplite::detail::reinplacing
