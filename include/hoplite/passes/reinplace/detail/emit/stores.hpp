// Emits a store in the form that was decided: `copy_(destination, source)`, or the source's call with an `out`.
#pragma once

#include <hoplite/passes/reinplace/detail/emit/emission.hpp>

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
  to.note_reads(site.source, call);
  to.note_write(site.in, call);
  return call;
}

}  // namespace hoplite::detail::reinplacing
