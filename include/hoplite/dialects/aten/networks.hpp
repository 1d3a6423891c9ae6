// Matrix products, convolution, normalization and attention.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/attention.hpp>
#include <hoplite/dialects/rules/convolution.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/matmul.hpp>
#include <hoplite/dialects/rules/normalization.hpp>
#include <hoplite/dialects/rules/reductions.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_networks {

struct op_private_native_batch_norm_legit_functional { static constexpr op_def def{
    .schema = "aten::_native_batch_norm_legit_functional(Tensor input, Tensor? weight, Tensor? bias, Tensor "
              "running_mean, Tensor running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, "
              "Tensor, Tensor running_mean_out, Tensor running_var_out)",
    .copies_base = true, .in_place = "aten::_native_batch_norm_legit", .rule = rules::batch_norm}; };
struct op_private_native_batch_norm_legit { static constexpr op_def def{
    .schema = "aten::_native_batch_norm_legit(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!) running_mean, "
              "Tensor(b!) running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)",
    .rule = rules::batch_norm, .proven = {swept::any_apart_nonempty, swept::any_apart_nonempty, unproven}}; };
struct op_private_native_batch_norm_legit_no_training { static constexpr op_def def{
    .schema = "aten::_native_batch_norm_legit_no_training(Tensor input, Tensor? weight, Tensor? bias, Tensor "
              "running_mean, Tensor running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor)",
    .rule = rules::batch_norm}; };
struct op_private_scaled_dot_product_flash_attention_for_cpu { static constexpr op_def def{
    .schema = "aten::_scaled_dot_product_flash_attention_for_cpu(Tensor query, Tensor key, Tensor value, float "
              "dropout_p=0., bool is_causal=False, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor output,"
              " Tensor logsumexp)",
    .rule = rules::flash_attention_cpu}; };
struct op_private_scaled_dot_product_flash_attention_for_cpu_backward { static constexpr op_def def{
    .schema = "aten::_scaled_dot_product_flash_attention_for_cpu_backward(Tensor grad_out, Tensor query, Tensor "
              "key, Tensor value, Tensor out, Tensor logsumexp, float dropout_p, bool is_causal, *, Tensor? "
              "attn_mask=None, float? scale=None) -> (Tensor grad_query, Tensor grad_key, Tensor grad_value)",
    .rule = rules::flash_attention_cpu_backward}; };
struct op_addmm { static constexpr op_def def{
    .schema = "aten::addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    .in_place = "aten::addmm_", .out = "aten::addmm.out", .rule = rules::addmm, .returns_contiguous = true}; };
struct op_addmm_in_place { static constexpr op_def def{
    .schema = "aten::addmm_(Tensor(a!) self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> "
              "Tensor(a!)",
    .rule = rules::in_place<rules::addmm>, .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_addmm_out { static constexpr op_def def{
    .schema = "aten::addmm.out(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1, Tensor(a!) "
              "out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::addmm>,
    .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_addmm_dtype { static constexpr op_def def{
    .schema = "aten::addmm.dtype(Tensor self, Tensor mat1, Tensor mat2, ScalarType out_dtype, *, Scalar beta=1, "
              "Scalar alpha=1) -> Tensor",
    .out = "aten::addmm.dtype_out"}; };
struct op_addmm_dtype_out { static constexpr op_def def{
    .schema = "aten::addmm.dtype_out(Tensor self, Tensor mat1, Tensor mat2, ScalarType out_dtype, *, Scalar beta=1,"
              " Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::written, .proven = {unproven, swept::contiguous_apart, unproven}}; };
struct op_bmm { static constexpr op_def def{
    .schema = "aten::bmm(Tensor self, Tensor mat2) -> Tensor",
    .out = "aten::bmm.out", .rule = rules::mm, .returns_contiguous = true}; };
struct op_bmm_out { static constexpr op_def def{
    .schema = "aten::bmm.out(Tensor self, Tensor mat2, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mm>,
    .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_bmm_dtype { static constexpr op_def def{
    .schema = "aten::bmm.dtype(Tensor self, Tensor mat2, ScalarType out_dtype) -> Tensor",
    .out = "aten::bmm.dtype_out", .rule = rules::mm}; };
struct op_bmm_dtype_out { static constexpr op_def def{
    .schema = "aten::bmm.dtype_out(Tensor self, Tensor mat2, ScalarType out_dtype, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mm>, .proven = {unproven, swept::contiguous_apart, unproven}}; };
struct op_convolution { static constexpr op_def def{
    .schema = "aten::convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, "
              "SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor",
    .rule = rules::convolution}; };
struct op_linear { static constexpr op_def def{
    .schema = "aten::linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor",
    .out = "aten::linear.out", .rule = rules::linear}; };
struct op_linear_out { static constexpr op_def def{
    .schema = "aten::linear.out(Tensor input, Tensor weight, Tensor? bias=None, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::linear>,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_matmul { static constexpr op_def def{
    .schema = "aten::matmul(Tensor self, Tensor other) -> Tensor",
    .out = "aten::matmul.out", .rule = rules::matmul}; };
struct op_matmul_out { static constexpr op_def def{
    .schema = "aten::matmul.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::matmul>,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_max_pool2d_with_indices { static constexpr op_def def{
    .schema = "aten::max_pool2d_with_indices(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, "
              "int[2] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)",
    .out = "aten::max_pool2d_with_indices.out", .rule = rules::max_pool<2>}; };
struct op_max_pool2d_with_indices_out { static constexpr op_def def{
    .schema = "aten::max_pool2d_with_indices.out(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] "
              "padding=0, int[2] dilation=1, bool ceil_mode=False, *, Tensor(a!) out, Tensor(b!) indices) -> "
              "(Tensor(a!), Tensor(b!))",
    .overwrites = "out, indices", .rule = rules::out<rules::max_pool<2>>,
    .proven = {swept::any_apart_nonempty, swept::all_contiguous_apart_nonempty, unproven}}; };
struct op_mm { static constexpr op_def def{
    .schema = "aten::mm(Tensor self, Tensor mat2) -> Tensor",
    .out = "aten::mm.out", .rule = rules::mm, .returns_contiguous = true}; };
struct op_mm_out { static constexpr op_def def{
    .schema = "aten::mm.out(Tensor self, Tensor mat2, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mm>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_mm_dtype { static constexpr op_def def{
    .schema = "aten::mm.dtype(Tensor self, Tensor mat2, ScalarType out_dtype) -> Tensor",
    .out = "aten::mm.dtype_out", .rule = rules::mm}; };
struct op_mm_dtype_out { static constexpr op_def def{
    .schema = "aten::mm.dtype_out(Tensor self, Tensor mat2, ScalarType out_dtype, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mm>, .proven = {unproven, swept::any_apart, unproven}}; };
inline constexpr auto group_0 = group<op_private_native_batch_norm_legit_functional,
    op_private_native_batch_norm_legit, op_private_native_batch_norm_legit_no_training,
    op_private_scaled_dot_product_flash_attention_for_cpu,
    op_private_scaled_dot_product_flash_attention_for_cpu_backward, op_addmm, op_addmm_in_place, op_addmm_out,
    op_addmm_dtype, op_addmm_dtype_out, op_bmm, op_bmm_out, op_bmm_dtype, op_bmm_dtype_out, op_convolution,
    op_linear, op_linear_out, op_matmul, op_matmul_out, op_max_pool2d_with_indices, op_max_pool2d_with_indices_out,
    op_mm, op_mm_out, op_mm_dtype, op_mm_dtype_out>;

struct op_mv { static constexpr op_def def{
    .schema = "aten::mv(Tensor self, Tensor vec) -> Tensor",
    .out = "aten::mv.out", .rule = rules::mm}; };
struct op_mv_out { static constexpr op_def def{
    .schema = "aten::mv.out(Tensor self, Tensor vec, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .rule = rules::out<rules::mm>,
    .proven = {swept::any_apart, swept::contiguous_apart, unproven}}; };
struct op_native_batch_norm { static constexpr op_def def{
    .schema = "aten::native_batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? "
              "running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)",
    .also_writes = "running_mean, running_var", .also_writes_if = "training", .rule = rules::batch_norm}; };
struct op_native_layer_norm { static constexpr op_def def{
    .schema = "aten::native_layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float"
              " eps) -> (Tensor, Tensor, Tensor)",
    .rule = rules::layer_norm}; };
struct op_nll_loss_forward { static constexpr op_def def{
    .schema = "aten::nll_loss_forward(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt "
              "ignore_index) -> (Tensor output, Tensor total_weight)",
    .out = "aten::nll_loss_forward.output", .rule = rules::nll_loss_forward}; };
struct op_nll_loss_forward_output { static constexpr op_def def{
    .schema = "aten::nll_loss_forward.output(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt "
              "ignore_index, *, Tensor(a!) output, Tensor(b!) total_weight) -> (Tensor(a!), Tensor(b!))",
    .overwrites = "output, total_weight", .rule = rules::out<rules::nll_loss_forward>,
    .proven = {swept::any_apart, swept::dense_apart, unproven}}; };
struct prim_private_low_memory_max_pool_with_offsets { static constexpr op_def def{
    .schema = "prims::_low_memory_max_pool_with_offsets(Tensor self, SymInt[] kernel_size, SymInt[] stride, "
              "SymInt[] padding, SymInt[] dilation, bool ceil_mode) -> (Tensor, Tensor)",
    .rule = rules::low_memory_max_pool}; };
inline constexpr auto group_1 = group<op_mv, op_mv_out, op_native_batch_norm, op_native_layer_norm,
    op_nll_loss_forward, op_nll_loss_forward_output, prim_private_low_memory_max_pool_with_offsets>;

}  // namespace hoplite::detail::aten_networks

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 2> networks{
    detail::aten_networks::group_0, detail::aten_networks::group_1};
}  // namespace hoplite::aten
// clang-format on
