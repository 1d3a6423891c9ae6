// What `cost_of` in analysis/cost.hpp returns, and reports show.
#pragma once

#include <cstddef>
#include <cstdint>

#include <hoplite/shape/sym.hpp>

namespace hoplite {

/// A subgraph's copies count once for each node that calls it, however often it runs.
struct graph_cost {
  std::size_t nodes = 0;  ///< with inputs, and with each subgraph once
  /// Clones, pure scatters and indexed updates, the tensors that a functional wrapper copies, a `copy_` that fills
  /// a new tensor, and a `copy_` over a whole input or attribute.
  std::int64_t copies = 0;
  std::int64_t bytes_copied = 0;
  /// The most bytes alive at once besides the inputs, if each buffer is freed after its last use. A tensor with gaps
  /// counts its elements, not its span.
  std::int64_t peak_bytes = 0;
  /// False if some sizes are symbolic or unknown. The byte counts leave those tensors out.
  bool all_sizes_known = true;
  /// The same two counts with every tensor in them. Unknown if a size is, or if the expression grows too large.
  sym symbolic_bytes_copied = sym::unknown();
  sym symbolic_peak_bytes = sym::unknown();
};

}  // namespace hoplite
