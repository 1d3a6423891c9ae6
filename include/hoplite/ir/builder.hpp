// Builds a graph call by call, inferring each type and refusing what doesn't fit.
#pragma once

#include <array>
#include <hoplite/support/linkage.hpp>
#include <memory>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <hoplite/ir/detail/builder_memory.hpp>
#include <hoplite/ir/detail/operand_binding.hpp>
#include <hoplite/ir/detail/view_checks.hpp>
#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/operand.hpp>

namespace hoplite {

/// A light handle that adds to one body of a graph. A call that it refuses leaves the graph as it was.
/// As an operand, it stands for its body.
class builder {
 public:
  /// The graph and the table must outlive the builder.
  builder(graph& g, const op_table& ops, body_id body = graph::entry())
      : g_(&g), ops_(&ops), body_(body), memory_(std::make_shared<detail::typing::builder_memory>()) {}

  body_id body() const { return body_; }
  operator operand() const { return body_; }
  const value_type& type(node_id value) const { return g_->type(value); }

  /// A builder for a new subgraph. Give it its inputs, calls and outputs, and then pass it to a call.
  builder subgraph(std::string_view name = {}) const {
    builder inner = *this;
    inner.body_ = g_->add_body(name);
    inner.before_ = {};
    return inner;
  }

  /// A builder whose calls go just before `node`, in its body.
  builder before(node_id node) const {
    if (!exists(node) || g_->is_input(node)) fail("calls can only go before a call that is in the graph");
    builder other = *this;
    other.body_ = g_->body_of(node);
    other.before_ = node;
    return other;
  }

  node_id input(std::string_view name, const value_type& type) {
    detail::typing::require_sound(name, type);
    return g_->add_input(body_, type, name);
  }

  /// Takes positional operands and then `keyword`s, as Python does.
  template <class... Operands>
  node_id call(std::string_view op, const Operands&... operands) {
    return apply(ops_->at(op), std::array<operand, sizeof...(Operands)>{operand(operands)...});
  }

  /// As `call`, for an operator with no rule, or to name a size that depends on data. What can be inferred still is.
  template <class... Operands>
  node_id call_as(const value_type& type, std::string_view op, const Operands&... operands) {
    return apply(ops_->at(op), std::array<operand, sizeof...(Operands)>{operand(operands)...}, type);
  }

  /// One of several results: `index` is a position, or a key of a map.
  node_id item(node_id tuple, const operand& index, const value_type& type = {}) {
    if (!ops_->find(role::getitem)) fail("the operator table has no getitem");
    return apply(ops_->find(role::getitem), std::array{operand(tuple), index}, type);
  }

  /// The list that a wrapper takes after the operator: its arguments in schema order, defaults filled in.
  template <class... Operands>
  operand arguments_for(op_id op, const Operands&... operands) const {
    const std::array<operand, sizeof...(Operands)> given{operand(operands)...};
    arena scratch;
    return argument::list(deep_copy(memory_->wrapped, detail::bind_operands(info(op), given, scratch)));
  }

  /// The general form of `call`.
  HOPLITE_DECL node_id apply(op_id id, std::span<const operand> operands, const value_type& given = {});

  /// The body returns a tuple of these.
  template <class... Operands>
  void output(const Operands&... operands) {
    output_bare({argument_kind::tuple, {operand(operands)...}});
  }

  /// The body returns just this, as a loop's condition does.
  void output_bare(const operand& result) {
    arena scratch;
    const argument outputs = result.lowered(scratch);
    require_visible("output", {&outputs, 1}, {});
    g_->set_outputs(body_, outputs);
  }

 private:
  const op_info& info(op_id op) const {
    if (op.index >= ops_->size()) fail("the operator is not in the builder's table");
    return (*ops_)[op];
  }

  bool exists(node_id value) const { return value.index < g_->node_limit() && g_->body_of(value); }

  /// Searches both ways from the place of insertion, so the cost is the distance to the value or to the nearer end.
  bool comes_before(node_id value, node_id place) const {
    if (g_->is_input(value)) return true;
    for (node_id back = g_->previous(place), ahead = place;; back = g_->previous(back), ahead = g_->next(ahead)) {
      if (back == value || !ahead) return true;
      if (ahead == value || !back) return false;
    }
  }

  /// With no `place`, the user comes last.
  void require_visible(std::string_view user, argument_span arguments, node_id place) const {
    if (place && !exists(place)) fail(user, ": the call that it should go before was erased");
    for_each_leaf(arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) require_callable(user, leaf.body());
      if (leaf.is(argument_kind::op)) info(leaf.op());
      if (!leaf.is_value()) return;
      if (!exists(leaf.node())) fail(user, ": an operand is not in the graph");
      if (g_->body_of(leaf.node()) != body_) {
        fail(user, ": an operand belongs to '", g_->name(g_->body_of(leaf.node())), "', not to '", g_->name(body_),
             "'; a subgraph sees only its own inputs");
      }
      if (place && !comes_before(leaf.node(), place)) fail(user, ": an operand is defined later");
    });
  }

  void require_callable(std::string_view user, body_id callee) const {
    if (callee.index >= g_->body_limit()) fail(user, ": a subgraph is not in the graph");
    if (callee == graph::entry()) fail(user, ": the top graph would call itself");
    if (body_ == graph::entry()) return;
    std::unordered_set<std::uint32_t> seen{callee.index};
    for (std::vector<body_id> left{callee}; !left.empty();) {
      const body_id body = left.back();
      left.pop_back();
      if (body == body_) fail(user, ": the subgraph '", g_->name(body_), "' would call itself");
      for (const node_id node : g_->nodes(body)) {
        for_each_leaf(g_->arguments(node), [&](const argument& leaf) {
          if (leaf.is(argument_kind::subgraph) && seen.insert(leaf.body().index).second) left.push_back(leaf.body());
        });
      }
    }
  }

  graph* g_;
  const op_table* ops_;
  body_id body_;
  node_id before_;
  std::shared_ptr<detail::typing::builder_memory> memory_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/ir/detail/builder_impl.hpp>
#endif
