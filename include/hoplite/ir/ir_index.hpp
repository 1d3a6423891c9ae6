// Constant-time access to any adapted IR, gathered in one sweep through its traits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <hoplite/ir/detail/type_pool.hpp>
#include <hoplite/ir/ir_traits.hpp>
#include <hoplite/support/large_vector.hpp>

namespace hoplite {

/// How deep subgraphs may nest. Passes recurse on this depth, and never on a graph's length.
inline constexpr std::size_t max_subgraph_depth = 200;

/// Points into the IR and the operator table, under the IR's own ids; it is stale after an edit to either.
/// Building it checks what every pass relies on: definitions before uses, argument counts, and no recursion.
class ir_index {
 public:
  template <class G>
  ir_index(ir_traits<G>& ir, const op_table& ops) : ops_(&ops), entry_(ir.entry()) {
    if constexpr (detail::has_node_limit<G>) nodes_.resize(ir.node_limit());
    if constexpr (detail::has_name<G>) {
      traits_ = &ir;
      name_ = [](void* traits, node_id node) { return std::string(static_cast<ir_traits<G>*>(traits)->name(node)); };
    }
    order_.reserve(nodes_.size());
    read_body(ir, entry_, 0);
  }

  const op_table& ops() const { return *ops_; }
  body_id entry() const { return entry_; }
  std::size_t node_limit() const { return nodes_.size(); }
  std::size_t body_limit() const { return bodies_.size(); }

  /// Every body that the top graph reaches, each after those it calls. The order follows the calls, not the ids.
  std::span<const body_id> bodies() const { return callees_first_; }
  /// The inputs, then the other nodes in program order.
  std::span<const node_id> values(body_id body) const { return {order_.data() + of(body).first, of(body).size}; }
  std::span<const node_id> inputs(body_id body) const { return values(body).first(of(body).input_count); }
  std::span<const node_id> nodes(body_id body) const { return values(body).subspan(of(body).input_count); }
  const argument& outputs(body_id body) const { return of(body).outputs; }

  /// Null for an input, and for an operator that the table lacks.
  const op_info* op(node_id node) const { return nodes_[node.index].op; }
  argument_span arguments(node_id node) const { return {nodes_[node.index].arguments, nodes_[node.index].count}; }
  const value_type& type(node_id node) const { return *nodes_[node.index].type; }
  /// Its place in `values` of its body.
  std::uint32_t position(node_id node) const { return nodes_[node.index].position; }

  /// The IR's name for the node, or else its operator and id. The traits must still be alive.
  std::string name(node_id node) const {
    std::string given = name_ != nullptr ? name_(traits_, node) : std::string{};
    if (!given.empty()) return given;
    return detail::concat(op(node) != nullptr ? op(node)->name : "value", "#", node.index);
  }

 private:
  struct node_entry {
    const op_info* op = nullptr;
    const argument* arguments = nullptr;
    const value_type* type = nullptr;
    std::uint32_t count = 0;
    std::uint32_t position = 0;
  };

  struct body_entry {
    std::size_t first = 0;
    std::size_t size = 0;
    std::size_t input_count = 0;
    std::size_t height = 0;
    argument outputs;
    bool started = false;
    bool finished = false;
  };

  const body_entry& of(body_id body) const { return bodies_[body.index]; }

  template <class G>
  void read_body(ir_traits<G>& ir, body_id body, std::size_t depth) {
    if (body.index >= bodies_.size()) bodies_.resize(body.index + std::size_t{1});
    if (of(body).started && !of(body).finished) fail("subgraph ", body.index, " calls itself");
    if (depth + of(body).height > max_subgraph_depth) fail("subgraphs nest more than ", max_subgraph_depth, " deep");
    if (of(body).finished) return;
    body_entry entry{.first = order_.size(), .outputs = ir.outputs(body, storage_), .started = true};
    std::vector<body_id> callees;
    for (const node_id input : ir.inputs(body)) define(input, entry, stored(ir.meta(input)));
    entry.input_count = entry.size;
    for (const node_id node : ir.nodes(body)) {
      define(node, entry, stored(ir.meta(node)));
      read_call(node, ir.op(node), ir.arguments(node, storage_), entry, callees);
    }
    for_each_value(entry.outputs, [&](node_id value) {
      if (!is_defined(value, entry, entry.size))
        fail("subgraph ", body.index, " returns a value that it doesn't define");
    });
    bodies_[body.index] = entry;
    for (const body_id callee : callees) {
      read_body(ir, callee, depth + 1);
      bodies_[body.index].height = std::max(of(body).height, of(callee).height + 1);
    }
    bodies_[body.index].finished = true;
    callees_first_.push_back(body);
  }

  const value_type* stored(const value_type& kept_by_the_ir) { return &kept_by_the_ir; }
  const value_type* stored(value_type&& temporary) { return types_.intern(temporary); }

  void define(node_id node, body_entry& body, const value_type* type) {
    if (node.index >= nodes_.size()) nodes_.resize(node.index + std::size_t{1});
    if (nodes_[node.index].type != nullptr)
      fail("two nodes have the id ", node.index, ": ids are unique across bodies");
    nodes_[node.index] = {.type = type, .position = static_cast<std::uint32_t>(body.size++)};
    order_.push_back(node);
  }

  bool is_defined(node_id value, const body_entry& body, std::size_t before) const {
    return value.index < nodes_.size() && position(value) < before && order_[body.first + position(value)] == value;
  }

  void read_call(node_id node, op_id id, argument_span given, const body_entry& body, std::vector<body_id>& callees) {
    node_entry& entry = nodes_[node.index];
    if (id && id.index >= ops_->size()) fail(name(node), ": its operator is from another table");
    entry.op = id ? &(*ops_)[id] : nullptr;
    if (id && given.size() != entry.op->parameters.size()) given = with_defaults(node, given);
    entry.arguments = given.data();
    entry.count = static_cast<std::uint32_t>(given.size());
    for_each_leaf(given, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) callees.push_back(leaf.body());
      if (leaf.is_value() && !is_defined(leaf.node(), body, entry.position)) {
        fail(name(node), " uses a value that is not defined before it in the same body");
      }
    });
  }

  argument_span with_defaults(node_id node, argument_span given) {
    const op_info& info = *op(node);
    if (given.size() > info.parameters.size()) {
      fail(name(node), ": ", info.name, " takes ", info.parameters.size(), " arguments, not ", given.size());
    }
    const std::span<argument> all = storage_.copy(argument_span(info.defaults));
    std::copy(given.begin(), given.end(), all.begin());
    for (std::size_t i = given.size(); i < all.size(); ++i) {
      if (all[i].spelling() != spelling::omitted)
        fail(name(node), " lacks the argument '", info.parameters[i].name, "'");
    }
    return all;
  }

  const op_table* ops_;
  body_id entry_;
  detail::large_vector<node_entry> nodes_;
  detail::large_vector<body_entry> bodies_;
  detail::large_vector<node_id> order_;
  std::vector<body_id> callees_first_;
  arena storage_;
  detail::type_pool types_;
  void* traits_ = nullptr;
  std::string (*name_)(void*, node_id) = nullptr;
};

}  // namespace hoplite
