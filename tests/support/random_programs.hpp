// Seeded, well-typed programs that are hard on functionalization and re-inplacing.
#pragma once

#include <cstdint>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/input_facts.hpp>

namespace hoplite_test {

enum class program_style : std::uint8_t {
  mutating,  ///< writes in place, through views
  pure,      ///< makes new versions of buffers, goes on reading the old ones, and copies some back
  mixed
};

struct program {
  hoplite::graph graph;
  hoplite::input_facts inputs;
};

/// `ops()` and the custom operators that the programs call.
const hoplite::op_table& program_ops();

/// With one compiler, one seed gives one program.
program random_program(std::uint64_t seed, program_style style);

/// Several times as long, and with nothing dead in its top graph, so that rewrites get in each other's way.
program crowded_program(std::uint64_t seed, program_style style);

}  // namespace hoplite_test
