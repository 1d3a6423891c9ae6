// A proposal to put a call's result into some memory: the one form in which the invariants are asked about anything.
#pragma once

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

struct write {
  node_id call{};
  const candidate* of = nullptr;  ///< null if the call stands in for a store
  node_id store{};                ///< that store: the write happens there, and of the same bytes
  const op_info* twin = nullptr;  ///< the kernel that would run in the pure operator's place

  node_id base{};              ///< a value in that memory; or the one that it is a copy of
  allocation_id allocation{};  ///< none for a new copy, which nothing else can see
  region whole{};              ///< where the result comes to lie
  /// The bytes that it changes, or takes for itself. With none, the result is only another name for the base.
  small_vector<region, 1> parts{};
  /// The versions that move in: the result, and the call's tuple if other results may be views of it.
  small_vector<node_id, 2> results{};

  /// Of a part of a concatenation: where the parts lie that are computed before it, if any are, and how many it has.
  region earlier_parts{};
  std::size_t siblings = 1;

  std::span<const existing_write> later_writes{};  ///< to the allocation
  bool is_result_written = false;                  ///< the program goes on to write a version that moves in
};

/// Builds writes. It judges nothing.
class write_builder : body_view {
 public:
  explicit write_builder(const body_state& state) : body_view(state) {}

  /// The call writes its base.
  write in_place(const candidate& of) const {
    write made = start(of);
    made.allocation = memory_.of(of.base).allocation;
    made.later_writes = state_.contents.writes_after(memory_[made.allocation].group, ir_.position(of.call));
    made.is_result_written = is_result_written(of);
    // A result that the program writes later, or that is a copy in its own right, takes all of the base.
    if (made.is_result_written || (of.parts.count == 0 && !made.results.empty())) {
      made.parts.push_back(made.whole);
      return made;
    }
    for (std::size_t i = 0; i < of.parts.count; ++i) {
      const region part = memory_.region_in(of.base, facts_.parts_of(of)[i]);
      const bool is_there = of.kind == candidate_kind::join &&
                            needs_no_store(ir_.arguments(of.call)[0].items()[i].node(), made.allocation, part);
      if (!is_there) made.parts.push_back(part);
    }
    return made;
  }

  /// Whether the program goes on to write a version that would move into the base's memory. Where a later alias
  /// has put the two in one group, the group's writes don't say which of them is written:
  ///
  ///     c = clone(x)
  ///     r = cond(p, F, G, c, x)   # may be either
  ///     zero_(c)                  # must not reach x
  bool is_result_written(const candidate& of) const {
    if (state_.contents.writes.empty()) return false;
    const auto is_written = [&](node_id result) {
      const group_id own = facts_.group(state_.body, result);
      if (state_.contents.writes_after(own, ir_.position(of.call)).empty()) return false;
      // A subgraph's result that may be its operand already is the business of Outputs.
      return own != memory_[memory_.of(of.base).allocation].group || facts_[result].is_written ||
             (aliases_[result].may_alias && !of.is_for_subgraph());
    };
    return (of.result && is_written(of.result)) || (facts_[of.call].has_views_of_results && is_written(of.call));
  }

  /// Whether the base holds the result already, so that the write may do without its parts.
  bool changes_nothing(const write& proposed) const {
    const candidate& of = *proposed.of;
    if (proposed.is_result_written) return false;
    return of.kind == candidate_kind::clone ||
           (of.source && is_already_at(of.source, proposed.allocation, proposed.parts[0]));
  }

  bool is_already_at(node_id source, allocation_id allocation, const region& where) const {
    return allocation && memory_.of(source).allocation == allocation && !facts_.has_unknown_aliases(source) &&
           !memory_.is_saved(source) && memory_.region_of(source).coincides(where);
  }

  /// Of a part of a concatenation.
  bool needs_no_store(node_id part, allocation_id allocation, const region& place) const {
    return is_empty(*place.type) || is_already_at(part, allocation, place);
  }

  /// The call writes a copy of its base.
  write on_copy(const candidate& of) const {
    write made = start(of);
    if (!state_.copy_keeps_offset(of)) made.whole.shift = -made.whole.type->offset;
    made.parts.push_back(made.whole);
    return made;
  }

  /// `source`'s call writes what `store` would: the region `where` of `allocation`, in which `base` lies.
  write at_store(node_id source, node_id store, node_id base, allocation_id allocation, const region& where) const {
    const op_info& op = *unwrap(ir_, source).op;
    return {.call = source,
            .store = store,
            .twin = op.out ? &ir_.ops()[op.out] : &op,
            .base = base,
            .allocation = allocation,
            .whole = where,
            .parts = {where}};
  }

  /// Where a candidate's result lies if it takes `whole`, its base's region or a copy's.
  placement place_of_result(const candidate& of, const region& whole) const {
    const tensor_type* result = facts_.layout(of.result);
    const placement& base = memory_.of(of.base);
    const bool has_moved = base.on || base.layout != nullptr;
    placement at{.allocation = base.allocation,
                 .on = of.base,
                 .shift = whole.shift,
                 .strides_from = has_moved && of.base == aliases_.root(of.base) ? base.strides_from : of.base,
                 .promised_by = has_moved ? base.promised_by : of.base,
                 .has_other_unit_strides =
                     base.has_other_unit_strides || (of.item == nullptr && facts_.has_doubtful_unit_strides[of.base])};
    if (result == whole.type) return at;
    if (!same_strides(*result, *whole.type)) {
      at.layout = whole.type;
      return at;
    }
    at.shift = whole.offset() - result->offset;
    at.has_other_unit_strides = at.has_other_unit_strides || result->strides != whole.type->strides;
    return at;
  }

 private:
  write start(const candidate& of) const {
    write made{.call = of.call, .of = &of, .base = of.base, .whole = memory_.region_of(of.base)};
    if (of.kind == candidate_kind::twin) {
      const op_info& pure = *unwrap(ir_, of.call).op;
      made.twin = &ir_.ops()[of.writes_out() ? pure.out : pure.in_place];
    }
    facts_.all_in_ring(of, [&](const candidate& each) {
      if (each.result) made.results.push_back(each.result);
      return true;
    });
    if (facts_[of.call].has_views_of_results) made.results.push_back(of.call);
    return made;
  }
};

}  // namespace hoplite::detail::reinplacing
