// The operators that a graph may call. Passes take this one plain table, whatever dialects filled it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hoplite/ops/check.hpp>
#include <hoplite/ops/detail/default_value.hpp>
#include <hoplite/ops/op_info.hpp>
#include <hoplite/support/error.hpp>

namespace hoplite {

namespace detail {

/// The table's operators that differ from `name` at most in their overload, between `before` and `after`. Empty if
/// none.
template <class Table>
std::string list_overloads(const Table& ops, std::string_view name, std::string_view before,
                           std::string_view after = {}) {
  const auto stem = [](std::string_view whole) { return whole.substr(0, whole.find('.')); };
  std::string listed;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const std::string_view other = ops[op_id{i}].name;
    if (stem(other) == stem(name)) listed.append(listed.empty() ? before : ", ").append(other);
  }
  return listed.append(listed.empty() ? "" : after);
}

}  // namespace detail

/// Owns its strings. Ids never change, and a copy keeps them. Adding to the table invalidates references into it.
class op_table {
 public:
  op_table() = default;

  /// From groups, or other arrays of `op_def`.
  template <std::convertible_to<std::span<const op_def>>... Groups>
  explicit op_table(const Groups&... groups) {
    std::vector<op_def> defs;
    (defs.insert(defs.end(), std::begin(groups), std::end(groups)), ...);
    add(defs);
  }

  /// Checks and adds the declarations, or fails and adds none. Their twins are among them, or in the table already.
  template <class Defs>
  requires std::convertible_to<decltype(*std::begin(std::declval<const Defs&>())), op_def>
  void add(const Defs& defs) {
    const std::size_t first = infos_.size();
    if (const std::size_t needed = first + std::size(defs); needed > infos_.capacity()) {
      infos_.reserve(std::max(needed, 2 * first));
      by_name_.reserve(infos_.capacity());
    }
    rollback unless_done{this, first};
    for (const auto& def : defs) {
      op_info info = resolve(def, op_id{infos_.size()});
      if (by_name_.contains(info.name)) fail(info.name, ": declared twice");
      infos_.push_back(std::move(info));
      by_name_.emplace(infos_.back().name, infos_.back().id);
    }
    for (std::size_t i = first; i < infos_.size(); ++i) link_twins(infos_[i]);
    unless_done.keep = infos_.size();
    for (std::size_t i = first; i < infos_.size(); ++i) link_back(infos_[i]);
  }

  op_id add(const op_def& def) {
    add(std::array{def});
    return infos_.back().id;
  }

  /// Lets a later `add` declare these namespaces' operators again, under new ids that `find` then gives. A table that
  /// grows can so keep working for programs that had declared its new operators themselves.
  void allow_redeclaring(std::string_view namespaces) {
    for (const op_info& info : infos_) {
      if (detail::lists_name(namespaces, info.name.substr(0, info.name.find(':'))))
        fallbacks_.insert(by_name_.extract(info.name));
    }
  }

  /// Adds the operator, or replaces the one of that name under its old id. It is then no other's in-place, `out` or
  /// pure twin. Operators that scatter to it or restride to it are defined by it: they stay so, and must still match.
  op_id redefine(const op_def& def) {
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
      for (op_id* link : {&other.in_place, &other.out, &other.pure, &other.scatter}) {
        if (*link == old) *link = {};
      }
    }
    std::replace(by_role_.begin(), by_role_.end(), old, op_id{});
    link_back(infos_[old.index] = std::move(info));
    return old;
  }

  /// What the operators make where a call names no dtype or device. Shape rules follow them, and cache keys hold them.
  const tensor_defaults& defaults() const { return defaults_; }
  void set_defaults(tensor_defaults chosen) {
    if (std::count(detail::default_dtypes.begin(), detail::default_dtypes.end(), chosen.floating()) == 0)
      fail("the default dtype must be f32, f64, f16 or bf16, not ", chosen.floating());
    if (chosen.device) chosen.device = detail::as_on_tensors(*chosen.device);
    defaults_ = chosen;
    for (op_info& info : infos_) info.table_defaults = chosen;
  }

  std::size_t size() const { return infos_.size(); }
  const op_info& operator[](op_id id) const { return infos_[id.index]; }

  /// By a name such as `aten::add.Tensor` or `aten::mm`. An id that tests false if there is none.
  op_id find(std::string_view name) const {
    if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
    const auto found = fallbacks_.find(name);
    return found == fallbacks_.end() ? op_id{} : found->second;
  }
  op_id find(role wanted) const { return by_role_[static_cast<std::size_t>(wanted)]; }

  /// As `find`, but a missing operator is an error.
  op_id at(std::string_view name) const {
    if (!find(name)) fail("the operator table has no ", name, detail::list_overloads(*this, name, ", only "));
    return find(name);
  }

 private:
  /// Drops the operators past the first `keep` when it goes out of scope.
  struct rollback {
    op_table* table;
    std::size_t keep;
    ~rollback() {
      for (; table->infos_.size() > keep; table->infos_.pop_back()) table->by_name_.erase(table->infos_.back().name);
    }
  };

  op_def owned(op_def def) {
    const auto own = [&](std::string_view& text) { text = text.empty() ? std::string_view{} : strings_.copy(text); };
    for (std::string_view* text :
         {&def.schema, &def.cacheable_with, &def.unkeyed, &def.overwrites, &def.also_writes, &def.also_writes_if,
          &def.shape_only, &def.aliases, &def.may_alias, &def.in_place, &def.out, &def.scatter_of, &def.restrides,
          &def.wrapped_names, &def.lists_writes_in, &def.waits_for}) {
      own(*text);
    }
    for (subgraph_def& layout : def.subgraphs) {
      own(layout.argument);
      for (slot& each : layout.inputs) own(each.argument);
      for (slot& each : layout.results) own(each.argument);
    }
    return def;
  }

  op_info resolve(const op_def& declared, op_id id) {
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

  void resolve_parameter(op_info& info, std::size_t i) {
    parameter& one = info.parameters[i];
    one.written = detail::is_written(info.def, one);
    if (one.written) info.written.add(i);
    if (detail::lists_name(info.def.overwrites, one.name) || (info.def.out_tagged && one.written)) {
      info.overwritten.add(i);
    }
    if (detail::lists_name(info.def.shape_only, one.name)) info.shape_only.add(i);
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

  static result_alias alias_of(const op_info& info, const parameter& result) {
    const bool first = &result == info.results.data();
    if (first && !info.def.may_alias.empty()) return {result_alias::maybe, info.position_of(info.def.may_alias)};
    if (first && !info.def.aliases.empty()) return {result_alias::view, info.position_of(info.def.aliases)};
    for (std::size_t i = 0; i < info.parameters.size() && !result.alias_set.empty(); ++i) {
      if (info.parameters[i].alias_set != result.alias_set) continue;
      return {info.parameters[i].written ? result_alias::same : result_alias::view, i};
    }
    return {};
  }

  /// Whether an operator that scatters or restrides has the parameters that go with the view's.
  static bool is_defined_by(const op_info& op, const op_info& view) {
    return op.def.scatter_of.empty() ? op.parameters.size() == view.parameters.size()
                                     : detail::matches_view(op.parameters, view.parameters);
  }

  void link_twins(op_info& info) const {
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
    for (const std::string_view name : {info.def.scatter_of, info.def.restrides}) {
      link(name, info.view, [&](const op_info& view) { return is_defined_by(info, view); });
    }
  }

  /// Where several operators name one twin, the first is that twin's way back.
  void link_back(const op_info& info) {
    const auto claim = [&](op_id& link) { link = link ? link : info.id; };
    if (info.in_place) claim(infos_[info.in_place.index].pure);
    if (info.out) claim(infos_[info.out.index].pure);
    if (!info.def.scatter_of.empty()) claim(infos_[info.view.index].scatter);
    if (info.role != role::none) claim(by_role_[static_cast<std::size_t>(info.role)]);
  }

  arena strings_;
  std::vector<op_info> infos_;
  std::unordered_map<std::string_view, op_id> by_name_;
  std::unordered_map<std::string_view, op_id> fallbacks_;  ///< those that may be declared again
  std::array<op_id, detail::role_count> by_role_{};
  tensor_defaults defaults_;
};

}  // namespace hoplite
