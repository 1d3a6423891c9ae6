#include "analysis.hpp"

#include <fstream>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "adapter.hpp"

namespace onnx_host {
namespace {

using namespace hoplite;

input_facts facts_about(const onnx::GraphProto& graph, const std::vector<std::string>& donated) {
  input_facts facts;
  for (const std::string& name : donated) {
    const auto is_named = [&](const auto& each) { return each.name() == name; };
    const auto input = std::ranges::find_if(graph.input(), is_named);
    if (input == graph.input().end()) fail("the model has no input '", name, "'");
    if (std::ranges::any_of(graph.initializer(), is_named)) fail("'", name, "' has a default, which is the model's");
    facts.donated.push_back(static_cast<std::size_t>(input - graph.input().begin()));
  }
  return facts;
}

/// Whatever shapes a compilation and is not in the graph as the adapter shows it.
cache_key_params key_params(const onnx::ModelProto& model, const input_facts& facts) {
  cache_key_params params{.inputs = facts};
  params.parts["ONNX's IR version"] = std::to_string(model.ir_version());
  for (const onnx::OperatorSetIdProto& import : model.opset_import()) {
    params.parts.emplace("opset '" + import.domain() + "'", std::to_string(import.version()));
  }
  // These refer to values by name from outside the graph.
  if (!model.training_info().empty()) params.parts["the model's training_info"] = std::nullopt;
  if (!model.graph().quantization_annotation().empty()) params.parts["a quantization_annotation"] = std::nullopt;
  // To hoplite a sequence of floats and a tensor of strings are both of unknown type.
  const auto& inputs = model.graph().input();
  if (std::ranges::any_of(inputs, [](auto& input) { return type_reader()(input.type()).is_unknown(); })) {
    for (int i = 0; i < inputs.size(); ++i) {
      params.parts["the type of input " + std::to_string(i)] = inputs[i].type().SerializeAsString();
    }
  }
  return params;
}

/// Decisions cover only live calls whose operand has a known type.
std::string why_undecided(const region_graph& ir, node_id node) {
  const op_table& ops = ir.ops();
  const op_info& twin = ops[ops[ir.op(node)].in_place];
  std::size_t written = 0;
  while (!twin.written[written]) ++written;
  const argument operand = ir.arguments(node)[written];
  const bool is_typed = operand.is_value() && ir.type(operand.node()).is_tensor() && ir.type(node).is_tensor();
  return is_typed ? "nothing uses its result" : "its input or result is not a numeric tensor of known rank";
}

}  // namespace

onnx::ModelProto read_model(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("the file cannot be opened");
  onnx::ModelProto model;
  if (!model.ParseFromIstream(&file) || !model.has_graph()) fail("this is not an ONNX model");
  return model;
}

model_analysis analyse(const onnx::ModelProto& model, const std::vector<std::string>& donated) {
  const adapter described(model);
  const region_graph& graph = described.graph();
  const op_table& ops = graph.ops();
  const input_facts facts = facts_about(model.graph(), donated);

  const cache_key_result key = cache_key(graph, ops, key_params(model, facts));
  const std::vector<reinplace_decision> decisions =
      decide_reinplace(graph, ops, {.inputs = facts, .regions = false, .reuse_buffers = true});

  std::multimap<node_id, const reinplace_decision*> by_node;
  for (const reinplace_decision& each : decisions) by_node.emplace(each.candidate.node, &each);
  model_analysis result{key, {}};
  for (const auto& [node, source] : described.sources()) {
    const auto [first, last] = by_node.equal_range(node);
    for (auto each = first; each != last; ++each) {
      const reinplace_decision& made = *each->second;
      result.verdicts.push_back({source, made.verdict, std::string(graph.name(made.candidate.base)), made.reason});
    }
    if (first == last && graph.op(node) && ops[graph.op(node)].in_place) {
      result.verdicts.push_back({.node = source, .reason = why_undecided(graph, node)});
    }
  }
  return result;
}

}  // namespace onnx_host
