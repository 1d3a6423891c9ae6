#include <hoplite/passes/verify.hpp>

#include "stages.hpp"

namespace opt {

hoplite::verify_result run_verify(const hoplite::graph& before, const hoplite::module& after) {
  return hoplite::verify(before, after.graph, after.ops, {.inputs = after.inputs});
}

}  // namespace opt
