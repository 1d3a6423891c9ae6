// A second IR, on boost::adjacency_list, to show that the passes need nothing of hoplite::graph.
#pragma once

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include <hoplite/ir/graph.hpp>

namespace hoplite_test {

/// Unlike hoplite::graph, it names operators by string, keeps operands only as edges, frees what an edit replaces,
/// gives out types by value and numbers its nodes against program order.
struct list_ir {
  struct node {
    std::string name;
    std::string op;  ///< empty for an input
    hoplite::value_type type;
    std::size_t body = 0;
    std::list<std::size_t>::iterator place;
    /// The arguments, in which the k-th out-edge stands where the k-th value is.
    hoplite::argument_span pattern;
    hoplite::arena storage;
  };

  struct body {
    std::string name;
    std::vector<std::size_t> inputs;
    std::list<std::size_t> order;
    hoplite::argument outputs = hoplite::argument::tuple({});
    hoplite::arena storage;
  };

  using dataflow = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, node>;
  dataflow nodes;
  std::vector<std::unique_ptr<body>> bodies;
};

}  // namespace hoplite_test

template <>
struct hoplite::ir_traits<hoplite_test::list_ir> {
  using list_ir = hoplite_test::list_ir;

  ir_traits(const list_ir& source, const op_table& ops) : source_(&source), ops_(&ops) {}

  static body_id entry() { return body_id{0}; }
  std::vector<node_id> inputs(body_id body) const { return ids(source_->bodies[body.index]->inputs); }
  std::vector<node_id> nodes(body_id body) const { return ids(source_->bodies[body.index]->order); }
  argument outputs(body_id body, arena& storage) const {
    return deep_copy(storage, {&source_->bodies[body.index]->outputs, 1})[0];
  }
  op_id op(node_id node) const { return ops_->find(source_->nodes[node.index].op); }
  argument_span arguments(node_id node, arena& storage) const {
    auto edge = out_edges(node.index, source_->nodes).first;
    return map_leaves(storage, deep_copy(storage, source_->nodes[node.index].pattern), [&](const argument& leaf) {
      return leaf.is_value() ? argument(node_id{target(*edge++, source_->nodes)}) : leaf;
    });
  }
  value_type meta(node_id node) const { return source_->nodes[node.index].type; }
  std::string_view name(node_id node) const { return source_->nodes[node.index].name; }

  node_id insert_before(list_ir& g, body_id body, node_id at, op_id op, argument_span arguments,
                        const value_type& type) const {
    const node_id node = create(g, body, type);
    std::list<std::size_t>& order = g.bodies[body.index]->order;
    g.nodes[node.index].place = order.insert(at ? g.nodes[at.index].place : order.end(), node.index);
    set_call(g, node, op, arguments);
    return node;
  }

  void set_call(list_ir& g, node_id node, op_id op, argument_span arguments) const {
    arena storage;
    clear_out_edges(node.index, g.nodes);
    g.nodes[node.index].op = op ? (*ops_)[op].name : "?";
    g.nodes[node.index].pattern = map_leaves(storage, deep_copy(storage, arguments), [&](const argument& leaf) {
      if (leaf.is_value()) add_edge(node.index, leaf.node().index, g.nodes);
      return leaf.is_value() ? argument(node_id{}) : leaf;
    });
    g.nodes[node.index].storage = std::move(storage);
  }

  static void set_outputs(list_ir& g, body_id body, const argument& outputs) {
    arena storage;
    g.bodies[body.index]->outputs = deep_copy(storage, {&outputs, 1})[0];
    g.bodies[body.index]->storage = std::move(storage);
  }

  static void set_meta(list_ir& g, node_id node, const value_type& type) { g.nodes[node.index].type = type; }

  static void erase(list_ir& g, node_id node) {
    g.bodies[g.nodes[node.index].body]->order.erase(g.nodes[node.index].place);
    clear_out_edges(node.index, g.nodes);
    g.nodes[node.index] = {};
  }

  static void move_before(list_ir& g, node_id node, node_id at) {
    std::list<std::size_t>& order = g.bodies[g.nodes[node.index].body]->order;
    order.splice(at ? g.nodes[at.index].place : order.end(), order, g.nodes[node.index].place);
  }

  body_id clone_subgraph(list_ir& g, body_id body) const {
    const body_id copy = add_body(g, g.bodies[body.index]->name);
    copy_body(*this, body, g, copy);
    return copy;
  }

  static body_id add_body(list_ir& g, std::string_view name) {
    g.bodies.push_back(std::make_unique<list_ir::body>());
    g.bodies.back()->name = name;
    return body_id{g.bodies.size() - 1};
  }

  /// Fills an empty body with one that `from` reads, which may be in `g` too.
  template <class Traits>
  void copy_body(const Traits& from, body_id body, list_ir& g, body_id copy) const {
    std::vector<node_id> values;
    for (const node_id input : from.inputs(body)) values.push_back(input);
    const std::size_t input_count = values.size();
    for (const node_id node : from.nodes(body)) values.push_back(node);
    std::unordered_map<std::uint32_t, node_id> copies;
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
      const node_id node = copies[value->index] = create(g, copy, from.meta(*value));
      g.nodes[node.index].name = from.name(*value);
    }
    arena scratch;
    const auto copied = [&](const argument& leaf) { return leaf.is_value() ? copies.at(leaf.node().index) : leaf; };
    list_ir::body& filled = *g.bodies[copy.index];
    for (const node_id value : values) {
      const node_id node = copies[value.index];
      if (filled.inputs.size() < input_count) {
        filled.inputs.push_back(node.index);
        continue;
      }
      g.nodes[node.index].place = filled.order.insert(filled.order.end(), node.index);
      set_call(g, node, from.op(value), map_leaves(scratch, from.arguments(value, scratch), copied));
    }
    const argument returned = from.outputs(body, scratch);
    set_outputs(g, copy, map_leaves(scratch, {&returned, 1}, copied)[0]);
  }

 private:
  template <class Range>
  static std::vector<node_id> ids(const Range& vertices) {
    return std::vector<node_id>(vertices.begin(), vertices.end());
  }

  static node_id create(list_ir& g, body_id body, const value_type& type) {
    list_ir::node made;
    made.type = type;
    made.body = body.index;
    return node_id{add_vertex(made, g.nodes)};
  }

  const list_ir* source_;
  const op_table* ops_;
};

namespace hoplite_test {

/// Bodies keep their ids; nodes don't.
inline list_ir to_list_ir(const hoplite::graph& g, const hoplite::op_table& ops) {
  list_ir result;
  const hoplite::ir_traits<hoplite::graph> from{g, ops};
  const hoplite::ir_traits<list_ir> to{result, ops};
  for (std::size_t i = 0; i < g.body_limit(); ++i) {
    to.copy_body(from, hoplite::body_id{i}, result, to.add_body(result, g.name(hoplite::body_id{i})));
  }
  return result;
}

/// Bodies keep their ids; nodes don't.
inline hoplite::graph to_graph(const list_ir& source, const hoplite::op_table& ops) {
  using namespace hoplite;
  graph g;
  const ir_traits<list_ir> from{source, ops};
  std::vector<node_id> copies(num_vertices(source.nodes));
  const auto copied = [&](const argument& leaf) { return leaf.is_value() ? copies[leaf.node().index] : leaf; };
  arena scratch;
  for (std::size_t i = 0; i < source.bodies.size(); ++i) {
    const body_id body = i == 0 ? graph::entry() : g.add_body();
    g.set_name(body, source.bodies[i]->name);
    for (const node_id input : from.inputs(body))
      copies[input.index] = g.add_input(body, from.meta(input), from.name(input));
    for (const node_id node : from.nodes(body)) {
      const argument_span arguments = map_leaves(scratch, from.arguments(node, scratch), copied);
      copies[node.index] = g.insert(body, {}, from.op(node), arguments, from.meta(node), from.name(node));
    }
    g.set_outputs(body, map_leaves(scratch, {&source.bodies[i]->outputs, 1}, copied)[0]);
  }
  return g;
}

/// Runs `pass(ir)` on the graph itself, or on a `list_ir` copy that then replaces it, and returns what it returns.
/// Node ids in the result are those of `Ir`.
template <class Ir, class Pass>
auto run_on(hoplite::graph& g, const hoplite::op_table& ops, Pass&& pass) {
  if constexpr (std::is_same_v<Ir, hoplite::graph>) {
    return pass(g);
  } else {
    list_ir other = to_list_ir(g, ops);
    auto result = pass(other);
    g = to_graph(other, ops);
    return result;
  }
}

}  // namespace hoplite_test
