#include <hoplite/passes/functionalize.hpp>

#include "stages.hpp"

namespace opt {

pass_notes run_functionalize(hoplite::module& source, hoplite::wrapper_form form) {
  pass_notes notes;
  notes.kept_writes =
      hoplite::functionalize(source.graph, source.ops, {.form = form, .inputs = source.inputs}).kept_writes;
  return notes;
}

}  // namespace opt
