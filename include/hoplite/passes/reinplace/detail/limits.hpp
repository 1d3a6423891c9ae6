// Every budget of the pass. A search that spends its budget answers `maybe`, which costs a copy and never a result.
#pragma once

#include <cstddef>

namespace hoplite::detail::reinplacing {

struct search_limits {
  /// Views and updates that are followed back from a value.
  std::size_t ancestry = 32;
  /// Changes of strides that are followed within one update.
  std::size_t layout_changes = 8;
  /// Reads that one question passes over.
  std::size_t reads_looked_at = 1024;
  /// Operands of its own that a call gets out of its way in one go.
  std::size_t own_conflicts = 64;
  /// Pending reads of one allocation that are scanned as a list; more are indexed.
  std::size_t scanned_reads = 32;
  /// Buckets of the index that a new read is compared with, before it gets its own.
  std::size_t buckets_compared = 8;
  /// Exact tests of overlap in one search of the index; after that, whatever lies near the write meets it.
  std::size_t overlap_tests = 512;
  /// Times that a call is considered again after it waited for a reader, on average over a body.
  std::size_t retries_per_candidate = 16;
  /// Waits that are followed in search of a cycle, before the earliest waiter gives up.
  std::size_t cycle_walk = 256;
  /// Plans of one subgraph, each of which becomes a clone of it.
  std::size_t plans_per_body = 32;
  /// Nodes across which a call moves to its store, however large the operands that this keeps alive.
  std::size_t distance_moved = 32;
  /// The plan of a body with no more nodes than this is checked by brute force.
  std::size_t checked_nodes = 0;
};

/// What a debug build sets `checked_nodes` to.
inline constexpr std::size_t small_body = 128;

#ifdef NDEBUG
constexpr search_limits default_limits{};
#else
constexpr search_limits default_limits{.checked_nodes = small_body};
#endif

class wish_list;

/// What a plan may ask of its host, and how far it may search.
struct plan_request {
  bool adds_nodes = false;
  bool moves_nodes = false;
  bool clones_subgraphs = false;
  search_limits limits{};
  // For a host that rewrites by itself:
  bool copies_operands = false;
  bool runs_dead_nodes = false;
  const wish_list* wishes = nullptr;
};

}  // namespace hoplite::detail::reinplacing
