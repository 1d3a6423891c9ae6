// Defines what passes/reinplace/tensor_program.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/detail/program/builder.hpp>
#include <hoplite/passes/reinplace/detail/program/plan_reader.hpp>

namespace hoplite {

HOPLITE_DECL tensor_program::tensor_program() : builder_(std::make_unique<detail::bufferizing::program_builder>()) {}
HOPLITE_DECL tensor_program::~tensor_program() = default;

HOPLITE_DECL node_id tensor_program::argument(const dims& sizes, bool is_writable, std::string_view name) {
  return builder_->top_argument(sizes, is_writable, name);
}

HOPLITE_DECL const dims& tensor_program::sizes(node_id tensor) const { return builder_->type(tensor).sizes; }

HOPLITE_DECL node_id tensor_program::allocate(const site& at, const dims& sizes, contents holding) {
  return builder_->allocate(at, sizes, holding);
}

HOPLITE_DECL node_id tensor_program::slice(const site& at, const operand& of) { return builder_->slice(at, of); }

HOPLITE_DECL node_id tensor_program::reshape(const site& at, node_id tensor, const dims& sizes) {
  return builder_->reshape(at, tensor, sizes);
}

HOPLITE_DECL node_id tensor_program::any_of(const site& at, std::span<const node_id> sources, const dims& sizes) {
  return builder_->any_of(at, sources, sizes);
}

HOPLITE_DECL node_id tensor_program::insert(const site& at, const operand& source, const operand& into) {
  return builder_->insert(at, &source, into);
}

HOPLITE_DECL tensor_program::results tensor_program::operation(const site& at, std::span<const operand> operands) {
  return builder_->operation(at, operands);
}

HOPLITE_DECL tensor_program::results tensor_program::branch(const site& at, std::size_t count,
                                                            function_ref<tensors(std::size_t)> describe) {
  return builder_->branch(at, count, describe);
}

HOPLITE_DECL tensor_program::results tensor_program::loop(const site& at, std::span<const carry> carries, region body) {
  return builder_->loop(at, detail::bufferizing::opcode::loop, carries, body);
}

HOPLITE_DECL tensor_program::results tensor_program::parallel_loop(const site& at, std::span<const carry> carries,
                                                                   region body) {
  return builder_->loop(at, detail::bufferizing::opcode::parallel_loop, carries, body);
}

HOPLITE_DECL tensor_program::results tensor_program::while_loop(const site& at, std::span<const carry> carries,
                                                                region before, region after) {
  return builder_->while_loop(at, carries, before, after);
}

HOPLITE_DECL buffer_plan tensor_program::plan(std::span<const operand> returned) {
  const detail::bufferizing::description& said = builder_->finish(returned);
  const auto can_copy = [&](const reinplace_candidate& asked) {
    return asked.op || (!said.notes[asked.node].is_made_up && !said.notes[asked.base].is_made_up);
  };
  const reinplace_params params{
      .inputs = {.donated = said.writable_arguments}, .reuse_buffers = true, .policy = can_copy, .lower_peak = false};
  const reinplace_host host{.required = said.required, .copies_operands = true, .outputs_may_share = true};
  detail::reinplacing::search_limits limits = detail::reinplacing::default_limits;
  limits.replanned_nodes = detail::reinplacing::replanned_nodes_per_function;
  ir_traits<region_graph> traits{said.graph, said.graph.ops()};
  const ir_index ir{traits, said.graph.ops()};
  return detail::bufferizing::plan_reader(said).read(detail::reinplacing::list_plan(ir, params, host, limits));
}

}  // namespace hoplite
