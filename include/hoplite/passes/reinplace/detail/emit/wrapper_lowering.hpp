// Replaces a functional wrapper by the call that it wraps.
#pragma once

#include <hoplite/passes/reinplace/detail/emit/call_emitter.hpp>

namespace hoplite::detail::reinplacing {

class wrapper_lowering : call_emitter {
 public:
  using call_emitter::call_emitter;

  void run() {
    rename_results();
    node_id call;
    if (ir_.op(node_)->role == role::kernel_functional) {
      call = lower_kernel();
    } else if (count_fresh_outputs(call_) > 0) {
      return lower_fresh_outputs();
    } else {
      const std::span<argument> arguments = arguments_of(call_.arguments);
      if (call_.wrapper == role::functional_v2) rebuild_views(arguments);
      const call_flow* flow = to_.facts.aliases.flow(node_);
      const std::size_t count = flow != nullptr ? flow->results.size() : call_.op->results.size();
      call = put_unpacked(*call_.op, arguments, count, flow == nullptr && count == 1);
    }
    finish(call, true);
    count_outcomes(call);
  }

 private:
  node_id lower_kernel() {
    const op_info& wrapper = *ir_.op(node_);
    const op_info& kernel = plan_.op(role::kernel_mutation, "kernel_mutation");
    const argument_span old = arguments_of(ir_.arguments(node_));
    const std::span<argument> arguments = plan_.arguments_for(kernel, {});
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string_view name = kernel.parameters[i].name;
      if (wrapper.position_of(name) != op_info::absent) arguments[i] = old[wrapper.position_of(name)];
      if (name == "writes" && arguments[i].is_none()) arguments[i] = old[wrapper.position_of("tensors_to_clone")];
    }
    return put_unpacked(kernel, arguments, 0, false);
  }

  void rebuild_views(std::span<argument> arguments) {
    for (std::size_t parameter = 0; parameter < arguments.size(); ++parameter) {
      const argument_span old = elements_of(call_.arguments[parameter]);
      const argument_span now = elements_of(arguments[parameter]);
      for (std::size_t i = 0; i < old.size(); ++i) {
        if (!old[i].is(argument_kind::base_view)) continue;
        // `arguments_of` has just made these items, so nothing else sees them.
        const_cast<argument&>(now[i]) =
            argument(rebuild_view(base_view::decode(old[i]), base_view::decode(now[i]))).spelled(old[i].spelling());
      }
    }
  }

  node_id rebuild_view(const base_view& old, const base_view& now) {
    const node_id base = handles_[old.base];
    if (old.form == view_form::base) return base;
    if (old.form == view_form::alias) return to_.out.helper(plan_.op(role::alias, "alias"), {base}, &plan_.type(base));
    const tensor_type& annotated = *to_.facts.layout(candidates_[old.base].base);
    tensor_type layout = *layout_of(ir_, old, annotated);
    const bool is_moved = plan_.type(base).tensor().offset != annotated.offset;
    if (is_moved) layout.offset += plan_.type(base).tensor().offset - annotated.offset;
    if (old.form == view_form::slice) {
      return to_.out.helper(plan_.op(role::slice, "slice"), {base, now.fields[0], now.fields[1], now.fields[2]},
                            plan_.keep(layout));
    }
    const argument offset = is_moved ? argument::integer(layout.offset.constant()) : now.fields[2];
    return to_.out.helper(plan_.op(role::as_strided, "as_strided"),
                          {base, argument::list(now.fields[0].items()), argument::list(now.fields[1].items()), offset},
                          plan_.keep(layout));
  }

  void lower_fresh_outputs() {
    const std::span<argument> arguments = arguments_of(call_.arguments);
    const op_info& allocate = plan_.op(role::empty_strided, "empty_strided");
    small_vector<node_id, 2> outputs;
    for (std::size_t parameter = 0; parameter < arguments.size(); ++parameter) {
      if (!arguments[parameter].is(argument_kind::base_view)) continue;
      base_view old = base_view::decode(call_.arguments[parameter]);
      const base_view now = base_view::decode(arguments[parameter]);
      const tensor_type blank{old.fields[2].as_dtype(), old.fields[3].as_device()};
      old = {view_form::as_strided, 0, {old.fields[0], old.fields[1], argument::integer(0)}};
      const std::optional<tensor_type> type = layout_of(ir_, old, blank);
      if (!type) fail(ir_.name(node_), ": an output has more sizes than strides, or fewer");
      const std::span<argument> given =
          plan_.arguments_for(allocate, {argument::list(now.fields[0].items()), argument::list(now.fields[1].items())});
      given[allocate.position_of("dtype")] = now.fields[2].spelled(spelling::keyword);
      given[allocate.position_of("device")] = now.fields[3].spelled(spelling::keyword);
      outputs.push_back(to_.out.put({}, &allocate, given, plan_.keep(*type), true));
      arguments[parameter] = argument(outputs.back()).spelled(arguments[parameter].spelling());
    }
    const bool is_bare = outputs.size() == 1;
    const value_type* type = call_.op->results.size() == 1 ? &plan_.type(outputs[0]) : plan_.unknown_type();
    if (is_bare) to_.step_of(node_) = static_cast<std::uint32_t>(to_.out.nodes().size());
    const node_id call = put(node_, call_.op, arguments, type);
    finish(call, !is_bare);
    const item_table items(to_.facts, node_);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      to_.rename(is_bare ? node_ : items[i], outputs[i]);
      to_.note_write(is_bare ? node_ : items[i], call);
    }
    to_.report.calls.push_back({call});
  }

  void count_outcomes(node_id call) {
    lowered_call& counts = to_.report.calls.emplace_back(lowered_call{call});
    for (const candidate& each : candidates_) {
      if (each.kind != candidate_kind::wrapped) continue;
      ++counts.candidates;
      ++(outcome_of(each) == outcome::copied ? counts.cloned : counts.in_place);
      if (outcome_of(each) != outcome::copied || to_.state.decided[each].lost_to_sibling) continue;
      ++counts.missed;
      counts.missed_bytes += constant_bytes(to_.facts.layout(each.base));
    }
  }
};

}  // namespace hoplite::detail::reinplacing
