// What every launch takes besides its tensors.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <hoplite/support/error.hpp>
#include <span>
#include <string_view>

namespace hoplite::gpu {

/// The width of a kernel's offset arithmetic. Asking for 32 bits where they don't suffice is an error.
enum class indexing { automatic, bits32, bits64 };

struct launch_options {
  launch_options(cudaStream_t on = nullptr) : stream(on) {}

  cudaStream_t stream;
  indexing index = indexing::automatic;
  int map_threads = 256;  ///< The block size of `map` and `foreach_map`.
};

/// Device memory that a call may overwrite, at any alignment. It is free again when the stream is past the call.
using scratch = std::span<std::byte>;

inline void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) fail(doing, ": ", cudaGetErrorString(status));
}

}  // namespace hoplite::gpu
