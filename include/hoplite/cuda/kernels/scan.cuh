// The inclusive scan over a tuple of tensors.
#pragma once

#include <hoplite/cuda/block/scan_lines.cuh>

namespace hoplite::gpu {

/// How a block's threads are laid over the lines.
enum class scan_method {
  along,         ///< Over neighbouring steps of one line.
  along_packed,  ///< The same, with 16-byte accesses.
  across,        ///< Over neighbouring lines.
};

template <class Combine, class Types, class Index, scan_method Method>
__global__ void __launch_bounds__(detail::scan_threads)
    scan_kernel(const __grid_constant__ Combine combine, const __grid_constant__ detail::scan_plan<Index> plan,
                const __grid_constant__ detail::array_of<detail::operand<Index>, 2 * Types::size> tensors) {
  using scanner = detail::line_scanner<Combine, Types, Index>;
  if constexpr (Method == scan_method::across) {
    const auto line = detail::position_t<Index>{blockIdx.x} * 32 + threadIdx.x % 32;
    const bool has_line = line < plan.lines.count;
    scanner(combine, plan, tensors.at, has_line ? line : 0).scan_across(has_line);
  } else {
    scanner(combine, plan, tensors.at, blockIdx.x).template scan_along<Method == scan_method::along_packed>();
  }
}

}  // namespace hoplite::gpu
