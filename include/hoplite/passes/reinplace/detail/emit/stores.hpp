// Emits a store in the form that was decided: `copy_(destination, source)`, or the source's call with an `out`.
#pragma once

#include <hoplite/passes/reinplace/detail/emit/emission.hpp>
#include <hoplite/passes/reinplace/detail/joins.hpp>

namespace hoplite::detail::reinplacing {

struct store_site {
  node_id id;           ///< the `copy_` or the scatter
  node_id destination;  ///< a planned node
  node_id in;           ///< a value in the destination's allocation
  node_id source;
  argument_span options{};
};

/// `given` is the planned node to store. Returns the node that writes.
inline node_id emit_copy_into(emission& to, const store_site& site, node_id given) {
  const op_info& op = to.plan.op(role::copy_into, "copy_into");
  const std::span<argument> arguments = to.plan.arguments_for(op, {site.destination, given});
  std::copy_n(site.options.begin(), std::min(site.options.size(), arguments.size() - 2), arguments.begin() + 2);
  const node_id copy = to.out.put(site.id, &op, arguments, &to.plan.type(site.destination));
  to.note_read(site.source, copy);
  to.note_write(site.in, copy);
  return copy;
}

/// Takes the source's call from where it was emitted, and puts it here.
inline node_id emit_out_form(emission& to, const store_site& site) {
  const planned_node old = std::exchange(to.out.nodes()[to.step_of(site.source)], {});
  const bool writes_already = !old.op->out;
  const op_info& op = writes_already ? *old.op : to.ir.ops()[old.op->out];
  const std::span<argument> arguments = to.plan.arguments_for(op, old.arguments);
  argument& written = arguments[static_cast<std::size_t>(std::countr_zero(op.written.bits()))];
  written = argument(site.destination).spelled(writes_already ? written.spelling() : spelling::keyword);
  const value_type* type = op.results.empty() ? old.type : &to.plan.type(site.destination);
  const node_id call = to.out.put(to.can_move ? old.id : site.id, &op, arguments, type);
  to.note_reads_here(site.source, call);
  to.note_write(site.in, call);
  return call;
}

/// Stores each part of the concatenation `site.source` in its place. `given` are the parts' planned nodes.
inline void emit_parts(emission& to, const store_site& site, argument_span given, bool is_in_place) {
  const std::optional<join> found = join::of(to.facts, site.source);
  if (!found) fail(to.ir.name(site.source), ": the plan takes it apart, which is a bug in hoplite");
  const join& joined = *found;
  const std::vector<store_form>& forms = to.state.decided.given_to(site.id).parts;
  const auto bound = [&](std::size_t i) {
    return argument::integer(joined.start(i).is_constant() ? joined.start(i).constant() : interval::highest);
  };
  for (const store_form form : {store_form::computed_there, store_form::copy}) {
    for (std::size_t i = 0; i < joined.size(); ++i) {
      if (forms[i] != form) continue;
      const argument axis = argument::integer(static_cast<std::int64_t>(joined.axis()));
      const value_type* type = to.plan.keep(joined.place_in(to.plan.type(site.destination).tensor(), i));
      const node_id place = to.out.helper(joined.view(), {site.destination, axis, bound(i), bound(i + 1)}, type);
      const store_site part{{}, place, site.in, joined.part(i)};
      const node_id writer =
          form == store_form::copy ? emit_copy_into(to, part, given[i].node()) : emit_out_form(to, part);
      if (is_in_place) to.report.in_place.push_back(writer);
    }
  }
}

/// For a store whose source is computed there, as a whole or part by part.
inline void emit_source_at(emission& to, const store_site& site, bool is_in_place) {
  if (!to.state.decided.given_to(site.id).parts.empty()) {
    const planned_node old = std::exchange(to.out.nodes()[to.step_of(site.source)], {});
    return emit_parts(to, site, old.arguments[0].items(), is_in_place);
  }
  const node_id writer = emit_out_form(to, site);
  if (is_in_place) to.report.in_place.push_back(writer);
}

}  // namespace hoplite::detail::reinplacing
