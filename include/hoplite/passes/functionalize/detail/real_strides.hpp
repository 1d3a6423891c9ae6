// Types give the strides of a trace, and a kernel may pick others. This says where that can happen, and where it shows.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/analysis/detail/promised_strides.hpp>
#include <hoplite/passes/detail/edit_plan.hpp>

namespace hoplite::detail::functionalizing {

/// The storages whose real layout can decide a value:
///
///     y = cumsum(x)                 # observed, since z is laid out as y is
///     z = neg(y)                    # observed
///     w = as_strided(z, [2], [1])
class observed_layouts {
 public:
  explicit observed_layouts(const alias_analysis& aliases) : aliases_(aliases), ir_(aliases.ir()) {
    const auto has_observer = [&](body_id body) {
      return std::any_of(ir_.nodes(body).begin(), ir_.nodes(body).end(), [&](node_id node) { return observes(node); });
    };
    if (std::none_of(ir_.bodies().begin(), ir_.bodies().end(), has_observer)) return;
    observed_.resize(ir_.node_limit());
    const auto mark = [&](node_id value) { observed_[aliases.root(value).index] = true; };
    for (const body_id body : ir_.bodies()) {
      // What crosses into or out of a subgraph is taken to reach the observer.
      if (body != ir_.entry()) for_each_value(ir_.outputs(body), mark);
      for (const node_id call : aliases[body].calls) for_each_value(ir_.arguments(call), mark);
      for (auto node = ir_.nodes(body).rbegin(); node != ir_.nodes(body).rend(); ++node) {
        if (observes(*node) || (*this)[*node]) for_each_value(ir_.arguments(*node), mark);
      }
    }
  }

  bool operator[](node_id value) const { return !observed_.empty() && observed_[aliases_.root(value).index]; }

 private:
  bool observes(node_id node) const {
    const op_info* op = ir_.op(node);
    if (op == nullptr || op->def.opaque || op->def.addresses_storage || runs_a_kernel(op->role)) return true;
    return op->role == role::stride || op->role == role::view_dtype || op->role == role::view_as_complex ||
           (op->role == role::functional_v2 && encodes_strides(ir_.arguments(node)[1]));
  }

  static bool encodes_strides(const argument& given) {
    if (given.is(argument_kind::base_view)) return base_view::decode(given).form == view_form::as_strided;
    return given.is_list() && std::any_of(given.items().begin(), given.items().end(), encodes_strides);
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> observed_;  ///< by root; empty if nothing observes
};

/// By planned node. The rewrites of one graph share it.
struct promise_table {
  std::vector<bool> holds;
  std::vector<node_id> copy_of;
};

/// `promised_strides` for the nodes of a rewrite, found when first asked for. A subgraph's inputs promise nothing.
class planned_promises {
 public:
  planned_promises(body_writer& out, body_id body, promise_table& table)
      : out_(out), known_(table.holds), copy_of_(table.copy_of) {
    const ir_index& ir = out.plan().ir();
    known_.resize(out.plan().node_limit());
    for (const node_id input : ir.inputs(body)) known_[input.index] = body == ir.entry();
  }

  bool operator[](node_id planned) {
    known_.resize(out_.plan().node_limit());
    for (; swept_ < out_.nodes().size(); ++swept_)
      known_[out_.nodes()[swept_].id.index] = follows(out_.nodes()[swept_]);
    return known_[planned.index];
  }

  /// A wrapper's result has the layout of the tensor that it is a written copy of.
  void note_copy(node_id result, node_id original) {
    if (copy_of_.size() <= result.index) copy_of_.resize(2 * std::size_t{result.index} + 1);
    copy_of_[result.index] = original;
  }

 private:
  bool holds(const argument& operand) const { return operand.is_value() && known_[operand.node().index]; }

  bool follows(const planned_node& node) const {
    const op_info* op = node.op;
    // A scatter resolves a lazy view, and so lays it out anew.
    if (op == nullptr || op->def.opaque || op->def.transforms) return false;
    if (node.id.index < copy_of_.size() && copy_of_[node.id.index]) return known_[copy_of_[node.id.index].index];
    if (op->role == role::getitem) return holds(node.arguments[0]);
    const auto type_of = [&](node_id value) -> const value_type& { return out_.plan().type(value); };
    if (op->aliases.size() == 1 && op->aliases[0].kind != result_alias::fresh) {
      // Where it is open whether the result is a view, its type is only that of the copy.
      return holds(node.arguments[op->aliases[0].parameter]) &&
             (op->aliases[0].kind != result_alias::maybe ||
              infer(*op, node.arguments, type_of).is_view != truth::maybe);
    }
    return promised_strides::is_promised_by(*op, node.arguments, *node.type, type_of,
                                            [&](node_id value) -> bool { return known_[value.index]; });
  }

  body_writer& out_;
  std::vector<bool>& known_;
  std::vector<node_id>& copy_of_;
  std::size_t swept_ = 0;
};

}  // namespace hoplite::detail::functionalizing
