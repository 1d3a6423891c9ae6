// ONNX's shape inference, helped over the places where it gives up.
#pragma once

#include <onnx/onnx_pb.h>

namespace onnx_host {

/// Adds annotations to the model. Returns false, and adds none, if its opset is newer than this build of ONNX.
bool annotate(onnx::ModelProto& model);

}  // namespace onnx_host
