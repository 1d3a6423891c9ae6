// Defines what ir/ir_index.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/ir/ir_index.hpp>

namespace hoplite {

HOPLITE_DECL std::string ir_index::name(node_id node) const {
  if (node.index >= nodes_.size()) fail(node ? "the graph has no such node" : "an empty node_id has no name");
  std::string given = name_ != nullptr ? name_(traits_, node) : std::string{};
  if (!given.empty()) return given;
  return detail::concat(op(node) != nullptr ? op(node)->name : "value", "#", node.index);
}

HOPLITE_DECL bool ir_index::is_new(body_id body, std::size_t depth) {
  if (body.index >= bodies_.size()) bodies_.resize(body.index + std::size_t{1});
  if (of(body).started && !of(body).finished) fail("subgraph ", body.index, " calls itself");
  if (depth + of(body).height > max_subgraph_depth) fail("subgraphs nest more than ", max_subgraph_depth, " deep");
  return !of(body).finished;
}

HOPLITE_DECL void ir_index::keep(body_id body, const body_entry& entry) {
  for_each_value(entry.outputs, [&](node_id value) {
    if (!is_defined(value, entry, entry.size)) fail("subgraph ", body.index, " returns a value that it doesn't define");
  });
  bodies_[body.index] = entry;
}

HOPLITE_DECL void ir_index::finish(body_id body, const std::vector<body_id>& callees) {
  for (const body_id callee : callees) bodies_[body.index].height = std::max(of(body).height, of(callee).height + 1);
  bodies_[body.index].finished = true;
  callees_first_.push_back(body);
}

HOPLITE_DECL void ir_index::make_room(std::size_t node_limit) {
  nodes_.resize(node_limit);
  order_.reserve(node_limit);
}

HOPLITE_DECL const value_type* ir_index::stored(value_type&& temporary) { return types_.intern(temporary); }

HOPLITE_DECL void ir_index::define(node_id node, body_entry& body, const value_type* type) {
  if (node.index >= nodes_.size()) nodes_.resize(node.index + std::size_t{1});
  if (nodes_[node.index].type != nullptr) fail("two nodes have the id ", node.index, ": ids are unique across bodies");
  nodes_[node.index] = {.type = type, .position = static_cast<std::uint32_t>(body.size++)};
  order_.push_back(node);
}

HOPLITE_DECL bool ir_index::is_defined(node_id value, const body_entry& body, std::size_t before) const {
  return value.index < nodes_.size() && position(value) < before && order_[body.first + position(value)] == value;
}

HOPLITE_DECL void ir_index::read_call(node_id node, op_id id, argument_span given, const body_entry& body,
                                      std::vector<body_id>& callees) {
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

HOPLITE_DECL argument_span ir_index::with_defaults(node_id node, argument_span given) {
  const op_info& info = *op(node);
  if (given.size() > info.parameters.size()) {
    fail(name(node), ": ", info.name, " takes ", info.parameters.size(), " arguments, not ", given.size());
  }
  const std::span<argument> all = storage_.copy(argument_span(info.defaults));
  std::copy(given.begin(), given.end(), all.begin());
  for (std::size_t i = given.size(); i < all.size(); ++i) {
    if (all[i].spelling() != spelling::omitted) fail(name(node), " lacks the argument '", info.parameters[i].name, "'");
  }
  return all;
}

}  // namespace hoplite
