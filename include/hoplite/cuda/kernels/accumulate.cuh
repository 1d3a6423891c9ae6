// Adds rows at computed positions, in an order that depends on the indices alone.
//
// A stable sort by row makes each row's updates one run. The sorted list is cut into chunks. A short run is summed
// by the chunk where it starts. A run that spans a whole chunk is summed in pieces, which a last kernel joins, so a
// row that gets most updates still uses the whole device.
#pragma once

#include <hoplite/cuda/block/row_indices.cuh>

namespace hoplite::gpu::detail {

inline constexpr int64_t chunk_updates = accumulate_policy::chunk_updates;

struct accumulate_plan {
  extents<int64_t> target_rows;
  operand<int64_t> target;  // over `target_rows`
  extents<int64_t> updates;
  operand<int64_t> values;  // over `updates`
  extents<int64_t> row;
  operand<int64_t> within_row[2];  // target, values
  divider<int64_t> row_packs;
  const uint64_t* rows;   // sorted; `target_rows.count` marks an update that is out of range
  const uint32_t* order;  // the update at each sorted position
  void* pieces;           // one row of partial sums per chunk
  uint32_t* long_runs;    // their number, then each one's first piece
};

template <class Indices>
__global__ void find_rows_kernel(const __grid_constant__ Indices indices, uint64_t no_row, uint64_t* rows,
                                 uint32_t* order, uint32_t* long_runs) {
  const uint64_t update = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (update == 0) long_runs[0] = 0;
  if (update >= indices.updates.count) return;
  row_lookup<int64_t> lookup[] = {{update, true, true}};
  indices.find(lookup);
  rows[update] = lookup[0].found ? static_cast<uint64_t>(lookup[0].row) : no_row;
  order[update] = static_cast<uint32_t>(update);
}

template <class T, int Width>
struct alignas(sizeof(compute_t<T>) * Width) partial_sum {
  compute_t<T> at[Width];

  /// Negative zero, which unlike zero leaves the sign of every sum alone.
  __device__ static partial_sum empty() {
    partial_sum sum;
    for (auto& lane : sum.at) lane = static_cast<compute_t<T>>(-0.0f);
    return sum;
  }
  template <class Lanes>
  __device__ void add(const Lanes& other) {
#pragma unroll
    for (int i = 0; i < Width; ++i) at[i] = static_cast<compute_t<T>>(at[i] + widen(other.at[i]));
  }
  __device__ void store_sum_with(pack<T, Width> old, void* to) const {
#pragma unroll
    for (int i = 0; i < Width; ++i) old.at[i] = narrow<T>(widen(old.at[i]) + at[i]);
    old.store(to);
  }
};

/// The first sorted position that `chunk` sums. What lies before it belongs to a run from the previous chunk.
__device__ inline int64_t first_owned(const uint64_t* rows, int64_t count, int64_t chunk) {
  int64_t at = chunk * chunk_updates;
  if (at >= count) return count;
  if (at == 0 || rows[at - chunk_updates] == rows[at]) return at;
  const uint64_t previous = rows[at - 1];
  const int64_t limit = at + chunk_updates < count ? at + chunk_updates : count;
  while (at < limit && rows[at] == previous) ++at;
  return at;
}

/// A thread sums one column of packs over one chunk.
template <class T, int Width>
__global__ void __launch_bounds__(accumulate_policy::threads, 4)
    sum_runs_kernel(const __grid_constant__ accumulate_plan plan) {
  using lanes = pack<T, Width>;
  using sum_type = partial_sum<T, Width>;
  constexpr int batch = 2;
  constexpr uint64_t nothing = ~uint64_t{0};
  uint64_t chunk = uint64_t{blockIdx.x} * accumulate_policy::threads + threadIdx.x;
  const auto column = static_cast<uint64_t>(plan.row_packs.peel(chunk));
  const auto count = static_cast<int64_t>(plan.updates.count);
  const int64_t begin = first_owned(plan.rows, count, static_cast<int64_t>(chunk));
  const int64_t end = first_owned(plan.rows, count, static_cast<int64_t>(chunk) + 1);
  if (begin == end) return;
  const uint64_t row_before = begin > 0 ? plan.rows[begin - 1] : nothing;
  const uint64_t row_after = end < count ? plan.rows[end] : nothing;
  const auto in_row = offsets_at<2>(column, plan.row, plan.within_row);
  lanes* const target = static_cast<lanes*>(plan.target.data) + in_row.at[0];
  const lanes* const values = static_cast<const lanes*>(plan.values.data) + in_row.at[1];

  auto sum = sum_type::empty();
  for (int64_t first = begin; first < end; first += batch) {
    uint64_t rows[batch + 1];
    uint32_t updates[batch];
#pragma unroll
    for (int k = 0; k <= batch; ++k) {
      rows[k] = first + k < end ? plan.rows[first + k] : nothing;
      if (k < batch) updates[k] = first + k < end ? plan.order[first + k] : 0;
    }
    const auto is_piece = [&](uint64_t row) { return row == row_before || row == row_after; };
    lanes added[batch], old[batch];
    int64_t row_offset[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (rows[k] >= plan.target_rows.count) break;
      added[k] = lanes::load(values + offset_at<int64_t>(updates[k], plan.updates, plan.values));
      if (rows[k] == rows[k + 1] || is_piece(rows[k])) continue;
      row_offset[k] = offset_at(rows[k], plan.target_rows, plan.target);
      old[k] = lanes::load(target + row_offset[k]);
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (rows[k] >= plan.target_rows.count) break;
      sum.add(added[k]);
      if (rows[k] == rows[k + 1]) continue;
      if (is_piece(rows[k])) {
        // A piece is filed under the chunk where it ends, so those of one run are neighbours.
        const auto piece = static_cast<uint32_t>((first + k) / chunk_updates);
        static_cast<sum_type*>(plan.pieces)[piece * plan.row.count + column] = sum;
        if (column == 0 && rows[k] != row_before) plan.long_runs[1 + atomicAdd(plan.long_runs, 1U)] = piece;
      } else {
        sum.store_sum_with(old[k], target + row_offset[k]);
      }
      sum = sum_type::empty();
    }
  }
}

/// A block joins `blockDim.x` columns of a long run, with its pieces dealt out over `blockDim.y`, a power of two.
template <class T, int Width>
__global__ void __launch_bounds__(accumulate_policy::join_threads)
    join_pieces_kernel(const __grid_constant__ accumulate_plan plan) {
  using sum_type = partial_sum<T, Width>;
  __shared__ sum_type sums[accumulate_policy::join_threads];
  const uint32_t me = threadIdx.y * blockDim.x + threadIdx.x;
  const uint64_t strips = (plan.row.count + blockDim.x - 1) / blockDim.x;
  for (uint64_t job = blockIdx.x; job < plan.long_runs[0] * strips; job += gridDim.x) {
    const uint64_t first = plan.long_runs[1 + job / strips];
    const uint64_t column = job % strips * blockDim.x + threadIdx.x;
    const uint64_t row = plan.rows[first * chunk_updates];
    uint64_t last = first;
    for (uint64_t past = (plan.updates.count + chunk_updates - 1) / chunk_updates; past - last > 1;) {
      const uint64_t middle = (last + past) / 2;
      (plan.rows[middle * chunk_updates] == row ? last : past) = middle;
    }

    auto sum = sum_type::empty();
    if (column < plan.row.count) {
#pragma unroll 4
      for (uint64_t piece = first + threadIdx.y; piece <= last; piece += blockDim.y) {
        sum.add(sum_type(static_cast<const sum_type*>(plan.pieces)[piece * plan.row.count + column]));
      }
    }
    for (uint32_t half = blockDim.y / 2; half > 0; half /= 2) {
      sums[me] = sum;
      __syncthreads();
      if (threadIdx.y < half) sum.add(sums[me + half * blockDim.x]);
      __syncthreads();
    }
    if (threadIdx.y == 0 && column < plan.row.count) {
      auto* to = static_cast<pack<T, Width>*>(plan.target.data) + offset_at(row, plan.target_rows, plan.target) +
                 offset_at(column, plan.row, plan.within_row[0]);
      sum.store_sum_with(pack<T, Width>::load(to), to);
    }
  }
}

}  // namespace hoplite::gpu::detail
