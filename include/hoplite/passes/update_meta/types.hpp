// What `update_meta` and `meta_updater` take and return.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

/// For a `meta_updater`.
struct update_params {
  /// For `shares_storage`.
  input_facts inputs{};
};

/// A node whose annotation is missing, or may be out of date, and cannot be inferred. It is left as it was.
struct stale_node {
  node_id node;
  std::string reason;  ///< names the node and its operator
};

/// Counts include the nodes of subgraphs, once for each body however many call it.
struct update_result {
  std::size_t recomputed = 0;
  std::size_t changed = 0;
  std::size_t cloned_bodies = 0;
  std::vector<stale_node> stale{};
  /// One for each operator that takes subgraphs and has no layout for them.
  std::vector<std::string> warnings{};
};

}  // namespace hoplite
