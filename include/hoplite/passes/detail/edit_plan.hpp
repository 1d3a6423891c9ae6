// A pass's decisions, computed from a graph that it doesn't touch. `apply_plan` replays them.
#pragma once

#include <deque>
#include <initializer_list>
#include <vector>

#include <hoplite/ir/detail/type_pool.hpp>
#include <hoplite/ir/ir_index.hpp>

namespace hoplite::detail {

/// An id below the index's limit is a node that stays; any other is new.
struct planned_node {
  node_id id;
  const op_info* op = nullptr;
  argument_span arguments{};
  const value_type* type = nullptr;
  bool droppable = false;  ///< goes if nothing uses it
  bool changes_call = true;
};

/// The whole of a body as it should be.
struct body_rewrite {
  body_id source;
  large_vector<planned_node> nodes;
  argument outputs;
};

class edit_plan {
 public:
  explicit edit_plan(const ir_index& ir) : ir_(ir) {
    types_.reserve(3 * ir.node_limit());
    types_.resize(ir.node_limit());
  }

  const ir_index& ir() const { return ir_; }
  arena& storage() { return storage_; }
  bool is_new(node_id node) const { return node.index >= ir_.node_limit(); }
  std::size_t node_limit() const { return types_.size(); }

  /// The type that the node was last planned with.
  const value_type& type(node_id node) const {
    return types_[node.index] != nullptr ? *types_[node.index] : ir_.type(node);
  }
  const value_type* keep(const value_type& type) { return pool_.intern(type); }
  const value_type* unknown_type() const { return &unknown_; }

  /// The node of the IR that a planned one was made for, if any. A node that stays is its own.
  node_id origin_of(node_id node) const { return is_new(node) ? origins_[node.index - ir_.node_limit()] : node; }

  node_id new_id(node_id origin) {
    origins_.push_back(origin);
    types_.push_back(nullptr);
    return node_id{types_.size() - 1};
  }
  void set_type(node_id node, const value_type* type) { types_[node.index] = type; }

  const op_info& op(role wanted, std::string_view purpose) const {
    const op_id found = ir_.ops().find(wanted);
    if (!found) fail("the operator table has no operator with the role `", purpose, "`, which this rewrite needs");
    return ir_.ops()[found];
  }

  /// The given arguments, then the operator's defaults.
  std::span<argument> arguments_for(const op_info& op, argument_span given) {
    const std::span<argument> all = storage_.copy(argument_span(op.defaults));
    for (std::size_t i = 0; i < given.size() && i < all.size(); ++i) all[i] = given[i];
    return all;
  }
  std::span<argument> arguments_for(const op_info& op, std::initializer_list<argument> given) {
    return arguments_for(op, argument_span(given.begin(), given.size()));
  }

  /// Copies the arguments only if `rename` changes one of their values. A value renamed to no id becomes None.
  template <class Rename>
  argument_span renamed(argument_span arguments, Rename&& rename) {
    bool changes = false;
    for_each_value(arguments, [&](node_id value) { changes = changes || rename(value) != value; });
    if (!changes) return arguments;
    return map_leaves(storage_, arguments, [&](const argument& leaf) {
      if (!leaf.is_value()) return leaf;
      const node_id value = rename(leaf.node());
      return value ? argument(value) : argument{};
    });
  }

  /// Arguments name `rewrites[i]` as this body. The first rewrite of a source takes its place; the rest get copies.
  body_id planned_body(std::size_t i) const { return body_id{ir_.body_limit() + i}; }

  std::deque<body_rewrite> rewrites;

 private:
  const ir_index& ir_;
  arena storage_;
  type_pool pool_;
  large_vector<const value_type*> types_;
  large_vector<node_id> origins_;  ///< of the new nodes
  value_type unknown_;
};

/// Appends nodes to one rewrite.
class body_writer {
 public:
  body_writer(edit_plan& plan, body_id source) : plan_(plan), body_{source, {}, {}} {
    body_.nodes.reserve(2 * plan.ir().nodes(source).size());
    for (const node_id input : plan.ir().inputs(source)) {
      const value_type& type = plan.ir().type(input);
      const bool is_size = type.is_scalar() && type.scalar_kind() == scalar_kind::integer;
      if (is_size && size_inputs_.size() < size_inputs_searched) size_inputs_.push_back(input);
    }
  }

  edit_plan& plan() { return plan_; }
  large_vector<planned_node>& nodes() { return body_.nodes; }

  /// The new nodes from here on come from the same place in the user's program as this one.
  void work_for(node_id planned) { origin_ = plan_.origin_of(planned); }

  /// With no `id`, the node is new.
  node_id put(node_id id, const op_info* op, argument_span arguments, const value_type* type, bool droppable = false) {
    if (!id) id = plan_.new_id(origin_);
    if (plan_.is_new(id) || type != &plan_.type(id)) plan_.set_type(id, type);
    body_.nodes.push_back({id, op, arguments, type, droppable});
    return id;
  }

  /// A new node that goes again if nothing comes to use it.
  node_id helper(const op_info& op, std::initializer_list<argument> arguments, const value_type* type) {
    return put({}, &op, plan_.arguments_for(op, arguments), type, true);
  }

  node_id item(node_id tuple, const argument& key, const value_type* type, node_id id = {}) {
    const op_info& getitem = plan_.op(role::getitem, "getitem");
    return put(id, &getitem, plan_.arguments_for(getitem, {tuple, key}), type, !id);
  }

  /// A size, stride or offset as an argument: a literal, an input, or else a question to a tensor that has it.
  argument measure(const sym& value, role question, node_id tensor, std::size_t dim = 0) {
    if (value.is_constant()) return argument::integer(value.constant());
    for (const node_id input : size_inputs_) {
      if (provably_equal(plan_.type(input).scalar(), value)) return input;
    }
    return ask(value, question, tensor, dim);
  }

  node_id ask(const sym& expected, role question, node_id tensor, std::size_t dim = 0) {
    const std::string_view purpose = question == role::size     ? "size"
                                     : question == role::stride ? "stride"
                                                                : "storage_offset";
    return helper(plan_.op(question, purpose), {tensor, argument::integer(static_cast<std::int64_t>(dim))},
                  plan_.keep(value_type::of_scalar(expected)));
  }

  argument_span measures(const dims& values, role question, node_id tensor) {
    const std::span<argument> items = plan_.storage().allocate<argument>(values.size());
    for (std::size_t dim = 0; dim < values.size(); ++dim) items[dim] = measure(values[dim], question, tensor, dim);
    return items;
  }

  /// Drops what nothing uses. `used` is scratch space, all false before and after.
  body_rewrite finish(const argument& outputs, std::vector<bool>& used) {
    used.resize(plan_.node_limit());
    const auto mark = [&](node_id value) { used[value.index] = true; };
    for_each_value(outputs, mark);
    for (auto node = body_.nodes.rbegin(); node != body_.nodes.rend(); ++node) {
      if (!node->id) continue;
      const bool stays = used[node->id.index] || !node->droppable;
      used[node->id.index] = false;
      if (stays) for_each_value(node->arguments, mark);
      if (!stays) node->id = {};
    }
    for (const node_id input : plan_.ir().inputs(body_.source)) used[input.index] = false;
    std::erase_if(body_.nodes, [](const planned_node& node) { return !node.id; });
    body_.outputs = outputs;
    return std::move(body_);
  }

 private:
  static constexpr std::size_t size_inputs_searched = 16;

  edit_plan& plan_;
  body_rewrite body_;
  node_id origin_;
  small_vector<node_id, 4> size_inputs_;
};

}  // namespace hoplite::detail
