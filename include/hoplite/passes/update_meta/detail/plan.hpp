// Decides which instance each body takes and which need a clone, and then writes that to the graph.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include <hoplite/ops/detail/roles.hpp>
#include <hoplite/passes/detail/ir_editor.hpp>
#include <hoplite/passes/update_meta/detail/evaluator.hpp>

namespace hoplite::detail::updating {

/// An instance, and the body that will hold it.
struct placement {
  /// A call that moves to clones. `arguments` is a copy, in which each of `leaves` is to name a placement's body.
  struct redirect {
    op_id op;
    argument_span arguments;
    std::vector<std::pair<const argument*, const placement*>> leaves;
  };

  instance* typed = nullptr;
  node_id cloned_for{};  ///< a caller; none if the body itself takes the instance
  std::map<node_id, redirect> redirects{};

  body_id target{};
  std::unordered_map<std::uint32_t, node_id> copies{};

  node_id in_target(node_id node) const { return cloned_for ? copies.at(node.index) : node; }
};

/// The argument that a layout is about, in a call or in the call that it wraps.
inline const argument* subgraph_argument(const op_table& ops, const op_info* op, argument_span arguments,
                                         const subgraph_def& layout) {
  while (op->def.subgraphs.empty()) {
    const std::size_t callee = callee_position(op->role);
    op = &ops[arguments[callee].op()];
    arguments = arguments[callee + 1].items();
  }
  return &elements_of(arguments[op->position_of(layout.argument)]).back();
}

template <class Source>
class update_plan {
 public:
  /// Does all the work that can fail. `abandoned` holds bodies that have lost a caller.
  update_plan(Source& source, std::vector<body_id> abandoned)
      : source_(source), evaluator_(source), due_(std::move(abandoned)) {
    placed_[source.entry().index] = {&add(evaluator_.evaluate_top(), {})};
    while (!due_.empty()) {
      const body_id body = due_.back();
      due_.pop_back();
      place(body, 0);
    }
  }

  const std::deque<placement>& placements() const { return placements_; }
  /// Calls in bodies that nothing reaches, whose subgraphs may have changed under them.
  const std::vector<node_id>& unreached_callers() const { return unreached_; }

  update_result apply(const ir_editor& editor) {
    update_result result;
    for (placement& each : placements_) {
      each.target = each.typed->body;
      if (!each.cloned_for) continue;
      clone(editor, each);
      ++result.cloned_bodies;
    }
    for (const placement& each : placements_) count(each, result);
    for (const placement& each : placements_) {
      for (const auto& [node, value] : each.typed->changed) {
        const node_id target = each.in_target(node_id{node});
        if (!editor.has_type(target, value.type)) editor.set_meta(target, value.type);
      }
      for (const auto& [node, call] : each.redirects)
        editor.set_call(each.in_target(node), call.op, redirected(each, call));
    }
    result.warnings.assign(evaluator_.warnings().begin(), evaluator_.warnings().end());
    return result;
  }

 private:
  struct site {
    placement* parent;
    node_id node;
    const subgraph_call* call;
  };

  placement& add(instance& typed, node_id cloned_for) {
    for (const auto& [node, calls] : typed.calls) {
      for (const subgraph_call& call : calls) {
        if (source_.is_edited(call.body) || call.given.inputs != declared(call.body)) due_.push_back(call.body);
      }
    }
    return placements_.emplace_back(placement{&typed, cloned_for});
  }

  std::vector<value_type> declared(body_id body) const {
    std::vector<value_type> inputs;
    for (const node_id input : source_.inputs(body)) inputs.push_back(source_.type(input));
    return inputs;
  }

  /// One placement for each distinct signature among all callers, which are placed first. None if nothing reaches it.
  const std::vector<placement*>& place(body_id body, std::size_t depth) {
    const auto [entry, is_new] = placed_.try_emplace(body.index);
    std::vector<placement*>& made = entry->second;
    if (!is_new) return made;
    if (depth > max_subgraph_depth) fail("subgraphs nest more than ", max_subgraph_depth, " deep");
    for (const std::vector<site>& group : groups_of(body, depth)) {
      instance& typed = evaluator_.evaluate(body, joined(body, group));
      made.push_back(&add(typed, made.empty() ? node_id{} : group[0].node));
      for (std::size_t i = 0; made.size() > 1 && i < group.size(); ++i) redirect(group[i], *made.back());
    }
    return made;
  }

  /// The group that fits the body as it stands comes first, and so keeps it.
  std::vector<std::vector<site>> groups_of(body_id body, std::size_t depth) {
    std::vector<std::vector<site>> groups;
    for (const caller& each : source_.callers(body)) {
      const std::vector<placement*>& parents = place(each.body, depth + 1);
      if (parents.empty()) unreached_.push_back(each.node);
      for (placement* parent : parents) {
        for (const subgraph_call& call : evaluator_.calls_of(*parent->typed, each.node)) {
          if (call.body != body) continue;
          const auto fitting = std::find_if(groups.begin(), groups.end(), [&](const std::vector<site>& group) {
            return group[0].call->given.recast == call.given.recast &&
                   compatible(group[0].call->given.inputs, call.given.inputs);
          });
          (fitting != groups.end() ? *fitting : groups.emplace_back()).push_back({parent, each.node, &call});
        }
      }
    }
    if (groups.size() < 2) return groups;
    const std::vector<value_type> inputs = declared(body);
    const auto unchanged = std::find_if(groups.begin(), groups.end(), [&](const std::vector<site>& group) {
      return compatible(group[0].call->given.inputs, inputs);
    });
    if (unchanged != groups.end()) std::rotate(groups.begin(), unchanged, unchanged + 1);
    return groups;
  }

  /// The callers' common signature, with a symbol for each offset on which they differ.
  signature joined(body_id body, const std::vector<site>& group) {
    signature common = group[0].call->given;
    for (std::size_t i = 0; i < common.inputs.size(); ++i) {
      const auto differs = [&](const site& other) {
        return other.call->given.inputs[i].tensor().offset != common.inputs[i].tensor().offset;
      };
      if (!common.inputs[i].is_tensor() || std::none_of(group.begin(), group.end(), differs)) continue;
      symbol_set taken;
      for (std::size_t k = 0; k < common.inputs.size(); ++k)
        taken.add(k == i ? at_offset(common.inputs[k].tensor(), 0) : common.inputs[k]);
      common.inputs[i] = at_offset(common.inputs[i].tensor(), evaluator_.own_symbol(source_.inputs(body)[i], taken));
    }
    return common;
  }

  void redirect(const site& from, const placement& to) {
    if (from.call->layout == nullptr) return;
    const op_info* op = source_.op(from.node);
    placement::redirect& call = from.parent->redirects[from.node];
    if (!call.op) call = {op->id, deep_copy(storage_, source_.arguments(from.node)), {}};
    call.leaves.emplace_back(subgraph_argument(source_.ops(), op, call.arguments, *from.call->layout), &to);
  }

  void clone(const ir_editor& editor, placement& copy) {
    copy.target = editor.clone_subgraph ? editor.clone_subgraph(copy.typed->body) : body_id{};
    if (!copy.target) {
      fail(source_.name(copy.cloned_for), " gives a subgraph ", value_type::of_tuple(copy.typed->given.inputs),
           ", which its other callers don't, and this IR cannot clone it");
    }
    const std::vector<node_id> from = editor.values_of(copy.typed->body);
    const std::vector<node_id> to = editor.values_of(copy.target);
    for (std::size_t i = 0; i < from.size(); ++i) copy.copies[from[i].index] = to[i];
  }

  void count(const placement& each, update_result& result) const {
    result.recomputed += each.typed->recomputed;
    result.changed += each.typed->changed.size();
    for (const stale_node& stale : each.typed->stale)
      result.stale.push_back({each.in_target(stale.node), stale.reason});
  }

  argument_span redirected(const placement& parent, const placement::redirect& call) {
    return map_leaves(storage_, call.arguments, [&](const argument& leaf) {
      for (const auto& [place, callee] : call.leaves) {
        if (place == &leaf) return argument::of(callee->target);
      }
      return leaf.is_value() ? argument(parent.in_target(leaf.node())) : leaf;
    });
  }

  Source& source_;
  evaluator<Source> evaluator_;
  std::vector<body_id> due_;
  std::deque<placement> placements_;
  std::unordered_map<std::uint32_t, std::vector<placement*>> placed_;
  std::vector<node_id> unreached_;
  arena storage_;
};

}  // namespace hoplite::detail::updating
