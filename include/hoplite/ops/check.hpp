// The one checker of operator declarations, for `static_assert` and for registration at run time.
#pragma once

#include <cstdint>
#include <string_view>

#include <hoplite/ops/detail/roles.hpp>
#include <hoplite/ops/op_def.hpp>
#include <hoplite/ops/schema.hpp>

// One list gives the enumerators, the run-time messages and the static_asserts, which need literals.
#define HOPLITE_OP_FAULTS(X)                                                                                     \
  X(malformed_schema, "the schema is malformed")                                                                 \
  X(unknown_argument, "a trait names an argument that the schema doesn't have")                                  \
  X(several_arguments, "a trait that takes one argument names several")                                          \
  X(not_a_tensor, "a trait about writing or aliasing names an argument that is no tensor")                       \
  X(overwrites_unwritten, "`overwrites` names an argument that the operator doesn't write")                      \
  X(dangling_alias, "a result's alias set belongs to no argument")                                               \
  X(missing_layout, "a Graph argument has no layout in `subgraphs`")                                             \
  X(repeated_layout, "a subgraph has two layouts")                                                               \
  X(misplaced_slot, "a layout has an input slot among its results, a result slot among its inputs, or too many") \
  X(unmatched_carry, "a layout returns a carry that it doesn't take")                                            \
  X(nothing_to_exchange, "`exchanges_carries` needs a layout that returns a carry, and none that stacks one")    \
  X(nothing_to_join, "`joins` needs a pure operator from a list of tensors and a dimension to one result")       \
  X(unfit_for_role, "the schema lacks parameters that its role has")                                             \
  X(impure_factory, "a factory may not write, alias or have an effect")                                          \
  X(impure_twin_owner, "only an operator that writes nothing can name a twin")

namespace hoplite {
namespace detail {

#define HOPLITE_ENUMERATOR(name, message) name,
enum class op_fault : std::uint8_t { none, HOPLITE_OP_FAULTS(HOPLITE_ENUMERATOR) };
#undef HOPLITE_ENUMERATOR

constexpr std::string_view describe(op_fault fault) {
#define HOPLITE_MESSAGE(name, message) \
  if (fault == op_fault::name) return message;
  HOPLITE_OP_FAULTS(HOPLITE_MESSAGE)
#undef HOPLITE_MESSAGE
  return {};
}

struct op_verdict {
  op_fault fault = op_fault::none;
  std::string_view subject{};

  /// The first fault stands.
  constexpr void require(bool holds, op_fault otherwise, std::string_view about = {}) {
    if (!holds && fault == op_fault::none) *this = {otherwise, about};
  }
};

constexpr bool is_written(const op_def& def, const parameter& one) {
  return one.written || lists_name(def.also_writes, one.name);
}

constexpr bool writes_anything(const op_def& def, const parsed_schema& schema) {
  for (const parameter& each : schema.parameters) {
    if (is_written(def, each)) return true;
  }
  return false;
}

constexpr void check_names(const op_def& def, const parsed_schema& schema, op_verdict& verdict) {
  for (const std::string_view name : {def.also_writes_if, def.aliases, def.may_alias, def.lists_writes_in}) {
    if (name.empty()) continue;
    verdict.require(name.find(',') == std::string_view::npos, op_fault::several_arguments, name);
    verdict.require(schema.has(name), op_fault::unknown_argument, name);
  }
  for (const std::string_view names : {def.cacheable_with, def.unkeyed}) {
    for_each_name(names, [&](auto name) { verdict.require(schema.has(name), op_fault::unknown_argument, name); });
  }
  for (const std::string_view names : {def.overwrites, def.also_writes, def.shape_only, def.aliases, def.may_alias,
                                       def.waits_for, def.elementwise_in}) {
    for_each_name(names, [&](auto name) {
      verdict.require(schema.has(name), op_fault::unknown_argument, name);
      if (!schema.has(name)) return;
      verdict.require(schema.find(name)->is_tensor() || schema.find(name)->type == "Any", op_fault::not_a_tensor, name);
    });
  }
  for_each_name(def.overwrites, [&](auto name) {
    const bool written = !def.in_place.empty() || (schema.has(name) && is_written(def, *schema.find(name)));
    verdict.require(written, op_fault::overwrites_unwritten, name);
  });
  for (const parameter& result : schema.results) {
    bool found = result.alias_set.empty();
    for (const parameter& each : schema.parameters) found = found || each.alias_set == result.alias_set;
    verdict.require(found, op_fault::dangling_alias, result.alias_set);
  }
}

constexpr void check_layout(const subgraph_def& layout, const parsed_schema& schema, op_verdict& verdict) {
  verdict.require(schema.has(layout.argument), op_fault::unknown_argument, layout.argument);
  verdict.require(!layout.inputs.overflowed() && !layout.results.overflowed(), op_fault::misplaced_slot,
                  layout.argument);
  verdict.require(!layout.results.empty(), op_fault::missing_layout, layout.argument);
  for (const slot& input : layout.inputs) {
    verdict.require(input.kind < slot_kind::predicate, op_fault::misplaced_slot, layout.argument);
    const bool named = input.kind == slot_kind::index || schema.has(input.argument);
    verdict.require(named, op_fault::unknown_argument, input.argument);
  }
  for (const slot& result : layout.results) {
    if (result.kind == slot_kind::carry || result.kind == slot_kind::stacked_carry) {
      bool taken = false;
      for (const slot& input : layout.inputs) {
        taken = taken || (input.kind == slot_kind::carry && input.argument == result.argument);
      }
      verdict.require(taken, op_fault::unmatched_carry, result.argument);
    } else {
      const bool last = &result + 1 == layout.results.end();
      const bool placed = result.kind == slot_kind::predicate || (result.kind > slot_kind::predicate && last);
      verdict.require(placed, op_fault::misplaced_slot, layout.argument);
    }
  }
}

constexpr bool has_result(const op_def& def, slot_kind kind) {
  for (const subgraph_def& layout : def.subgraphs) {
    for (const slot& result : layout.results) {
      if (result.kind == kind) return true;
    }
  }
  return false;
}

constexpr op_verdict check_def(const op_def& def, const parsed_schema& schema) {
  if (!schema.problem.empty()) return {op_fault::malformed_schema, schema.problem};
  op_verdict verdict;
  check_names(def, schema, verdict);
  verdict.require(fits_role(def.role, schema), op_fault::unfit_for_role);
  verdict.require(!def.subgraphs.overflowed(), op_fault::misplaced_slot);
  for (const subgraph_def& layout : def.subgraphs) check_layout(layout, schema, verdict);
  for (const parameter& each : schema.parameters) {
    int layouts = 0;
    for (const subgraph_def& layout : def.subgraphs) layouts += layout.argument == each.name ? 1 : 0;
    verdict.require(layouts > 0 || each.type != "Graph" || def.opaque, op_fault::missing_layout, each.name);
    verdict.require(layouts < 2, op_fault::repeated_layout, each.name);
  }
  const bool hands_carries_on = has_result(def, slot_kind::carry) && !has_result(def, slot_kind::stacked_carry);
  verdict.require(!def.exchanges_carries || hands_carries_on, op_fault::nothing_to_exchange);
  const bool writes = writes_anything(def, schema);
  const bool pure = !writes && def.effects == effect::none && def.aliases.empty() && def.may_alias.empty();
  const bool takes_parts = schema.parameters.size() == 2 && schema.parameters[0].list && schema.results.size() == 1;
  verdict.require(def.joins.empty() || (pure && takes_parts), op_fault::nothing_to_join);
  verdict.require(!def.factory || pure, op_fault::impure_factory);
  verdict.require(!writes || (def.in_place.empty() && def.out.empty()), op_fault::impure_twin_owner);
  return verdict;
}

constexpr bool same_type(const parameter& a, const parameter& b) {
  const auto plain = [](std::string_view type) { return type == "SymInt" ? "int" : type; };
  return plain(a.type) == plain(b.type) && a.list == b.list;
}

/// The twin takes the same parameters. The pure operator returns the twin's fresh results, then what the twin writes.
template <class Parameters, class Results>
constexpr bool matches_in_place(const Parameters& pure, const Results& pure_results, const Parameters& twin,
                                const Results& twin_results) {
  if (pure.size() != twin.size()) return false;
  std::size_t expected = 0;
  for (const parameter& result : twin_results) expected += result.written ? 0 : 1;
  const std::size_t fresh = expected;
  for (std::size_t i = 0; i < pure.size(); ++i) {
    if (!same_type(pure[i], twin[i])) return false;
    if (!twin[i].written) continue;
    if (expected == pure_results.size() || !same_type(pure_results[expected++], twin[i])) return false;
  }
  return expected > fresh && expected == pure_results.size();
}

/// The twin takes the same parameters, and then one to write for each result.
template <class Parameters, class Results>
constexpr bool matches_out(const Parameters& pure, const Results& pure_results, const Parameters& twin) {
  if (pure_results.empty() || twin.size() != pure.size() + pure_results.size()) return false;
  for (std::size_t i = 0; i < twin.size(); ++i) {
    const bool receives = i >= pure.size();
    if (twin[i].written != receives) return false;
    if (!same_type(twin[i], receives ? pure_results[i - pure.size()] : pure[i])) return false;
  }
  return true;
}

/// A scatter takes its view's parameters, with the source in second place.
template <class Parameters>
constexpr bool matches_view(const Parameters& scatter, const Parameters& view) {
  if (view.empty() || scatter.size() != view.size() + 1 || !scatter[1].is_tensor()) return false;
  for (std::size_t i = 1; i < view.size(); ++i) {
    if (!same_type(scatter[i + 1], view[i])) return false;
  }
  return true;
}

}  // namespace detail

/// Write `static_assert(check<my_op>());` beside a declaration: a fault then fails the build in a few lines.
template <class Op>
constexpr bool check() {
  constexpr detail::op_fault fault = detail::check_def(Op::def, detail::parse_schema(Op::def.schema)).fault;
#define HOPLITE_ASSERT(name, message) static_assert(fault != detail::op_fault::name, "hoplite: " message);
  HOPLITE_OP_FAULTS(HOPLITE_ASSERT)
#undef HOPLITE_ASSERT
  return true;
}

}  // namespace hoplite

#undef HOPLITE_OP_FAULTS
