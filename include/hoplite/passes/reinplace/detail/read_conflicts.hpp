// The search behind the Reads invariant: which pending reads would see a write.
#pragma once

#include <hoplite/passes/reinplace/detail/overwrites.hpp>
#include <hoplite/passes/reinplace/detail/twin_check.hpp>

namespace hoplite::detail::reinplacing {

/// Whether `outer` surely holds `part`, one of the write's: by geometry, or else because the part lies in the base, and
/// the base in something that `outer` is.
inline bool lies_in(const body_state& state, const write& proposed, const region& part, const region& outer) {
  if (outer.holds(part)) return true;
  const graph_facts& facts = state.facts;
  if (facts.ir.op(proposed.call)->def.addresses_storage) return false;
  for (node_id value = proposed.base; value && state.pending.steps().take();) {
    // A wrapper's encoded view may be given by storage address.
    if (proposed.of->kind == candidate_kind::wrapped && facts.demands[value].offset && !proposed.whole.holds(part))
      return false;
    if (outer.coincides(state.memory.region_of(value))) return true;
    const value_facts& alias = facts.aliases[value];
    if (alias.link == link_kind::view && facts.ir.op(value)->def.addresses_storage) return false;
    value = alias.link == link_kind::root ? state.memory.of(value).on : alias.parent;
  }
  return false;
}

/// Reads by the writing call itself that are in its way. A draft can remove each, with a copy of what is read.
using own_conflicts = small_vector<const read*, 2>;

class read_conflicts : body_view {
 public:
  read_conflicts(const body_state& state, const decision& draft, const twin_check& twins, const write& proposed,
                 own_conflicts& own)
      : body_view(state), draft_(draft), twins_(twins), write_(proposed), own_(own) {}

  objection find() {
    // A later read sees what the program's next write stores.
    const std::uint32_t until = write_.later_writes.empty() ? nowhere : write_.later_writes[0].position;
    for (const region& part : write_.parts) {
      if (write_.store || (is_empty(*part.type) && !write_.of->slot && !write_.of->is_for_subgraph()))
        search_operands(part);
      if (write_.store) break;
      const auto passes = [&](const read& pending) { return is_harmless(pending, part); };
      if (state_.pending.all_of(write_.allocation, state_.params.regions ? part : region{}, until, passes)) continue;
      if (!found_ && own_.empty()) found_ = {objector::reads, copy_cause::search_limit};
      break;
    }
    if (!found_) return own_.empty() ? objection{} : objection{objector::reads, copy_cause::own_argument, write_.call};
    own_.clear();
    return found_;
  }

 private:
  /// For what no search of the pending reads finds: the operands of a call that has had its turn, and an empty tensor,
  /// which overlaps nothing but which a kernel still refuses to both read and write.
  void search_operands(const region& part) {
    for (const read& operand : facts_.reads_of(write_.call)) {
      const bool is_operand =
          !operand.started_by && !(operand.claim && facts_.candidates[operand.claim].item == nullptr);
      if (!is_operand || !memory_.may_share(memory_.of(operand.value).allocation, write_.allocation)) continue;
      const region read = memory_.region_of(operand.value);
      const bool is_apart = memory_.of(operand.value).allocation == write_.allocation && state_.params.regions &&
                            !read.may_overlap(part) && !(is_empty(*read.type) && is_empty(*part.type));
      if (!is_apart && !is_harmless_operand(operand, part)) return;
    }
  }

  bool is_harmless(const read& pending, const region& part) {
    if (pending.started_by == write_.call) return true;
    if (pending.node == write_.call) return is_harmless_operand(pending, part);
    if (draft_.given.saves(pending.value) || (pending.claim && passes_over(facts_.candidates[pending.claim], part)))
      return true;
    if (is_there_or_apart(aliases_.root(pending.value), part) && !pending.started_by) return true;
    node_id reader = pending.node;
    if (pending.claim && memory_.of(pending.value).allocation == write_.allocation &&
        replaces_part(facts_.candidates[pending.claim], part, reader))
      return true;
    found_ = {objector::reads, copy_cause::later_read, reader, pending.value};
    return false;
  }

  bool passes_over(const candidate& later, const region& part) const {
    return !gives_way(state_, *write_.of, later) && ignores_contents(state_, write_, part, later);
  }

  /// A scatter doesn't need the part of its base that it replaces, if that is where this result is going.
  ///
  ///     new = add(slice(x), 1)      # may write x's slice
  ///     y = slice_scatter(x, new)   # reads x, but not there
  ///
  /// If other scatters come between, `reader` becomes the one to wait for.
  bool replaces_part(const candidate& scatter, const region& part, node_id& reader) {
    const std::size_t siblings = draft_.candidates.size();
    if (!scatter.source || scatter.overreaches || (!state_.params.regions && siblings > 1) ||
        memory_.has_distinct_elements(scatter.base) != truth::yes)
      return false;
    const candidate* store = store_in_chain_of(scatter);
    if (store == nullptr) return false;
    // The scatters of this call's other results only pass the base on.
    const region hole = memory_.region_in(scatter.base, facts_.parts_of(*store)[0]);
    if (state_.runs.pass_on(scatter, siblings, *store, part, memory_, state_.pending.steps()))
      return lies_in(state_, write_, part, hole);
    reader = aliases_.root(store->base);
    return false;
  }

  /// Of the scatters that take the result to its destination, the first that is this one or follows it in its chain.
  const candidate* store_in_chain_of(const candidate& scatter) {
    const auto position = [&](candidate_id of) { return ir_.position(facts_.candidates[of].call); };
    const std::uint32_t end = position(scatter.chain);
    while (way_home_.empty() || position(way_home_.back()) < end) {
      const candidate_id next =
          state_.destination_of[way_home_.empty() ? facts_.candidates.id_of(*write_.of) : way_home_.back()].scatter;
      if (!next || !state_.pending.steps().take()) break;
      way_home_.push_back(next);
    }
    const auto is_before = [&](candidate_id each) { return position(each) < ir_.position(scatter.call); };
    for (const candidate_id* each = std::partition_point(way_home_.begin(), way_home_.end(), is_before);
         each != way_home_.end() && position(*each) <= end && state_.pending.steps().take(); ++each) {
      if (facts_.candidates[*each].chain == scatter.chain) return &facts_.candidates[*each];
    }
    return nullptr;
  }

  /// Returns false to end the search.
  bool is_harmless_operand(const read& operand, const region& part) {
    // The subgraphs answer for such an operand, unless they may write that too.
    if (draft_.tells_of({write_.of, operand.value}) &&
        (!operand.claim || draft_[facts_.candidates[operand.claim]].what == outcome::pure))
      return true;
    if (operand.claim && write_.of != nullptr) {
      const candidate& other = facts_.candidates[operand.claim];
      if (&other == write_.of || draft_[other].is_displaced) return true;
      // If that one asks for the memory later, it finds this one's claim in its way.
      const bool is_unread = other.is_unread_capture() && !ir_.has_layouts();
      if (is_unread && !write_.of->overwrites && draft_[other].what == outcome::pure) return true;
      if (are_for_different_branches(*write_.of, other)) return true;
    } else if (is_read_in_step(operand, part) || is_there_or_apart(operand.value, part) ||
               (write_.of != nullptr && draft_.given.copies(operand.value))) {
      return true;
    }
    own_.push_back(&operand);
    return own_.size() < facts_.limits.own_conflicts;
  }

  ///     branch(F, G, x, slice(x))   # F may write x and G the slice, if neither uses the other
  bool are_for_different_branches(const candidate& a, const candidate& b) const {
    if (ir_.has_layouts() || a.kind != candidate_kind::operand || b.kind != candidate_kind::operand) return false;
    const auto& branches = aliases_.flow(a.call)->subgraphs;
    return std::all_of(branches.begin(), branches.end(), [&](const binding_flow& branch) {
      const auto uses = [&](const candidate& operand) {
        const auto inputs = branch.inputs_of(operand.item);
        return std::any_of(inputs.begin(), inputs.end(),
                           [&](std::uint32_t i) { return facts_[ir_.inputs(branch.binding.body())[i]].first_read; });
      };
      return branch.binding.layout->runs == runs::one_of && !(uses(a) && uses(b));
    });
  }

  /// A subgraph's result that is its operand has the layout that it is annotated with, so this store reads either
  /// other memory or the very elements that it writes, and changes nothing for that result's other readers.
  ///
  ///     r = cond(p, F, G, x)   # x, or a new tensor
  ///     copy(x, r)
  bool is_there_or_apart(node_id source, const region& part) const {
    if (!ir_.has_layouts() || write_.of == nullptr || source != write_.of->source || !aliases_[source].may_alias ||
        !has_role(ir_.op(source), role::getitem) || aliases_.flow(ir_.arguments(source)[0].node()) == nullptr)
      return false;
    const region read = memory_.region_of(source);
    return !memory_[write_.allocation].may_alias && state_.request.overlaps.empty() &&
           !facts_.has_unknown_aliases(source) && memory_.of(source).allocation != write_.allocation &&
           read.coincides(part) && has_elements(*read.type) &&
           std::none_of(read.type->sizes.begin(), read.type->sizes.end(), is_unit);
  }

  /// Whether each element is read just before it is written.
  bool is_read_in_step(const read& operand, const region& part) const {
    const op_info& op = *unwrap(ir_, write_.call).op;
    if (!op.def.elementwise && !operand.is_in_step && op.role != role::copy_into) return false;
    if (write_.of != nullptr) {
      // Lists are read and written item by item.
      const bool is_same_item = operand.slot == write_.of->slot || (operand.is_in_step && !write_.of->slot);
      if (write_.of->parts.count != 1 || write_.of->source || !is_same_item) return false;
    }
    const region written = write_.of != nullptr ? memory_.region_in(write_.base, facts_.parts_of(*write_.of)[0]) : part;
    return memory_.of(operand.value).allocation == write_.allocation &&
           memory_.region_of(operand.value).coincides(written) &&
           (written.type == write_.whole.type || self_overlaps(*written.type) == truth::no) &&
           twins_.may_read_in_step(write_, write_.twin != nullptr ? *write_.twin : op, operand.value);
  }

  const decision& draft_;
  const twin_check& twins_;
  const write& write_;
  own_conflicts& own_;
  objection found_;
  small_vector<candidate_id, 8> way_home_;  ///< in program order, as far as it was needed
};

}  // namespace hoplite::detail::reinplacing
