// One block's share of a copy whose two sides lie in different orders.
//
// A tile is a box in the loop nest. On each side it is a set of runs, a run being one stretch of memory. The source's
// runs are staged in shared memory at their own alignment, so that every load takes 16 aligned bytes. Each thread then
// gathers the words of 16 aligned bytes of a target run.
#pragma once

#include <hoplite/cuda/block/detail/staging.cuh>
#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu::detail {

/// A target run spans at most this many loops.
inline constexpr int max_run_loops = 3;

/// Exact while the dividend times `size` is below 2^31, as it is within a tile.
struct tile_divider {
  int size;
  uint32_t magic;

  __device__ int quotient(int n) const { return static_cast<int>(__umulhi(2 * static_cast<uint32_t>(n), magic)); }

  /// Returns `n % size` and leaves `n / size` in `n`.
  __device__ int peel(int& n) const {
    const int whole = n;
    n = quotient(whole);
    return whole - n * size;
  }
};

/// The loops from one of a tile's runs to the next. Offsets are in bytes.
struct run_loops {
  struct offsets {
    int64_t global;
    int shared;
  };
  int outermost;
  tile_divider sizes[max_loops];
  offsets strides[max_loops];

  __device__ offsets locate(int run) const {
    if (outermost == 0) return {run * strides[0].global, run * strides[0].shared};
    const int first = sizes[0].peel(run);
    offsets sum{first * strides[0].global, first * strides[0].shared};
    if (outermost == 1) return {sum.global + run * strides[1].global, sum.shared + run * strides[1].shared};
#pragma unroll 1
    for (int loop = 1; loop <= outermost; ++loop) {
      const int digit = sizes[loop].peel(run);
      sum = {sum.global + digit * strides[loop].global, sum.shared + digit * strides[loop].shared};
    }
    return sum;
  }
};

struct permute_plan {
  /// A loop that is cut into tiles. The last box moves back until it fits, so all boxes have one shape.
  struct axis {
    divider<int32_t> tiles;
    int pitch;
    int halo;            // positions before its own that a box holds too
    int words_per_step;  // of the target's run, if that ends in this loop; else 0
    int64_t last_start;
    int64_t target_stride, source_stride;
  };
  int rank;
  axis axes[max_loops];

  struct {
    const char* data;
    byte_span span;
    run_loops runs;
    int run_bytes;
    tile_divider loads_per_run;
    int loads;
  } source;

  struct {
    char* data;
    run_loops runs;
    int64_t step;   // bytes from one word of a run to the next
    int box_words;  // of a run,
    int own_words;  // and how many of them this tile stores
    int moves_to;   // A tile's borders move back to a multiple of this many bytes, into its halo.
    int aligns_to;  // Slots count from a multiple of this many bytes.
    tile_divider lanes, run_count;
    int slots;
    int edge_words;  // two slots' worth for each run, or none if runs are whole slots
  } target;

  /// Word `j` of a target run is staged at `origin + j * step + sum(j / carries[i].size * jumps[i])`.
  struct {
    int origin, step;
    tile_divider carries[max_run_loops - 1];
    int jumps[max_run_loops - 1];
    int swizzle_shift, swizzle_mask;
  } staged;
};

/// A slot is `Width` words, and a target run spans up to `Loops` loops.
template <class Word, int Width, int Loops>
class permute_tile {
  static constexpr int word_bytes = sizeof(Word);

 public:
  __device__ permute_tile(const permute_plan& plan, uint32_t tile)
      : plan_(plan), target_(plan.target.data), source_(plan.source.data) {
#pragma unroll 1
    for (int i = 0; i < plan.rank; ++i) {
      const permute_plan::axis& axis = plan.axes[i];
      const int64_t own = int64_t{axis.tiles.peel(tile)} * axis.pitch;
      const int64_t start = min(max(own - axis.halo, int64_t{0}), axis.last_start);
      target_ += start * axis.target_stride;
      source_ += start * axis.source_stride;
      own_first_ += static_cast<int>(own - start) * axis.words_per_step;
    }
    skew_ = past_multiple(source_, widest_access);
  }

  __device__ void load(int number) const {
    const auto& source = plan_.source;
    const int along = source.loads_per_run.peel(number) * widest_access;
    const auto run = source.runs.locate(number);
    const int at = along - ((skew_ + run.shared) & (widest_access - 1));
    if (at >= source.run_bytes) return;
    const char* from = source_ + run.global + at;
    char* to = staged(skew_ + run.shared + at);
    if (source.span.holds(from, widest_access)) return stage<widest_access>(to, from);
#pragma unroll 1
    for (int i = 0; i < widest_access; i += word_bytes) {
      if (source.span.holds(from + i, word_bytes))
        *reinterpret_cast<Word*>(to + i) = *reinterpret_cast<const Word*>(from + i);
    }
  }

  /// A few lanes lie along one run, and the next few on the run that is its neighbour in the source.
  __device__ void store_slot(int number) const {
    const auto& target = plan_.target;
    const int lane = target.lanes.peel(number);
    const own_run run = run_at(target.run_count.peel(number));
    const int at = run.back_from(own_first_, target.aligns_to) + (number * target.lanes.size + lane) * Width;
    if (at < run.first || at + Width > run.end) return;
    pack<Word, Width> words;
#pragma unroll
    for (int k = 0; k < Width; ++k) words.at[k] = gather(run.staged, at + k);
    words.store(run.data + at * (Width == 1 ? target.step : word_bytes));
  }

  /// With a halo, only the first and the last tiles of a run have partial slots.
  __device__ int edge_words() const {
    const bool is_inner = own_first_ > 0 && own_first_ + plan_.target.own_words <= plan_.target.box_words;
    return Width == 1 || is_inner ? 0 : plan_.target.edge_words;
  }

  /// Neighbouring lanes store a partial slot together, since memory takes as long for each store to part of a sector.
  __device__ void store_edge_word(int number) const {
    const own_run run = run_at(number / (2 * Width));
    const bool is_head = (number & Width) == 0;
    const int slot = run.back_from(is_head ? run.first : run.end, widest_access), at = slot + (number & (Width - 1));
    if (at >= run.first && at < run.end && !(is_head && slot == run.first))
      reinterpret_cast<Word*>(run.data)[at] = gather(run.staged, at);
  }

 private:
  /// This tile stores words `[first, end)` of the box's run.
  struct own_run {
    char* data;
    int staged;
    int first, end;

    /// The nearest word up to `word` whose address is a multiple of `bytes`.
    __device__ int back_from(int word, int bytes) const {
      return word -
             static_cast<int>(static_cast<uint32_t>(past_multiple(data + word * word_bytes, bytes)) / word_bytes);
    }
  };

  __device__ own_run run_at(int number) const {
    const auto offsets = plan_.target.runs.locate(number);
    own_run run{target_ + offsets.global, plan_.staged.origin + skew_ + offsets.shared, 0, 0};
    const int border = run.back_from(own_first_, plan_.target.moves_to);
    run.first = max(border, 0);
    run.end = min(border + plan_.target.own_words, plan_.target.box_words);
    return run;
  }

  /// Spreads the lanes of a gather over the banks, by permuting the 16-byte pieces of each 128 bytes.
  __device__ char* staged(int offset) const {
    return dynamic_shared() + (offset ^ ((offset >> plan_.staged.swizzle_shift) & plan_.staged.swizzle_mask));
  }

  __device__ Word gather(int origin, int j) const {
    int offset = origin + j * plan_.staged.step;
#pragma unroll
    for (int i = 0; i < Loops - 1; ++i) offset += plan_.staged.carries[i].quotient(j) * plan_.staged.jumps[i];
    return *reinterpret_cast<const Word*>(staged(offset));
  }

  const permute_plan& plan_;
  char* target_;
  const char* source_;
  int own_first_ = 0;
  int skew_;
};

}  // namespace hoplite::gpu::detail
