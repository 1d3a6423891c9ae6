// Element types, and PyTorch's rule for combining two of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hoplite {

enum class dtype : std::uint8_t {
  b8,
  u8,
  i8,
  i16,
  i32,
  i64,
  f16,
  bf16,
  f32,
  f64,
  c32,
  c64,
  c128,
  u16,
  u32,
  u64,
  f8e4m3fn,
  f8e5m2,
  f8e4m3fnuz,
  f8e5m2fnuz,
  f8e8m0fnu,
  f4e2m1fnx2,
  b1x8,
  b2x4,
  b4x2,
  b8x1,
  b16x1,
};

/// Ordered as promotion ranks them; `bits` takes no part in it.
enum class dtype_category : std::uint8_t { boolean, integral, floating, complex, bits };

namespace detail {

struct dtype_facts {
  std::string_view name;
  std::string_view torch_name;
  std::uint8_t size;
  dtype_category category;
};

inline constexpr std::array<dtype_facts, 27> dtype_table{{
    {"b8", "bool", 1, dtype_category::boolean},
    {"u8", "uint8", 1, dtype_category::integral},
    {"i8", "int8", 1, dtype_category::integral},
    {"i16", "int16", 2, dtype_category::integral},
    {"i32", "int32", 4, dtype_category::integral},
    {"i64", "int64", 8, dtype_category::integral},
    {"f16", "float16", 2, dtype_category::floating},
    {"bf16", "bfloat16", 2, dtype_category::floating},
    {"f32", "float32", 4, dtype_category::floating},
    {"f64", "float64", 8, dtype_category::floating},
    {"c32", "complex32", 4, dtype_category::complex},
    {"c64", "complex64", 8, dtype_category::complex},
    {"c128", "complex128", 16, dtype_category::complex},
    {"u16", "uint16", 2, dtype_category::integral},
    {"u32", "uint32", 4, dtype_category::integral},
    {"u64", "uint64", 8, dtype_category::integral},
    {"f8e4m3fn", "float8_e4m3fn", 1, dtype_category::floating},
    {"f8e5m2", "float8_e5m2", 1, dtype_category::floating},
    {"f8e4m3fnuz", "float8_e4m3fnuz", 1, dtype_category::floating},
    {"f8e5m2fnuz", "float8_e5m2fnuz", 1, dtype_category::floating},
    {"f8e8m0fnu", "float8_e8m0fnu", 1, dtype_category::floating},
    {"f4e2m1fnx2", "float4_e2m1fn_x2", 1, dtype_category::floating},
    {"b1x8", "bits1x8", 1, dtype_category::bits},
    {"b2x4", "bits2x4", 1, dtype_category::bits},
    {"b4x2", "bits4x2", 1, dtype_category::bits},
    {"b8x1", "bits8", 1, dtype_category::bits},
    {"b16x1", "bits16", 2, dtype_category::bits},
}};

constexpr const dtype_facts& facts_of(dtype type) { return dtype_table[static_cast<std::size_t>(type)]; }

}  // namespace detail

/// In bytes.
constexpr std::int64_t element_size(dtype type) { return detail::facts_of(type).size; }
/// "f32"
constexpr std::string_view to_string(dtype type) { return detail::facts_of(type).name; }
/// "float32"
constexpr std::string_view torch_name(dtype type) { return detail::facts_of(type).torch_name; }

constexpr dtype_category category(dtype type) { return detail::facts_of(type).category; }
constexpr bool is_floating(dtype type) { return category(type) == dtype_category::floating; }
constexpr bool is_complex(dtype type) { return category(type) == dtype_category::complex; }
/// False for `b8`.
constexpr bool is_integral(dtype type) { return category(type) == dtype_category::integral; }

/// Takes "f32", "float32" and PyTorch's other names, such as "float" and "long".
constexpr std::optional<dtype> parse_dtype(std::string_view text) {
  for (std::size_t i = 0; i < detail::dtype_table.size(); ++i) {
    if (text == detail::dtype_table[i].name || text == detail::dtype_table[i].torch_name) return static_cast<dtype>(i);
  }
  if (text == "short") return dtype::i16;
  if (text == "int") return dtype::i32;
  if (text == "long") return dtype::i64;
  if (text == "half") return dtype::f16;
  if (text == "float") return dtype::f32;
  if (text == "double") return dtype::f64;
  if (text == "chalf") return dtype::c32;
  if (text == "cfloat") return dtype::c64;
  if (text == "cdouble") return dtype::c128;
  return std::nullopt;
}

/// The type of a complex number's parts; any other type is its own.
constexpr dtype to_real(dtype type) {
  return type == dtype::c32 ? dtype::f16 : type == dtype::c64 ? dtype::f32 : type == dtype::c128 ? dtype::f64 : type;
}

/// The complex type that holds a floating one.
constexpr dtype to_complex(dtype type) {
  return to_real(type) == dtype::f16 ? dtype::c32 : to_real(type) == dtype::f64 ? dtype::c128 : dtype::c64;
}

/// `torch.promote_types`. Empty where PyTorch refuses.
constexpr std::optional<dtype> promote_types(dtype a, dtype b) {
  if (a == b) return a;
  const dtype low = a < b ? a : b;
  const dtype high = a < b ? b : a;
  if (high > dtype::u64) return std::nullopt;
  if (high >= dtype::u16) return is_floating(low) ? std::optional(low) : std::nullopt;
  if (low == dtype::u8 && high == dtype::i8) return dtype::i16;
  if (low == dtype::f16 && high == dtype::bf16) return dtype::f32;
  if (is_complex(high) && is_floating(low)) {
    return low == dtype::f64 ? dtype::c128 : high == dtype::c32 && low != dtype::f16 ? dtype::c64 : high;
  }
  return high;
}

}  // namespace hoplite
