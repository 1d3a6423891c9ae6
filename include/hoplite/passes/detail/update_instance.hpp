// A body typed for one set of inputs, kept beside the graph until the whole update is known to succeed.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <hoplite/passes/detail/update_sources.hpp>
#include <hoplite/passes/update_meta_types.hpp>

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

/// An operator with no rule keeps its annotation while its arguments are alike in this sense.
template <class OldType, class NewType>
bool alike(argument_span old, argument_span now, OldType&& old_type, NewType&& new_type, bool offsets_too) {
  return std::equal(old.begin(), old.end(), now.begin(), now.end(), [&](const argument& a, const argument& b) {
    if (a.has_items() && b.has_items()) return alike(a.items(), b.items(), old_type, new_type, offsets_too);
    if (!a.is_value() || !b.is_value()) return a == b;
    const value_type& was = old_type(a.node());
    const value_type& is = new_type(b.node());
    if (was.is_unknown() || was == is) return true;
    return was.is_tensor() && same_form(was, is) && (!offsets_too || was.tensor().offset == is.tensor().offset);
  });
}

/// A region that takes a dtype runs its operators in it, or not, by a policy that rules don't know.
inline bool recasts(const op_info& op) {
  return std::any_of(op.parameters.begin(), op.parameters.end(),
                     [](const parameter& each) { return each.type == "ScalarType"; });
}

inline bool is_floating_tensor(const value_type& type) { return type.is_tensor() && is_floating(type.tensor().dtype); }

inline value_type with_dtype(tensor_type type, dtype element) {
  type.dtype = element;
  return type;
}

/// Floating results take the dtypes of their annotations, and are unknown without one.
inline value_type with_annotated_dtypes(const value_type& type, const value_type* annotation) {
  if (is_floating_tensor(type)) {
    return annotation != nullptr && is_floating_tensor(*annotation)
               ? with_dtype(type.tensor(), annotation->tensor().dtype)
               : value_type{};
  }
  if (!type.is_tuple()) return type;
  std::vector<value_type> items;
  for (const value_type& item : type.elements())
    items.push_back(with_annotated_dtypes(item, item_of(annotation, items.size())));
  return value_type::of_tuple(std::move(items));
}

}  // namespace hoplite::detail::updating
