// Finds memory that a call could write though it isn't given it for that: as the `out` of a twin, or a join's home.
#pragma once

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/reinplace/detail/candidate_list.hpp>
#include <hoplite/passes/reinplace/detail/joins.hpp>

namespace hoplite::detail::reinplacing {

/// Whether no later node reads the operand, which is the graph's to give and laid out as `result` is. It holds while
/// the sweep is at the call.
inline bool is_spare_operand(const graph_facts& facts, node_id operand, node_id result) {
  const node_id root = facts.aliases.root(operand);
  if (facts[root].first_read || (facts.aliases[root].is_external && !facts[root].is_donated) || !result) return false;
  const tensor_type* type = facts.layout(operand);
  const tensor_type* made = facts.layout(result);
  return type != nullptr && made != nullptr && (type == made || same_layout(*type, *made));
}

class out_candidate_finder : candidate_list {
 public:
  out_candidate_finder(graph_facts& facts, node_id call) : candidate_list(facts, call) {}

  void add_home(edit_plan& plan, function_ref<bool(const reinplace_candidate&)> policy) {
    const std::optional<join> joined = join::of(facts_, node_);
    if (!joined) return;
    facts_[node_].is_tracked = true;
    const node_id home = find_home(facts_, *joined);
    // Under other strides than its own, the result can only be stored.
    const bool is_only_stored = facts_[node_].is_store_source && facts_.only_read(node_) != nullptr;
    if (!home || (!is_only_stored && !same_strides(*facts_.layout(home), *facts_.layout(node_)))) return;
    // The parts must not move into a home that the host won't let them keep.
    if (policy && !policy({node_, ir_.op(node_)->id, home})) return;
    candidate& added = add_target(candidate_kind::join, home, node_);
    for (std::size_t i = 0; i < joined->size(); ++i) {
      const tensor_type* place = &plan.keep(joined->place_in(*facts_.layout(home), i))->tensor();
      add_part(added, place);
      if (aliases_.root(joined->part(i)) == aliases_.root(home) && !is_empty(*place))
        added.leaves_a_part = added.leaves_a_part || region{place}.coincides({facts_.layout(joined->part(i))});
    }
  }

  ///     t = exp(y)
  ///     add(x, t)     # add(x, t, out=t)
  bool add_spare_operand() {
    for (const argument& operand : ir_.arguments(node_)) {
      if (!operand.is_value() || !is_spare_operand(facts_, operand.node(), node_)) continue;
      add_out(operand.node(), node_).is_spare = true;
      return true;
    }
    return false;
  }

  /// The call writes its results' destinations where it stands. One result could also be computed at its store, but
  /// that keeps the operands alive until then.
  ///
  ///     v, i = max(x, 0)   # max(x, 0, out=(a, b))
  ///     copy_(a, v)
  ///     copy_(b, i)
  bool add_destinations() {
    const std::size_t count = ir_.op(node_)->results.size();
    const item_table items(facts_, count > 1 ? node_ : node_id{});
    const auto result = [&](std::size_t i) { return count > 1 ? items[i] : node_; };
    for (std::size_t i = 0; i < count; ++i) {
      if (!stored_into(result(i))) return false;
    }
    if (count == 1 && (facts_[node_].last_read == ir_.position(node_) + 1 || may_update(stored_into(node_))))
      return false;
    for (std::size_t i = 0; i < count; ++i) add_out(stored_into(result(i)), result(i));
    return true;
  }

 private:
  candidate& add_out(node_id base, node_id result) {
    candidate& added = add_target(candidate_kind::twin, base, result);
    add_part(added, facts_.layout(base));
    return added;
  }

  /// Whether the call may be the last step of an update of that tensor, all of which could then be in place.
  bool may_update(node_id tensor) const {
    node_id value = node_;
    for (std::size_t steps = 0; steps < facts_.limits.views_followed; ++steps) {
      value = aliases_.root(value);
      if (value == aliases_.root(tensor)) return true;
      const op_info* op = ir_.op(value);
      if (op == nullptr) return false;
      const argument_span given = ir_.arguments(value);
      if (has_role(op, role::getitem) && given[0].is_value()) op = ir_.op(given[0].node());
      if (op == nullptr || op->takes_code || op->role == role::kernel_functional || op->joined_view) return true;
      if (!op->in_place && !op->view && op->role != role::clone) return false;
      if (op != ir_.op(value) || !given[0].is_value()) return true;
      value = given[0].node();
    }
    return true;
  }

  /// The earlier tensor, if any, all of which the result's first reader replaces with it.
  node_id stored_into(node_id result) const {
    if (!result || !facts_[result].is_store_source || facts_.layout(result) == nullptr) return {};
    const node_id store = facts_.reads[facts_[result].first_read].node;
    const argument_span given = ir_.arguments(store);
    if ((!is_store(ir_, store) && !has_role(ir_.op(store), role::copy)) || given[1].node() != result) return {};
    return is_tensor(given[0]) && ir_.position(given[0].node()) < ir_.position(node_) ? given[0].node() : node_id{};
  }
};

}  // namespace hoplite::detail::reinplacing
