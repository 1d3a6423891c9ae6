// Pure programs, abridged further.
#pragma once

#include <cstdlib>

#include "passes/scenario.hpp"
#include "support/ops.hpp"

namespace reinplace_tests {

using hoplite::copy_cause;
using hoplite::reinplace_params;
using hoplite::reinplace_result;
using hoplite::wrapper_form;
using hoplite_test::replaced;
using hoplite_test::scenario;

inline const reinplace_params as_written{.regions = false, .reorder = false};

/// `put(a)` is an index_put into `a`; `bump(t)` is a v2 call on all of `t`, and `sin(o)` one that writes sin(x) to `o`.
inline std::string program(std::string lines) {
  lines = replaced(lines, "put(a)", "aten.index_put.default(a, [i], z)");
  lines = replaced(lines, "put(x)", "aten.index_put.default(x, [i], z)");
  lines = replaced(lines, "bump(x)",
                   "v2(t.bump.default, _x_base_index = 0, _x_size = (4,), _x_stride = (1,), _x_storage_offset = 0, "
                   "_all_bases = [x])");
  return "def f(x: \"f32[4][1]cpu\", y: \"f32[4][1]cpu\", i: \"i64[2][1]cpu\", z: \"f32[][]cpu\")\n" +
         replaced(lines, "; ", "\n");
}

/// From the environment, as for the property tests.
inline std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* given = std::getenv(name);
  return given == nullptr ? fallback : std::stoull(given);
}

inline std::size_t missed(const reinplace_result& result) {
  std::size_t total = 0;
  for (const hoplite::lowered_call& call : result.calls) total += call.missed;
  return total;
}

}  // namespace reinplace_tests
