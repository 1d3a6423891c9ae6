// Declares a model's operators from ONNX's schema registry.
#pragma once

#include <onnx/onnx_pb.h>

#include <hoplite/ops/op_table.hpp>
#include <string>

namespace onnx_host {

/// The operators that `model` calls, at the versions that it imports. Those that ONNX doesn't know, and the model's own
/// functions, are left out, so passes assume the worst of them. Fails on a node that breaks its schema.
hoplite::op_table declare_operators(const onnx::ModelProto& model);

/// The node's operator in that table, or an empty string. One that can write its input N, for N > 0, has the overload
/// `.intoN` for that.
std::string operator_name(const onnx::NodeProto& node);

/// Whether the node's attributes are names of the graph's values, as a `Gradient`'s `xs`, `zs` and `y` are.
bool names_values(const onnx::NodeProto& node);

/// Whether an import is newer than this build of ONNX, whose schemas and shape inference then may not apply.
bool imports_newer_opset(const onnx::ModelProto& model);

}  // namespace onnx_host
