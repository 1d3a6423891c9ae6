// Finds calls that split tensors of one type in the same way, so that their long list of results is worked out once.
#pragma once

#include <algorithm>
#include <unordered_map>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ops/op_table.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite::detail::text {

class repeated_calls {
 public:
  explicit repeated_calls(const graph& g) : graph_(g) {}

  /// An earlier call like this one, which then has the same results' types; else the node itself.
  node_id first_like(node_id call, const op_info& op) {
    const argument_span given = graph_.arguments(call);
    const bool splits = op.results.size() == 1 && op.results[0].list && op.aliases[0].kind == result_alias::view &&
                        op.aliases[0].parameter == 0;
    if (!splits || !graph_.type(call).is_unknown() || !given[0].is_value()) return call;
    const value_type& whole = graph_.type(given[0].node());
    if (!whole.is_tensor()) return call;
    small_vector<node_id, 2>& known = by_type_[hash_value(whole)];
    for (const node_id other : known) {
      const argument_span its = graph_.arguments(other);
      if (graph_.op(other) == op.id && graph_.type(its[0].node()) == whole &&
          std::equal(given.begin() + 1, given.end(), its.begin() + 1, its.end()))
        return other;
    }
    if (known.size() == most_per_type) known.erase(known.begin());
    known.push_back(call);
    return call;
  }

 private:
  static constexpr std::size_t most_per_type = 8;

  const graph& graph_;
  std::unordered_map<std::size_t, small_vector<node_id, 2>> by_type_;  ///< by the hash of what is split
};

}  // namespace hoplite::detail::text
