// Runs the operators that move elements or change a layout, and so derive nothing.
#pragma once

#include <hoplite/passes/verify/detail/computing.hpp>

namespace hoplite::detail::verifying {

inline void copy_counted(machine& run, const tensor& target, const tensor& source) {
  run.move(target, source);
  run.bytes_written += target.count() * target.width();
}

/// A new tensor that holds the first argument's elements, laid out as the call's result is.
inline value copy_of_first(machine& run, const call& at, bool keeps_gaps) {
  const tensor& base = *at.tensor_at(0);
  // PyTorch first resolves a lazy view, in a tensor of its own.
  const bool resolves = keeps_gaps && base.twist != 0;
  std::optional<layout> shape = constant_layout(at.infer(run).type);
  if (resolves) shape = base.made_dense();
  if (!shape && keeps_gaps) shape = base;
  if (!shape && at.declared.is_tensor()) shape = at.symbols.evaluate(at.declared.tensor());
  if (!shape) return run.stop(halt::cannot_tell, "the layout of its result is not known");
  run.bytes_written += shape->count() * shape->width();
  if (keeps_gaps && !resolves && shape->same_place(base)) {
    run.note_read(base);
    const tensor result = duplicate(base, base.memory->bytes());
    run.note_write(result);
    return value::of(result);
  }
  const tensor result = run.fresh(*shape);
  result.memory->has_guessed_strides = guesses_strides(at, *shape);
  run.move(result, base);
  return value::of(result);
}

inline value scatter(machine& run, const call& at) {
  value result = copy_of_first(run, at, true);
  if (!run.running()) return {};
  std::vector<argument> of_view(at.arguments.begin() + 1, at.arguments.end());
  of_view[0] = at.operands.add(result);
  const call viewing = at.to(run.ops[at.op.view], of_view, unknown_type());
  const value view = view_of(run, viewing, result, viewing.infer(run).type, unknown_type());
  if (!view.tensor) return result;
  if (view.tensor->sizes != at.tensor_at(1)->sizes)
    return run.stop(halt::cannot_run, "its source has other sizes than its view");
  run.move(*view.tensor, *at.tensor_at(1));
  return result;
}

/// Empty unless the rule lays the result out, and all parts are tensors.
inline std::optional<value> concatenate(machine& run, const call& at) {
  const argument_span parts = at.arguments[0].items();
  const std::optional<std::int64_t> dim = at.operands[at.arguments[1]].number;
  const auto is_tensor = [&](const argument& part) { return at.operands.tensor_at(part) != nullptr; };
  if (!dim || !std::all_of(parts.begin(), parts.end(), is_tensor)) return std::nullopt;
  std::optional<layout> shape = constant_layout(at.infer(run).type);
  if (!shape && at.declared.is_tensor()) shape = at.symbols.evaluate(at.declared.tensor());
  if (!run.running() || !shape || shape->sizes.empty()) return std::nullopt;
  const auto rank = static_cast<std::int64_t>(shape->sizes.size());
  const auto axis = static_cast<std::size_t>((*dim % rank + rank) % rank);

  const tensor result = run.fresh(*shape);
  result.memory->has_guessed_strides = guesses_strides(at, *shape);
  run.bytes_written += shape->count() * shape->width();
  std::int64_t start = 0;
  for (const argument& each : parts) {
    const tensor& part = *at.operands.tensor_at(each);
    if (part.count() == 0) continue;
    const bool is_stacked = part.sizes.size() < result.sizes.size();
    tensor place = result;
    place.offset += start * place.strides[axis];
    start += is_stacked ? 1 : part.sizes[axis];
    if (is_stacked) place.strides.erase(place.strides.begin() + axis);
    place.sizes = part.sizes;
    if (place.sizes.size() != place.strides.size() || !place.in_bounds())
      return run.stop(halt::cannot_run, "its parts don't fit its result");
    run.move(place, part);
  }
  return value::of(result);
}

/// The `out` twin of an operator that joins. It resizes an empty `out`.
inline std::optional<value> concatenate_into(machine& run, const call& at) {
  const op_info& pure = run.ops[at.op.pure];
  tensor* target = at.tensor_at(pure.parameters.size());
  if (target == nullptr) return std::nullopt;
  auto result = concatenate(run, at.to(pure, at.arguments.first(pure.parameters.size()), at.declared));
  if (!result || !result->tensor) return result;
  if (target->count() == 0 && target->sizes != result->tensor->sizes) {
    layout resized = *result->tensor;
    resized.dtype = target->dtype;
    *target = run.fresh(resized);
  }
  if (target->sizes != result->tensor->sizes) return run.stop(halt::cannot_run, "its result doesn't fit its `out`");
  if (category(result->tensor->dtype) > category(target->dtype))
    run.note_breach(breach::of_twin(at.op), at.op.name, " cannot cast its result to ", target->dtype);
  run.move(*target, *result->tensor);
  return at.operands[at.arguments[pure.parameters.size()]];
}

inline value restride(machine& run, const call& at) {
  value self = at.operands[at.arguments[0]];
  const call viewing = at.to(run.ops[at.op.view], at.arguments, at.declared);
  const value view = view_of(run, viewing, self, viewing.infer(run).type, at.declared);
  if (view.tensor) *self.tensor = *view.tensor;
  return self;
}

inline bool moves_elements(const call& at, const op_info& op) {
  const bool takes_source = op.role == role::copy || op.role == role::copy_into || !op.def.scatter_of.empty();
  return at.tensor_at(0) != nullptr && (op.role == role::clone || (takes_source && at.tensor_at(1) != nullptr));
}

inline void order_streams(machine& run, const call& at) {
  if (at.op.role == role::synchronize) return run.timeline.synchronize();
  if (at.op.role == role::none) return;
  const std::int64_t first = at.operands[at.arguments[0]].number.value_or(0);
  const std::int64_t second = at.operands[at.arguments[1]].number.value_or(0);
  if (at.op.role == role::switch_stream) run.timeline.switch_to(second);
  if (at.op.role == role::record_event) run.timeline.record_event(first, second);
  if (at.op.role == role::wait_event) run.timeline.wait_event(first, second);
  if (at.op.role == role::wait_stream) run.timeline.wait_stream(first, second);
}

/// Runs any operator that takes no code.
inline value run_operator(machine& run, const call& at) {
  const op_info& op = at.op;
  check_addressing(run, at);
  check_twin(run, at);
  if (op.def.effects == effect::stream) order_streams(run, at);
  if (!op.def.restrides.empty()) return restride(run, at);
  if (op.joined_view || (op.pure && run.ops[op.pure].joined_view)) {
    if (std::optional<value> joined = op.pure ? concatenate_into(run, at) : concatenate(run, at)) return *joined;
  }
  if (moves_elements(at, op)) {
    if (!op.def.scatter_of.empty()) return scatter(run, at);
    if (op.role == role::clone) return copy_of_first(run, at, false);
    if (op.role == role::copy_into) {
      copy_counted(run, *at.tensor_at(0), *at.tensor_at(1));
      return at.operands[at.arguments[0]];
    }
    value result = copy_of_first(run, at, true);
    if (result.tensor) run.move(*result.tensor, *at.tensor_at(1));
    return result;
  }
  if (op.pure && moves_elements(at, run.ops[op.pure])) {
    const op_info& pure = run.ops[op.pure];
    const std::size_t target = op.parameters.size() > pure.parameters.size() ? pure.parameters.size() : 0;
    const value result = run_operator(run, at.to(pure, at.arguments.first(pure.parameters.size()), at.declared));
    if (result.tensor && at.tensor_at(target) != nullptr) run.move(*at.tensor_at(target), *result.tensor);
    return at.operands[at.arguments[target]];
  }
  return computation(run, at).run();
}

}  // namespace hoplite::detail::verifying
