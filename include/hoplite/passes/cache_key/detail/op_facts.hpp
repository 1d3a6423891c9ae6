// Everything about an operator that a pass or a backend may rely on.
#pragma once

#include <hoplite/ops/op_table.hpp>
#include <string>

namespace hoplite::detail::keying {

/// The schema as it was parsed, so that its spacing doesn't count.
inline std::string spell_parameters(const std::vector<parameter>& parameters) {
  std::string text = "(";
  bool starred = false;
  for (const parameter& each : parameters) {
    if (text.size() > 1) text += ", ";
    if (each.keyword_only && !std::exchange(starred, true)) text += "*, ";
    text += each.type;
    if (each.written || !each.alias_set.empty()) ((text += '(') += each.alias_set) += each.written ? "!)" : ")";
    if (each.optional) text += '?';
    if (each.list) text += each.fixed_length > 0 ? concat('[', each.fixed_length, ']') : "[]";
    if (!each.name.empty()) (text += each.other_keywords ? " **" : each.rest ? " *" : " ") += each.name;
    if (!each.default_text.empty()) (text += '=') += each.default_text;
  }
  return text += ')';
}

inline std::string spell_layouts(const fixed_list<subgraph_def, 3>& layouts) {
  std::string text;
  const auto spell_slots = [&](const auto& slots) {
    for (const auto& [kind, argument, count] : slots) {
      text += concat(' ', static_cast<int>(kind), ':', argument, ':', static_cast<int>(count));
    }
  };
  for (const auto& [argument, runs, inputs, results] : layouts) {
    text += concat('{', argument, " runs ", static_cast<int>(runs));
    spell_slots(inputs);
    text += " ->";
    spell_slots(results);
    text += '}';
  }
  return text;
}

inline std::string spell_proof(const twin_proof& proof) {
  std::string text;
  if (proof == twin_proof{}) return text;
  for (const auto& [layouts, overlap, takes_empty] : {proof.cpu, proof.cuda, proof.elsewhere}) {
    text += concat('{', static_cast<int>(layouts), ' ', static_cast<int>(overlap), takes_empty ? "}" : " nonempty}");
  }
  return text;
}

/// Calls `visit(name, text)` for each trait, always in one order. The text is empty for one left at its default.
template <class Visit>
void for_each_trait(const op_info& info, Visit&& visit) {
  // Binding every member makes a new trait a compile error here, until it enters the key.
  const auto& [schema, cacheable, op_version, cacheable_with, unkeyed, overwrites, also_writes, also_writes_if,
               shape_only, aliases, may_alias, elementwise, factory, undefined, keeps_layout, addresses_storage,
               transforms, out_tagged, opaque, effects, copies_base, in_place, out, scatter_of, restrides, op_role,
               subgraphs, wrapped_names, lists_writes_in, rule, proven, asynchronous, waits_for, returns_contiguous,
               elementwise_in, exchanges_carries, joins] = info.def;
  const auto flag = [&](std::string_view name, bool value) { visit(name, value ? "true" : ""); };
  const auto number = [&](std::string_view name, int value) { visit(name, value != 0 ? std::to_string(value) : ""); };
  visit("name", info.name);
  visit("schema", concat(spell_parameters(info.parameters), " -> ", spell_parameters(info.results)));
  number("version", op_version);
  flag("cacheable", info.cacheable);
  visit("cacheable_with", cacheable_with);
  visit("unkeyed", unkeyed);
  visit("overwrites", overwrites);
  visit("also_writes", also_writes);
  visit("also_writes_if", also_writes_if);
  visit("shape_only", shape_only);
  visit("aliases", aliases);
  visit("may_alias", may_alias);
  flag("elementwise", elementwise);
  flag("factory", factory);
  flag("undefined", undefined);
  flag("keeps_layout", keeps_layout);
  flag("addresses_storage", addresses_storage);
  flag("transforms", transforms);
  flag("out_tagged", out_tagged);
  flag("opaque", opaque);
  number("effects", static_cast<int>(effects));
  flag("copies_base", copies_base);
  visit("in_place", in_place);
  visit("out", out);
  visit("scatter_of", scatter_of);
  visit("restrides", restrides);
  number("role", static_cast<int>(op_role));
  visit("subgraphs", spell_layouts(subgraphs));
  visit("wrapped_names", wrapped_names);
  visit("lists_writes_in", lists_writes_in);
  flag("rule", rule != nullptr);
  visit("proven", spell_proof(proven));
  flag("asynchronous", asynchronous);
  visit("waits_for", waits_for);
  flag("returns_contiguous", returns_contiguous);
  visit("elementwise_in", elementwise_in);
  flag("exchanges_carries", exchanges_carries);
  visit("joins", joins);
}

/// Calls `visit(id)` for each operator that a pass may put in this one's place; the id is false where there is none.
template <class Visit>
void for_each_twin(const op_info& info, Visit&& visit) {
  for (const op_id twin : {info.in_place, info.out, info.pure, info.view, info.scatter}) visit(twin);
}

}  // namespace hoplite::detail::keying
