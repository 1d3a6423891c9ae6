// An order between two nodes that their operands don't show.
#pragma once

#include <hoplite/support/ids.hpp>

namespace hoplite {

/// `before` must run before `after`, though no value links them.
struct ordering_edge {
  node_id before;
  node_id after;
};

}  // namespace hoplite
