// What hoplite says about an ONNX model: its cache key, and which nodes may reuse an input's buffer.
#pragma once

#include <onnx/onnx_pb.h>

#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <string>
#include <vector>

namespace onnx_host {

struct node_verdict {
  const onnx::NodeProto* node = nullptr;
  /// On a node with subgraphs, `in_place` and `on_copy` say that the verdicts inside them count on writing `input`.
  hoplite::reuse verdict = hoplite::reuse::none;
  std::string input{};
  /// Empty if the verdict is `in_place`.
  std::string reason{};
};

struct model_analysis {
  hoplite::cache_key_result key;
  /// Points into the model. Holds for a host that runs the nodes in their order, and skips those that nothing uses.
  std::vector<node_verdict> verdicts;
};

onnx::ModelProto read_model(const std::string& path);

/// `donated` are the inputs whose buffers the caller gives up.
model_analysis analyse(const onnx::ModelProto& model, const std::vector<std::string>& donated = {});

}  // namespace onnx_host
