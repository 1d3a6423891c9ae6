// hoplite's view of a `torch.fx.Graph`.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include <hoplite/ir/ir_traits.hpp>

#include "arguments.hpp"

namespace fx {

struct graph {
  nb::object root;
  /// Knows how PyTorch spells a call: hoplite_torch._fx.calls.Calls.
  nb::object calls;
  mutable converter values;
};

}  // namespace fx

template <>
struct hoplite::ir_traits<fx::graph> {
  ir_traits(const fx::graph& g, const op_table& ops) : g_(g), ops_(ops) {}

  body_id entry() const { return g_.values.bodies(g_.root); }
  std::vector<node_id> inputs(body_id body) const { return ids(at(body).attr("inputs")); }
  std::vector<node_id> nodes(body_id body) const { return ids(at(body).attr("steps")); }
  argument outputs(body_id body, arena& storage) const {
    return g_.values.read(g_.calls.attr("outputs")(at(body)), storage);
  }
  op_id op(node_id node) const {
    const fx::nb::object name = g_.calls.attr("operator_name")(at(node));
    return name.is_none() ? op_id{} : ops_.at(fx::nb::cast<std::string_view>(name));
  }
  argument_span arguments(node_id node, arena& storage) const {
    return g_.values.read_items(g_.calls.attr("arguments")(at(node)), storage);
  }
  value_type meta(node_id node) const { return fx::nb::cast<value_type>(g_.calls.attr("type_of")(at(node))); }
  std::string_view name(node_id node) const {
    return names_.emplace_back(fx::nb::cast<std::string>(at(node).attr("name")));
  }

  node_id insert_before(fx::graph& g, body_id body, node_id next, op_id callee, argument_span given,
                        const value_type&) const {
    const fx::nb::object place = next ? fx::nb::borrow(at(next)) : at(body).attr("end");
    return g.values.nodes(g.calls.attr("insert_before")(place, ops_[callee].name, g.values.write_items(given)));
  }
  void set_call(fx::graph& g, node_id node, op_id callee, argument_span given) const {
    const fx::nb::object name = callee ? fx::nb::cast(ops_[callee].name) : fx::nb::none();
    g.calls.attr("set_call")(at(node), name, g.values.write_items(given));
  }
  void set_outputs(fx::graph& g, body_id body, const argument& values) const {
    g.calls.attr("set_outputs")(at(body), g.values.write(values));
  }
  /// A node's type is a fake tensor, which PyTorch's own kernels make once the pass is over.
  void set_meta(fx::graph&, node_id, const value_type&) const {}
  void erase(fx::graph&, node_id node) const { at(node).attr("graph").attr("erase_node")(at(node)); }
  void move_before(fx::graph&, node_id node, node_id next) const { at(next).attr("prepend")(at(node)); }
  void copy_origin(fx::graph&, node_id made, node_id from) const {
    at(made).attr("graph").attr("derive")(at(made), at(from));
  }
  body_id clone_subgraph(fx::graph& g, body_id body) const { return g.values.bodies(at(body).attr("copy")()); }

 private:
  fx::nb::handle at(node_id node) const { return g_.values.nodes[node]; }
  fx::nb::handle at(body_id body) const { return g_.values.bodies[body]; }
  std::vector<node_id> ids(const fx::nb::object& listed) const {
    std::vector<node_id> all;
    for (const fx::nb::handle node : listed) all.push_back(g_.values.nodes(node));
    return all;
  }

  const fx::graph& g_;
  const op_table& ops_;
  mutable std::deque<std::string> names_;
};
