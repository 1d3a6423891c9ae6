// Prints kernels as functors for hoplite's kernel templates, and compiles them with NVRTC. It needs no GPU.
#pragma once

#include <span>
#include <string>

#include "kernel.hpp"

namespace jit {

struct cuda_module {
  std::string cubin;
  /// For each kernel. A map has its plain and packed forms, and perhaps `foreach`. A scan has `along` and `across`.
  std::vector<std::vector<std::string>> entry_points;
};

/// `architecture` is as in "sm_90".
cuda_module compile_cuda(std::span<const kernel> kernels, const std::string& architecture);

/// NVRTC's version, and a digest of the headers that the code includes.
std::string cuda_toolkit_version();

}  // namespace jit
