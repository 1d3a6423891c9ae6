#include "shapes.hpp"

#include <onnx/shape_inference/implementation.h>

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "operators.hpp"

namespace onnx_host {
namespace {

constexpr std::int64_t highest_rank = 64;

std::optional<std::int64_t> rank_of(onnx::InferenceContext& call, std::size_t input) {
  if (!onnx::hasInputShape(call, input)) return std::nullopt;
  return onnx::getInputShape(call, input).dim_size();
}

std::optional<std::int64_t> length_of(onnx::InferenceContext& call, std::size_t input) {
  if (rank_of(call, input) != 1 || !onnx::getInputShape(call, input).dim(0).has_dim_value()) return std::nullopt;
  return onnx::getInputShape(call, input).dim(0).dim_value();
}

std::optional<std::int64_t> result_rank(const std::string& op, onnx::InferenceContext& call) {
  if (op == "Slice") return rank_of(call, 0);
  if (op == "Reshape") return length_of(call, 1);
  if (op == "ConstantOfShape") return length_of(call, 0);
  if (op != "Expand" || !rank_of(call, 0) || !length_of(call, 1)) return std::nullopt;
  return std::max(rank_of(call, 0), length_of(call, 1));
}

/// Where a size is computed at run time ONNX drops even the rank, and with it the shape of everything downstream.
class rank_keeping_registry : public onnx::ISchemaRegistry {
 public:
  const onnx::OpSchema* GetSchema(const std::string& op, int version, const std::string& domain) const override {
    const onnx::OpSchema* original = onnx::OpSchemaRegistry::Schema(op, version, domain);
    if (original == nullptr || !domain.empty() || !original->has_type_and_shape_inference_function()) return original;
    const auto [entry, is_new] = amended_.try_emplace(original, *original);
    if (is_new) entry->second.TypeAndShapeInferenceFunction([original](auto& call) { infer(*original, call); });
    return &entry->second;
  }

 private:
  static void infer(const onnx::OpSchema& schema, onnx::InferenceContext& call) {
    schema.GetTypeAndShapeInferenceFunction()(call);
    const std::int64_t rank = result_rank(schema.Name(), call).value_or(-1);
    if (rank < 0 || rank > highest_rank || call.getOutputType(0)->tensor_type().has_shape()) return;
    onnx::TensorShapeProto* shape = onnx::getOutputShape(call, 0);
    while (shape->dim_size() < rank) shape->add_dim();
  }

  mutable std::map<const onnx::OpSchema*, onnx::OpSchema> amended_;
};

/// An initializer with an input's name is only a default, but ONNX infers sizes from its values. While this object
/// lives, those initializers go by other names.
class hidden_defaults {
 public:
  explicit hidden_defaults(onnx::GraphProto& graph) { hide(graph); }
  hidden_defaults(const hidden_defaults&) = delete;
  hidden_defaults& operator=(const hidden_defaults&) = delete;
  ~hidden_defaults() {
    for (std::string* name : hidden_) name->pop_back();
  }

 private:
  void hide(onnx::GraphProto& graph) {
    std::set<std::string_view> inputs;
    for (const onnx::ValueInfoProto& input : graph.input()) inputs.insert(input.name());
    const auto hide_if_default = [&](onnx::TensorProto& tensor) {
      if (inputs.contains(tensor.name())) hidden_.emplace_back(tensor.mutable_name())->push_back('\0');
    };
    for (onnx::TensorProto& each : *graph.mutable_initializer()) hide_if_default(each);
    for (onnx::SparseTensorProto& each : *graph.mutable_sparse_initializer()) hide_if_default(*each.mutable_values());
    for (onnx::NodeProto& node : *graph.mutable_node()) {
      for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_g()) hide(*attribute.mutable_g());
      }
    }
  }

  std::vector<std::string*> hidden_;
};

}  // namespace

bool annotate(onnx::ModelProto& model) {
  if (imports_newer_opset(model)) return false;
  declare_operators(model);  // shape inference trusts that each node fits its schema
  const rank_keeping_registry registry;
  const hidden_defaults hidden(*model.mutable_graph());
  onnx::shape_inference::InferShapes(model, &registry);
  return true;
}

}  // namespace onnx_host
