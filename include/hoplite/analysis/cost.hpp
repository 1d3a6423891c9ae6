// Counts a graph's copies, and estimates its peak memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

#include <hoplite/analysis/detail/call_parts.hpp>
#include <hoplite/ir/graph_cost.hpp>
#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite {

namespace detail::costing {

/// Saturates: a few nested subgraphs can stand for more calls than an integer counts.
inline void add(std::int64_t& total, std::int64_t more) {
  if (__builtin_add_overflow(total, more, &total)) total = interval::highest;
}

/// A number of bytes, counted both ways that `graph_cost` gives it. Where it overflows, `whole` is unknown.
struct amount {
  algebra::wide constant = 0;  ///< of the tensors whose sizes are constants
  sym whole{};

  void operator+=(const amount& more) { *this = {constant + more.constant, algebra::add(whole, more.whole)}; }
  void operator-=(const amount& less) { *this = {constant - less.constant, algebra::subtract(whole, less.whole)}; }
  void raise_to(const amount& other) { *this = {std::max(constant, other.constant), max(whole, other.whole)}; }

  void store(std::int64_t& as_constant, sym& as_whole) const {
    as_constant = static_cast<std::int64_t>(std::min<algebra::wide>(constant, interval::highest));
    as_whole = algebra::or_unknown(whole);
  }
};

class estimator {
 public:
  explicit estimator(const ir_index& index) : index_(index), bodies_(index.body_limit()), owners_(index.node_limit()) {}

  graph_cost run() {
    std::size_t nodes = 0;
    for (const body_id body : index_.bodies()) {
      measure(body);
      nodes += index_.values(body).size();
    }
    graph_cost total = bodies_[index_.entry().index];
    total.nodes = nodes;
    total.all_sizes_known = all_sizes_known_;
    return total;
  }

 private:
  /// A call with its wrapper taken off.
  struct call {
    const op_info* op = nullptr;
    argument_span arguments{};
    bool wrapped = false;
  };

  struct buffer {
    amount bytes{};
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  call unwrapped(node_id node) const {
    const unwrapped_call inner = unwrap(index_, node);
    if (inner.is_functional_wrapper()) return {inner.op, inner.arguments, true};
    return {index_.op(node), index_.arguments(node)};
  }

  amount bytes_of(node_id node) {
    const value_type& type = index_.type(node);
    if (!type.is_tensor()) return {};
    const dims& sizes = type.tensor().sizes;
    if (std::all_of(sizes.begin(), sizes.end(), [](const sym& size) { return size.is_constant(); })) {
      const sym bytes = byte_count(type.tensor());
      return {bytes.constant(), bytes};
    }
    all_sizes_known_ = false;
    return {0, std::accumulate(sizes.begin(), sizes.end(), sym(element_size(type.tensor().dtype)), algebra::multiply)};
  }

  void measure(body_id body) {
    graph_cost& cost = bodies_[body.index];
    const std::span<const node_id> values = index_.values(body);
    const auto end = static_cast<std::uint32_t>(values.size());
    buffers_.assign(end + 1, {});
    amount copied;
    std::vector<amount> inside(end + 1);  // what each call holds while it runs
    for (const node_id input : index_.inputs(body)) owners_[input.index] = input;
    for (const node_id node : index_.nodes(body)) {
      const std::uint32_t at = index_.position(node);
      for_each_value(index_.arguments(node), [&](node_id used) { buffer_of(used).last = at; });
      const node_id shared = shared_with(node);
      owners_[node.index] = shared ? owners_[shared.index] : node;
      if (!shared) buffers_[at] = {{}, birth_of(node), at};
      if (!shared && !is_attribute(node)) buffers_[at].bytes = bytes_of(node);
      inside[at] = count_copies(node, cost.copies, copied);
    }
    count_unnamed_copies(body, inside);
    for_each_value(index_.outputs(body), [&](node_id used) { buffer_of(used).last = end; });
    copied.store(cost.bytes_copied, cost.symbolic_bytes_copied);
    peak_with(inside).store(cost.peak_bytes, cost.symbolic_peak_bytes);
  }

  /// A call that updates copies of several operands holds them all, though the graph may name only some.
  void count_unnamed_copies(body_id body, std::vector<amount>& inside) {
    std::map<std::uint32_t, amount> unnamed;  // by the call's position
    for (const node_id node : index_.nodes(body)) {
      const op_info* op = index_.op(node);
      const std::uint32_t at = index_.position(node);
      if (op != nullptr && op->def.copies_base && op->in_place && op->returns_several())
        for_each_updated(*op, index_.arguments(node), [&](node_id operand) { unnamed[at] += bytes_of(operand); });
      if (const auto own = unnamed.find(buffers_[at].first); own != unnamed.end()) own->second -= buffers_[at].bytes;
    }
    for (const auto& [at, bytes] : unnamed) inside[at].raise_to(bytes);
  }

  template <class Visit>
  void for_each_updated(const op_info& op, argument_span arguments, Visit visit) const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (index_.ops()[op.in_place].written[i]) for_each_value(arguments[i], visit);
    }
  }

  amount peak_with(const std::vector<amount>& inside) const {
    std::vector<amount> change(inside.size() + 1);
    for (const buffer& each : buffers_) {
      change[each.first] += each.bytes;
      change[std::max(each.first, each.last) + 1] -= each.bytes;
    }
    amount live;
    amount peak;
    for (std::size_t at = 0; at < inside.size(); ++at) {
      live += change[at];
      amount now = live;
      now += inside[at];
      peak.raise_to(now);
    }
    return peak;
  }

  buffer& buffer_of(node_id value) { return buffers_[index_.position(owners_[value.index])]; }

  bool is_attribute(node_id node) const {
    return index_.op(node) != nullptr && index_.op(node)->role == role::attribute;
  }

  /// An item is made by its tuple's call. While a wrapper or a subgraph runs, its results count as inside it.
  std::uint32_t birth_of(node_id node) const {
    const op_info* op = index_.op(node);
    if (op != nullptr && op->role == role::getitem && index_.arguments(node)[0].is_value()) {
      return buffers_[index_.position(index_.arguments(node)[0].node())].first;
    }
    return index_.position(node) + (op != nullptr && op->takes_code ? 1 : 0);
  }

  /// The value whose memory the node's result lies in, if any.
  node_id shared_with(node_id node) {
    const op_info* op = index_.op(node);
    if (op == nullptr) return {};
    if (op->role != role::getitem) return op->returns_several() && op->takes_code ? node_id{} : operand_behind(node, 0);
    const argument_span picked = index_.arguments(node);
    if (!picked[0].is_value() || !picked[1].is_integer()) return {};
    return operand_behind(picked[0].node(), static_cast<std::size_t>(picked[1].as_integer()));
  }

  node_id operand_behind(node_id node, std::size_t result) {
    const auto [op, arguments, wrapped] = unwrapped(node);
    if (op == nullptr || wrapped) return {};
    if (!op->def.subgraphs.empty()) return passed_through(*op, arguments, result);
    if (op->aliases.empty()) return {};
    const result_alias alias = op->aliases[std::min(result, op->aliases.size() - 1)];
    if (alias.kind == result_alias::fresh || !arguments[alias.parameter].is_value()) return {};
    if (alias.kind == result_alias::maybe && op->def.rule != nullptr) {
      const auto type_of = [&](node_id value) -> const value_type& { return index_.type(value); };
      shape_call asked{*op, arguments, type_of, &index_.type(node)};
      op->def.rule(asked);
      if (asked.is_view == truth::no) return {};
    }
    return arguments[alias.parameter].node();
  }

  /// The operand that every subgraph gives back as this result.
  node_id passed_through(const op_info& op, argument_span arguments, std::size_t result) {
    if (arguments.data() != passing_call_) find_passed_operands(op, arguments);
    return result < passed_.size() ? passed_[result] : node_id{};
  }

  void find_passed_operands(const op_info& op, argument_span arguments) {
    passing_call_ = arguments.data();
    passed_.clear();
    for (const subgraph_binding& binding : bind_subgraphs(op, arguments)) {
      const argument_span returned = elements_of(index_.outputs(binding.body()));
      const auto results = binding.results(op, returned.size());
      for (std::size_t i = 0; i < std::min(results.size(), returned.size()); ++i) {
        if (results[i].result == op_info::absent) continue;
        const bool as_it_is = results[i].kind == slot_kind::carry || results[i].kind == slot_kind::forwarded;
        const node_id operand = as_it_is ? operand_under(binding, returned[i]) : node_id{};
        if (results[i].result == passed_.size()) passed_.push_back(operand);
        if (passed_[results[i].result] != operand) passed_[results[i].result] = {};
      }
    }
  }

  node_id operand_under(const subgraph_binding& binding, const argument& returned) const {
    if (!returned.is_value()) return {};
    const std::size_t input = index_.position(owners_[returned.node().index]);
    return input < binding.inputs.size() && binding.inputs[input].views_operand()
               ? binding.inputs[input].operand->node()
               : node_id{};
  }

  /// Returns the bytes that the call holds while it runs, beyond buffers that are counted elsewhere.
  amount count_copies(node_id node, std::int64_t& copies, amount& all_copied) {
    const auto [op, arguments, wrapped] = unwrapped(node);
    if (op == nullptr) return {};
    amount copied;
    const auto copy = [&](node_id tensor) {
      add(copies, 1);
      copied += bytes_of(tensor);
    };
    if (index_.op(node)->role == role::functional_v2) {
      for_each_value(index_.arguments(node)[2], copy);
    } else if (wrapped) {
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (op->written[i]) for_each_value(arguments[i], copy);
      }
    } else if (op->role == role::kernel_functional) {
      for_each_pointer(index_, node, "tensors_to_clone",
                       [&](const argument&, const argument& item) { copy(item.node()); });
    } else if (op->def.copies_base && op->in_place) {
      for_each_updated(*op, arguments, copy);
    } else if (!arguments.empty() && copies_first_argument(*op, arguments)) {
      for_each_value(arguments[0], copy);
    }
    all_copied += copied;
    amount held;
    for_each_leaf(op->takes_code ? arguments : argument_span{}, [&](const argument& leaf) {
      if (!leaf.is(argument_kind::subgraph)) return;
      const graph_cost& callee = bodies_[leaf.body().index];
      add(copies, callee.copies);
      all_copied += {callee.bytes_copied, callee.symbolic_bytes_copied};
      held.raise_to({callee.peak_bytes, callee.symbolic_peak_bytes});
    });
    if (wrapped) held += copied;
    return held;
  }

  bool copies_first_argument(const op_info& op, argument_span arguments) const {
    if (op.role == role::clone || op.role == role::copy || op.def.copies_base || !op.def.scatter_of.empty())
      return true;
    if (op.role != role::copy_into || !arguments[0].is_value()) return false;
    const op_info* maker = index_.op(arguments[0].node());
    return maker == nullptr || maker->role == role::attribute || maker->def.undefined;
  }

  const ir_index& index_;
  std::vector<graph_cost> bodies_;
  std::vector<node_id> owners_;  ///< by node: the value that brought its memory into the body
  std::vector<buffer> buffers_;  ///< by position in the body being measured
  bool all_sizes_known_ = true;
  // The items of one call's result mostly follow each other, so the last call's answer is kept.
  const argument* passing_call_ = nullptr;
  std::vector<node_id> passed_;
};

}  // namespace detail::costing

template <class G>
graph_cost cost_of(const G& g, const op_table& ops) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> ir{g, ops};
    const ir_index index{ir, ops};
    return detail::costing::estimator(index).run();
  } else {
    return {};
  }
}

}  // namespace hoplite
