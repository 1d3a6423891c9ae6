// Chooses the tile of a permuting copy, and lays it out in shared memory. See block/detail/permute_tile.cuh.
#pragma once

#include <hoplite/cuda/block/detail/permute_tile.cuh>
#include <hoplite/cuda/launch/detail/loop_nest.cuh>
#include <numeric>
#include <optional>

namespace hoplite::gpu::detail {

inline tile_divider divide_in_tile(int64_t size) {
  return {static_cast<int>(size), static_cast<uint32_t>((int64_t{1} << 31) / size + 1)};
}

/// Takes a nest of a target and a source, in words, sorted, and with no negative stride in the target.
class permute_tiling {
 public:
  permute_tiling(const loop_nest& nest, const copy_policy& policy)
      : nest_(nest), policy_(policy), word_(nest.tensors[0].unit), dense_(target(0) == word_) {
    std::iota(by_source_.begin(), by_source_.end(), std::size_t{0});
    std::sort(by_source_.begin(), by_source_.begin() + nest.rank,
              [&](std::size_t a, std::size_t b) { return std::pair(source(a), a) < std::pair(source(b), b); });
    while (dense_ && joinable_ < std::min<std::size_t>(nest.rank, max_run_loops) &&
           target(joinable_) == target(joinable_ - 1) * nest.sizes[joinable_ - 1]) {
      ++joinable_;
    }
    grow();
  }

  /// Otherwise most slots would be partial, or most staged bytes unused, and a plain map is as good.
  bool pays() const {
    const bool long_runs =
        dense_ ? tile_.run_words * word_ >= sector_bytes : tile_.run_words >= 16 && source(0) > sector_bytes;
    return long_runs && tile_.staged_bytes <= policy_.most_staged_per_moved * tile_.words * word_;
  }

  /// Whether the source has a loop that is nearer in memory than the target's innermost.
  bool transposes() const {
    return std::any_of(by_source_.begin(), by_source_.begin() + nest_.rank,
                       [&](std::size_t loop) { return source(loop) != 0 && source(loop) < source(0); });
  }

  bool packs() const { return dense_; }
  std::size_t run_loops() const { return tile_.cut + 1; }
  /// The swizzle stays within 128 bytes.
  std::size_t shared_bytes() const {
    return static_cast<std::size_t>(round_up(tile_.staged_bytes + widest_access, 128));
  }

  int64_t blocks() const {
    int64_t product = 1;
    for (std::size_t loop = 0; loop < nest_.rank; ++loop) product *= tile_.counts[loop];
    return product;
  }

  permute_plan plan() const {
    permute_plan result{};
    plan_axes(result);
    plan_loads(result);
    plan_stores(result);
    plan_gather(result);
    return result;
  }

 private:
  using per_loop = std::array<int64_t, max_loops>;

  struct tile {
    per_loop pitch{}, counts{}, box{};
    per_loop staged_strides{};
    std::size_t cut = 0;           // the outermost loop of a target run
    std::size_t source_loops = 0;  // how many of `by_source_` a source run spans
    int64_t halo = 0;
    int64_t words = 1, run_words = 1, source_run_bytes = 0, staged_bytes = 0;
    int64_t source_slack = 0;  // the most that a source run starts past a multiple of 16
  };

  int64_t target(std::size_t loop) const { return nest_.tensors[0].strides[loop]; }
  int64_t source(std::size_t loop) const { return std::abs(nest_.tensors[1].strides[loop]); }
  bool is_whole(const tile& t, std::size_t loop) const { return t.counts[loop] == 1; }
  bool extends_source_run(const tile& t, std::size_t loop) const {
    return source(loop) < t.source_run_bytes + sector_bytes;
  }

  /// The largest power of two, up to a sector, that divides the address of every target run if it has no halo.
  int64_t run_alignment() const {
    int64_t bits = sector_bytes | reinterpret_cast<int64_t>(nest_.tensors[0].data);
    if (!is_whole(tile_, tile_.cut)) bits |= tile_.run_words * word_;
    for (std::size_t loop = tile_.cut + 1; loop < nest_.rank; ++loop) bits |= target(loop);
    return bits & -bits;
  }

  /// Whether a run may start or end inside a slot.
  bool has_edges() const {
    return dense_ && (run_alignment() | nest_.sizes[tile_.cut] * target(tile_.cut)) % widest_access != 0;
  }

  /// Smaller tiles are faster if none of their work is waste. Bytes take too many instructions for that.
  bool is_large_enough() const {
    const int64_t bytes = tile_.words * word_;
    return word_ > 1 && run_alignment() == sector_bytes && bytes >= policy_.enough_tile_bytes &&
           8 * tile_.staged_bytes <= 9 * bytes &&
           std::min(tile_.run_words * word_, tile_.source_run_bytes) >= policy_.enough_run_bytes;
  }

  /// Doubles the tile along the side whose runs are shorter, until it is full.
  void grow() {
    const int64_t budget = std::clamp<int64_t>(nest_.count() * word_ / policy_.fewest_blocks,
                                               policy_.smallest_tile_bytes, policy_.tile_bytes);
    per_loop wanted;
    wanted.fill(1);
    tile_ = shaped(wanted);
    const auto doubled = [&](std::size_t loop) {
      if (loop == nest_.rank) return false;
      per_loop more = wanted;
      more[loop] *= 2;
      const tile larger = shaped(more);
      if (std::max(larger.staged_bytes, larger.words * word_) > budget) return false;
      wanted = more;
      tile_ = larger;
      return true;
    };
    for (bool grew = true; grew && !is_large_enough();) {
      std::size_t next = 0, for_source = nest_.rank;
      while (next < nest_.rank && is_whole(tile_, next)) ++next;
      for (std::size_t i = nest_.rank; i-- > 0;) {
        const std::size_t loop = by_source_[i];
        if (source(loop) != 0 && !is_whole(tile_, loop) && extends_source_run(tile_, loop)) for_source = loop;
      }
      const bool favours_target = has_edges() && tile_.halo == 0 && tile_.source_run_bytes >= sector_bytes;
      const int64_t weight = favours_target ? policy_.ragged_run_weight : 1;
      const bool target_first = next < joinable_ && tile_.run_words * word_ <= weight * tile_.source_run_bytes;
      grew = target_first ? doubled(next) || doubled(for_source) : doubled(for_source) || doubled(next);
    }
  }

  /// The tile of at most `wanted` positions in each loop that cuts the loops most evenly.
  tile shaped(const per_loop& wanted) const {
    tile t;
    while (t.cut + 1 < joinable_ && wanted[t.cut] >= nest_.sizes[t.cut] && wanted[t.cut + 1] > 1) ++t.cut;
    for (std::size_t loop = 0; loop < nest_.rank; ++loop) {
      const int64_t size = nest_.sizes[loop], most = wanted[loop];
      const int64_t halo = loop == t.cut && most < size ? halo_for(loop, most) : 0;
      // Whole sectors keep a tile as well aligned as the one before it.
      const int64_t stride = loop == t.cut ? target(loop) : source(loop);
      const int64_t granule = halo > 0 ? policy_.halo_bytes : sector_bytes;
      t.counts[loop] = divide_up(size + halo, most);
      const int64_t even = divide_up(size + halo, t.counts[loop]);
      t.pitch[loop] = std::min({round_up(even, granule / std::gcd(granule, stride)), most, size});
      t.box[loop] = std::min(t.pitch[loop] + halo, size);
      t.halo += halo;
      t.words *= t.pitch[loop];
      if (loop <= t.cut) t.run_words *= t.pitch[loop];
    }
    lay_out(t);
    return t;
  }

  /// Two blocks that each write part of a sector are slow. With a halo, a tile's borders can move to whole sectors.
  int64_t halo_for(std::size_t cut, int64_t pitch) const {
    int64_t bits = reinterpret_cast<int64_t>(nest_.tensors[0].data);
    for (std::size_t loop = cut + 1; loop < nest_.rank; ++loop) bits |= target(loop);
    const int64_t granule = policy_.halo_bytes;
    if (!dense_ || bits % granule == 0 || pitch * target(cut) % granule != 0) return 0;
    const int64_t halo = divide_up(granule - (bits & -bits), target(cut));
    return 2 * halo <= pitch ? halo : 0;
  }

  /// A staged stride equals the source's modulo 16, and no two runs share an aligned 16 bytes.
  void lay_out(tile& t) const {
    int64_t extent = word_;
    t.source_run_bytes = word_;
    int64_t bits = widest_access | reinterpret_cast<int64_t>(lowest_source(t));
    for (std::size_t i = 0; i < nest_.rank; ++i) {
      const std::size_t loop = by_source_[i];
      if (i == t.source_loops && extends_source_run(t, loop)) {
        ++t.source_loops;
        t.staged_strides[loop] = source(loop);
        t.source_run_bytes = extent += (t.box[loop] - 1) * source(loop);
        if (!is_whole(t, loop))
          bits |= source(loop) * (t.pitch[loop] | (nest_.sizes[loop] - t.box[loop]) | (loop == t.cut ? t.halo : 0));
      } else {
        bits |= source(loop);
      }
    }
    t.source_slack = widest_access - (bits & -bits);
    for (std::size_t i = t.source_loops; i < nest_.rank; ++i) {
      const std::size_t loop = by_source_[i];
      const int64_t least = extent + t.source_slack;
      t.staged_strides[loop] = least + ((source(loop) - least) & (widest_access - 1));
      extent += (t.box[loop] - 1) * t.staged_strides[loop];
    }
    t.staged_bytes = extent;
  }

  bool is_flipped(std::size_t loop) const { return nest_.tensors[1].strides[loop] < 0; }
  int64_t staged_step(std::size_t loop) const { return tile_.staged_strides[loop] * (is_flipped(loop) ? -1 : 1); }

  /// Of the first box.
  const char* lowest_source(const tile& t) const {
    const char* lowest = static_cast<const char*>(nest_.tensors[1].data);
    for (std::size_t loop = 0; loop < nest_.rank; ++loop)
      lowest -= is_flipped(loop) ? (t.box[loop] - 1) * source(loop) : 0;
    return lowest;
  }

  /// Tiles that share sectors run close in time: first come the loops that cut a run, the shorter one first.
  void plan_axes(permute_plan& plan) const {
    const auto urgency = [&](std::size_t loop) {
      const bool cuts_run = loop == tile_.cut || extends_source_run(tile_, loop);
      return std::pair(cuts_run ? tile_.counts[loop] : std::numeric_limits<int64_t>::max(), loop);
    };
    auto order = by_source_;
    std::sort(order.begin(), order.begin() + nest_.rank, [&](auto a, auto b) { return urgency(a) < urgency(b); });
    for (const std::size_t loop : std::span(order).first(nest_.rank)) {
      if (is_whole(tile_, loop)) continue;
      const bool is_cut = loop == tile_.cut;
      plan.axes[plan.rank++] = {divide_by<int32_t>(tile_.counts[loop]),
                                static_cast<int>(tile_.pitch[loop]),
                                static_cast<int>(is_cut ? tile_.halo : 0),
                                static_cast<int>(is_cut ? tile_.run_words / tile_.pitch[loop] : 0),
                                nest_.sizes[loop] - tile_.box[loop],
                                target(loop),
                                nest_.tensors[1].strides[loop]};
    }
  }

  /// Lists the loops for which `strides_of(i, loop)` has a value, in the source's order. Returns the number of runs.
  template <class StridesOf>
  int64_t list_runs(detail::run_loops& runs, StridesOf strides_of) const {
    int64_t count = 1;
    int rank = 0;
    for (std::size_t i = 0; i < nest_.rank; ++i) {
      const std::size_t loop = by_source_[i];
      const std::optional<std::pair<int64_t, int64_t>> strides = strides_of(i, loop);
      if (!strides || tile_.box[loop] == 1) continue;
      runs.sizes[rank] = divide_in_tile(tile_.box[loop]);
      runs.strides[rank++] = {strides->first, static_cast<int>(strides->second)};
      count *= tile_.box[loop];
    }
    runs.outermost = std::max(rank - 1, 0);
    return count;
  }

  void plan_loads(permute_plan& plan) const {
    auto& side = plan.source;
    const int64_t runs = list_runs(side.runs, [&](std::size_t i, std::size_t loop) {
      return i < tile_.source_loops ? std::nullopt : std::optional(std::pair(source(loop), tile_.staged_strides[loop]));
    });
    side.data = lowest_source(tile_);
    side.span = nest_.span_of(1);
    side.run_bytes = static_cast<int>(tile_.source_run_bytes);
    side.loads_per_run = divide_in_tile(divide_up(tile_.source_run_bytes + tile_.source_slack, widest_access));
    side.loads = static_cast<int>(runs * side.loads_per_run.size);
  }

  void plan_stores(permute_plan& plan) const {
    auto& side = plan.target;
    const int64_t runs = list_runs(side.runs, [&](std::size_t, std::size_t loop) {
      return loop <= tile_.cut ? std::nullopt : std::optional(std::pair(target(loop), staged_step(loop)));
    });
    side.data = static_cast<char*>(const_cast<void*>(nest_.tensors[0].data));
    side.step = target(0);
    side.own_words = static_cast<int>(tile_.run_words);
    side.box_words = static_cast<int>(tile_.run_words / tile_.pitch[tile_.cut] * tile_.box[tile_.cut]);
    side.moves_to = tile_.halo > 0 ? policy_.halo_bytes : 1;
    side.aligns_to = tile_.halo > 0 ? policy_.halo_bytes : dense_ ? sector_bytes : 1;
    side.edge_words = static_cast<int>(has_edges() ? runs * 2 * widest_access / word_ : 0);

    const int64_t lead = tile_.halo > 0 ? 0 : sector_bytes - run_alignment();
    const int64_t slots = dense_ ? divide_up(lead + tile_.run_words * word_, widest_access) : tile_.run_words;
    const int64_t lanes = dense_ && word_ == 1 ? policy_.byte_lanes_along_run : 32;
    const int64_t segments = divide_up(slots, lanes);
    side.lanes = divide_in_tile(round_up(divide_up(slots, segments), 2));
    side.run_count = divide_in_tile(runs);
    side.slots = static_cast<int>(runs * segments * side.lanes.size);
  }

  void plan_gather(permute_plan& plan) const {
    auto& staged = plan.staged;
    for (std::size_t loop = 0; loop < nest_.rank; ++loop)
      staged.origin += static_cast<int>(is_flipped(loop) ? (tile_.box[loop] - 1) * tile_.staged_strides[loop] : 0);
    staged.step = static_cast<int>(staged_step(0));
    int64_t words = 1;
    for (std::size_t loop = 0; loop < tile_.cut; ++loop) {
      staged.carries[loop] = divide_in_tile(words *= nest_.sizes[loop]);
      staged.jumps[loop] = static_cast<int>(staged_step(loop + 1) - nest_.sizes[loop] * staged_step(loop));
    }
    // Lanes that are an odd multiple of 2^n bytes apart differ in bits n to n + 2. Bits 4 to 6 pick the banks.
    const int64_t apart = tile_.staged_strides[0] * (dense_ ? widest_access / word_ : 1);
    const int n = std::clamp(std::countr_zero(static_cast<uint64_t>(apart)), 4, 16);
    staged.swizzle_shift = std::max(n, 7) - 4;
    staged.swizzle_mask = ((1 << std::min(n - 4, 3)) - 1) << 4;
  }

  const loop_nest& nest_;
  copy_policy policy_;
  int64_t word_;
  bool dense_;                // whether the target's words are neighbours
  std::size_t joinable_ = 1;  // the loops that a target run can span
  std::array<std::size_t, max_loops> by_source_;
  tile tile_;
};

}  // namespace hoplite::gpu::detail
