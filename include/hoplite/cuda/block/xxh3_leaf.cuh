// XXH3-128 of exactly 4096 bytes, computed by one warp.
//
// XXH3 keeps eight 64-bit accumulators. It adds in 64-byte stripes and scrambles after every 16 of them. Between
// scrambles the order is free, so each lane takes 16 bytes of two stripes and the warp then adds up.
#pragma once

#include <hoplite/cuda/block/elements.cuh>

namespace hoplite::gpu::detail {

struct alignas(16) word_pair {
  uint64_t low;
  uint64_t high;
};

/// XXH3's default secret as little-endian words, with a spare one for unaligned reads, and its first accumulators.
static __device__ const uint64_t xxh3_secret[25] = {
    0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072, 0x78e5c0cc4ee679cb,
    0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0, 0xcb00c391bb52283c, 0xa32e531b8b65d088,
    0x4ef90da297486471, 0xd8acdea946ef1938, 0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a,
    0x647378d9c97e9fc8, 0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
    0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af, 0};
static __device__ const word_pair xxh3_start[4] = {{0xC2B2AE3D, 0x9E3779B185EBCA87},
                                                   {0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9},
                                                   {0x85EBCA77C2B2AE63, 0x85EBCA77},
                                                   {0x27D4EB2F165667C5, 0x9E3779B1}};

class xxh3_leaf {
 public:
  static constexpr int bytes = 4096;
  /// Lane `l` holds bytes `[512 * k + 16 * l, +16)` in `parts[k]`.
  static constexpr int parts_per_lane = 8;

  /// Every lane gets the digest.
  __device__ static word_pair hash(const word_pair (&parts)[parts_per_lane]) {
    const uint32_t lane = threadIdx.x % 32, stripe = lane / 4, pair = 16 * (lane % 4);
    word_pair accumulators = xxh3_start[lane % 4];
#pragma unroll
    for (int k = 0; k < parts_per_lane; k += 2) {
      const bool is_last = k + 2 == parts_per_lane;
      word_pair sum{};
      add_stripe(sum, parts[k], secret_at(8 * stripe + pair));
      add_stripe(sum, parts[k + 1], secret_at((is_last && stripe == 7 ? last_stripe_key : 8 * (stripe + 8)) + pair));
      accumulators.low += sum_over_lanes(sum.low, 4, 32);
      accumulators.high += sum_over_lanes(sum.high, 4, 32);
      if (is_last) break;
      const word_pair key = secret_at(scramble_key + pair);
      accumulators = {scramble(accumulators.low, key.low), scramble(accumulators.high, key.high)};
    }
    return {merge(accumulators, secret_at(low_merge_key + pair), bytes * prime64_1),
            merge(accumulators, secret_at(high_merge_key + pair), ~(bytes * prime64_2))};
  }

 private:
  static constexpr uint32_t last_stripe_key = 121, scramble_key = 128, low_merge_key = 11, high_merge_key = 117;
  static constexpr uint64_t prime32_1 = 0x9E3779B1, prime64_1 = 0x9E3779B185EBCA87, prime64_2 = 0xC2B2AE3D27D4EB4F;

  __device__ static word_pair secret_at(uint32_t byte) {
    const uint64_t* words = xxh3_secret + byte / 8;
    const uint32_t shift = byte % 8 * 8;
    if (shift == 0) return {words[0], words[1]};
    return {words[0] >> shift | words[1] << (64 - shift), words[1] >> shift | words[2] << (64 - shift)};
  }

  __device__ static void add_stripe(word_pair& sum, word_pair data, word_pair key) {
    const auto product_of_halves = [](uint64_t word) { return (word & 0xFFFFFFFF) * (word >> 32); };
    sum.low += data.high + product_of_halves(data.low ^ key.low);
    sum.high += data.low + product_of_halves(data.high ^ key.high);
  }

  /// Adds over the lanes whose numbers differ only in the bits from `lowest` up to, but without, `past`.
  __device__ static uint64_t sum_over_lanes(uint64_t value, int lowest, int past) {
#pragma unroll
    for (int bit = lowest; bit < past; bit *= 2) value += __shfl_xor_sync(~0U, value, bit);
    return value;
  }

  __device__ static uint64_t scramble(uint64_t value, uint64_t key) { return (value ^ value >> 47 ^ key) * prime32_1; }

  __device__ static uint64_t merge(word_pair accumulators, word_pair key, uint64_t start) {
    const uint64_t a = accumulators.low ^ key.low, b = accumulators.high ^ key.high;
    uint64_t hash = start + sum_over_lanes(a * b ^ __umul64hi(a, b), 1, 4);
    hash = (hash ^ hash >> 37) * 0x165667919E3779F9;
    return hash ^ hash >> 32;
  }
};

}  // namespace hoplite::gpu::detail
