// Sums in two steps and a fixed order: blocks sum parts of each row, and then the parts are summed.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <hoplite/cuda/block/elements.cuh>
#include <hoplite/cuda/launch/options.cuh>
#include <hoplite/cuda/launch/tensor_ref.hpp>
#include <limits>

namespace jit {

/// One row's loops, or the loops over the rows, innermost first.
struct sum_loops {
  hoplite::gpu::layout::dimension loops[hoplite::gpu::max_rank];
  int outermost = 0;
  std::int64_t count;

  /// Dimensions that lie as one make one loop, so that a dense row takes no division.
  explicit sum_loops(const hoplite::gpu::layout& shape) : count(shape.count()) {
    for (std::size_t d = shape.rank(); d-- > 0;) {
      const auto next = shape[d];
      auto& last = loops[outermost];
      if (last.size == 1) {
        last = next;
      } else if (next.size == 1 || next.stride == last.size * last.stride) {
        last.size *= next.size;
      } else {
        loops[++outermost] = next;
      }
    }
  }

  __device__ std::int64_t offset(std::int64_t position) const {
    std::int64_t sum = 0;
    for (int i = 0; i < outermost; position /= loops[i++].size) sum += position % loops[i].size * loops[i].stride;
    return sum + position * loops[outermost].stride;
  }
};

inline constexpr int sum_threads = 128;

template <class T, class Total>
__global__ void sum_kernel(Total* totals, const T* source, const __grid_constant__ sum_loops rows,
                           const __grid_constant__ sum_loops row) {
  const T* values = source + rows.offset(blockIdx.x);
  Total total = 0;
  for (std::int64_t i = blockIdx.y * sum_threads + threadIdx.x; i < row.count; i += gridDim.y * sum_threads) {
    total += static_cast<Total>(static_cast<hoplite::gpu::compute_t<T>>(values[row.offset(i)]));
  }
  total = cub::BlockReduce<Total, sum_threads>().Sum(total);
  if (threadIdx.x == 0) totals[std::uint64_t{blockIdx.x} * gridDim.y + blockIdx.y] = total;
}

/// Row `r` of `source` is what follows its first `kept` dimensions. Its part `p` goes to `totals[r * parts + p]`.
template <class T>
void sum_parts(void* totals, const hoplite::gpu::tensor_ref<void>& source, std::size_t kept, unsigned parts,
               cudaStream_t stream) {
  using total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  const sum_loops rows(source.shape.part(0, kept)), row(source.shape.part(kept, source.shape.rank()));
  if (rows.count > std::numeric_limits<int>::max()) hoplite::fail("a sum cannot have ", rows.count, " results");
  const dim3 grid(static_cast<unsigned>(rows.count), parts);
  sum_kernel<<<grid, sum_threads, 0, stream>>>(static_cast<total*>(totals), static_cast<const T*>(source.data), rows,
                                               row);
  hoplite::gpu::check(cudaGetLastError(), "sum");
}

}  // namespace jit
