// What re-inplacing knows about a graph before it decides anything.
//
// A *version* is a root with its views: contents that never change in a pure graph. A *candidate* is an operand, its
// *base*, whose memory a call's result could take over. A *claim* is the read that a candidate makes of its base.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include <hoplite/analysis/detail/distinct_elements.hpp>
#include <hoplite/analysis/detail/exposed_storages.hpp>
#include <hoplite/analysis/detail/hidden_layouts.hpp>
#include <hoplite/analysis/detail/in_flight.hpp>
#include <hoplite/analysis/detail/layout_demand.hpp>
#include <hoplite/analysis/detail/live_nodes.hpp>
#include <hoplite/analysis/detail/promised_strides.hpp>
#include <hoplite/passes/reinplace/detail/limits.hpp>
#include <hoplite/passes/reinplace/detail/region.hpp>
#include <hoplite/passes/reinplace/detail/unit_strides.hpp>
#include <hoplite/passes/reinplace/detail/wishes.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/support/id_vector.hpp>

namespace hoplite::detail::reinplacing {

using candidate_id = id<struct candidate_tag>;
using read_id = id<struct read_tag>;
using part_id = id<struct part_tag>;
/// A position among the items of a list, or among a call's results or a body's outputs.
using slot_id = id<struct slot_tag>;

enum class candidate_kind : std::uint8_t {
  scatter,  ///< a view scatter, or `copy`
  twin,     ///< an operand that the operator's in-place twin writes
  wrapped,  ///< a base of the v2 wrapper, or a written tensor of the v1 or kernel wrapper
  clone,
  join,    ///< a tensor from which a concatenation's parts come, each from its own place
  carry,   ///< a loop's initial value
  operand  ///< any other operand of a subgraph
};

struct candidate {
  candidate_kind kind = candidate_kind::twin;
  node_id call{};
  node_id base{};
  node_id result{};                ///< none if nothing uses it
  const argument* item = nullptr;  ///< null if the base is not given for itself: a join's, or an `out` twin's
  id_range<part_id> parts{};       ///< what it writes
  node_id source{};                ///< of a scatter
  slot_id slot{};                  ///< in a list that an element-wise call writes; or among a subgraph's results
  candidate_id next_in_chain{};    ///< the scatter that alone sees this scatter's result
  candidate_id chain{};            ///< the last scatter of such a run
  candidate_id other_maker{};      ///< the same call's operand in which another branch may leave this result
  candidate_id next_in_ring{};     ///< of a carry that trades memory: the one whose next value is to lie in its own
  bool saves_copy = true;          ///< else it is only worth doing if the result must end up there anyway
  bool overwrites = false;         ///< the base's contents don't matter
  bool overreaches = false;        ///< more of the storage matters than the base
  bool keeps_layout = false;       ///< the pure result has the base's strides and offset
  bool leaves_a_part = false;      ///< of a join: some part is in the base already, and so needs no copy
  bool is_spare = false;           ///< it is there only to save an allocation, and gives way to everything
  wish wished = wish::none;
  std::uint32_t operand = no_operand;  ///< where `item` is among the values that the call is given

  bool is_wished() const { return wished > wish::none; }
  bool writes_out() const { return kind == candidate_kind::twin && item == nullptr; }
  bool is_unread_capture() const { return kind == candidate_kind::operand && overwrites; }
  bool is_for_subgraph() const { return kind == candidate_kind::carry || kind == candidate_kind::operand; }
};

/// A call in flight reads a second time, at its wait or at the body's end, all that it uses.
enum class read_kind : std::uint8_t { operand, end_of_read, end_of_write };

struct read {
  node_id node{};  ///< none at the body's end
  node_id value{};
  std::uint32_t position = 0;
  read_id next{};         ///< the version's next read, in program order
  read_id next_update{};  ///< the next that is the claim of a call which could write the version
  candidate_id claim{};
  slot_id slot{};
  node_id started_by{};  ///< the call in flight, unless it is an operand's read
  read_kind kind = read_kind::operand;
  bool is_in_step = false;  ///< the operator is declared element-wise in this operand
};

/// The outputs that some memory may be part of.
struct escape {
  node_id output{};  ///< the root of one
  bool has_others = false;

  explicit operator bool() const { return output || has_others; }

  void join(const escape& more) {
    has_others = has_others || more.has_others || (output && more.output && output != more.output);
    if (!output) output = more.output;
  }
};

/// One for each node. The fields from `first_read` on are for roots.
struct node_facts {
  id_range<read_id> reads{};
  id_range<candidate_id> candidates{};
  bool is_lowered : 1 = false;            ///< a wrapper that goes
  bool is_blank : 1 = false;              ///< a clone whose contents nobody reads
  bool has_views_of_results : 1 = false;  ///< a wrapper with a live result that may be a view of a new base

  read_id first_read{};
  read_id first_update{};
  std::uint32_t last_read = 0;         ///< its position, counting values that may alias this one
  std::uint32_t last_update_read = 0;  ///< the same, of all that is made from it in place
  candidate_id made_by{};
  id<maybe_link> first_link{};  ///< to the values that it may alias
  escape escapes{};
  bool is_tracked : 1 = false;  ///< some write may come to share its memory
  bool is_donated : 1 = false;  ///< an input of the top graph
  bool is_aliased : 1 = false;  ///< a later value may alias it
  bool is_written : 1 = false;  ///< by the program, under its own name or a later alias
  bool is_viewed : 1 = false;   ///< its layout is used other than by a read
  bool is_claimed : 1 = false;
  bool is_contents_read : 1 = false;
  bool is_store_source : 1 = false;      ///< its first read is as the source of a store
  bool is_relocatable : 1 = false;       ///< nothing depends on its strides
  bool feeds_store : 1 = false;          ///< it, or what is made from it in place, is stored somewhere
  bool feeds_output : 1 = false;         ///< what is made from it in place is an output
  bool is_returned_as_copy : 1 = false;  ///< a view of it is, so it does not escape: see returned_views.hpp
};

/// An input that a body could write to, if its caller allows it.
struct input_offer {
  slot_id output{};  ///< the result that would end up in it
  bool saves_copy = false;
  bool is_scratch = false;   ///< nothing in the body depends on its contents
  wish wished = wish::none;  ///< of a call that would write the input itself
};

/// A write that the program has already.
struct existing_write {
  std::uint32_t position = 0;
  const write_fact* fact = nullptr;
};

using group_id = id<struct group_tag>;

struct body_contents {
  id_range<candidate_id> candidates{};  ///< latest first, as are the reads
  id_range<read_id> reads{};
  std::vector<existing_write> writes;        ///< by group, then position
  large_vector<std::uint32_t> write_starts;  ///< of each group in `writes`, and then their end; empty if there are none
  small_vector<input_offer, 4> offers;
  std::optional<in_flight> flight;  ///< none if every call ends before the next starts
  std::vector<node_id> fences;      ///< in program order

  std::span<const existing_write> writes_after(group_id group, std::uint32_t position) const {
    if (writes.empty() || !group) return {};
    const existing_write* last = writes.data() + write_starts[group.index + 1];
    const auto is_past = [&](const existing_write& each) { return each.position <= position; };
    return {std::partition_point(writes.data() + write_starts[group.index], last, is_past), last};
  }
  bool is_written(group_id group) const {
    return !writes.empty() && write_starts[group.index] != write_starts[group.index + 1];
  }
  node_id end_of(node_id call) const { return flight ? flight->end_of(call) : call; }
};

/// Where a version would be if every candidate went in place.
struct lineage {
  node_id root{};
  sym shift{};
};

struct graph_facts {
  graph_facts(const alias_analysis& analysis, const input_facts& inputs, const plan_request& asked)
      : aliases(analysis),
        ir(analysis.ir()),
        limits(asked.limits),
        adds_nodes(asked.adds_nodes),
        copies_operands(asked.adds_nodes || asked.copies_operands),
        exchanges_carries(asked.exchanges_carries),
        outputs_may_share(asked.outputs_may_share),
        wishes(asked.wishes),
        is_live(analysis, asked.runs_dead_nodes),
        is_distinct(analysis),
        hidden(analysis),
        has_doubtful_unit_strides(analysis),
        is_exposed(analysis, is_live, inputs),
        demands(analysis),
        nodes(ir.node_limit()),
        bodies(ir.body_limit()) {
    for (const std::size_t input : inputs.donated) nodes[ir.inputs(ir.entry())[input]].is_donated = true;
  }

  node_facts& operator[](node_id node) { return nodes[node]; }
  const node_facts& operator[](node_id node) const { return nodes[node]; }
  node_facts& version(node_id value) { return nodes[aliases.root(value)]; }
  const node_facts& version(node_id value) const { return nodes[aliases.root(value)]; }

  std::span<const candidate> candidates_of(node_id call) const { return candidates[nodes[call].candidates]; }
  std::span<const read> reads_of(node_id call) const { return reads[nodes[call].reads]; }
  /// In the coordinates of its base's annotation.
  std::span<const tensor_type* const> parts_of(const candidate& of) const { return parts[of.parts]; }
  const tensor_type* layout(node_id value) const { return tensor_of(ir.type(value)); }
  group_id group(body_id body, node_id value) const { return group_id(aliases.group(body, value)); }

  bool has_wishes(node_id call) const { return wishes != nullptr && wishes->names(call); }
  std::size_t rank_of(node_id call) const { return wishes != nullptr ? wishes->rank_of(call) : 0; }
  wish wish_for(const call_item& operand) const { return wishes != nullptr ? wishes->of(operand) : wish::none; }

  /// Whether `holds` for each carry that trades memory with this candidate, and for the candidate itself.
  template <class Holds>
  bool all_in_ring(const candidate& of, Holds holds) const {
    for (const candidate* each = &of; holds(*each); each = &candidates[each->next_in_ring]) {
      if (!each->next_in_ring || &candidates[each->next_in_ring] == &of) return true;
    }
    return false;
  }

  /// Whether a subgraph may write an operand though its result only may end up there, or in a part of it. That result
  /// then lies in one of several places, which no one layout describes.
  ///
  ///     r = branch(F, G, a, b)   # F updates a and G updates b, each in place
  bool lets_results_float(node_id call, bool is_carry) const {
    return !ir.has_layouts() && (!is_carry || (exchanges_carries && ir.op(call)->def.exchanges_carries));
  }

  /// Whether a search for the node's sake, which has taken so many steps, may take another. If not, the node's copies,
  /// or those of an input, get the cause `search_limit`.
  bool may_go_on(node_id node, std::size_t steps, std::size_t limit) const {
    if (steps >= limit) cut_short.insert(node);
    return steps < limit;
  }

  /// A rewrite that a pass can do without is made only if the table has the operators for it.
  bool has_roles(std::initializer_list<role> wanted) const {
    return std::all_of(wanted.begin(), wanted.end(), [&](role each) { return static_cast<bool>(ir.ops().find(each)); });
  }

  /// Null unless the version has exactly one read.
  const read* only_read(node_id root) const {
    const read_id first = nodes[root].first_read;
    return first && !reads[first].next ? &reads[first] : nullptr;
  }

  bool has_unknown_aliases(node_id value) const {
    return aliases[aliases.root(value)].has_unknown_aliases || hidden.is_lazy[value] || hidden.may_repeat[value];
  }

  const promised_strides& promised() const {
    if (!promises) promises.emplace(aliases);
    return *promises;
  }

  bool gains_promise(node_id clone, node_id source) const { return promised()[clone] && !promised()[source]; }

  /// Whether a link says no more than that a loop without a trip may return this operand as an output of the graph.
  /// The loop can then be given a copy, as PyTorch makes one anyway, so the operand itself does not escape.
  bool can_be_cut(body_id body, const maybe_link& link) const {
    const tensor_type* type = layout(link.source);
    return link.only_on_zero_trips && adds_nodes && body == ir.entry() && type != nullptr && is_compact(*type) &&
           !aliases[aliases.root(link.source)].may_alias && !bodies[body].is_written(group(body, link.source));
  }

  lineage lineage_of(node_id value) const {
    const node_id root = aliases.root(value);
    return nodes[root].made_by ? lineages[nodes[root].made_by] : lineage{root};
  }

  /// Whether the call might see other sizes or strides if it ran later, though it may read no contents.
  bool has_restrided_operand(node_id call) const {
    bool found = false;
    for_each_value(ir.arguments(call),
                   [&](node_id operand) { found = found || aliases[aliases.root(operand)].is_restrided; });
    return found;
  }

  /// The factory whose result the value is, whole and never written; else null.
  const op_info* factory_of(body_id body, node_id value) const {
    const node_id root = aliases.root(value);
    const op_info* op = ir.op(root);
    const bool is_pristine = op != nullptr && op->def.factory && !has_unknown_aliases(root) &&
                             !has_restrided_operand(root) && region{layout(root)}.coincides({layout(value)}) &&
                             !bodies[body].is_written(group(body, root));
    return is_pristine ? op : nullptr;
  }

  const alias_analysis& aliases;
  const ir_index& ir;
  search_limits limits;
  bool adds_nodes;       ///< not for a host that rewrites by itself: no verdict may count on what it isn't told
  bool copies_operands;  ///< it can be told of these
  bool exchanges_carries;
  bool outputs_may_share;  ///< those of the top graph are then mere reads at its end, and nothing escapes there
  const wish_list* wishes;
  live_nodes is_live;
  distinct_elements is_distinct;
  hidden_layouts hidden;
  doubtful_unit_strides has_doubtful_unit_strides;
  exposed_storages is_exposed;
  layout_demands demands;
  mutable std::set<node_id> cut_short;
  mutable std::optional<promised_strides> promises;  ///< found on first need
  id_vector<node_id, node_facts> nodes;
  id_vector<body_id, body_contents> bodies;
  id_vector<candidate_id, candidate> candidates;
  id_vector<candidate_id, lineage> lineages;  ///< of each candidate's result
  id_vector<read_id, read> reads;
  id_vector<part_id, const tensor_type*> parts;
};

/// A tuple's live items by position.
class item_table {
 public:
  item_table(const graph_facts& facts, node_id tuple) {
    if (!tuple) return;
    for (node_id item = facts.aliases[tuple].first_item; item; item = facts.aliases[item].next_item) {
      const argument& key = facts.ir.arguments(item)[1];
      if (facts.is_live[item] && key.is_integer()) items_.emplace_back(key.as_integer(), item);
    }
    // The earliest item with a key is the root of the later ones.
    std::sort(items_.begin(), items_.end(), [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first < b.first : facts.ir.position(a.second) < facts.ir.position(b.second);
    });
  }

  node_id operator[](std::size_t position) const {
    const auto key = static_cast<std::int64_t>(position);
    const auto found =
        std::partition_point(items_.begin(), items_.end(), [&](const auto& each) { return each.first < key; });
    return found != items_.end() && found->first == key ? found->second : node_id{};
  }

 private:
  std::vector<std::pair<std::int64_t, node_id>> items_;
};

/// The tensors that a v2 wrapper allocates for its operator to write. If there are any, it returns only those.
inline std::size_t count_fresh_outputs(const unwrapped_call& call) {
  return static_cast<std::size_t>(std::count_if(call.arguments.begin(), call.arguments.end(), [](const argument& each) {
    return each.is(argument_kind::base_view) && base_view::decode(each).form == view_form::fresh;
  }));
}

inline std::size_t count_fresh_results(const op_info& op) {
  return static_cast<std::size_t>(
      std::count_if(op.results.begin(), op.results.end(), [](const parameter& each) { return !each.written; }));
}

/// Whether the node is `copy_(destination, source)`, of two values.
inline bool is_store(const ir_index& ir, node_id node) {
  return has_role(ir.op(node), role::copy_into) && ir.arguments(node)[0].is_value() && ir.arguments(node)[1].is_value();
}

}  // namespace hoplite::detail::reinplacing
