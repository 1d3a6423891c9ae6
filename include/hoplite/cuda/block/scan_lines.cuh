// One block's share of an inclusive scan. The combine has no identity and need not commute.
//
// A tile is staged in shared memory. Each thread totals its part of a column, the block scans those totals, and each
// thread then scans its part on from what precedes it.
#pragma once

#include <cub/block/block_scan.cuh>
#include <hoplite/cuda/block/detail/look_back.cuh>
#include <hoplite/cuda/block/detail/scan_tile.cuh>

namespace hoplite::gpu::detail {

/// No member of a state, with its padding, is larger than this.
__host__ __device__ constexpr int state_member_bytes(int pack_width) {
  return pack_width >= 4 ? 4 : widest_access / pack_width;
}

/// Bounds the shared memory that a block needs besides its tile.
__host__ __device__ constexpr int scan_totals_bytes(int threads, int tensors, int pack_width) {
  return (threads + threads / 32 + 2) * (tensors + 1) * state_member_bytes(pack_width) + 256;
}

/// Fewer where the tensors are so many that a pack of each for every thread would not fit.
__host__ __device__ constexpr int scan_threads(int tensors, int pack_width) {
  int threads = scan_policy::most_threads;
  while (threads > 32 &&
         threads * tensors * widest_access + scan_totals_bytes(threads, tensors, pack_width) > most_shared_bytes) {
    threads /= 2;
  }
  return threads;
}

/// `Across` if a tile has several columns. With one, a thread's rows are neighbours, and it takes them in packs.
template <class Combine, class Types, bool Across, class = cstd::make_integer_sequence<int, Types::size>>
class line_scanner;

template <class Combine, class... T, bool Across, int... I>
class line_scanner<Combine, types<T...>, Across, cstd::integer_sequence<int, I...>> {
  static constexpr int n = sizeof...(T);
  static constexpr int full_width = pack_width(types<T...>{});
  static constexpr int rows_at_once = Across ? 1 : full_width;
  using state = cstd::tuple<compute_t<T>...>;

  /// The total of some rows, from the last start of a line among them.
  struct segment {
    state total;
    bool has_start;
  };

 public:
  static constexpr int threads = scan_threads(n, full_width);

  /// `tensors` has the outputs, then the inputs. An output may be its input.
  __device__ line_scanner(const Combine& combine, const scan_plan& plan, const scan_operand* tensors)
      : combine_(combine), plan_(plan), tensors_(tensors) {
    uint32_t part = threadIdx.x;
    column_ = Across ? plan.width.peel(part) : 0;
    part_ = static_cast<int>(part);
  }

  __device__ void run() {
    uint32_t first = blockIdx.x;
    const auto group = static_cast<uint32_t>(plan_.groups.peel(first));
#pragma unroll 1
    for (uint32_t number = first; number < first + plan_.tiles_per_block; ++number) {
      if (number > first) __syncthreads();
      const scan_tile tile(plan_, tensors_[0], group, number);
      (tile.load<full_width>(tensors_[n + I], plane<I>(), number < plan_.prefetching_tiles), ...);
      await_staged();
      const int to_start = rows_to_start(tile, number);
      // A thread that has whole lines needs nothing from the others.
      const bool alone = plan_.parts.size == 1 && plan_.tiles_per_block == 1 && plan_.posts == nullptr;
      const state before = alone ? state{} : all_before(to_start, group, number);
      if (has_part()) sweep<true>(before, to_start, number);
      __syncthreads();
      (tile.store<full_width>(tensors_[I], plane<I>()), ...);
    }
  }

 private:
  __device__ int parts() const { return static_cast<int>(plan_.parts.size); }
  __device__ int width() const { return Across ? static_cast<int>(plan_.width.size) : 1; }
  __device__ bool has_part() const { return part_ < parts(); }
  __device__ int first_element() const { return part_ * plan_.part_rows * width() + column_; }

  template <int Tensor>
  __device__ auto* plane() const {
    constexpr int bytes_before = ((I < Tensor ? static_cast<int>(sizeof(T)) : 0) + ...);
    using element = cstd::tuple_element_t<Tensor, cstd::tuple<T...>>;
    return reinterpret_cast<element*>(dynamic_shared() + bytes_before * plan_.plane);
  }

  __device__ state join(const state& left, const state& right) const {
    const auto results = as_tuple(combine_(cstd::get<I>(left)..., cstd::get<I>(right)...));
    static_assert(cstd::tuple_size_v<decltype(results)> == n, "the combine must return one value per tensor");
    return state(static_cast<compute_t<T>>(cstd::get<I>(results))...);
  }

  /// From this thread's first row to the next that starts a line. Only a group's first tile has any.
  __device__ int rows_to_start(const scan_tile& tile, uint32_t number) const {
    const int period = static_cast<int>(plan_.period.size);
    if (number > 0) return period - 1;
    auto row = static_cast<uint32_t>(tile.cell_at(first_element()).row - 1 + (most_early_rows + 1) * period);
    return period - 1 - plan_.period.peel(row);
  }

  /// Takes in the rows of one pack, of which those with a bit in `starts` start afresh.
  template <bool Writes>
  __device__ void take(state& sum, int element, uint32_t starts) const {
    cstd::tuple<pack<T, rows_at_once>...> packs(pack<T, rows_at_once>::load(plane<I>() + element)...);
#pragma unroll
    for (int k = 0; k < rows_at_once; ++k) {
      const state next(widen(cstd::get<I>(packs).at[k])...);
      sum = (starts >> k & 1) != 0 ? next : join(sum, next);
      if constexpr (Writes) ((cstd::get<I>(packs).at[k] = narrow<T>(cstd::get<I>(sum))), ...);
    }
    if constexpr (Writes) (cstd::get<I>(packs).store(plane<I>() + element), ...);
  }

  /// Runs down this thread's rows. `Writes` scans them on from `sum`; otherwise this only finds their total.
  template <bool Writes>
  __device__ state sweep(state sum, int to_start, uint32_t number) const {
    const int period = static_cast<int>(plan_.period.size), packs = plan_.part_rows / rows_at_once;
    const int first = first_element(), apart = rows_at_once * width();
    uint32_t wraps = rows_at_once;
    const int advance = plan_.period.peel(wraps);
    // Past a group's first tile no line starts, but a total still has to begin somewhere.
    const int with_starts = number == 0 ? packs : Writes ? 0 : 1;
    uint32_t begins = Writes ? 0 : 1;
#pragma unroll(Across ? 2 : 1)
    for (int k = 0; k < with_starts; ++k, begins = 0) {
      take<Writes>(sum, first + k * apart,
                   begins | (to_start >= rows_at_once ? 0
                             : Across                 ? 1
                                                      : plan_.starts << to_start));
      to_start += to_start < advance ? period - advance : -advance;
    }
#pragma unroll(Across ? 4 : 1)
    for (int k = with_starts; k < packs; ++k) take<Writes>(sum, first + k * apart, 0);
    return sum;
  }

  /// The total of this thread's line before its first row, if it has any rows there.
  __device__ state all_before(int to_start, uint32_t group, uint32_t number) {
    using block_scan = cub::BlockScan<segment, threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename block_scan::TempStorage scan_storage;
    __shared__ cub::Uninitialized<segment[threads]> storage;
    auto& totals = storage.Alias();
    const auto total = [&](int part) -> segment& { return totals[part * width() + column_]; };

    segment mine{has_part() ? sweep<false>(state{}, to_start, number) : state{},
                 part_ == 0 || to_start < plan_.part_rows};
    // The block scans the totals column after column.
    uint32_t slot = threadIdx.x;
    if constexpr (Across) {
      totals[threadIdx.x] = mine;
      __syncthreads();
      if (has_part()) {
        const int part = plan_.parts.peel(slot);
        slot += static_cast<uint32_t>(part * width());
      }
      mine = totals[slot];
    }
    block_scan(scan_storage).InclusiveScan(mine, mine, [this](const segment& left, const segment& right) {
      return right.has_start ? right : segment{join(left.total, right.total), left.has_start};
    });
    totals[slot] = mine;
    __syncthreads();
    const state in_tile = total(max(part_ - 1, 0)).total, whole = total(parts() - 1).total;

    state earlier = carry_;
    if (plan_.posts != nullptr) {
      const auto post_of = [&](uint32_t tile) -> post<state>& {
        return static_cast<post<state>*>(plan_.posts)[(uint64_t{tile} * plan_.groups.size + group) * width() + column_];
      };
      earlier = look_back(
          {number, plan_.radix_bits}, whole, part_, parts(), post_of,
          [&](int part) -> state& { return total(part).total; },
          [this](const state& left, const state& right) { return join(left, right); });
    } else {
      carry_ = number == 0 ? whole : join(carry_, whole);
    }
    return number == 0 ? in_tile : part_ == 0 ? earlier : join(earlier, in_tile);
  }

  const Combine& combine_;
  const scan_plan& plan_;
  const scan_operand* tensors_;
  int column_;
  int part_;
  state carry_{};  // of the tiles that this block has scanned
};

}  // namespace hoplite::gpu::detail
