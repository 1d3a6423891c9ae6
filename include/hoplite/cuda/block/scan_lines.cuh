// One block's share of an inclusive scan. The combine has no identity and need not commute.
#pragma once

#include <cub/block/block_scan.cuh>
#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu::detail {

inline constexpr int scan_threads = 256;
inline constexpr int scan_warps = scan_threads / 32;

/// Steps that a thread takes at a time when its neighbours work on other lines.
__host__ __device__ constexpr int steps_per_thread(int tensors) { return tensors == 1 ? 16 : tensors == 2 ? 8 : 4; }

/// A line is what one scan runs over. When there are too few to fill the device, each is cut into segments
/// (`blockIdx.y`): a first launch finds the total of each, and a second scans on from the totals before it.
template <class Index>
struct scan_plan {
  extents<Index> lines;
  Index length;
  Index segment_length;  // whole tiles
  bool finds_totals;
  void* totals;
};

/// Loop `max_loops - 1` of each operand holds its stride along the scan.
inline constexpr int scan_loop = max_loops - 1;

template <class Combine, class Types, class Index, class = cstd::make_integer_sequence<int, Types::size>>
class line_scanner;

template <class Combine, class... T, class Index, int... I>
class line_scanner<Combine, types<T...>, Index, cstd::integer_sequence<int, I...>> {
  static constexpr int n = sizeof...(T);
  using state = cstd::tuple<compute_t<T>...>;
  using position = position_t<Index>;

 public:
  static constexpr int full_width = pack_width(types<T...>{});

  /// `tensors` has the outputs, then the inputs. An output may be its input.
  __device__ line_scanner(const Combine& combine, const scan_plan<Index>& plan, const operand<Index>* tensors,
                          position line)
      : combine_(combine),
        plan_(plan),
        tensors_(tensors),
        line_(line),
        start_(offsets_at<2 * n>(line, plan.lines, tensors)),
        begin_(position{blockIdx.y} * plan.segment_length),
        end_(min(begin_ + plan.segment_length, static_cast<position>(plan.length))) {
    if (plan.finds_totals || blockIdx.y == 0) return;
    carry_ = total(0);
    for (uint32_t segment = 1; segment < blockIdx.y; ++segment) carry_ = join(carry_, total(segment));
    has_carry_ = true;
  }

  /// The whole block scans one line, each thread taking `full_width` neighbouring steps.
  template <bool Packed>
  __device__ void scan_along() {
    constexpr int width = full_width;
    using block_scan = cub::BlockScan<state, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename block_scan::TempStorage shared;
    const auto join_states = [this](const state& left, const state& right) { return join(left, right); };

    position mine = begin_ + threadIdx.x * width;
    auto next = load_steps<width, Packed>(mine);
    for (position tile = begin_; tile < end_; tile += scan_threads * width, mine += scan_threads * width) {
      auto steps = next;
      next = load_steps<width, Packed>(mine + scan_threads * width);
      scan_own(steps);
      state before, whole;
      block_scan(shared).ExclusiveScan(steps.at[width - 1], before, join_states, whole);
      __syncthreads();
      finish<Packed>(steps, mine, threadIdx.x > 0, before, whole);
    }
    if (plan_.finds_totals && threadIdx.x == 0) total(blockIdx.y) = carry_;
  }

  /// Each lane has its own line, and the warps take turns along it. A lane past the last line only keeps step.
  __device__ void scan_across(bool has_line) {
    constexpr int count = steps_per_thread(n);
    __shared__ cub::Uninitialized<state[scan_warps][32]> shared;
    auto& warp_totals = shared.Alias();
    const uint32_t warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const position block_end = end_;
    if (!has_line) end_ = 0;

    position mine = begin_ + warp * count;
    auto next = load_steps<count, false>(mine);
    for (position tile = begin_; tile < block_end; tile += scan_warps * count, mine += scan_warps * count) {
      auto steps = next;
      next = load_steps<count, false>(mine + scan_warps * count);
      scan_own(steps);
      warp_totals[warp][lane] = steps.at[count - 1];
      __syncthreads();
      state whole = warp_totals[0][lane], before = whole;
#pragma unroll
      for (uint32_t other = 1; other < scan_warps; ++other) {
        if (other == warp) before = whole;
        whole = join(whole, warp_totals[other][lane]);
      }
      __syncthreads();
      finish<false>(steps, mine, warp > 0, before, whole);
    }
    if (plan_.finds_totals && warp == 0 && has_line) total(blockIdx.y) = carry_;
  }

 private:
  __device__ state join(const state& left, const state& right) const {
    const auto results = as_tuple(combine_(cstd::get<I>(left)..., cstd::get<I>(right)...));
    static_assert(cstd::tuple_size_v<decltype(results)> == n, "the combine must return one value per tensor");
    return state(static_cast<compute_t<T>>(cstd::get<I>(results))...);
  }

  __device__ state& total(uint32_t segment) const {
    return static_cast<state*>(plan_.totals)[segment * plan_.lines.count + line_];
  }

  template <class Element>
  __device__ Element* address(int tensor, position step) const {
    return static_cast<Element*>(tensors_[tensor].data) +
           (start_.at[tensor] + static_cast<Index>(step) * tensors_[tensor].strides[scan_loop]);
  }

  /// Steps past the end are zero. They come last, so no stored result depends on them.
  template <int Count, bool Packed>
  __device__ array_of<state, Count> load_steps(position first) const {
    array_of<state, Count> steps{};
    if constexpr (Packed) {
      if (first >= end_) return steps;
      const cstd::tuple<pack<T, Count>...> packs(pack<T, Count>::load(address<T>(n + I, first))...);
#pragma unroll
      for (int k = 0; k < Count; ++k) steps.at[k] = state(widen(cstd::get<I>(packs).at[k])...);
    } else {
#pragma unroll
      for (int k = 0; k < Count; ++k) {
        if (first + k < end_) steps.at[k] = state(widen(*address<T>(n + I, first + k))...);
      }
    }
    return steps;
  }

  template <int Count>
  __device__ void scan_own(array_of<state, Count>& steps) const {
#pragma unroll
    for (int k = 1; k < Count; ++k) steps.at[k] = join(steps.at[k - 1], steps.at[k]);
  }

  /// Puts all that precedes this thread's steps in front of them, stores them, and moves the carry past the tile.
  template <bool Packed, int Count>
  __device__ void finish(array_of<state, Count>& steps, position first, bool has_before, state before,
                         const state& whole) {
    if (has_carry_) before = has_before ? join(carry_, before) : carry_;
    if (has_carry_ || has_before) {
#pragma unroll
      for (int k = 0; k < Count; ++k) steps.at[k] = join(before, steps.at[k]);
    }
    carry_ = has_carry_ ? join(carry_, whole) : whole;
    has_carry_ = true;
    if (plan_.finds_totals || first >= end_) return;

    cstd::tuple<pack<T, Packed ? Count : 1>...> packs;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      ((cstd::get<I>(packs).at[Packed ? k : 0] = narrow<T>(cstd::get<I>(steps.at[k]))), ...);
      if (Packed ? k == Count - 1 : first + k < end_)
        (cstd::get<I>(packs).store(address<T>(I, Packed ? first : first + k)), ...);
    }
  }

  const Combine& combine_;
  const scan_plan<Index>& plan_;
  const operand<Index>* tensors_;
  position line_;
  array_of<Index, 2 * n> start_;
  position begin_;
  position end_;
  state carry_{};
  bool has_carry_ = false;
};

}  // namespace hoplite::gpu::detail
