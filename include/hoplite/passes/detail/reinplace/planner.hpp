// Plans the top graph, and each subgraph once for every distinct set of inputs that its callers let it write.
#pragma once

#include <deque>
#include <vector>

#include <hoplite/passes/detail/reinplace/eligibility_visitor.hpp>
#include <hoplite/passes/detail/reinplace/emitter.hpp>
#include <hoplite/passes/detail/reinplace/outliner.hpp>

namespace hoplite::detail::reinplacing {

/// Plan i is `plan.rewrites[i]`.
class planner {
 public:
  planner(edit_plan& plan, const reinplace_params& params, host_abilities host)
      : plan_(plan),
        ir_(plan.ir()),
        params_(params),
        host_(host),
        aliases_(ir_, params.inputs),
        outline_(aliases_),
        plans_of_(ir_.body_limit()),
        callers_(ir_.body_limit()) {
    params_.reorder = params.reorder && host.moves_nodes;
    target_finder finder(outline_, plan, params);
    // Room that is never touched costs nothing, whereas regrowing would copy and fault every page again.
    outline_.reads.reserve(2 * ir_.node_limit());
    outline_.targets.reserve(ir_.node_limit());
    outline_.regions.reserve(ir_.node_limit());
    outline_.lineages.reserve(ir_.node_limit());
    for (const body_id body : ir_.bodies()) {
      outliner(outline_, finder, body).run();
      for (const node_id call : host.clones_subgraphs ? std::span<const node_id>{} : aliases_[body].calls)
        count_callees(call);
    }
  }

  /// The plans that the graph ends up using, the top graph's first.
  std::vector<std::size_t> run() {
    std::vector<std::size_t> chosen{plan(ir_.entry(), top_request())};
    std::vector<bool> is_chosen(plans_.size());
    for (std::size_t next = 0; next < chosen.size(); ++next) {
      for (const std::size_t callee : plans_[chosen[next]].callees) {
        if (!is_chosen[callee]) chosen.push_back(callee);
        is_chosen[callee] = true;
      }
    }
    return chosen;
  }

  body_plan& operator[](std::size_t index) { return plans_[index]; }

  /// Whether a caller may ask for a plan of its own.
  bool can_specialize(const call_flow& flow) const {
    return std::all_of(flow.subgraphs.begin(), flow.subgraphs.end(), [&](const binding_flow& each) {
      const std::size_t body = each.binding.body().index;
      return callers_[body] <= 1 && plans_of_[body].size() < most_plans_per_body;
    });
  }

  std::size_t plan(body_id body, const body_request& request) {
    for (const std::size_t known : plans_of_[body.index]) {
      if (plans_[known].request == request) return known;
    }
    body_plan made{.request = request};
    body_state state(outline_, params_, body, made.request);
    state.may_copy_operands = host_.is_rewritten;
    eligibility_visitor<planner> visitor(state, plan_, *this);
    state.order.run(visitor);
    for (const donation& each : request.donations) made.results.push_back(judge(state, each));
    if (host_.is_rewritten) {
      plan_.rewrites.push_back(emitter(state, plan_, host_.moves_nodes).run(made.report, scratch_));
    } else {
      made.decisions = list_decisions(state);
    }
    for (const chosen_plan& callee : state.callees) made.callees.push_back(callee.plan);

    plans_.push_back(std::move(made));
    plans_of_[body.index].push_back(plans_.size() - 1);
    return plans_.size() - 1;
  }

 private:
  /// Bounds how often a shared body is planned and cloned.
  static constexpr std::size_t most_plans_per_body = 32;

  void count_callees(node_id call) {
    for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) ++callers_[leaf.body().index];
    });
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

  std::vector<reinplace_decision> list_decisions(const body_state& state) const {
    std::vector<reinplace_decision> listed;
    for (const node_id node : ir_.nodes(state.body)) {
      for (const target& each : outline_.targets_of(node)) {
        const decision& made = state[each];
        reinplace_decision& entry =
            listed.emplace_back(reinplace_decision{{node, unwrap(ir_, node).op->id, each.base}, reuse::in_place});
        if (made.takes_base()) continue;
        entry.verdict = made.what == outcome::copied ? reuse::on_copy : reuse::none;
        entry.cause = made.is_refused ? made.cause : copy_cause::declined;
        entry.read = made.is_refused ? made.reader : node_id{};
        entry.reason =
            explain(entry.cause, ir_.name(node), ir_.name(each.base), entry.read ? ir_.name(entry.read) : "").reason;
      }
    }
    return listed;
  }

  /// The caller counts on a donated input showing in no result but the one that it named.
  donation_result judge(body_state& state, const donation& given) const {
    if (state.body == ir_.entry()) return {};
    const node_id input = ir_.inputs(state.body)[given.input];
    const std::uint32_t home = state.places.of(input).space;
    donation_result result{.saved_a_copy = state.places[home].saved_a_copy};
    const argument_span outputs = elements_of(ir_.outputs(state.body));
    for (std::uint32_t j = 0; j < outputs.size() && !state.request.stacks_results; ++j) {
      const std::uint32_t its = outputs[j].is_value() ? state.places.of(outputs[j].node()).space : nowhere;
      if (its == nowhere || state.places.buffer_of(its) != state.places.buffer_of(home)) continue;
      const bool is_whole = state.places.region_of(outputs[j].node()).coincides(state.places.region_of(input));
      result.lands = result.lands || (j == given.output && its == home && is_whole);
      const bool is_same_value = given.output != nowhere && outputs[j] == outputs[given.output];
      result.is_sound = result.is_sound && is_whole && is_same_value;
    }
    return result;
  }

  edit_plan& plan_;
  const ir_index& ir_;
  reinplace_params params_;
  host_abilities host_;
  alias_analysis aliases_;
  graph_outline outline_;
  std::deque<body_plan> plans_;
  large_vector<small_vector<std::size_t, 2>> plans_of_;
  std::vector<std::uint32_t> callers_;  ///< counted only if the host cannot clone subgraphs
  std::vector<bool> scratch_;
};

}  // namespace hoplite::detail::reinplacing
