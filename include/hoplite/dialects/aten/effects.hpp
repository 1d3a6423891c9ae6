// Assertions, random operators, collectives and effect tokens.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/aten/swept.hpp>
#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/factories.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/like.hpp>
#include <hoplite/dialects/rules/pointwise.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_effects {

struct op_all_reduce { static constexpr op_def def{
    .schema = "_c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor",
    .effects = effect::collective, .copies_base = true, .in_place = "_c10d_functional::all_reduce_",
    .rule = rules::fresh_contiguous, .asynchronous = true}; };
struct op_all_reduce_in_place { static constexpr op_def def{
    .schema = "_c10d_functional::all_reduce_(Tensor(a!) input, str reduce_op, Any group_name) -> Tensor(a!)",
    .effects = effect::collective, .rule = rules::in_place<rules::fresh_contiguous>,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}, .asynchronous = true}; };
struct op_all_reduce_coalesced { static constexpr op_def def{
    .schema = "_c10d_functional::all_reduce_coalesced(Tensor[] inputs, str reduce_op, Any group_name) -> Tensor[]",
    .effects = effect::collective, .copies_base = true, .in_place = "_c10d_functional::all_reduce_coalesced_",
    .asynchronous = true}; };
struct op_all_reduce_coalesced_in_place { static constexpr op_def def{
    .schema = "_c10d_functional::all_reduce_coalesced_(Tensor[](a!) inputs, str reduce_op, Any group_name) -> "
              "Tensor[](a!)",
    .effects = effect::collective, .rule = rules::written,
    .proven = {swept::contiguous_apart, swept::contiguous_apart, unproven}, .asynchronous = true}; };
struct op_wait_tensor { static constexpr op_def def{
    .schema = "_c10d_functional::wait_tensor(Tensor tensor) -> Tensor",
    .aliases = "tensor", .effects = effect::collective, .rule = rules::same_as_self, .waits_for = "tensor"}; };
struct op_private_assert_async { static constexpr op_def def{
    .schema = "aten::_assert_async(Tensor self) -> ()",
    .effects = effect::assertion, .rule = rules::nothing}; };
struct op_private_assert_async_msg { static constexpr op_def def{
    .schema = "aten::_assert_async.msg(Tensor self, str assert_msg) -> ()",
    .effects = effect::assertion, .rule = rules::nothing}; };
struct op_private_assert_scalar { static constexpr op_def def{
    .schema = "aten::_assert_scalar(Scalar self, str assert_msg) -> ()",
    .unkeyed = "assert_msg", .effects = effect::assertion, .rule = rules::nothing}; };
struct op_private_assert_tensor_metadata { static constexpr op_def def{
    .schema = "aten::_assert_tensor_metadata(Tensor a, SymInt[]? size=None, SymInt[]? stride=None, ScalarType? "
              "dtype=None, *, Device? device=None, Layout? layout=None) -> ()",
    .shape_only = "a", .effects = effect::assertion, .rule = rules::nothing}; };
struct op_private_print { static constexpr op_def def{
    .schema = "aten::_print(str s) -> ()",
    .rule = rules::nothing}; };
struct op_dropout { static constexpr op_def def{
    .schema = "aten::dropout(Tensor input, float p, bool train) -> Tensor",
    .may_alias = "input", .effects = effect::random}; };
struct op_native_dropout { static constexpr op_def def{
    .schema = "aten::native_dropout(Tensor input, float p, bool? train) -> (Tensor, Tensor)",
    .may_alias = "input", .effects = effect::random, .rule = rules::fresh_unless_empty<rules::native_dropout>}; };
struct op_normal_functional { static constexpr op_def def{
    .schema = "aten::normal_functional(Tensor self, float mean=0., float std=1., *, Generator? generator=None) -> "
              "Tensor",
    .overwrites = "self", .effects = effect::random, .in_place = "aten::normal_", .rule = rules::fresh_like}; };
struct op_normal_in_place { static constexpr op_def def{
    .schema = "aten::normal_(Tensor(a!) self, float mean=0., float std=1., *, Generator? generator=None) -> "
              "Tensor(a!)",
    .overwrites = "self", .effects = effect::random, .rule = rules::in_place<rules::fresh_like>,
    .proven = {swept::dense_apart, swept::any_apart, unproven}}; };
struct op_rand { static constexpr op_def def{
    .schema = "aten::rand(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool?"
              " pin_memory=None) -> Tensor",
    .effects = effect::random, .rule = rules::sized}; };
struct op_rand_like { static constexpr op_def def{
    .schema = "aten::rand_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .effects = effect::random, .rule = rules::to_copy}; };
struct op_randn { static constexpr op_def def{
    .schema = "aten::randn(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None) -> Tensor",
    .effects = effect::random, .rule = rules::sized}; };
struct op_randn_like { static constexpr op_def def{
    .schema = "aten::randn_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
              "bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor",
    .shape_only = "self", .effects = effect::random, .rule = rules::to_copy}; };
struct op_sym_constrain_range { static constexpr op_def def{
    .schema = "aten::sym_constrain_range(Scalar size, *, int? min=None, int? max=None) -> ()",
    .effects = effect::assertion, .rule = rules::nothing}; };
struct op_sym_constrain_range_for_size { static constexpr op_def def{
    .schema = "aten::sym_constrain_range_for_size(Scalar size, *, int? min=None, int? max=None) -> ()",
    .effects = effect::assertion, .rule = rules::nothing}; };
struct op_uniform { static constexpr op_def def{
    .schema = "aten::uniform(Tensor self, float from=0., float to=1., *, Generator? generator=None) -> Tensor",
    .overwrites = "self", .effects = effect::random, .in_place = "aten::uniform_", .rule = rules::fresh_like}; };
struct op_uniform_in_place { static constexpr op_def def{
    .schema = "aten::uniform_(Tensor(a!) self, float from=0., float to=1., *, Generator? generator=None) -> "
              "Tensor(a!)",
    .overwrites = "self", .effects = effect::random, .rule = rules::in_place<rules::fresh_like>,
    .proven = {swept::any_apart, swept::any_apart, unproven}}; };
struct prim_private_make_token { static constexpr op_def def{
    .schema = "prims::_make_token() -> Tensor",
    .rule = rules::token}; };
struct prim_private_sink_tokens { static constexpr op_def def{
    .schema = "prims::_sink_tokens(Tensor[] tokens) -> ()",
    .rule = rules::nothing}; };
struct prim_inductor_lookup_seed { static constexpr op_def def{
    .schema = "prims::inductor_lookup_seed(Tensor seeds, int index) -> Tensor",
    .may_alias = "seeds", .rule = rules::inductor_lookup_seed}; };
inline constexpr auto group_0 = group<op_all_reduce, op_all_reduce_in_place, op_all_reduce_coalesced,
    op_all_reduce_coalesced_in_place, op_wait_tensor, op_private_assert_async, op_private_assert_async_msg,
    op_private_assert_scalar, op_private_assert_tensor_metadata, op_private_print, op_dropout, op_native_dropout,
    op_normal_functional, op_normal_in_place, op_rand, op_rand_like, op_randn, op_randn_like,
    op_sym_constrain_range, op_sym_constrain_range_for_size, op_uniform, op_uniform_in_place,
    prim_private_make_token, prim_private_sink_tokens, prim_inductor_lookup_seed>;

struct prim_inductor_random { static constexpr op_def def{
    .schema = "prims::inductor_random(SymInt[] size, Tensor seed, str mode, *, ScalarType? align_dtype=None) -> "
              "Tensor",
    .effects = effect::random, .rule = rules::inductor_random}; };
struct prim_inductor_seeds { static constexpr op_def def{
    .schema = "prims::inductor_seeds(int count, Device device) -> Tensor",
    .effects = effect::random, .rule = rules::inductor_seeds}; };
inline constexpr auto group_1 = group<prim_inductor_random, prim_inductor_seeds>;

}  // namespace hoplite::detail::aten_effects

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 2> effects{
    detail::aten_effects::group_0, detail::aten_effects::group_1};
}  // namespace hoplite::aten
// clang-format on
