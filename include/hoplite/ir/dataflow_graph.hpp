// One body of any adapted IR as a Boost.Graph, and a traversal that drives Boost.Graph visitors over it.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/property_map/property_map.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include <hoplite/ir/ir_index.hpp>

namespace hoplite {

/// Models VertexListGraph and IncidenceGraph. Vertices are nodes, and an edge leads from a user to each operand, so a
/// depth-first search finishes operands first.
class dataflow_graph {
 public:
  struct edge {
    node_id user;
    node_id operand;
    friend bool operator==(const edge&, const edge&) = default;
  };

  using vertex_descriptor = node_id;
  using edge_descriptor = edge;
  using vertex_iterator = const node_id*;
  using out_edge_iterator = const edge*;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  struct traversal_category : boost::vertex_list_graph_tag, boost::incidence_graph_tag {};
  using vertices_size_type = std::size_t;
  using edges_size_type = std::size_t;
  using degree_size_type = std::size_t;

  struct index_map {
    using key_type = node_id;
    using value_type = std::size_t;
    using reference = std::size_t;
    using category = boost::readable_property_map_tag;
    const ir_index* ir = nullptr;
    friend std::size_t get(index_map map, node_id node) { return map.ir->position(node); }
  };

  dataflow_graph(const ir_index& ir, body_id body) : ir_(&ir), body_(body) {}

  const ir_index& ir() const { return *ir_; }
  body_id body() const { return body_; }
  static node_id null_vertex() { return {}; }

  friend std::pair<vertex_iterator, vertex_iterator> vertices(const dataflow_graph& g) {
    const std::span<const node_id> all = g.ir_->values(g.body_);
    return {all.data(), all.data() + all.size()};
  }
  friend std::size_t num_vertices(const dataflow_graph& g) { return g.ir_->values(g.body_).size(); }
  friend std::pair<out_edge_iterator, out_edge_iterator> out_edges(node_id user, const dataflow_graph& g) {
    if (g.starts_.empty()) g.list_edges();
    const std::uint32_t at = g.ir_->position(user);
    return {g.edges_.data() + g.starts_[at], g.edges_.data() + g.starts_[at + 1]};
  }
  friend std::size_t out_degree(node_id user, const dataflow_graph& g) {
    const auto [first, last] = out_edges(user, g);
    return static_cast<std::size_t>(last - first);
  }
  friend node_id source(edge e, const dataflow_graph&) { return e.user; }
  friend node_id target(edge e, const dataflow_graph&) { return e.operand; }
  friend index_map get(boost::vertex_index_t, const dataflow_graph& g) { return {g.ir_}; }

 private:
  void list_edges() const {
    starts_.push_back(0);
    for (const node_id user : ir_->values(body_)) {
      for_each_value(ir_->arguments(user), [&](node_id operand) { edges_.push_back({user, operand}); });
      starts_.push_back(edges_.size());
    }
  }

  const ir_index* ir_;
  body_id body_;
  // Listed on first need: a visit in program order does without them.
  mutable std::vector<edge> edges_;
  mutable std::vector<std::size_t> starts_;
};

/// The events of Boost.Graph's DFSVisitor, all empty. A visitor hides those it needs, and is dispatched statically.
struct dataflow_visitor {
  using edge = dataflow_graph::edge;
  void initialize_vertex(node_id, const dataflow_graph&) {}
  void start_vertex(node_id, const dataflow_graph&) {}
  void discover_vertex(node_id, const dataflow_graph&) {}
  void examine_edge(edge, const dataflow_graph&) {}
  void tree_edge(edge, const dataflow_graph&) {}
  void back_edge(edge, const dataflow_graph&) {}
  void forward_or_cross_edge(edge, const dataflow_graph&) {}
  void finish_edge(edge, const dataflow_graph&) {}
  void finish_vertex(node_id, const dataflow_graph&) {}
};

/// Sends the vertex and `examine_edge` events that `boost::depth_first_search` would, in the same order. Every operand
/// is finished before its user is discovered, so this needs neither a stack nor a colour map.
template <class Visitor>
void visit_in_program_order(const dataflow_graph& g, Visitor&& visitor) {
  for (const node_id node : g.ir().values(g.body())) {
    visitor.discover_vertex(node, g);
    if constexpr (!std::is_same_v<decltype(&std::decay_t<Visitor>::examine_edge),
                                  decltype(&dataflow_visitor::examine_edge)>) {
      for_each_value(g.ir().arguments(node), [&](node_id operand) { visitor.examine_edge({node, operand}, g); });
    }
    visitor.finish_vertex(node, g);
  }
}

}  // namespace hoplite

template <>
struct boost::property_map<hoplite::dataflow_graph, boost::vertex_index_t> {
  using type = hoplite::dataflow_graph::index_map;
  using const_type = type;
};
