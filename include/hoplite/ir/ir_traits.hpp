// What hoplite asks of an IR: one specialization of `ir_traits`.
#pragma once

#include <concepts>
#include <string_view>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/shape/type.hpp>

namespace hoplite {

/// A pass builds one `ir_traits<G>{g, ops}` when it starts, so the specialization may keep lookup tables of its own.
/// Nodes and bodies are small integers that survive edits; `id_map` numbers an IR that has pointers or names instead.
/// A node has one value. Several results make a tuple, whose items are nodes with the `getitem` role.
///
/// To be analysed:
///
///     body_id entry();                                  the top graph
///     Range inputs(body_id);                            node_ids, in order
///     Range nodes(body_id);                             the other node_ids, in program order
///     argument outputs(body_id, arena&);                a tuple, a list or one bare value
///     op_id op(node_id);                                `op_id{}` if unknown: passes then assume the worst
///     argument_span arguments(node_id, arena&);         in schema order; trailing defaults may be left out
///     value_type meta(node_id);                         or a reference that stays valid until an edit
///     std::string_view name(node_id);                   optional, for messages
///     std::size_t node_limit();                         optional: one past the largest node_id, to size arrays
///     static constexpr bool has_layouts = false;        optional: see `ir_index::has_layouts`
///
/// Lists and strings are either the IR's own or made in the arena. To be rewritten, where arguments must be copied:
///
///     node_id insert_before(G&, body_id, node_id at, op_id, argument_span, const value_type&);   no `at`: last
///     void set_call(G&, node_id, op_id, argument_span);  with `op_id{}`, an unknown operator stays
///     void set_outputs(G&, body_id, const argument&);
///     void set_meta(G&, node_id, const value_type&);
///     void erase(G&, node_id);                          it has no users by then
///     void move_before(G&, node_id, node_id at);        optional: without it, nothing is reordered
///     body_id clone_subgraph(G&, body_id);              optional: without it, callers keep sharing a body
///     void copy_origin(G&, node_id made, node_id from); optional: a new node takes the source location of an old one
///     static constexpr bool keeps_old_values = true;    optional: arguments and types that it gave out outlive edits
template <class G>
struct ir_traits;

namespace detail {

template <class G>
concept has_traits = requires {
  sizeof(ir_traits<G>);
};

// One row for each customization point: its name, and a call to it.
#define HOPLITE_ANALYSIS_POINTS(X)                            \
  X(entry, body_id{ir.entry()})                               \
  X(inputs, node_id{*std::begin(as_lvalue(ir.inputs(body)))}) \
  X(nodes, node_id{*std::begin(as_lvalue(ir.nodes(body)))})   \
  X(outputs, argument{ir.outputs(body, storage)})             \
  X(op, op_id{ir.op(node)})                                   \
  X(arguments, argument_span{ir.arguments(node, storage)})    \
  X(meta, value_type{ir.meta(node)})

#define HOPLITE_REWRITING_POINTS(X)                                                          \
  X(insert_before, node_id{ir.insert_before(g, body, node, op_id{}, argument_span{}, type)}) \
  X(set_call, ir.set_call(g, node, op_id{}, argument_span{}))                                \
  X(set_outputs, ir.set_outputs(g, body, argument{}))                                        \
  X(set_meta, ir.set_meta(g, node, type))                                                    \
  X(erase, ir.erase(g, node))

#define HOPLITE_OPTIONAL_POINTS(X)              \
  X(name, std::string_view{ir.name(node)})      \
  X(node_limit, std::size_t{ir.node_limit()})   \
  X(move_before, ir.move_before(g, node, node)) \
  X(copy_origin, ir.copy_origin(g, node, node)) \
  X(clone_subgraph, body_id{ir.clone_subgraph(g, body)})

template <class T>
T& as_lvalue(T&& value);

#define HOPLITE_CONCEPT(point, ...)                                                                             \
  template <class G>                                                                                            \
  concept has_##point =                                                                                         \
      requires(ir_traits<G> & ir, G & g, body_id body, node_id node, arena & storage, const value_type& type) { \
    __VA_ARGS__;                                                                                                \
  };
HOPLITE_ANALYSIS_POINTS(HOPLITE_CONCEPT)
HOPLITE_REWRITING_POINTS(HOPLITE_CONCEPT)
HOPLITE_OPTIONAL_POINTS(HOPLITE_CONCEPT)
#undef HOPLITE_CONCEPT

template <class G>
concept has_constructor = std::constructible_from < ir_traits<G>,
const G&, const op_table& > ;

}  // namespace detail

#define HOPLITE_AND(point, ...) &&detail::has_##point<G>
template <class G>
concept analysable_ir = detail::has_traits<G> && detail::has_constructor<G> HOPLITE_ANALYSIS_POINTS(HOPLITE_AND);
template <class G>
concept rewritable_ir = analysable_ir<G> HOPLITE_REWRITING_POINTS(HOPLITE_AND);
#undef HOPLITE_AND

namespace detail {

#define HOPLITE_ASSERT(point, ...) static_assert(has_##point<G>, "hoplite: ir_traits<G> lacks `" #point "`");

/// Passes open with `if constexpr (require_analysable<G>())`, so that a gap in the traits gives one short message.
template <class G>
constexpr bool require_analysable() {
  static_assert(has_traits<G>, "hoplite: this graph type has no ir_traits specialization");
  if constexpr (has_traits<G>) {
    static_assert(has_constructor<G>, "hoplite: ir_traits<G> lacks a constructor from (const G&, const op_table&)");
    HOPLITE_ANALYSIS_POINTS(HOPLITE_ASSERT)
  }
  return analysable_ir<G>;
}

template <class G>
constexpr bool require_rewritable() {
  if constexpr (require_analysable<G>()) {
    HOPLITE_REWRITING_POINTS(HOPLITE_ASSERT)
  }
  return rewritable_ir<G>;
}

#undef HOPLITE_ASSERT
#undef HOPLITE_ANALYSIS_POINTS
#undef HOPLITE_REWRITING_POINTS
#undef HOPLITE_OPTIONAL_POINTS

}  // namespace detail
}  // namespace hoplite
