// Writes, or reads, rows at computed positions.
#pragma once

#include <hoplite/cuda/block/row_indices.cuh>

namespace hoplite::gpu::detail {

inline constexpr int put_threads = 256;
inline constexpr int put_words_per_thread = 4;

template <class Index>
struct put_plan {
  row_indices<Index> indices;  // weighted by the target's strides
  operand<Index> value_rows;   // over `indices.updates`
  extents<Index> row;
  operand<Index> within_row[2];  // target, values
  divider<Index> row_words;
};

template <class Word, class Index>
__global__ void __launch_bounds__(put_threads) index_put_kernel(const __grid_constant__ put_plan<Index> plan) {
  using position = position_t<Index>;
  const position first = position{blockIdx.x} * put_threads * put_words_per_thread + threadIdx.x;
  const position end = plan.indices.updates.count * plan.row.count;
  Word held[put_words_per_thread];
  Index in_row[put_words_per_thread];
  // Every value is on its way before the first index is awaited.
#pragma unroll
  for (int k = 0; k < put_words_per_thread; ++k) {
    position update = first + k * put_threads;
    if (update >= end) break;
    const auto offsets = offsets_at<2>(plan.row_words.peel(update), plan.row, plan.within_row);
    in_row[k] = offsets.at[0];
    held[k] = static_cast<const Word*>(
        plan.value_rows.data)[offset_at(update, plan.indices.updates, plan.value_rows) + offsets.at[1]];
  }
#pragma unroll
  for (int k = 0; k < put_words_per_thread; ++k) {
    position update = first + k * put_threads;
    if (update >= end) break;
    const bool starts_row = plan.row_words.peel(update) == 0;
    Index row;
    if (plan.indices.find(update, starts_row, row))
      static_cast<Word*>(plan.within_row[0].data)[row + in_row[k]] = held[k];
  }
}

/// The reverse: the values are written, and the target is only read.
template <class Word, class Index>
__global__ void __launch_bounds__(put_threads) index_get_kernel(const __grid_constant__ put_plan<Index> plan) {
  using position = position_t<Index>;
  const position first = position{blockIdx.x} * put_threads * put_words_per_thread + threadIdx.x;
#pragma unroll 1
  for (int k = 0; k < put_words_per_thread; ++k) {
    position update = first + k * put_threads;
    if (update >= plan.indices.updates.count * plan.row.count) break;
    const Index word = plan.row_words.peel(update);
    const auto offsets = offsets_at<2>(word, plan.row, plan.within_row);
    Index row;
    if (!plan.indices.find(update, word == 0, row)) continue;
    static_cast<Word*>(plan.value_rows.data)[offset_at(update, plan.indices.updates, plan.value_rows) + offsets.at[1]] =
        static_cast<const Word*>(plan.within_row[0].data)[row + offsets.at[0]];
  }
}

}  // namespace hoplite::gpu::detail
