// Where a scan's tile lies in each tensor, and how it moves to and from shared memory.
//
// A line is what one scan runs over. A tile is a matrix with a line in each column. Lines that are neighbours in memory
// lie side by side, and short ones are also stacked on each other. A long one takes many tiles:
//
//   [N, 4] along 1     [N, 3] along 0     [N, 2, 3] along 1
//   a0                 a0 b0 c0           a0 b0 c0
//   .. a3              a1 b1 c1           a1 b1 c1
//   b0 ..              .. .. ..           d0 e0 f0
//
// A group is the lines that share tiles.
#pragma once

#include <hoplite/cuda/block/detail/staging.cuh>
#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu::detail {

/// A dense tile starts early, at a multiple of this many packs, so that its packs are aligned whatever the length.
inline constexpr int skew_packs = 8;
/// More than the rows by which a tile can start early.
inline constexpr int most_early_rows = skew_packs * widest_access;

/// Strides count elements.
struct scan_operand {
  operand<int64_t> columns;
  operand<int64_t> outer;
  int64_t step;   // from row to row,
  int64_t jump;   // and what is added where the next stacked line starts
  int64_t layer;  // from one line of the stack to the next, unless `columns` covers that
  bool packed;    // whether its packs are dense and aligned
  bool has_dense_strips;
};

struct scan_plan {
  extents<int64_t> columns;
  extents<int64_t> outer;
  int64_t length;

  // More columns than a tile holds are cut into strips. The stack is either those or one more loop over lines.
  int64_t layers;
  int layers_per_group;
  int strip_width;   // 0 unless the layers are strips
  int last_columns;  // of the last layer
  divider<int32_t> unstacked_strips, groups_per_stack, groups;

  // A thread takes `part_rows` rows of one column.
  divider<int32_t> width, parts;
  int part_rows;
  int plane;  // the elements that shared memory holds of each tensor
  int skew_mask;
  divider<int32_t> period;  // the rows from one line's start to the next, or more than a tile has
  uint32_t starts;          // a bit at each multiple of `period`

  uint32_t tiles_per_block;
  void* posts;  // if the tiles of a group go to different blocks
  int radix_bits;
  uint32_t prefetching_tiles;  // Each of a group's first so many asks the L2 cache for the tile that lies
  int64_t prefetch_rows;       // this far ahead.

  __device__ int rows() const { return static_cast<int>(parts.size) * part_rows; }
  __device__ int threads() const { return static_cast<int>(parts.size * width.size); }
};

class scan_tile {
 public:
  struct cell {
    int row, column;
  };

  /// `leader` decides how early the tile starts.
  __device__ scan_tile(const scan_plan& plan, const scan_operand& leader, uint32_t group, uint32_t number)
      : plan_(plan), outer_(group), first_row_(int64_t{number} * plan.rows()) {
    first_column_ = plan.unstacked_strips.peel(outer_) * static_cast<int>(plan.width.size);
    first_layer_ = int64_t{plan.groups_per_stack.peel(outer_)} * plan.layers_per_group;
    skew_ = static_cast<int>(corner(leader)) & plan.skew_mask;
  }

  /// Of an element in shared memory. The row is negative where the tile starts early.
  __device__ cell cell_at(int element) const {
    auto row = static_cast<uint32_t>(element - skew_ + most_early_rows * static_cast<int>(plan_.width.size));
    const int column = plan_.width.peel(row);
    return {static_cast<int>(row) - most_early_rows, column};
  }

  /// Fills `plane`, with zeros where the tensor has no element.
  template <int Width, class T>
  __device__ void load(const scan_operand& tensor, T* plane, bool prefetches) const {
    if (static_cast<int>(threadIdx.x) >= plan_.threads()) return;
    if (Width > 1 && tensor.packed) return load_packs<Width>(tensor, plane, prefetches);
    load_packs<1>(tensor, plane, prefetches);
  }

  template <int Width, class T>
  __device__ void store(const scan_operand& tensor, const T* plane) const {
    if (static_cast<int>(threadIdx.x) >= plan_.threads()) return;
    if (Width > 1 && tensor.packed) return store_packs<Width>(tensor, plane);
    store_elements(tensor, plane);
  }

 private:
  /// One thread's packs of one tensor. They lie whole rows apart, and so in one column.
  template <class T, int Width>
  class own_packs {
   public:
    __device__ own_packs(const scan_tile& tile, const scan_operand& tensor)
        : plan_(tile.plan_),
          tensor_(tensor),
          first_(tile.cell_at(element(0))),
          low_(tile.first_row_ == 0 ? 0 : -most_early_rows) {
      const int64_t layers = min(plan_.layers - tile.first_layer_ - (first_.column >= plan_.last_columns ? 1 : 0),
                                 int64_t{plan_.layers_per_group});
      const auto column =
          static_cast<uint64_t>(tile.first_layer_ * plan_.strip_width + tile.first_column_ + first_.column);
      const int64_t rows = (column < plan_.columns.count ? layers : 0) * plan_.length - tile.first_row_;
      high_ = static_cast<int>(max(min(rows, int64_t{plan_.rows() + most_early_rows}), int64_t{-most_early_rows}));
      top_ = static_cast<T*>(tensor.columns.data) + tile.corner(tensor) +
             offset_at(column, plan_.columns, tensor.columns) + tile.first_row_ * tensor.step;

      const auto part_rows = static_cast<uint32_t>(plan_.part_rows);
      count_ =
          static_cast<int>(part_rows / Width + (threadIdx.x * Width < part_rows % Width * plan_.threads() ? 1 : 0));
      whole_first_ = packs_above(low_);
      whole_end_ = max(packs_above(high_ - rows_on(Width - 1)), whole_first_);
    }

    /// Calls `visit(element in shared memory, address)` for each pack that the tensor has all of.
    template <int Unroll, class Visit>
    __device__ void for_whole(Visit visit) const {
      T* at = address(whole_first_);
      const int64_t stride = int64_t{rows_apart()} * tensor_.step;
      if (tensor_.jump == 0) {
#pragma unroll(Unroll)
        for (int k = whole_first_; k < whole_end_; ++k, at += stride) visit(element(k), at);
        return;
      }
      // Each step passes the starts of `lines` stacked lines, or of one more.
      auto lines = static_cast<uint32_t>(rows_apart()), first_row = static_cast<uint32_t>(row(whole_first_));
      const int period = static_cast<int>(plan_.period.size), further = plan_.period.peel(lines);
      const int64_t shorter = stride + lines * tensor_.jump, longer = shorter + tensor_.jump;
      int in_line = plan_.period.peel(first_row);
#pragma unroll(Unroll / 2)
      for (int k = whole_first_; k < whole_end_; ++k) {
        visit(element(k), at);
        in_line += further;
        at += in_line < period ? shorter : longer;
        if (in_line >= period) in_line -= period;
      }
    }

    /// Calls `clear(element)` for each other pack, and then `visit` for each element of it that the tensor has.
    template <class Clear, class Visit>
    __device__ void for_rest(Clear clear, Visit visit) const {
#pragma unroll 1
      for (int rest = 0; rest < count_ - (whole_end_ - whole_first_); ++rest) {
        const int k = rest < whole_first_ ? rest : rest - whole_first_ + whole_end_;
        clear(element(k));
        if (row(k) >= high_) continue;
#pragma unroll 1
        for (int lane = 0; lane < Width; ++lane) {
          const int at = row(k) + rows_on(lane);
          if (at >= low_ && at < high_) visit(element(k) + lane, address(k) + lane);
        }
      }
    }

    __device__ int column() const { return first_.column; }

   private:
    __device__ int rows_apart() const { return static_cast<int>(plan_.parts.size) * Width; }
    __device__ int row(int k) const { return first_.row + k * rows_apart(); }
    __device__ int element(int k) const { return (static_cast<int>(threadIdx.x) + k * plan_.threads()) * Width; }

    __device__ int rows_on(int lanes) const {
      return Width == 1 ? 0 : static_cast<int>(plan_.width.quotient(static_cast<uint32_t>(first_.column + lanes)));
    }

    /// How many start before row `limit`.
    __device__ int packs_above(int limit) const {
      const auto rows = static_cast<uint32_t>(max(limit - first_.row + rows_apart() - 1, 0));
      return min(static_cast<int>(plan_.parts.quotient(rows / Width)), count_);
    }

    __device__ T* address(int k) const {
      const int64_t layer = plan_.period.quotient(static_cast<uint32_t>(row(k)));
      return top_ + row(k) * tensor_.step + layer * tensor_.jump;
    }

    const scan_plan& plan_;
    const scan_operand& tensor_;
    cell first_;
    int low_, high_;  // the rows that the tensor has
    T* top_;
    int count_, whole_first_, whole_end_;
  };

  __device__ int64_t corner(const scan_operand& tensor) const {
    return offset_at(uint64_t{outer_}, plan_.outer, tensor.outer) + first_layer_ * tensor.layer;
  }

  template <int Width, class T>
  __device__ void load_packs(const scan_operand& tensor, T* plane, bool prefetches) const {
    constexpr int bytes = sizeof(T) * Width;
    constexpr bool is_staged = bytes >= 4 && (Width > 1 || alignof(T) == bytes);
    const int64_t ahead = plan_.prefetch_rows * tensor.step;
    const own_packs<const T, Width> packs(*this, tensor);
    packs.template for_whole<is_staged ? 2 : scan_policy::loads_in_flight>([&](int element, const T* from) {
      if constexpr (is_staged) {
        stage<bytes>(plane + element, from);
        if (prefetches) prefetch(from + ahead);
      } else {
        pack<T, Width>::load(from).store(plane + element);
      }
    });
    packs.for_rest([&](int element) { pack<T, Width>{}.store(plane + element); },
                   [&](int element, const T* from) { plane[element] = *from; });
  }

  template <int Width, class T>
  __device__ void store_packs(const scan_operand& tensor, const T* plane) const {
    const own_packs<T, Width> packs(*this, tensor);
    packs.template for_whole<2>([&](int element, T* to) { pack<T, Width>::load(plane + element).store(to); });
    packs.for_rest([](int) {}, [&](int element, T* to) { *to = plane[element]; });
  }

  /// Two warps that each write part of a sector are slow. So the threads of a strip's row rotate, until each warp
  /// starts where a sector does. Narrow types gain nothing by that.
  template <class T>
  __device__ void store_elements(const scan_operand& tensor, const T* plane) const {
    constexpr int sector = sector_bytes / sizeof(T);
    const bool has_last_strip = first_layer_ + plan_.layers_per_group >= plan_.layers;
    const int columns = !has_last_strip ? plan_.strip_width : plan_.layers_per_group == 1 ? plan_.last_columns : 0;
    const int mask = sizeof(T) >= 4 && tensor.has_dense_strips && columns >= sector ? sector - 1 : 0;
    const own_packs<T, 1> packs(*this, tensor);
    packs.template for_whole<4>([&](int element, T* to) {
      const int back = (static_cast<int>(reinterpret_cast<uint64_t>(to) / sizeof(T)) - packs.column()) & mask;
      const int move = back > packs.column() ? columns - back : -back;
      to[move] = plane[element + move];
    });
  }

  const scan_plan& plan_;
  uint32_t outer_;
  int64_t first_row_;
  int64_t first_layer_;
  int first_column_;  // of a strip that is no layer
  int skew_;
};

}  // namespace hoplite::gpu::detail
