// Plans a graph again and again, until each operand that the host requires is in place or a conflict is shown.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include <hoplite/passes/reinplace/detail/requirements.hpp>

namespace hoplite::detail::reinplacing {

struct checked_plan {
  reinplace_plan plan;
  std::vector<unmet_requirement> unmet;
};

/// Three kinds of choice bear on a requirement. A rival can only be in its way, and is barred. Of required calls that
/// wait for each other, one must go first and save what the others read. And an update may have to be in place for the
/// scatter that stores it to be. A conflict is the program's once all combinations of the last two have been tried.
class requirement_search {
 public:
  using make_plan = function_ref<checked_plan(const wish_list&)>;

  requirement_search(const ir_index& ir, make_plan plan, std::size_t budget) : ir_(ir), plan_(plan), budget_(budget) {}

  reinplace_plan run(wish_list wishes) {
    best_ = without_rivals(std::move(wishes), {});
    while (best_.count_unmet() > 0) {
      if (!try_all_at_once()) try_each_combination();
    }
    return std::move(best_.made.plan);
  }

 private:
  using update = std::vector<call_item>;

  struct attempt {
    wish_list wishes;
    checked_plan made;

    std::ptrdiff_t count_unmet() const {
      return std::ranges::count(made.unmet, false, &unmet_requirement::is_inherited);
    }
  };

  struct choices {
    std::set<node_id> contenders;
    std::set<update> helpers;

    std::size_t size() const { return contenders.size() + helpers.size(); }
    void add(const unmet_requirement& more) {
      contenders.insert(more.contenders.begin(), more.contenders.end());
      helpers.insert(more.helpers.begin(), more.helpers.end());
    }
  };

  /// Each round bars another rival, so they end.
  attempt without_rivals(wish_list wishes, const std::set<call_item>& helping) const {
    for (const call_item& each : helping) wishes.set(each, wish::preferred);
    while (true) {
      checked_plan made = plan_(wishes);
      bool has_barred = false;
      for (const unmet_requirement& each : made.unmet) {
        for (const call_item& rival : each.rivals) {
          if (wishes.of(rival) == wish::barred || helping.contains(rival)) continue;
          wishes.set(rival, wish::barred);
          has_barred = true;
        }
      }
      attempt latest{std::move(wishes), std::move(made)};
      if (!has_barred || latest.count_unmet() == 0) return latest;
      wishes = std::move(latest.wishes);
    }
  }

  /// Keeps the plan if it meets more requirements than the best, or else returns those that it doesn't.
  std::optional<std::vector<unmet_requirement>> fails_with(std::span<const node_id> weakest_first,
                                                           const std::set<call_item>& helping) {
    if (budget_-- == 0) refuse(true);
    wish_list wishes = best_.wishes;
    for (const node_id call : weakest_first) wishes.raise(call);
    attempt latest = without_rivals(std::move(wishes), helping);
    if (latest.count_unmet() >= best_.count_unmet()) return std::move(latest.made.unmet);
    best_ = std::move(latest);
    return std::nullopt;
  }

  /// For a graph that has the same conflict in many places.
  bool try_all_at_once() {
    std::vector<node_id> losers;
    std::set<call_item> helping;
    for (const unmet_requirement& each : best_.made.unmet) {
      if (!each.contenders.empty()) losers.push_back(each.refusal.candidate.node);
      for (const update& steps : each.helpers) helping.insert(steps.begin(), steps.end());
    }
    return (!losers.empty() && !fails_with(losers, {})) || (!helping.empty() && !fails_with({}, helping));
  }

  /// For the first conflict. The choices grow by those of each conflict that a try brings up.
  void try_each_combination() {
    const auto operand_of = [](const unmet_requirement& each) {
      return std::pair(each.refusal.candidate.node, each.refusal.candidate.operand);
    };
    std::set<std::pair<node_id, std::uint32_t>> elsewhere;
    for (const unmet_requirement& each : best_.made.unmet) elsewhere.insert(operand_of(each));
    choices known;
    for (const unmet_requirement* each : first_conflict()) {
      known.add(*each);
      elsewhere.erase(operand_of(*each));
    }
    for (std::size_t tried = 0; std::exchange(tried, known.size()) < known.size();) {
      std::vector<node_id> order(known.contenders.begin(), known.contenders.end());
      const std::vector<update> helpers(known.helpers.begin(), known.helpers.end());
      std::vector<bool> helps(helpers.size());
      do {
        std::set<call_item> helping;
        for (std::size_t i = 0; i < helpers.size(); ++i) {
          if (helps[i]) helping.insert(helpers[i].begin(), helpers[i].end());
        }
        const std::optional<std::vector<unmet_requirement>> unmet = fails_with(order, helping);
        if (!unmet) return;
        for (const unmet_requirement& each : *unmet) {
          if (!elsewhere.contains(operand_of(each))) known.add(each);
        }
      } while (next_subset(helps) || std::next_permutation(order.begin(), order.end()));
    }
    refuse(false);
  }

  /// Counts in binary, and returns false on coming back to the empty set.
  static bool next_subset(std::vector<bool>& has) {
    const auto absent = std::find(has.begin(), has.end(), false);
    std::fill(has.begin(), absent, false);
    if (absent != has.end()) *absent = true;
    return absent != has.end();
  }

  /// The first requirement that is not met. Where its subgraph may not write its input, the callers' follow.
  std::vector<const unmet_requirement*> first_conflict() const {
    const std::vector<unmet_requirement>& all = best_.made.unmet;
    std::vector<const unmet_requirement*> chain{&*std::ranges::find(all, false, &unmet_requirement::is_inherited)};
    while (chain.back()->refusal.cause == copy_cause::read_only) {
      const auto caller = std::ranges::find_if(
          all, [&](const unmet_requirement& each) { return std::ranges::count(each.inputs, chain.back()->root) > 0; });
      if (caller == all.end()) break;
      chain.push_back(&*caller);
    }
    return chain;
  }

  [[noreturn]] void refuse(bool is_over_budget) const {
    const std::vector<const unmet_requirement*> chain = first_conflict();
    const reinplace_candidate& at = chain.front()->refusal.candidate;
    const reinplace_decision& why = chain.back()->refusal;
    fail_with(in_place_error(
        concat("operand ", at.operand, " of ", ir_.name(at.node), " must be in place, but ", why.reason,
               is_over_budget ? ", and the search for a plan without that conflict ran out of its budget" : ""),
        {at.node, at.operand}, is_over_budget ? copy_cause::search_limit : why.cause, why.read));
  }

  const ir_index& ir_;
  make_plan plan_;
  std::size_t budget_;  ///< tries that are left
  attempt best_;
};

}  // namespace hoplite::detail::reinplacing
