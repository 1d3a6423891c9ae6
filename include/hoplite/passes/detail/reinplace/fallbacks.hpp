// What a call does instead, when some of its targets are refused.
#pragma once

#include <hoplite/passes/detail/reinplace/body_state.hpp>

namespace hoplite::detail::reinplacing {

class fallbacks : body_context {
 public:
  explicit fallbacks(body_state& state) : body_context(state) {}

  /// Says what each refused target does instead.
  void settle(node_id node, std::span<const target> targets, std::size_t copied_before) {
    const auto is_taken = [&](const target& each) { return state_[each].what != outcome::pure; };
    const bool any_taken = std::any_of(targets.begin(), targets.end(), is_taken);
    if (targets[0].kind == target_kind::twin && !targets[0].saves_copy) {
      const bool is_split = !std::all_of(targets.begin(), targets.end(), is_taken);
      if (!any_taken || !is_split || can_split(node)) return;
      for (const target& each : targets) state_[each].what = outcome::pure;
      return state_.copied_operands.resize(copied_before);
    }
    for (const target& each : targets) {
      if (is_taken(each)) continue;
      const bool can_rerun = factory_of(outline_, state_.body, each.base) != nullptr && each.result &&
                             region{outline_.layout(each.base)}.coincides({outline_.layout(each.result)});
      const bool is_undefined = can_rerun && factory_of(outline_, state_.body, each.base)->def.undefined;
      bool copies = false;
      switch (each.kind) {
        case target_kind::wrapped: copies = true; break;
        case target_kind::carry: copies = each.saves_copy && can_copy_carry(each); break;
        case target_kind::twin:
          copies = any_taken || (can_rerun && targets.size() == 1 && !aliases_[node].has_effect);
          break;
        case target_kind::scatter: copies = can_rerun && (is_undefined || !each.overwrites); break;
        case target_kind::clone: copies = can_rerun; break;
        case target_kind::operand: break;
      }
      if (each.overreaches && each.kind != target_kind::wrapped && !any_taken) copies = false;
      if (state_[each].cause == copy_cause::declined && each.kind != target_kind::wrapped && !any_taken) copies = false;
      if (copies) state_[each].what = outcome::copied;
    }
    refuse_lost_siblings(targets, copied_before);
  }

 private:
  /// A target may have counted on a sibling being copied, or a copy having the result's layout.
  void refuse_lost_siblings(std::span<const target> targets, std::size_t copied_before) {
    const auto is_lost = [&](const target& each) {
      if (each.kind == target_kind::carry) return state_[each].is_spoiled && state_[each].what != outcome::copied;
      return each.kind == target_kind::twin && state_[each].what == outcome::copied && each.result &&
             (outline_.layout(each.result) == nullptr ||
              !same_strides(*outline_.layout(each.result), *places_.region_of(each.base).type) ||
              outline_.layout(each.result)->dtype != outline_.layout(each.base)->dtype ||
              self_overlaps(*places_.region_of(each.base).type) != truth::no ||
              (state_.needs_offset(each.result) && outline_.layout(each.result)->offset != 0));
    };
    if (std::none_of(targets.begin(), targets.end(), is_lost)) return;
    state_.copied_operands.resize(copied_before);
    for (const target& each : targets) {
      decision& made = state_[each];
      if (!made.is_refused) made = {.cause = copy_cause::own_argument, .reader = each.call, .is_refused = true};
      made.is_spoiled = false;
      made.what = each.kind == target_kind::wrapped ? outcome::copied : outcome::pure;
    }
  }

  bool can_copy_carry(const target& carry) {
    const tensor_type& type = *outline_.layout(carry.base);
    return self_overlaps(type) == truth::no && state_.is_identity_unobserved(carry.call, carry.result) &&
           (!carry.result || region{&type}.coincides({outline_.layout(carry.result)}));
  }

  /// A foreach call can be split in two if all its tensors come in lists of one length.
  bool can_split(node_id node) const {
    const op_info& op = *ir_.op(node);
    const argument_span arguments = ir_.arguments(node);
    return op.def.elementwise && op.results.size() == 1 && op.results[0].list &&
           std::all_of(arguments.begin(), arguments.end(), [&](const argument& each) {
             return each.is_list() ? each.items().size() == outline_[node].target_count
                                   : !each.is_value() || ir_.type(each.node()).is_scalar();
           });
  }
};

}  // namespace hoplite::detail::reinplacing
