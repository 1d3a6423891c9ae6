// The few operators in which any destination-passing program can be said.
#pragma once

#include <array>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/ops/shape_call.hpp>

namespace hoplite::detail::bufferizing {

/// Ids in `program_ops`.
enum class opcode : std::uint8_t {
  fresh,
  empty,
  constant,
  view,
  insert,
  any_of,
  read,
  update,
  overwrite,
  update_several,
  branch,
  loop,
  parallel_loop
};

inline op_id id_of(opcode code) { return op_id{static_cast<std::size_t>(code)}; }

inline value_type type_of_place(shape_call& call) { return call.type_of(call.arguments[1].node()); }

/// `after` holds a call in its place and reads nothing. `place` is a value that has the type of the part that is meant.
/// In `update_several`, the items at one position of the first three lists go together.
inline op_table program_ops() {
  constexpr std::string_view after = "after";
  constexpr std::array defs{
      op_def{.schema = "program::fresh(Any[] after) -> Tensor", .shape_only = after},
      op_def{
          .schema = "program::empty(Any[] after) -> Tensor", .shape_only = after, .factory = true, .undefined = true},
      op_def{.schema = "program::constant(str name, str? digest, Any[] after) -> Any",
             .shape_only = after,
             .role = role::attribute},
      op_def{.schema = "program::view(Tensor(a) x, Any place, Any[] after) -> Tensor(a)",
             .shape_only = "place, after",
             .rule = type_of_place},
      op_def{.schema = "program::insert(Tensor x, Tensor source, Any place, Any[] after) -> Tensor",
             .shape_only = "place, after",
             .scatter_of = "program::view"},
      op_def{.schema = "program::any_of(Tensor[] xs, Any[] after) -> Tensor", .shape_only = after, .may_alias = "xs"},
      op_def{.schema = "program::read(Tensor[] xs, Any[] after) -> Any", .shape_only = after},
      op_def{.schema = "program::update(Tensor x, Tensor[] in_step, Tensor[] xs, Any[] after) -> Tensor",
             .shape_only = after,
             .keeps_layout = true,
             .copies_base = true,
             .in_place = "program::update_",
             .elementwise_in = "in_step"},
      op_def{.schema = "program::overwrite(Tensor x, Tensor[] in_step, Tensor[] xs, Any[] after) -> Tensor",
             .overwrites = "x",
             .shape_only = after,
             .keeps_layout = true,
             .copies_base = true,
             .in_place = "program::update_",
             .elementwise_in = "in_step"},
      op_def{.schema = "program::update_several(Tensor?[] updated, Tensor?[] overwritten, Tensor?[] in_step, "
                       "Tensor[] xs, Any[] after) -> (Tensor[], Tensor[])",
             .overwrites = "overwritten",
             .shape_only = after,
             .keeps_layout = true,
             .copies_base = true,
             .in_place = "program::update_several_",
             .elementwise_in = "in_step"},
      op_def{.schema = "program::branch(Graph[] regions, Any[] after, Tensor[] outer) -> Any[]",
             .shape_only = after,
             .subgraphs = {{"regions", runs::one_of, {capture("outer")}, {forwarded}}}},
      op_def{.schema = "program::loop(Tensor[] state, Graph body, Any[] after, Tensor[] outer) -> Any[]",
             .shape_only = after,
             .subgraphs = {{"body", runs::repeatedly, {carry("state"), capture("outer")}, {carry("state")}}},
             .exchanges_carries = true},
      op_def{.schema = "program::parallel_loop(Tensor[] state, Graph body, Any[] after, Tensor[] outer) -> Any[]",
             .shape_only = after,
             .subgraphs = {{"body", runs::in_parallel, {carry("state"), capture("outer")}, {carry("state")}}}},
      op_def{.schema = "program::update_(Tensor(a!) x, Tensor[] in_step, Tensor[] xs, Any[] after) -> Tensor(a!)"},
      op_def{.schema = "program::update_several_(Tensor(a!)?[] updated, Tensor(b!)?[] overwritten, Tensor?[] in_step, "
                       "Tensor[] xs, Any[] after) -> ()"}};
  return op_table(defs);
}

}  // namespace hoplite::detail::bufferizing
