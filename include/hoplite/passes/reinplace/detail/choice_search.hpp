// Improves on a body's greedy plan by local search: it plans again with other candidates favoured or barred.
//
//     c = clone(x)              # of the caller's x; favoured, it only shares x,
//     p = index_put(c[0], i, v) # and this copies one row instead
//
// A try changes what is asked of the five invariants, and never their answers, so it is as legal as the first plan.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <vector>

#include <hoplite/passes/reinplace/detail/plan_cost.hpp>
#include <hoplite/passes/reinplace/detail/plan_peak.hpp>

namespace hoplite::detail::reinplacing {

/// Candidates that compete for memory or for their turn form a *cluster*. Each cluster climbs by itself, and one plan
/// tries a move in all of them.
class choice_search {
 public:
  /// `budget` counts the nodes that may still be planned again.
  choice_search(graph_facts& facts, body_id body, std::size_t& budget)
      : facts_(facts),
        all_(facts.candidates[facts.bodies[body].candidates]),
        size_(std::max<std::size_t>(facts.ir.values(body).size(), facts.bodies[body].reads.count)),
        budget_(budget) {}

  choice_search(const choice_search&) = delete;
  choice_search& operator=(const choice_search&) = delete;
  /// The body may be planned for another caller too.
  ~choice_search() { forget_moves(); }

  /// Takes the latest plan, the greedy one first. Returns false if that is the one to use; else it has set the wishes
  /// for the next.
  bool wants_another(const body_state& latest) {
    if (stage_ == stage::settled || (stage_ == stage::first && !start(latest))) return false;
    const plan_cost total = measure(latest);
    peak_.reset();
    if (stage_ == stage::first) {
      greedy_ = total;
      greedy_peak_ = peak_of(latest);
    }
    if (stage_ == stage::best) {
      // Clusters can still get in each other's way, so their gains need not add up.
      stage_ = stage::settled;
      if (is_better(total, greedy_, latest)) return false;
      forget_moves();
      return true;
    }
    for (auto& [name, each] : clusters_) judge(each, latest);
    bool has_moves = false;
    if (budget_ >= size_) {
      budget_ -= size_;
      for (auto& [name, each] : clusters_) has_moves = each.make_next_move(facts_) || has_moves;
    }
    stage_ = has_moves ? stage::trying : has_gained_ ? stage::best : stage::settled;
    return true;
  }

 private:
  enum class stage : std::uint8_t { first, trying, best, settled };

  /// Gives candidates other wishes, or has an output copied. Making it again takes it back.
  struct change {
    small_vector<std::pair<candidate*, wish>, 1> wishes{};
    node_id output{};

    void make(graph_facts& facts) {
      for (auto& [of, other] : wishes) std::swap(of->wished, other);
      if (output) return_as_copy(facts, output);
    }
  };

  struct cluster {
    std::vector<candidate*> members;  ///< those that the host has no wish for
    std::vector<node_id> outputs;     ///< that could be copied
    plan_cost best{};
    plan_cost latest{};
    node_id worst{};  ///< pays most of what may be avoided, in the latest plan
    std::int64_t worst_bytes = 0;
    std::vector<change> changes{};
    /// A move is change `first` and the one that is `gap` further on: each alone, then each pair.
    std::size_t first = 0;
    std::size_t gap = 0;
    bool is_trying = false;

    bool make_next_move(graph_facts& facts) {
      is_trying = gap < changes.size();
      if (is_trying) changes[first].make(facts);
      if (is_trying && gap > 0) changes[first + gap].make(facts);
      return is_trying;
    }

    void take_back(graph_facts& facts) {
      if (gap > 0) changes[first + gap].make(facts);
      changes[first].make(facts);
      if (++first + gap < changes.size()) return;
      first = 0;
      ++gap;
    }
  };

  std::uint32_t place_of(node_id value) const { return facts_.ir.position(facts_.aliases.root(value)); }

  bool start(const body_state& greedy) {
    // Fewer tries than this are not worth the plan that follows them.
    constexpr std::size_t least_tries = 4;
    if (budget_ < least_tries * size_) return false;
    std::vector<node_id> suspects;
    charges(greedy).for_each([&](const charge& each) {
      if (each.may_be_avoided) suspects.push_back(each.value);
    });
    if (suspects.empty()) return false;

    names_ = greedy.order.rivals();
    for (const candidate& each : all_) {
      for (const node_id other : {each.call, each.result, each.source}) {
        if (other) names_.join(place_of(each.base), place_of(other));
      }
    }
    for (const node_id node : facts_.ir.nodes(greedy.body)) {
      if (facts_.ir.op(node) != nullptr && facts_.ir.op(node)->joined_view)
        for_each_value(facts_.ir.arguments(node)[0],
                       [&](node_id part) { names_.join(place_of(node), place_of(part)); });
    }
    for (const existing_write& each : greedy.contents.writes) {
      if (is_store(facts_.ir, each.fact->call))
        names_.join(place_of(each.fact->value), place_of(facts_.ir.arguments(each.fact->call)[1].node()));
    }
    for (const node_id each : suspects) clusters_.try_emplace(names_.find(place_of(each)));
    bool has_choices = false;
    for (candidate& each : all_) {
      const bool is_free = each.wished == wish::none && !each.is_for_subgraph() && !each.is_spare;
      cluster* own = is_free ? cluster_of(each.base) : nullptr;
      if (own != nullptr) own->members.push_back(&each);
      has_choices = has_choices || own != nullptr;
    }
    for (const node_id output : find_copyable_outputs(greedy)) {
      cluster* own = cluster_of(output);
      if (own != nullptr && own->outputs.size() < facts_.limits.choices_changed) own->outputs.push_back(output);
      has_choices = has_choices || own != nullptr;
    }
    return has_choices;
  }

  cluster* cluster_of(node_id value) {
    const auto found = clusters_.find(names_.find(place_of(value)));
    return found == clusters_.end() ? nullptr : &found->second;
  }

  plan_cost measure(const body_state& state) {
    for (auto& [name, each] : clusters_) {
      each.latest = {};
      each.worst = {};
    }
    plan_cost total;
    charges(state).for_each([&](const charge& paid) {
      total += paid.cost;
      cluster* own = cluster_of(paid.value);
      if (own == nullptr) return;
      own->latest += paid.cost;
      const std::int64_t bytes = paid.cost.bytes.is_constant() ? paid.cost.bytes.constant() : INT64_MAX;
      if (!paid.may_be_avoided || (own->worst && bytes < own->worst_bytes)) return;
      own->worst = paid.at;
      own->worst_bytes = bytes;
    });
    return total;
  }

  algebra::wide peak_of(const body_state& latest) {
    if (!peak_) peak_ = latest.params.lower_peak ? plan_peak(latest).bytes() : 0;
    return *peak_;
  }

  /// Only the host's wishes are worth more memory.
  bool is_better(const plan_cost& cost, const plan_cost& other, const body_state& latest) {
    return cost.is_below(other) && (cost.unmet() < other.unmet() || peak_of(latest) <= greedy_peak_);
  }

  void judge(cluster& one, const body_state& state) {
    if (stage_ != stage::first) {
      if (!one.is_trying) return;
      if (!is_better(one.latest, one.best, state)) return one.take_back(facts_);
      has_gained_ = true;
    }
    one.best = one.latest;
    one.first = one.gap = 0;
    one.changes.clear();
    if (one.worst) list_changes(one, state);
  }

  /// For the members nearest to the worst copy, the likeliest to gain first.
  void list_changes(cluster& one, const body_state& state) const {
    const auto rank = [&](const candidate* each) {
      const std::int64_t at = facts_.ir.position(each->call);
      return std::pair(std::abs(at - facts_.ir.position(one.worst)), facts_.candidates.id_of(*each));
    };
    const std::span<candidate*> nearest(one.members.data(),
                                        std::min(one.members.size(), facts_.limits.choices_changed));
    std::partial_sort(one.members.begin(), one.members.begin() + std::ssize(nearest), one.members.end(),
                      [&](const candidate* a, const candidate* b) { return rank(a) < rank(b); });
    const auto add_each = [&](bool is_taken, wish tried) {
      for (candidate* each : nearest) {
        if (state.decided[*each].takes_base() == is_taken)
          one.changes.push_back({{{each, each->wished == tried ? wish::none : tried}}});
      }
    };
    // An update gets to its destination only if all its steps do, so no one step may gain alone.
    change all;
    for (candidate* each : nearest) all.wishes.push_back({each, wish::favoured});
    one.changes.push_back(std::move(all));
    for (const node_id output : one.outputs) one.changes.push_back({.output = output});
    add_each(false, wish::favoured);
    add_each(true, wish::barred);
    // One that has its base may have to keep it against a favoured rival, or as a clone, share it.
    add_each(true, wish::favoured);
    add_each(false, wish::barred);
    for (const node_id output : one.outputs) {
      one.changes.push_back(one.changes[0]);
      one.changes.back().output = output;
    }
  }

  void forget_moves() {
    for (const auto& [name, each] : clusters_) {
      for (candidate* member : each.members) member->wished = wish::none;
      for (const node_id output : each.outputs) {
        if (facts_.version(output).is_returned_as_copy) return_as_copy(facts_, output);
      }
    }
  }

  graph_facts& facts_;
  std::span<candidate> all_;
  std::size_t size_;  ///< what one plan takes from the budget
  std::size_t& budget_;
  stage stage_ = stage::first;
  disjoint_sets names_;  ///< of clusters, by position
  std::map<std::uint32_t, cluster> clusters_;
  plan_cost greedy_;
  algebra::wide greedy_peak_ = 0;
  std::optional<algebra::wide> peak_;  ///< of the latest plan, found on first need
  bool has_gained_ = false;
};

}  // namespace hoplite::detail::reinplacing
