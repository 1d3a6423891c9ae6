// Compares each annotation with what its operator gives for its operands' annotations.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <hoplite/ir/detail/call_typing.hpp>
#include <hoplite/ops/detail/call_traits.hpp>
#include <hoplite/text/detail/body_paths.hpp>
#include <hoplite/text/detail/read/repeated_calls.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

/// Only what differs for all values of the symbols counts.
class contradiction_finder {
 public:
  explicit contradiction_finder(const module& m)
      : ops_(m.ops), graph_(m.graph), paths_(body_paths(m.graph)), visited_(m.graph.body_limit()) {}

  std::vector<std::string> run() && {
    visit(graph::entry(), false);
    if (count_ > found_.size())
      found_.push_back(concat(count_ - found_.size(), " more annotations contradict their operators"));
    return std::move(found_);
  }

 private:
  static constexpr std::size_t most_listed = 20;

  /// Under an operator that picks its own floating dtypes, as autocast does, rules don't know them.
  struct compared {
    bool dtypes = true;
    bool strides = true;
  };

  static bool contradicts(const tensor_type& a, const tensor_type& b, compared what) {
    if (a.device != b.device || a.rank() != b.rank() || (what.dtypes && a.dtype != b.dtype)) return true;
    for (std::size_t i = 0; i < a.rank(); ++i) {
      if (provably_different(a.sizes[i], b.sizes[i])) return true;
      const bool steps = what.strides && provably_less(1, a.sizes[i]) && !is_empty(a);
      if (steps && provably_different(a.strides[i], b.strides[i])) return true;
    }
    return false;
  }

  static bool contradicts(const value_type& a, const value_type& b, compared what) {
    if (a.is_tensor() && b.is_tensor()) return contradicts(a.tensor(), b.tensor(), what);
    if (a.is_scalar() && b.is_scalar())
      return !is_real(a.scalar()) && !is_real(b.scalar()) && provably_different(a.scalar(), b.scalar());
    return (a.is_tensor() && b.is_scalar()) || (a.is_scalar() && b.is_tensor());
  }

  const value_type& type(node_id node) const {
    if (!graph_.type(node).is_unknown()) return graph_.type(node);
    const auto found = inferred_.find(node.index);
    return found == inferred_.end() ? graph_.type(node) : found->second;
  }

  /// A backend may lay a new tensor out as it likes, and the rules are compared with the CPU's kernels only.
  bool promises_strides(node_id node, const value_type& result) const {
    const op_info& op = ops_[graph_.op(node)];
    const argument_span given = graph_.arguments(node);
    const bool is_item = op.role == role::getitem && given[0].is_value() && !graph_.is_input(given[0].node());
    const op_info& maker = is_item ? ops_[graph_.op(given[0].node())] : op;
    if (maker.takes_code || maker.aliases.empty() || !result.is_tensor()) return false;
    return result.tensor().device.kind == device_kind::cpu || maker.aliases[0].kind != result_alias::fresh;
  }

  void visit(body_id body, bool recast) {
    if (visited_[body.index]) return;
    visited_[body.index] = true;
    for (const node_id node : graph_.nodes(body)) {
      const op_info& op = ops_[graph_.op(node)];
      for_each_leaf(op.takes_code ? graph_.arguments(node) : argument_span{}, [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) visit(leaf.body(), recast || recasts(op));
      });
      try {
        check(node, op, recast);
      } catch (const error& refusal) {
        if (!recast && !graph_.type(node).is_unknown()) report(body, refusal.what());
      }
    }
  }

  void check(node_id node, const op_info& op, bool recast) {
    if (const auto like = inferred_.find(repeats_.first_like(node, op).index); like != inferred_.end()) {
      inferred_.emplace(node.index, value_type(like->second));
      return;
    }
    const body_id body = graph_.body_of(node);
    const auto type_of = [&](node_id value) -> const value_type& { return type(value); };
    const auto memory_of = [](node_id value) { return typing::storage{value}; };
    const auto call_of = [&](node_id value) {
      return std::pair(graph_.is_input(value) ? nullptr : &ops_[graph_.op(value)], graph_.arguments(value));
    };
    const auto inputs_of = [&](body_id callee) { return graph_.inputs(callee); };
    const auto run_body = [&](const op_info&, const subgraph_binding& callee, const std::vector<value_type>& given) {
      typing::body_run ran{{}, typing::typed_argument(graph_.outputs(callee.body()), {type_of, memory_of})};
      for (const node_id input : graph_.inputs(callee.body())) ran.inputs.push_back(graph_.type(input));
      for (std::size_t i = 0; i < std::min(given.size(), ran.inputs.size()); ++i) {
        if (!contradicts(ran.inputs[i], given[i], {.dtypes = !recast, .strides = false})) continue;
        report(callee.body(), concat(graph_.name(graph_.inputs(callee.body())[i]), " is annotated ", ran.inputs[i],
                                     ", but ", graph_.name(node), " passes ", given[i]));
      }
      return ran;
    };
    const auto new_symbol = [](node_id owner, std::uint32_t number, interval range) {
      return sym::symbol(concat("u_", owner.index, '_', number), range);
    };
    const auto name_of = [&](node_id value) { return std::string(graph_.name(value)); };
    bool knows_strides = !recast;
    const auto assumed = [&](std::string_view) { knows_strides = false; };
    typing::typing_host host{&ops_, {type_of, memory_of}, call_of, inputs_of, type_of, run_body, new_symbol, name_of};
    host.in_subgraph = body != graph::entry();
    host.on_assumption = assumed;
    host.chains = &chains_;
    const value_type& annotation = graph_.type(node);
    value_type result = typing::call_typer(host, node, op).infer(op, graph_.arguments(node), &annotation).type;
    if (annotation.is_unknown()) {
      inferred_.emplace(node.index, std::move(result));
    } else if (contradicts(annotation, result, {!recast, knows_strides && promises_strides(node, result)})) {
      report(body, concat(graph_.name(node), " is annotated ", annotation, ", but ",
                          op.role == role::getitem ? "that item is " : concat(op.name, " gives "), result));
    }
  }

  void report(body_id body, const std::string& text) {
    const std::string& path = paths_[body.index].path;
    if (count_++ < most_listed) found_.push_back(concat(path, path.empty() ? "" : ".", text));
  }

  const op_table& ops_;
  const graph& graph_;
  std::vector<body_path> paths_;
  std::vector<bool> visited_;
  std::unordered_map<std::uint32_t, value_type> inferred_;  ///< for nodes with no annotation, as tuples are
  repeated_calls repeats_{graph_};
  view_chains chains_;
  std::vector<std::string> found_;
  std::size_t count_ = 0;
};

}  // namespace hoplite::detail::text
