#include <hoplite/passes/reinplace.hpp>

#include "stages.hpp"

namespace opt {

pass_notes run_reinplace(hoplite::module& source, hoplite::reinplace_params params) {
  params.inputs = source.inputs;
  pass_notes notes;
  notes.kept_copies = hoplite::reinplace(source.graph, source.ops, params).kept_copies;
  return notes;
}

std::string reinplace_analysis(const hoplite::module& source, hoplite::reinplace_params params) {
  params.inputs = source.inputs;
  return hoplite::print_reinplace_analysis(source.graph, source.ops, params);
}

}  // namespace opt
