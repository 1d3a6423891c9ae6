// All that one attempt to plan one body has decided so far.
#pragma once

#include <hoplite/passes/detail/reinplace/decision.hpp>
#include <hoplite/passes/detail/reinplace/memory.hpp>
#include <vector>

namespace hoplite::detail::reinplacing {

struct body_state {
  body_state(const graph_outline& whole, const reinplace_params& options, body_id id, const body_request& asked)
      : outline(whole),
        params(options),
        body(id),
        facts(whole.bodies[id.index]),
        request(asked),
        sinks(whole, id, as_span(asked.donations)),
        order(whole, id),
        places(whole, id, order),
        decisions(facts.target_count) {}

  decision& operator[](const target& of) { return decisions[outline.index_of(of) - facts.first_target]; }
  const decision& operator[](const target& of) const { return decisions[outline.index_of(of) - facts.first_target]; }
  bool is_headed_home(const target& of) const { return sinks.sink_of(outline.index_of(of)) != nowhere; }
  bool needs_offset(node_id root) const {
    return outline[root].needs_offset || (outline[root].returns_offset && !request.stacks_results);
  }
  /// Whether a result that may be its call's operand, as after zero trips, could as well be a copy of it.
  bool is_identity_unobserved(node_id call, node_id result) const {
    const alias_analysis& aliases = outline.aliases;
    if (!result || !aliases[result].is_derived) return true;
    if (request.observes_aliasing && outline[result].escape != stays_inside) return false;
    const std::span<const ordered_write> writes =
        facts.writes_after(aliases.group(body, result), outline.ir.position(call));
    const auto is_through_derived = [&](const ordered_write& each) {
      return aliases[aliases.root(each.fact->value)].is_derived;
    };
    if (std::any_of(writes.begin(), writes.end(), is_through_derived)) return false;
    if (writes.empty() || outline[result].last_read < writes[0].position) return true;
    const argument_span copy = outline.ir.arguments(writes[0].fact->call);
    if (writes.size() > 1 || !has_role(outline.ir.op(writes[0].fact->call), role::copy_into) || !copy[1].is_value())
      return false;
    return outline[result].last_read == writes[0].position ||
           (copy[1].node() == result && region{outline.layout(result)}.coincides({outline.layout(copy[0].node())}));
  }

  /// Whether a copy of the target's base must lie at the base's offset, and not at 0.
  bool copy_keeps_offset(const target& of) const {
    // An encoded view is rebuilt at its own offset, and only a constant one can be shifted.
    const auto regions = outline.regions_of(of);
    const auto is_symbolic = [](const tensor_type* part) { return part != nullptr && !part->offset.is_constant(); };
    if (of.kind == target_kind::wrapped && std::any_of(regions.begin(), regions.end(), is_symbolic)) return true;
    return of.kind != target_kind::twin &&
           (of.overreaches || outline.aliases.flow(of.call) != nullptr || outline.has_views_of_results(of.call) ||
            (of.result && needs_offset(of.result)) || !outline.layout(of.base)->offset.is_constant());
  }

  const graph_outline& outline;
  const reinplace_params& params;
  body_id body;
  const body_outline& facts;
  const body_request& request;
  bool may_copy_operands = true;  ///< not for a host that only gets verdicts
  std::uint32_t attempt = 0;      ///< counts the times that some call's targets were decided
  destinations sinks;
  schedule order;
  memory places;
  large_vector<decision> decisions;
  std::vector<copied_operand> copied_operands;
  std::vector<chosen_plan> callees;
};

/// Short names for the parts of a `body_state`, shared by the classes that work on one.
class body_context {
 protected:
  explicit body_context(body_state& state)
      : state_(state), outline_(state.outline), aliases_(outline_.aliases), ir_(outline_.ir), places_(state.places) {}

  body_state& state_;
  const graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  memory& places_;
};

}  // namespace hoplite::detail::reinplacing
