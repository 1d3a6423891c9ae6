// PyTorch's higher-order operators: control flow, regions, the functional wrappers and user kernels.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include <hoplite/dialects/rules/attention.hpp>
#include <hoplite/ops/group.hpp>

namespace hoplite::higher_order {

// Control flow.

struct cond {
  static constexpr op_def def{
      .schema = "higher_order::cond(Any pred, Graph true_fn, Graph false_fn, Any[] operands) -> Any[]",
      .cacheable = true,
      .subgraphs = {{"true_fn", runs::one_of, {capture("operands")}, {forwarded}},
                    {"false_fn", runs::one_of, {capture("operands")}, {forwarded}}},
      .wrapped_names = "pred, true_fn, false_fn, operand#"};
};
struct while_loop {
  static constexpr op_def def{
      .schema =
          "higher_order::while_loop(Graph cond_fn, Graph body_fn, Any[] carried_inputs, Any[] additional_inputs, "
          "*, str mutated_arg_indices=\"\") -> Any[]",
      .cacheable = true,
      .subgraphs = {{"cond_fn", runs::repeatedly, {carry("carried_inputs"), capture("additional_inputs")}, {predicate}},
                    {"body_fn",
                     runs::repeatedly,
                     {carry("carried_inputs"), capture("additional_inputs")},
                     {carry("carried_inputs")}}},
      .wrapped_names = "cond_fn, body_fn, carried_input#, additional_input#",
      .lists_writes_in = "mutated_arg_indices",
      .exchanges_carries = true};
};
struct while_loop_stack_output {
  static constexpr op_def def{
      .schema =
          "higher_order::while_loop_stack_output(Graph cond_fn, Graph body_fn, Any[] carried_inputs, "
          "Any[] additional_inputs) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"cond_fn", runs::repeatedly, {carry("carried_inputs"), capture("additional_inputs")}, {predicate}},
                    {"body_fn",
                     runs::repeatedly,
                     {carry("carried_inputs"), capture("additional_inputs")},
                     {stacked_carry("carried_inputs")}}}};
};
struct scan {
  static constexpr op_def def{
      .schema = "higher_order::scan(Graph combine_fn, Any[] init, Tensor[] xs, Any[] additional_inputs) -> Any[]",
      .cacheable = true,
      .subgraphs = {{"combine_fn",
                     runs::per_element,
                     {carry("init"), slice("xs"), capture("additional_inputs")},
                     {carry("init"), stacked}}},
      .exchanges_carries = true};
};
struct associative_scan {
  static constexpr op_def def{
      .schema = "higher_order::associative_scan(Graph combine_fn, Tensor[] xs, Any[] additional_inputs) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"combine_fn",
                     runs::per_element,
                     {accumulated("xs"), accumulated("xs"), capture("additional_inputs")},
                     {stacked}}}};
};
struct map_impl {
  static constexpr op_def def{.schema = "higher_order::map_impl(Graph f, Tensor[] xs, Any[] pos_args) -> Tensor[]",
                              .cacheable = true,
                              .subgraphs = {{"f", runs::per_element, {slice("xs"), capture("pos_args")}, {stacked}}}};
};

inline constexpr auto control_flow = group<cond, while_loop, while_loop_stack_output, scan, associative_scan, map_impl>;

// Regions, which run one subgraph once and return what it returns.

namespace detail {
inline constexpr subgraph_def region{"subgraph", runs::once, {capture("operands")}, {forwarded}};
}

struct invoke_subgraph {
  static constexpr op_def def{
      .schema = "higher_order::invoke_subgraph(Graph subgraph, str? identifier, Any *operands) -> Any[]",
      .cacheable = true,
      .unkeyed = "identifier",
      .subgraphs = {detail::region},
      .wrapped_names = "subgraph, identifier, arg#"};
};
struct invoke_quant {
  static constexpr op_def def{.schema =
                                  "higher_order::invoke_quant(Graph subgraph, Any *operands, str? scheme=None, Any "
                                  "quant_options=None) -> Any[]",
                              .cacheable = true,
                              .subgraphs = {detail::region}};
};
struct invoke_quant_packed {
  static constexpr op_def def{.schema =
                                  "higher_order::invoke_quant_packed(Graph subgraph, Any *operands, str? scheme=None, "
                                  "Any quant_options=None) -> Any[]",
                              .cacheable = true,
                              .subgraphs = {detail::region}};
};
struct foreach_map {
  static constexpr op_def def{
      .schema = "higher_order::foreach_map(Graph subgraph, Any *operands, Any **options) -> Any[]",
      .cacheable = true,
      .subgraphs = {detail::region}};
};
struct control_deps {
  static constexpr op_def def{
      .schema = "higher_order::control_deps(Any[] additional_deps, Graph subgraph, Any *operands) -> Any[]",
      .cacheable = true,
      .subgraphs = {detail::region}};
};
struct hints_wrapper {
  static constexpr op_def def{
      .schema = "higher_order::hints_wrapper(Graph subgraph, Any[] operands, Any kwargs, Any hints=None) -> Any[]",
      .subgraphs = {detail::region}};
};
struct strict_mode {
  static constexpr op_def def{.schema = "higher_order::strict_mode(Graph subgraph, Any[] operands) -> Any[]",
                              .subgraphs = {detail::region}};
};
struct run_const_graph {
  static constexpr op_def def{.schema = "higher_order::run_const_graph(Graph subgraph, Any[] operands) -> Any[]",
                              .subgraphs = {detail::region}};
};
struct wrap {
  static constexpr op_def def{.schema = "higher_order::wrap(Graph subgraph, Any *operands) -> Any[]",
                              .subgraphs = {detail::region}};
};
struct wrap_with_set_grad_enabled {
  static constexpr op_def def{
      .schema = "higher_order::wrap_with_set_grad_enabled(bool enable_grad, Graph subgraph, Any *operands) -> Any[]",
      .subgraphs = {detail::region}};
};
struct wrap_with_autocast {
  static constexpr op_def def{
      .schema =
          "higher_order::wrap_with_autocast(str device_type, ScalarType? dtype, bool enabled, bool? cache_enabled, "
          "Graph subgraph, Any *operands) -> Any[]",
      .subgraphs = {detail::region}};
};
struct tag_activation_checkpoint {
  static constexpr op_def def{
      .schema = "higher_order::tag_activation_checkpoint(Graph subgraph, Any *operands, Any **options) -> Any[]",
      .subgraphs = {detail::region}};
};
struct wrap_activation_checkpoint {
  static constexpr op_def def{
      .schema = "higher_order::wrap_activation_checkpoint(Graph subgraph, Any *operands, Any **options) -> Any[]",
      .subgraphs = {detail::region}};
};
/// The subgraph sees local shards, so its types say nothing of the global results.
struct local_map_hop {
  static constexpr op_def def{
      .schema = "higher_order::local_map_hop(Graph subgraph, Any *operands, Any **options) -> Any[]",
      .subgraphs = {{"subgraph", runs::once, {shard("operands")}, {internal}}}};
};

inline constexpr auto regions =
    group<invoke_subgraph, invoke_quant, invoke_quant_packed, foreach_map, control_deps, hints_wrapper, strict_mode,
          run_const_graph, wrap, wrap_with_set_grad_enabled, wrap_with_autocast, tag_activation_checkpoint,
          wrap_activation_checkpoint, local_map_hop>;

// Attention with subgraphs for the score and the mask. The mask's subgraph is the last item of `block_mask`.

namespace detail {
constexpr subgraph_def score(std::string_view argument) {
  return {argument,
          runs::per_element,
          {synthesized("query"), synthesized_indices(4), capture("score_mod_other_buffers")},
          {internal}};
}
inline constexpr subgraph_def mask{
    "block_mask", runs::per_element, {synthesized_indices(4), capture("mask_mod_other_buffers")}, {internal}};
}  // namespace detail

struct flex_attention {
  static constexpr op_def def{
      .schema =
          "higher_order::flex_attention(Tensor query, Tensor key, Tensor value, Graph score_mod, Any[] block_mask, "
          "float scale, Any kernel_options, Any[] score_mod_other_buffers=[], Any[] mask_mod_other_buffers=[]) "
          "-> (Tensor, Tensor, Tensor)",
      .cacheable = true,
      .subgraphs = {detail::score("score_mod"), detail::mask},
      .rule = rules::flex_attention};
};
struct flex_attention_backward {
  static constexpr op_def def{
      .schema =
          "higher_order::flex_attention_backward(Tensor query, Tensor key, Tensor value, Tensor out, Tensor logsumexp, "
          "Tensor? grad_out, Tensor? grad_logsumexp, Graph fw_graph, Graph joint_graph, Any[] block_mask, float scale, "
          "Any kernel_options, Any[] score_mod_other_buffers=[], Any[] mask_mod_other_buffers=[]) "
          "-> (Tensor, Tensor, Tensor, Tensor?[])",
      .cacheable = true,
      .subgraphs = {detail::score("fw_graph"),
                    {"joint_graph",
                     runs::per_element,
                     {synthesized("query"), synthesized_indices(4), synthesized("query"),
                      capture("score_mod_other_buffers")},
                     {internal}},
                    detail::mask},
      .rule = rules::flex_attention_backward};
};

inline constexpr auto attention = group<flex_attention, flex_attention_backward>;

// Wrappers around another operator, or around a kernel.

struct auto_functionalized {
  static constexpr op_def def{.schema = "higher_order::auto_functionalized(Op op, Any[] arguments) -> Any[]",
                              .cacheable = true,
                              .role = role::functional_v1};
};
struct auto_functionalized_v2 {
  static constexpr op_def def{
      .schema = "higher_order::auto_functionalized_v2(Op op, Any[] arguments, Tensor[] bases) -> Any[]",
      .cacheable = true,
      .role = role::functional_v2};
};
struct with_effects {
  static constexpr op_def def{.schema = "higher_order::with_effects(Tensor token, Op op, Any[] arguments) -> Any[]",
                              .effects = effect::ordered,
                              .role = role::with_effects};
};
/// PyTorch's text gives a launch only as two table indices. The last four arguments say what those stand for: the
/// kernel's stores, and digests of its source, its autotune configs and this launch's constant arguments.
struct triton_kernel_wrapper_mutation {
  static constexpr op_def def{
      .schema =
          "higher_order::triton_kernel_wrapper_mutation(*, int kernel_idx, int constant_args_idx, Any[] grid, "
          "Any tma_descriptor_metadata, Any kwargs, str[]? writes=None, str? source=None, str? configs=None, "
          "str? constants=None) -> ()",
      .cacheable = true,
      .cacheable_with = "source, configs, constants",
      .unkeyed = "kernel_idx, constant_args_idx",
      .role = role::kernel_mutation};
};
struct triton_kernel_wrapper_functional {
  static constexpr op_def def{
      .schema =
          "higher_order::triton_kernel_wrapper_functional(*, int kernel_idx, int constant_args_idx, Any[] grid, "
          "Any tma_descriptor_metadata, Any kwargs, str[] tensors_to_clone, str[]? writes=None, str? source=None, "
          "str? configs=None, str? constants=None) -> Any",
      .cacheable = true,
      .cacheable_with = "source, configs, constants",
      .unkeyed = "kernel_idx, constant_args_idx",
      .role = role::kernel_functional};
};
struct out_dtype {
  static constexpr op_def def{.schema = "higher_order::out_dtype(Op op, ScalarType output_dtype, Any *args) -> Tensor"};
};
struct run_and_save_rng_state {
  static constexpr op_def def{
      .schema = "higher_order::run_and_save_rng_state(Op op, Any *args, Any **kwargs) -> (Tensor, Any)",
      .cacheable = true,
      .effects = effect::random};
};
/// The generator is restored afterwards, so there is no effect.
struct run_with_rng_state {
  static constexpr op_def def{
      .schema = "higher_order::run_with_rng_state(Tensor rng_state, Op op, Any *args, Any **kwargs) -> Any",
      .cacheable = true};
};
struct graphsafe_run_with_rng_state {
  static constexpr op_def def{
      .schema = "higher_order::graphsafe_run_with_rng_state(Op op, Any *args, Any rng_state=None, Any **kwargs) -> Any",
      .cacheable = true,
      .effects = effect::random};
};
/// Sharded tensors send in-place random operators through this one too.
struct run_dtensor_rng_op {
  static constexpr op_def def{.schema =
                                  "higher_order::run_dtensor_rng_op(SymInt start_offset_incr, SymInt end_offset_incr, "
                                  "Op op, Any *args, Any **kwargs) -> Any",
                              .opaque = true,
                              .effects = effect::random};
};

inline constexpr auto wrappers =
    group<auto_functionalized, auto_functionalized_v2, with_effects, triton_kernel_wrapper_mutation,
          triton_kernel_wrapper_functional, out_dtype, run_and_save_rng_state, run_with_rng_state,
          graphsafe_run_with_rng_state, run_dtensor_rng_op>;

// Calls of code that the graph doesn't hold.

namespace detail {
constexpr op_def foreign(std::string_view schema) { return {.schema = schema, .cacheable = false, .opaque = true}; }
}  // namespace detail

struct inline_asm_elementwise {
  static constexpr op_def def{
      .schema =
          "higher_order::inline_asm_elementwise(Tensor *inputs, str asm_str, str constraints, ScalarType dtype, "
          "bool is_pure=True, int pack=1) -> Tensor",
      .cacheable = false,
      .effects = effect::ordered};
};
struct print {
  static constexpr op_def def{.schema = "higher_order::print(str format_str, Any *args, Any **kwargs) -> ()",
                              .cacheable = false,
                              .effects = effect::ordered};
};
struct call_torchbind {
  static constexpr op_def def =
      detail::foreign("higher_order::call_torchbind(Any obj, str method, Any *args, Any **kwargs) -> Any");
};
struct invoke_leaf_function {
  static constexpr op_def def = detail::foreign(
      "higher_order::invoke_leaf_function(Any real_fn, Any fake_fn, Any input_spec, "
      "Any mutated_arg_indices, Any *args, Any **kwargs) -> Any");
};
struct flat_apply {
  static constexpr op_def def =
      detail::foreign("higher_order::flat_apply(Any func, Any in_spec, Any *args, Any **kwargs) -> Any");
};
struct inductor_compiled_code {
  static constexpr op_def def =
      detail::foreign("higher_order::inductor_compiled_code(Any func, Any[] inputs, *, str? name=None) -> Any");
};
struct executorch_call_delegate {
  static constexpr op_def def =
      detail::foreign("higher_order::executorch_call_delegate(Any lowered_module, Any *args) -> Any");
};
struct aoti_call_delegate {
  static constexpr op_def def = detail::foreign(
      "higher_order::aoti_call_delegate(Any lowered_module, Any original_gm, Any[] weight_args, Any[] input_args) -> "
      "Any");
};
/// Returns its arguments themselves.
struct export_tracepoint {
  static constexpr op_def def = detail::foreign("higher_order::_export_tracepoint(Any *args, Any **kwargs) -> Any");
};

inline constexpr auto foreign_calls =
    group<inline_asm_elementwise, print, call_torchbind, invoke_leaf_function, flat_apply, inductor_compiled_code,
          executorch_call_delegate, aoti_call_delegate, export_tracepoint>;

/// Every group above.
inline constexpr std::array<std::span<const op_def>, 5> groups{control_flow, regions, attention, wrappers,
                                                               foreign_calls};

}  // namespace hoplite::higher_order
