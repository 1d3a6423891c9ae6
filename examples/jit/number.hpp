// One element of any supported type, on the host.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <hoplite/support/error.hpp>

#include "kernel.hpp"

namespace jit {

struct number {
  bool is_real = false;
  double real = 0;
  std::int64_t whole = 0;

  template <class T>
  static number of(T value) {
    if constexpr (std::is_floating_point_v<T>)
      return {true, value, 0};
    else
      return {false, 0, value};
  }

  template <class T>
  T as() const {
    return is_real ? static_cast<T>(real) : static_cast<T>(whole);
  }
};

/// A 16-bit IEEE format with that many bits of fraction.
template <int Fraction>
struct short_float {
  static constexpr int bias = (1 << (14 - Fraction)) - 1;
  static constexpr int infinity = (2 * bias + 1) << Fraction;
  std::uint16_t bits = 0;

  short_float() = default;
  explicit short_float(float value) {
    int magnitude = std::isnan(value) ? 0x7FFF : infinity;
    if (std::isfinite(value)) {
      const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
      const auto units = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), Fraction - exponent)));
      magnitude = std::min(((exponent + bias - 1) << Fraction) + units, infinity);
    }
    bits = static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) | magnitude);
  }

  explicit operator double() const {
    const int magnitude = bits & 0x7FFF, exponent = std::max(magnitude >> Fraction, 1);
    const double size = magnitude > infinity ? NAN
                        : magnitude == infinity
                            ? INFINITY
                            : std::ldexp(magnitude - ((exponent - 1) << Fraction), exponent - bias - Fraction);
    return bits == magnitude ? size : -size;
  }
};

constexpr bool is_supported(dtype type) { return type <= dtype::f64; }

/// Calls `visit` with a value of the C++ type that stores `type`.
template <class Half = short_float<10>, class Brain = short_float<7>, class Visit>
auto with_type(dtype type, Visit visit) {
  switch (type) {
    case dtype::b8: return visit(bool{});
    case dtype::u8: return visit(std::uint8_t{});
    case dtype::i8: return visit(std::int8_t{});
    case dtype::i16: return visit(std::int16_t{});
    case dtype::i32: return visit(std::int32_t{});
    case dtype::i64: return visit(std::int64_t{});
    case dtype::f16: return visit(Half{});
    case dtype::bf16: return visit(Brain{});
    case dtype::f32: return visit(float{});
    case dtype::f64: return visit(double{});
    default: hoplite::fail("the type ", type, " is not supported");
  }
}

inline number load(const void* from, dtype type) {
  return with_type(type, [&]<class T>(T value) {
    std::memcpy(&value, from, sizeof value);
    return number::of(static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>(value));
  });
}

inline void store(void* to, dtype type, number value) {
  with_type(type, [&]<class T>(T stored) {
    if constexpr (std::is_class_v<T>)
      stored = T(value.as<float>());
    else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
      stored = static_cast<T>(value.as<std::int64_t>());
    else
      stored = value.as<T>();
    std::memcpy(to, &stored, sizeof stored);
  });
}

inline number rounded(number value, dtype type) {
  std::int64_t room = 0;
  store(&room, type, value);
  return load(&room, type);
}

}  // namespace jit
