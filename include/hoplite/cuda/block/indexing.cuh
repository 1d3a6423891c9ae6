// From a position in a loop nest to an offset in each tensor. `Index` is int32_t or int64_t.
#pragma once

#include <hoplite/cuda/block/elements.cuh>

namespace hoplite::gpu::detail {

/// A tensor's eight dimensions, and one for the words of an element.
inline constexpr int max_loops = 9;

template <class Index>
using position_t = cstd::make_unsigned_t<Index>;

/// Divides by multiplying (Granlund and Montgomery). Exact for every dividend that `Index` can hold.
template <class Index>
struct divider {
  position_t<Index> size;
  position_t<Index> magic;
  int shift;

  __device__ position_t<Index> quotient(position_t<Index> n) const {
    if constexpr (sizeof(Index) == 4)
      return (__umulhi(n, magic) + n) >> shift;
    else
      return (__umul64hi(n, magic) + n) >> shift;
  }

  /// Returns `n % size` and leaves `n / size` in `n`.
  __device__ Index peel(position_t<Index>& n) const {
    const auto rest = quotient(n);
    const auto digit = n - rest * size;
    n = rest;
    return static_cast<Index>(digit);
  }
};

/// At least one loop, innermost first.
template <class Index>
struct extents {
  int rank;
  position_t<Index> count;
  divider<Index> loops[max_loops];
};

template <class Index>
struct operand {
  void* data;
  Index strides[max_loops];
};

template <class T, int N>
struct array_of {
  T at[N];
};

template <int N, class Index>
__device__ array_of<Index, N> offsets_at(position_t<Index> position, const extents<Index>& nest,
                                         const operand<Index>* tensors) {
  array_of<Index, N> offsets{};
  const int outermost = nest.rank - 1;
#pragma unroll 1
  for (int loop = 0; loop < outermost; ++loop) {
    const Index digit = nest.loops[loop].peel(position);
#pragma unroll
    for (int i = 0; i < N; ++i) offsets.at[i] += digit * tensors[i].strides[loop];
  }
#pragma unroll
  for (int i = 0; i < N; ++i) offsets.at[i] += static_cast<Index>(position) * tensors[i].strides[outermost];
  return offsets;
}

template <class Index>
__device__ Index offset_at(position_t<Index> position, const extents<Index>& nest, const operand<Index>& tensor) {
  return offsets_at<1>(position, nest, &tensor).at[0];
}

/// Which of `count` jobs owns this block, where job `i` has blocks `[first_block[i], first_block[i + 1])`.
__device__ inline int job_of_block(const uint32_t* first_block, int count) {
  // Each probe may miss the constant cache, so first try the answer for jobs of equal size.
  const int guess = min(count - 1, static_cast<int>((static_cast<float>(blockIdx.x) + 0.5f) *
                                                    static_cast<float>(count) / static_cast<float>(gridDim.x)));
  if (first_block[guess] <= blockIdx.x && blockIdx.x < first_block[guess + 1]) return guess;
  int low = 0;
  for (int high = count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (first_block[middle] <= blockIdx.x ? low : high) = middle;
  }
  return low;
}

}  // namespace hoplite::gpu::detail
