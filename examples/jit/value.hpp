// What a node computes: a tensor, a number, or a tuple of those.
#pragma once

#include <hoplite/shape/layout.hpp>

#include "device.hpp"
#include "number.hpp"

namespace jit {

struct value {
  /// Has no symbols. A number's type holds the number itself.
  hoplite::value_type type;
  std::shared_ptr<std::byte> storage = {};
  std::int64_t storage_bytes = 0;
  std::vector<value> items = {};

  const hoplite::tensor_type& tensor() const { return type.tensor(); }
};

inline std::int64_t bytes_needed(const hoplite::tensor_type& type) {
  return is_empty(type) ? 0 : ((type.offset + storage_extent(type)) * element_size(type.dtype)).constant();
}

inline value allocate(device& on, const hoplite::tensor_type& type) {
  if (!is_static(type)) hoplite::fail("cannot allocate ", type);
  return {type, on.allocate(static_cast<std::size_t>(bytes_needed(type))), bytes_needed(type)};
}

/// The storage of `base`, seen through another type.
inline value view(const value& base, const hoplite::tensor_type& type) {
  const auto is_negative = [](const hoplite::sym& number) { return number.constant() < 0; };
  if (!is_static(type) || is_negative(type.offset) ||
      std::any_of(type.strides.begin(), type.strides.end(), is_negative) || bytes_needed(type) > base.storage_bytes) {
    hoplite::fail("the view ", type, " at offset ", type.offset, " leaves its storage of ", base.storage_bytes,
                  " bytes");
  }
  return {type, base.storage, base.storage_bytes};
}

inline value tuple_of(std::vector<value> items) {
  std::vector<hoplite::value_type> types;
  types.reserve(items.size());
  for (const value& item : items) types.push_back(item.type);
  return {hoplite::value_type::of_tuple(std::move(types)), {}, 0, std::move(items)};
}

inline array array_of(const value& held) {
  const hoplite::tensor_type& type = held.tensor();
  hoplite::gpu::layout shape;
  for (std::size_t d = 0; d < type.rank(); ++d) shape.push_back({type.sizes[d].constant(), type.strides[d].constant()});
  const std::int64_t bytes = element_size(type.dtype);
  return {{held.storage.get() + (shape.count() == 0 ? 0 : type.offset.constant() * bytes), shape, bytes}, type.dtype};
}

/// A tensor whose storage has `element(i)` at position `i`.
template <class Element>
value upload(device& to, const hoplite::tensor_type& type, Element element) {
  value result = allocate(to, type);
  const auto size = static_cast<std::size_t>(element_size(type.dtype));
  std::vector<std::byte> bytes(static_cast<std::size_t>(result.storage_bytes));
  for (std::size_t i = 0; i * size < bytes.size(); ++i)
    store(&bytes[i * size], type.dtype, number::of(element(static_cast<std::int64_t>(i))));
  to.transfer(result.storage.get(), bytes.data(), bytes.size());
  return result;
}

/// The elements in row-major order.
inline std::vector<number> download(device& from, const value& held) {
  const dtype type = held.tensor().dtype;
  value dense = held;
  if (!is_contiguous(held.tensor())) {
    dense = allocate(from, contiguous(type, held.tensor().sizes));
    from.copy(std::array{operands{array_of(dense), array_of(held)}});
  }
  const array source = array_of(dense);
  const auto size = static_cast<std::size_t>(source.element_bytes);
  std::vector<std::byte> bytes(static_cast<std::size_t>(source.shape.count()) * size);
  from.transfer(bytes.data(), source.data, bytes.size());
  std::vector<number> numbers;
  for (std::size_t at = 0; at < bytes.size(); at += size) numbers.push_back(load(&bytes[at], type));
  return numbers;
}

}  // namespace jit
