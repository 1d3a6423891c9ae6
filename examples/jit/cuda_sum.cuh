// Sums in two steps and a fixed order: blocks sum parts of each row, and then the parts are summed.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <hoplite/cuda/launch/detail/loop_nest.cuh>

namespace jit {

/// One row's loops, or the loops over the rows.
struct sum_loops {
  hoplite::gpu::detail::extents<std::int64_t> extents;
  hoplite::gpu::detail::operand<std::int64_t> source;

  sum_loops(const hoplite::gpu::tensor_ref<void>& tensor, std::size_t first, std::size_t last) {
    const auto shape = tensor.shape.part(first, last);
    hoplite::gpu::detail::loop_nest nest(shape);
    nest.add(tensor.data, tensor.element_bytes, shape);
    nest.merge();
    extents = nest.to_extents<std::int64_t>();
    source = nest.to_operand<std::int64_t>(0);
  }

  __device__ std::int64_t offset(std::uint64_t position) const { return offset_at(position, extents, source); }
};

inline constexpr int sum_threads = 128;

template <class T, class Total>
__global__ void sum_kernel(Total* totals, const __grid_constant__ sum_loops rows,
                           const __grid_constant__ sum_loops row) {
  const T* values = static_cast<const T*>(rows.source.data) + rows.offset(blockIdx.x);
  Total total = 0;
  for (std::uint64_t i = blockIdx.y * sum_threads + threadIdx.x; i < row.extents.count; i += gridDim.y * sum_threads) {
    total += static_cast<Total>(hoplite::gpu::detail::widen(values[row.offset(i)]));
  }
  total = cub::BlockReduce<Total, sum_threads>().Sum(total);
  if (threadIdx.x == 0) totals[std::uint64_t{blockIdx.x} * gridDim.y + blockIdx.y] = total;
}

/// Row `r` of `source` is what follows its first `kept` dimensions. Its part `p` goes to `totals[r * parts + p]`.
template <class T>
void sum_parts(void* totals, const hoplite::gpu::tensor_ref<void>& source, std::size_t kept, unsigned parts,
               cudaStream_t stream) {
  using total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  const sum_loops rows(source, 0, kept), row(source, kept, source.shape.rank());
  const dim3 grid(hoplite::gpu::detail::grid_size(static_cast<std::int64_t>(rows.extents.count)), parts);
  sum_kernel<T><<<grid, sum_threads, 0, stream>>>(static_cast<total*>(totals), rows, row);
  hoplite::gpu::check(cudaGetLastError(), "sum");
}

}  // namespace jit
