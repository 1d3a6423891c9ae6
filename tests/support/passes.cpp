#include "support/passes.hpp"

#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>

#include "support/list_ir.hpp"

namespace hoplite_test {
namespace {

template <class Pass>
auto run(hoplite::module& m, graph_type on, Pass pass) {
  return on == graph_type::flat ? run_on<hoplite::graph>(m.graph, m.ops, pass) : run_on<list_ir>(m.graph, m.ops, pass);
}

}  // namespace

hoplite::functionalize_result functionalize(hoplite::module& m, hoplite::functionalize_params params, graph_type on) {
  params.inputs = m.inputs;
  return run(m, on, [&](auto& g) { return hoplite::functionalize(g, m.ops, params); });
}

hoplite::reinplace_result reinplace(hoplite::module& m, hoplite::reinplace_params params, graph_type on) {
  params.inputs = m.inputs;
  return run(m, on, [&](auto& g) { return hoplite::reinplace(g, m.ops, params); });
}

std::vector<hoplite::reinplace_decision> decide_reinplace(const hoplite::module& m, hoplite::reinplace_params params) {
  params.inputs = m.inputs;
  return hoplite::decide_reinplace(m.graph, m.ops, params);
}

void update_meta(hoplite::module& m) { hoplite::update_meta(m.graph, m.ops); }

}  // namespace hoplite_test
