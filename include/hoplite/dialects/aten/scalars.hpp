// Sizes, strides and values as symbolic scalars.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/rules/scalars.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_scalars {

struct op_private_local_scalar_dense { static constexpr op_def def{
    .schema = "aten::_local_scalar_dense(Tensor self) -> Scalar",
    .rule = rules::item}; };
struct op_item { static constexpr op_def def{
    .schema = "aten::item(Tensor self) -> Scalar",
    .rule = rules::item}; };
struct op_sym_numel { static constexpr op_def def{
    .schema = "aten::sym_numel(Tensor self) -> SymInt",
    .shape_only = "self", .rule = rules::sym_numel}; };
struct op_sym_size_int { static constexpr op_def def{
    .schema = "aten::sym_size.int(Tensor self, int dim) -> SymInt",
    .shape_only = "self", .role = role::size, .rule = rules::sym_size}; };
struct op_sym_storage_offset { static constexpr op_def def{
    .schema = "aten::sym_storage_offset(Tensor self) -> SymInt",
    .shape_only = "self", .addresses_storage = true, .role = role::storage_offset,
    .rule = rules::sym_storage_offset}; };
struct op_sym_stride_int { static constexpr op_def def{
    .schema = "aten::sym_stride.int(Tensor self, int dim) -> SymInt",
    .shape_only = "self", .role = role::stride, .rule = rules::sym_stride}; };
inline constexpr auto group_0 = group<op_private_local_scalar_dense, op_item, op_sym_numel, op_sym_size_int,
    op_sym_storage_offset, op_sym_stride_int>;

}  // namespace hoplite::detail::aten_scalars

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 1> scalars{
    detail::aten_scalars::group_0};
}  // namespace hoplite::aten
// clang-format on
