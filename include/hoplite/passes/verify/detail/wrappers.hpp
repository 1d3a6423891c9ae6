// Runs the operators that wrap another operator or a user's kernel.
#pragma once

#include <hoplite/ops/base_view.hpp>
#include <hoplite/passes/verify/detail/moving.hpp>

namespace hoplite::detail::verifying {

/// Runs whatever a wrapper wraps.
using dispatcher = function_ref<value(const call&)>;

/// The copy that a functional wrapper takes: it keeps strides and offset, and ends at the last element.
inline value private_copy(machine& run, const value& original) {
  if (original.is_tuple()) {
    std::vector<value> items;
    for (const value& item : original.items) items.push_back(private_copy(run, item));
    return value::of(std::move(items));
  }
  if (!original.tensor) return original;
  const std::int64_t bytes = original.tensor->end() * original.tensor->width();
  run.bytes_written += bytes;
  run.note_read(*original.tensor);
  tensor copy = duplicate(*original.tensor, bytes);
  // A clone resolves a lazy conjugate or negation.
  if (std::exchange(copy.twist, 0) != 0) run.move(copy, *original.tensor);
  return value::of(copy);
}

/// Calls `op`, whose results stand in the wrapper's from `first` on. Returns them, or one None if there are none.
inline std::vector<value> call_wrapped(machine& run, const call& wrapper, const argument& op, argument_span arguments,
                                       std::size_t first, dispatcher dispatch) {
  if (!op.is(argument_kind::op) || arguments.size() != run.ops[op.op()].parameters.size()) {
    return {run.stop(halt::cannot_run, "its arguments are not those of the operator that it wraps")};
  }
  const op_info& inner = run.ops[op.op()];
  const std::span<const value_type> all = wrapper.declared.elements();
  value_type declared = element_type(wrapper.declared, first);
  // The functional wrappers keep an operator's one list as one result.
  const bool is_one_list =
      wrapper.op.role != role::with_effects && inner.results.size() == 1 && inner.results[0].list && !inner.takes_code;
  if (is_one_list) return {dispatch(wrapper.to(inner, arguments, declared))};
  if (inner.returns_several() || !inner.def.subgraphs.empty()) {
    const std::span<const value_type> own = all.subspan(std::min(first, all.size()));
    declared = value_type::of_tuple({own.begin(), own.end()});
  }
  std::vector<value> results = dispatch(wrapper.to(inner, arguments, declared)).elements();
  if (results.empty()) results.emplace_back();
  return results;
}

inline value run_with_effects(machine& run, const call& at, dispatcher dispatch) {
  const std::size_t logged = run.effects.size();
  const fingerprint read = mix(at.operands[at.arguments[2]].digest(), literal_value(at.arguments[1]).digest());
  std::vector<value> results = call_wrapped(run, at, at.arguments[1], at.arguments[2].items(), 1, dispatch);
  const bool speaks_for_itself =
      run.effects.size() > logged || !run.running() || run.ops[at.arguments[1].op()].takes_code;
  if (!speaks_for_itself) run.effects.push_back({read, run.node});
  results.insert(results.begin(), at.operands[at.arguments[0]]);
  return value::of(std::move(results));
}

inline value run_functional_v1(machine& run, const call& at, dispatcher dispatch) {
  std::vector<argument> arguments(at.arguments[1].items().begin(), at.arguments[1].items().end());
  std::vector<value> copies;
  for (std::size_t i = 0; i < arguments.size() && at.arguments[0].is(argument_kind::op); ++i) {
    if (!run.ops[at.arguments[0].op()].written[i]) continue;
    arguments[i] = at.operands.add(copies.emplace_back(private_copy(run, at.operands[arguments[i]])));
  }
  if (!run.running()) return {};
  std::vector<value> results = call_wrapped(run, at, at.arguments[0], arguments, 0, dispatch);
  results.insert(results.end(), copies.begin(), copies.end());
  return value::of(std::move(results));
}

/// Rebuilds the tensors that a v2 wrapper gives as views of its bases.
class view_decoder {
 public:
  view_decoder(machine& run, operand_pool& operands, const std::vector<value>& bases)
      : run_(run), operands_(operands), bases_(bases) {}

  argument decode(const argument& given) {
    if (given.is(argument_kind::base_view)) return operands_.add(rebuild(base_view::decode(given)));
    if (!given.has_items()) return given;
    const std::span<argument> items = operands_.storage.copy(given.items());
    for (argument& item : items) item = decode(item);
    return given.with_items(items);
  }

  std::vector<value> allocated;

 private:
  std::int64_t number(const argument& field) {
    const std::optional<std::int64_t> known = operands_[field].number;
    if (!known) run_.stop(halt::cannot_tell, "a field of one of its views is not a known integer");
    return known.value_or(0);
  }

  bool set_geometry(layout& shape, const base_view& view) {
    shape.sizes.clear();
    shape.strides.clear();
    for (const argument& size : view.fields[0].items()) shape.sizes.push_back(number(size));
    for (const argument& stride : view.fields[1].items()) shape.strides.push_back(number(stride));
    return shape.sizes.size() == shape.strides.size() &&
           std::all_of(shape.sizes.begin(), shape.sizes.end(), [](std::int64_t size) { return size >= 0; });
  }

  bool narrow(layout& shape, const base_view& view) {
    const auto dimension = static_cast<std::size_t>(number(view.fields[0]));
    if (dimension >= shape.sizes.size()) return false;
    const std::int64_t size = shape.sizes[dimension];
    const auto bound = [&](std::int64_t at) { return std::clamp<std::int64_t>(at < 0 ? at + size : at, 0, size); };
    const std::int64_t start = bound(number(view.fields[1]));
    shape.sizes[dimension] = std::max(bound(number(view.fields[2])), start) - start;
    shape.offset += start * shape.strides[dimension];
    return true;
  }

  value rebuild(const base_view& view) {
    if (view.form == view_form::fresh) {
      layout shape{view.fields[2].as_dtype()};
      if (view.fields[3].is(argument_kind::device)) shape.device = view.fields[3].as_device();
      if (!set_geometry(shape, view)) return run_.stop(halt::cannot_run, "it allocates a malformed tensor");
      return allocated.emplace_back(value::of(run_.fresh(shape)));
    }
    if (view.base >= bases_.size() || !bases_[view.base].tensor) {
      return run_.stop(halt::cannot_run, "it has no base ", view.base);
    }
    if (view.form == view_form::base) return bases_[view.base];
    tensor result = *bases_[view.base].tensor;
    if (view.form == view_form::as_strided) {
      check_addressing(run_, operands_, result, view.fields[0], view.fields[1]);
      result.offset = number(view.fields[2]);
    }
    const bool formed = view.form == view_form::alias ||
                        (view.form == view_form::slice ? narrow(result, view) : set_geometry(result, view));
    if (!formed || !result.in_bounds()) return run_.stop(halt::cannot_run, "a view lies outside base ", view.base);
    return value::of(std::move(result));
  }

  machine& run_;
  operand_pool& operands_;
  const std::vector<value>& bases_;
};

inline value run_functional_v2(machine& run, const call& at, dispatcher dispatch) {
  const std::vector<value> bases = private_copy(run, at.operands[at.arguments[2]]).items;
  view_decoder decoder(run, at.operands, bases);
  const argument arguments = decoder.decode(at.arguments[1]);
  if (!run.running()) return {};
  std::vector<value> results = call_wrapped(run, at, at.arguments[0], arguments.items(), 0, dispatch);
  if (bases.empty() && !decoder.allocated.empty()) {
    return decoder.allocated.size() == 1 ? decoder.allocated[0] : value::of(decoder.allocated);
  }
  results.insert(results.end(), bases.begin(), bases.end());
  return value::of(std::move(results));
}

/// Both Triton wrappers. Where `writes` is None, the functional one writes what it clones, and the other everything.
inline value run_kernel(machine& run, const call& at) {
  const auto named = [&](std::string_view name) {
    return at.op.position_of(name) == op_info::absent ? argument{} : at.arguments[at.op.position_of(name)];
  };
  const auto lists = [](const argument& keys, const argument& key) {
    return std::find(keys.items().begin(), keys.items().end(), key) != keys.items().end();
  };
  const argument cloned = named("tensors_to_clone");
  const argument writes = named("writes").is_none() ? cloned : named("writes");
  fingerprint kernel = 0;
  for (std::size_t i = 0; i < at.arguments.size(); ++i) {
    const std::string_view name = at.op.parameters[i].name;
    if (name == "kwargs" || name == "writes" || name == "tensors_to_clone") continue;
    kernel += mix_text(at.operands[at.arguments[i]].digest(), name);
  }
  derivation derived(run, at.operands, kernel, false);
  value copies = value::of(std::vector<value>{});
  const argument_span entries = named("kwargs").items();
  for (std::size_t i = 0; i + 1 < entries.size() && run.running(); i += 2) {
    const fingerprint key = literal_value(entries[i]).digest();
    argument given = entries[i + 1];
    if (lists(cloned, entries[i])) {
      given = at.operands.add(copies.items.emplace_back(private_copy(run, at.operands[given])));
      copies.keys.push_back(key);
    }
    derived.take(key);
    derived.take(given, key, true, false);
    const tensor* target = at.operands.tensor_at(given);
    if (target == nullptr || !(writes.is_none() || lists(writes, entries[i]))) continue;
    derived.add_target({target, key, access::every_item, key, target->dtype});
    run.bytes_written += target->count() * target->width();
  }
  derived.finish();
  return at.op.role == role::kernel_functional ? copies : value{};
}

}  // namespace hoplite::detail::verifying
