// Writes the two graphs that a split plan describes.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <hoplite/passes/partition/detail/plan.hpp>

namespace hoplite::detail::partitioning {

/// Copies values of the joint graph into one half, and each subgraph that they call once.
class half_writer {
 public:
  half_writer(const ir_index& ir, graph& g) : ir_(ir), g_(g), copies_(ir.node_limit()) {}

  node_id& operator[](node_id value) { return copies_[value.index]; }

  void input(node_id value, body_id body = graph::entry()) {
    (*this)[value] = g_.add_input(body, ir_.type(value), name(value));
  }

  void call(node_id node, body_id body = graph::entry()) {
    const op_info* op = ir_.op(node);
    if (op == nullptr) fail(ir_.name(node), ": its operator is unknown");
    (*this)[node] = g_.insert(body, {}, op->id, translated(ir_.arguments(node)), ir_.type(node), name(node));
  }

  /// A call to the operator with this role; the arguments left out take their defaults.
  node_id add(role wanted, std::initializer_list<std::pair<std::string_view, argument>> given, const value_type& type) {
    const op_id id = ir_.ops().find(wanted);
    if (!id) fail("the operator table lacks clone, empty_strided, or the queries of size and stride");
    const op_info& op = ir_.ops()[id];
    std::vector<argument> arguments = op.defaults;
    std::size_t next = 0;
    for (const auto& [keyword, value] : given) {
      const std::size_t at = keyword.empty() ? next++ : op.position_of(keyword);
      arguments.at(at) = value.spelled(keyword.empty() ? spelling::positional : spelling::keyword);
    }
    return g_.insert(graph::entry(), {}, id, arguments, type);
  }

  argument_span translated(argument_span arguments) {
    return map_leaves(scratch_, arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) return argument::of(body(leaf.body()), leaf.label());
      return leaf.is_value() ? argument((*this)[leaf.node()]) : leaf;
    });
  }

  /// Empty for a node that the IR doesn't name.
  std::string name(node_id value) const {
    std::string given = ir_.name(value);
    return given.find('#') == std::string::npos ? given : std::string{};
  }

 private:
  body_id body(body_id original) {
    if (const auto found = bodies_.find(original.index); found != bodies_.end()) return found->second;
    const body_id copy = bodies_[original.index] = g_.add_body();
    for (const node_id value : ir_.inputs(original)) input(value, copy);
    for (const node_id node : ir_.nodes(original)) call(node, copy);
    g_.set_outputs(copy, translated({&ir_.outputs(original), 1})[0]);
    return copy;
  }

  const ir_index& ir_;
  graph& g_;
  std::vector<node_id> copies_;
  std::unordered_map<std::uint32_t, body_id> bodies_;
  arena scratch_;
};

class halves {
 public:
  halves(const ir_index& ir, const split_plan& plan, partition_result& result)
      : ir_(ir), plan_(plan), result_(result), forward_(ir, result.forward), backward_(ir, result.backward) {}

  void write() {
    const std::span<const node_id> values = ir_.values(ir_.entry());
    write_forward(values);
    for (const node_id input : ir_.inputs(ir_.entry())) {
      if (plan_[input].is_tangent) backward_.input(input);
    }
    for (const node_id value : values) {
      if (plan_[value].layout_only) backward_[value] = stand_in(value);
      if (!plan_[value].backward || plan_.is_input(value)) continue;
      backward_.call(value);
      if (plan_[value].forward) result_.rerun.push_back(value);
    }
    result_.backward.set_outputs(graph::entry(), argument::tuple(backward_.translated(plan_.gradients())));
  }

 private:
  void write_forward(std::span<const node_id> values) {
    for (const node_id value : values) {
      const value_plan& plan = plan_[value];
      if (plan_.is_input(value) && !plan.is_tangent) forward_.input(value);
      if (!plan_.is_input(value) && plan.forward) forward_.call(value);
      if (plan.saved)
        backward_[value] = save(plan.overwritten ? copy_of(value) : forward_[value], forward_.name(value));
      if (plan.layout_only) measure(value);
    }
    const argument_span own = forward_.translated(plan_.forward_outputs());
    result_.saved_values = saved_.size();
    saved_.insert(saved_.begin(), own.begin(), own.end());
    result_.forward.set_outputs(graph::entry(), argument::tuple(saved_));
  }

  /// Returns the backward graph's input for a value of the forward graph.
  node_id save(node_id value, std::string_view name = {}) {
    const value_type& type = result_.forward.type(value);
    if (type.is_tensor()) result_.saved_bytes += byte_count(type.tensor());
    saved_.emplace_back(value);
    return result_.backward.add_input(graph::entry(), type, name);
  }

  /// The backward graph takes views of the copy as it would of the original, so their layouts must be the same.
  node_id copy_of(node_id value) {
    const value_type& type = ir_.type(value);
    if (!type.is_tensor()) return forward_[value];
    if (!is_dense(type.tensor()) || type.tensor().offset != 0) {
      fail("the backward graph needs ", ir_.name(value),
           " as it was before the forward graph writes to it, and no clone has its layout");
    }
    return forward_.add(role::clone, {{"", forward_[value]}}, type);
  }

  /// Notes a tensor's sizes and then its strides as arguments for the backward graph, saving those that are symbolic.
  void measure(node_id value) {
    const tensor_type& type = ir_.type(value).tensor();
    std::vector<argument>& numbers = layouts_[value.index];
    for (const auto& [query, all] : {std::pair(role::size, &type.sizes), std::pair(role::stride, &type.strides)}) {
      for (std::size_t i = 0; i < type.rank(); ++i) {
        const sym& number = (*all)[i];
        const argument dimension = argument::integer(static_cast<std::int64_t>(i));
        numbers.push_back(number.is_constant() ? argument::integer(number.constant())
                                               : save(forward_.add(query, {{"", forward_[value]}, {"", dimension}},
                                                                   value_type::of_scalar(number))));
      }
    }
  }

  /// An empty tensor with the value's layout, for a factory such as `ones_like` to go by.
  node_id stand_in(node_id value) {
    tensor_type type = ir_.type(value).tensor();
    type.offset = 0;
    const argument_span numbers = layouts_[value.index];
    return backward_.add(role::empty_strided,
                         {{"", argument::list(numbers.first(type.rank()))},
                          {"", argument::list(numbers.subspan(type.rank()))},
                          {"dtype", argument::of(type.dtype)},
                          {"device", argument::of(type.device)}},
                         type);
  }

  const ir_index& ir_;
  const split_plan& plan_;
  partition_result& result_;
  half_writer forward_;
  half_writer backward_;
  std::vector<argument> saved_;
  std::unordered_map<std::uint32_t, std::vector<argument>> layouts_;
};

}  // namespace hoplite::detail::partitioning
