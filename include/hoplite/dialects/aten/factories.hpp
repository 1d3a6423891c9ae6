// Operators that make a tensor without reading one.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/factories.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_factories {

struct op_arange { static constexpr op_def def{
    .schema = "aten::arange(Scalar end, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? "
              "pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::arange}; };
struct op_arange_start { static constexpr op_def def{
    .schema = "aten::arange.start(Scalar start, Scalar end, *, ScalarType? dtype=None, Layout? layout=None, Device?"
              " device=None, bool? pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::arange}; };
struct op_arange_start_step { static constexpr op_def def{
    .schema = "aten::arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ScalarType? dtype=None, Layout? "
              "layout=None, Device? device=None, bool? pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::arange}; };
struct op_empty_memory_format { static constexpr op_def def{
    .schema = "aten::empty.memory_format(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? "
              "device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .factory = true, .undefined = true, .rule = rules::sized}; };
struct op_empty_like { static constexpr op_def def{
    .schema = "aten::empty_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .factory = true, .undefined = true, .role = role::empty_like, .rule = rules::to_copy}; };
struct op_empty_strided { static constexpr op_def def{
    .schema = "aten::empty_strided(SymInt[] size, SymInt[] stride, *, ScalarType? dtype=None, Layout? layout=None, "
              "Device? device=None, bool? pin_memory=None) -> Tensor",
    .factory = true, .undefined = true, .role = role::empty_strided, .rule = rules::sized}; };
struct op_full { static constexpr op_def def{
    .schema = "aten::full(SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device?"
              " device=None, bool? pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::full}; };
struct op_full_like { static constexpr op_def def{
    .schema = "aten::full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, "
              "Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::to_copy}; };
struct op_new_empty { static constexpr op_def def{
    .schema = "aten::new_empty(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? "
              "device=None, bool? pin_memory=None) -> Tensor",
    .shape_only = "self", .factory = true, .undefined = true, .rule = rules::new_sized}; };
struct op_new_empty_strided { static constexpr op_def def{
    .schema = "aten::new_empty_strided(Tensor self, SymInt[] size, SymInt[] stride, *, ScalarType? dtype=None, "
              "Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor",
    .shape_only = "self", .factory = true, .undefined = true, .role = role::new_empty_strided,
    .rule = rules::new_sized}; };
struct op_new_full { static constexpr op_def def{
    .schema = "aten::new_full(Tensor self, SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? "
              "layout=None, Device? device=None, bool? pin_memory=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::new_sized}; };
struct op_new_ones { static constexpr op_def def{
    .schema = "aten::new_ones(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? "
              "device=None, bool? pin_memory=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::new_sized}; };
struct op_new_zeros { static constexpr op_def def{
    .schema = "aten::new_zeros(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? "
              "device=None, bool? pin_memory=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::new_sized}; };
struct op_ones { static constexpr op_def def{
    .schema = "aten::ones(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool?"
              " pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::sized}; };
struct op_ones_like { static constexpr op_def def{
    .schema = "aten::ones_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::to_copy}; };
struct op_scalar_tensor { static constexpr op_def def{
    .schema = "aten::scalar_tensor(Scalar s, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::scalar_tensor}; };
struct op_zeros { static constexpr op_def def{
    .schema = "aten::zeros(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None) -> Tensor",
    .factory = true, .rule = rules::sized}; };
struct op_zeros_like { static constexpr op_def def{
    .schema = "aten::zeros_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .factory = true, .rule = rules::to_copy}; };
struct prim_iota { static constexpr op_def def{
    .schema = "prims::iota(SymInt length, *, SymInt start, SymInt step, ScalarType dtype, Device device, bool "
              "requires_grad) -> Tensor",
    .factory = true, .rule = rules::iota}; };
inline constexpr auto group_0 = group<op_arange, op_arange_start, op_arange_start_step, op_empty_memory_format,
    op_empty_like, op_empty_strided, op_full, op_full_like, op_new_empty, op_new_empty_strided, op_new_full,
    op_new_ones, op_new_zeros, op_ones, op_ones_like, op_scalar_tensor, op_zeros, op_zeros_like, prim_iota>;

}  // namespace hoplite::detail::aten_factories

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 1> factories{
    detail::aten_factories::group_0};
}  // namespace hoplite::aten
// clang-format on
