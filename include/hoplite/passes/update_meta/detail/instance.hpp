// A body typed for one set of inputs, kept beside the graph until the whole update is known to succeed.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <hoplite/passes/update_meta/detail/sources.hpp>
#include <hoplite/passes/update_meta/types.hpp>

namespace hoplite::detail::updating {

/// What a caller gives a subgraph.
struct signature {
  std::vector<value_type> inputs{};
  /// The subgraph runs under an operator that picks its own floating dtypes, as autocast does.
  bool recast = false;

  friend bool operator==(const signature&, const signature&) = default;
};

struct subgraph_call {
  body_id body;
  const subgraph_def* layout = nullptr;  ///< null if the operator declares none
  signature given;
};

struct instance {
  body_id body;
  signature given;
  /// Only the nodes that differ from their annotations.
  std::unordered_map<std::uint32_t, typed> changed{};
  /// Only the calls that were visited.
  std::map<node_id, std::vector<subgraph_call>> calls{};
  typed outputs{};
  std::size_t recomputed = 0;
  std::vector<stale_node> stale{};

  const value_type& type(node_id node, const value_type& annotation) const {
    const auto found = changed.find(node.index);
    return found == changed.end() ? annotation : found->second.type;
  }
};

inline std::size_t hash_of(body_id body, const signature& given) {
  std::size_t hash = body.index;
  for (const value_type& input : given.inputs) hash = algebra::mix(hash, hash_value(input));
  return hash;
}

/// Whether one body can serve both: they differ in offsets at most.
inline bool compatible(std::span<const value_type> a, std::span<const value_type> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const value_type& x, const value_type& y) { return x.is_tensor() ? same_form(x, y) : x == y; });
}

}  // namespace hoplite::detail::updating
