// Reads and writes through index tensors and masks.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/indexing.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_indexing {

struct op_private_unsafe_masked_index_put_accumulate { static constexpr op_def def{
    .schema = "aten::_unsafe_masked_index_put_accumulate(Tensor self, Tensor mask, Tensor?[] indices, Tensor "
              "values) -> Tensor",
    .rule = rules::masked_index_put}; };
struct op_embedding { static constexpr op_def def{
    .schema = "aten::embedding(Tensor weight, Tensor indices, SymInt padding_idx=-1, bool scale_grad_by_freq=False,"
              " bool sparse=False) -> Tensor",
    .rule = rules::embedding}; };
struct op_gather { static constexpr op_def def{
    .schema = "aten::gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor",
    .out = "aten::gather.out", .rule = rules::gather}; };
struct op_gather_out { static constexpr op_def def{
    .schema = "aten::gather.out(Tensor self, int dim, Tensor index, *, bool sparse_grad=False, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::gather>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_tensor { static constexpr op_def def{
    .schema = "aten::index.Tensor(Tensor self, Tensor?[] indices) -> Tensor",
    .out = "aten::index.Tensor_out", .rule = rules::index}; };
struct op_index_tensor_out { static constexpr op_def def{
    .schema = "aten::index.Tensor_out(Tensor self, Tensor?[] indices, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::index>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_add { static constexpr op_def def{
    .schema = "aten::index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor",
    .copies_base = true, .in_place = "aten::index_add_", .out = "aten::index_add.out", .rule = rules::index_update}; };
struct op_index_add_in_place { static constexpr op_def def{
    .schema = "aten::index_add_(Tensor(a!) self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> "
              "Tensor(a!)",
    .rule = rules::in_place<rules::index_update>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_add_out { static constexpr op_def def{
    .schema = "aten::index_add.out(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1, Tensor(a!)"
              " out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::index_update>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_copy { static constexpr op_def def{
    .schema = "aten::index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor",
    .copies_base = true, .in_place = "aten::index_copy_", .out = "aten::index_copy.out",
    .rule = rules::index_update}; };
struct op_index_copy_in_place { static constexpr op_def def{
    .schema = "aten::index_copy_(Tensor(a!) self, int dim, Tensor index, Tensor source) -> Tensor(a!)",
    .rule = rules::in_place<rules::index_update>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_copy_out { static constexpr op_def def{
    .schema = "aten::index_copy.out(Tensor self, int dim, Tensor index, Tensor source, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::index_update>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_fill_int_scalar { static constexpr op_def def{
    .schema = "aten::index_fill.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
    .copies_base = true, .in_place = "aten::index_fill_.int_Scalar", .rule = rules::index_fill}; };
struct op_index_fill_in_place_int_scalar { static constexpr op_def def{
    .schema = "aten::index_fill_.int_Scalar(Tensor(a!) self, int dim, Tensor index, Scalar value) -> Tensor(a!)",
    .rule = rules::in_place<rules::index_fill>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_fill_int_tensor { static constexpr op_def def{
    .schema = "aten::index_fill.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor",
    .copies_base = true, .in_place = "aten::index_fill_.int_Tensor", .rule = rules::index_fill}; };
struct op_index_fill_in_place_int_tensor { static constexpr op_def def{
    .schema = "aten::index_fill_.int_Tensor(Tensor(a!) self, int dim, Tensor index, Tensor value) -> Tensor(a!)",
    .rule = rules::in_place<rules::index_fill>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_index_put { static constexpr op_def def{
    .schema = "aten::index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor",
    .copies_base = true, .in_place = "aten::index_put_", .rule = rules::index_put}; };
struct op_index_put_in_place { static constexpr op_def def{
    .schema = "aten::index_put_(Tensor(a!) self, Tensor?[] indices, Tensor values, bool accumulate=False) -> "
              "Tensor(a!)",
    .rule = rules::in_place<rules::index_put>, .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_index_select { static constexpr op_def def{
    .schema = "aten::index_select(Tensor self, int dim, Tensor index) -> Tensor",
    .out = "aten::index_select.out", .rule = rules::index_select}; };
struct op_index_select_out { static constexpr op_def def{
    .schema = "aten::index_select.out(Tensor self, int dim, Tensor index, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::index_select>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_masked_scatter { static constexpr op_def def{
    .schema = "aten::masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor",
    .copies_base = true, .in_place = "aten::masked_scatter_", .rule = rules::masked_scatter}; };
struct op_masked_scatter_in_place { static constexpr op_def def{
    .schema = "aten::masked_scatter_(Tensor(a!) self, Tensor mask, Tensor source) -> Tensor(a!)",
    .rule = rules::in_place<rules::masked_scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_nonzero { static constexpr op_def def{
    .schema = "aten::nonzero(Tensor self) -> Tensor",
    .rule = rules::nonzero}; };
inline constexpr auto group_0 = group<op_private_unsafe_masked_index_put_accumulate, op_embedding, op_gather,
    op_gather_out, op_index_tensor, op_index_tensor_out, op_index_add, op_index_add_in_place, op_index_add_out,
    op_index_copy, op_index_copy_in_place, op_index_copy_out, op_index_fill_int_scalar,
    op_index_fill_in_place_int_scalar, op_index_fill_int_tensor, op_index_fill_in_place_int_tensor, op_index_put,
    op_index_put_in_place, op_index_select, op_index_select_out, op_masked_scatter, op_masked_scatter_in_place,
    op_nonzero>;

struct op_scatter_reduce { static constexpr op_def def{
    .schema = "aten::scatter.reduce(Tensor self, int dim, Tensor index, Tensor src, *, str reduce) -> Tensor",
    .copies_base = true, .in_place = "aten::scatter_.reduce", .out = "aten::scatter.reduce_out",
    .rule = rules::scatter}; };
struct op_scatter_in_place_reduce { static constexpr op_def def{
    .schema = "aten::scatter_.reduce(Tensor(a!) self, int dim, Tensor index, Tensor src, *, str reduce) -> "
              "Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_reduce_out { static constexpr op_def def{
    .schema = "aten::scatter.reduce_out(Tensor self, int dim, Tensor index, Tensor src, *, str reduce, Tensor(a!) "
              "out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_src { static constexpr op_def def{
    .schema = "aten::scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
    .copies_base = true, .in_place = "aten::scatter_.src", .out = "aten::scatter.src_out", .rule = rules::scatter}; };
struct op_scatter_in_place_src { static constexpr op_def def{
    .schema = "aten::scatter_.src(Tensor(a!) self, int dim, Tensor index, Tensor src) -> Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_src_out { static constexpr op_def def{
    .schema = "aten::scatter.src_out(Tensor self, int dim, Tensor index, Tensor src, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_value { static constexpr op_def def{
    .schema = "aten::scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor",
    .copies_base = true, .in_place = "aten::scatter_.value", .out = "aten::scatter.value_out",
    .rule = rules::scatter}; };
struct op_scatter_in_place_value { static constexpr op_def def{
    .schema = "aten::scatter_.value(Tensor(a!) self, int dim, Tensor index, Scalar value) -> Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_value_out { static constexpr op_def def{
    .schema = "aten::scatter.value_out(Tensor self, int dim, Tensor index, Scalar value, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_value_reduce { static constexpr op_def def{
    .schema = "aten::scatter.value_reduce(Tensor self, int dim, Tensor index, Scalar value, *, str reduce) -> "
              "Tensor",
    .copies_base = true, .in_place = "aten::scatter_.value_reduce", .out = "aten::scatter.value_reduce_out",
    .rule = rules::scatter}; };
struct op_scatter_in_place_value_reduce { static constexpr op_def def{
    .schema = "aten::scatter_.value_reduce(Tensor(a!) self, int dim, Tensor index, Scalar value, *, str reduce) -> "
              "Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_value_reduce_out { static constexpr op_def def{
    .schema = "aten::scatter.value_reduce_out(Tensor self, int dim, Tensor index, Scalar value, *, str reduce, "
              "Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_add { static constexpr op_def def{
    .schema = "aten::scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor",
    .copies_base = true, .in_place = "aten::scatter_add_", .out = "aten::scatter_add.out", .rule = rules::scatter}; };
struct op_scatter_add_in_place { static constexpr op_def def{
    .schema = "aten::scatter_add_(Tensor(a!) self, int dim, Tensor index, Tensor src) -> Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_add_out { static constexpr op_def def{
    .schema = "aten::scatter_add.out(Tensor self, int dim, Tensor index, Tensor src, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_reduce_two { static constexpr op_def def{
    .schema = "aten::scatter_reduce.two(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool "
              "include_self=True) -> Tensor",
    .copies_base = true, .in_place = "aten::scatter_reduce_.two", .out = "aten::scatter_reduce.two_out",
    .rule = rules::scatter}; };
struct op_scatter_reduce_in_place_two { static constexpr op_def def{
    .schema = "aten::scatter_reduce_.two(Tensor(a!) self, int dim, Tensor index, Tensor src, str reduce, *, bool "
              "include_self=True) -> Tensor(a!)",
    .rule = rules::in_place<rules::scatter>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_scatter_reduce_two_out { static constexpr op_def def{
    .schema = "aten::scatter_reduce.two_out(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool "
              "include_self=True, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::scatter>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_private_unsafe_index_put { static constexpr op_def def{
    .schema = "aten::_unsafe_index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> "
              "Tensor",
    .copies_base = true, .in_place = "aten::index_put_", .rule = rules::index_put}; };
inline constexpr auto group_1 = group<op_scatter_reduce, op_scatter_in_place_reduce, op_scatter_reduce_out,
    op_scatter_src, op_scatter_in_place_src, op_scatter_src_out, op_scatter_value, op_scatter_in_place_value,
    op_scatter_value_out, op_scatter_value_reduce, op_scatter_in_place_value_reduce, op_scatter_value_reduce_out,
    op_scatter_add, op_scatter_add_in_place, op_scatter_add_out, op_scatter_reduce_two,
    op_scatter_reduce_in_place_two, op_scatter_reduce_two_out, op_private_unsafe_index_put>;

}  // namespace hoplite::detail::aten_indexing

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 2> indexing{
    detail::aten_indexing::group_0, detail::aten_indexing::group_1};
}  // namespace hoplite::aten
// clang-format on
