// Reductions, scans and sorts.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/pointwise.hpp>
#include <hoplite/dialects/rules/reductions.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_reductions {

struct op_private_log_softmax { static constexpr op_def def{
    .schema = "aten::_log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor",
    .out = "aten::_log_softmax.out", .rule = rules::softmax}; };
struct op_private_log_softmax_out { static constexpr op_def def{
    .schema = "aten::_log_softmax.out(Tensor self, int dim, bool half_to_float, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::softmax>,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_private_softmax { static constexpr op_def def{
    .schema = "aten::_softmax(Tensor self, int dim, bool half_to_float) -> Tensor",
    .out = "aten::_softmax.out", .rule = rules::softmax}; };
struct op_private_softmax_out { static constexpr op_def def{
    .schema = "aten::_softmax.out(Tensor self, int dim, bool half_to_float, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::softmax>,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_all { static constexpr op_def def{
    .schema = "aten::all(Tensor self) -> Tensor",
    .out = "aten::all.all_out", .rule = rules::reduce_bool}; };
struct op_all_all_out { static constexpr op_def def{
    .schema = "aten::all.all_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_bool>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_all_dim { static constexpr op_def def{
    .schema = "aten::all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor",
    .out = "aten::all.out", .rule = rules::reduce_bool}; };
struct op_all_out { static constexpr op_def def{
    .schema = "aten::all.out(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_bool>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_amax { static constexpr op_def def{
    .schema = "aten::amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
    .out = "aten::amax.out", .rule = rules::reduce_same}; };
struct op_amax_out { static constexpr op_def def{
    .schema = "aten::amax.out(Tensor self, int[1] dim=[], bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_same>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_amin { static constexpr op_def def{
    .schema = "aten::amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
    .out = "aten::amin.out", .rule = rules::reduce_same}; };
struct op_amin_out { static constexpr op_def def{
    .schema = "aten::amin.out(Tensor self, int[1] dim=[], bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_same>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_any { static constexpr op_def def{
    .schema = "aten::any(Tensor self) -> Tensor",
    .out = "aten::any.all_out", .rule = rules::reduce_bool}; };
struct op_any_all_out { static constexpr op_def def{
    .schema = "aten::any.all_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_bool>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_any_dim { static constexpr op_def def{
    .schema = "aten::any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor",
    .out = "aten::any.out", .rule = rules::reduce_bool}; };
struct op_any_out { static constexpr op_def def{
    .schema = "aten::any.out(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_bool>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_argmax { static constexpr op_def def{
    .schema = "aten::argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor",
    .out = "aten::argmax.out", .rule = rules::arg_reduce}; };
struct op_argmax_out { static constexpr op_def def{
    .schema = "aten::argmax.out(Tensor self, int? dim=None, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::arg_reduce>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_argmin { static constexpr op_def def{
    .schema = "aten::argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor",
    .out = "aten::argmin.out", .rule = rules::arg_reduce}; };
struct op_argmin_out { static constexpr op_def def{
    .schema = "aten::argmin.out(Tensor self, int? dim=None, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::arg_reduce>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_cumsum { static constexpr op_def def{
    .schema = "aten::cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor",
    .in_place = "aten::cumsum_", .out = "aten::cumsum.out", .rule = rules::cumulative}; };
struct op_cumsum_in_place { static constexpr op_def def{
    .schema = "aten::cumsum_(Tensor(a!) self, int dim, *, ScalarType? dtype=None) -> Tensor(a!)",
    .rule = rules::in_place<rules::cumulative>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_cumsum_out { static constexpr op_def def{
    .schema = "aten::cumsum.out(Tensor self, int dim, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::cumulative>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_linalg_vector_norm { static constexpr op_def def{
    .schema = "aten::linalg_vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, "
              "ScalarType? dtype=None) -> Tensor",
    .out = "aten::linalg_vector_norm.out", .rule = rules::deviation}; };
struct op_linalg_vector_norm_out { static constexpr op_def def{
    .schema = "aten::linalg_vector_norm.out(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, "
              "ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::deviation>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
inline constexpr auto group_0 = group<op_private_log_softmax, op_private_log_softmax_out, op_private_softmax,
    op_private_softmax_out, op_all, op_all_all_out, op_all_dim, op_all_out, op_amax, op_amax_out, op_amin,
    op_amin_out, op_any, op_any_all_out, op_any_dim, op_any_out, op_argmax, op_argmax_out, op_argmin,
    op_argmin_out, op_cumsum, op_cumsum_in_place, op_cumsum_out, op_linalg_vector_norm, op_linalg_vector_norm_out>;

struct op_max { static constexpr op_def def{
    .schema = "aten::max(Tensor self) -> Tensor",
    .out = "aten::max.unary_out", .rule = rules::reduce_same}; };
struct op_max_unary_out { static constexpr op_def def{
    .schema = "aten::max.unary_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_same>,
    .proven = {swept::any_apart_nonempty, swept::any_apart_nonempty, unproven}}; };
struct op_max_dim { static constexpr op_def def{
    .schema = "aten::max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .out = "aten::max.dim_max", .rule = rules::reduce_with_indices}; };
struct op_max_dim_max { static constexpr op_def def{
    .schema = "aten::max.dim_max(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) max, Tensor(b!) "
              "max_values) -> (Tensor(a!) values, Tensor(b!) indices)",
    .overwrites = "max, max_values", .rule = rules::out<rules::reduce_with_indices>,
    .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_max_other { static constexpr op_def def{
    .schema = "aten::max.other(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .out = "aten::max.out", .rule = rules::pointwise}; };
struct op_max_out { static constexpr op_def def{
    .schema = "aten::max.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_mean { static constexpr op_def def{
    .schema = "aten::mean(Tensor self, *, ScalarType? dtype=None) -> Tensor",
    .out = "aten::mean.dtype_out", .rule = rules::mean}; };
struct op_mean_dtype_out { static constexpr op_def def{
    .schema = "aten::mean.dtype_out(Tensor self, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mean>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_mean_dim { static constexpr op_def def{
    .schema = "aten::mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    .out = "aten::mean.out", .rule = rules::mean}; };
struct op_mean_out { static constexpr op_def def{
    .schema = "aten::mean.out(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None, Tensor(a!) "
              "out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mean>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_min { static constexpr op_def def{
    .schema = "aten::min(Tensor self) -> Tensor",
    .out = "aten::min.unary_out", .rule = rules::reduce_same}; };
struct op_min_unary_out { static constexpr op_def def{
    .schema = "aten::min.unary_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::reduce_same>,
    .proven = {swept::any_apart_nonempty, swept::any_apart_nonempty, unproven}}; };
struct op_min_dim { static constexpr op_def def{
    .schema = "aten::min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    .out = "aten::min.dim_min", .rule = rules::reduce_with_indices}; };
struct op_min_dim_min { static constexpr op_def def{
    .schema = "aten::min.dim_min(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) min, Tensor(b!) "
              "min_indices) -> (Tensor(a!) values, Tensor(b!) indices)",
    .overwrites = "min, min_indices", .rule = rules::out<rules::reduce_with_indices>,
    .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_min_other { static constexpr op_def def{
    .schema = "aten::min.other(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .out = "aten::min.out", .rule = rules::pointwise}; };
struct op_min_out { static constexpr op_def def{
    .schema = "aten::min.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_sort { static constexpr op_def def{
    .schema = "aten::sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)",
    .out = "aten::sort.values", .rule = rules::sort}; };
struct op_sort_values { static constexpr op_def def{
    .schema = "aten::sort.values(Tensor self, int dim=-1, bool descending=False, *, Tensor(a!) values, Tensor(b!) "
              "indices) -> (Tensor(a!) values, Tensor(b!) indices)",
    .overwrites = "values, indices", .rule = rules::out<rules::sort>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_sum { static constexpr op_def def{
    .schema = "aten::sum(Tensor self, *, ScalarType? dtype=None) -> Tensor",
    .rule = rules::sum}; };
struct op_sum_dim_intlist { static constexpr op_def def{
    .schema = "aten::sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> "
              "Tensor",
    .out = "aten::sum.IntList_out", .rule = rules::sum}; };
struct op_sum_intlist_out { static constexpr op_def def{
    .schema = "aten::sum.IntList_out(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None, "
              "Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::sum>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_topk { static constexpr op_def def{
    .schema = "aten::topk(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor "
              "values, Tensor indices)",
    .out = "aten::topk.values", .rule = rules::topk}; };
struct op_topk_values { static constexpr op_def def{
    .schema = "aten::topk.values(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True, *, "
              "Tensor(a!) values, Tensor(b!) indices) -> (Tensor(a!) values, Tensor(b!) indices)",
    .overwrites = "values, indices", .rule = rules::out<rules::topk>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_var_mean_correction { static constexpr op_def def{
    .schema = "aten::var_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool "
              "keepdim=False) -> (Tensor, Tensor)",
    .rule = rules::var_mean}; };
inline constexpr auto group_1 = group<op_max, op_max_unary_out, op_max_dim, op_max_dim_max, op_max_other,
    op_max_out, op_mean, op_mean_dtype_out, op_mean_dim, op_mean_out, op_min, op_min_unary_out, op_min_dim,
    op_min_dim_min, op_min_other, op_min_out, op_sort, op_sort_values, op_sum, op_sum_dim_intlist,
    op_sum_intlist_out, op_topk, op_topk_values, op_var_mean_correction>;

}  // namespace hoplite::detail::aten_reductions

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 2> reductions{
    detail::aten_reductions::group_0, detail::aten_reductions::group_1};
}  // namespace hoplite::aten
// clang-format on
