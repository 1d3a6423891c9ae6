// One level of the tree that support/constant_digest.hpp defines.
#pragma once

#include <hoplite/cuda/block/indexing.cuh>
#include <hoplite/cuda/block/xxh3_leaf.cuh>

namespace hoplite::gpu::detail {

struct digest_level {
  extents<int64_t> words;
  operand<int64_t> source;
  int word_bytes;
  bool is_root;
  uint64_t total_bytes;  // of the constant; the root ends with it
  uint64_t leaves;
  uint64_t* hashes;
};

/// The 16 bytes from `byte` on, with zeros past the end. A template, or NVRTC would refuse the whole header.
template <class Level>
__device__ word_pair gather_bytes(const Level& level, uint64_t byte) {
  word_pair part{};
  with_word(level.word_bytes, [&](auto zero) {
    using word = decltype(zero);
    word found[16 / sizeof(word)] = {};
#pragma unroll
    for (uint64_t i = 0; i < 16 / sizeof(word); ++i) {
      const uint64_t position = byte / sizeof(word) + i;
      if (position >= level.words.count) break;
      found[i] = static_cast<const word*>(level.source.data)[offset_at(position, level.words, level.source)];
    }
    memcpy(&part, found, sizeof part);
  });
  return part;
}

/// A warp hashes a leaf. `Dense` words are 16 bytes each and lie side by side.
template <bool Dense>
__global__ void __launch_bounds__(digest_policy::threads) digest_kernel(const __grid_constant__ digest_level level) {
  constexpr int count = xxh3_leaf::parts_per_lane;
  const uint64_t leaf = (uint64_t{blockIdx.x} * digest_policy::threads + threadIdx.x) / 32;
  if (leaf >= level.leaves) return;
  const uint32_t lane = threadIdx.x % 32;
  const uint64_t first = leaf * count * 32 + lane;
  word_pair parts[count] = {};
  if constexpr (Dense) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (first + 32 * k < level.words.count)
        parts[k] = static_cast<const word_pair*>(level.source.data)[first + 32 * k];
    }
  } else {
#pragma unroll 1
    for (int k = 0; k < count; ++k) parts[k] = gather_bytes(level, 16 * (first + 32 * k));
  }
  if (level.is_root && lane == 31) parts[count - 1].high = level.total_bytes;
  const word_pair hash = xxh3_leaf::hash(parts);
  if (lane < 2) level.hashes[2 * leaf + lane] = lane == 0 ? hash.low : hash.high;
}

}  // namespace hoplite::gpu::detail
