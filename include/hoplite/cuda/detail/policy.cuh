// Every tuning constant, with the measurement that chose it.
//
// A figure is a time over the memory floor, on an H100 80GB HBM3 and on the shapes of tests/bench/gpu_cases.py or
// others of their kinds. Figures that are compared come from one tuning run; docs/kernels.md has today's. A mean is
// geometric. The planners take a policy as a value, so one build can try many.
#pragma once

namespace hoplite::gpu::detail {

inline constexpr int widest_access = 16;
/// What memory reads and writes as one. A store to part of a sector costs several times a store to all of it.
inline constexpr int sector_bytes = 32;

/// For maps: enough loads in flight to hide the latency of memory, and few enough to stay in registers. A copy of
/// 128-byte rows takes 1.04. Not swept.
__host__ __device__ constexpr int packs_per_thread(int inputs) { return inputs <= 2 ? 4 : inputs <= 6 ? 2 : 1; }

struct copy_policy {
  /// The mean is 1.135, and 1.155 with 128.
  static constexpr int threads = 256;
  /// Of shifted rows. An index_put of 4,099 floats a row takes 1.15, and 1.21 with 1.
  static constexpr int slots_per_thread = 2;

  /// Dense rows this long need no tile. Rows of 204 bytes take 1.10 in tiles and 1.18 without.
  int long_row_bytes = 256;
  /// The mean is the same from 24 to 44 KiB. Odd sizes lose up to 0.08 at 24.
  int tile_bytes = 32 << 10;
  /// A tile of whole sectors stops growing at this size, once its runs are this long. A pixel shuffle of floats takes
  /// 1.02, and 1.05 in full tiles. At 6 KiB, others take up to 1.7.
  int enough_tile_bytes = 8 << 10;
  int enough_run_bytes = 1 << 10;
  /// While the target's runs have partial slots, they grow to this many times the source's. Swapping the outer
  /// dimensions of i8[93031,36,75] takes 1.19, and 1.54 with 1.
  int ragged_run_weight = 4;
  /// What a halo aligns a tile's borders to. An odd transpose of bytes takes 1.27; 1.65 with 16, and 2.23 with no halo.
  int halo_bytes = sector_bytes;
  /// For bytes; wider words use all 32, which takes a transpose of floats from 1.08 to 1.06. Seven channels of bytes
  /// take 1.09, and 1.13 with 32.
  int byte_lanes_along_run = 8;

  // Bounds, not swept.
  int fewest_blocks = 1024;  ///< A few for each multiprocessor of a large device. A small copy has small tiles,
  int smallest_tile_bytes = 4 << 10;
  int smallest_permuted_bytes = 32 << 10;  ///< and a tiny one takes less time than to plan them.
  int most_staged_per_moved = 4;           ///< A sparser source is read word by word.
  int own_launch_words = 1 << 18;          ///< An awkward copy of this size leaves its batch.
};

struct put_policy {
  static constexpr int threads = 256;
  /// Rows of 81 bytes take 4.6, and 6.2 with 1. Wider words don't care.
  static constexpr int words_per_thread = 4;

  /// Misaligned rows this long are shifted. Rows of 134 bytes take 3.48 so and 3.05 by words; of 268, 2.05 and 2.14.
  int long_row_bytes = 192;
};

/// All but the prefetch decide how results round, so none may depend on the device.
struct scan_policy {
  /// The mean is 1.20; 1.22 with 128, and 1.28 with 512.
  static constexpr int most_threads = 256;
  /// Caps the registers of a scan of one tensor: shared memory holds four full tiles, and five of most others.
  static constexpr int resident_blocks = 5;
  /// Of elements that are too small to be staged. Not swept.
  static constexpr int loads_in_flight = 8;

  /// Seventeen columns take 1.13, and 1.20 with 36 KiB. One line takes 1.13 with either.
  int tile_bytes = 44 << 10;
  /// One line takes 1.15; 1.17 with 2 MiB, 1.19 with 8, and 1.31 with no prefetch.
  int prefetch_bytes = 4 << 20;
  /// Columns of bf16 take 1.13; 1.21 with 64, and 1.17 with 256.
  int strip_bytes = 128;
  /// For rows that are not whole packs, where each border splits a sector. 3,331 columns take 1.41, and 1.81 with 128.
  int ragged_strip_bytes = 256;
  /// Twice that for floats, from this many columns on: 5,003 go from 1.45 to 1.26, but 1,002 from 1.30 to 1.35.
  int many_columns = 2048;
  /// So many columns stay in one tile. 75 take 1.43 so and 1.83 in strips; 200 take 1.59 and 1.18.
  int whole_row_columns = 128;
  /// With so many, a block takes whole lines. 1,024 strips take 1.25 so, and 1.11 with a block for each tile.
  int enough_groups = 4096;
  /// Of the look-back, where a column has a warp of threads or more. On an H200, 3 and 5 bits are within 0.03.
  int radix_bits = 4;
  /// And where it has fewer. 100 columns take 1.41, and 1.49 with 3 bits.
  int radix_bits_across = 2;
  /// A small scan has small tiles. f32[64,128256] takes 1.46, and 1.64 with 2,048.
  int fewest_blocks = 512;
};

/// Uniform rows take 1.24. Not swept.
struct accumulate_policy {
  static constexpr int threads = 256;
  static constexpr int join_threads = 512;
  static constexpr int most_join_blocks = 512;
  static constexpr int chunk_updates = 16;
};

/// 1 GiB takes 1.04. Not swept.
struct digest_policy {
  static constexpr int threads = 256;
};

}  // namespace hoplite::gpu::detail
