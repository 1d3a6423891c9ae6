// How a higher-order operator hands its arguments to a subgraph, and what becomes of the subgraph's results.
#pragma once

#include <cstdint>
#include <string_view>

#include <hoplite/support/fixed_list.hpp>

namespace hoplite {

enum class runs : std::uint8_t {
  once,
  one_of,       ///< exactly one of the subgraphs so marked runs
  repeatedly,   ///< any number of times, zero included
  per_element,  ///< once for each row of its slices, or at points that the operator chooses
  in_parallel   ///< any number of times, perhaps at once: each run replaces parts of the carries that no other touches
};

namespace detail {
/// The order matters: inputs that view an operand, then inputs that are made up, then results. Keys hold the numbers.
enum class slot_kind : std::uint8_t {
  capture,
  carry,
  slice,
  accumulated,
  shard,
  scalar_like,
  index,
  predicate,
  forwarded,
  stacked,
  stacked_carry,
  internal
};
}  // namespace detail

/// A run of a subgraph's inputs or results. One that names a list stands for each item of it.
/// Make one with the functions and constants below.
struct slot {
  detail::slot_kind kind = detail::slot_kind::capture;
  std::string_view argument{};
  std::uint8_t count = 1;
};

/// Input: the argument as it is, the same on every run.
constexpr slot capture(std::string_view argument) { return {detail::slot_kind::capture, argument}; }
/// Input: the argument at first, then the last run's result. Result: the next such input, and in the end the
/// operator's.
constexpr slot carry(std::string_view argument) { return {detail::slot_kind::carry, argument}; }
/// Input: one row of the argument, that is, a view without dimension 0.
constexpr slot slice(std::string_view argument) { return {detail::slot_kind::slice, argument}; }
/// Input: a row of the argument, or an earlier run's result, in any grouping.
constexpr slot accumulated(std::string_view argument) { return {detail::slot_kind::accumulated, argument}; }
/// Input: some part of the argument, whose type only the subgraph's own annotation gives.
constexpr slot shard(std::string_view argument) { return {detail::slot_kind::shard, argument}; }
/// Input: one rank-0 tensor that the operator makes up, with the argument's dtype.
constexpr slot synthesized(std::string_view like) { return {detail::slot_kind::scalar_like, like}; }
/// Inputs: `count` rank-0 integer tensors that the operator makes up.
constexpr slot synthesized_indices(std::uint8_t count) { return {detail::slot_kind::index, {}, count}; }
/// Result: the next carry, as `carry`; the operator returns its values from all runs, stacked.
constexpr slot stacked_carry(std::string_view argument) { return {detail::slot_kind::stacked_carry, argument}; }

/// Result: one boolean that says whether to go on.
inline constexpr slot predicate{detail::slot_kind::predicate};
/// All remaining results: the operator returns them as they are.
inline constexpr slot forwarded{detail::slot_kind::forwarded};
/// All remaining results: the operator returns fresh tensors that stack them over the runs.
inline constexpr slot stacked{detail::slot_kind::stacked};
/// All remaining results: the operator consumes them, and its own shape rule says what it returns.
inline constexpr slot internal{detail::slot_kind::internal};

struct subgraph_def {
  /// A `Graph` parameter; a `Graph[]`, each of whose items has this layout; or another list that ends in the subgraph.
  std::string_view argument{};
  hoplite::runs runs = runs::once;
  fixed_list<slot, 6> inputs{};
  fixed_list<slot, 3> results{};
};

}  // namespace hoplite
