// Element-wise arithmetic, comparisons and activations.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/pointwise.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_pointwise {

struct op_abs { static constexpr op_def def{
    .schema = "aten::abs(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::abs_", .out = "aten::abs.out", .rule = rules::pointwise_real}; };
struct op_abs_in_place { static constexpr op_def def{
    .schema = "aten::abs_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_real>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_abs_out { static constexpr op_def def{
    .schema = "aten::abs.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_real>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_add_scalar { static constexpr op_def def{
    .schema = "aten::add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor",
    .elementwise = true, .in_place = "aten::add_.Scalar", .rule = rules::pointwise}; };
struct op_add_in_place_scalar { static constexpr op_def def{
    .schema = "aten::add_.Scalar(Tensor(a!) self, Scalar other, Scalar alpha=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_add_tensor { static constexpr op_def def{
    .schema = "aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
    .elementwise = true, .in_place = "aten::add_.Tensor", .out = "aten::add.out", .rule = rules::pointwise}; };
struct op_add_in_place_tensor { static constexpr op_def def{
    .schema = "aten::add_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_add_out { static constexpr op_def def{
    .schema = "aten::add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_addcdiv { static constexpr op_def def{
    .schema = "aten::addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
    .elementwise = true, .in_place = "aten::addcdiv_", .out = "aten::addcdiv.out", .rule = rules::pointwise_float}; };
struct op_addcdiv_in_place { static constexpr op_def def{
    .schema = "aten::addcdiv_(Tensor(a!) self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_addcdiv_out { static constexpr op_def def{
    .schema = "aten::addcdiv.out(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1, Tensor(a!) out) ->"
              " Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_addcmul { static constexpr op_def def{
    .schema = "aten::addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
    .elementwise = true, .in_place = "aten::addcmul_", .out = "aten::addcmul.out", .rule = rules::pointwise}; };
struct op_addcmul_in_place { static constexpr op_def def{
    .schema = "aten::addcmul_(Tensor(a!) self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_addcmul_out { static constexpr op_def def{
    .schema = "aten::addcmul.out(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1, Tensor(a!) out) ->"
              " Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_and_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_and.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_and_.Scalar", .out = "aten::bitwise_and.Scalar_out",
    .rule = rules::pointwise}; };
struct op_bitwise_and_in_place_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_and_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_bitwise_and_scalar_out { static constexpr op_def def{
    .schema = "aten::bitwise_and.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_and_scalar_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_and.Scalar_Tensor(Scalar self, Tensor other) -> Tensor",
    .elementwise = true, .rule = rules::pointwise}; };
struct op_bitwise_and_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_and_.Tensor", .out = "aten::bitwise_and.Tensor_out",
    .rule = rules::pointwise}; };
struct op_bitwise_and_in_place_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_and_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_and_tensor_out { static constexpr op_def def{
    .schema = "aten::bitwise_and.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_not { static constexpr op_def def{
    .schema = "aten::bitwise_not(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_not_", .out = "aten::bitwise_not.out", .rule = rules::pointwise}; };
struct op_bitwise_not_in_place { static constexpr op_def def{
    .schema = "aten::bitwise_not_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_bitwise_not_out { static constexpr op_def def{
    .schema = "aten::bitwise_not.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_0 = group<op_abs, op_abs_in_place, op_abs_out, op_add_scalar, op_add_in_place_scalar,
    op_add_tensor, op_add_in_place_tensor, op_add_out, op_addcdiv, op_addcdiv_in_place, op_addcdiv_out, op_addcmul,
    op_addcmul_in_place, op_addcmul_out, op_bitwise_and_scalar, op_bitwise_and_in_place_scalar,
    op_bitwise_and_scalar_out, op_bitwise_and_scalar_tensor, op_bitwise_and_tensor, op_bitwise_and_in_place_tensor,
    op_bitwise_and_tensor_out, op_bitwise_not, op_bitwise_not_in_place, op_bitwise_not_out>;

struct op_bitwise_or_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_or.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_or_.Scalar", .out = "aten::bitwise_or.Scalar_out",
    .rule = rules::pointwise}; };
struct op_bitwise_or_in_place_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_or_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_bitwise_or_scalar_out { static constexpr op_def def{
    .schema = "aten::bitwise_or.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_or_scalar_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_or.Scalar_Tensor(Scalar self, Tensor other) -> Tensor",
    .elementwise = true, .rule = rules::pointwise}; };
struct op_bitwise_or_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_or_.Tensor", .out = "aten::bitwise_or.Tensor_out",
    .rule = rules::pointwise}; };
struct op_bitwise_or_in_place_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_or_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_or_tensor_out { static constexpr op_def def{
    .schema = "aten::bitwise_or.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_xor_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_xor.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_xor_.Scalar", .out = "aten::bitwise_xor.Scalar_out",
    .rule = rules::pointwise}; };
struct op_bitwise_xor_in_place_scalar { static constexpr op_def def{
    .schema = "aten::bitwise_xor_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_bitwise_xor_scalar_out { static constexpr op_def def{
    .schema = "aten::bitwise_xor.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_xor_scalar_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_xor.Scalar_Tensor(Scalar self, Tensor other) -> Tensor",
    .elementwise = true, .rule = rules::pointwise}; };
struct op_bitwise_xor_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::bitwise_xor_.Tensor", .out = "aten::bitwise_xor.Tensor_out",
    .rule = rules::pointwise}; };
struct op_bitwise_xor_in_place_tensor { static constexpr op_def def{
    .schema = "aten::bitwise_xor_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_bitwise_xor_tensor_out { static constexpr op_def def{
    .schema = "aten::bitwise_xor.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp { static constexpr op_def def{
    .schema = "aten::clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_", .out = "aten::clamp.out", .rule = rules::pointwise}; };
struct op_clamp_in_place { static constexpr op_def def{
    .schema = "aten::clamp_(Tensor(a!) self, Scalar? min=None, Scalar? max=None) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_clamp_out { static constexpr op_def def{
    .schema = "aten::clamp.out(Tensor self, Scalar? min=None, Scalar? max=None, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_tensor { static constexpr op_def def{
    .schema = "aten::clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_.Tensor", .out = "aten::clamp.Tensor_out",
    .rule = rules::pointwise}; };
struct op_clamp_in_place_tensor { static constexpr op_def def{
    .schema = "aten::clamp_.Tensor(Tensor(a!) self, Tensor? min=None, Tensor? max=None) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_tensor_out { static constexpr op_def def{
    .schema = "aten::clamp.Tensor_out(Tensor self, Tensor? min=None, Tensor? max=None, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_max { static constexpr op_def def{
    .schema = "aten::clamp_max(Tensor self, Scalar max) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_max_", .out = "aten::clamp_max.out", .rule = rules::pointwise}; };
struct op_clamp_max_in_place { static constexpr op_def def{
    .schema = "aten::clamp_max_(Tensor(a!) self, Scalar max) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_clamp_max_out { static constexpr op_def def{
    .schema = "aten::clamp_max.out(Tensor self, Scalar max, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_1 = group<op_bitwise_or_scalar, op_bitwise_or_in_place_scalar,
    op_bitwise_or_scalar_out, op_bitwise_or_scalar_tensor, op_bitwise_or_tensor, op_bitwise_or_in_place_tensor,
    op_bitwise_or_tensor_out, op_bitwise_xor_scalar, op_bitwise_xor_in_place_scalar, op_bitwise_xor_scalar_out,
    op_bitwise_xor_scalar_tensor, op_bitwise_xor_tensor, op_bitwise_xor_in_place_tensor, op_bitwise_xor_tensor_out,
    op_clamp, op_clamp_in_place, op_clamp_out, op_clamp_tensor, op_clamp_in_place_tensor, op_clamp_tensor_out,
    op_clamp_max, op_clamp_max_in_place, op_clamp_max_out>;

struct op_clamp_max_tensor { static constexpr op_def def{
    .schema = "aten::clamp_max.Tensor(Tensor self, Tensor max) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_max_.Tensor", .out = "aten::clamp_max.Tensor_out",
    .rule = rules::pointwise}; };
struct op_clamp_max_in_place_tensor { static constexpr op_def def{
    .schema = "aten::clamp_max_.Tensor(Tensor(a!) self, Tensor max) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_max_tensor_out { static constexpr op_def def{
    .schema = "aten::clamp_max.Tensor_out(Tensor self, Tensor max, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_min { static constexpr op_def def{
    .schema = "aten::clamp_min(Tensor self, Scalar min) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_min_", .out = "aten::clamp_min.out", .rule = rules::pointwise}; };
struct op_clamp_min_in_place { static constexpr op_def def{
    .schema = "aten::clamp_min_(Tensor(a!) self, Scalar min) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_clamp_min_out { static constexpr op_def def{
    .schema = "aten::clamp_min.out(Tensor self, Scalar min, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_min_tensor { static constexpr op_def def{
    .schema = "aten::clamp_min.Tensor(Tensor self, Tensor min) -> Tensor",
    .elementwise = true, .in_place = "aten::clamp_min_.Tensor", .out = "aten::clamp_min.Tensor_out",
    .rule = rules::pointwise}; };
struct op_clamp_min_in_place_tensor { static constexpr op_def def{
    .schema = "aten::clamp_min_.Tensor(Tensor(a!) self, Tensor min) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_clamp_min_tensor_out { static constexpr op_def def{
    .schema = "aten::clamp_min.Tensor_out(Tensor self, Tensor min, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_cos { static constexpr op_def def{
    .schema = "aten::cos(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::cos_", .out = "aten::cos.out", .rule = rules::pointwise_float}; };
struct op_cos_in_place { static constexpr op_def def{
    .schema = "aten::cos_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_cos_out { static constexpr op_def def{
    .schema = "aten::cos.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_div_scalar { static constexpr op_def def{
    .schema = "aten::div.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::div_.Scalar", .rule = rules::pointwise_float}; };
struct op_div_in_place_scalar { static constexpr op_def def{
    .schema = "aten::div_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_div_scalar_mode { static constexpr op_def def{
    .schema = "aten::div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor",
    .elementwise = true, .in_place = "aten::div_.Scalar_mode", .rule = rules::div_mode}; };
struct op_div_in_place_scalar_mode { static constexpr op_def def{
    .schema = "aten::div_.Scalar_mode(Tensor(a!) self, Scalar other, *, str? rounding_mode) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::div_mode>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_div_tensor { static constexpr op_def def{
    .schema = "aten::div.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::div_.Tensor", .out = "aten::div.out", .rule = rules::pointwise_float}; };
struct op_div_in_place_tensor { static constexpr op_def def{
    .schema = "aten::div_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_div_out { static constexpr op_def def{
    .schema = "aten::div.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_div_tensor_mode { static constexpr op_def def{
    .schema = "aten::div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor",
    .elementwise = true, .in_place = "aten::div_.Tensor_mode", .out = "aten::div.out_mode", .rule = rules::div_mode}; };
struct op_div_in_place_tensor_mode { static constexpr op_def def{
    .schema = "aten::div_.Tensor_mode(Tensor(a!) self, Tensor other, *, str? rounding_mode) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::div_mode>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_div_out_mode { static constexpr op_def def{
    .schema = "aten::div.out_mode(Tensor self, Tensor other, *, str? rounding_mode, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::div_mode>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_eq_scalar { static constexpr op_def def{
    .schema = "aten::eq.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::eq_.Scalar", .out = "aten::eq.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_eq_in_place_scalar { static constexpr op_def def{
    .schema = "aten::eq_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_eq_scalar_out { static constexpr op_def def{
    .schema = "aten::eq.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_2 = group<op_clamp_max_tensor, op_clamp_max_in_place_tensor, op_clamp_max_tensor_out,
    op_clamp_min, op_clamp_min_in_place, op_clamp_min_out, op_clamp_min_tensor, op_clamp_min_in_place_tensor,
    op_clamp_min_tensor_out, op_cos, op_cos_in_place, op_cos_out, op_div_scalar, op_div_in_place_scalar,
    op_div_scalar_mode, op_div_in_place_scalar_mode, op_div_tensor, op_div_in_place_tensor, op_div_out,
    op_div_tensor_mode, op_div_in_place_tensor_mode, op_div_out_mode, op_eq_scalar, op_eq_in_place_scalar,
    op_eq_scalar_out>;

struct op_eq_tensor { static constexpr op_def def{
    .schema = "aten::eq.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::eq_.Tensor", .out = "aten::eq.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_eq_in_place_tensor { static constexpr op_def def{
    .schema = "aten::eq_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_eq_tensor_out { static constexpr op_def def{
    .schema = "aten::eq.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_erf { static constexpr op_def def{
    .schema = "aten::erf(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::erf_", .out = "aten::erf.out", .rule = rules::pointwise_float}; };
struct op_erf_in_place { static constexpr op_def def{
    .schema = "aten::erf_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_erf_out { static constexpr op_def def{
    .schema = "aten::erf.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_exp { static constexpr op_def def{
    .schema = "aten::exp(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::exp_", .out = "aten::exp.out", .rule = rules::pointwise_float}; };
struct op_exp_in_place { static constexpr op_def def{
    .schema = "aten::exp_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_exp_out { static constexpr op_def def{
    .schema = "aten::exp.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_floor_divide { static constexpr op_def def{
    .schema = "aten::floor_divide(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::floor_divide_.Tensor", .out = "aten::floor_divide.out",
    .rule = rules::pointwise}; };
struct op_floor_divide_in_place_tensor { static constexpr op_def def{
    .schema = "aten::floor_divide_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_floor_divide_out { static constexpr op_def def{
    .schema = "aten::floor_divide.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_floor_divide_scalar { static constexpr op_def def{
    .schema = "aten::floor_divide.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::floor_divide_.Scalar", .rule = rules::pointwise}; };
struct op_floor_divide_in_place_scalar { static constexpr op_def def{
    .schema = "aten::floor_divide_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_ge_scalar { static constexpr op_def def{
    .schema = "aten::ge.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::ge_.Scalar", .out = "aten::ge.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_ge_in_place_scalar { static constexpr op_def def{
    .schema = "aten::ge_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_ge_scalar_out { static constexpr op_def def{
    .schema = "aten::ge.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_ge_tensor { static constexpr op_def def{
    .schema = "aten::ge.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::ge_.Tensor", .out = "aten::ge.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_ge_in_place_tensor { static constexpr op_def def{
    .schema = "aten::ge_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_ge_tensor_out { static constexpr op_def def{
    .schema = "aten::ge.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_gelu { static constexpr op_def def{
    .schema = "aten::gelu(Tensor self, *, str approximate=\"none\") -> Tensor",
    .elementwise = true, .in_place = "aten::gelu_", .out = "aten::gelu.out", .rule = rules::pointwise}; };
struct op_gelu_in_place { static constexpr op_def def{
    .schema = "aten::gelu_(Tensor(a!) self, *, str approximate=\"none\") -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_gelu_out { static constexpr op_def def{
    .schema = "aten::gelu.out(Tensor self, *, str approximate=\"none\", Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::contiguous_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_3 = group<op_eq_tensor, op_eq_in_place_tensor, op_eq_tensor_out, op_erf,
    op_erf_in_place, op_erf_out, op_exp, op_exp_in_place, op_exp_out, op_floor_divide,
    op_floor_divide_in_place_tensor, op_floor_divide_out, op_floor_divide_scalar, op_floor_divide_in_place_scalar,
    op_ge_scalar, op_ge_in_place_scalar, op_ge_scalar_out, op_ge_tensor, op_ge_in_place_tensor, op_ge_tensor_out,
    op_gelu, op_gelu_in_place, op_gelu_out>;

struct op_gt_scalar { static constexpr op_def def{
    .schema = "aten::gt.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::gt_.Scalar", .out = "aten::gt.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_gt_in_place_scalar { static constexpr op_def def{
    .schema = "aten::gt_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_gt_scalar_out { static constexpr op_def def{
    .schema = "aten::gt.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_gt_tensor { static constexpr op_def def{
    .schema = "aten::gt.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::gt_.Tensor", .out = "aten::gt.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_gt_in_place_tensor { static constexpr op_def def{
    .schema = "aten::gt_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_gt_tensor_out { static constexpr op_def def{
    .schema = "aten::gt.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_hardtanh { static constexpr op_def def{
    .schema = "aten::hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor",
    .elementwise = true, .in_place = "aten::hardtanh_", .out = "aten::hardtanh.out", .rule = rules::pointwise_self}; };
struct op_hardtanh_in_place { static constexpr op_def def{
    .schema = "aten::hardtanh_(Tensor(a!) self, Scalar min_val=-1, Scalar max_val=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_self>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_hardtanh_out { static constexpr op_def def{
    .schema = "aten::hardtanh.out(Tensor self, Scalar min_val=-1, Scalar max_val=1, *, Tensor(a!) out) -> "
              "Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_self>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_le_scalar { static constexpr op_def def{
    .schema = "aten::le.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::le_.Scalar", .out = "aten::le.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_le_in_place_scalar { static constexpr op_def def{
    .schema = "aten::le_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_le_scalar_out { static constexpr op_def def{
    .schema = "aten::le.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_le_tensor { static constexpr op_def def{
    .schema = "aten::le.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::le_.Tensor", .out = "aten::le.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_le_in_place_tensor { static constexpr op_def def{
    .schema = "aten::le_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_le_tensor_out { static constexpr op_def def{
    .schema = "aten::le.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lerp_scalar { static constexpr op_def def{
    .schema = "aten::lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor",
    .elementwise = true, .in_place = "aten::lerp_.Scalar", .out = "aten::lerp.Scalar_out", .rule = rules::pointwise}; };
struct op_lerp_in_place_scalar { static constexpr op_def def{
    .schema = "aten::lerp_.Scalar(Tensor(a!) self, Tensor end, Scalar weight) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lerp_scalar_out { static constexpr op_def def{
    .schema = "aten::lerp.Scalar_out(Tensor self, Tensor end, Scalar weight, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lerp_tensor { static constexpr op_def def{
    .schema = "aten::lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor",
    .elementwise = true, .in_place = "aten::lerp_.Tensor", .out = "aten::lerp.Tensor_out", .rule = rules::pointwise}; };
struct op_lerp_in_place_tensor { static constexpr op_def def{
    .schema = "aten::lerp_.Tensor(Tensor(a!) self, Tensor end, Tensor weight) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lerp_tensor_out { static constexpr op_def def{
    .schema = "aten::lerp.Tensor_out(Tensor self, Tensor end, Tensor weight, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_log { static constexpr op_def def{
    .schema = "aten::log(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::log_", .out = "aten::log.out", .rule = rules::pointwise_float}; };
struct op_log_in_place { static constexpr op_def def{
    .schema = "aten::log_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_log_out { static constexpr op_def def{
    .schema = "aten::log.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_4 = group<op_gt_scalar, op_gt_in_place_scalar, op_gt_scalar_out, op_gt_tensor,
    op_gt_in_place_tensor, op_gt_tensor_out, op_hardtanh, op_hardtanh_in_place, op_hardtanh_out, op_le_scalar,
    op_le_in_place_scalar, op_le_scalar_out, op_le_tensor, op_le_in_place_tensor, op_le_tensor_out, op_lerp_scalar,
    op_lerp_in_place_scalar, op_lerp_scalar_out, op_lerp_tensor, op_lerp_in_place_tensor, op_lerp_tensor_out,
    op_log, op_log_in_place, op_log_out>;

struct op_logical_and { static constexpr op_def def{
    .schema = "aten::logical_and(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::logical_and_", .out = "aten::logical_and.out",
    .rule = rules::pointwise_bool}; };
struct op_logical_and_in_place { static constexpr op_def def{
    .schema = "aten::logical_and_(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_logical_and_out { static constexpr op_def def{
    .schema = "aten::logical_and.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_logical_not { static constexpr op_def def{
    .schema = "aten::logical_not(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::logical_not_", .out = "aten::logical_not.out",
    .rule = rules::pointwise_bool}; };
struct op_logical_not_in_place { static constexpr op_def def{
    .schema = "aten::logical_not_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_logical_not_out { static constexpr op_def def{
    .schema = "aten::logical_not.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_logical_or { static constexpr op_def def{
    .schema = "aten::logical_or(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::logical_or_", .out = "aten::logical_or.out",
    .rule = rules::pointwise_bool}; };
struct op_logical_or_in_place { static constexpr op_def def{
    .schema = "aten::logical_or_(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_logical_or_out { static constexpr op_def def{
    .schema = "aten::logical_or.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lt_scalar { static constexpr op_def def{
    .schema = "aten::lt.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::lt_.Scalar", .out = "aten::lt.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_lt_in_place_scalar { static constexpr op_def def{
    .schema = "aten::lt_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_lt_scalar_out { static constexpr op_def def{
    .schema = "aten::lt.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lt_tensor { static constexpr op_def def{
    .schema = "aten::lt.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::lt_.Tensor", .out = "aten::lt.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_lt_in_place_tensor { static constexpr op_def def{
    .schema = "aten::lt_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_lt_tensor_out { static constexpr op_def def{
    .schema = "aten::lt.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_masked_fill_scalar { static constexpr op_def def{
    .schema = "aten::masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor",
    .elementwise = true, .in_place = "aten::masked_fill_.Scalar", .rule = rules::masked_fill}; };
struct op_masked_fill_in_place_scalar { static constexpr op_def def{
    .schema = "aten::masked_fill_.Scalar(Tensor(a!) self, Tensor mask, Scalar value) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::masked_fill>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_masked_fill_tensor { static constexpr op_def def{
    .schema = "aten::masked_fill.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor",
    .in_place = "aten::masked_fill_.Tensor", .rule = rules::masked_fill}; };
struct op_masked_fill_in_place_tensor { static constexpr op_def def{
    .schema = "aten::masked_fill_.Tensor(Tensor(a!) self, Tensor mask, Tensor value) -> Tensor(a!)",
    .rule = rules::in_place<rules::masked_fill>, .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct op_maximum { static constexpr op_def def{
    .schema = "aten::maximum(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .out = "aten::maximum.out", .rule = rules::pointwise}; };
struct op_maximum_out { static constexpr op_def def{
    .schema = "aten::maximum.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_minimum { static constexpr op_def def{
    .schema = "aten::minimum(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .out = "aten::minimum.out", .rule = rules::pointwise}; };
struct op_minimum_out { static constexpr op_def def{
    .schema = "aten::minimum.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_mul_scalar { static constexpr op_def def{
    .schema = "aten::mul.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::mul_.Scalar", .rule = rules::pointwise}; };
struct op_mul_in_place_scalar { static constexpr op_def def{
    .schema = "aten::mul_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
inline constexpr auto group_5 = group<op_logical_and, op_logical_and_in_place, op_logical_and_out, op_logical_not,
    op_logical_not_in_place, op_logical_not_out, op_logical_or, op_logical_or_in_place, op_logical_or_out,
    op_lt_scalar, op_lt_in_place_scalar, op_lt_scalar_out, op_lt_tensor, op_lt_in_place_tensor, op_lt_tensor_out,
    op_masked_fill_scalar, op_masked_fill_in_place_scalar, op_masked_fill_tensor, op_masked_fill_in_place_tensor,
    op_maximum, op_maximum_out, op_minimum, op_minimum_out, op_mul_scalar, op_mul_in_place_scalar>;

struct op_mul_tensor { static constexpr op_def def{
    .schema = "aten::mul.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::mul_.Tensor", .out = "aten::mul.out", .rule = rules::pointwise}; };
struct op_mul_in_place_tensor { static constexpr op_def def{
    .schema = "aten::mul_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_mul_out { static constexpr op_def def{
    .schema = "aten::mul.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_ne_scalar { static constexpr op_def def{
    .schema = "aten::ne.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::ne_.Scalar", .out = "aten::ne.Scalar_out",
    .rule = rules::pointwise_bool}; };
struct op_ne_in_place_scalar { static constexpr op_def def{
    .schema = "aten::ne_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_ne_scalar_out { static constexpr op_def def{
    .schema = "aten::ne.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_ne_tensor { static constexpr op_def def{
    .schema = "aten::ne.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::ne_.Tensor", .out = "aten::ne.Tensor_out",
    .rule = rules::pointwise_bool}; };
struct op_ne_in_place_tensor { static constexpr op_def def{
    .schema = "aten::ne_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_ne_tensor_out { static constexpr op_def def{
    .schema = "aten::ne.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_bool>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_neg { static constexpr op_def def{
    .schema = "aten::neg(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::neg_", .out = "aten::neg.out", .rule = rules::pointwise}; };
struct op_neg_in_place { static constexpr op_def def{
    .schema = "aten::neg_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_neg_out { static constexpr op_def def{
    .schema = "aten::neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_pow_scalar { static constexpr op_def def{
    .schema = "aten::pow.Scalar(Scalar self, Tensor exponent) -> Tensor",
    .elementwise = true, .out = "aten::pow.Scalar_out", .rule = rules::power}; };
struct op_pow_scalar_out { static constexpr op_def def{
    .schema = "aten::pow.Scalar_out(Scalar self, Tensor exponent, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::power>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_pow_tensor_scalar { static constexpr op_def def{
    .schema = "aten::pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor",
    .elementwise = true, .in_place = "aten::pow_.Scalar", .out = "aten::pow.Tensor_Scalar_out",
    .rule = rules::power}; };
struct op_pow_in_place_scalar { static constexpr op_def def{
    .schema = "aten::pow_.Scalar(Tensor(a!) self, Scalar exponent) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::power>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_pow_tensor_scalar_out { static constexpr op_def def{
    .schema = "aten::pow.Tensor_Scalar_out(Tensor self, Scalar exponent, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::power>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_pow_tensor_tensor { static constexpr op_def def{
    .schema = "aten::pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor",
    .elementwise = true, .in_place = "aten::pow_.Tensor", .out = "aten::pow.Tensor_Tensor_out",
    .rule = rules::power}; };
struct op_pow_in_place_tensor { static constexpr op_def def{
    .schema = "aten::pow_.Tensor(Tensor(a!) self, Tensor exponent) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::power>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_pow_tensor_tensor_out { static constexpr op_def def{
    .schema = "aten::pow.Tensor_Tensor_out(Tensor self, Tensor exponent, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::power>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_reciprocal { static constexpr op_def def{
    .schema = "aten::reciprocal(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::reciprocal_", .out = "aten::reciprocal.out",
    .rule = rules::pointwise_float}; };
struct op_reciprocal_in_place { static constexpr op_def def{
    .schema = "aten::reciprocal_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_reciprocal_out { static constexpr op_def def{
    .schema = "aten::reciprocal.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_relu { static constexpr op_def def{
    .schema = "aten::relu(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::relu_", .rule = rules::pointwise}; };
struct op_relu_in_place { static constexpr op_def def{
    .schema = "aten::relu_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
inline constexpr auto group_6 = group<op_mul_tensor, op_mul_in_place_tensor, op_mul_out, op_ne_scalar,
    op_ne_in_place_scalar, op_ne_scalar_out, op_ne_tensor, op_ne_in_place_tensor, op_ne_tensor_out, op_neg,
    op_neg_in_place, op_neg_out, op_pow_scalar, op_pow_scalar_out, op_pow_tensor_scalar, op_pow_in_place_scalar,
    op_pow_tensor_scalar_out, op_pow_tensor_tensor, op_pow_in_place_tensor, op_pow_tensor_tensor_out,
    op_reciprocal, op_reciprocal_in_place, op_reciprocal_out, op_relu, op_relu_in_place>;

struct op_remainder_scalar { static constexpr op_def def{
    .schema = "aten::remainder.Scalar(Tensor self, Scalar other) -> Tensor",
    .elementwise = true, .in_place = "aten::remainder_.Scalar", .out = "aten::remainder.Scalar_out",
    .rule = rules::pointwise}; };
struct op_remainder_in_place_scalar { static constexpr op_def def{
    .schema = "aten::remainder_.Scalar(Tensor(a!) self, Scalar other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_remainder_scalar_out { static constexpr op_def def{
    .schema = "aten::remainder.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_remainder_scalar_tensor { static constexpr op_def def{
    .schema = "aten::remainder.Scalar_Tensor(Scalar self, Tensor other) -> Tensor",
    .elementwise = true, .rule = rules::pointwise}; };
struct op_remainder_tensor { static constexpr op_def def{
    .schema = "aten::remainder.Tensor(Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .in_place = "aten::remainder_.Tensor", .out = "aten::remainder.Tensor_out",
    .rule = rules::pointwise}; };
struct op_remainder_in_place_tensor { static constexpr op_def def{
    .schema = "aten::remainder_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_remainder_tensor_out { static constexpr op_def def{
    .schema = "aten::remainder.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_rsqrt { static constexpr op_def def{
    .schema = "aten::rsqrt(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::rsqrt_", .out = "aten::rsqrt.out", .rule = rules::pointwise_float}; };
struct op_rsqrt_in_place { static constexpr op_def def{
    .schema = "aten::rsqrt_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_rsqrt_out { static constexpr op_def def{
    .schema = "aten::rsqrt.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_rsub_scalar { static constexpr op_def def{
    .schema = "aten::rsub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor",
    .elementwise = true, .rule = rules::pointwise_reversed}; };
struct op_rsub_tensor { static constexpr op_def def{
    .schema = "aten::rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
    .rule = rules::pointwise_reversed}; };
struct op_sigmoid { static constexpr op_def def{
    .schema = "aten::sigmoid(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::sigmoid_", .out = "aten::sigmoid.out", .rule = rules::pointwise_float}; };
struct op_sigmoid_in_place { static constexpr op_def def{
    .schema = "aten::sigmoid_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_sigmoid_out { static constexpr op_def def{
    .schema = "aten::sigmoid.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_silu { static constexpr op_def def{
    .schema = "aten::silu(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::silu_", .out = "aten::silu.out", .rule = rules::pointwise}; };
struct op_silu_in_place { static constexpr op_def def{
    .schema = "aten::silu_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_silu_out { static constexpr op_def def{
    .schema = "aten::silu.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_sin { static constexpr op_def def{
    .schema = "aten::sin(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::sin_", .out = "aten::sin.out", .rule = rules::pointwise_float}; };
struct op_sin_in_place { static constexpr op_def def{
    .schema = "aten::sin_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_sin_out { static constexpr op_def def{
    .schema = "aten::sin.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_sqrt { static constexpr op_def def{
    .schema = "aten::sqrt(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::sqrt_", .out = "aten::sqrt.out", .rule = rules::pointwise_float}; };
struct op_sqrt_in_place { static constexpr op_def def{
    .schema = "aten::sqrt_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_sqrt_out { static constexpr op_def def{
    .schema = "aten::sqrt.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_7 = group<op_remainder_scalar, op_remainder_in_place_scalar, op_remainder_scalar_out,
    op_remainder_scalar_tensor, op_remainder_tensor, op_remainder_in_place_tensor, op_remainder_tensor_out,
    op_rsqrt, op_rsqrt_in_place, op_rsqrt_out, op_rsub_scalar, op_rsub_tensor, op_sigmoid, op_sigmoid_in_place,
    op_sigmoid_out, op_silu, op_silu_in_place, op_silu_out, op_sin, op_sin_in_place, op_sin_out, op_sqrt,
    op_sqrt_in_place, op_sqrt_out>;

struct op_sub_scalar { static constexpr op_def def{
    .schema = "aten::sub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor",
    .elementwise = true, .in_place = "aten::sub_.Scalar", .rule = rules::pointwise}; };
struct op_sub_in_place_scalar { static constexpr op_def def{
    .schema = "aten::sub_.Scalar(Tensor(a!) self, Scalar other, Scalar alpha=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_sub_tensor { static constexpr op_def def{
    .schema = "aten::sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
    .elementwise = true, .in_place = "aten::sub_.Tensor", .out = "aten::sub.out", .rule = rules::pointwise}; };
struct op_sub_in_place_tensor { static constexpr op_def def{
    .schema = "aten::sub_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_sub_out { static constexpr op_def def{
    .schema = "aten::sub.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_tanh { static constexpr op_def def{
    .schema = "aten::tanh(Tensor self) -> Tensor",
    .elementwise = true, .in_place = "aten::tanh_", .out = "aten::tanh.out", .rule = rules::pointwise_float}; };
struct op_tanh_in_place { static constexpr op_def def{
    .schema = "aten::tanh_(Tensor(a!) self) -> Tensor(a!)",
    .elementwise = true, .rule = rules::in_place<rules::pointwise_float>,
    .proven = {swept::any_same_elements, swept::any_same_elements, unproven}}; };
struct op_tanh_out { static constexpr op_def def{
    .schema = "aten::tanh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::pointwise_float>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
struct op_where_self { static constexpr op_def def{
    .schema = "aten::where.self(Tensor condition, Tensor self, Tensor other) -> Tensor",
    .elementwise = true, .out = "aten::where.self_out", .rule = rules::where}; };
struct op_where_self_out { static constexpr op_def def{
    .schema = "aten::where.self_out(Tensor condition, Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)",
    .overwrites = "out", .elementwise = true, .rule = rules::out<rules::where>,
    .proven = {swept::any_identical, swept::any_identical, unproven}}; };
inline constexpr auto group_8 = group<op_sub_scalar, op_sub_in_place_scalar, op_sub_tensor, op_sub_in_place_tensor,
    op_sub_out, op_tanh, op_tanh_in_place, op_tanh_out, op_where_self, op_where_self_out>;

}  // namespace hoplite::detail::aten_pointwise

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 9> pointwise{
    detail::aten_pointwise::group_0, detail::aten_pointwise::group_1, detail::aten_pointwise::group_2,
    detail::aten_pointwise::group_3, detail::aten_pointwise::group_4, detail::aten_pointwise::group_5,
    detail::aten_pointwise::group_6, detail::aten_pointwise::group_7, detail::aten_pointwise::group_8};
}  // namespace hoplite::aten
// clang-format on
