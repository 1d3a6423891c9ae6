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
struct row_indices {
  static constexpr int max_dimensions = max_loops - 1;
  extents<Index> updates;
  int dimensions;
  operand<Index> tensors[max_dimensions];
  bool is_64_bit[max_dimensions];
  int64_t sizes[max_dimensions];
  Index weights[max_dimensions];
  index_fault* fault;

  /// Sets `row` to the weighted sum of an update's indices, or returns false.
  __device__ bool find(position_t<Index> update, bool reports, Index& row) const {
    row = 0;
#pragma unroll 1
    for (int d = 0; d < dimensions; ++d) {
      const Index at = offset_at(update, updates, tensors[d]);
      const int64_t index = is_64_bit[d] ? static_cast<const int64_t*>(tensors[d].data)[at]
                                         : static_cast<const int32_t*>(tensors[d].data)[at];
      if (index < -sizes[d] || index >= sizes[d]) {
        if (reports && atomicAdd(&fault->count, 1ULL) == 0) {
          fault->index = index;
          fault->dimension = d;
        }
        return false;
      }
      row += static_cast<Index>(index < 0 ? index + sizes[d] : index) * weights[d];
    }
    return true;
  }
};

}  // namespace detail
}  // namespace hoplite::gpu
