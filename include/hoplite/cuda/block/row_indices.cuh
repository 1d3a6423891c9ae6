// Reads the index tensors of an index_put, and reports indices that are out of range.
#pragma once

#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu {

/// Lives in device memory, zeroed by the caller. It may be shared by many calls and read once at the end.
struct index_fault {
  unsigned long long count;  ///< Updates that were skipped.
  long long index;           ///< The offending index of one of them,
  long long dimension;       ///< and the dimension that it is out of range for.
};

namespace detail {

template <class Index>
struct row_lookup {
  position_t<Index> update;
  bool found;  // starts as whether the update exists
  bool reports;
  Index row = 0;
};

template <class Index>
struct row_indices {
  static constexpr int max_dimensions = max_loops - 1;
  extents<Index> updates;
  int dimensions;
  operand<Index> tensors[max_dimensions];
  bool is_64_bit[max_dimensions];
  int64_t sizes[max_dimensions];
  Index weights[max_dimensions];
  index_fault* fault;

  /// Sets each `row` to the weighted sum of its update's indices, or clears `found`. Their loads overlap.
  template <int N>
  __device__ void find(row_lookup<Index> (&lookups)[N]) const {
#pragma unroll 1
    for (int d = 0; d < dimensions; ++d) {
      int64_t indices[N] = {};
#pragma unroll
      for (int k = 0; k < N; ++k) {
        if (!lookups[k].found) continue;
        const Index at = offset_at(lookups[k].update, updates, tensors[d]);
        indices[k] = is_64_bit[d] ? static_cast<const int64_t*>(tensors[d].data)[at]
                                  : static_cast<const int32_t*>(tensors[d].data)[at];
      }
#pragma unroll
      for (int k = 0; k < N; ++k) {
        const int64_t index = indices[k];
        if (index >= -sizes[d] && index < sizes[d]) {
          lookups[k].row += static_cast<Index>(index < 0 ? index + sizes[d] : index) * weights[d];
        } else if (cstd::exchange(lookups[k].found, false) && lookups[k].reports &&
                   atomicAdd(&fault->count, 1ULL) == 0) {
          fault->index = index;
          fault->dimension = d;
        }
      }
    }
  }
};

}  // namespace detail
}  // namespace hoplite::gpu
