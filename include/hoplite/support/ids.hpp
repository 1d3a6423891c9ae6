// Small integers that name nodes, bodies and operators, each a type of its own.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace hoplite {

template <class Tag>
struct id {
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  std::uint32_t index = none;

  constexpr id() = default;
  constexpr explicit id(std::size_t position) : index(static_cast<std::uint32_t>(position)) {}

  /// False for a default-constructed id, which names nothing.
  constexpr explicit operator bool() const { return index != none; }
  friend constexpr bool operator==(id, id) = default;
  friend constexpr auto operator<=>(id, id) = default;  // NOLINT(modernize-use-nullptr): its hidden `<=> 0`
};

/// A node, and the value that it computes. Unique across all the bodies of a graph.
using node_id = id<struct node_tag>;
/// The top graph, or one subgraph.
using body_id = id<struct body_tag>;
/// An operator in an `op_table`.
using op_id = id<struct op_tag>;

}  // namespace hoplite
