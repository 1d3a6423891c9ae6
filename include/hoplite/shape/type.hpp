// What is known about a value before it is computed.
#pragma once

#include <hoplite/shape/device.hpp>
#include <hoplite/shape/dtype.hpp>
#include <hoplite/shape/sym.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite {

using dims = small_vector<sym, 4>;

/// "[4, s0]"
inline std::string to_string(const dims& values) {
  return detail::concat('[', detail::algebra::spell_list(as_span(values), ", ", false), ']');
}

/// Strides and offset count elements; the offset is from the start of the storage.
struct tensor_type {
  hoplite::dtype dtype = hoplite::dtype::f32;
  hoplite::device device{};
  dims sizes{};
  dims strides{};
  sym offset{};

  std::size_t rank() const { return sizes.size(); }
  friend bool operator==(const tensor_type&, const tensor_type&) = default;
};

/// PyTorch's annotation, which omits the offset: "f32[4, 6][6, 1]cpu".
inline std::string to_string(const tensor_type& type) {
  return detail::concat(type.dtype, type.sizes, type.strides, type.device);
}

inline std::size_t hash_value(const tensor_type& type) {
  using detail::algebra::mix;
  std::size_t hash = mix(mix(static_cast<std::size_t>(type.dtype), hash_value(type.device)), hash_value(type.offset));
  for (const sym& size : type.sizes) hash = mix(hash, hash_value(size));
  for (const sym& stride : type.strides) hash = mix(hash, hash_value(stride));
  return hash;
}

/// Row-major strides. As in PyTorch, an empty dimension counts as 1.
inline dims contiguous_strides(const dims& sizes) {
  dims strides(sizes.size(), 1);
  for (std::size_t i = sizes.size(); i > 1; --i) strides[i - 2] = strides[i - 1] * max(sizes[i - 1], 1);
  return strides;
}

inline tensor_type contiguous(dtype element, dims sizes, device where = {}) {
  dims strides = contiguous_strides(sizes);
  return {element, where, std::move(sizes), std::move(strides), 0};
}

enum class value_kind : std::uint8_t { unknown, none, tensor, scalar, tuple, opaque };
enum class scalar_kind : std::uint8_t { integer, boolean, floating };

class value_type {
 public:
  /// Unknown: the value has no annotation.
  value_type() = default;
  value_type(tensor_type type) : kind_(value_kind::tensor), tensor_(std::move(type)) {}

  static value_type none() { return value_type(value_kind::none); }
  static value_type opaque() { return value_type(value_kind::opaque); }
  static value_type of_scalar(sym value, hoplite::scalar_kind kind = hoplite::scalar_kind::integer) {
    value_type type(value_kind::scalar);
    type.scalar_kind_ = kind;
    type.tensor_.offset = std::move(value);
    return type;
  }
  /// A tuple or a list.
  static value_type of_tuple(std::vector<value_type> elements) {
    value_type type(value_kind::tuple);
    type.elements_ = std::make_shared<const std::vector<value_type>>(std::move(elements));
    return type;
  }

  value_kind kind() const { return kind_; }
  bool is_unknown() const { return kind_ == value_kind::unknown; }
  bool is_none() const { return kind_ == value_kind::none; }
  bool is_tensor() const { return kind_ == value_kind::tensor; }
  bool is_scalar() const { return kind_ == value_kind::scalar; }
  bool is_tuple() const { return kind_ == value_kind::tuple; }

  /// Fails unless `is_tensor()`.
  const tensor_type& tensor() const {
    if (!is_tensor()) fail("expected a tensor, but the value's type is ", *this);
    return tensor_;
  }
  /// Fails unless `is_scalar()`.
  const sym& scalar() const {
    if (!is_scalar()) fail("expected a scalar, but the value's type is ", *this);
    return tensor_.offset;
  }
  hoplite::scalar_kind scalar_kind() const { return scalar_kind_; }
  /// Empty unless `is_tuple()`.
  std::span<const value_type> elements() const {
    return elements_ ? std::span<const value_type>(*elements_) : std::span<const value_type>();
  }

  friend bool operator==(const value_type& a, const value_type& b) {
    if (a.kind_ != b.kind_ || a.scalar_kind_ != b.scalar_kind_ || a.tensor_ != b.tensor_) return false;
    return a.elements_ == b.elements_ || (a.elements_ && b.elements_ && *a.elements_ == *b.elements_);
  }

  friend std::size_t hash_value(const value_type& type) {
    using detail::algebra::mix;
    std::size_t hash = mix(static_cast<std::size_t>(type.kind_), hash_value(type.tensor_));
    for (const value_type& element : type.elements()) hash = mix(hash, hash_value(element));
    return hash;
  }

  friend std::string to_string(const value_type& type);

 private:
  explicit value_type(value_kind kind) : kind_(kind) {}

  value_kind kind_ = value_kind::unknown;
  hoplite::scalar_kind scalar_kind_ = hoplite::scalar_kind::integer;
  tensor_type tensor_;  ///< A scalar keeps its value in the offset.
  std::shared_ptr<const std::vector<value_type>> elements_;
};

/// "f32[4][1]cpu", "Sym(s0 + 1)", "(Sym(True), None)"
inline std::string to_string(const value_type& type) {
  switch (type.kind()) {
    case value_kind::unknown: return "unknown";
    case value_kind::none: return "None";
    case value_kind::opaque: return "opaque";
    case value_kind::tensor: return to_string(type.tensor());
    case value_kind::scalar:
      if (type.scalar_kind() == scalar_kind::boolean && type.scalar().is_constant()) {
        return type.scalar() == 0 ? "Sym(False)" : "Sym(True)";
      }
      return detail::concat("Sym(", type.scalar(), ')');
    case value_kind::tuple: break;
  }
  std::string text = "(";
  for (const value_type& element : type.elements()) text += (text.size() > 1 ? ", " : "") + to_string(element);
  return text + ')';
}

}  // namespace hoplite
