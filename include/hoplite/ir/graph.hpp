// hoplite's own IR: flat arrays of nodes, with stable ids and program order as links.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <hoplite/ir/detail/edit_log.hpp>
#include <hoplite/ir/detail/type_pool.hpp>
#include <hoplite/ir/ir_traits.hpp>
#include <hoplite/ops/argument.hpp>
#include <hoplite/support/large_vector.hpp>

namespace hoplite {

/// The top graph and all its subgraphs. An edit costs the size of the call that it changes, and checks nothing:
/// `builder` does. Arguments, types and names are immutable once stored, so views of them outlive edits.
class graph {
 public:
  class node_range;

  graph() { add_body("GraphModule"); }

  static constexpr body_id entry() { return body_id{0}; }

  /// One past the largest id so far, erased nodes and bodies included.
  std::size_t node_limit() const { return nodes_.size(); }
  std::size_t body_limit() const { return bodies_.size(); }

  std::span<const node_id> inputs(body_id body) const { return bodies_[body.index].inputs; }
  node_range nodes(body_id body) const;
  const argument& outputs(body_id body) const { return bodies_[body.index].outputs; }
  std::string_view name(body_id body) const { return bodies_[body.index].name; }

  op_id op(node_id node) const { return at(node).op; }
  argument_span arguments(node_id node) const { return {at(node).arguments, at(node).argument_count}; }
  /// Equal types have one address.
  const value_type& type(node_id node) const { return *at(node).type; }
  /// Empty for a node that nobody has named.
  std::string_view name(node_id node) const { return at(node).name; }
  /// Where the user's program makes the call, as notes show it; empty if that is not known. No key depends on it.
  std::string_view source_line(node_id node) const {
    return at(node).source_line == 0 ? std::string_view{} : source_lines_[at(node).source_line - 1];
  }
  /// Tests false once the node is erased.
  body_id body_of(node_id node) const { return at(node).body; }
  bool is_input(node_id node) const { return !at(node).op; }
  /// The neighbours in program order; none at the ends of the body.
  node_id next(node_id node) const { return at(node).next; }
  node_id previous(node_id node) const { return at(node).previous; }

  /// Makes room for this many nodes in all.
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  body_id add_body(std::string_view name = {}) {
    bodies_.push_back({.name = storage_.copy(name)});
    return body_id{bodies_.size() - 1};
  }

  node_id add_input(body_id body, const value_type& type, std::string_view name = {}) {
    const node_id node = create(body, type, name);
    bodies_[body.index].inputs.push_back(node);
    log(detail::edit_kind::added, node);
    return node;
  }

  /// With no `before`, the node comes last. The arguments are in schema order, and are copied.
  node_id insert(body_id body, node_id before, op_id op, argument_span arguments, const value_type& type,
                 std::string_view name = {}) {
    const node_id node = create(body, type, name);
    store_call(node, op, deep_copy(storage_, arguments));
    link(node, before);
    log(detail::edit_kind::added, node);
    return node;
  }

  void set_call(node_id node, op_id op, argument_span arguments) {
    log(detail::edit_kind::called, node);
    store_call(node, op, deep_copy(storage_, arguments));
  }

  /// Replaces the argument for one parameter.
  void set_argument(node_id node, std::size_t position, const argument& value) {
    if (position >= at(node).argument_count) fail("the call has no argument ", position);
    log(detail::edit_kind::called, node);
    const std::span<argument> changed = storage_.copy(arguments(node));
    const bool was_positional = changed[position].spelling() == spelling::positional;
    changed[position] =
        deep_copy(storage_, {&value, 1})[0].spelled(was_positional ? spelling::positional : spelling::keyword);
    store_call(node, op(node), changed);
  }

  void set_outputs(body_id body, const argument& outputs) {
    bodies_[body.index].outputs = deep_copy(storage_, {&outputs, 1})[0];
    if (!logs_.empty()) logs_.record({detail::edit_kind::outputs, body});
  }

  void set_type(node_id node, const value_type& type) {
    log(detail::edit_kind::typed, node);
    nodes_[node.index].type = types_.intern(type);
  }
  void set_name(node_id node, std::string_view name) { nodes_[node.index].name = keep(name); }
  void set_name(body_id body, std::string_view name) { bodies_[body.index].name = storage_.copy(name); }

  void set_source_line(node_id node, std::string_view line) {
    // Nodes that follow each other mostly come from one line.
    if (!line.empty() && (source_lines_.empty() || source_lines_.back() != line))
      source_lines_.push_back(storage_.copy(line));
    nodes_[node.index].source_line = line.empty() ? 0 : static_cast<std::uint32_t>(source_lines_.size());
  }

  /// The node must have no users.
  void erase(node_id node) {
    require_linked(node);
    log(detail::edit_kind::erased, node);
    unlink(node);
    nodes_[node.index].body = {};
  }

  /// With no `before`, the node comes last.
  void move_before(node_id node, node_id before) {
    require_linked(node);
    if (node == before) return;
    log(detail::edit_kind::moved, node);
    unlink(node);
    link(node, before);
  }

  /// The copy has the same names and source lines, and shares the subgraphs that the body calls.
  body_id clone_body(body_id source);

  /// For `use_index` and `meta_updater`, which follow edits. While no log is open, edits record nothing.
  detail::edit_log open_log() { return logs_.open(); }

 private:
  struct record {
    op_id op;
    body_id body;
    node_id previous;
    node_id next;
    std::uint32_t argument_count = 0;
    std::uint32_t source_line = 0;  ///< one more than its index in `source_lines_`
    const argument* arguments = nullptr;
    const value_type* type = nullptr;
    const char* name = "";
  };

  struct body_record {
    std::string_view name{};
    std::vector<node_id> inputs{};
    node_id first{};
    node_id last{};
    argument outputs = argument::tuple({});
  };

  const record& at(node_id node) const { return nodes_[node.index]; }
  const char* keep(std::string_view name) { return name.empty() ? "" : storage_.copy(name).data(); }

  node_id create(body_id body, const value_type& type, std::string_view name) {
    record created;
    created.body = body;
    created.type = types_.intern(type);
    created.name = keep(name);
    nodes_.push_back(created);
    return node_id{nodes_.size() - 1};
  }

  void store_call(node_id node, op_id op, argument_span stored) {
    record& changed = nodes_[node.index];
    changed.op = op;
    changed.arguments = stored.data();
    changed.argument_count = static_cast<std::uint32_t>(stored.size());
  }

  void log(detail::edit_kind kind, node_id node) {
    if (!logs_.empty()) [[unlikely]] {
      logs_.record({kind, body_of(node), node, op(node), arguments(node), at(node).type});
    }
  }

  void require_linked(node_id node) const {
    if (!body_of(node) || (!previous(node) && bodies_[body_of(node).index].first != node))
      fail("node ", node.index, " is an input or is erased, so it has no place in program order");
  }

  void link(node_id node, node_id before) {
    record& linked = nodes_[node.index];
    body_record& body = bodies_[linked.body.index];
    linked.next = before;
    linked.previous = std::exchange(before ? nodes_[before.index].previous : body.last, node);
    (linked.previous ? nodes_[linked.previous.index].next : body.first) = node;
  }

  void unlink(node_id node) {
    const record& old = at(node);
    body_record& body = bodies_[old.body.index];
    (old.previous ? nodes_[old.previous.index].next : body.first) = old.next;
    (old.next ? nodes_[old.next.index].previous : body.last) = old.previous;
  }

  detail::large_vector<record> nodes_;
  detail::large_vector<body_record> bodies_;
  std::vector<std::string_view> source_lines_;
  arena storage_;
  detail::type_pool types_;
  detail::edit_logs logs_;
};

/// A body's nodes in program order, without its inputs.
class graph::node_range {
 public:
  struct iterator {
    using difference_type = std::ptrdiff_t;
    using value_type = node_id;
    using reference = node_id;
    using pointer = void;
    using iterator_category = std::forward_iterator_tag;

    const graph* owner = nullptr;
    node_id node;

    node_id operator*() const { return node; }
    iterator& operator++() {
      node = owner->next(node);
      return *this;
    }
    iterator operator++(int) { return std::exchange(*this, {owner, owner->next(node)}); }
    friend bool operator==(const iterator& a, const iterator& b) { return a.node == b.node; }
  };

  node_range(const graph& owner, node_id first) : first_{&owner, first} {}
  iterator begin() const { return first_; }
  iterator end() const { return {first_.owner, node_id{}}; }

 private:
  iterator first_;
};

inline graph::node_range graph::nodes(body_id body) const { return {*this, bodies_[body.index].first}; }

inline body_id graph::clone_body(body_id source) {
  const body_id copy = add_body(name(source));
  std::unordered_map<std::uint32_t, node_id> copies;
  arena scratch;
  const auto copied = [&](argument_span originals) {
    return map_leaves(scratch, originals,
                      [&](const argument& leaf) { return leaf.is_value() ? copies[leaf.node().index] : leaf; });
  };
  for (const node_id input : inputs(source)) copies[input.index] = add_input(copy, type(input), name(input));
  for (const node_id node : nodes(source)) {
    copies[node.index] = insert(copy, {}, op(node), copied(arguments(node)), type(node), name(node));
    nodes_.back().source_line = at(node).source_line;
  }
  set_outputs(copy, copied({&outputs(source), 1})[0]);
  return copy;
}

}  // namespace hoplite

template <>
struct hoplite::ir_traits<hoplite::graph> {
  static constexpr bool keeps_old_values = true;

  ir_traits(const graph& source, const op_table&) : source_(&source) {}

  static body_id entry() { return graph::entry(); }
  std::span<const node_id> inputs(body_id body) const { return source_->inputs(body); }
  graph::node_range nodes(body_id body) const { return source_->nodes(body); }
  argument outputs(body_id body, arena&) const { return source_->outputs(body); }
  op_id op(node_id node) const { return source_->op(node); }
  argument_span arguments(node_id node, arena&) const { return source_->arguments(node); }
  const value_type& meta(node_id node) const { return source_->type(node); }
  std::string_view name(node_id node) const { return source_->name(node); }
  std::size_t node_limit() const { return source_->node_limit(); }

  static node_id insert_before(graph& g, body_id body, node_id at, op_id op, argument_span arguments,
                               const value_type& type) {
    return g.insert(body, at, op, arguments, type);
  }
  static void set_call(graph& g, node_id node, op_id op, argument_span arguments) { g.set_call(node, op, arguments); }
  static void set_outputs(graph& g, body_id body, const argument& outputs) { g.set_outputs(body, outputs); }
  static void set_meta(graph& g, node_id node, const value_type& type) { g.set_type(node, type); }
  static void erase(graph& g, node_id node) { g.erase(node); }
  static void move_before(graph& g, node_id node, node_id at) { g.move_before(node, at); }
  static void copy_origin(graph& g, node_id made, node_id from) { g.set_source_line(made, g.source_line(from)); }
  static body_id clone_subgraph(graph& g, body_id body) { return g.clone_body(body); }

 private:
  const graph* source_;
};
