// Emits a call that is no wrapper in the form that was decided for its candidates.
#pragma once

#include <hoplite/passes/reinplace/detail/emit/call_emitter.hpp>
#include <hoplite/passes/reinplace/detail/emit/stores.hpp>

namespace hoplite::detail::reinplacing {

class call_lowering : call_emitter {
 public:
  using call_emitter::call_emitter;

  void run() {
    if (call_.op != nullptr && call_.op->joined_view) return lower_concatenation();
    if (candidates_.empty() || candidates_[0].is_for_subgraph())
      return finish(put(node_, ir_.op(node_), arguments_of(ir_.arguments(node_)), to_.type_of(node_)), true);
    if (candidates_[0].kind == candidate_kind::scatter) return lower_scatter(candidates_[0]);
    if (candidates_[0].kind == candidate_kind::clone) return to_.rename(node_, handles_[0]);
    const auto is_pure = [&](const candidate& each) { return outcome_of(each) == outcome::pure; };
    if (std::any_of(candidates_.begin(), candidates_.end(), is_pure)) return split_foreach();
    candidates_[0].writes_out() ? lower_out_twin() : lower_twin();
  }

 private:
  void lower_scatter(const candidate& scatter) {
    to_.rename(node_, handles_[0]);
    if (outcome_of(scatter) == outcome::shared) {
      // Users then still follow the call that made the contents, such as the wait for a collective.
      // The source may differ in the strides of dimensions of size 1, on which the plan has counted.
      const node_id source = to_.name(scatter.source);
      if (scatter.overwrites && plan_.type(source) == plan_.type(handles_[0])) to_.rename(node_, source);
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
      const sym shift = plan_.type(handles_[0]).tensor().offset - to_.facts.layout(scatter.base)->offset;
      const value_type* type = to_.type_of({to_.facts.parts_of(scatter)[0], shift});
      site.destination = to_.out.put({}, &ir_.ops()[op.view], of_view, type);
    }
    const bool is_in_place = outcome_of(scatter) == outcome::in_place;
    if (to_.state.decided.store_of(node_) == store_form::computed_there) return emit_source_at(to_, site, is_in_place);
    const node_id writer = emit_copy_into(to_, site, operand(scatter.source));
    if (is_in_place) to_.report.in_place.push_back(writer);
  }

  void lower_concatenation() {
    const bool is_in_place = !candidates_.empty() && outcome_of(candidates_[0]) != outcome::pure;
    const node_id whole = is_in_place ? handles_[0] : copier(to_).allocate(to_.type_of(node_));
    const node_id in = is_in_place ? candidates_[0].base : node_;
    emit_parts(to_, {node_, whole, in, node_}, arguments_of(call_.arguments)[0].items(), is_in_place);
    to_.rename(node_, whole);
  }

  void lower_out_twin() {
    const op_info& twin = ir_.ops()[call_.op->out];
    const std::span<argument> arguments = plan_.arguments_for(twin, arguments_of(call_.arguments));
    for (std::size_t i = 0; i < handles_.size(); ++i)
      arguments[call_.arguments.size() + i] = argument(handles_[i]).spelled(spelling::keyword);
    const bool returns_base = handles_.size() == 1 && !twin.results.empty();
    const value_type* type = returns_base           ? &plan_.type(handles_[0])
                             : twin.results.empty() ? plan_.keep(value_type::none())
                                                    : plan_.unknown_type();
    rename_results();
    finish(put(node_, &twin, arguments, type), returns_base);
    if (!returns_base && handles_.size() == 1) to_.rename(node_, handles_[0]);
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
        const std::span<argument> items = plan_.storage().allocate<argument>(candidates_.size());
        std::size_t count = 0;
        for (const candidate& each : candidates_) {
          if (in_place ? outcome_of(each) != outcome::pure : outcome_of(each) == outcome::pure && each.result)
            items[count++] = list.items()[each.slot.index];
        }
        list = list.with_items(items.first(count));
      }
      return arguments;
    };
    const node_id pure = to_.out.put({}, call_.op, part(false), plan_.unknown_type(), true);
    to_.note_reads(node_, pure);
    std::int64_t index = 0;
    for (const candidate& each : candidates_) {
      if (!each.result) continue;
      const bool is_pure = outcome_of(each) == outcome::pure;
      to_.rename(each.result, is_pure ? to_.out.item(pure, argument::integer(index++), to_.type_of(each.result),
                                                     to_.can_move ? each.result : node_id{})
                                      : handle_of(each));
    }
    finish(put(node_, &ir_.ops()[call_.op->in_place], part(true), plan_.keep(value_type::none())), true);
  }
};

}  // namespace hoplite::detail::reinplacing
