// Whether the remaining reads of an old value could be of a copy, which gets them out of a write's way.
//
//     old = select(cache, 0, 7)                 # is copied
//     new = select_scatter(cache, row, 0, 7)    # so that this can write cache
//     return new, old
#pragma once

#include <hoplite/passes/reinplace/detail/write.hpp>

namespace hoplite::detail::reinplacing {

/// The copy has the value's strides unless it is packed, and starts its own storage. It is made just before the writing
/// call.
class save_check : body_view {
 public:
  save_check(const body_state& state, const write& proposed) : body_view(state), write_(proposed) {}

  bool allows(node_id value) const {
    return can_be_copied(value) && is_unchanged(value) && can_be_made_first(value) && suits_readers(value);
  }

  /// Of a value that may be saved: whether its readers' results keep their layouts if the copy is contiguous.
  bool allows_packing(node_id value) const {
    if (!facts_.has_roles({role::clone})) return false;
    const tensor_type& type = *facts_.layout(value);
    const value_type packed = contiguous(type.dtype, type.sizes, type.device);
    for (read_id at = facts_.version(value).first_read; at; at = facts_.reads[at].next) {
      const read& each = facts_.reads[at];
      if (gets_copy(each, value) && (!each.node || !accepts(each, packed))) return false;
    }
    return true;
  }

 private:
  bool gets_copy(const read& by, node_id value) const {
    return by.value == value && (!by.node || (by.node != write_.call && !state_.order.is_done(by.node)));
  }

  /// A wrapped kernel may depend on its operands' strides, and so may an operator without a shape rule.
  bool accepts(const read& by, const value_type& packed) const {
    const op_info& op = *ir_.op(by.node);
    const tensor_type* result = facts_.layout(by.node);
    if (result == nullptr || op.takes_code || op.def.addresses_storage ||
        (by.claim && facts_.candidates_of(by.node).size() > 1))
      return false;
    const auto type_of = [&](node_id each) -> const value_type& { return each == by.value ? packed : ir_.type(each); };
    const value_type inferred = infer(op, ir_.arguments(by.node), type_of, &ir_.type(by.node)).type;
    return inferred.is_tensor() && same_layout(inferred.tensor(), *result) &&
           (inferred.tensor().strides == result->strides || !facts_.demands[by.node].unit_strides);
  }

  bool can_be_copied(node_id value) const {
    const tensor_type* type = facts_.layout(value);
    if (type == nullptr || !facts_.copies_operands || state_.contents.flight || facts_.is_exposed[value]) return false;
    const placement& at = memory_.of(value);
    const bool has_operators = is_dense(*type) ? facts_.has_roles({role::clone})
                                               : facts_.has_roles({role::new_empty_strided, role::copy_into});
    return at.allocation == write_.allocation && at.layout == nullptr && !facts_.has_unknown_aliases(value) &&
           !facts_.hidden.may_be_compacted[value] && !aliases_[aliases_.root(value)].is_restrided &&
           (!ir_.has_layouts() || self_overlaps(*type) == truth::no) && (has_operators || !facts_.adds_nodes);
  }

  /// No reader expects to see one of the program's own writes.
  bool is_unchanged(node_id value) const {
    const auto writes = state_.contents.writes_after(facts_.group(state_.body, value), ir_.position(write_.call));
    return writes.empty() || facts_.version(value).last_read < writes[0].position;
  }

  /// A view that is written after the call can move ahead of it, if it needs nothing else that is yet to come.
  bool can_be_made_first(node_id value) const {
    for (std::size_t steps = 0; !state_.order.is_done(value); ++steps) {
      const value_facts& alias = aliases_[value];
      bool moves = state_.params.reorder && alias.link == link_kind::view && !alias.writes &&
                   facts_.may_go_on(write_.call, steps, facts_.limits.views_followed);
      for_each_value(ir_.arguments(value), [&](node_id operand) {
        moves = moves && (operand == alias.parent || state_.order.is_done(operand));
      });
      if (!moves) return false;
      value = alias.parent;
    }
    return true;
  }

  bool suits_readers(node_id value) const {
    const node_facts& version = facts_.version(value);
    const bool loses_offset = facts_.demands[value].offset && memory_.region_of(value).offset() != 0;
    bool is_returned = false;
    bool returns_another = false;
    std::size_t looked = 0;
    for (read_id at = version.first_read; at; at = facts_.reads[at].next) {
      const read& each = facts_.reads[at];
      if (!facts_.may_go_on(write_.call, looked++, facts_.limits.reads_looked_at)) return false;
      if (!each.node) {
        (each.value == value ? is_returned : returns_another) = true;
      } else if (gets_copy(each, value) && (!only_reads(each) || (loses_offset && may_see_offset(each.node)))) {
        return false;
      }
    }
    // An output keeps what it shares: with other outputs, with the caller's memory, or with a subgraph's operands.
    if (is_returned && version.is_aliased && ir_.has_layouts()) return false;
    const bool is_apart = !returns_another && !memory_.buffer_of(write_.allocation).has_external;
    return !is_returned || (state_.body == ir_.entry() && (is_apart || facts_.outputs_may_share));
  }

  /// The demand for an offset is noted for a whole storage, but only the copy's own readers could miss it.
  bool may_see_offset(node_id reader) const {
    const op_info& op = *ir_.op(reader);
    return op.takes_code || op.role == role::kernel_functional || op.def.addresses_storage ||
           (facts_[reader].candidates.count == 0 && (op.def.keeps_layout || op.view));
  }

  /// Whether nothing that the reader returns is, or is laid out as, the memory that it is given.
  bool only_reads(const read& by) const {
    if (by.claim) {
      const candidate& claim = facts_.candidates[by.claim];
      if (claim.kind != candidate_kind::twin || claim.saves_copy || claim.keeps_layout) return false;
    }
    if (aliases_[by.node].has_effect || ir_.op(by.node) == nullptr) return false;
    if (aliases_.flow(by.node) != nullptr) return state_.may_hand_copy_to(by.node, by.value);
    const std::vector<result_alias>& results = unwrap(ir_, by.node).op->aliases;
    return std::all_of(results.begin(), results.end(),
                       [](const result_alias& each) { return each.kind < result_alias::view; });
  }

  const write& write_;
};

}  // namespace hoplite::detail::reinplacing
