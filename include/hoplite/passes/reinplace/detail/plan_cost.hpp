// What a finished plan copies. It only ranks legal plans, so an error here costs a copy and never a result.
#pragma once

#include <numeric>
#include <utility>

#include <hoplite/passes/reinplace/detail/returned_views.hpp>

namespace hoplite::detail::reinplacing {

struct plan_cost {
  sym bytes{};
  std::uint32_t unmet_requirements = 0;
  std::uint32_t unmet_preferences = 0;
  /// Operands that a subgraph may not write, and outputs that are not where the caller expects them. What that costs is
  /// paid in another body, perhaps on each trip.
  std::uint32_t lost_handovers = 0;

  void operator+=(const plan_cost& more) {
    bytes = algebra::add(bytes, more.bytes);
    unmet_requirements += more.unmet_requirements;
    unmet_preferences += more.unmet_preferences;
    lost_handovers += more.lost_handovers;
  }

  std::pair<std::uint32_t, std::uint32_t> unmet() const { return {unmet_requirements, unmet_preferences}; }

  /// For any values of the symbols.
  bool is_below(const plan_cost& other) const {
    if (lost_handovers > other.lost_handovers) return false;
    if (unmet() != other.unmet()) return unmet() < other.unmet();
    return !bytes.is_unknown() && !other.bytes.is_unknown() && bytes != other.bytes &&
           provably_less_equal(bytes, other.bytes);
  }
};

struct charge {
  node_id at;     ///< the call that pays
  node_id value;  ///< in the memory that it is paid for
  plan_cost cost;
  bool may_be_avoided = false;  ///< by other choices, as far as can be told without trying
};

class charges : body_view {
 public:
  explicit charges(const body_state& state) : body_view(state) {}

  template <class Visit>
  void for_each(Visit visit) const {
    for (const candidate& each : facts_.candidates[state_.contents.candidates]) {
      charge_base(each, visit);
      const outcome what = state_.decided[each].what;
      if (each.source && what != outcome::shared && (what != outcome::pure || !ir_.has_layouts()))
        charge_store(each.call, each.base, each.source, facts_.parts_of(each)[0], visit);
    }
    for (const node_id call : ir_.nodes(state_.body)) {
      if (!state_.decided.given_to(call).empty()) charge_replacements(call, visit);
      if (is_copied_output(facts_, call)) visit(charge{call, call, {bytes_of(facts_.layout(call))}, true});
    }
    for (const existing_write& each : state_.contents.writes) {
      const write_fact& write = *each.fact;
      if (is_store(ir_, write.call))
        charge_store(write.call, write.value, ir_.arguments(write.call)[1].node(), facts_.layout(write.value), visit);
    }
    for (const donation& each : state_.request.donations) {
      const argument output = each.output ? elements_of(ir_.outputs(state_.body))[each.output.index] : argument{};
      const node_id input = ir_.inputs(state_.body)[each.input];
      if (output.is_value() && memory_.of(output.node()).allocation != memory_.of(input).allocation)
        visit(charge{input, input, {.lost_handovers = 1}});
    }
  }

 private:
  static sym bytes_of(const tensor_type* type) {
    if (type == nullptr) return {};
    return std::accumulate(type->sizes.begin(), type->sizes.end(), sym(element_size(type->dtype)), algebra::multiply);
  }

  template <class Visit>
  void charge_base(const candidate& of, Visit& visit) const {
    const verdict& made = state_.decided[of];
    if (made.takes_base()) return;
    const bool is_lost = of.is_for_subgraph() && made.what == outcome::pure;
    const bool is_copied = !is_lost && copies_base(of, made);
    if (!is_lost && !is_copied && of.kind != candidate_kind::join && of.wished < wish::preferred) return;
    const plan_cost cost{is_copied ? bytes_of(facts_.layout(of.base)) : sym(), of.wished == wish::required ? 1U : 0U,
                         of.wished == wish::preferred ? 1U : 0U, is_lost ? 1U : 0U};
    visit(charge{of.call, of.base, cost,
                 of.wished >= wish::preferred || (!is_lost && depends_on_choices(of, made.why_not.cause))});
  }

  bool copies_base(const candidate& of, const verdict& made) const {
    // A pure scatter writes all of its result, whatever that comes from.
    if (made.what == outcome::pure && (ir_.has_layouts() || !of.source))
      return of.source || (of.saves_copy && !of.overwrites && of.kind != candidate_kind::join);
    const op_info* factory = facts_.factory_of(state_.body, of.base);
    return !of.overwrites && (factory == nullptr || !factory->def.undefined);
  }

  bool depends_on_choices(const candidate& of, copy_cause cause) const {
    if (cause == copy_cause::later_read || cause == copy_cause::own_argument || cause == copy_cause::escapes ||
        cause == copy_cause::peak_memory || cause == copy_cause::declined)
      return true;
    // A clone that is there to change strides stays wherever its source lies.
    if (of.kind == candidate_kind::clone && !same_strides(*facts_.layout(of.base), *facts_.layout(of.result)))
      return false;
    const bool only_names =
        of.kind == candidate_kind::clone || (of.source && aliases_.root(of.source) == aliases_.root(of.base));
    const bool shows_offset = of.result && facts_.demands[of.result].output_offset;
    return memory_.of(of.base).on ||
           (cause == copy_cause::read_only ? only_names : cause == copy_cause::layout && shows_offset);
  }

  template <class Visit>
  void charge_replacements(node_id call, Visit& visit) const {
    const replacements& given = state_.decided.given_to(call);
    const auto charge_copy = [&](node_id value) { visit(charge{call, value, {bytes_of(facts_.layout(value))}, true}); };
    for (const node_id operand : given.copied_operands) charge_copy(operand);
    for (const saved_view& each : given.saved) charge_copy(each.value);
    // Every plan has the concatenation, so only the parts that it need not copy tell two apart.
    for (std::size_t i = 0; i < given.parts.size(); ++i) {
      const node_id joined = ir_.op(call)->joined_view ? call : ir_.arguments(call)[1].node();
      const node_id part = ir_.arguments(joined)[0].items()[i].node();
      if (given.parts[i] != store_form::copy)
        visit(charge{call, joined, {algebra::subtract(sym(), bytes_of(facts_.layout(part)))}});
    }
  }

  template <class Visit>
  void charge_store(node_id store, node_id base, node_id source, const tensor_type* part, Visit& visit) const {
    if (state_.decided.store_of(store) != store_form::copy) return;
    // An update of the very part that it replaces could have been made there.
    const lineage from = facts_.lineage_of(source);
    const lineage to = facts_.lineage_of(base);
    const bool is_update =
        from.root == to.root && region{facts_.layout(source), from.shift}.coincides({part, to.shift});
    visit(charge{store, base, {bytes_of(part)}, is_update});
  }
};

}  // namespace hoplite::detail::reinplacing
