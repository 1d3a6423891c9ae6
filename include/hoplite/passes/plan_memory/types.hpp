// What `plan_memory` and `lay_out` take and return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/ir/ordering_edge.hpp>
#include <hoplite/shape/guards.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

struct memory_params {
  input_facts inputs{};
  /// Of every offset and size.
  std::int64_t alignment = 64;
  /// Whether the graph's inputs, and the buffers that it may return, lie in the arena too.
  bool with_inputs = false;
  bool with_outputs = false;
  /// A buffer starts at its value's lowest element, or with this at the start of its storage, as an input's always
  /// does.
  bool with_storage_offsets = false;
  /// Whether nodes may run in another order, if that lowers the peak.
  bool reorder = false;
  /// Reordering keeps these, besides what operands, writes, effects and waits require.
  std::vector<ordering_edge> edges{};
  /// Sizes at which the plan should be tight. Samples of the symbols' ranges are added to them.
  std::vector<shape_env> hints{};
  /// Steps of search, as in `pack_params`, for each packing and for reordering.
  std::int64_t budget = 200'000'000;
};

/// In the arena, or why not.
enum class buffer_placement : std::uint8_t {
  arena,
  output,          ///< the graph may return it
  data_dependent,  ///< its size has a symbol that no input has
  unknown_size,    ///< no type gives the size of its storage
  kept             ///< an opaque call, a call that is never waited for, or a loop may use it at any later time
};

constexpr std::string_view to_string(buffer_placement where) {
  constexpr std::string_view names[] = {"arena", "output", "data_dependent", "unknown_size", "kept"};
  return names[static_cast<std::size_t>(where)];
}

/// A body as one chain of calls reaches it. A body with two callers has two frames, each with buffers of its own.
struct memory_frame {
  body_id body{};
  std::size_t caller = 0;    ///< a frame; the first, which is the top graph's, has none
  node_id call{};            ///< in the caller's body
  std::size_t subgraph = 0;  ///< which of the layouts that the call's operator declares, or of a list's items
};

/// The new memory that one value may need.
struct planned_buffer {
  node_id value{};  ///< a call, an item of one, or an input
  std::size_t frame = 0;
  buffer_placement placement = buffer_placement::arena;
  hoplite::device device{};
  sym bytes{};
  /// More than 1 if a loop makes it again while an earlier one is still carried. The slots then lie side by side:
  /// take any in which no carry of a running loop lies.
  std::int64_t slots = 1;
  /// Its addresses are reserved from `start` up to `end`. Each node of each frame is a step.
  std::int64_t start = 0;
  std::int64_t end = 0;
};

namespace detail::planning {

/// Pairs of a block and one that it lies above, in an order in which each block's own pairs precede those on top of it.
using stacking = std::vector<std::pair<std::size_t, std::size_t>>;

struct arena_plan {
  hoplite::device device{};
  /// The buffers of one block have one address, lifetime and count of slots.
  std::vector<std::vector<std::size_t>> blocks{};
  /// Each is right at all sizes, and was the lowest at some hint.
  std::vector<stacking> stackings{};
};

}  // namespace detail::planning

struct memory_plan {
  std::vector<planned_buffer> buffers{};
  std::vector<memory_frame> frames{};
  /// All nodes, body by body, in the order for which the plan holds.
  std::vector<node_id> order{};
  /// The first hint, with a value for each symbol of the arenas.
  shape_env hint{};
  std::int64_t alignment = 1;
  std::vector<detail::planning::arena_plan> parts{};
};

struct arena_size {
  hoplite::device device{};
  std::int64_t bytes = 0;
  /// The peak of the aligned bytes that are reserved at once, below which no arena for these lifetimes lies.
  std::int64_t bound = 0;
};

struct memory_layout {
  std::vector<arena_size> arenas{};
  /// By buffer: where its first slot lies in its device's arena, and the size of a slot. Both are -1 outside the arena.
  std::vector<std::int64_t> offsets{};
  std::vector<std::int64_t> sizes{};
};

}  // namespace hoplite
