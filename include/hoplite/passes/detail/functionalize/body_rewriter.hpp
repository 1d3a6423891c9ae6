// The visitor that rewrites one body: writes become new versions, and views follow them.
#pragma once

#include <vector>

#include <hoplite/passes/detail/functionalize/twin_rewriter.hpp>
#include <hoplite/passes/detail/functionalize/wrapper_rewriter.hpp>

namespace hoplite::detail::functionalizing {

class functionalize_visitor : public dataflow_visitor {
 public:
  functionalize_visitor(const alias_analysis& aliases, body_id body, storage_choice& choice, edit_plan& plan,
                        wrapper_form form)
      : aliases_(aliases),
        ir_(aliases.ir()),
        body_(body),
        choice_(choice),
        form_(form),
        out_(plan, body),
        values_(aliases, body, choice, out_),
        next_write_(aliases[body].writes.begin()) {}

  void finish_vertex(node_id node, const dataflow_graph&) {
    const value_facts& facts = aliases_[node];
    const bool is_input = ir_.position(node) < ir_.inputs(body_).size();
    const bool is_tracked = facts.link != link_kind::root && values_.is_tracked(facts.parent);
    if (facts.writes) {
      visit_write(node, is_tracked);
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
      values_.add_view(node, parent, keep(node, true));
    } else if (facts.link == link_kind::echo && !has_role(ir_.op(node), role::getitem)) {
      keep(node);
      values_.add_view(node, parent, {});
    } else {
      values_.add_name(node, parent);
    }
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
    return call.gather_operands() &&
           (call.try_twin(aliases_[body_].is_recast) || wrapper_rewriter(std::move(call)).run(form_));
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
  wrapper_form form_;
  body_writer out_;
  versions values_;
  std::vector<write_fact>::const_iterator next_write_;
  std::vector<node_id> externals_;
  functionalize_result result_;
};

}  // namespace hoplite::detail::functionalizing
