// Element types, and how several of them move in one memory access.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/cstdint>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <hoplite/cuda/detail/policy.cuh>

namespace hoplite::gpu {

/// The element types of a kernel's outputs or inputs.
template <class... T>
struct types {
  static constexpr int size = sizeof...(T);
};

/// What a functor sees of a stored `T`: 16-bit floats are computed in `float` and rounded once, on the way out.
template <class T>
using compute_t =
    ::cuda::std::conditional_t<::cuda::std::is_same_v<T, __half> || ::cuda::std::is_same_v<T, __nv_bfloat16>, float, T>;

namespace detail {

namespace cstd = ::cuda::std;
using cstd::int32_t;
using cstd::int64_t;
using cstd::uint32_t;
using cstd::uint64_t;

template <class T>
__device__ compute_t<T> widen(T value) {
  if constexpr (cstd::is_same_v<T, __half>)
    return __half2float(value);
  else if constexpr (cstd::is_same_v<T, __nv_bfloat16>)
    return __bfloat162float(value);
  else
    return value;
}

template <class T, class From>
__device__ T narrow(From value) {
  if constexpr (cstd::is_same_v<T, __half>)
    return __float2half_rn(static_cast<float>(value));
  else if constexpr (cstd::is_same_v<T, __nv_bfloat16>)
    return __float2bfloat16_rn(static_cast<float>(value));
  else
    return static_cast<T>(value);
}

/// A functor with one result may return it bare.
template <class T>
__device__ cstd::tuple<T> as_tuple(T value) {
  return cstd::tuple<T>(value);
}
template <class... T>
__device__ cstd::tuple<T...> as_tuple(cstd::tuple<T...> values) {
  return values;
}

/// What one load or store of that many bytes moves.
template <int Bytes>
using word_t = cstd::tuple_element_t<(Bytes > 1) + (Bytes > 2) + (Bytes > 4) + (Bytes > 8),
                                     cstd::tuple<cstd::uint8_t, cstd::uint16_t, uint32_t, uint64_t, uint4>>;

/// How many elements of each type fit in one access.
template <class... T>
__host__ __device__ constexpr int pack_width(types<T...>) {
  int largest = 1;
  ((largest = static_cast<int>(sizeof(T)) > largest ? static_cast<int>(sizeof(T)) : largest), ...);
  return widest_access / largest;
}

/// Neighbouring elements, at an address that is a multiple of their total size.
template <class T, int Width>
struct pack {
  static_assert(sizeof(T) * Width == sizeof(word_t<sizeof(T) * Width>), "elements take 1, 2, 4, 8 or 16 bytes");
  T at[Width];

  __device__ static pack load(const void* from) {
    pack result;
    if constexpr (Width == 1) {
      result.at[0] = *static_cast<const T*>(from);
    } else {
      const auto word = *static_cast<const word_t<sizeof(T) * Width>*>(from);
      memcpy(static_cast<void*>(&result), &word, sizeof word);
    }
    return result;
  }

  __device__ void store(void* to) const {
    if constexpr (Width == 1) {
      *static_cast<T*>(to) = at[0];
    } else {
      word_t<sizeof(T) * Width> word;
      memcpy(&word, this, sizeof word);
      *static_cast<decltype(word)*>(to) = word;
    }
  }
};

/// Calls `visit` with a value of the word type that has `bytes` bytes. The pragma lets `visit` be for the host alone.
#pragma nv_exec_check_disable
template <class Visit>
__host__ __device__ auto with_word(int bytes, Visit visit) {
  switch (bytes) {
    case 16: return visit(word_t<16>{});
    case 8: return visit(word_t<8>{});
    case 4: return visit(word_t<4>{});
    case 2: return visit(word_t<2>{});
    default: return visit(word_t<1>{});
  }
}

}  // namespace detail
}  // namespace hoplite::gpu
