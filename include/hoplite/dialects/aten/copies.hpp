// Operators that move data: clones, copies, fills, view scatters and joins.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/joins.hpp>
#include <hoplite/dialects/rules/views.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_copies {

struct op_private_to_copy { static constexpr op_def def{
    .schema = "aten::_to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor",
    .rule = rules::to_copy}; };
struct op_as_strided_copy { static constexpr op_def def{
    .schema = "aten::as_strided_copy(Tensor self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> "
              "Tensor",
    .addresses_storage = true, .rule = rules::view_copy<rules::as_strided>}; };
struct op_as_strided_scatter { static constexpr op_def def{
    .schema = "aten::as_strided_scatter(Tensor self, Tensor src, SymInt[] size, SymInt[] stride, SymInt? "
              "storage_offset=None) -> Tensor",
    .addresses_storage = true, .scatter_of = "aten::as_strided", .rule = rules::scatter_view<rules::as_strided>}; };
struct op_cat { static constexpr op_def def{
    .schema = "aten::cat(Tensor[] tensors, int dim=0) -> Tensor",
    .out = "aten::cat.out", .rule = rules::cat, .joins = "aten::slice.Tensor"}; };
struct op_cat_out { static constexpr op_def def{
    .schema = "aten::cat.out(Tensor[] tensors, int dim=0, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::cat>,
    .proven = {swept::contiguous_apart, swept::any_apart, unproven}}; };
struct op_clone { static constexpr op_def def{
    .schema = "aten::clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor",
    .elementwise = true, .role = role::clone, .rule = rules::clone}; };
struct op_constant_pad_nd { static constexpr op_def def{
    .schema = "aten::constant_pad_nd(Tensor self, SymInt[] pad, Scalar value=0) -> Tensor",
    .rule = rules::constant_pad}; };
struct op_copy { static constexpr op_def def{
    .schema = "aten::copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor",
    .overwrites = "self", .elementwise = true, .keeps_layout = true, .in_place = "aten::copy_", .role = role::copy,
    .rule = rules::copy}; };
struct op_copy_in_place { static constexpr op_def def{
    .schema = "aten::copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)",
    .overwrites = "self", .elementwise = true, .role = role::copy_into, .rule = rules::in_place<rules::copy>,
    .proven = {swept::any_identical, swept::any_identical, swept::any_identical}}; };
struct op_diagonal_scatter { static constexpr op_def def{
    .schema = "aten::diagonal_scatter(Tensor self, Tensor src, int offset=0, int dim1=0, int dim2=1) -> Tensor",
    .scatter_of = "aten::diagonal", .rule = rules::scatter_view<rules::diagonal>}; };
struct op_fill_scalar { static constexpr op_def def{
    .schema = "aten::fill.Scalar(Tensor self, Scalar value) -> Tensor",
    .overwrites = "self", .elementwise = true, .in_place = "aten::fill_.Scalar", .rule = rules::fresh_like}; };
struct op_fill_in_place_scalar { static constexpr op_def def{
    .schema = "aten::fill_.Scalar(Tensor(a!) self, Scalar value) -> Tensor(a!)",
    .overwrites = "self", .elementwise = true, .rule = rules::in_place<rules::fresh_like>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_fill_tensor { static constexpr op_def def{
    .schema = "aten::fill.Tensor(Tensor self, Tensor value) -> Tensor",
    .overwrites = "self", .elementwise = true, .in_place = "aten::fill_.Tensor", .rule = rules::fresh_like}; };
struct op_fill_in_place_tensor { static constexpr op_def def{
    .schema = "aten::fill_.Tensor(Tensor(a!) self, Tensor value) -> Tensor(a!)",
    .overwrites = "self", .elementwise = true, .rule = rules::in_place<rules::fresh_like>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_flip { static constexpr op_def def{
    .schema = "aten::flip(Tensor self, int[] dims) -> Tensor",
    .rule = rules::fresh_like}; };
struct op_lift_fresh_copy { static constexpr op_def def{
    .schema = "aten::lift_fresh_copy(Tensor self) -> Tensor",
    .rule = rules::fresh_contiguous}; };
struct op_repeat { static constexpr op_def def{
    .schema = "aten::repeat(Tensor self, SymInt[] repeats) -> Tensor",
    .rule = rules::repeat}; };
struct op_roll { static constexpr op_def def{
    .schema = "aten::roll(Tensor self, SymInt[1] shifts, int[1] dims=[]) -> Tensor",
    .rule = rules::roll}; };
struct op_select_copy_int { static constexpr op_def def{
    .schema = "aten::select_copy.int(Tensor self, int dim, SymInt index) -> Tensor",
    .rule = rules::view_copy<rules::select>}; };
struct op_select_scatter { static constexpr op_def def{
    .schema = "aten::select_scatter(Tensor self, Tensor src, int dim, SymInt index) -> Tensor",
    .scatter_of = "aten::select.int", .rule = rules::scatter_view<rules::select>}; };
struct op_slice_copy_tensor { static constexpr op_def def{
    .schema = "aten::slice_copy.Tensor(Tensor self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1)"
              " -> Tensor",
    .rule = rules::view_copy<rules::slice>}; };
struct op_slice_scatter { static constexpr op_def def{
    .schema = "aten::slice_scatter(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt"
              " step=1) -> Tensor",
    .scatter_of = "aten::slice.Tensor", .rule = rules::scatter_view<rules::slice>}; };
struct op_stack { static constexpr op_def def{
    .schema = "aten::stack(Tensor[] tensors, int dim=0) -> Tensor",
    .out = "aten::stack.out", .rule = rules::stack, .joins = "aten::select.int"}; };
struct op_stack_out { static constexpr op_def def{
    .schema = "aten::stack.out(Tensor[] tensors, int dim=0, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::stack>,
    .proven = {swept::contiguous_apart, swept::any_apart, unproven}}; };
inline constexpr auto group_0 = group<op_private_to_copy, op_as_strided_copy, op_as_strided_scatter, op_cat,
    op_cat_out, op_clone, op_constant_pad_nd, op_copy, op_copy_in_place, op_diagonal_scatter, op_fill_scalar,
    op_fill_in_place_scalar, op_fill_tensor, op_fill_in_place_tensor, op_flip, op_lift_fresh_copy, op_repeat,
    op_roll, op_select_copy_int, op_select_scatter, op_slice_copy_tensor, op_slice_scatter, op_stack, op_stack_out>;

struct op_tril { static constexpr op_def def{
    .schema = "aten::tril(Tensor self, SymInt diagonal=0) -> Tensor",
    .in_place = "aten::tril_", .out = "aten::tril.out", .rule = rules::fresh_contiguous}; };
struct op_tril_in_place { static constexpr op_def def{
    .schema = "aten::tril_(Tensor(a!) self, SymInt diagonal=0) -> Tensor(a!)",
    .rule = rules::in_place<rules::fresh_contiguous>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_tril_out { static constexpr op_def def{
    .schema = "aten::tril.out(Tensor self, SymInt diagonal=0, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::fresh_contiguous>,
    .proven = {swept::contiguous_apart, swept::any_apart, unproven}}; };
struct op_triu { static constexpr op_def def{
    .schema = "aten::triu(Tensor self, SymInt diagonal=0) -> Tensor",
    .in_place = "aten::triu_", .out = "aten::triu.out", .rule = rules::fresh_contiguous}; };
struct op_triu_in_place { static constexpr op_def def{
    .schema = "aten::triu_(Tensor(a!) self, SymInt diagonal=0) -> Tensor(a!)",
    .rule = rules::in_place<rules::fresh_contiguous>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_triu_out { static constexpr op_def def{
    .schema = "aten::triu.out(Tensor self, SymInt diagonal=0, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::fresh_contiguous>,
    .proven = {swept::contiguous_apart, swept::any_apart, unproven}}; };
struct op_zero { static constexpr op_def def{
    .schema = "aten::zero(Tensor self) -> Tensor",
    .overwrites = "self", .elementwise = true, .in_place = "aten::zero_", .rule = rules::fresh_like}; };
struct op_zero_in_place { static constexpr op_def def{
    .schema = "aten::zero_(Tensor(a!) self) -> Tensor(a!)",
    .overwrites = "self", .elementwise = true, .rule = rules::in_place<rules::fresh_like>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct prim_convert_element_type { static constexpr op_def def{
    .schema = "prims::convert_element_type(Tensor a, ScalarType dtype) -> Tensor",
    .elementwise = true, .rule = rules::to_copy}; };
inline constexpr auto group_1 = group<op_tril, op_tril_in_place, op_tril_out, op_triu, op_triu_in_place,
    op_triu_out, op_zero, op_zero_in_place, prim_convert_element_type>;

}  // namespace hoplite::detail::aten_copies

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 2> copies{
    detail::aten_copies::group_0, detail::aten_copies::group_1};
}  // namespace hoplite::aten
// clang-format on
