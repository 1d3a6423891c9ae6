// Operators on lists of tensors, and the fused optimizers.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/foreach.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/pointwise.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_foreach {

struct op_private_foreach_add_list { static constexpr op_def def{
    .schema = "aten::_foreach_add.List(Tensor[] self, Tensor[] other, *, Scalar alpha=1) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_add_.List", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_add_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_add_.List(Tensor(a!)[] self, Tensor[] other, *, Scalar alpha=1) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_add_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_add.Scalar(Tensor[] self, Scalar scalar) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_add_.Scalar", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_add_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_add_.Scalar(Tensor(a!)[] self, Scalar scalar) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_add_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_add.ScalarList(Tensor[] self, Scalar[] scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_add_.ScalarList", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_add_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_add_.ScalarList(Tensor(a!)[] self, Scalar[] scalars) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_add_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_add.Tensor(Tensor[] self, Tensor other, *, Scalar alpha=1) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_add_.Tensor", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_add_in_place_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_add_.Tensor(Tensor(a!)[] self, Tensor other, *, Scalar alpha=1) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_apart, swept::any_identical, unproven}}; };
struct op_private_foreach_addcdiv_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv.Scalar(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar value=1) -> "
              "Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_addcdiv_.Scalar",
    .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_addcdiv_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv_.Scalar(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar "
              "value=1) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_addcdiv_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv.ScalarList(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] "
              "scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_addcdiv_.ScalarList",
    .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_addcdiv_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv_.ScalarList(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] "
              "scalars) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_addcdiv_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv.Tensor(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor scalars) -> "
              "Tensor[]",
    .in_place = "aten::_foreach_addcdiv_.Tensor"}; };
struct op_private_foreach_addcdiv_in_place_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_addcdiv_.Tensor(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor "
              "scalars) -> ()",
    .rule = rules::nothing, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_private_foreach_addcmul_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul.Scalar(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar value=1) -> "
              "Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_addcmul_.Scalar", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_addcmul_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul_.Scalar(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar "
              "value=1) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_addcmul_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul.ScalarList(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] "
              "scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_addcmul_.ScalarList", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_addcmul_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul_.ScalarList(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] "
              "scalars) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_addcmul_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul.Tensor(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor scalars) -> "
              "Tensor[]",
    .in_place = "aten::_foreach_addcmul_.Tensor"}; };
struct op_private_foreach_addcmul_in_place_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_addcmul_.Tensor(Tensor(a!)[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor "
              "scalars) -> ()",
    .rule = rules::nothing, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_private_foreach_copy { static constexpr op_def def{
    .schema = "aten::_foreach_copy(Tensor[] self, Tensor[] src, bool non_blocking=False) -> Tensor[] self_out",
    .overwrites = "self", .elementwise = true, .keeps_layout = true, .in_place = "aten::_foreach_copy_",
    .rule = rules::foreach<rules::copy>}; };
struct op_private_foreach_copy_in_place { static constexpr op_def def{
    .schema = "aten::_foreach_copy_(Tensor(a!)[] self, Tensor[] src, bool non_blocking=False) -> ()",
    .overwrites = "self", .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_div_list { static constexpr op_def def{
    .schema = "aten::_foreach_div.List(Tensor[] self, Tensor[] other) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_div_.List", .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_div_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_div_.List(Tensor(a!)[] self, Tensor[] other) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_0 = group<op_private_foreach_add_list, op_private_foreach_add_in_place_list,
    op_private_foreach_add_scalar, op_private_foreach_add_in_place_scalar, op_private_foreach_add_scalarlist,
    op_private_foreach_add_in_place_scalarlist, op_private_foreach_add_tensor,
    op_private_foreach_add_in_place_tensor, op_private_foreach_addcdiv_scalar,
    op_private_foreach_addcdiv_in_place_scalar, op_private_foreach_addcdiv_scalarlist,
    op_private_foreach_addcdiv_in_place_scalarlist, op_private_foreach_addcdiv_tensor,
    op_private_foreach_addcdiv_in_place_tensor, op_private_foreach_addcmul_scalar,
    op_private_foreach_addcmul_in_place_scalar, op_private_foreach_addcmul_scalarlist,
    op_private_foreach_addcmul_in_place_scalarlist, op_private_foreach_addcmul_tensor,
    op_private_foreach_addcmul_in_place_tensor, op_private_foreach_copy, op_private_foreach_copy_in_place,
    op_private_foreach_div_list, op_private_foreach_div_in_place_list>;

struct op_private_foreach_div_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_div.Scalar(Tensor[] self, Scalar scalar) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_div_.Scalar", .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_div_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_div_.Scalar(Tensor(a!)[] self, Scalar scalar) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_div_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_div.ScalarList(Tensor[] self, Scalar[] scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_div_.ScalarList",
    .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_div_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_div_.ScalarList(Tensor(a!)[] self, Scalar[] scalars) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_div_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_div.Tensor(Tensor[] self, Tensor other) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_div_.Tensor", .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_div_in_place_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_div_.Tensor(Tensor(a!)[] self, Tensor other) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_apart, swept::any_identical, unproven}}; };
struct op_private_foreach_lerp_list { static constexpr op_def def{
    .schema = "aten::_foreach_lerp.List(Tensor[] self, Tensor[] tensors1, Tensor[] weights) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_lerp_.List", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_lerp_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_lerp_.List(Tensor(a!)[] self, Tensor[] tensors1, Tensor[] weights) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_lerp_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_lerp.Scalar(Tensor[] self, Tensor[] tensors1, Scalar weight) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_lerp_.Scalar", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_lerp_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_lerp_.Scalar(Tensor(a!)[] self, Tensor[] tensors1, Scalar weight) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_lerp_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_lerp.ScalarList(Tensor[] self, Tensor[] tensors1, Scalar[] weight) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_lerp_.ScalarList", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_lerp_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_lerp_.ScalarList(Tensor(a!)[] self, Tensor[] tensors1, Scalar[] weight) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_mul_list { static constexpr op_def def{
    .schema = "aten::_foreach_mul.List(Tensor[] self, Tensor[] other) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_mul_.List", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_mul_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_mul_.List(Tensor(a!)[] self, Tensor[] other) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_mul_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_mul.Scalar(Tensor[] self, Scalar scalar) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_mul_.Scalar", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_mul_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_mul_.Scalar(Tensor(a!)[] self, Scalar scalar) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_mul_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_mul.ScalarList(Tensor[] self, Scalar[] scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_mul_.ScalarList", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_mul_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_mul_.ScalarList(Tensor(a!)[] self, Scalar[] scalars) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_mul_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_mul.Tensor(Tensor[] self, Tensor other) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_mul_.Tensor", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_mul_in_place_tensor { static constexpr op_def def{
    .schema = "aten::_foreach_mul_.Tensor(Tensor(a!)[] self, Tensor other) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_apart, swept::any_identical, unproven}}; };
struct op_private_foreach_neg { static constexpr op_def def{
    .schema = "aten::_foreach_neg(Tensor[] self) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_neg_", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_neg_in_place { static constexpr op_def def{
    .schema = "aten::_foreach_neg_(Tensor(a!)[] self) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_pow_list { static constexpr op_def def{
    .schema = "aten::_foreach_pow.List(Tensor[] self, Tensor[] exponent) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_pow_.List", .rule = rules::foreach<rules::power>}; };
struct op_private_foreach_pow_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_pow_.List(Tensor(a!)[] self, Tensor[] exponent) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_1 = group<op_private_foreach_div_scalar, op_private_foreach_div_in_place_scalar,
    op_private_foreach_div_scalarlist, op_private_foreach_div_in_place_scalarlist, op_private_foreach_div_tensor,
    op_private_foreach_div_in_place_tensor, op_private_foreach_lerp_list, op_private_foreach_lerp_in_place_list,
    op_private_foreach_lerp_scalar, op_private_foreach_lerp_in_place_scalar, op_private_foreach_lerp_scalarlist,
    op_private_foreach_lerp_in_place_scalarlist, op_private_foreach_mul_list, op_private_foreach_mul_in_place_list,
    op_private_foreach_mul_scalar, op_private_foreach_mul_in_place_scalar, op_private_foreach_mul_scalarlist,
    op_private_foreach_mul_in_place_scalarlist, op_private_foreach_mul_tensor,
    op_private_foreach_mul_in_place_tensor, op_private_foreach_neg, op_private_foreach_neg_in_place,
    op_private_foreach_pow_list, op_private_foreach_pow_in_place_list>;

struct op_private_foreach_pow_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_pow.Scalar(Tensor[] self, Scalar exponent) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_pow_.Scalar", .rule = rules::foreach<rules::power>}; };
struct op_private_foreach_pow_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_pow_.Scalar(Tensor(a!)[] self, Scalar exponent) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_pow_scalarandtensor { static constexpr op_def def{
    .schema = "aten::_foreach_pow.ScalarAndTensor(Scalar self, Tensor[] exponent) -> Tensor[]",
    .elementwise = true, .rule = rules::foreach<rules::power>}; };
struct op_private_foreach_pow_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_pow.ScalarList(Tensor[] self, Scalar[] exponent) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_pow_.ScalarList", .rule = rules::foreach<rules::power>}; };
struct op_private_foreach_pow_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_pow_.ScalarList(Tensor(a!)[] self, Scalar[] exponent) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_reciprocal { static constexpr op_def def{
    .schema = "aten::_foreach_reciprocal(Tensor[] self) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_reciprocal_", .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_reciprocal_in_place { static constexpr op_def def{
    .schema = "aten::_foreach_reciprocal_(Tensor(a!)[] self) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_sqrt { static constexpr op_def def{
    .schema = "aten::_foreach_sqrt(Tensor[] self) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_sqrt_", .rule = rules::foreach<rules::pointwise_float>}; };
struct op_private_foreach_sqrt_in_place { static constexpr op_def def{
    .schema = "aten::_foreach_sqrt_(Tensor(a!)[] self) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_sub_list { static constexpr op_def def{
    .schema = "aten::_foreach_sub.List(Tensor[] self, Tensor[] other, *, Scalar alpha=1) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_sub_.List", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_sub_in_place_list { static constexpr op_def def{
    .schema = "aten::_foreach_sub_.List(Tensor(a!)[] self, Tensor[] other, *, Scalar alpha=1) -> ()",
    .elementwise = true, .rule = rules::nothing, .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_private_foreach_sub_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_sub.Scalar(Tensor[] self, Scalar scalar) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_sub_.Scalar", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_sub_in_place_scalar { static constexpr op_def def{
    .schema = "aten::_foreach_sub_.Scalar(Tensor(a!)[] self, Scalar scalar) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_sub_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_sub.ScalarList(Tensor[] self, Scalar[] scalars) -> Tensor[]",
    .elementwise = true, .in_place = "aten::_foreach_sub_.ScalarList", .rule = rules::foreach<rules::pointwise>}; };
struct op_private_foreach_sub_in_place_scalarlist { static constexpr op_def def{
    .schema = "aten::_foreach_sub_.ScalarList(Tensor(a!)[] self, Scalar[] scalars) -> ()",
    .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_foreach_zero { static constexpr op_def def{
    .schema = "aten::_foreach_zero(Tensor[] self) -> Tensor[] self_out",
    .overwrites = "self", .elementwise = true, .in_place = "aten::_foreach_zero_",
    .rule = rules::foreach<rules::fresh_like>}; };
struct op_private_foreach_zero_in_place { static constexpr op_def def{
    .schema = "aten::_foreach_zero_(Tensor(a!)[] self) -> ()",
    .overwrites = "self", .elementwise = true, .rule = rules::nothing,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_private_fused_adam { static constexpr op_def def{
    .schema = "aten::_fused_adam(Tensor[] self, Tensor[] grads, Tensor[] exp_avgs, Tensor[] exp_avg_sqs, Tensor[] "
              "max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float beta2, float weight_decay, "
              "float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? found_inf=None) -> "
              "(Tensor[] self_out, Tensor[] grads_out, Tensor[] exp_avgs_out, Tensor[] exp_avg_sqs_out, Tensor[] "
              "max_exp_avg_sqs_out)",
    .copies_base = true, .in_place = "aten::_fused_adam_", .rule = rules::fused_optimizer}; };
struct op_private_fused_adam_in_place { static constexpr op_def def{
    .schema = "aten::_fused_adam_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, Tensor(d!)[] "
              "exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float "
              "beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? "
              "found_inf=None) -> ()",
    .rule = rules::nothing, .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_private_fused_adam_tensor_lr { static constexpr op_def def{
    .schema = "aten::_fused_adam.tensor_lr(Tensor[] self, Tensor[] grads, Tensor[] exp_avgs, Tensor[] exp_avg_sqs, "
              "Tensor[] max_exp_avg_sqs, Tensor[] state_steps, *, Tensor lr, float beta1, float beta2, float "
              "weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? "
              "found_inf=None) -> (Tensor[] self_out, Tensor[] grads_out, Tensor[] exp_avgs_out, Tensor[] "
              "exp_avg_sqs_out, Tensor[] max_exp_avg_sqs_out)",
    .copies_base = true, .in_place = "aten::_fused_adam_.tensor_lr", .rule = rules::fused_optimizer}; };
struct op_private_fused_adam_in_place_tensor_lr { static constexpr op_def def{
    .schema = "aten::_fused_adam_.tensor_lr(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, "
              "Tensor(d!)[] exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, Tensor lr, float "
              "beta1, float beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? "
              "grad_scale=None, Tensor? found_inf=None) -> ()",
    .rule = rules::nothing, .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_private_fused_adamw { static constexpr op_def def{
    .schema = "aten::_fused_adamw(Tensor[] self, Tensor[] grads, Tensor[] exp_avgs, Tensor[] exp_avg_sqs, Tensor[] "
              "max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float beta2, float weight_decay, "
              "float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? found_inf=None) -> "
              "(Tensor[] self_out, Tensor[] grads_out, Tensor[] exp_avgs_out, Tensor[] exp_avg_sqs_out, Tensor[] "
              "max_exp_avg_sqs_out)",
    .copies_base = true, .in_place = "aten::_fused_adamw_", .rule = rules::fused_optimizer}; };
struct op_private_fused_adamw_in_place { static constexpr op_def def{
    .schema = "aten::_fused_adamw_(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, Tensor(d!)[] "
              "exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, float lr, float beta1, float "
              "beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? "
              "found_inf=None) -> ()",
    .rule = rules::nothing, .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
struct op_private_fused_adamw_tensor_lr { static constexpr op_def def{
    .schema = "aten::_fused_adamw.tensor_lr(Tensor[] self, Tensor[] grads, Tensor[] exp_avgs, Tensor[] exp_avg_sqs,"
              " Tensor[] max_exp_avg_sqs, Tensor[] state_steps, *, Tensor lr, float beta1, float beta2, float "
              "weight_decay, float eps, bool amsgrad, bool maximize, Tensor? grad_scale=None, Tensor? "
              "found_inf=None) -> (Tensor[] self_out, Tensor[] grads_out, Tensor[] exp_avgs_out, Tensor[] "
              "exp_avg_sqs_out, Tensor[] max_exp_avg_sqs_out)",
    .copies_base = true, .in_place = "aten::_fused_adamw_.tensor_lr", .rule = rules::fused_optimizer}; };
struct op_private_fused_adamw_in_place_tensor_lr { static constexpr op_def def{
    .schema = "aten::_fused_adamw_.tensor_lr(Tensor(a!)[] self, Tensor(b!)[] grads, Tensor(c!)[] exp_avgs, "
              "Tensor(d!)[] exp_avg_sqs, Tensor(e!)[] max_exp_avg_sqs, Tensor[] state_steps, *, Tensor lr, float "
              "beta1, float beta2, float weight_decay, float eps, bool amsgrad, bool maximize, Tensor? "
              "grad_scale=None, Tensor? found_inf=None) -> ()",
    .rule = rules::nothing, .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}}; };
inline constexpr auto group_2 = group<op_private_foreach_pow_scalar, op_private_foreach_pow_in_place_scalar,
    op_private_foreach_pow_scalarandtensor, op_private_foreach_pow_scalarlist,
    op_private_foreach_pow_in_place_scalarlist, op_private_foreach_reciprocal,
    op_private_foreach_reciprocal_in_place, op_private_foreach_sqrt, op_private_foreach_sqrt_in_place,
    op_private_foreach_sub_list, op_private_foreach_sub_in_place_list, op_private_foreach_sub_scalar,
    op_private_foreach_sub_in_place_scalar, op_private_foreach_sub_scalarlist,
    op_private_foreach_sub_in_place_scalarlist, op_private_foreach_zero, op_private_foreach_zero_in_place,
    op_private_fused_adam, op_private_fused_adam_in_place, op_private_fused_adam_tensor_lr,
    op_private_fused_adam_in_place_tensor_lr, op_private_fused_adamw, op_private_fused_adamw_in_place,
    op_private_fused_adamw_tensor_lr, op_private_fused_adamw_in_place_tensor_lr>;

}  // namespace hoplite::detail::aten_foreach

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 3> foreach{
    detail::aten_foreach::group_0, detail::aten_foreach::group_1, detail::aten_foreach::group_2};
}  // namespace hoplite::aten
// clang-format on
