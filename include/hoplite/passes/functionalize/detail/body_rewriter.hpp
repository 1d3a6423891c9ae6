// The visitor that rewrites one body: writes become new versions, and views follow them.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <hoplite/passes/functionalize/detail/flights.hpp>
#include <hoplite/passes/functionalize/detail/list_items.hpp>
#include <hoplite/passes/functionalize/detail/twin_rewriter.hpp>
#include <hoplite/passes/functionalize/detail/wrapper_rewriter.hpp>

namespace hoplite::detail::functionalizing {

/// What the rewrites of all bodies share.
struct graph_context {
  const alias_analysis& aliases;
  edit_plan& plan;
  wrapper_form form;
  observed_layouts observed{aliases};
  promise_table promises{};
  item_views items{plan};
};

class functionalize_visitor : public dataflow_visitor {
 public:
  functionalize_visitor(graph_context& graph, body_id body, storage_choice& choice, const in_flight& flights)
      : aliases_(graph.aliases),
        ir_(aliases_.ir()),
        body_(body),
        choice_(choice),
        flights_(flights),
        form_(graph.form),
        items_(graph.items),
        out_(graph.plan, body),
        values_(aliases_, body, choice, out_, graph.observed, graph.promises),
        next_write_(aliases_[body].writes.begin()) {}

  void finish_vertex(node_id node, const dataflow_graph&) {
    const value_facts& facts = aliases_[node];
    const bool is_input = ir_.position(node) < ir_.inputs(body_).size();
    const bool is_tracked = facts.link != link_kind::root && values_.is_tracked(facts.parent);
    out_.work_for(node);
    if (facts.writes) {
      visit_write(node, is_tracked);
    } else if (!pending_.empty() && pending_.contains(node.index)) {
      finish_twin(node);
    } else if (is_tracked) {
      visit_alias(node);
    } else if (facts.allocates_out) {
      visit_allocating_out(node);
    } else if (!is_input) {
      keep(node);
    }
    if (facts.link == link_kind::root && choice_.is_versioned(node)) {
      values_.add_root(node);
      if (facts.is_external) externals_.push_back(node);
    }
  }

  body_rewrite finish(std::vector<bool>& scratch) {
    for (const node_id root : externals_) values_.copy_back(root);
    return out_.finish(current({&ir_.outputs(body_), 1})[0], scratch);
  }

  const functionalize_result& result() const { return result_; }

 private:
  argument_span current(argument_span arguments) {
    return out_.plan().renamed(arguments, [&](node_id value) { return values_.current(value); });
  }

  const planned_node& keep(node_id node, bool droppable = false, const op_info* as = nullptr) {
    out_.put(node, as != nullptr ? as : ir_.op(node), current(ir_.arguments(node)), &ir_.type(node), droppable);
    return out_.nodes().back();
  }

  void visit_alias(node_id node) {
    const value_facts& facts = aliases_[node];
    const node_id parent = values_.resolve(facts.parent);
    if (facts.link == link_kind::view) {
      visit_view(node, parent);
    } else if (facts.link == link_kind::echo && !has_role(ir_.op(node), role::getitem)) {
      keep(node);
      values_.add_view(node, parent, {});
      if (!wrapped_starts_.empty()) finish_wrapper(node, parent);
    } else {
      values_.add_name(node, parent);
    }
  }

  void visit_view(node_id node, node_id parent) {
    const node_id whole = has_role(ir_.op(node), role::getitem) ? values_.split_tensor(parent) : node_id{};
    const std::optional<planned_node> alone = whole ? items_.find(node, whole) : std::nullopt;
    if (!alone) return values_.add_view(node, parent, keep(node, true));
    if (values_.is_current(parent)) {
      keep(node, true);
    } else {
      const auto now = [&](node_id) { return values_.current_as_typed(whole); };
      out_.put(node, alone->op, out_.plan().renamed(alone->arguments, now), alone->type, true);
    }
    values_.add_view(node, whole, *alone);
  }

  void visit_write(node_id node, bool returns_tracked) {
    const write_fact& write = *next_write_;
    while (next_write_ != aliases_[body_].writes.end() && next_write_->call == node) ++next_write_;
    const node_id root = aliases_.root(write.value);
    const bool is_versioned = values_.is_tracked(write.value) && choice_.is_versioned(root);
    if (is_versioned && write.reshapes) return visit_restride(node);
    if (is_versioned && make_pure(node)) {
      ++result_.rewritten;
    } else {
      keep(node);
      if (const std::string* reason = choice_.reason(root)) result_.kept_writes.push_back({node, *reason});
    }
    if (returns_tracked) values_.add_name(node, aliases_[node].parent);
  }

  bool make_pure(node_id node) {
    twin_rewriter call(aliases_, choice_, values_, out_, node);
    if (!call.gather_operands()) return false;
    const node_id end = flights_.end_of(node);
    if ((end == node || call.is_awaited_whole(end)) && call.try_twin(aliases_[body_].is_recast)) {
      if (call.pending) pending_.emplace(end.index, *call.pending);
      return true;
    }
    if (end != node) {
      for_each_written(*ir_.op(node), ir_.arguments(node), [&](std::size_t, const argument& item) {
        wrapped_starts_.insert(aliases_.root(item.node()).index);
      });
    }
    return wrapper_rewriter(std::move(call)).run(form_);
  }

  /// The twin's result is waited for, and only then stored:
  ///
  ///     sent = all_reduce(x[:2])
  ///     got = wait(sent)
  ///     new_x = slice_scatter(x, got, 0, 0, 2)
  void finish_twin(node_id wait) {
    auto [target, before, contents] = pending_.at(wait.index);
    const node_id sent = contents.value;
    const bool echoes = aliases_[wait].link == link_kind::echo;
    out_.put(wait, ir_.op(wait), out_.plan().renamed(ir_.arguments(wait), [&](node_id) { return sent; }),
             echoes ? &out_.plan().type(sent) : &ir_.type(wait));
    if (echoes) contents.value = wait;
    values_.store(target, before, contents, false);
    if (echoes) values_.add_name(wait, target);
  }

  /// Stores what a wait returns over itself, so that every later use of the storage depends on the wait.
  void finish_wrapper(node_id wait, node_id awaited) {
    if (ir_.op(wait)->def.waits_for.empty() || wrapped_starts_.erase(aliases_.root(awaited).index) == 0) return;
    if (values_.obstacle(awaited) != nullptr || repeats_elements(values_.layout(awaited))) return;
    if (!ir_.type(wait).is_tensor() || !same_layout(values_.layout(wait), values_.layout(awaited))) return;
    values_.store(awaited, wait, {wait, new_contents::overwritten}, false);
  }

  /// An empty `out` that nothing else sees is only a way to ask for a new tensor.
  void visit_allocating_out(node_id node) {
    const op_info& pure = ir_.ops()[ir_.op(node)->pure];
    out_.put(node, &pure, current(ir_.arguments(node).first(pure.parameters.size())), &ir_.type(node));
    ++result_.rewritten;
  }

  /// `t_` becomes `t`, and the tensor's old names then stand for that view.
  void visit_restride(node_id node) {
    const node_id tensor = values_.resolve(aliases_[node].parent);
    if (aliases_[tensor].is_external) {
      choice_.pin(tensor, " has its sizes or strides changed by ", ir_.name(node), ", which no copy-back can do");
    }
    values_.add_view(node, tensor, keep(node, true, &ir_.ops()[ir_.op(node)->view]));
    values_.rebind(tensor, node);
    ++result_.rewritten;
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  body_id body_;
  storage_choice& choice_;
  const in_flight& flights_;
  wrapper_form form_;
  item_views& items_;
  body_writer out_;
  versions values_;
  std::vector<write_fact>::const_iterator next_write_;
  std::vector<node_id> externals_;
  std::unordered_map<std::uint32_t, twin_rewriter::pending_store> pending_;  ///< by the wait that ends each
  std::unordered_set<std::uint32_t> wrapped_starts_;  ///< the roots that a wrapped call is still writing
  functionalize_result result_;
};

}  // namespace hoplite::detail::functionalizing
