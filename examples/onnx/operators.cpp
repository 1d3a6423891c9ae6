#include "operators.hpp"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <hoplite/ops/shape_call.hpp>

namespace onnx_host {
namespace {

using namespace hoplite;

// ONNX says nothing of memory, so these lists describe the host: any operator that they don't name allocates its
// results.
constexpr std::string_view views = " Flatten Identity Reshape Squeeze Unsqueeze ";
constexpr std::string_view casts = " Cast CastLike ";
constexpr std::string_view scatters = " Scatter ScatterElements ScatterND ";
constexpr std::string_view measures = " EyeLike RandomNormalLike RandomUniformLike Shape Size ";
constexpr std::string_view draws =
    " Bernoulli Dropout Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike ";
constexpr std::string_view elementwise =
    " Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Ceil Celu Clip"
    " Cos Cosh Div Elu Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish IsInf IsNaN LeakyRelu Less"
    " LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or PRelu Pow Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin"
    " Sinh Softplus Softsign Sqrt Sub Sum Tan Tanh ThresholdedRelu Where Xor ";

// The adapter fills `attributes`, `outputs` and each Graph by name, and the rest from the inputs in order. hoplite
// fills `captured`.
constexpr std::array fixed_operators{
    op_def{.schema = "host::constant(str name, str? digest) -> Any", .role = role::attribute},
    op_def{.schema = "host::default_value(Tensor input, Tensor value) -> Tensor", .shape_only = "input"},
};
constexpr op_def branch{
    .schema = "onnx::If(Tensor cond, Graph then_branch, Graph else_branch, int outputs, Tensor[] captured) -> Tensor[]",
    .cacheable = true,
    .subgraphs = {{"then_branch", runs::one_of, {capture("captured")}, {forwarded}},
                  {"else_branch", runs::one_of, {capture("captured")}, {forwarded}}}};
constexpr op_def loop{
    .schema = "onnx::Loop(Tensor? trips, Tensor? cond, Tensor[] state, Graph body, Tensor[] captured) -> Tensor[]",
    .cacheable = true,
    .subgraphs = {{"body",
                   runs::repeatedly,
                   {synthesized_indices(2), carry("state"), capture("captured")},
                   {predicate, carry("state"), stacked}}}};
// A scan may run along any axis, so what its body gets is some part of the input, and not always a row.
constexpr op_def scan{
    .schema = "onnx::Scan(Tensor[] state, Tensor[] scanned, Graph body, Any attributes, Tensor[] captured) -> Tensor[]",
    .cacheable = true,
    .subgraphs = {{"body",
                   runs::per_element,
                   {carry("state"), shard("scanned"), capture("captured")},
                   {carry("state"), stacked}}}};
// In opset 8 the state has a batch dimension too, which the body doesn't see.
constexpr op_def batched_scan{
    .schema = "onnx::Scan(Tensor? lengths, Tensor[] inputs, Graph body, Any attributes, Tensor[] captured) -> Tensor[]",
    .cacheable = true,
    .subgraphs = {{"body", runs::per_element, {shard("inputs"), capture("captured")}, {stacked}}}};

bool is_among(std::string_view names, const onnx::OpSchema& schema) {
  return schema.domain().empty() && names.find(' ' + schema.Name() + ' ') != std::string_view::npos;
}

std::string plain_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

/// A sequence or an optional may hold the very tensors that went into it.
bool handles_containers(const onnx::OpSchema& schema) {
  return std::ranges::any_of(schema.typeConstraintParams(), [](const auto& constraint) {
    return std::ranges::any_of(constraint.allowed_type_strs, [](auto& type) { return !type.starts_with("tensor("); });
  });
}

/// A cast to the type that a tensor has already need not copy it.
value_type cast_rule(shape_call& call) {
  if (call.previous == nullptr) return {};
  const value_type& source = call.type_of(call.arguments[0].node());
  if (source.is_tensor() && call.previous->is_tensor() && source.tensor().dtype != call.previous->tensor().dtype) {
    call.is_view = truth::no;
  }
  return *call.previous;
}

/// `singles` inputs have a parameter each, of which the one at `marked` carries `mark`.
std::string signature(int singles, int marked = 0, std::string_view mark = "") {
  std::string text = "(";
  for (int i = 0; i < singles; ++i)
    text += "Tensor" + std::string(i == marked ? mark : "?") + " x" + std::to_string(i) + ", ";
  return text + "Tensor?[] rest, Any attributes, int outputs, Tensor[] captured=[]) -> ";
}

/// An operator has one in-place twin, so each input that could take the result needs an overload.
void declare_with_twins(op_table& ops, const std::string& name, const onnx::OpSchema& schema) {
  const bool scatters_data = is_among(scatters, schema);
  const int singles = scatters_data ? 1 : static_cast<int>(schema.inputs().size());
  for (int target = 0; target < singles; ++target) {
    const std::string overload = target == 0 ? "" : ".into" + std::to_string(target);
    const std::string twin = (name + '_').append(overload);
    ops.add({.schema = twin + signature(singles, target, "(a!)") + "Tensor(a!)", .elementwise = !scatters_data});
    ops.add({.schema = name + overload + signature(singles, target) + "Tensor",
             .version = schema.SinceVersion(),
             .elementwise = !scatters_data,
             .copies_base = scatters_data,
             .in_place = twin});
  }
}

void declare(op_table& ops, const std::string& name, const onnx::OpSchema& schema) {
  if (is_among(elementwise, schema) || is_among(scatters, schema)) return declare_with_twins(ops, name, schema);
  const bool has_first = is_among(views, schema) || is_among(casts, schema) || is_among(measures, schema);
  const std::string text = name + signature(has_first ? 1 : 0) + (schema.max_output() > 1 ? "Tensor[]" : "Tensor");
  op_def def{.schema = text};
  if (is_among(" If ", schema)) {
    def = branch;
  } else if (is_among(" Loop ", schema)) {
    def = loop;
  } else if (is_among(" Scan ", schema)) {
    def = schema.SinceVersion() < 9 ? batched_scan : scan;
  } else if (is_among(views, schema)) {
    def.aliases = "x0";
  } else if (is_among(casts, schema)) {
    def.may_alias = "x0";
    def.rule = cast_rule;
  } else if (is_among(measures, schema)) {
    def.shape_only = "x0";
  } else if (std::ranges::any_of(schema.attributes(),
                                 [](auto& each) { return each.second.type == onnx::AttributeProto::GRAPH; })) {
    def.opaque = true;
  } else if (is_among(" Dropout ", schema) || handles_containers(schema)) {
    def.may_alias = "rest";
  }
  def.version = schema.SinceVersion();
  def.effects = is_among(draws, schema) ? effect::random : effect::none;
  ops.add(def);
}

const onnx::OpSchema* schema_of(const onnx::NodeProto& node, const onnx::ModelProto& model) {
  const std::string domain = plain_domain(node.domain());
  for (const onnx::FunctionProto& function : model.functions()) {
    if (function.name() == node.op_type() && plain_domain(function.domain()) == domain) return nullptr;
  }
  for (const onnx::OperatorSetIdProto& import : model.opset_import()) {
    if (plain_domain(import.domain()) != domain) continue;
    return onnx::OpSchemaRegistry::Schema(node.op_type(), static_cast<int>(import.version()), domain);
  }
  return nullptr;
}

void declare_calls(op_table& ops, const onnx::GraphProto& graph, const onnx::ModelProto& model) {
  for (const onnx::NodeProto& node : graph.node()) {
    const std::string name = operator_name(node);
    if (const onnx::OpSchema* schema = name.empty() ? nullptr : schema_of(node, model)) {
      if (!imports_newer_opset(model)) schema->Verify(node);
      if (!ops.find(name)) declare(ops, name, *schema);
    }
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g()) declare_calls(ops, attribute.g(), model);
    }
  }
}

}  // namespace

op_table declare_operators(const onnx::ModelProto& model) {
  op_table ops(fixed_operators);
  declare_calls(ops, model.graph(), model);
  return ops;
}

std::string operator_name(const onnx::NodeProto& node) {
  // Otherwise a file could spell the name of a twin or an overload.
  if (node.op_type().find_first_of("_.") != std::string::npos) return {};
  const std::string domain = plain_domain(node.domain());
  if (domain.empty()) return "onnx::" + node.op_type();
  if (domain == onnx::AI_ONNX_ML_DOMAIN) return "onnx_ml::" + node.op_type();
  return domain == onnx::AI_ONNX_PREVIEW_TRAINING_DOMAIN ? "onnx_training::" + node.op_type() : "";
}

bool names_values(const onnx::NodeProto& node) { return operator_name(node) == "onnx_training::Gradient"; }

bool imports_newer_opset(const onnx::ModelProto& model) {
  const auto& known = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  return std::ranges::any_of(model.opset_import(), [&](const onnx::OperatorSetIdProto& import) {
    const auto range = known.find(plain_domain(import.domain()));
    return range != known.end() && import.version() > range->second.second;
  });
}

}  // namespace onnx_host
