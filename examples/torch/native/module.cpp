// hoplite_torch._native: the passes, on `torch.fx.Graph`. _native.pyi lists what Python sees.
#include <nanobind/stl/map.h>

#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "fx_traits.hpp"
#include "operators.hpp"
#include "types.hpp"

namespace fx {
namespace {

using hoplite::input_facts;
using hoplite::op_table;

nb::list functionalize(const nb::object& root, const nb::object& calls, const op_table& ops,
                       const input_facts& inputs) {
  graph g{root, calls, converter(ops)};
  nb::list kept;
  for (const hoplite::kept_write& write : hoplite::functionalize(g, ops, {.inputs = inputs}).kept_writes) {
    kept.append(nb::make_tuple(g.values.nodes[write.node], write.reason));
  }
  return kept;
}

nb::list reinplace(const nb::object& root, const nb::object& calls, const op_table& ops, const input_facts& inputs,
                   const nb::callable& policy, bool lower_peak) {
  graph g{root, calls, converter(ops)};
  const auto agrees = [&](const hoplite::reinplace_candidate& each) {
    return each.base && nb::cast<bool>(policy(g.values.nodes[each.node], g.values.nodes[each.base]));
  };
  const hoplite::reinplace_params params{.inputs = inputs, .policy = agrees, .lower_peak = lower_peak};
  nb::list kept;
  for (const hoplite::kept_copy& copy : hoplite::reinplace(g, ops, params).kept_copies) {
    const nb::handle reader = copy.read ? g.values.nodes[copy.read] : nb::handle(Py_None);
    kept.append(nb::make_tuple(g.values.nodes[copy.node], to_string(copy.cause), reader, copy.reason, copy.remedy));
  }
  return kept;
}

std::string cache_key(const nb::object& root, const nb::object& calls, const op_table& ops, const input_facts& inputs,
                      const std::map<std::string, std::string>& parts) {
  const graph g{root, calls, converter(ops)};
  const auto result = hoplite::cache_key(g, ops, {.inputs = inputs, .parts = {parts.begin(), parts.end()}});
  if (!result.key) hoplite::fail("the graph has no key: ", result.bypassed->reason);
  return to_string(*result.key);
}

void bind_arguments(nb::module_& module) {
  nb::enum_<argument_kind>(module, "Kind")
      .value("dtype", argument_kind::dtype)
      .value("device", argument_kind::device)
      .value("op", argument_kind::op)
      .value("named", argument_kind::named);
  nb::class_<constant>(module, "Constant")
      .def(nb::init<argument_kind, std::string>())
      .def_ro("kind", &constant::kind)
      .def_ro("text", &constant::text);
  nb::enum_<hoplite::view_form>(module, "ViewForm")
      .value("base", hoplite::view_form::base)
      .value("alias", hoplite::view_form::alias)
      .value("slice", hoplite::view_form::slice)
      .value("as_strided", hoplite::view_form::as_strided)
      .value("fresh", hoplite::view_form::fresh);
  nb::class_<view_of_base>(module, "BaseView")
      .def(nb::init<hoplite::view_form, std::size_t, nb::list>())
      .def_ro("form", &view_of_base::form)
      .def_ro("base", &view_of_base::base)
      .def_ro("fields", &view_of_base::fields);
  nb::class_<input_facts>(module, "InputFacts")
      .def(nb::init<std::vector<std::vector<std::size_t>>, std::vector<std::size_t>>());
}

}  // namespace
}  // namespace fx

NB_MODULE(_native, module) {
  // Tables and types live in the package's caches until Python exits.
  nanobind::set_leak_warnings(false);
  const nanobind::exception<hoplite::error> error(
      module, "Error", nanobind::module_::import_("hoplite_torch.errors").attr("HopliteError"));
  fx::bind_arguments(module);
  fx::bind_operators(module);
  fx::bind_types(module);
  module.def("functionalize", fx::functionalize);
  module.def("reinplace", fx::reinplace);
  module.def("cache_key", fx::cache_key);
}
