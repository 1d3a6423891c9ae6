// What a value may really be, though its type cannot say so: lazy, repeating elements, or compacted.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

/// The storages that may hold a node that `IsSource` picks: it follows may-alias links, into subgraphs and out of them.
template <class IsSource>
class may_be {
 public:
  explicit may_be(const alias_analysis& aliases) : aliases_(aliases), ir_(aliases.ir()) {
    std::vector<bool> has_source(ir_.body_limit());
    for (const body_id body : ir_.bodies()) {
      const std::span<const node_id> nodes = ir_.nodes(body);
      const std::vector<node_id>& calls = aliases[body].calls;
      has_source[body.index] =
          (aliases[body].hides_layouts &&
           std::any_of(nodes.begin(), nodes.end(), [&](node_id node) { return is_source(node); })) ||
          std::any_of(calls.begin(), calls.end(),
                      [&](node_id call) { return is_source(call) || calls_any(call, has_source); });
    }
    if (!has_source[ir_.entry().index]) return;
    is_reached_.resize(ir_.node_limit());
    for (auto body = ir_.bodies().rbegin(); body != ir_.bodies().rend(); ++body) spread(*body, has_source);
  }

  bool operator[](node_id value) const { return !is_reached_.empty() && is_reached_[aliases_.root(value).index]; }

 private:
  bool is_source(node_id node) const { return IsSource()(aliases_, node); }
  void mark(node_id value) { is_reached_[aliases_.root(value).index] = true; }

  bool calls_any(node_id call, const std::vector<bool>& bodies) const {
    bool found = false;
    for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
      found = found || (leaf.is(argument_kind::subgraph) && bodies[leaf.body().index]);
    });
    return found;
  }

  bool runs_subgraphs(node_id node) const {
    return ir_.op(node) != nullptr && ir_.op(node)->takes_code && !unwrap(ir_, node).op->def.subgraphs.empty();
  }

  /// Whether the node is a copy, strides and all, of a value that is reached.
  bool copies_one(node_id node) const {
    const op_info* op = ir_.op(node);
    if (op == nullptr) return false;
    const bool is_wrapper = wraps_a_call(op->role) || op->role == role::kernel_functional;
    if (!is_wrapper && !(IsSource::survives_scatters && (op->def.keeps_layout || op->view))) return false;
    bool found = false;
    for_each_value(ir_.arguments(node), [&](node_id operand) { found = found || (*this)[operand]; });
    return found;
  }

  /// Whether the item is a wrapper's copy of a base that is not reached. What its subgraphs make of that doesn't count.
  bool is_base_of_plain_value(node_id item) const {
    const argument_span given = ir_.arguments(item);
    if (!given[0].is_value() || !given[1].is_integer() || !has_role(ir_.op(given[0].node()), role::functional_v2))
      return false;
    const unwrapped_call call = unwrap(ir_, given[0].node());
    const std::int64_t base =
        given[1].as_integer() - static_cast<std::int64_t>(first_base_result(call, aliases_.flow(given[0].node())));
    if (aliases_.flow(given[0].node()) == nullptr || base < 0 || base >= std::ssize(call.bases)) return false;
    const argument& old = call.bases[static_cast<std::size_t>(base)];
    return old.is_value() && !(*this)[old.node()];
  }

  void spread(body_id body, const std::vector<bool>& has_source) {
    const std::vector<maybe_link>& links = aliases_[body].links;
    auto link = links.begin();
    for (const node_id node : ir_.nodes(body)) {
      const bool is_item = has_role(ir_.op(node), role::getitem);
      const bool is_plain = is_item && is_base_of_plain_value(node);
      if (is_source(node) || copies_one(node)) mark(node);
      for (; link != links.end() && link->alias == node; ++link) {
        if (!is_plain && (*this)[link->source]) mark(node);
      }
      if (is_plain || (!is_item && !runs_subgraphs(node))) continue;
      bool is_reached = calls_any(node, has_source);
      for_each_value(ir_.arguments(node), [&](node_id operand) { is_reached = is_reached || (*this)[operand]; });
      if (!is_reached) continue;
      mark(node);
      for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
        if (!leaf.is(argument_kind::subgraph)) return;
        for (const node_id input : ir_.inputs(leaf.body())) mark(input);
      });
    }
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<bool> is_reached_;  ///< by root; empty if the graph has no source
};

struct transforms_values {
  static constexpr bool survives_scatters = false;
  bool operator()(const alias_analysis& aliases, node_id node) const {
    return aliases.ir().op(node) != nullptr && aliases.ir().op(node)->def.transforms;
  }
};

///     r = invoke_subgraph(F, c)   # F returns conj(neg(c)), so r may be lazy
///     b = clone(r)                # resolves it, and so is no mere copy
using lazy_views = may_be<transforms_values>;

struct hides_repeats {
  static constexpr bool survives_scatters = false;
  bool operator()(const alias_analysis& aliases, node_id node) const { return aliases[node].may_repeat_elements; }
};

///     e = expand(x, [2, s0])
///     r = reshape(e, [-1])        # typed as a copy, but where s0 is 1 it is a view with a stride of 0
using hidden_repeats = may_be<hides_repeats>;

struct compacts {
  static constexpr bool survives_scatters = true;
  bool operator()(const alias_analysis& aliases, node_id node) const {
    const op_info* op = aliases.ir().op(node);
    if (op == nullptr || !op->takes_code || aliases.flow(node) != nullptr) return aliases[node].may_be_compacted;
    // Any result of a loop whose results are not followed.
    const auto& subgraphs = unwrap(aliases.ir(), node).op->def.subgraphs;
    return std::any_of(subgraphs.begin(), subgraphs.end(), [](const subgraph_def& each) {
      return each.runs == runs::repeatedly || each.runs == runs::per_element;
    });
  }
};

///     r = while_loop(x[::2])      # typed with a stride of 2; with no trip, PyTorch returns a dense copy
using compacted_results = may_be<compacts>;

struct hidden_layouts {
  explicit hidden_layouts(const alias_analysis& aliases)
      : is_lazy(aliases), may_repeat(aliases), may_be_compacted(aliases) {}

  lazy_views is_lazy;
  hidden_repeats may_repeat;
  compacted_results may_be_compacted;
};

}  // namespace hoplite::detail
