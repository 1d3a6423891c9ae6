// What the view-base analysis finds out about values and bodies.
#pragma once

#include <deque>
#include <hoplite/analysis/detail/call_flow.hpp>
#include <vector>

namespace hoplite::detail {

enum class link_kind : std::uint8_t {
  root,  ///< the first value in its storage
  same,  ///< another name for its parent
  view,  ///< a view of its parent, which running the node again remakes
  echo   ///< its parent, whole, from a call that must not run again
};

struct value_facts {
  node_id root;
  node_id parent;
  node_id first_item;  ///< of a tuple: its getitem nodes, latest first
  node_id next_item;
  std::uint32_t flow = nowhere;
  std::uint32_t uses = 0;  ///< by anything but getitem
  link_kind link = link_kind::root;
  bool is_external : 1 = false;        ///< a root that outlives the body: an input or an attribute
  bool may_alias : 1 = false;          ///< a root that may really be another value's memory
  bool may_overlap_input : 1 = false;  ///< an input that may overlap another, where one of the two is written
  bool has_unknown_aliases : 1 =
      false;                      ///< a root that an opaque call is given, or that is seen through a transforming view
  bool is_restrided : 1 = false;  ///< a root under which a tensor's sizes or strides are changed in place
  bool may_repeat_elements : 1 = false;  ///< a root typed as a copy, that may be a view of one that repeats them
  bool may_be_compacted : 1 = false;     ///< a loop's result with gaps or an offset, which a copy of its carry lacks
  bool has_effect : 1 = false;
  bool writes : 1 = false;
  bool allocates_out : 1 = false;  ///< a call that fills an empty `out` of its own, as its pure twin would a new tensor
  bool views_own_bases : 1 = false;  ///< a wrapper with a result that may be a view of one of its new bases
  bool is_read_whole : 1 = false;    ///< a tuple with an item that cannot be told from the others
};

/// `alias`, a root, may be a view of `source`, which comes before it.
struct maybe_link {
  node_id alias;
  node_id source;
  bool only_on_zero_trips = false;
};

struct write_fact {
  node_id call;
  node_id value;
  bool reshapes = false;  ///< it changes the tensor's sizes or strides
};

struct body_facts {
  std::vector<maybe_link> links;   ///< in the order of `alias`
  std::vector<write_fact> writes;  ///< in program order
  std::vector<node_id> calls;      ///< those that take subgraphs
  bool allocates_out = false;
  bool hides_layouts = false;  ///< a value is lazy, may repeat elements or may be compacted
  bool is_recast = false;      ///< it may run under autocast
  bool is_batched = false;     ///< it may run on many elements at once
  disjoint_sets groups;        ///< roots that may share memory, by position

  /// Whether a result may differ from its type in dtype or in sizes, so that no twin is known to fit it.
  bool has_loose_types() const { return is_recast || is_batched; }
};

struct alias_facts {
  large_vector<value_facts> values;
  large_vector<body_facts> bodies;
  large_vector<body_summary> summaries;
  std::deque<call_flow> flows;
};

/// Where a wrapper's bases start among its results.
inline std::size_t first_base_result(const unwrapped_call& call, const call_flow* flow) {
  return std::max<std::size_t>(1, flow != nullptr ? flow->results.size() : call.op->results.size());
}

/// Records facts about one body.
class fact_recorder {
 protected:
  fact_recorder(const ir_index& ir, body_id body, alias_facts& facts)
      : ir_(ir), body_id_(body), facts_(facts), body_(facts.bodies[body.index]) {}

  value_facts& at(node_id node) { return facts_.values[node.index]; }

  void attach(node_id node, node_id parent, link_kind link) {
    at(node).parent = parent;
    at(node).root = at(parent).root;
    at(node).link = link;
  }

  void link_may_alias(node_id node, node_id source, bool only_on_zero_trips = false) {
    if (!has_storage(ir_.type(node)) || !has_storage(ir_.type(source))) return;
    at(node).may_alias = true;
    body_.links.push_back({node, source, only_on_zero_trips});
    body_.groups.join(ir_.position(node), ir_.position(at(source).root));
  }

  void note_write(node_id call, node_id value, bool reshapes = false) {
    if (!has_storage(ir_.type(value))) return;
    at(call).writes = true;
    if (reshapes) at(at(value).root).is_restrided = true;
    body_.writes.push_back({call, value, reshapes});
  }

  const ir_index& ir_;
  body_id body_id_;
  alias_facts& facts_;
  body_facts& body_;
};

}  // namespace hoplite::detail
