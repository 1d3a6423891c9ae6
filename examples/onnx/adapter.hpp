// Lets hoplite's analyses read an `onnx::GraphProto` where it lies.
#pragma once

#include <algorithm>
#include <deque>
#include <hoplite/ir/ir_traits.hpp>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "operators.hpp"
#include "values.hpp"

/// ONNX links values by name, lets a node have many, and lets a subgraph use outer ones. So the constructor numbers
/// the values, always in the same way, and makes each outer value an extra input of the subgraph that uses it.
template <>
struct hoplite::ir_traits<onnx::GraphProto> {
  ir_traits(const onnx::GraphProto& graph, const op_table& ops) : ops_(ops) { number(graph, {}, nullptr); }

  static body_id entry() { return body_id{0U}; }
  const std::vector<node_id>& inputs(body_id body) const { return bodies_[body.index].inputs; }
  const std::vector<node_id>& nodes(body_id body) const { return bodies_[body.index].nodes; }
  argument outputs(body_id body, arena&) const { return argument::tuple(bodies_[body.index].outputs); }
  op_id op(node_id node) const { return values_[node.index].op; }
  argument_span arguments(node_id node, arena&) const { return values_[node.index].arguments; }
  const value_type& meta(node_id node) const { return values_[node.index].type; }
  std::string_view name(node_id node) const { return values_[node.index].name; }
  std::size_t node_limit() const { return values_.size(); }

  /// For the host's own use. Null unless the value is a call.
  const onnx::NodeProto* source(node_id node) const { return values_[node.index].source; }

 private:
  using names = std::vector<std::string_view>;

  struct value {
    std::string_view name;
    value_type type;
    op_id op{};
    std::vector<argument> arguments{};
    const onnx::NodeProto* source = nullptr;
  };

  struct scope {
    std::vector<node_id> inputs;
    std::vector<node_id> nodes;
    std::vector<argument> outputs;
    std::unordered_map<std::string_view, node_id> defined;
    std::unordered_map<std::string_view, const onnx::TypeProto*> annotated;

    /// An empty name is an optional input that is left out.
    argument operator[](std::string_view name) const {
      if (name.empty()) return {};
      if (!defined.contains(name)) fail("the value '", name, "' is used before it is defined");
      return defined.at(name);
    }
  };

  body_id number(const onnx::GraphProto& graph, const names& captured, const scope* outer) {
    const body_id id{bodies_.size()};
    scope& in = bodies_.emplace_back();
    for (const auto* list : {&graph.value_info(), &graph.output()}) {
      for (const onnx::ValueInfoProto& each : *list) in.annotated[each.name()] = &each.type();
    }
    for (const auto& input : graph.input())
      define(in, input.name(), add(in.inputs, {input.name(), types_(input.type())}));
    const std::size_t first_captured = in.inputs.size();
    for (const std::string_view name : captured) add(in.inputs, {name, meta((*outer)[name].node())});
    for (const onnx::TensorProto& each : graph.initializer()) {
      add_initializer(in, each.name(), types_(each), onnx_host::digest_argument(each, storage_));
    }
    for (const onnx::SparseTensorProto& each : graph.sparse_initializer()) {
      add_initializer(in, each.values().name(), {}, onnx_host::digest_argument(each, storage_));
    }
    // The body's own inputs and initializers hide outer values.
    for (std::size_t i = 0; i < captured.size(); ++i) in.defined.emplace(captured[i], in.inputs[first_captured + i]);
    for (const onnx::NodeProto& node : graph.node()) add_call(in, node);
    for (const onnx::ValueInfoProto& output : graph.output()) in.outputs.push_back(in[output.name()]);
    return id;
  }

  node_id add(std::vector<node_id>& list, value made) {
    values_.push_back(std::move(made));
    return list.emplace_back(values_.size() - 1);
  }

  static void define(scope& in, std::string_view name, node_id node) {
    if (!name.empty() && !in.defined.emplace(name, node).second) fail("the value '", name, "' is defined twice");
  }

  value_type type_of(const scope& in, std::string_view name) {
    return in.annotated.contains(name) ? types_(*in.annotated.at(name)) : value_type{};
  }

  node_id add_constant(scope& in, std::string_view name, const value_type& type, argument digest) {
    return add(in.nodes, {name, type, ops_.find(role::attribute), {argument::string(name), digest}});
  }

  /// One with an input's name is only that input's default.
  void add_initializer(scope& in, std::string_view name, const value_type& type, argument digest) {
    const node_id constant = add_constant(in, name, type, digest);
    if (!in.defined.contains(name)) return define(in, name, constant);
    add(in.nodes, {name, type, ops_.at("host::default_value"), {in[name], constant}});
  }

  void add_call(scope& in, const onnx::NodeProto& node) {
    const std::string_view name = node.output().empty() ? node.name() : node.output(0);
    op_id callee = ops_.find(onnx_host::operator_name(node));
    if (callee && ops_[callee].name == "onnx::Constant" && node.attribute_size() == 1) {
      // Its memory is the model's, like an initializer's.
      return define(in, name, add_constant(in, name, type_of(in, name), attribute(node.attribute(0), in, {})));
    }
    const bool has_items = !callee || ops_[callee].returns_several();
    if (!has_items && node.output_size() != 1) fail(node.op_type(), " '", name, "' must have one output");
    const value_type type = has_items ? value_type{} : type_of(in, name);
    if (callee && ops_[callee].def.elementwise) callee = likeliest_overload(callee, node, in, type);
    std::vector<argument> given = bind(callee, node, in);
    const node_id call = add(in.nodes, {name, type, callee, std::move(given), &node});
    if (!has_items) return define(in, name, call);
    for (std::int64_t i = 0; const std::string& output : node.output()) {
      const std::vector<argument> item{call, argument::integer(i++)};
      if (!output.empty())
        define(in, output, add(in.nodes, {output, type_of(in, output), ops_.find(role::getitem), item}));
    }
  }

  /// Of the inputs that have the result's type, the one that was computed last is the likeliest to be dead.
  op_id likeliest_overload(op_id plain, const onnx::NodeProto& node, const scope& in, const value_type& result) const {
    op_id best = plain;
    std::uint32_t best_rank = 0;
    for (int i = 0; i < node.input_size(); ++i) {
      const argument input = in[node.input(i)];
      const op_id overload = i == 0 ? plain : ops_.find(std::string(ops_[plain].name) + ".into" + std::to_string(i));
      if (!overload || !input.is_value() || !(meta(input.node()) == result)) continue;
      const std::uint32_t rank = op(input.node()) == ops_.find(role::attribute) ? 1 : input.node().index + 2;
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(overload, rank);
    }
    return best;
  }

  /// The arguments in schema order. An unknown operator gets everything that it may touch.
  std::vector<argument> bind(op_id& callee, const onnx::NodeProto& node, const scope& in) {
    names outer;
    note_captures(node, outer);
    std::vector<argument> operands;
    std::vector<argument> captured;
    std::map<std::string_view, argument> attributes;
    for (const std::string& input : node.input()) operands.push_back(in[input]);
    for (const std::string_view name : outer) captured.push_back(in[name]);
    for (const onnx::AttributeProto& each : node.attribute()) {
      const argument given = onnx_host::names_values(node) ? named_values(each, in) : attribute(each, in, outer);
      // Nothing can be said of a call whose attribute is in another file, or names a value that is out of sight.
      if ((attributes[each.name()] = given).is_none()) callee = {};
    }
    if (!callee) return {list(operands), list(captured), dict(attributes)};

    std::vector<argument> bound;
    argument_span rest = operands;
    const auto take = [&](std::size_t count) {
      if (count > rest.size()) fail(node.op_type(), " has too few inputs");
      return std::exchange(rest, rest.subspan(count)).first(count);
    };
    const auto scanned = attributes.find("num_scan_inputs");
    const auto kept_back = static_cast<std::size_t>(scanned == attributes.end() ? 0 : scanned->second.as_integer());
    for (const parameter& each : ops_[callee].parameters) {
      if (each.type == "Graph") {
        if (!attributes[each.name].is(argument_kind::subgraph)) fail(node.op_type(), " lacks its ", each.name);
        bound.push_back(attributes.extract(each.name).mapped());
      } else if (each.name == "attributes") {
        bound.push_back(dict(attributes));
      } else if (each.name == "outputs") {
        bound.push_back(argument::integer(node.output_size()));
      } else if (each.name == "captured") {
        bound.push_back(list(captured));
      } else if (each.list) {
        bound.push_back(list(take(rest.size() - (each.name == "state" ? kept_back : 0))));
      } else {
        bound.push_back(rest.empty() && each.optional ? argument{} : take(1)[0]);
      }
    }
    return bound;
  }

  argument attribute(const onnx::AttributeProto& given, const scope& in, const names& captured) {
    if (given.has_g()) return argument::of(number(given.g(), captured, &in));
    if (given.graphs().empty()) return onnx_host::attribute_argument(given, storage_);
    std::vector<argument> graphs;
    for (const onnx::GraphProto& each : given.graphs()) graphs.push_back(argument::of(number(each, captured, &in)));
    return list(graphs);
  }

  /// Names are not keyed, so the values take their place. None unless this body has them all by now.
  argument named_values(const onnx::AttributeProto& given, const scope& in) {
    names spelled(given.strings().begin(), given.strings().end());
    if (given.has_s()) spelled.push_back(given.s());
    std::vector<argument> found;
    for (const std::string_view name : spelled) {
      if (!name.empty() && !in.defined.contains(name)) return {};
      found.push_back(in[name]);
    }
    return list(found);
  }

  argument list(argument_span items) { return argument::list(storage_.copy(items)); }

  argument dict(const std::map<std::string_view, argument>& entries) {
    std::vector<argument> items;
    for (const auto& [key, item] : entries) items.insert(items.end(), {argument::string(key), item});
    return argument::sequence(argument_kind::dict, storage_.copy(argument_span(items)));
  }

  /// Adds the outer values that the node's subgraphs use, at any depth, in order of first use.
  static void note_captures(const onnx::NodeProto& node, names& found) {
    for (const onnx::AttributeProto& each : node.attribute()) {
      if (each.has_g()) note_captures(each.g(), found);
      for (const onnx::GraphProto& graph : each.graphs()) note_captures(graph, found);
    }
  }

  static void note_captures(const onnx::GraphProto& graph, names& found) {
    std::unordered_set<std::string_view> known(found.begin(), found.end());
    const auto use = [&](std::string_view name) {
      if (!name.empty() && known.insert(name).second) found.push_back(name);
    };
    for (const auto& input : graph.input()) known.insert(input.name());
    for (const auto& constant : graph.initializer()) known.insert(constant.name());
    for (const auto& constant : graph.sparse_initializer()) known.insert(constant.values().name());
    for (const onnx::NodeProto& node : graph.node()) {
      names used(node.input().begin(), node.input().end());
      note_captures(node, used);
      std::ranges::for_each(used, use);
      known.insert(node.output().begin(), node.output().end());
    }
    for (const auto& output : graph.output()) use(output.name());
  }

  const op_table& ops_;
  std::deque<value> values_;
  std::deque<scope> bodies_;
  onnx_host::type_reader types_;
  arena storage_;
};
