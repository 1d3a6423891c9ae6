#include "arena.hpp"

#include <hoplite/passes/plan_memory.hpp>

namespace jit {

using namespace hoplite;

namespace {

/// Plans the graph as the machine runs it. A fused kernel reads all its operands where its last node stands, and the
/// values within it never reach memory:
///
///     a = sin(x);  s = sum(y);  b = add(a, s)     becomes     s = sum(y);  b = kernel([x, s])
memory_plan plan_as_run(graph g, op_table& ops, const plan& steps) {
  const op_id kernel = ops.add({.schema = "jit::kernel(Tensor[] reads) -> Tensor"});
  const op_id kernel_into = ops.add({.schema = "jit::kernel_into(Tensor[] reads, Tensor(a!) target) -> Tensor(a!)"});
  const op_id hold = ops.add({.schema = "jit::hold(Any[] operands) -> ()"});
  for (const std::vector<step>& body : steps.steps) {
    for (auto each = body.rbegin(); each != body.rend(); ++each) {
      const node_id node = each->node;
      if (each->does == action::infer && g.type(node).is_tensor()) g.erase(node);
      // If one item of a foreach took the memory of another's operand, they couldn't share a launch.
      if (each->does == action::foreach)
        g.insert(g.body_of(node), g.next(node), hold, g.arguments(node).subspan(1, 1), value_type::none());
      if (each->does != action::pointwise) continue;
      std::vector<argument> reads(each->tensors.begin(), each->tensors.end());
      reads.insert(reads.end(), each->scalars.begin(), each->scalars.end());
      std::vector<argument> arguments{argument::list(reads)};
      const std::optional<std::size_t> written = written_position(ops[g.op(node)]);
      if (written) arguments.push_back(g.arguments(node)[*written]);
      g.set_call(node, written ? kernel_into : kernel, arguments);
    }
  }
  // As cudaMalloc aligns, so that kernels can load several elements at once.
  return plan_memory(g, ops, {.alignment = 256, .with_storage_offsets = true});
}

}  // namespace

arena::arena(const graph& g, op_table& ops, const plan& steps) : plan_(plan_as_run(g, ops, steps)) {
  for (const node_id input : g.inputs(graph::entry())) declared_inputs_.push_back(g.type(input));
  for (std::size_t i = 1; i < plan_.frames.size(); ++i)
    frames_[{plan_.frames[i].caller, plan_.frames[i].call, plan_.frames[i].subgraph}] = i;
  for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
    const planned_buffer& each = plan_.buffers[i];
    if (each.placement != buffer_placement::arena) continue;
    const argument_span picked = g.arguments(each.value);
    const bool is_item = ops[g.op(each.value)].role == role::getitem;
    buffers_[{each.frame, is_item ? picked[0].node() : each.value, is_item ? picked[1].as_integer() : whole}] = i;
  }
}

void arena::prepare(device& on, const std::vector<value>& inputs) {
  const auto has_type = [](const value& given, const value_type& type) { return given.type == type; };
  if (!starts_.empty() && std::equal(inputs.begin(), inputs.end(), inputs_.begin(), inputs_.end(), has_type)) return;
  starts_.clear();
  inputs_.clear();
  for (const value& input : inputs) inputs_.push_back(input.type);
  shape_env sizes;
  sizes.bind(declared_inputs_, inputs_);
  // An input of `s0*s1` elements determines neither symbol. Such a call does without the arena.
  const auto is_determined = [&](const auto& entry) {
    return sizes.hint(plan_.buffers[entry.second].bytes).has_value();
  };
  layout_ = std::all_of(buffers_.begin(), buffers_.end(), is_determined) ? lay_out(plan_, sizes) : memory_layout{};
  std::vector<std::int64_t> starts{0};
  for (const arena_size& each : layout_.arenas) starts.push_back(starts.back() + each.bytes);
  if (starts.back() > capacity_) {
    block_ = nullptr;
    capacity_ = 0;
    block_ = on.allocate(static_cast<std::size_t>(starts.back()));
    capacity_ = starts.back();
  }
  starts_ = std::move(starts);
}

std::size_t arena::frame_of(std::size_t caller, node_id call, std::size_t subgraph) const {
  const auto found = frames_.find({caller, call, subgraph});
  return found == frames_.end() ? no_frame : found->second;
}

std::shared_ptr<std::byte> arena::find(std::size_t frame, node_id call, std::int64_t item, std::int64_t bytes,
                                       std::span<const std::byte* const> carries) const {
  const auto found = buffers_.find({frame, call, item});
  if (found == buffers_.end() || layout_.arenas.empty() || bytes == 0 || bytes > layout_.sizes[found->second])
    return nullptr;
  const planned_buffer& planned = plan_.buffers[found->second];
  std::size_t part = 0;
  while (layout_.arenas[part].device != planned.device) ++part;
  std::byte* slot = block_.get() + starts_[part] + layout_.offsets[found->second];
  while (planned.slots > 1 && std::count(carries.begin(), carries.end(), slot) > 0)
    slot += layout_.sizes[found->second];
  return {block_, slot};
}

}  // namespace jit
