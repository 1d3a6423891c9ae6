// Puts into words why a copy stays.
#pragma once

#include <string>

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

struct explanation {
  std::string reason;
  std::string remedy;
  node_id read{};  ///< the use that needs the copy; none for an output
};

/// The clones that a program has itself are in explain_clone.hpp.
inline explanation explain(copy_cause cause, const std::string& call, const std::string& base,
                           const std::string& reader) {
  const std::string writes = concat(call, " updates ", base);
  switch (cause) {
    case copy_cause::later_read:
      if (reader.empty())
        return {concat(writes, ", whose old value is an output"), concat("don't return the old value of ", base)};
      return {
          concat(writes, ", whose old value ", reader, " still needs"),
          concat("let ", reader, " use the new value, or make it independent of ", call, " so that it can run first")};
    case copy_cause::own_argument:
      return {concat(writes, ", whose memory another of its arguments shares"),
              "pass arguments that don't overlap, or declare the operator element-wise if it is"};
    case copy_cause::read_only:
      return {concat(writes, ", which the caller still owns and expects unchanged"),
              "donate that input, or copy the result back to it"};
    case copy_cause::escapes:
      return {concat(writes, ", but its result is an output that must not share that memory"),
              "return the updated tensor itself, or donate the input"};
    case copy_cause::self_overlap:
      return {concat(writes, ", whose elements may share memory"), "update a tensor that is not expanded"};
    case copy_cause::layout:
      return {
          concat(
              writes,
              ", but its result must have other sizes, strides, offset or dtype, or its kernel is not proven at these"),
          "update a tensor that has the result's layout"};
    case copy_cause::unknown_alias:
      return {concat(writes, ", whose memory may be shared in ways that cannot be tracked"),
              "declare the aliasing of the operators that it passes through, or clone it once"};
    case copy_cause::declined:
      return {concat(call, " could write ", base, ", but that would save no copy, or the policy or options forbid it"),
              "allow it"};
    case copy_cause::search_limit:
      return {concat(writes, reader.empty() ? "" : concat(", whose old value ", reader, " may need"),
                     ", and the search for a way to do that in place ran out of its budget"),
              concat("read the old value of ", base, " before the update and in fewer places, or split the graph")};
    case copy_cause::peak_memory:
      return {concat(writes, ", a small part of a tensor that would then stay alive, and raise peak memory"),
              "turn off lower_peak"};
    case copy_cause::copy_back:
    case copy_cause::explicit_clone: break;
  }
  return {concat(call, " stores a new value in ", base, " that was computed elsewhere"),
          concat("compute it as an update of ", base, ", after the last read of the old value")};
}

inline explanation explain_copied_output(const std::string& view) {
  return {concat(view, " is an output, which must not share the memory that it is computed in"),
          "donate that memory, or return a view of the tensor that owns it"};
}

inline explanation explain(const ir_index& ir, copy_cause cause, node_id call, node_id base, node_id reader) {
  explanation said = explain(cause, ir.name(call), ir.name(base), reader ? ir.name(reader) : "");
  said.read = reader;
  const std::span<const node_id> top = ir.values(ir.entry());
  const bool is_in_subgraph = ir.position(call) >= top.size() || top[ir.position(call)] != call;
  if (cause == copy_cause::read_only && is_in_subgraph) {
    said.reason = concat(ir.name(call), " updates ", ir.name(base), ", which the call of this subgraph can't give up");
    said.remedy =
        "donate the operand or copy the result back to it, and let no later node or trip need its old value; "
        "return a carry's update in the carry's own place";
  }
  return said;
}

}  // namespace hoplite::detail::reinplacing
