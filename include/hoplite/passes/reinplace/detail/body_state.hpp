// All that one plan of one body has settled so far. Only `committer` changes it.
#pragma once

#include <hoplite/passes/reinplace/detail/decision.hpp>
#include <hoplite/passes/reinplace/detail/peak.hpp>
#include <hoplite/passes/reinplace/detail/pending_reads.hpp>
#include <hoplite/passes/reinplace/detail/scatter_runs.hpp>

namespace hoplite::detail::reinplacing {

struct body_state {
  body_state(const graph_facts& whole, const reinplace_params& options, body_id id, const body_request& asked)
      : facts(whole),
        params(options),
        body(id),
        contents(whole.bodies[id]),
        request(asked),
        destination_of(whole, id, as_span(asked.donations)),
        order(whole, id),
        memory(whole, id),
        pending(whole, id, memory, order),
        runs(whole),
        decided(whole, id) {}

  bool has_destination(const candidate& of) const { return static_cast<bool>(destination_of[of].memory); }

  /// Under this very name, by an output or by a call that has not had its turn.
  bool is_still_read(node_id value) const {
    for (read_id at = facts.version(value).first_read; at; at = facts.reads[at].next) {
      const read& each = facts.reads[at];
      if (each.value == value && (!each.node || !order.is_done(each.node))) return true;
    }
    return false;
  }

  bool needs_offset(node_id value) const {
    return facts.demands[value].offset || (facts.demands[value].output_offset && !request.stacks_results);
  }

  /// Whether a copy of the candidate's base must lie at the base's offset, and not at 0.
  bool copy_keeps_offset(const candidate& of) const {
    // A host that rewrites by itself copies as the pure call would.
    if (!facts.adds_nodes) return of.keeps_layout || of.is_for_subgraph();
    // An encoded view is rebuilt at its own offset, and only a constant one can be shifted.
    const auto parts = facts.parts_of(of);
    const auto is_symbolic = [](const tensor_type* part) { return part != nullptr && !part->offset.is_constant(); };
    if (of.kind == candidate_kind::wrapped && std::any_of(parts.begin(), parts.end(), is_symbolic)) return true;
    return of.kind != candidate_kind::twin &&
           (of.overreaches || facts.aliases.flow(of.call) != nullptr || facts[of.call].has_views_of_results ||
            (of.result && needs_offset(of.result)) || !facts.layout(of.base)->offset.is_constant());
  }

  /// Whether a host without layouts will copy this value for the call. With layouts, subgraphs could tell the two
  /// apart.
  bool may_hand_copy_to(node_id call, node_id operand) const {
    return !facts.ir.has_layouts() &&
           (!params.policy || params.policy({call, facts.ir.ops().find(role::clone), operand}));
  }

  /// Made on first need, from the decisions so far.
  peak_estimate& peak() const {
    return estimate ? *estimate : estimate.emplace(facts, body, destination_of, order, memory, decided);
  }

  const graph_facts& facts;
  const reinplace_params& params;
  body_id body;
  const body_contents& contents;
  const body_request& request;
  const destinations destination_of;
  schedule order;
  buffers memory;
  pending_reads pending;
  scatter_runs runs;
  decisions decided;
  mutable std::optional<peak_estimate> estimate;
};

/// Short names for the parts of a `body_state`, for the classes that ask questions of one.
class body_view {
 protected:
  explicit body_view(const body_state& state)
      : state_(state), facts_(state.facts), aliases_(facts_.aliases), ir_(facts_.ir), memory_(state.memory) {}

  const body_state& state_;
  const graph_facts& facts_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  const buffers& memory_;
};

}  // namespace hoplite::detail::reinplacing
