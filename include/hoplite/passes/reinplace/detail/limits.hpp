// Every budget of the pass. A search that spends its budget answers `maybe`, which costs a copy and never a result.
#pragma once

#include <cstddef>

namespace hoplite::detail::reinplacing {

struct search_limits {
  /// What each search for reads in a write's way adds to its body's `step_budget`.
  std::size_t steps_per_search = 1024;
  /// Changes of strides that are followed within one update.
  std::size_t layout_changes = 8;
  /// Reads of a value that are looked at before it is saved.
  std::size_t reads_looked_at = 1024;
  /// Operands of its own that a call gets out of its way in one go.
  std::size_t own_conflicts = 64;
  /// Pending reads of one allocation that are scanned as a list; more are indexed.
  std::size_t scanned_reads = 32;
  /// Buckets of the index that a new read is compared with, before it gets its own.
  std::size_t buckets_compared = 8;
  /// What each of a body's reads puts in that budget at the start.
  std::size_t steps_per_read = 64;
  /// Times that a call is considered again after it waited for a reader, on average over a body, and once more
  /// for each of its reads.
  std::size_t retries_per_candidate = 16;
  /// Waiting writes that are followed in search of a cycle, before the earliest waiter gives up.
  std::size_t cycle_walk = 256;
  /// Plans of one subgraph, each of which becomes a clone of it.
  std::size_t plans_per_body = 32;
  /// Nodes across which a call moves to its store, however large the operands that this keeps alive.
  std::size_t distance_moved = 32;
  /// Views and updates that are followed back from a part of a concatenation, or from a view that is to be saved.
  std::size_t views_followed = 32;
  /// Old views that one write saves.
  std::size_t saved_views = 64;
  /// Carries that hand their memory round in one ring.
  std::size_t exchanged_carries = 1024;
  /// Nodes that are planned again, over all bodies, in search of choices that copy less.
  std::size_t replanned_nodes = std::size_t{1} << 16U;
  /// Candidates near a kept copy for which that search tries another choice, alone and in pairs.
  std::size_t choices_changed = 12;
  /// Combinations of choices that are tried for the operands that a host requires in place.
  std::size_t tries_for_requirements = 128;
  /// The plan of a body with no more nodes than this is checked by brute force.
  std::size_t checked_nodes = 0;
};

/// What a `tensor_program` sets `replanned_nodes` to. A module has many, and each should take well under a millisecond.
inline constexpr std::size_t replanned_nodes_per_function = 512;

/// What a debug build sets `checked_nodes` to.
inline constexpr std::size_t small_body = 128;

#ifdef NDEBUG
constexpr search_limits default_limits{};
#else
constexpr search_limits default_limits{.checked_nodes = small_body};
#endif

/// The steps that the searches in one body share. One may take many if others took few, and yet all together take
/// linear time.
class step_budget {
 public:
  explicit step_budget(std::size_t steps) : left_(steps) {}

  void add(std::size_t steps) { left_ += steps; }
  bool take() {
    const bool has_one = left_ > 0;
    has_one ? --left_ : ++refusals_;
    return has_one;
  }
  std::size_t refusals() const { return refusals_; }

 private:
  std::size_t left_;
  std::size_t refusals_ = 0;
};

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
  bool exchanges_carries = true;  ///< it need not find a loop's result in the memory of its own carry
  bool outputs_may_share = false;
};

}  // namespace hoplite::detail::reinplacing
