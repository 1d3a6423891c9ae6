// The operator table, as Python reads and extends it.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string_view>
#include <vector>

#include <hoplite/dialects/shipped.hpp>

#include "arguments.hpp"

namespace fx {

/// A copy, since a table that grows moves its entries.
struct declaration {
  hoplite::op_info info;
  nb::list defaults;
  bool is_scatter = false;
};

/// A twin's proof is about PyTorch's eager kernel. One that a compiler generates from the twin's meaning is right at
/// any layout.
inline hoplite::op_table with_generated_twins(const hoplite::op_table& ops) {
  std::vector<hoplite::op_def> defs;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const hoplite::op_info& op = ops[hoplite::op_id{i}];
    defs.push_back(op.def);
    if (op.pure && (ops[op.pure].def.elementwise || ops[op.pure].def.copies_base)) defs.back().proven = {};
  }
  return hoplite::op_table(defs);
}

inline std::optional<declaration> find_declaration(const hoplite::op_table& ops, std::string_view name) {
  const hoplite::op_id id = ops.find(name);
  if (!id) return std::nullopt;
  const hoplite::op_info& op = ops[id];
  return declaration{op, converter(ops).write_items(op.defaults), !op.def.scatter_of.empty()};
}

inline void bind_operators(nb::module_& module) {
  using namespace hoplite;
  using namespace nb::literals;

  nb::enum_<effect>(module, "Effect")
      .value("none", effect::none)
      .value("ordered", effect::ordered)
      .value("random", effect::random);

  nb::class_<parameter>(module, "Parameter")
      .def_ro("name", &parameter::name)
      .def_ro("written", &parameter::written)
      .def_ro("is_list", &parameter::list)
      .def_ro("keyword_only", &parameter::keyword_only)
      .def_ro("rest", &parameter::rest)
      .def_ro("other_keywords", &parameter::other_keywords)
      .def_prop_ro("has_default", [](const parameter& one) { return !one.default_text.empty(); });

  const auto may_alias = [](const declaration& op) {
    return std::ranges::any_of(op.info.aliases, [](result_alias each) { return each.kind != result_alias::fresh; });
  };
  const auto stacks_results = [](const declaration& op) {
    const auto is_stacked = [](const slot& each) {
      return each.kind == stacked.kind || each.kind == stacked_carry("").kind;
    };
    return std::ranges::any_of(op.info.def.subgraphs,
                               [&](const subgraph_def& each) { return std::ranges::any_of(each.results, is_stacked); });
  };
  nb::class_<declaration>(module, "Operator")
      .def_ro("defaults", &declaration::defaults)
      .def_ro("is_scatter", &declaration::is_scatter)
      .def_prop_ro("may_alias", may_alias)
      .def_prop_ro("name", [](const declaration& op) { return op.info.name; })
      .def_prop_ro("parameters", [](const declaration& op) { return op.info.parameters; })
      .def_prop_ro("takes_code", [](const declaration& op) { return op.info.takes_code; })
      .def_prop_ro("elementwise", [](const declaration& op) { return op.info.def.elementwise; })
      .def_prop_ro("stacks_results", stacks_results)
      .def_prop_ro("wrapped_names", [](const declaration& op) { return op.info.def.wrapped_names; });

  const auto declare = [](op_table& ops, std::string_view schema, effect effects, bool out_tagged,
                          std::string_view shape_only) {
    ops.redefine({.schema = schema, .shape_only = shape_only, .out_tagged = out_tagged, .effects = effects});
  };
  nb::class_<op_table>(module, "OperatorTable")
      .def_static("eager", [] { return op_table(shipped_ops()); })
      .def_static("generated", [] { return with_generated_twins(shipped_ops()); })
      .def("find", find_declaration)
      .def("declare", declare, "schema"_a, "effect"_a = effect::none, "out_tagged"_a = false, "shape_only"_a = "");
}

}  // namespace fx
