// Loads with the hints that the device has: straight into shared memory, or into the L2 cache ahead of time.
#pragma once

#include <hoplite/cuda/block/elements.cuh>

namespace hoplite::gpu::detail {

/// What a launch may ask for on every device.
inline constexpr int most_shared_bytes = 48 << 10;

__device__ inline char* dynamic_shared() {
  extern __shared__ uint4 hoplite_dynamic_shared[];
  return reinterpret_cast<char*>(hoplite_dynamic_shared);
}

/// Loads 16 bytes with the priority that Inductor gives its loads, so that what is written leaves the L2 cache first.
/// On an H100 an index_put gains 2%, and work that follows on 24 MiB of cached data loses 5%.
template <class Word>
__device__ Word load_kept(const Word* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (cstd::is_same_v<Word, uint4>) {
    uint64_t policy;
    asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
    Word word;
    asm volatile("ld.global.L2::cache_hint.v4.b32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                 : "l"(from), "l"(policy));
    return word;
  } else
#endif
    return *from;
}

/// Both addresses are multiples of `Bytes`. The copy is there after `await_staged`. The L2 cache fetches the whole
/// line, whose rest a neighbouring tile wants: that takes 0.05 off an odd transpose's time over the floor.
template <int Bytes>
__device__ void stage(void* shared, const void* global) {
#if __CUDA_ARCH__ >= 800
  [[maybe_unused]] const auto to = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
  if constexpr (Bytes == 16)
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
  else if constexpr (Bytes >= 4)
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(Bytes) : "memory");
  else
#endif
    *static_cast<word_t<Bytes>*>(shared) = *static_cast<const word_t<Bytes>*>(global);
}

/// A barrier, after which the whole block sees all that it has staged.
__device__ inline void await_staged() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

__device__ inline void prefetch([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

/// From a tensor's lowest byte to past its highest. An aligned load may take in bytes between the elements, and drop
/// them, but none outside of these.
struct byte_span {
  const char* begin;
  const char* end;

  __device__ bool holds(const char* first, int bytes) const { return first >= begin && first + bytes <= end; }
};

/// How far `address` is past a multiple of `bytes`, which is a power of two.
__host__ __device__ inline int past_multiple(const void* address, int bytes) {
  return static_cast<int>(reinterpret_cast<uint64_t>(address)) & (bytes - 1);
}

}  // namespace hoplite::gpu::detail
