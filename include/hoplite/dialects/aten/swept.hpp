// The domains in which a sweep of PyTorch's kernels found twins to be right.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <hoplite/ops/twin_proof.hpp>

// clang-format off
namespace hoplite::detail::swept {
inline constexpr twin_domain all_contiguous_apart_nonempty{written_layouts::all_contiguous, operand_overlap::none, false};
inline constexpr twin_domain all_contiguous_apart{written_layouts::all_contiguous, operand_overlap::none, true};
inline constexpr twin_domain contiguous_apart_nonempty{written_layouts::contiguous, operand_overlap::none, false};
inline constexpr twin_domain contiguous_apart{written_layouts::contiguous, operand_overlap::none, true};
inline constexpr twin_domain contiguous_identical{written_layouts::contiguous, operand_overlap::identical, true};
inline constexpr twin_domain dense_apart{written_layouts::dense, operand_overlap::none, true};
inline constexpr twin_domain any_apart_nonempty{written_layouts::any, operand_overlap::none, false};
inline constexpr twin_domain any_apart{written_layouts::any, operand_overlap::none, true};
inline constexpr twin_domain any_identical{written_layouts::any, operand_overlap::identical, true};
inline constexpr twin_domain any_same_elements{written_layouts::any, operand_overlap::same_elements, true};
}  // namespace hoplite::detail::swept
// clang-format on
