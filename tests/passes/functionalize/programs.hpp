// Programs that write.
#pragma once

#include "passes/scenario.hpp"
#include "support/ops.hpp"

namespace functionalize_tests {

using hoplite::wrapper_form;
using hoplite_test::scenario;

/// `bump` on a view `v` of `x: f32[4,6]`, made by these lines.
inline std::string bump_view(const std::string& lines, const std::string& header = "") {
  return header + "\ndef f(x: \"f32[4, 6][6, 1]cpu\")\n" + lines + "\nb = t.bump.default(v)\nreturn ()";
}

}  // namespace functionalize_tests
