// ONNX's types, constants and attributes in hoplite's terms.
#pragma once

#include <onnx/onnx_pb.h>

#include <hoplite/ops/argument.hpp>
#include <hoplite/shape/type.hpp>
#include <map>
#include <string>

namespace onnx_host {

/// Gives each `dim_param` one symbol, and each unknown size one of its own.
class type_reader {
 public:
  /// Tensors are dense. Unknown for a tensor of unknown rank or of strings, and for what is no tensor.
  hoplite::value_type operator()(const onnx::TypeProto& type);
  hoplite::value_type operator()(const onnx::TensorProto& constant) const;

 private:
  hoplite::sym new_symbol();

  std::map<std::string, hoplite::sym> named_;
  int count_ = 0;
};

/// A string that covers the type and the values, but not the name. None if the values are in another file.
hoplite::argument digest_argument(const onnx::TensorProto& constant, hoplite::arena& storage);
hoplite::argument digest_argument(const onnx::SparseTensorProto& constant, hoplite::arena& storage);

/// The value of an attribute that is no graph; a digest if it is not a number, a list of integers or a string.
/// None if it is in another file.
hoplite::argument attribute_argument(const onnx::AttributeProto& attribute, hoplite::arena& storage);

}  // namespace onnx_host
