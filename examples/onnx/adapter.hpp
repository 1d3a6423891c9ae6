// Describes an `onnx::GraphProto` to hoplite.
#pragma once

#include <hoplite/ir/region_graph.hpp>
#include <map>
#include <unordered_map>
#include <vector>

#include "operators.hpp"
#include "values.hpp"

namespace onnx_host {

using namespace hoplite;

class adapter {
 public:
  explicit adapter(const onnx::ModelProto& model) : graph_(declare_operators(model)) {
    describe(model.graph(), nullptr);
  }

  const region_graph& graph() const { return graph_; }
  /// The model's nodes, by their calls.
  const std::map<node_id, const onnx::NodeProto*>& sources() const { return sources_; }

 private:
  struct scope {
    const scope* outer = nullptr;
    std::unordered_map<std::string_view, node_id> defined{};
    std::unordered_map<std::string_view, const onnx::TypeProto*> annotated{};

    /// An empty name is an optional input that is left out.
    argument operator[](std::string_view name) const {
      if (name.empty()) return {};
      if (!defined.contains(name) && outer == nullptr) fail("the value '", name, "' is used before it is defined");
      return defined.contains(name) ? defined.at(name) : (*outer)[name];
    }
  };

  argument describe(const onnx::GraphProto& graph, const scope* outer) {
    if (outer != nullptr) graph_.open_region();
    scope in{outer};
    for (const auto* list : {&graph.value_info(), &graph.output()}) {
      for (const onnx::ValueInfoProto& each : *list) in.annotated[each.name()] = &each.type();
    }
    for (const auto& input : graph.input()) define(in, input.name(), graph_.input(types_(input.type()), input.name()));
    for (const onnx::TensorProto& each : graph.initializer())
      add_initializer(in, each.name(), types_(each), digest_argument(each, storage_));
    for (const onnx::SparseTensorProto& each : graph.sparse_initializer())
      add_initializer(in, each.values().name(), {}, digest_argument(each, storage_));
    for (const onnx::NodeProto& node : graph.node()) add_call(in, node);
    std::vector<argument> outputs;
    for (const onnx::ValueInfoProto& output : graph.output()) outputs.push_back(in[output.name()]);
    return graph_.close_region(outputs);
  }

  static void define(scope& in, std::string_view name, node_id node) {
    if (!name.empty() && !in.defined.emplace(name, node).second) fail("the value '", name, "' is defined twice");
  }

  value_type type_of(const scope& in, std::string_view name) {
    return in.annotated.contains(name) ? types_(*in.annotated.at(name)) : value_type{};
  }

  node_id add_constant(std::string_view name, const value_type& type, argument digest) {
    return graph_.call(ops_.find(role::attribute), {argument::string(name), digest}, type, name);
  }

  /// One with an input's name is only that input's default.
  void add_initializer(scope& in, std::string_view name, const value_type& type, argument digest) {
    const node_id constant = add_constant(name, type, digest);
    if (!in.defined.contains(name)) return define(in, name, constant);
    graph_.call(ops_.at("host::default_value"), {in[name], constant}, type, name);
  }

  void add_call(scope& in, const onnx::NodeProto& node) {
    const std::string_view name = node.output().empty() ? node.name() : node.output(0);
    op_id callee = ops_.find(operator_name(node));
    if (callee && ops_[callee].name == "onnx::Constant" && node.attribute_size() == 1) {
      // Its memory is the model's, like an initializer's.
      return define(in, name, add_constant(name, type_of(in, name), attribute(node.attribute(0), in)));
    }
    const bool has_items = !callee || ops_[callee].returns_several();
    if (!has_items && node.output_size() != 1) fail(node.op_type(), " '", name, "' must have one output");
    const value_type type = has_items ? value_type{} : type_of(in, name);
    if (callee && ops_[callee].def.elementwise) callee = likeliest_overload(callee, node, in, type);
    const std::vector<argument> given = bind(callee, node, in);
    const node_id call = graph_.call(callee, given, type, name);
    sources_[call] = &node;
    if (!has_items) return define(in, name, call);
    for (std::size_t i = 0; const std::string& output : node.output()) {
      if (!output.empty()) define(in, output, graph_.result(call, i, type_of(in, output), output));
      ++i;
    }
  }

  /// Of the inputs that have the result's type, the one that was computed last is the likeliest to be dead.
  op_id likeliest_overload(op_id plain, const onnx::NodeProto& node, const scope& in, const value_type& result) const {
    op_id best = plain;
    std::uint32_t best_rank = 0;
    for (int i = 0; i < node.input_size(); ++i) {
      const argument input = in[node.input(i)];
      const op_id overload = i == 0 ? plain : ops_.find(std::string(ops_[plain].name) + ".into" + std::to_string(i));
      if (!overload || !input.is_value() || !(graph_.type(input.node()) == result)) continue;
      const std::uint32_t rank = graph_.op(input.node()) == ops_.find(role::attribute) ? 1 : input.node().index + 2;
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(overload, rank);
    }
    return best;
  }

  /// The arguments in schema order. An unknown operator gets everything that it may touch.
  std::vector<argument> bind(op_id& callee, const onnx::NodeProto& node, const scope& in) {
    std::vector<argument> operands;
    std::map<std::string_view, argument> attributes;
    for (const std::string& input : node.input()) operands.push_back(in[input]);
    for (const onnx::AttributeProto& each : node.attribute()) {
      const argument given = names_values(node) ? named_values(each, in) : attribute(each, in);
      // Nothing can be said of a call whose attribute is in another file, or names a value that is out of sight.
      if ((attributes[each.name()] = given).is_none()) callee = {};
    }
    if (!callee) return {list(operands), dict(attributes)};

    std::vector<argument> bound;
    argument_span rest = operands;
    const auto take = [&](std::size_t count) {
      if (count > rest.size()) fail(node.op_type(), " has too few inputs");
      return std::exchange(rest, rest.subspan(count)).first(count);
    };
    const auto scanned = attributes.find("num_scan_inputs");
    const auto kept_back = static_cast<std::size_t>(scanned == attributes.end() ? 0 : scanned->second.as_integer());
    for (const parameter& each : ops_[callee].parameters) {
      if (each.name == "captured") break;
      if (each.type == "Graph") {
        if (!attributes[each.name].is(argument_kind::subgraph)) fail(node.op_type(), " lacks its ", each.name);
        bound.push_back(attributes.extract(each.name).mapped());
      } else if (each.name == "attributes") {
        bound.push_back(dict(attributes));
      } else if (each.name == "outputs") {
        bound.push_back(argument::integer(node.output_size()));
      } else if (each.list) {
        bound.push_back(list(take(rest.size() - (each.name == "state" ? kept_back : 0))));
      } else {
        bound.push_back(rest.empty() && each.optional ? argument{} : take(1)[0]);
      }
    }
    return bound;
  }

  argument attribute(const onnx::AttributeProto& given, const scope& in) {
    if (given.has_g()) return describe(given.g(), &in);
    if (given.graphs().empty()) return attribute_argument(given, storage_);
    std::vector<argument> graphs;
    for (const onnx::GraphProto& each : given.graphs()) graphs.push_back(describe(each, &in));
    return list(graphs);
  }

  /// Names are not keyed, so the values take their place. None unless this graph defines them all by now.
  argument named_values(const onnx::AttributeProto& given, const scope& in) {
    std::vector<std::string_view> spelled(given.strings().begin(), given.strings().end());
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

  region_graph graph_;
  const op_table& ops_ = graph_.ops();
  std::map<node_id, const onnx::NodeProto*> sources_;
  type_reader types_;
  arena storage_;
};

}  // namespace onnx_host
