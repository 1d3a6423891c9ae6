// What `partition` takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/input_facts.hpp>

namespace hoplite {

struct partition_params {
  /// The joint graph's first outputs are the forward graph's; the others are gradients.
  std::size_t forward_outputs = 0;
  /// The positions of the inputs that only the backward graph gets.
  std::vector<std::size_t> tangents{};
  /// The positions of inputs that stay in memory anyway, such as parameters. Saving them counts as free.
  std::vector<std::size_t> resident{};
  /// What a symbol counts as when sizes are weighed, if its range allows.
  std::int64_t symbol_hint = 4096;
  input_facts inputs{};
};

struct partition_result {
  /// Takes the inputs that are no tangents. Returns the forward outputs, and then the saved values.
  graph forward{};
  /// Takes the saved values, and then the tangents. Returns the gradients.
  graph backward{};
  std::size_t saved_values = 0;
  /// Of all saved tensors, resident ones included.
  sym saved_bytes{};
  /// The joint graph's calls that both halves make.
  std::vector<node_id> rerun{};
};

}  // namespace hoplite
