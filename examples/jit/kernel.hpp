// Element-wise code as data: the host interprets it, and the GPU backend prints it as a functor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <hoplite/shape/dtype.hpp>
#include <string_view>
#include <vector>

// Each row is an ATen name, the numbers that it works on, how many of the operator's last operands it reads, and its
// value in terms of `a`, `b` and `c`, which have type `T`. Both backends take the expression from here.
// clang-format off
#define JIT_FUNCTIONS(X)                                                            \
  X(copy, any, 1, a)                                                                \
  X(zero, any, 0, 0)                                                                \
  X(one, any, 0, 1)                                                                 \
  X(add, any, 3, a + b * c)                                                         \
  X(sub, any, 3, a - b * c)                                                         \
  X(rsub, any, 3, b - a * c)                                                        \
  X(mul, any, 2, a * b)                                                             \
  X(neg, any, 1, -a)                                                                \
  X(abs, any, 1, a <= 0 ? 0 - a : a)                                                \
  X(square, any, 1, a * a)                                                          \
  X(relu, any, 1, a < 0 ? 0 : a)                                                    \
  X(maximum, any, 2, a > b || a != a ? a : b)                                       \
  X(minimum, any, 2, a < b || a != a ? a : b)                                       \
  X(clamp, any, 3, b != b ? b : c != c ? c : (a < b ? b : a) > c ? c : a < b ? b : a) \
  X(where, any, 3, a != 0 ? b : c)                                                  \
  X(masked_fill, any, 3, b != 0 ? c : a)                                            \
  X(eq, any, 2, a == b)                                                             \
  X(ne, any, 2, a != b)                                                             \
  X(lt, any, 2, a < b)                                                              \
  X(le, any, 2, a <= b)                                                             \
  X(gt, any, 2, a > b)                                                              \
  X(ge, any, 2, a >= b)                                                             \
  X(logical_and, any, 2, a != 0 && b != 0)                                          \
  X(logical_or, any, 2, a != 0 || b != 0)                                           \
  X(logical_not, any, 1, a == 0)                                                    \
  X(bitwise_and, integers, 2, a & b)                                                \
  X(bitwise_or, integers, 2, a | b)                                                 \
  X(bitwise_xor, integers, 2, a ^ b)                                                \
  X(bitwise_not, integers, 1, ~a)                                                   \
  X(div, reals, 2, a / b)                                                           \
  X(reciprocal, reals, 1, 1 / a)                                                    \
  X(lerp, reals, 3, c < T(0.5) ? a + c * (b - a) : b - (b - a) * (1 - c))           \
  X(pow, reals, 2, b == 2 ? a * a : pow(a, b))                                      \
  X(sqrt, reals, 1, sqrt(a))                                                        \
  X(rsqrt, reals, 1, 1 / sqrt(a))                                                   \
  X(exp, reals, 1, exp(a))                                                          \
  X(log, reals, 1, log(a))                                                          \
  X(sin, reals, 1, sin(a))                                                          \
  X(cos, reals, 1, cos(a))                                                          \
  X(tanh, reals, 1, tanh(a))                                                        \
  X(erf, reals, 1, erf(a))                                                          \
  X(floor, reals, 1, floor(a))                                                      \
  X(ceil, reals, 1, ceil(a))                                                        \
  X(sigmoid, reals, 1, 1 / (1 + exp(-a)))                                           \
  X(silu, reals, 1, a / (1 + exp(-a)))
// clang-format on

namespace jit {

using hoplite::dtype;

enum class domain { any, integers, reals };

struct function {
  std::string_view name;
  domain works_on;
  std::size_t arity;
  std::string_view expression;
};

#define JIT_DESCRIBE(name, numbers, arity, ...) {#name, domain::numbers, arity, #__VA_ARGS__},
inline constexpr function functions[] = {JIT_FUNCTIONS(JIT_DESCRIBE)};
#undef JIT_DESCRIBE

constexpr const function* find_function(std::string_view name) {
  for (const function& each : functions) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

/// Numbers are computed as `f32`, `f64` or `i64`.
constexpr dtype computed_as(dtype type) {
  return type == dtype::f64 ? type : hoplite::is_floating(type) ? dtype::f32 : dtype::i64;
}

/// Every term is rounded to its own type, so fusing changes no result.
struct term {
  enum kind_type { input, scalar, constant, call } kind;
  dtype type;
  /// The number of an input or scalar, or a constant: an `i64`, or the bits of an `f64`.
  std::int64_t value = 0;
  const function* callee = nullptr;
  dtype compute = dtype::i64;
  std::vector<std::size_t> operands = {};

  friend bool operator==(const term&, const term&) = default;
};

struct kernel {
  enum use_type { map, foreach, scan } use = map;
  std::vector<dtype> inputs;
  /// Integers that are known only at run time, such as sizes.
  std::size_t scalars = 0;
  std::vector<term> terms;
  std::vector<std::size_t> results;
  /// Whether it needs 64-bit offsets.
  bool wide = false;

  friend bool operator==(const kernel&, const kernel&) = default;
};

}  // namespace jit
