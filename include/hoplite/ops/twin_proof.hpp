// Where an in-place or `out` twin is known to compute what its pure operator does.
#pragma once

#include <cstdint>

#include <hoplite/shape/device.hpp>

namespace hoplite {

/// The layouts of a written tensor, at any storage offset. Each includes those before it. "Contiguous" is meant
/// exactly here: a dimension of size 1 has the stride that a new tensor would have, since some kernels step by it.
enum class written_layouts : std::uint8_t {
  none,
  all_contiguous,  ///< contiguous, and so is every other tensor of the call
  contiguous,
  dense,  ///< contiguous in some order of its dimensions
  any     ///< whatever has distinct elements
};

/// What an operand may share with the tensor that an element-wise twin writes. Each includes those before it.
enum class operand_overlap : std::uint8_t {
  none,          ///< nor may it be the written tensor itself when that is empty
  identical,     ///< the same sizes, offset and strides, those of dimensions of size 1 too
  same_elements  ///< the same element at each index
};

struct twin_domain {
  written_layouts layouts = written_layouts::any;
  operand_overlap overlap = operand_overlap::same_elements;
  bool takes_empty = true;  ///< a tensor of the call may have no elements

  friend constexpr bool operator==(twin_domain, twin_domain) = default;
};

inline constexpr twin_domain unproven{written_layouts::none, operand_overlap::none, false};

/// By the device of the written tensor. A declaration that doesn't give one vouches for its twin everywhere.
struct twin_proof {
  twin_domain cpu{};
  twin_domain cuda{};
  twin_domain elsewhere{};

  /// A graph traced on the meta device may come to run on either of the two.
  constexpr twin_domain on(device_kind kind) const {
    if (kind == device_kind::cpu) return cpu;
    if (kind == device_kind::cuda) return cuda;
    if (kind != device_kind::meta) return elsewhere;
    return {cpu.layouts < cuda.layouts ? cpu.layouts : cuda.layouts,
            cpu.overlap < cuda.overlap ? cpu.overlap : cuda.overlap, cpu.takes_empty && cuda.takes_empty};
  }

  friend constexpr bool operator==(twin_proof, twin_proof) = default;
};

}  // namespace hoplite
