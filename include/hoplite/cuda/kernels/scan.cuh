// The inclusive scan over a tuple of tensors.
#pragma once

#include <hoplite/cuda/block/scan_lines.cuh>

namespace hoplite::gpu {

/// How a block's threads are laid over the lines. Programs keep tables of these three, so there will be no more.
enum class scan_method {
  along,         ///< Over neighbouring steps of one line, or of several short ones.
  along_packed,  ///< The same kernel as `along`, which makes 16-byte accesses where it can. No launch asks for it.
  across,        ///< Over neighbouring lines.
};

/// `Index` makes no difference: a tile is found with 64 bits, and positions within it have 32.
template <class Combine, class Types, class Index, scan_method Method>
__global__ void __launch_bounds__(detail::scan_threads(Types::size, detail::pack_width(Types{})),
                                  Types::size == 1 ? detail::scan_policy::resident_blocks : 1)
    scan_kernel(const __grid_constant__ Combine combine, const __grid_constant__ detail::scan_plan plan,
                const __grid_constant__ detail::array_of<detail::scan_operand, 2 * Types::size> tensors) {
  detail::line_scanner<Combine, Types, Method == scan_method::across>(combine, plan, tensors.at).run();
}

}  // namespace hoplite::gpu
