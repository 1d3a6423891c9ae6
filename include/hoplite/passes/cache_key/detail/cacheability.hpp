// Finds what keeps a graph from having a key.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/passes/cache_key/detail/call_walk.hpp>
#include <hoplite/passes/cache_key/types.hpp>

namespace hoplite::detail::keying {

inline bool is_cacheable(const op_info& op, const cache_key_params& params) {
  return op.cacheable || params.marked_cacheable.contains(op.name);
}

/// False if no call of the operator can cause a bypass by itself.
inline bool needs_checking(const op_info& op) {
  return !op.cacheable || op.takes_code || !op.def.cacheable_with.empty() || op.role == role::attribute;
}

inline bool is_given(const argument& one) { return !one.is_none() && !(one.has_text() && one.text().empty()); }

/// `arguments` is empty for an operator that is only passed along, of whose call nothing is known.
inline std::optional<bypass> check_operator(const op_info& op, argument_span arguments,
                                            const cache_key_params& params) {
  if (!is_cacheable(op, params)) {
    return bypass{bypass_cause::uncacheable_operator, std::string(op.name), {}, concat(op.name, " is not cacheable")};
  }
  std::string missing;
  for_each_name(op.def.cacheable_with, [&](std::string_view name) {
    const std::size_t needed = op.position_of(name);
    if (needed >= arguments.size() || !is_given(arguments[needed]))
      missing += concat(missing.empty() ? "'" : " and '", name, "'");
  });
  if (missing.empty()) return std::nullopt;
  const std::string reason = concat(op.name, " is not cacheable without its ", missing);
  return bypass{bypass_cause::missing_argument, std::string(op.name), {}, reason};
}

inline std::optional<bypass> check_call(const op_table& ops, const op_info& op, argument_span arguments,
                                        const cache_key_params& params) {
  std::optional<bypass> found = check_operator(op, arguments, params);
  const wrapped_call inner = wrapped_by(ops, op, arguments);
  if (!found && inner.op != nullptr) found = check_call(ops, *inner.op, arguments[inner.position].items(), params);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (inner.op != nullptr && (i == inner.position || i + 1 == inner.position)) continue;
    for_each_leaf(arguments.subspan(i, 1), [&](const argument& leaf) {
      if (found || !leaf.is(argument_kind::op)) return;
      found = leaf.op().index < ops.size()
                  ? check_operator(ops[leaf.op()], {}, params)
                  : bypass{bypass_cause::unknown_operator, {}, {}, "an operator argument is not in the table"};
    });
  }
  return found;
}

inline std::optional<bypass> check_attribute(const op_info& op, argument_span arguments, const value_type& type) {
  const bool has_digest = arguments.size() > 1 && is_given(arguments[1]);
  if (has_digest && type.kind() != value_kind::opaque) return std::nullopt;
  const std::string_view name = !arguments.empty() && arguments[0].has_text() ? arguments[0].text() : "";
  if (type.is_tensor()) {
    return bypass{bypass_cause::unknown_constant,
                  std::string(op.name),
                  {},
                  concat("the constant '", name, "' has no digest of its values")};
  }
  return bypass{
      bypass_cause::opaque_object, std::string(op.name), {}, concat("the attribute '", name, "' is an opaque object")};
}

inline std::optional<bypass> check_node(const ir_index& ir, node_id node, const cache_key_params& params) {
  const op_info* const op = ir.op(node);
  if (op == nullptr) return bypass{bypass_cause::unknown_operator, {}, {}, "an operator is not in the table"};
  if (op->role == role::attribute) return check_attribute(*op, ir.arguments(node), ir.type(node));
  return check_call(ir.ops(), *op, ir.arguments(node), params);
}

/// Adds one chain of calls from the top graph to `node`, which is in `body`.
inline bypass with_path(bypass found, const ir_index& ir, body_id body, node_id node) {
  std::vector<std::pair<body_id, node_id>> caller_of(ir.body_limit());
  for (const body_id caller : ir.bodies()) {
    for (const node_id call : ir.nodes(caller)) {
      for_each_leaf(ir.arguments(call), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph) && !caller_of[leaf.body().index].second) {
          caller_of[leaf.body().index] = {caller, call};
        }
      });
    }
  }
  for (; node; std::tie(body, node) = caller_of[body.index]) found.path.insert(found.path.begin(), ir.name(node));
  for (const std::string& step : found.path) found.reason += (&step == found.path.data() ? ", at " : " > ") + step;
  return found;
}

}  // namespace hoplite::detail::keying
