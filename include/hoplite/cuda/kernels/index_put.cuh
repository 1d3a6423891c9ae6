// Writes, or reads, rows at computed positions.
#pragma once

#include <hoplite/cuda/block/detail/shifted_rows.cuh>
#include <hoplite/cuda/block/row_indices.cuh>

namespace hoplite::gpu::detail {

template <class Index>
struct put_plan {
  row_indices<Index> indices;  // weighted by the target's strides
  operand<Index> value_rows;   // over `indices.updates`
  extents<Index> row;
  operand<Index> within_row[2];  // target, values
  divider<Index> row_lanes;      // the row's words, or more
};

/// If it `Gets`, the values are written, and the target is only read.
template <class Word, class Index, bool Gets>
__global__ void __launch_bounds__(put_policy::threads) index_put_kernel(const __grid_constant__ put_plan<Index> plan) {
  using position = position_t<Index>;
  constexpr int count = put_policy::words_per_thread;
  const position first = position{blockIdx.x} * put_policy::threads * count + threadIdx.x;
  auto* const target = static_cast<Word*>(plan.within_row[0].data);
  auto* const values = static_cast<Word*>(plan.value_rows.data);
  row_lookup<Index> lookups[count];
  Index in_values[count];
  Word held[count];
  // Every value is on its way before the first index is awaited.
#pragma unroll
  for (int k = 0; k < count; ++k) {
    position update = first + k * put_policy::threads;
    Index word = plan.row_lanes.peel(update);
    const bool exists = update < plan.indices.updates.count && static_cast<position>(word) < plan.row.count;
    // A load that is always made is faster than one under a condition.
    update = min(update, plan.indices.updates.count - 1);
    if (!exists) word = 0;
    const auto offsets = offsets_at<2>(word, plan.row, plan.within_row);
    lookups[k] = {update, exists, word == 0, offsets.at[0]};
    in_values[k] = offset_at(update, plan.indices.updates, plan.value_rows) + offsets.at[1];
    if constexpr (!Gets) held[k] = load_kept(values + in_values[k]);
  }
  plan.indices.find(lookups);
#pragma unroll
  for (int k = 0; k < count; ++k) {
    if (Gets && lookups[k].found) held[k] = target[lookups[k].row];
  }
#pragma unroll
  for (int k = 0; k < count; ++k) {
    if (lookups[k].found) (Gets ? values[in_values[k]] : target[lookups[k].row]) = held[k];
  }
}

/// The same for dense rows that are not aligned to 16 bytes.
template <class Index, bool Gets>
__global__ void __launch_bounds__(put_policy::threads)
    index_put_shifted_kernel(const __grid_constant__ put_plan<Index> plan,
                             const __grid_constant__ shifted_rows<Index> rows) {
  using position = position_t<Index>;
  constexpr int count = copy_policy::slots_per_thread;
  row_lookup<Index> lookups[count];
  Index numbers[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    position update = (position{blockIdx.x} * count + k) * put_policy::threads + threadIdx.x;
    const bool exists = update < plan.indices.updates.count * rows.slots.size;
    numbers[k] = rows.slots.peel(update);
    lookups[k] = {update, exists, numbers[k] == 0};
  }
  plan.indices.find(lookups);
  row_slot slots[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    if (!lookups[k].found) continue;
    char* target = static_cast<char*>(plan.within_row[0].data) + int64_t{lookups[k].row} * rows.word_bytes;
    char* values = static_cast<char*>(plan.value_rows.data) +
                   int64_t{offset_at(lookups[k].update, plan.indices.updates, plan.value_rows)} * rows.word_bytes;
    slots[k].load(rows, Gets ? values : target, Gets ? target : values, numbers[k]);
  }
#pragma unroll
  for (const row_slot& slot : slots) slot.store();
}

}  // namespace hoplite::gpu::detail
