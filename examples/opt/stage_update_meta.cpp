#include <hoplite/passes/update_meta.hpp>

#include "stages.hpp"

namespace opt {

pass_notes run_update_meta(hoplite::module& source) {
  const hoplite::update_result result = hoplite::update_meta(source.graph, source.ops);
  pass_notes notes;
  notes.warnings = result.warnings;
  for (const hoplite::stale_node& stale : result.stale) notes.warnings.push_back(stale.reason);
  return notes;
}

}  // namespace opt
