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
#include <hoplite/support/linkage.hpp>

namespace hoplite {

/// How deep subgraphs may nest. Passes recurse on this depth, and never on a graph's length.
inline constexpr std::size_t max_subgraph_depth = 200;

/// Points into the IR and the operator table, under the IR's own ids; it is stale after an edit to either.
/// Building it checks what every pass relies on: definitions before uses, argument counts, and no recursion.
class ir_index {
 public:
  template <class G>
  ir_index(ir_traits<G>& ir, const op_table& ops) : ops_(&ops), entry_(ir.entry()) {
    if constexpr (requires { ir_traits<G>::has_layouts; }) has_layouts_ = ir_traits<G>::has_layouts;
    if constexpr (detail::has_node_limit<G>) make_room(ir.node_limit());
    if constexpr (detail::has_name<G>) {
      traits_ = &ir;
      name_ = [](void* traits, node_id node) { return std::string(static_cast<ir_traits<G>*>(traits)->name(node)); };
    }
    read_body(ir, entry_, 0);
  }

  const op_table& ops() const { return *ops_; }
  body_id entry() const { return entry_; }
  std::size_t node_limit() const { return nodes_.size(); }
  std::size_t body_limit() const { return bodies_.size(); }
  /// False if the host lays tensors out later. Strides and offsets then only say which elements of its base a view
  /// names: no operator sees them, no tensor repeats an element, and subgraphs take and return tensors by reference,
  /// wherever those lie.
  bool has_layouts() const { return has_layouts_; }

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
  HOPLITE_DECL std::string name(node_id node) const;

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
    if (!is_new(body, depth)) return;
    body_entry entry{.first = order_.size(), .outputs = ir.outputs(body, storage_), .started = true};
    std::vector<body_id> callees;
    for (const node_id input : ir.inputs(body)) define(input, entry, stored(ir.meta(input)));
    entry.input_count = entry.size;
    for (const node_id node : ir.nodes(body)) {
      define(node, entry, stored(ir.meta(node)));
      read_call(node, ir.op(node), ir.arguments(node, storage_), entry, callees);
    }
    keep(body, entry);
    for (const body_id callee : callees) read_body(ir, callee, depth + 1);
    finish(body, callees);
  }

  HOPLITE_DECL bool is_new(body_id body, std::size_t depth);
  HOPLITE_DECL void keep(body_id body, const body_entry& entry);
  HOPLITE_DECL void finish(body_id body, const std::vector<body_id>& callees);
  HOPLITE_DECL void make_room(std::size_t node_limit);
  const value_type* stored(const value_type& kept_by_the_ir) { return &kept_by_the_ir; }
  HOPLITE_DECL const value_type* stored(value_type&& temporary);
  HOPLITE_DECL void define(node_id node, body_entry& body, const value_type* type);
  HOPLITE_DECL bool is_defined(node_id value, const body_entry& body, std::size_t before) const;
  HOPLITE_DECL void read_call(node_id node, op_id id, argument_span given, const body_entry& body,
                              std::vector<body_id>& callees);
  HOPLITE_DECL argument_span with_defaults(node_id node, argument_span given);

  const op_table* ops_;
  body_id entry_;
  bool has_layouts_ = true;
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

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/ir/detail/index_impl.hpp>
#endif
