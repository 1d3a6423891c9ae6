// The copies that are more than an element-wise map: misaligned, permuting, and many at once.
#pragma once

#include <hoplite/cuda/block/detail/permute_tile.cuh>
#include <hoplite/cuda/block/detail/shifted_rows.cuh>
#include <hoplite/cuda/block/map_tile.cuh>

namespace hoplite::gpu::detail {

/// `nest` runs over the rows, and `tensors` has the target and the source, with strides in words.
template <class Index>
__global__ void __launch_bounds__(copy_policy::threads)
    shifted_copy_kernel(const __grid_constant__ shifted_rows<Index> rows, const __grid_constant__ extents<Index> nest,
                        const __grid_constant__ array_of<operand<Index>, 2> tensors) {
  constexpr int count = copy_policy::slots_per_thread;
  row_slot slots[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    auto row = (position_t<Index>{blockIdx.x} * count + k) * copy_policy::threads + threadIdx.x;
    if (row >= nest.count * rows.slots.size) break;
    const Index number = rows.slots.peel(row);
    const auto offsets = offsets_at<2>(row, nest, tensors.at);
    const auto start = [&](int i) {
      return static_cast<char*>(tensors.at[i].data) + int64_t{offsets.at[i]} * rows.word_bytes;
    };
    slots[k].load(rows, start(0), start(1), number);
  }
#pragma unroll
  for (const row_slot& slot : slots) slot.store();
}

template <class Word, int Width, int Loops>
__global__ void __launch_bounds__(copy_policy::threads) permute_kernel(const __grid_constant__ permute_plan plan) {
  const permute_tile<Word, Width, Loops> tile(plan, blockIdx.x);
  const auto for_each = [](int count, auto work) {
#pragma unroll 1
    for (auto i = static_cast<int>(threadIdx.x); i < count; i += copy_policy::threads) work(i);
  };
  for_each(plan.source.loads, [&](int i) { tile.load(i); });
  await_staged();
  for_each(plan.target.slots, [&](int i) { tile.store_slot(i); });
  for_each(tile.edge_words(), [&](int i) { tile.store_edge_word(i); });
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
__global__ void __launch_bounds__(copy_policy::threads) batched_copy_kernel(const __grid_constant__ Table table) {
  const int mine = job_of_block(table.first_block, table.count);
  const auto& job = table.jobs[mine];
  const uint32_t first = (blockIdx.x - table.first_block[mine]) * copy_policy::threads * packs_per_thread(1);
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
