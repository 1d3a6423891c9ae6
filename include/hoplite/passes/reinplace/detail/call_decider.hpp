// The visitor that drafts each call's decision when the schedule reaches it, and commits it unless it would rather
// wait.
#pragma once

#include <unordered_map>
#include <vector>

#include <hoplite/passes/reinplace/detail/commit.hpp>
#include <hoplite/passes/reinplace/detail/decide.hpp>
#include <hoplite/passes/reinplace/detail/existing_order.hpp>
#include <hoplite/passes/reinplace/detail/store_forms.hpp>
#include <hoplite/passes/reinplace/detail/subgraphs.hpp>

namespace hoplite::detail::reinplacing {

template <class Planner>
class call_decider {
 public:
  call_decider(body_state& state, edit_plan& plan, Planner& planner)
      : state_(state),
        facts_(state.facts),
        committer_(state, plan),
        planner_(planner),
        retries_left_(facts_.limits.retries_per_candidate * (state.contents.candidates.count + spare_candidates) +
                      state.contents.reads.count),
        has_given_up_(state.contents.candidates.count) {
    committer_.place_inputs();
    existing_order(facts_, state.body, state.order).add_edges();
  }

  /// Returns a reader that the call would rather wait for, or none once its draft is complete.
  node_id discover_vertex(node_id node, const dataflow_graph&) {
    start_draft(node);
    if (!draft_.candidates.empty()) {
      decider decide(state_, draft_);
      for (const candidate* each : strongest_wish_first()) {
        const objection& found = decide.try_base(*each);
        if (found && waits(*each, found)) return found.reader;
      }
      decide.settle_the_rest();
    }
    if (store_chooser::has_stores(facts_, draft_)) store_chooser(state_, draft_).run();
    if (facts_.aliases.flow(node) != nullptr || facts_.aliases[node].has_effect)
      subgraph_chooser<Planner>(state_, draft_, planner_).run();
    if (!facts_.cut_short.empty() || state_.request.is_over_budget) blame_budgets();
    return {};
  }

  void finish_vertex(node_id, const dataflow_graph&) { committer_.commit(draft_); }

  std::pair<int, std::int64_t> cost_of_giving_up(node_id node) const {
    return profit(state_).cost_of_giving_up(*waiting_.at(node.index));
  }

  ranked_wish wish_of(node_id node) const { return {waiting_.at(node.index)->wished, facts_.rank_of(node)}; }

  void give_up(node_id node) { has_given_up_[offset_of(*waiting_.at(node.index))] = true; }

 private:
  /// Lets a small body retry as if it had this many more candidates.
  static constexpr std::size_t spare_candidates = 64;

  std::size_t offset_of(const candidate& each) const {
    return state_.contents.candidates.offset_of(facts_.candidates.id_of(each));
  }

  void start_draft(node_id node) {
    draft_.call = node;
    draft_.candidates = facts_.candidates_of(node);
    draft_.verdicts.clear();
    draft_.verdicts.resize(draft_.candidates.size());
    draft_.given.clear();
    draft_.overlapping.clear();
    draft_.dead_links.clear();
    draft_.store = store_form::copy;
  }

  /// Of two candidates for one memory, the first to ask gets it.
  small_vector<const candidate*, 4> strongest_wish_first() const {
    small_vector<const candidate*, 4> all;
    for (const wish level : {wish::required, wish::preferred, wish::favoured, wish::none, wish::barred}) {
      for (const candidate& each : draft_.candidates) {
        if (each.wished == level) all.push_back(&each);
      }
    }
    return all;
  }

  void blame_budgets() {
    for (const candidate& each : draft_.candidates) {
      objection& found = draft_[each].why_not;
      const bool is_withheld =
          state_.request.is_over_budget || facts_.cut_short.contains(facts_.lineage_of(each.base).root);
      if (found.cause == copy_cause::read_only ? is_withheld
                                               : found.by == objector::reads && facts_.cut_short.contains(each.call))
        found.cause = copy_cause::search_limit;
    }
  }

  bool waits(const candidate& each, const objection& found) {
    const bool would_help = found.by == objector::reads && found.cause == copy_cause::later_read && found.reader;
    if (!would_help || !state_.params.reorder || has_given_up_[offset_of(each)]) return false;
    const profit gain(state_);
    if (!each.is_wished() && (!gain.is_worth_waiting(each) || gain.would_cost_reuse(each, found.reader))) return false;
    // No budget stands between a host and its wish.
    if (each.wished < wish::preferred) {
      if (!facts_.may_go_on(each.call, draft_.candidates.size() - 1, retries_left_)) return false;
      retries_left_ -= draft_.candidates.size();
    }
    waiting_[each.call.index] = &each;
    return true;
  }

  body_state& state_;
  const graph_facts& facts_;
  committer committer_;
  Planner& planner_;
  decision draft_;
  std::size_t retries_left_;
  std::vector<bool> has_given_up_;
  std::unordered_map<std::uint32_t, const candidate*> waiting_;
};

}  // namespace hoplite::detail::reinplacing
