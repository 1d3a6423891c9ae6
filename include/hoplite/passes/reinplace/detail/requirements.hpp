// Holds a plan to the operands that the host requires in place, and finds what the next plan should do otherwise.
#pragma once

#include <map>
#include <vector>

#include <hoplite/passes/reinplace/detail/verdicts.hpp>

namespace hoplite::detail::reinplacing {

inline wish_list read_wishes(const ir_index& ir, const reinplace_host& host) {
  wish_list wishes;
  if (host.required.empty() && host.preferred.empty()) return wishes;
  std::vector<bool> is_call(ir.node_limit());
  for (const body_id body : ir.bodies()) {
    for (const node_id node : ir.nodes(body)) is_call[node.index] = true;
  }
  std::map<node_id, std::vector<const argument*>> operands;
  const auto add = [&](const std::vector<call_operand>& all, std::string_view list, wish made) {
    for (const call_operand& each : all) {
      if (each.node.index >= is_call.size() || !is_call[each.node.index])
        fail("`", list, "` names node ", each.node.index, ", which is no call of the graph");
      std::vector<const argument*>& items = operands[each.node];
      if (items.empty())
        for_each_operand(ir.arguments(each.node), [&](const argument& leaf, std::uint32_t) { items.push_back(&leaf); });
      if (each.operand >= items.size())
        fail("`", list, "` names operand ", each.operand, " of ", ir.name(each.node), ", which has ", items.size());
      wishes.set({each.node, items[each.operand]}, made);
    }
  };
  add(host.preferred, "preferred", wish::preferred);
  add(host.required, "required", wish::required);
  return wishes;
}

struct unmet_requirement {
  reinplace_decision refusal;
  /// It is an operand of a subgraph that has the requirement, and may have met it without writing this.
  bool is_inherited = false;
  /// Candidates that took memory first, and without which it may be met.
  std::vector<call_item> rivals{};
  /// Its call and those with requirements of their own, if the order among them matters.
  std::vector<node_id> contenders{};
  /// The steps of each update that may let it be met by being in place.
  std::vector<std::vector<call_item>> helpers{};
  node_id root{};                 ///< of its base
  std::vector<node_id> inputs{};  ///< what subgraphs call the base
};

class requirement_check : body_view {
 public:
  explicit requirement_check(const body_state& state) : body_view(state) {}

  /// `verdicts` are all of the call's, in the order of its operands.
  void run(node_id call, std::span<const reinplace_decision> verdicts, std::vector<unmet_requirement>& unmet) {
    for (const candidate& each : facts_.candidates_of(call)) {
      if (each.wished == wish::required && !state_.decided[each].takes_base())
        unmet.push_back({decision_on(state_, each), facts_.wish_for({call, each.item}) != wish::required,
                         rivals_of(each), contenders_with(each), helpers_of(each), aliases_.root(each.base),
                         inputs_for(each)});
    }
    if (!facts_.has_wishes(call)) return;
    auto next = verdicts.begin();
    for_each_operand(ir_.arguments(call), [&](const argument& leaf, std::uint32_t operand) {
      const auto* listed = next != verdicts.end() && next->candidate.operand == operand ? &*next++ : nullptr;
      if (facts_.wish_for({call, &leaf}) != wish::required) return;
      if (listed != nullptr ? listed->verdict == reuse::in_place || is_weighed(call, operand) : is_written(call, leaf))
        return;
      unmet.push_back({listed != nullptr ? *listed : never_written(call, leaf.node(), operand)});
    });
  }

 private:
  bool is_weighed(node_id call, std::uint32_t operand) const {
    const std::span<const candidate> all = facts_.candidates_of(call);
    return std::any_of(all.begin(), all.end(), [&](const candidate& each) { return each.operand == operand; });
  }

  std::vector<node_id> inputs_for(const candidate& each) const {
    std::vector<node_id> inputs;
    if (!each.is_for_subgraph()) return inputs;
    for (const binding_flow& subgraph : aliases_.flow(each.call)->subgraphs) {
      for (std::size_t i = 0; i < subgraph.binding.inputs.size(); ++i) {
        if (subgraph.binding.inputs[i].operand == each.item) inputs.push_back(ir_.inputs(subgraph.binding.body())[i]);
      }
    }
    return inputs;
  }

  /// By the program as it stands.
  bool is_written(node_id node, const argument& leaf) const {
    if (const call_flow* flow = aliases_.flow(node)) return flow->writes(&leaf);
    const unwrapped_call call = unwrap(ir_, node);
    bool found = false;
    if (call.op == nullptr || !aliases_[node].writes) return false;
    const auto note = [&](const auto& /*name*/, const argument& item) { found = found || &item == &leaf; };
    if (call.op->role == role::kernel_mutation) for_each_pointer(ir_, node, "writes", note);
    for_each_written(*call.op, call.arguments, note);
    return found;
  }

  reinplace_decision never_written(node_id call, node_id base, std::uint32_t operand) const {
    const op_info* op = unwrap(ir_, call).op;
    return {
        .candidate = {call, op != nullptr ? op->id : op_id{}, base, operand},
        .reason = aliases_.flow(call) != nullptr
                      ? concat("no subgraph of ", ir_.name(call), " has an update of ", ir_.name(base), " to put there")
                      : concat("no form of ", ir_.name(call), " can write ", ir_.name(base))};
  }

  bool can_yield(const candidate& each) const {
    return each.wished != wish::required && state_.decided[each].takes_base();
  }

  /// Either the step that brought the base into its memory, or else those that have moved in beside it.
  ///
  ///     a = index_put(x, i, v)   # must leave the input x, though it is copied back,
  ///     copy_(x, a)
  ///     b = index_put(a, j, v)   # if this must be in place, and is an output
  std::vector<call_item> rivals_of(const candidate& refused) const {
    std::vector<call_item> beside;
    const candidate* step = &refused;
    node_id start;
    while (step != nullptr && step->wished == wish::required) {
      start = aliases_.root(step->base);
      const node_facts& version = facts_[start];
      for (read_id at = version.first_read; at; at = facts_.reads[at].next) {
        const candidate* other = facts_.reads[at].claim ? &facts_.candidates[facts_.reads[at].claim] : nullptr;
        if (other != nullptr && can_yield(*other)) beside.emplace_back(other->call, other->item);
      }
      const candidate* maker = version.made_by ? &facts_.candidates[version.made_by] : nullptr;
      step = maker != nullptr && state_.decided[*maker].takes_base() ? maker : nullptr;
    }
    const copy_cause cause = state_.decided[refused].why_not.cause;
    const bool is_about_reads = cause == copy_cause::later_read || cause == copy_cause::own_argument;
    if (is_about_reads && !beside.empty()) return beside;
    if (step != nullptr) return {{step->call, step->item}};
    const std::vector<call_item> carries = carries_behind(start);
    beside.insert(beside.end(), carries.begin(), carries.end());
    return beside;
  }

  /// A loop's result may be its carry, unless the loop gets a copy of that.
  std::vector<call_item> carries_behind(node_id result) const {
    std::vector<call_item> carries;
    if (!aliases_[result].may_alias || !has_role(ir_.op(result), role::getitem)) return carries;
    const node_id call = ir_.arguments(result)[0].node();
    const std::vector<maybe_link>& links = aliases_[state_.body].links;
    for (std::size_t i = facts_[result].first_link.index; i < links.size() && links[i].alias == result; ++i) {
      for_each_operand(ir_.arguments(call), [&](const argument& leaf, std::uint32_t) {
        if (leaf.node() == links[i].source && facts_.wish_for({call, &leaf}) != wish::required)
          carries.emplace_back(call, &leaf);
      });
    }
    return carries;
  }

  std::vector<node_id> contenders_with(const candidate& refused) {
    // No budget reaches to all the orders of more.
    constexpr std::size_t most_contenders = 16;
    const disjoint_sets& waits = state_.order.rivals();
    if (contenders_.empty()) {
      for (const candidate& each : facts_.candidates[state_.contents.candidates]) {
        if (each.wished != wish::required) continue;
        std::vector<node_id>& calls = contenders_[waits.find(ir_.position(each.call))];
        if (calls.size() < most_contenders) add_once(calls, each.call);
      }
    }
    std::vector<node_id> calls = contenders_[waits.find(ir_.position(refused.call))];
    // No update waits by itself for one that only replaces what it writes.
    read_id at = refused.source || refused.overwrites ? facts_.version(refused.base).first_update : read_id{};
    for (; at && calls.size() < most_contenders; at = facts_.reads[at].next_update) {
      if (facts_.candidates[facts_.reads[at].claim].wished == wish::required) add_once(calls, facts_.reads[at].node);
    }
    add_once(calls, refused.call);
    return calls.size() > 1 ? calls : std::vector<node_id>{};
  }

  /// A scatter whose source is in its place already writes nothing, and doesn't read its base there. And a base that is
  /// in place has another layout than a new tensor.
  ///
  ///     a = add(slice(x), 1)       # if this is in place,
  ///     y = slice_scatter(x, a)    # this is too
  std::vector<std::vector<call_item>> helpers_of(const candidate& refused) const {
    std::vector<std::vector<call_item>> helpers;
    const auto add_steps = [&](node_id value, node_id from) {
      std::vector<call_item> steps;
      while (aliases_.root(value) != aliases_.root(from) && facts_.version(value).made_by &&
             steps.size() < facts_.limits.views_followed) {
        const candidate& step = facts_.candidates[facts_.version(value).made_by];
        if (step.wished == wish::required) break;
        steps.emplace_back(step.call, step.item);
        value = step.base;
      }
      if (!steps.empty()) helpers.push_back(std::move(steps));
    };
    const auto add_source = [&](const candidate& each) {
      if (each.source && facts_.lineage_of(each.source).root == facts_.lineage_of(each.base).root)
        add_steps(each.source, each.base);
    };
    const objection& why = state_.decided[refused].why_not;
    add_source(refused);
    if (why.reader && why.reader != refused.call) std::ranges::for_each(facts_.candidates_of(why.reader), add_source);
    const candidate_id maker = facts_.version(refused.base).made_by;
    if (why.by == objector::layout && maker) add_steps(refused.base, facts_.candidates[maker].base);
    return helpers;
  }

  std::map<std::uint32_t, std::vector<node_id>> contenders_;  ///< by set of calls that have waited; found on first need
};

}  // namespace hoplite::detail::reinplacing
