// Element-wise kernels: over one set of strided tensors, and over many sets of dense ones.
#pragma once

#include <hoplite/cuda/block/map_tile.cuh>

namespace hoplite::gpu {
namespace detail {

/// Travels as a kernel parameter (at most 32,764 bytes in all), so a launch needs no upload and a CUDA graph owns it.
struct foreach_table {
  static constexpr int max_jobs = 1023;
  static constexpr int max_words = 3456;
  int count;
  uint32_t first_block[max_jobs + 1];
  uint64_t words[max_words];  // per job: the element count, then each tensor's address
};

}  // namespace detail

template <class Body, class Outs, class Ins, class Index, bool Packed>
__global__ void map_kernel(
    const Body body, const __grid_constant__ detail::extents<Index> nest,
    const __grid_constant__ detail::array_of<detail::operand<Index>, Outs::size + Ins::size> tensors) {
  using tile = detail::map_tile<Outs, Ins>;
  using position = detail::position_t<Index>;
  tile::template run<Packed ? tile::full_width : 1>(
      body, position{blockIdx.x} * blockDim.x * tile::packs, nest.count, [&](int i) { return tensors.at[i].data; },
      [&](position at) { return detail::offsets_at<tile::tensors>(at, nest, tensors.at); });
}

template <class Body, class Outs, class Ins>
__global__ void foreach_kernel(const Body body, const __grid_constant__ detail::foreach_table table) {
  using tile = detail::map_tile<Outs, Ins>;
  using detail::uint64_t;
  constexpr int width = tile::full_width;
  const int job = detail::job_of_block(table.first_block, table.count);
  const uint64_t* words = table.words + job * (tile::tensors + 1);
  const auto base = [&](int i) { return reinterpret_cast<void*>(words[i + 1]); };
  const auto locate = [](uint64_t at) {
    detail::array_of<uint64_t, tile::tensors> offsets;
    for (uint64_t& offset : offsets.at) offset = at;
    return offsets;
  };

  const uint64_t round = blockDim.x * tile::packs;
  uint64_t first = (blockIdx.x - table.first_block[job]) * round * width;
  const uint64_t end = first + round * width < words[0] ? first + round * width : words[0];
  if (tile::aligned(base)) {
    tile::template run<width>(body, first / width, end / width, base, locate);
    first = end / width * width;
  }
#pragma unroll 1
  for (; first < end; first += round) tile::template run<1>(body, first, end, base, locate);
}

}  // namespace hoplite::gpu
