// Follows chains of updates back to where they start, and finds what a body could do with its inputs.
#pragma once

#include <hoplite/passes/reinplace/detail/scratch.hpp>

namespace hoplite::detail::reinplacing {

/// A lineage breaks where a result has other strides than its base.
inline void trace_lineages(graph_facts& facts, body_id body) {
  facts.lineages.resize(facts.candidates.size());
  const std::span<const candidate> all = facts.candidates[facts.bodies[body].candidates];
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    if (!each->result) continue;
    const tensor_type* result = facts.layout(each->result);
    const tensor_type* base = facts.layout(each->base);
    lineage& traced = facts.lineages[facts.candidates.id_of(*each)] = {each->result};
    if (result == base || (result != nullptr && result->dtype == base->dtype && same_strides(*result, *base))) {
      traced = facts.lineage_of(each->base);
      traced.shift += base->offset - result->offset;
    }
  }
}

inline void find_offers(graph_facts& facts, body_id body) {
  const ir_index& ir = facts.ir;
  auto& offers = facts.bodies[body].offers;
  offers.resize(ir.inputs(body).size());
  const auto offer_for = [&](node_id value) -> input_offer* {
    const node_id root = facts.lineage_of(value).root;
    const bool is_free =
        ir.position(root) < offers.size() && !facts.aliases[root].may_overlap_input && !facts.has_unknown_aliases(root);
    return is_free ? &offers[ir.position(root)] : nullptr;
  };
  for (const candidate& each : facts.candidates[facts.bodies[body].candidates]) {
    input_offer* offer = each.saves_copy || each.leaves_a_part || each.is_wished() ? offer_for(each.base) : nullptr;
    if (offer == nullptr) continue;
    offer->saves_copy = true;
    if (ir.position(facts.aliases.root(each.base)) < offers.size())
      offer->wished = std::max(offer->wished, each.wished);
  }
  for (std::size_t i = 0; i < offers.size() && !facts.bodies[body].flight; ++i) {
    const node_id input = ir.inputs(body)[i];
    offers[i].is_scratch = !facts.aliases[input].may_overlap_input && scratch_check(facts).needs_no_contents(input);
  }
  const argument_span outputs = elements_of(ir.outputs(body));
  for (std::size_t j = 0; j < outputs.size(); ++j) {
    input_offer* offer = outputs[j].is_value() ? offer_for(outputs[j].node()) : nullptr;
    if (offer == nullptr || offer->output) continue;
    const lineage traced = facts.lineage_of(outputs[j].node());
    if (!ir.has_layouts() ||
        region{facts.layout(traced.root)}.coincides({facts.layout(outputs[j].node()), traced.shift}))
      offer->output = slot_id(j);
  }
}

}  // namespace hoplite::detail::reinplacing
