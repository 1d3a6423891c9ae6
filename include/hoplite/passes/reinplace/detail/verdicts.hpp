// Lists verdicts, for a host that keeps its graph or rewrites it by itself.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include <hoplite/passes/reinplace/detail/explain.hpp>
#include <hoplite/passes/reinplace/detail/operand_numbers.hpp>

namespace hoplite::detail::reinplacing {

inline reinplace_decision decision_on(const body_state& state, const candidate& each) {
  const ir_index& ir = state.facts.ir;
  const verdict& made = state.decided[each];
  reinplace_decision entry{{each.call, unwrap(ir, each.call).op->id, each.base, each.operand}, reuse::in_place};
  if (made.what != outcome::pure && !made.may_be_fresh) entry.result = each.result;
  entry.changes_nothing = made.what == outcome::shared;
  if (made.takes_base()) return entry;
  entry.verdict = made.what == outcome::copied ? reuse::on_copy : reuse::none;
  entry.cause = made.why_not.cause;
  entry.read = made.why_not.reader;
  entry.reason = explain(ir, entry.cause, each.call, each.base, entry.read).reason;
  if (entry.cause == copy_cause::later_read && !entry.read && state.memory.saved_ancestor(each.base))
    entry.reason = concat(ir.name(each.call), " updates ", ir.name(each.base), ", whose memory another call has taken");
  return entry;
}

/// On the candidates that the pass has weighed.
inline std::vector<reinplace_decision> list_decisions(const body_state& state, std::span<const node_id> calls) {
  std::vector<reinplace_decision> listed;
  for (const node_id node : calls) {
    for (const candidate& each : state.facts.candidates_of(node)) listed.push_back(decision_on(state, each));
  }
  return listed;
}

/// Gives a verdict on each operand that the declarations let a pure call write, also where the pass has seen at once
/// that it won't, and has made no candidate of it.
class verdict_lister : body_view {
 public:
  explicit verdict_lister(const body_state& state) : body_view(state) {}

  /// In the order of the operands.
  void append(node_id call, std::vector<reinplace_decision>& listed) const {
    const auto first = std::ssize(listed);
    std::set<const argument*> targets = targets_of(call);
    for (const candidate& each : facts_.candidates_of(call)) {
      listed.push_back(decision_on(state_, each));
      targets.erase(each.item);
    }
    for_each_operand(ir_.arguments(call), [&](const argument& leaf, std::uint32_t operand) {
      if (targets.contains(&leaf)) listed.push_back(passed_over(call, leaf.node(), operand));
    });
    std::sort(listed.begin() + first, listed.end(),
              [](const auto& a, const auto& b) { return a.candidate.operand < b.candidate.operand; });
  }

 private:
  std::set<const argument*> targets_of(node_id node) const {
    std::set<const argument*> targets;
    const op_info* op = ir_.op(node);
    if (op == nullptr) return targets;
    const auto add = [&](const argument& item) {
      if (item.is_value() && has_storage(ir_.type(item.node()))) targets.insert(&item);
    };
    const auto add_second = [&](const auto& /*name*/, const argument& item) { add(item); };
    const unwrapped_call call = unwrap(ir_, node);
    if (const call_flow* flow = aliases_.flow(node); flow != nullptr && call.wrapper == role::none) {
      for (const binding_flow& subgraph : flow->subgraphs) {
        for (const bound_input& input : subgraph.binding.inputs) {
          if (input.kind == slot_kind::carry && !flow->writes(input.operand)) add(*input.operand);
        }
      }
    } else if (facts_[node].candidates.count > 0) {
      // Any other call has a candidate for all such operands, or for none.
    } else if (op->role == role::clone || op->role == role::copy || !op->def.scatter_of.empty()) {
      add(ir_.arguments(node)[0]);
    } else if (op->role == role::kernel_functional) {
      for_each_pointer(ir_, node, "tensors_to_clone", add_second);
    } else if (call.wrapper == role::functional_v2) {
      for (const argument& base : call.bases) add(base);
    } else if (call.wrapper == role::functional_v1) {
      for_each_written(*call.op, call.arguments, add_second);
    } else if (call.op->in_place) {
      for_each_written(ir_.ops()[call.op->in_place], call.arguments, add_second);
    }
    return targets;
  }

  reinplace_decision passed_over(node_id node, node_id base, std::uint32_t operand) const {
    const unwrapped_call call = unwrap(ir_, node);
    const bool is_twin = call.op->in_place && !call.op->view && !call.is_functional_wrapper();
    reinplace_decision entry{{node, call.op->id, base, operand}};
    std::string why;
    if (aliases_.flow(node) != nullptr) {
      why = state_.params.write_in_subgraphs ? "no subgraph can update it in its own place" : "the options forbid it";
    } else if (facts_[node].is_blank) {
      why = "nothing reads the clone's contents, so any new tensor will do";
    } else if (is_twin && call.op->def.effects == effect::random) {
      why = "its twin may draw other random numbers";
    } else if (is_twin && !call.op->def.copies_base && !facts_.has_wishes(node)) {
      why = "that would save no copy";
    } else {
      entry.cause = copy_cause::layout;
      why = "the types or layouts of its operands and results are not known well enough";
    }
    entry.reason = concat(ir_.name(node), " does not write ", ir_.name(base), ": ", why);
    return entry;
  }
};

}  // namespace hoplite::detail::reinplacing
