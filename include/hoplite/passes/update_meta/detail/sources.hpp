// The two ways in which the metadata update reads a graph: all of any IR, or the edited part of the flat one.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <hoplite/ir/detail/typed_call.hpp>
#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ir/use_index.hpp>

namespace hoplite::detail::updating {

using namespace typing;

struct caller {
  node_id node;
  body_id body;
};

/// A node as it was when its annotation was last known to be right.
struct snapshot {
  const op_info* op = nullptr;
  argument_span arguments{};
  const value_type* type = nullptr;
  std::uint64_t annotated_at = 0;  ///< orders the annotations that edits gave; 0 if none did
};

/// Every node is visited.
class whole_source {
 public:
  static constexpr bool visits_all = true;

  whole_source(const ir_index& index, bool tracks_memory) : index_(index), tracks_memory_(tracks_memory) {
    callers_.resize(index.body_limit());
    for (const body_id body : index.bodies()) {
      for (const node_id node : index.nodes(body)) {
        const op_info* info = index.op(node);
        const argument_span given = index.arguments(node);
        if (info != nullptr && info->role == role::getitem && given[0].is_value() &&
            !type(given[0].node()).is_tuple()) {
          items_[given[0].node().index].push_back(node);
        }
        for_each_leaf(given, [&](const argument& leaf) {
          if (!leaf.is(argument_kind::subgraph)) return;
          std::vector<caller>& found = callers_[leaf.body().index];
          if (found.empty() || found.back().node != node) found.push_back({node, body});
        });
      }
    }
  }

  const op_table& ops() const { return index_.ops(); }
  body_id entry() const { return index_.entry(); }
  std::span<const node_id> inputs(body_id body) const { return index_.inputs(body); }
  std::span<const node_id> nodes(body_id body) const { return index_.nodes(body); }
  const argument& outputs(body_id body) const { return index_.outputs(body); }
  const op_info* op(node_id node) const { return index_.op(node); }
  argument_span arguments(node_id node) const { return index_.arguments(node); }
  const value_type& type(node_id node) const { return index_.type(node); }
  std::string name(node_id node) const { return index_.name(node); }
  const std::vector<caller>& callers(body_id body) const { return callers_[body.index]; }

  bool tracks_memory() const { return tracks_memory_; }
  static storage memory(node_id node) { return {node}; }
  static bool is_edited(body_id) { return true; }
  snapshot before(node_id node, body_id) const { return {op(node), arguments(node), &type(node)}; }

  /// At least the getitems of an untyped tuple.
  std::vector<node_id> users(node_id tuple) const {
    const auto found = items_.find(tuple.index);
    return found == items_.end() ? std::vector<node_id>{} : found->second;
  }

  std::string new_name() {
    if (!std::exchange(symbols_seen_, true)) {
      for (const body_id body : index_.bodies()) {
        for (const node_id node : index_.values(body)) symbols_.avoid(type(node));
      }
    }
    return symbols_.take();
  }

 private:
  const ir_index& index_;
  bool tracks_memory_;
  std::vector<std::vector<caller>> callers_;
  std::unordered_map<std::uint32_t, std::vector<node_id>> items_;
  symbol_source symbols_;
  bool symbols_seen_ = false;
};

/// Only the nodes that edits have touched are visited, and those that their changes reach.
class edited_source {
 public:
  static constexpr bool visits_all = false;

  edited_source(graph& g, const op_table& ops) : g_(&g), ops_(&ops), uses_(g) {
    memory_.reserve(2 * g.node_limit());
    memory_.resize(g.node_limit());
  }

  const op_table& ops() const { return *ops_; }
  static body_id entry() { return graph::entry(); }
  std::span<const node_id> inputs(body_id body) const { return g_->inputs(body); }
  const argument& outputs(body_id body) const { return g_->outputs(body); }
  const op_info* op(node_id node) const { return info(g_->op(node)); }
  argument_span arguments(node_id node) const { return g_->arguments(node); }
  const value_type& type(node_id node) const { return g_->type(node); }
  std::string name(node_id node) const {
    if (!g_->name(node).empty()) return std::string(g_->name(node));
    return concat(op(node) != nullptr ? op(node)->name : "value", "#", node.index);
  }

  use_index& uses() { return uses_; }
  std::vector<node_id> users(node_id value) { return uses_.users(value); }
  std::vector<caller> callers(body_id body) {
    std::vector<node_id> nodes = uses_.callers(body);
    std::sort(nodes.begin(), nodes.end());
    std::vector<caller> found;
    found.reserve(nodes.size());
    for (const node_id node : nodes) found.push_back({node, g_->body_of(node)});
    return found;
  }

  static bool tracks_memory() { return true; }
  storage memory(node_id node) const {
    return node.index < memory_.size() && (memory_[node.index].root || memory_[node.index].items) ? memory_[node.index]
                                                                                                  : storage{node};
  }
  void set_memory(node_id node, storage place) {
    if (node.index >= memory_.size()) memory_.resize(g_->node_limit());
    memory_[node.index] = std::move(place);
  }

  bool is_edited(body_id body) const { return edited_.contains(body); }
  std::vector<node_id> edited(body_id body) const {
    std::vector<node_id> nodes;
    if (!is_edited(body)) return nodes;
    for (const auto& entry : edited_.at(body)) {
      if (g_->body_of(entry.first) && !g_->is_input(entry.first)) nodes.push_back(entry.first);
    }
    return nodes;
  }

  snapshot before(node_id node, body_id body) const {
    if (is_edited(body)) {
      const auto found = edited_.at(body).find(node);
      if (found != edited_.at(body).end()) return found->second;
    }
    return {op(node), arguments(node), &type(node)};
  }

  std::string new_name() { return symbols_.take(); }
  void avoid_symbols(const value_type& type) { symbols_.avoid(type); }

  /// The node is visited at the next update that reaches its body.
  void touch(node_id node) {
    edited_[g_->body_of(node)].try_emplace(node, snapshot{op(node), arguments(node), &type(node)});
  }
  void settle(body_id body) { edited_.erase(body); }

  /// Takes in edits, and returns the bodies that lost a caller by them. Doing so again changes nothing.
  std::vector<body_id> take_in(std::span<const graph_edit> edits) {
    std::vector<body_id> abandoned;
    for (const graph_edit& edit : edits) remember(edit, abandoned);
    for (const graph_edit& edit : edits) check_and_spread(edit);
    std::vector<body_id> rising;
    std::unordered_set<std::uint32_t> seen{entry().index};
    const auto rise = [&](body_id body) {
      if (body && seen.insert(body.index).second) rising.push_back(body);
    };
    for (const graph_edit& edit : edits) rise(edit.body);
    while (!rising.empty()) {
      const body_id body = rising.back();
      rising.pop_back();
      for (const node_id node : uses_.callers(body)) {
        touch(node);
        rise(g_->body_of(node));
      }
    }
    return abandoned;
  }

  /// What `ir_index` checks for a whole graph.
  void require_well_formed(node_id node) {
    if (op(node) != nullptr && op(node)->parameters.size() != arguments(node).size()) {
      fail(name(node), ": ", op(node)->name, " takes ", op(node)->parameters.size(), " arguments, not ",
           arguments(node).size());
    }
    for_each_leaf(arguments(node), [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph) && (leaf.body() == entry() || leaf.body().index >= g_->body_limit())) {
        fail(name(node), " calls something that is no subgraph");
      }
      if (leaf.is_value() && (!is_in(leaf.node(), g_->body_of(node)) || uses_.rank(leaf.node()) >= uses_.rank(node))) {
        fail(name(node), " uses a value that is not defined before it in the same body");
      }
    });
  }

 private:
  const op_info* info(op_id id) const {
    if (id && id.index >= ops_->size()) fail("a node's operator is from another table");
    return id ? &(*ops_)[id] : nullptr;
  }
  bool is_in(node_id value, body_id body) const { return value.index < g_->node_limit() && g_->body_of(value) == body; }

  void remember(const graph_edit& edit, std::vector<body_id>& abandoned) {
    if (!edit.body) return;
    auto& nodes = edited_[edit.body];
    if (edit.kind == edit_kind::outputs || edit.kind == edit_kind::moved) return;
    snapshot& old = nodes.try_emplace(edit.node, snapshot{info(edit.op), edit.arguments, edit.type}).first->second;
    if (edit.kind == edit_kind::added || edit.kind == edit_kind::typed) {
      old.annotated_at = ++annotations_;
      symbols_.avoid(type(edit.node));
      old.op = info(edit.op);
      old.arguments = edit.arguments;
    }
    if (edit.kind != edit_kind::called && edit.kind != edit_kind::erased) return;
    for_each_leaf(edit.arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph) && leaf.body().index < g_->body_limit()) abandoned.push_back(leaf.body());
    });
  }

  void check_and_spread(const graph_edit& edit) {
    if (edit.kind == edit_kind::outputs) {
      return for_each_value(outputs(edit.body), [&](node_id value) {
        if (!is_in(value, edit.body)) fail("'", g_->name(edit.body), "' returns a value that it doesn't define");
      });
    }
    if (edit.kind == edit_kind::erased && (!users(edit.node).empty() || uses_.is_output(edit.node))) {
      fail(name(edit.node), " was erased, but it is still used");
    }
    if (!g_->body_of(edit.node)) return;
    if (edit.kind == edit_kind::moved) {
      require_well_formed(edit.node);
      for (const node_id user : users(edit.node)) require_well_formed(user);
    }
    // A map's keys are not part of its type, so its users look them up again.
    const bool returns_map = op(edit.node) != nullptr && op(edit.node)->role == role::kernel_functional;
    if (returns_map || (edit.kind == edit_kind::typed && edit.type != &type(edit.node))) {
      for (const node_id user : users(edit.node)) touch(user);
    }
  }

  graph* g_;
  const op_table* ops_;
  use_index uses_;
  std::vector<storage> memory_;
  std::map<body_id, std::map<node_id, snapshot>> edited_;
  symbol_source symbols_;
  std::uint64_t annotations_ = 0;
};

}  // namespace hoplite::detail::updating
