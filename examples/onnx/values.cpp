#include "values.hpp"

#include <hoplite/support/constant_digest.hpp>
#include <optional>

namespace onnx_host {
namespace {

using namespace hoplite;

std::optional<dtype> dtype_of(int element) {
  switch (element) {
    case onnx::TensorProto::BOOL: return dtype::b8;
    case onnx::TensorProto::UINT8: return dtype::u8;
    case onnx::TensorProto::UINT16: return dtype::u16;
    case onnx::TensorProto::UINT32: return dtype::u32;
    case onnx::TensorProto::UINT64: return dtype::u64;
    case onnx::TensorProto::INT8: return dtype::i8;
    case onnx::TensorProto::INT16: return dtype::i16;
    case onnx::TensorProto::INT32: return dtype::i32;
    case onnx::TensorProto::INT64: return dtype::i64;
    case onnx::TensorProto::FLOAT16: return dtype::f16;
    case onnx::TensorProto::BFLOAT16: return dtype::bf16;
    case onnx::TensorProto::FLOAT: return dtype::f32;
    case onnx::TensorProto::DOUBLE: return dtype::f64;
    case onnx::TensorProto::COMPLEX64: return dtype::c64;
    case onnx::TensorProto::COMPLEX128: return dtype::c128;
    default: return std::nullopt;
  }
}

template <class Message>
std::string unnamed_digest(Message message) {
  message.clear_name();
  message.clear_doc_string();
  return "message " + to_string(digest_of(message.SerializeAsString()));
}

argument text(const std::string& made, arena& storage) {
  return argument::string(storage.copy(std::string_view(made)));
}

}  // namespace

sym type_reader::new_symbol() { return sym::symbol("d" + std::to_string(count_++), {0}); }

value_type type_reader::operator()(const onnx::TypeProto& type) {
  const std::optional<dtype> element = dtype_of(type.tensor_type().elem_type());
  if (!element || !type.tensor_type().has_shape()) return {};
  dims sizes;
  for (const auto& size : type.tensor_type().shape().dim()) {
    if (size.has_dim_value() && size.dim_value() >= 0) {
      sizes.push_back(size.dim_value());
    } else if (size.dim_param().empty() || size.dim_param() == "?") {  // exporters write "?" for any unknown size
      sizes.push_back(new_symbol());
    } else {
      if (!named_.contains(size.dim_param())) named_.emplace(size.dim_param(), new_symbol());
      sizes.push_back(named_.at(size.dim_param()));
    }
  }
  return contiguous(*element, std::move(sizes));
}

value_type type_reader::operator()(const onnx::TensorProto& constant) const {
  const std::optional<dtype> element = dtype_of(constant.data_type());
  return element ? contiguous(*element, dims(constant.dims().begin(), constant.dims().end())) : value_type{};
}

argument digest_argument(const onnx::TensorProto& constant, arena& storage) {
  if (constant.data_location() == onnx::TensorProto::EXTERNAL) return {};
  if (!constant.has_raw_data()) return text(unnamed_digest(constant), storage);
  std::string made = to_string(constant_digest(std::as_bytes(std::span(constant.raw_data()))));
  made += " of type " + std::to_string(constant.data_type());
  for (const std::int64_t size : constant.dims()) made += ", " + std::to_string(size);
  return text(made, storage);
}

argument digest_argument(const onnx::SparseTensorProto& constant, arena& storage) {
  const argument values = digest_argument(constant.values(), storage);
  const argument indices = digest_argument(constant.indices(), storage);
  if (values.is_none() || indices.is_none()) return {};
  std::string made = std::string(values.text()) + " at " + std::string(indices.text()) + " in";
  for (const std::int64_t size : constant.dims()) made += ' ' + std::to_string(size);
  return text(made, storage);
}

argument attribute_argument(const onnx::AttributeProto& attribute, arena& storage) {
  switch (attribute.type()) {
    case onnx::AttributeProto::INT: return argument::integer(attribute.i());
    case onnx::AttributeProto::FLOAT: return argument::real(static_cast<double>(attribute.f()));
    case onnx::AttributeProto::STRING: return argument::string(attribute.s());
    case onnx::AttributeProto::TENSOR: return digest_argument(attribute.t(), storage);
    case onnx::AttributeProto::SPARSE_TENSOR: return digest_argument(attribute.sparse_tensor(), storage);
    case onnx::AttributeProto::INTS: {
      const std::span<argument> items = storage.allocate<argument>(static_cast<std::size_t>(attribute.ints_size()));
      std::ranges::transform(attribute.ints(), items.begin(), argument::integer);
      return argument::list(items);
    }
    default: return text(unnamed_digest(attribute), storage);
  }
}

}  // namespace onnx_host
