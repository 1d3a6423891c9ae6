// What every form of a call with candidates needs: the memory to write, the arguments, and the results' new names.
#pragma once

#include <hoplite/passes/reinplace/detail/emit/copies.hpp>
#include <hoplite/passes/reinplace/detail/operand_numbers.hpp>
#include <string>

namespace hoplite::detail::reinplacing {

class call_emitter {
 public:
  call_emitter(emission& to, node_id node)
      : to_(to),
        ir_(to.ir),
        plan_(to.plan),
        node_(node),
        call_(unwrap(ir_, node)),
        candidates_(to.facts.candidates_of(node)),
        by_item_(candidates_),
        callees_(as_span(to.state.decided.given_to(node).callees)) {
    for (const saved_view& each : to.state.decided.given_to(node).saved) copier(to).save(each, node);
    for (const candidate& each : candidates_) {
      const bool is_copied = outcome_of(each) == outcome::copied;
      handles_.push_back(is_copied ? copier(to).copy_base(each) : to.name(each.base));
    }
    for (const node_id each : to.state.decided.given_to(node).copied_operands)
      copies_.emplace_back(each, copier(to).copy_operand(each, node));
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (outcome_of(candidates_[i]) == outcome::pure) handles_[i] = operand(candidates_[i].base);
    }
  }

 protected:
  outcome outcome_of(const candidate& each) const { return to_.state.decided[each].what; }

  node_id handle_of(const candidate& each) const {
    return handles_[static_cast<std::size_t>(&each - candidates_.data())];
  }

  node_id operand(node_id value) const {
    const auto copy =
        std::find_if(copies_.begin(), copies_.end(), [&](const auto& each) { return each.first == value; });
    return copy == copies_.end() ? to_.name(value) : copy->second;
  }

  std::span<argument> arguments_of(argument_span old) {
    return map_leaves(plan_.storage(), old, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) {
        const auto chosen = std::find_if(callees_.begin(), callees_.end(),
                                         [&](const chosen_plan& each) { return each.subgraph == &leaf; });
        return argument::of(plan_.planned_body(chosen->plan.index), leaf.label());
      }
      if (!leaf.is_value()) return leaf;
      if (const candidate* taken = by_item_.find(leaf)) return argument(handle_of(*taken));
      return operand(leaf.node()) ? argument(operand(leaf.node())) : argument{};
    });
  }

  node_id put(node_id id, const op_info* op, std::span<argument> arguments, const value_type* type) {
    if (op != nullptr && !op->def.lists_writes_in.empty()) list_writes(*op, arguments);
    return to_.out.put(id, op, arguments, type);
  }

  void list_writes(const op_info& op, std::span<argument> arguments) {
    const call_flow* flow = to_.facts.aliases.flow(node_);
    if (flow == nullptr || flow->subgraphs.empty()) return;
    std::string listed;
    const auto& inputs = flow->subgraphs[0].binding.inputs;
    operand_set written = flow->written;
    for (const candidate& each : candidates_) {
      if (outcome_of(each) != outcome::pure) written.add(each.item);
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (written.contains(inputs[i].operand)) listed += concat(listed.empty() ? "" : ",", i);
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
    for (const candidate& each : candidates_) {
      const outcome what = outcome_of(each);
      if (what == outcome::pure || what == outcome::shared) to_.note_read(each.base, call);
      if (what == outcome::in_place) to_.note_write(each.base, call);
      if (what == outcome::copied) to_.note_write(each.result, call);
      writes_in_place = writes_in_place || what == outcome::in_place;
    }
    if (writes_in_place) to_.report.in_place.push_back(call);
    rename_carries();
  }

  /// A loop that makes no trip returns its carries on some hosts, and copies of them on others. On both, the memory
  /// that it was given holds the result.
  void rename_carries() {
    for (const candidate& each : candidates_) {
      const verdict& made = to_.state.decided[each];
      if (each.kind == candidate_kind::carry && made.what != outcome::pure && !made.may_be_fresh)
        to_.rename(each.result, handle_of(each));
    }
  }

  /// Points each candidate's result at its memory, and drops the getitems on the way there.
  void rename_results() {
    for (const candidate& each : candidates_) {
      if (each.result && each.result != node_ && !each.is_for_subgraph()) to_.rename(each.result, handle_of(each));
    }
  }

  /// Names the tuple's items from `first` on as gone, unless a candidate has named them.
  void drop_items_from(std::size_t first) {
    const alias_analysis& aliases = to_.facts.aliases;
    for (node_id item = aliases[node_].first_item; item; item = aliases[item].next_item) {
      const argument& key = ir_.arguments(item)[1];
      const bool is_dropped = !key.is_integer() || static_cast<std::size_t>(key.as_integer()) >= first;
      if (is_dropped && !to_.has_name(item) && aliases[item].link == link_kind::root) to_.rename(item, {});
    }
  }

  /// Emits a call whose `count` results were the first items of the node.
  node_id put_unpacked(const op_info& op, std::span<argument> arguments, std::size_t count, bool is_bare) {
    const node_id item = is_bare ? item_table(to_.facts, node_)[0] : node_id{};
    const value_type* type = item                           ? to_.type_of(item)
                             : count == 0 && !op.takes_code ? plan_.keep(value_type::none())
                                                            : plan_.unknown_type();
    const node_id call = put(item && to_.can_move ? item : node_, &op, arguments, type);
    to_.rename(item, call);
    drop_items_from(is_bare ? 0 : count);
    return call;
  }

  emission& to_;
  const ir_index& ir_;
  edit_plan& plan_;
  node_id node_;
  unwrapped_call call_;
  std::span<const candidate> candidates_;
  candidates_by_item by_item_;
  std::span<const chosen_plan> callees_;
  small_vector<node_id, 4> handles_;  ///< the memory that each candidate writes
  small_vector<std::pair<node_id, node_id>, 2> copies_;
};

}  // namespace hoplite::detail::reinplacing
