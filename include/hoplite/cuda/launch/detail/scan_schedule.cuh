// Cuts a scan into tiles; see block/detail/scan_tile.cuh. The cut decides how results round, so it depends on sizes,
// strides and types alone: not on addresses, and not on the device.
#pragma once

#include <hoplite/cuda/block/scan_lines.cuh>
#include <hoplite/cuda/launch/map.cuh>
#include <numeric>

namespace hoplite::gpu::detail {

class scan_schedule {
 public:
  /// `tensors` has the outputs, then the inputs. They are alike, and not empty.
  scan_schedule(std::span<const tensor_ref<const void>> tensors, std::size_t d, const scan_policy& policy)
      : tensors_(tensors),
        d_(d),
        policy_(policy),
        length_(tensors[0].shape[d].size),
        pack_(pack_width(tensors)),
        threads_(scan_threads(static_cast<int>(tensors.size() / 2), static_cast<int>(pack_))),
        columns_(lines_of(tensors, d)),
        outer_(columns_) {
    for (const auto& tensor : tensors.first(tensors.size() / 2)) cell_bytes_ += tensor.element_bytes;
    const int64_t room =
        most_shared_bytes - scan_totals_bytes(static_cast<int>(threads_), members(), static_cast<int>(pack_));
    const int64_t most = std::min<int64_t>(policy.tile_bytes, room) / cell_bytes_ / 16 * 16;
    capacity_ = std::max(std::min(tensors[0].shape.count() / policy.fewest_blocks, most), threads_ * pack_);
    choose_columns();
    choose_parts();
    choose_rows();
  }

  bool across() const { return width_ > 1; }
  unsigned threads() const { return static_cast<unsigned>(threads_); }
  std::size_t shared_bytes() const { return static_cast<std::size_t>(plane() * cell_bytes_); }
  int64_t blocks(bool splits) const { return groups() * (splits ? tiles_ : 1); }

  /// What it takes to give each tile a block of its own, or 0 if the groups alone fill the device.
  std::size_t post_bytes() const {
    if (tiles_ == 1 || groups() >= policy_.enough_groups) return 0;
    return static_cast<std::size_t>(blocks(true) * width_ * 2 * members() *
                                    state_member_bytes(static_cast<int>(pack_)));
  }

  scan_plan plan(void* posts) const {
    scan_plan result{};
    result.columns = columns_.to_extents<int64_t>();
    result.outer = outer_.to_extents<int64_t>();
    result.length = length_;
    result.layers = layers_;
    result.layers_per_group = static_cast<int>(layers_per_group_);
    result.strip_width = static_cast<int>(stacks_strips_ ? width_ : 0);
    result.last_columns = static_cast<int>(stacks_strips_ ? (columns_.count() - 1) % width_ + 1 : width_);
    result.unstacked_strips = divide_by<int32_t>(unstacked_strips());
    result.groups_per_stack = divide_by<int32_t>(divide_up(layers_, layers_per_group_));
    result.groups = divide_by<int32_t>(groups());
    result.width = divide_by<int32_t>(width_);
    result.parts = divide_by<int32_t>(parts_);
    result.part_rows = static_cast<int>(part_rows_);
    result.plane = static_cast<int>(plane());
    result.skew_mask = static_cast<int>(skews() ? skew_packs * pack_ - 1 : 0);
    const int64_t period = tiles_ == 1 ? length_ : parts_ * part_rows_ + 2 * int64_t{most_early_rows};
    result.period = divide_by<int32_t>(period);
    for (int64_t row = 0; row < pack_; row += period) result.starts |= 1U << row;
    result.tiles_per_block = posts != nullptr ? 1 : grid_size(tiles_);
    result.posts = posts;
    result.radix_bits = parts_ >= 32 ? policy_.radix_bits : policy_.radix_bits_across;
    const int64_t ahead = policy_.prefetch_bytes / (groups() * plane() * cell_bytes_);
    if (posts != nullptr && ahead > 0 && ahead + 1 < tiles_) {
      result.prefetching_tiles = static_cast<uint32_t>(tiles_ - ahead - 1);
      result.prefetch_rows = ahead * parts_ * part_rows_;
    }
    return result;
  }

  std::vector<scan_operand> operands() const {
    std::vector<scan_operand> all;
    all.reserve(tensors_.size());
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      all.push_back({columns_.to_operand<int64_t>(i), outer_.to_operand<int64_t>(i), step(i), jump(i),
                     layer_strides_[i], can_pack(i), stacks_strips_ && has_dense_columns(i)});
    }
    return all;
  }

 private:
  static loop_nest lines_of(std::span<const tensor_ref<const void>> tensors, std::size_t d) {
    const auto without = [&](layout shape) {
      shape[d].size = 1;
      return shape;
    };
    loop_nest lines(without(tensors[0].shape));
    for (const auto& tensor : tensors) lines.add(tensor.data, tensor.element_bytes, without(tensor.shape));
    lines.sort();
    lines.merge();
    return lines;
  }

  int members() const { return static_cast<int>(tensors_.size() / 2); }
  bool in_strips() const { return width_ < columns_.count(); }
  int64_t unstacked_strips() const { return stacks_strips_ ? 1 : divide_up(columns_.count(), width_); }
  int64_t groups() const { return unstacked_strips() * divide_up(layers_, layers_per_group_) * outer_.count(); }
  int64_t plane() const { return round_up(parts_ * part_rows_ * width_, widest_access); }
  int64_t step(std::size_t i) const { return length_ == 1 ? width_ : tensors_[i].shape[d_].stride; }
  static int64_t stride(const loop_nest& nest, std::size_t i, std::size_t loop) {
    return nest.sizes[loop] == 1 ? 0 : nest.tensors[i].strides[loop] / nest.tensors[i].unit;
  }

  int64_t jump(std::size_t i) const {
    if (layers_per_group_ == 1) return 0;
    return (stacks_strips_ ? width_ * stride(columns_, i, 0) : layer_strides_[i]) - length_ * step(i);
  }

  /// The columns are the lines that lie nearer to each other than a line's steps do.
  void choose_columns() {
    const loop_nest lines = columns_;
    std::size_t near = 0;
    int64_t cells = length_;
    while (near < lines.rank && (length_ == 1 || std::abs(stride(lines, 0, near)) < std::abs(step(0))))
      cells *= lines.sizes[near++];
    // If even a whole stack leaves a tile nearly empty, any lines will do.
    if (near + 1 < lines.rank && 16 * cells * lines.sizes[near] < capacity_) near = lines.rank;
    columns_ = lines.part(0, near);

    const int64_t count = columns_.count(), largest = widest_access / pack_;
    const auto fitting = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(capacity_ / length_)));
    const int64_t sector = sector_bytes / largest;
    const int64_t ragged = policy_.ragged_strip_bytes * (largest >= 4 && count >= policy_.many_columns ? 2 : 1);
    const int64_t strip = (step(0) % pack_ == 0 ? policy_.strip_bytes : ragged) / largest;
    const int64_t widest = std::min(std::max(fitting, strip), threads_);
    // Strips of whole cache lines cost nothing, and others split sectors.
    const int64_t most_whole = count % strip == 0 ? 0 : std::min<int64_t>(policy_.whole_row_columns, threads_);
    width_ = count;
    if (count > std::max(widest, most_whole))
      width_ = std::min(round_up(divide_up(count, divide_up(count, widest)), sector), widest);

    const bool stacks_loop = near < lines.rank && (!in_strips() || 2 * length_ * count <= capacity_);
    stacks_strips_ = in_strips() && !stacks_loop;
    layers_ = stacks_loop ? lines.sizes[near] : divide_up(count, width_);
    for (std::size_t i = 0; i < tensors_.size(); ++i)
      layer_strides_.push_back(stacks_loop ? stride(lines, i, near) : 0);
    outer_ = lines.part(stacks_loop ? near + 1 : near, lines.rank);
  }

  /// What a part's rows are a multiple of: a pack if it is read in packs, or else what makes the tile whole packs, and
  /// whole sectors if there is room.
  int64_t row_unit() const {
    const int64_t whole = capacity_ >= 4 * threads_ * pack_ ? 2 * pack_ : pack_;
    return across() ? whole / std::gcd(parts_ * width_, whole) : pack_;
  }

  /// The threads move a pack each at a time. If that is whole sectors, no two warps share one.
  void choose_parts() {
    parts_ = threads_ / width_;
    const int64_t for_sectors = 2 * pack_ / std::gcd(width_, 2 * pack_);
    if (parts_ >= 4 * for_sectors) parts_ -= parts_ % for_sectors;
    if (parts_ > 1 && parts_ * width_ % 2 != 0) --parts_;
  }

  /// Stacks as many lines as fit, or cuts a line into even tiles. Where it can, a part has an odd number of what a
  /// thread reads at once, so that a warp's parts start in different banks.
  void choose_rows() {
    const int64_t unit = row_unit(), odd = !across() || unit == 1 ? 1 : 0;
    const int64_t fitting = capacity_ / (parts_ * width_ * unit);
    const int64_t most_units = across() && fitting <= pack_ ? fitting : (fitting - odd) | odd;
    const int64_t most_rows = parts_ * most_units * unit;

    const int64_t early = may_start_early() ? divide_up(skew_packs * pack_ - 1, width_) : 0;
    if (!stacks_strips_ || columns_.rank == 1)
      layers_per_group_ = std::clamp<int64_t>((most_rows - early) / length_, 1, layers_);
    const int64_t rows = layers_per_group_ * length_ + early;
    const int64_t tile_rows = std::max(divide_up(rows, divide_up(rows, most_rows)), early + 1);
    part_rows_ = unit * std::min(divide_up(tile_rows, parts_ * unit) | odd, most_units);
    if (!across()) parts_ = std::min(round_up(divide_up(tile_rows, part_rows_), skew_packs), parts_);
    tiles_ = divide_up(rows, parts_ * part_rows_);
  }

  bool has_dense_columns(std::size_t i) const { return columns_.rank == 1 && stride(columns_, i, 0) == 1; }
  bool has_dense_lines(std::size_t i) const {
    return !in_strips() && step(i) == width_ && (width_ == 1 || has_dense_columns(i));
  }
  bool has_dense_tiles(std::size_t i) const { return has_dense_lines(i) && jump(i) == 0; }

  /// Whether tensor `i`'s lines all start at multiples of `elements`, or at the same remainders as the first tensor's.
  bool lines_start_at(std::size_t i, int64_t elements, bool like_first = false) const {
    bool all = (layer_strides_[i] - (like_first ? layer_strides_[0] : 0)) % elements == 0;
    for (std::size_t loop = 0; loop < outer_.rank; ++loop)
      all = all && (stride(outer_, i, loop) - (like_first ? stride(outer_, 0, loop) : 0)) % elements == 0;
    return all;
  }

  bool may_start_early() const { return pack_ > 1 && has_dense_lines(0) && !lines_start_at(0, skew_packs * pack_); }
  bool skews() const { return may_start_early() && has_dense_tiles(0); }

  bool can_pack(std::size_t i) const {
    if (past_multiple(tensors_[i].data, static_cast<int>(pack_ * tensors_[i].element_bytes)) != 0) return false;
    if (!lines_start_at(i, pack_, skews())) return false;
    if (has_dense_tiles(i)) return true;
    if (!lines_start_at(i, pack_)) return false;
    if (!across()) return step(i) == 1 && length_ % pack_ == 0;
    return has_dense_columns(i) && (columns_.count() | width_ | step(i)) % pack_ == 0;
  }

  std::span<const tensor_ref<const void>> tensors_;
  std::size_t d_;
  scan_policy policy_;
  int64_t length_, pack_, threads_;
  int64_t cell_bytes_ = 0;  // of one element of each input
  int64_t capacity_ = 0;    // the cells of a tile
  loop_nest columns_, outer_;
  std::vector<int64_t> layer_strides_;
  int64_t width_ = 1, layers_ = 1, layers_per_group_ = 1;
  bool stacks_strips_ = false;
  int64_t parts_ = 1, part_rows_ = 1, tiles_ = 1;
};

}  // namespace hoplite::gpu::detail
