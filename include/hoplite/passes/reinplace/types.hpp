// What `reinplace` takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/ir/ordering_edge.hpp>
#include <hoplite/shape/sym.hpp>
#include <hoplite/support/error.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

/// The `operand` of a candidate that would write its `out`, which is none of the pure call's.
inline constexpr std::uint32_t no_operand = UINT32_MAX;

/// A pure call that could write to one of its operands instead of making a new tensor.
struct reinplace_candidate {
  node_id node;
  op_id op;      ///< for a functional wrapper, the operator that it wraps
  node_id base;  ///< the operand that would be written
  /// Its position, from 0, among the values that the node is given, at any depth: as `for_each_value` visits them.
  std::uint32_t operand = no_operand;
};

struct reinplace_params {
  input_facts inputs{};
  /// Tell disjoint parts of one buffer apart.
  bool regions = true;
  /// Move a reader ahead of a write where that saves a copy.
  bool reorder = true;
  /// Let subgraphs write to their operands. Turn it off for a runtime that forbids that.
  bool write_in_subgraphs = true;
  /// Let an element-wise call write a dead operand even where that lowers no peak, whatever `lower_peak` says.
  bool reuse_buffers = false;
  /// Returns false to keep a candidate pure. It may be asked about one more than once.
  function_ref<bool(const reinplace_candidate&)> policy{};
  /// Let a call write a dead operand where that lowers peak memory. A host that fuses calls turns it off.
  bool lower_peak = true;
};

enum class copy_cause : std::uint8_t {
  later_read,      ///< the old value is read after the write
  own_argument,    ///< the call reads the memory that it would write
  read_only,       ///< the target is the caller's, and the result is not copied back to it
  escapes,         ///< the result is an output, which must not share this memory
  self_overlap,    ///< elements of the target share memory
  layout,          ///< the result's strides, offset or dtype are not the target's
  unknown_alias,   ///< it is not known what shares the target's memory
  declined,        ///< by the host's policy or options
  copy_back,       ///< an input's new value was not computed in its place
  explicit_clone,  ///< the program's own clone, which is needed
  search_limit,    ///< a search ran out of its budget, so the copy may be needless
  peak_memory      ///< the target is a small part of a tensor that would have to stay alive
};

constexpr std::string_view to_string(copy_cause cause) {
  switch (cause) {
    case copy_cause::later_read: return "later_read";
    case copy_cause::own_argument: return "own_argument";
    case copy_cause::read_only: return "read_only";
    case copy_cause::escapes: return "escapes";
    case copy_cause::self_overlap: return "self_overlap";
    case copy_cause::layout: return "layout";
    case copy_cause::unknown_alias: return "unknown_alias";
    case copy_cause::declined: return "declined";
    case copy_cause::copy_back: return "copy_back";
    case copy_cause::search_limit: return "search_limit";
    case copy_cause::peak_memory: return "peak_memory";
    case copy_cause::explicit_clone: break;
  }
  return "explicit_clone";
}

struct kept_copy {
  node_id node;            ///< what copies, in the rewritten graph
  std::int64_t bytes = 0;  ///< for one run of its body; 0 if the size is symbolic
  copy_cause cause = copy_cause::later_read;
  node_id read;        ///< the node whose read forces the copy; none if it is the graph's output, or no read does
  std::string reason;  ///< what is written, and who still needs the old value
  std::string remedy;  ///< what would remove the copy
  /// The size whether or not it is constant.
  sym symbolic_bytes = sym::unknown();
};

/// How one functional wrapper was lowered. Counts are of bases, or in the v1 form of written tensors.
struct lowered_call {
  node_id node;
  std::size_t candidates = 0;
  std::size_t in_place = 0;
  std::size_t cloned = 0;
  std::size_t missed = 0;  ///< those cloned, less any that only lost to another base of this call
  std::int64_t missed_bytes = 0;
};

enum class reuse : std::uint8_t {
  none,      ///< the call stays pure
  in_place,  ///< the result takes the base's memory; a call with subgraphs lets them write it
  on_copy    ///< the call must write a copy of the base
};

/// What `decide_reinplace` says of one candidate.
struct reinplace_decision {
  reinplace_candidate candidate;
  reuse verdict = reuse::none;
  // Unless the verdict is `in_place`:
  copy_cause cause = copy_cause::declined;
  node_id read{};
  std::string reason{};
  // Unless it is `none`:
  /// The value that then lies in the written memory, with that memory's layout. None if no node names it, or if a
  /// subgraph may return another tensor.
  node_id result{};
  /// The base holds the result already, so nothing is written: a clone, or a scatter of what was computed in its place.
  bool changes_nothing = false;
};

/// Counted as `reinplace_candidate::operand` is.
struct call_operand {
  node_id node;
  std::uint32_t operand = 0;

  friend bool operator==(const call_operand&, const call_operand&) = default;
};

/// What a host that rewrites by itself asks for, and can do. No plan counts on an ability that is left off.
struct reinplace_host {
  /// Each is in place, or else `decide_reinplace` fails with an `in_place_error`.
  std::vector<call_operand> required{};
  /// Each is in place where that is legal, even if it saves no copy, and goes before those that aren't listed.
  std::vector<call_operand> preferred{};
  /// It makes the plan's `copies`.
  bool copies_operands = false;
  /// The top graph's outputs may share memory with each other and with its inputs, as long as they hold their values.
  bool outputs_may_share = false;
};

/// A copy of what is read, which is cheaper than a copy of what is written.
struct operand_copy {
  node_id value;
  node_id before;                     ///< the node that the copy goes just before; none for the end of the body
  std::vector<call_operand> readers;  ///< they get the copy; with no node, it is an output of the value's body
  copy_cause cause = copy_cause::later_read;
  std::string reason{};
};

/// The verdicts hold if every node runs, dead ones too, in this order, and these copies are made.
struct reinplace_plan {
  /// One for each operand that a pure call could write: body by body, in the written order of calls and operands.
  std::vector<reinplace_decision> decisions;
  std::vector<node_id> order;  ///< all nodes but the inputs, body by body
  std::vector<operand_copy> copies;
};

/// A required operand cannot be in place.
class in_place_error : public error {
 public:
  in_place_error(const std::string& message, call_operand where, copy_cause cause, node_id read)
      : error(message), where_(where), cause_(cause), read_(read) {}

  call_operand where() const { return where_; }
  copy_cause cause() const { return cause_; }
  /// The node in the way, if one is.
  node_id read() const { return read_; }

 private:
  call_operand where_;
  copy_cause cause_;
  node_id read_;
};

struct reinplace_result {
  std::vector<kept_copy> kept_copies;
  std::vector<lowered_call> calls;
  /// Any order that keeps these edges, the data edges and the order of effects computes the same.
  std::vector<ordering_edge> order;
  std::vector<node_id> in_place;  ///< the nodes that now write in place
};

}  // namespace hoplite
