// Defines what ops/op_table.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/ops/detail/default_value.hpp>
#include <hoplite/ops/op_table.hpp>

namespace hoplite {

HOPLITE_DECL void op_table::allow_redeclaring(std::string_view namespaces) {
  for (const op_info& info : infos_) {
    if (detail::lists_name(namespaces, info.name.substr(0, info.name.find(':'))))
      fallbacks_.insert(by_name_.extract(info.name));
  }
}

HOPLITE_DECL op_id op_table::redefine(const op_def& def) {
  const op_id old = find(detail::schema_name(def.schema));
  if (!old) return add(def);
  op_info info = resolve(def, old);
  link_twins(info);
  for (const op_info& other : infos_) {
    if (other.view != old || other.id == old) continue;
    if (!is_defined_by(other, info)) fail(other.name, ": the new schema of its view ", info.name, " doesn't match");
    if (!info.scatter && !other.def.scatter_of.empty()) info.scatter = other.id;
  }
  for (op_info& other : infos_) {
    for (op_id* link : {&other.in_place, &other.out, &other.pure, &other.scatter, &other.joined_view}) {
      if (*link == old) *link = {};
    }
  }
  std::replace(by_role_.begin(), by_role_.end(), old, op_id{});
  link_back(infos_[old.index] = std::move(info));
  return old;
}

HOPLITE_DECL void op_table::set_defaults(tensor_defaults chosen) {
  if (std::count(detail::default_dtypes.begin(), detail::default_dtypes.end(), chosen.floating()) == 0)
    fail("the default dtype must be f32, f64, f16 or bf16, not ", chosen.floating());
  if (chosen.device) chosen.device = detail::as_on_tensors(*chosen.device);
  defaults_ = chosen;
  for (op_info& info : infos_) info.table_defaults = chosen;
}

HOPLITE_DECL op_id op_table::find(std::string_view name) const {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  const auto found = fallbacks_.find(name);
  return found == fallbacks_.end() ? op_id{} : found->second;
}

HOPLITE_DECL op_id op_table::at(std::string_view name) const {
  if (!find(name)) fail("the operator table has no ", name, detail::list_overloads(*this, name, ", only "));
  return find(name);
}

HOPLITE_DECL void op_table::make_room(std::size_t count) {
  if (size() + count <= infos_.capacity()) return;
  infos_.reserve(std::max(size() + count, 2 * size()));
  by_name_.reserve(infos_.capacity());
}

HOPLITE_DECL void op_table::append(const op_def& def) {
  op_info info = resolve(def, op_id{infos_.size()});
  if (by_name_.contains(info.name)) fail(info.name, ": declared twice");
  infos_.push_back(std::move(info));
  by_name_.emplace(infos_.back().name, infos_.back().id);
}

HOPLITE_DECL void op_table::link_from(rollback& unless_done) {
  const std::size_t first = unless_done.keep;
  for (std::size_t i = first; i < infos_.size(); ++i) link_twins(infos_[i]);
  unless_done.keep = infos_.size();
  for (std::size_t i = first; i < infos_.size(); ++i) link_back(infos_[i]);
}

HOPLITE_DECL void op_table::truncate(std::size_t count) {
  for (; infos_.size() > count; infos_.pop_back()) by_name_.erase(infos_.back().name);
}

HOPLITE_DECL op_def op_table::owned(op_def def) {
  const auto own = [&](std::string_view& text) { text = text.empty() ? std::string_view{} : strings_.copy(text); };
  for (std::string_view* text :
       {&def.schema, &def.cacheable_with, &def.unkeyed, &def.overwrites, &def.also_writes, &def.also_writes_if,
        &def.shape_only, &def.aliases, &def.may_alias, &def.in_place, &def.out, &def.scatter_of, &def.restrides,
        &def.wrapped_names, &def.lists_writes_in, &def.waits_for, &def.elementwise_in, &def.joins}) {
    own(*text);
  }
  for (subgraph_def& layout : def.subgraphs) {
    own(layout.argument);
    for (slot& each : layout.inputs) own(each.argument);
    for (slot& each : layout.results) own(each.argument);
  }
  return def;
}

HOPLITE_DECL op_info op_table::resolve(const op_def& declared, op_id id) {
  op_info info;
  const op_def& def = info.def = owned(declared);
  const detail::parsed_schema schema = detail::parse_schema(def.schema);
  if (!schema.problem.empty()) {
    fail("schema '", def.schema, "', column ", schema.problem_at + 1, ": ", schema.problem);
  }
  if (const detail::op_verdict verdict = detail::check_def(def, schema); verdict.fault != detail::op_fault::none) {
    fail(schema.name, ": ", describe(verdict.fault), verdict.subject.empty() ? "" : ": ", verdict.subject);
  }
  info.id = id;
  info.table_defaults = defaults_;
  info.name = schema.name;
  info.role = def.role;
  info.parameters.assign(schema.parameters.begin(), schema.parameters.end());
  info.results.assign(schema.results.begin(), schema.results.end());
  info.takes_code = !def.subgraphs.empty();
  for (std::size_t i = 0; i < info.parameters.size(); ++i) resolve_parameter(info, i);
  for (const parameter& result : info.results) info.aliases.push_back(alias_of(info, result));
  const bool does_nothing_visible = info.results.empty() && info.written.empty() && def.subgraphs.empty();
  info.has_effect = def.effects != effect::none || def.opaque || def.asynchronous || !def.waits_for.empty() ||
                    (does_nothing_visible && def.role != role::kernel_mutation);
  info.cacheable = def.cacheable.value_or(!info.takes_code);
  return info;
}

HOPLITE_DECL void op_table::resolve_parameter(op_info& info, std::size_t i) {
  parameter& one = info.parameters[i];
  one.written = detail::is_written(info.def, one);
  if (one.written) info.written.add(i);
  if (detail::lists_name(info.def.overwrites, one.name) || (info.def.out_tagged && one.written)) {
    info.overwritten.add(i);
  }
  if (detail::lists_name(info.def.shape_only, one.name)) info.shape_only.add(i);
  if (detail::lists_name(info.def.elementwise_in, one.name)) info.elementwise_in.add(i);
  if (detail::lists_name(info.def.unkeyed, one.name)) info.unkeyed.add(i);
  info.takes_code = info.takes_code || one.type == "Graph" || one.type == "Op";
  argument value;
  if (!one.default_text.empty() || one.rest || one.other_keywords) {
    const auto literal = detail::default_value(one, strings_);
    if (!literal) fail(info.name, ": the default of '", one.name, "' is no literal: ", one.default_text);
    value = literal->spelled(spelling::omitted);
  }
  info.defaults.push_back(value);
}

HOPLITE_DECL result_alias op_table::alias_of(const op_info& info, const parameter& result) {
  const bool first = &result == info.results.data();
  if (first && !info.def.may_alias.empty()) return {result_alias::maybe, info.position_of(info.def.may_alias)};
  if (first && !info.def.aliases.empty()) return {result_alias::view, info.position_of(info.def.aliases)};
  for (std::size_t i = 0; i < info.parameters.size() && !result.alias_set.empty(); ++i) {
    if (info.parameters[i].alias_set != result.alias_set) continue;
    return {info.parameters[i].written ? result_alias::same : result_alias::view, i};
  }
  return {};
}

HOPLITE_DECL bool op_table::is_defined_by(const op_info& op, const op_info& view) {
  return op.def.scatter_of.empty() ? op.parameters.size() == view.parameters.size()
                                   : detail::matches_view(op.parameters, view.parameters);
}

HOPLITE_DECL void op_table::link_twins(op_info& info) const {
  const auto link = [&](std::string_view name, op_id& to, auto matches) {
    if (name.empty()) return;
    to = find(name);
    if (!to) fail(info.name, ": its twin ", name, " is not declared");
    if (!matches((*this)[to])) fail(info.name, ": the schema of its twin ", name, " doesn't match");
  };
  link(info.def.in_place, info.in_place, [&](const op_info& twin) {
    return detail::matches_in_place(info.parameters, info.results, twin.parameters, twin.results);
  });
  link(info.def.out, info.out,
       [&](const op_info& twin) { return detail::matches_out(info.parameters, info.results, twin.parameters); });
  link(info.def.joins, info.joined_view, [&](const op_info& view) {
    return view.parameters.size() >= 3 && view.aliases.size() == 1 && view.aliases[0].kind == result_alias::view;
  });
  for (const std::string_view name : {info.def.scatter_of, info.def.restrides}) {
    link(name, info.view, [&](const op_info& view) { return is_defined_by(info, view); });
  }
}

HOPLITE_DECL void op_table::link_back(const op_info& info) {
  const auto claim = [&](op_id& link) { link = link ? link : info.id; };
  if (info.in_place) claim(infos_[info.in_place.index].pure);
  if (info.out) claim(infos_[info.out.index].pure);
  if (!info.def.scatter_of.empty()) claim(infos_[info.view.index].scatter);
  if (info.role != role::none) claim(by_role_[static_cast<std::size_t>(info.role)]);
}

}  // namespace hoplite
