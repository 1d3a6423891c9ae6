// Emits one call with targets in the form that was decided for it.
#pragma once

#include <string>

#include <hoplite/passes/detail/reinplace/copies.hpp>
#include <hoplite/passes/detail/reinplace/stores.hpp>

namespace hoplite::detail::reinplacing {

class call_lowering {
 public:
  /// `operands` and `callees` are this call's.
  call_lowering(emission& to, node_id node, std::span<const copied_operand> operands,
                std::span<const chosen_plan> callees)
      : to_(to),
        ir_(to.ir),
        plan_(to.plan),
        node_(node),
        call_(unwrap(ir_, node)),
        targets_(to.outline.targets_of(node)),
        callees_(callees) {
    for (const target& each : targets_) {
      const bool is_copied = outcome_of(each) == outcome::copied;
      handles_.push_back(is_copied ? copier(to).copy_base(each) : to.name(each.base));
    }
    for (const copied_operand& each : operands)
      copies_.emplace_back(each.value, copier(to).copy_operand(each.value, targets_[0]));
  }

  void run() {
    if (to_.outline[node_].is_lowered) return lower_wrapper();
    if (targets_.empty() || targets_[0].kind >= target_kind::carry)
      return finish(put(node_, ir_.op(node_), arguments_of(ir_.arguments(node_)), to_.type_of(node_)), true);
    if (targets_[0].kind == target_kind::scatter) return lower_scatter(targets_[0]);
    if (targets_[0].kind == target_kind::clone) return to_.rename(node_, handles_[0]);
    const auto is_pure = [&](const target& each) { return outcome_of(each) == outcome::pure; };
    if (std::any_of(targets_.begin(), targets_.end(), is_pure)) return split_foreach();
    lower_twin();
  }

 private:
  outcome outcome_of(const target& each) const { return to_.state[each].what; }
  node_id handle_of(const target& each) const { return handles_[static_cast<std::size_t>(&each - targets_.data())]; }

  node_id operand(node_id value) const {
    const auto copy =
        std::find_if(copies_.begin(), copies_.end(), [&](const auto& each) { return each.first == value; });
    return copy == copies_.end() ? to_.name(value) : copy->second;
  }

  std::span<argument> arguments_of(argument_span old) {
    std::size_t next = 0;
    return map_leaves(plan_.storage(), old, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) {
        const auto chosen = std::find_if(callees_.begin(), callees_.end(),
                                         [&](const chosen_plan& each) { return each.subgraph == &leaf; });
        return argument::of(plan_.planned_body(chosen->plan), leaf.label());
      }
      if (!leaf.is_value()) return leaf;
      if (next < targets_.size() && targets_[next].item == &leaf) return argument(handles_[next++]);
      for (std::size_t i = 0; i < targets_.size() && !callees_.empty(); ++i) {
        if (targets_[i].item == &leaf) return argument(handles_[i]);
      }
      return operand(leaf.node()) ? argument(operand(leaf.node())) : argument{};
    });
  }

  node_id put(node_id id, const op_info* op, std::span<argument> arguments, const value_type* type) {
    if (op != nullptr && !op->def.lists_writes_in.empty()) list_writes(*op, arguments);
    return to_.out.put(id, op, arguments, type);
  }

  void list_writes(const op_info& op, std::span<argument> arguments) {
    const call_flow* flow = to_.outline.aliases.flow(node_);
    if (flow == nullptr || flow->subgraphs.empty()) return;
    std::string listed;
    const auto& inputs = flow->subgraphs[0].binding.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto is_given = [&](const target& each) {
        return each.item == inputs[i].operand && outcome_of(each) != outcome::pure;
      };
      if (flow->writes(inputs[i].operand) || std::any_of(targets_.begin(), targets_.end(), is_given)) {
        listed += concat(listed.empty() ? "" : ",", i);
      }
    }
    if (listed.empty()) return;
    arguments[op.position_of(op.def.lists_writes_in)] =
        argument::string(plan_.storage().copy(std::string_view(listed))).spelled(spelling::keyword);
  }

  /// Records what the emitted call reads and writes.
  void finish(node_id call, bool stands_for_node) {
    if (stands_for_node) to_.rename(node_, call);
    to_.note_reads(node_, call, false);
    bool writes_in_place = false;
    for (const target& each : targets_) {
      const outcome what = outcome_of(each);
      if (what == outcome::pure || what == outcome::shared) to_.note_read(each.base, call);
      if (what == outcome::in_place) to_.note_write(each.base, call);
      if (what == outcome::copied) to_.note_write(each.result, call);
      writes_in_place = writes_in_place || what == outcome::in_place;
    }
    if (writes_in_place) to_.report.in_place.push_back(call);
  }

  void lower_scatter(const target& scatter) {
    to_.rename(node_, handles_[0]);
    if (outcome_of(scatter) == outcome::shared) {
      // Users then still follow the call that made the contents, such as the wait for a collective.
      if (scatter.overwrites) to_.rename(node_, to_.name(scatter.source));
      return;
    }
    const op_info& op = *ir_.op(node_);
    const argument_span given = ir_.arguments(node_);
    store_site site{node_, handles_[0], outcome_of(scatter) == outcome::copied ? node_ : scatter.base, scatter.source};
    if (op.role == role::copy) {
      site.options = given.subspan(2);
    } else {
      const std::span<argument> of_view = plan_.storage().copy(to_.renamed(given.subspan(1)));
      of_view[0] = handles_[0];
      const sym shift = plan_.type(handles_[0]).tensor().offset - to_.outline.layout(scatter.base)->offset;
      const value_type* type = to_.type_of({to_.outline.regions_of(scatter)[0], shift});
      site.destination = to_.out.put({}, &ir_.ops()[op.view], of_view, type);
    }
    const node_id writer = store_emitter(to_, site).run(operand(scatter.source));
    if (outcome_of(scatter) == outcome::in_place) to_.report.in_place.push_back(writer);
  }

  /// Points each target's result at its memory, and drops the getitems on the way there.
  void rename_results() {
    for (const target& each : targets_) {
      if (each.result && each.result != node_ && each.kind < target_kind::carry)
        to_.rename(each.result, handle_of(each));
    }
  }

  /// Names the tuple's items from `first` on as gone, unless a target has named them.
  void drop_items_from(std::size_t first) {
    const alias_analysis& aliases = to_.outline.aliases;
    for (node_id item = aliases[node_].first_item; item; item = aliases[item].next_item) {
      const argument& key = ir_.arguments(item)[1];
      const bool is_dropped = !key.is_integer() || static_cast<std::size_t>(key.as_integer()) >= first;
      if (is_dropped && !to_.has_name(item) && aliases[item].link == link_kind::root) to_.rename(item, {});
    }
  }

  /// Emits a call whose `count` results were the first items of the node.
  node_id put_unpacked(const op_info& op, std::span<argument> arguments, std::size_t count, bool is_bare) {
    const node_id item = is_bare ? item_table(to_.outline, node_)[0] : node_id{};
    const value_type* type = item                           ? to_.type_of(item)
                             : count == 0 && !op.takes_code ? plan_.keep(value_type::none())
                                                            : plan_.unknown_type();
    const node_id call = put(item && to_.can_move ? item : node_, &op, arguments, type);
    to_.rename(item, call);
    drop_items_from(is_bare ? 0 : count);
    return call;
  }

  void lower_twin() {
    const op_info& twin = ir_.ops()[call_.op->in_place];
    const std::span<argument> arguments = arguments_of(call_.arguments);
    if (call_.wrapper == role::with_effects) {
      const std::span<argument> outer = plan_.storage().copy(to_.renamed(ir_.arguments(node_)));
      outer[1] = argument::of(twin.id);
      outer[2] = argument::list(arguments);
      return finish(put(node_, ir_.op(node_), outer, plan_.unknown_type()), true);
    }
    if (!call_.op->returns_several()) {
      const bool returns_base = !twin.results.empty();
      finish(put(node_, &twin, arguments, returns_base ? &plan_.type(handles_[0]) : plan_.keep(value_type::none())),
             returns_base);
      if (!returns_base) to_.rename(node_, handles_[0]);
      return;
    }
    rename_results();
    const std::size_t fresh = count_fresh_results(twin);
    finish(put_unpacked(twin, arguments, fresh, fresh == 1 && twin.results.size() == 1), true);
  }

  /// The items that stay pure run first, as they may read what the others write.
  void split_foreach() {
    const argument_span all = arguments_of(call_.arguments);
    const auto part = [&](bool in_place) {
      const std::span<argument> arguments = plan_.storage().copy(all);
      for (argument& list : arguments) {
        if (!list.is_list()) continue;
        const std::span<argument> items = plan_.storage().allocate<argument>(targets_.size());
        std::size_t count = 0;
        for (const target& each : targets_) {
          if (in_place ? outcome_of(each) != outcome::pure : outcome_of(each) == outcome::pure && each.result)
            items[count++] = list.items()[each.place];
        }
        list = list.with_items(items.first(count));
      }
      return arguments;
    };
    const node_id pure = to_.out.put({}, call_.op, part(false), plan_.unknown_type(), true);
    to_.note_reads(node_, pure);
    std::int64_t index = 0;
    for (const target& each : targets_) {
      if (!each.result) continue;
      const bool is_pure = outcome_of(each) == outcome::pure;
      to_.rename(each.result, is_pure ? to_.out.item(pure, argument::integer(index++), to_.type_of(each.result),
                                                     to_.can_move ? each.result : node_id{})
                                      : handle_of(each));
    }
    finish(put(node_, &ir_.ops()[call_.op->in_place], part(true), plan_.keep(value_type::none())), true);
  }

  void lower_wrapper() {
    rename_results();
    node_id call;
    if (ir_.op(node_)->role == role::kernel_functional) {
      call = lower_kernel();
    } else if (has_fresh_outputs(call_)) {
      return lower_fresh_outputs();
    } else {
      const std::span<argument> arguments = arguments_of(call_.arguments);
      if (call_.wrapper == role::functional_v2) rebuild_views(arguments);
      const call_flow* flow = to_.outline.aliases.flow(node_);
      const std::size_t count = flow != nullptr ? flow->results.size() : call_.op->results.size();
      call = put_unpacked(*call_.op, arguments, count, flow == nullptr && count == 1);
    }
    finish(call, true);
    count_outcomes(call);
  }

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
    const tensor_type& annotated = *to_.outline.layout(targets_[old.base].base);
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
    const item_table items(to_.outline, node_);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      to_.rename(is_bare ? node_ : items[i], outputs[i]);
      to_.note_write(is_bare ? node_ : items[i], call);
    }
    to_.report.calls.push_back({call});
  }

  void count_outcomes(node_id call) {
    lowered_call& counts = to_.report.calls.emplace_back(lowered_call{call});
    for (const target& each : targets_) {
      if (each.kind != target_kind::wrapped) continue;
      ++counts.candidates;
      ++(outcome_of(each) == outcome::copied ? counts.cloned : counts.in_place);
      if (outcome_of(each) != outcome::copied || to_.state[each].lost_to_sibling) continue;
      ++counts.missed;
      counts.missed_bytes += constant_bytes(to_.outline.layout(each.base));
    }
  }

  emission& to_;
  const ir_index& ir_;
  edit_plan& plan_;
  node_id node_;
  unwrapped_call call_;
  std::span<const target> targets_;
  std::span<const chosen_plan> callees_;
  small_vector<node_id, 4> handles_;  ///< the memory that each target writes
  small_vector<std::pair<node_id, node_id>, 2> copies_;
};

}  // namespace hoplite::detail::reinplacing
