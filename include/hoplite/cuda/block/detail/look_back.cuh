// Gives each tile of a line the total of the tiles before it, in one pass and always grouped the same way.
//
// The usual look-back stops at whichever tile has finished first, so its rounding varies from run to run. Here tile t
// posts the total of the R^k tiles that end with it, R^k being the largest power of the radix that divides t + 1, and
// the digits of t say which posts make its prefix. With R = 4, tile 27 (123 in base 4) reads:
//
//   [0 ........... 15] [16 .. 19] [20 .. 23] [24] [25] [26]     and posts [24 .. 27] once it has the last three
//
// A post waits only for posts of lower levels, so no chain runs the length of the line. As in CUB, a block waits only
// for blocks with lower numbers, which the device starts first.
#pragma once

#include <hoplite/cuda/block/elements.cuh>

namespace hoplite::gpu::detail {

/// A state in zeroed global memory. Each 4 bytes travel with their own flag, so no fence is needed.
template <class State>
class post {
  static constexpr int words = (sizeof(State) + 3) / 4;
  static constexpr uint64_t written = uint64_t{1} << 32;

 public:
  __device__ void write(const State& state) {
    uint32_t parts[words] = {};
    memcpy(parts, &state, sizeof state);
#pragma unroll
    for (int i = 0; i < words; ++i) flagged_[i] = written | parts[i];
  }

  __device__ State await() const {
    uint32_t parts[words];
    for (uint64_t all = 0; all == 0;) {
      all = written;
#pragma unroll
      for (int i = 0; i < words; ++i) {
        const uint64_t word = flagged_[i];
        all &= word;
        parts[i] = static_cast<uint32_t>(word);
      }
    }
    State state;
    memcpy(static_cast<void*>(&state), parts, sizeof state);
    return state;
  }

 private:
  volatile uint64_t flagged_[words];
};

/// The posts that one tile reads, nearest first.
struct look_back_path {
  uint32_t tile;
  int radix_bits;

  __device__ int largest_digit() const { return (1 << radix_bits) - 1; }

  __device__ int length() const {
    int sum = 0;
    for (uint32_t rest = tile; rest > 0; rest >>= radix_bits) sum += static_cast<int>(rest) & largest_digit();
    return sum;
  }

  /// How many of them go into its own post.
  __device__ int posted() const { return (__ffs(static_cast<int>(tile + 1)) - 1) / radix_bits * largest_digit(); }

  /// The tile that wrote one of them.
  __device__ uint32_t operator[](int nth) const {
    int shift = 0;
    for (int digit; nth >= (digit = static_cast<int>(tile >> shift) & largest_digit()); shift += radix_bits)
      nth -= digit;
    return (((tile >> shift) - static_cast<uint32_t>(nth)) << shift) - 1;
  }
};

/// The whole block calls this, for all its columns at once. A column has `parts` threads, which each fetch one post a
/// round. `post_of(tile)` and `shared(part)` are this thread's column's. The result means nothing in tile 0.
template <class State, class PostOf, class Shared, class Join>
__device__ State look_back(look_back_path path, const State& own, int part, int parts, PostOf post_of, Shared shared,
                           Join join) {
  const int length = path.length(), posted = path.posted();
  if (posted == 0 && part == 0) post_of(path.tile).write(own);
  State prefix{};
  if (length == 0) return prefix;
  for (int done = 0; done < length;) {
    const int count = min(parts, (done < posted ? posted : length) - done);
    __syncthreads();
    if (part < count) shared(part) = post_of(path[done + part]).await();
    __syncthreads();
    if (part == 0) {
      prefix = done == 0 ? shared(0) : join(shared(0), prefix);
#pragma unroll 2
      for (int i = 1; i < count; ++i) prefix = join(shared(i), prefix);
      if (done + count == posted) post_of(path.tile).write(join(prefix, own));
      shared(0) = prefix;
    }
    done += count;
  }
  __syncthreads();
  return shared(0);
}

}  // namespace hoplite::gpu::detail
