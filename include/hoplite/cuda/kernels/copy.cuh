// The copies that are more than an element-wise map: transposing, and many at once.
#pragma once

#include <hoplite/cuda/block/map_tile.cuh>

namespace hoplite::gpu::detail {

inline constexpr int copy_threads = 256;

__host__ __device__ constexpr int transpose_side(int word_bytes) { return word_bytes <= 4 ? 64 : 32; }

/// Loop 0 runs along the target's rows and loop 1 along the source's. Both count tiles.
struct transpose_plan {
  extents<int64_t> tiles;
  operand<int64_t> tensors[2];  // target, source
  int64_t sizes[2];             // of loops 0 and 1, in words
};

/// Turns a tile in shared memory, so that both the reads and the writes are coalesced.
template <class Word>
__global__ void __launch_bounds__(copy_threads) transpose_kernel(const __grid_constant__ transpose_plan plan) {
  constexpr int side = transpose_side(sizeof(Word));
  constexpr int step = copy_threads / side;
  __shared__ Word tile[side][side + 1];

  uint64_t rest = blockIdx.x;
  const int64_t left0 = plan.sizes[0] - side * plan.tiles.loops[0].peel(rest);
  const int64_t left1 = plan.sizes[1] - side * plan.tiles.loops[1].peel(rest);
  const auto corner = offsets_at<2>(blockIdx.x, plan.tiles, plan.tensors);
  const auto stride = [&](int tensor, int loop) { return plan.tensors[tensor].strides[loop] / side; };
  const int x = static_cast<int>(threadIdx.x % side);
  const int y = static_cast<int>(threadIdx.x / side);

  const Word* from =
      static_cast<const Word*>(plan.tensors[1].data) + corner.at[1] + x * stride(1, 1) + y * stride(1, 0);
  Word held[side / step] = {};
#pragma unroll
  for (int k = 0; k < side; k += step) {
    if (x < left1 && y + k < left0) held[k / step] = from[k * stride(1, 0)];
  }
#pragma unroll
  for (int k = 0; k < side; k += step) tile[y + k][x] = held[k / step];
  __syncthreads();
  Word* to = static_cast<Word*>(plan.tensors[0].data) + corner.at[0] + x * stride(0, 0) + y * stride(0, 1);
#pragma unroll
  for (int k = 0; k < side; k += step) {
    if (x < left0 && y + k < left1) to[k * stride(0, 1)] = tile[x][y + k];
  }
}

/// A kernel parameter, like `foreach_table`. Jobs share one pool of loops, and a dense job needs none.
struct copy_table {
  static constexpr int max_jobs = 767;
  static constexpr int max_shared_loops = 544;
  struct loop {
    divider<int32_t> extent;
    int32_t strides[2];
  };
  struct job {
    void* data[2];  // target, source
    uint32_t words;
    cstd::uint16_t first_loop;
    cstd::uint8_t rank;
    cstd::uint8_t word_bytes;
  };
  int count;
  uint32_t first_block[max_jobs + 1];
  job jobs[max_jobs];
  loop loops[max_shared_loops];
};

template <class Table>
__global__ void __launch_bounds__(copy_threads) batched_copy_kernel(const __grid_constant__ Table table) {
  const int mine = job_of_block(table.first_block, table.count);
  const auto& job = table.jobs[mine];
  const uint32_t first = (blockIdx.x - table.first_block[mine]) * copy_threads * packs_per_thread(1);
  const auto locate = [&](uint32_t position) {
    if (job.rank == 0) return array_of<int32_t, 2>{{static_cast<int32_t>(position), static_cast<int32_t>(position)}};
    array_of<int32_t, 2> offsets{};
#pragma unroll 1
    for (int i = job.first_loop; i < job.first_loop + job.rank; ++i) {
      const int32_t digit = table.loops[i].extent.peel(position);
      offsets.at[0] += digit * table.loops[i].strides[0];
      offsets.at[1] += digit * table.loops[i].strides[1];
    }
    return offsets;
  };
  with_word(job.word_bytes, [&](auto word) {
    using words = types<decltype(word)>;
    map_tile<words, words>::template run<1>(
        pass_through{}, first, job.words, [&](int i) { return job.data[i]; }, locate);
  });
}

}  // namespace hoplite::gpu::detail
