// What passes say about the graph that they leave.
#pragma once

#include <hoplite/passes/functionalize/types.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <string>
#include <vector>

namespace hoplite {

/// `run_cached` stores it with the graph, and a hit restores it in the caller's ids and names.
struct pass_notes {
  functionalize_result functionalized{};
  reinplace_result reinplaced{};
  /// Any other text.
  std::vector<std::string> warnings{};
};

}  // namespace hoplite
