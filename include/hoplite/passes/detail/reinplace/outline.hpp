// What re-inplacing knows about a graph before it decides anything.
//
// A *version* is a root with its views: contents that never change in a pure graph. A *target* is an operand whose
// memory a call's result could take over. A *claim* is the read that a target makes of its base.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>
#include <hoplite/support/stable_sort.hpp>

namespace hoplite::detail::reinplacing {

enum class target_kind : std::uint8_t {
  scatter,  ///< a view scatter, or `copy`
  twin,     ///< an operand that the operator's in-place twin writes
  wrapped,  ///< a base of the v2 wrapper, or a written tensor of the v1 or kernel wrapper
  clone,
  carry,   ///< a loop's initial value
  operand  ///< any other operand of a subgraph
};

struct target {
  target_kind kind = target_kind::twin;
  node_id call{};
  node_id base{};
  node_id result{};  ///< none if nothing uses it
  const argument* item = nullptr;
  node_id source{};  ///< of a scatter
  std::uint32_t first_region = 0;
  std::uint32_t region_count = 0;
  std::uint32_t place = nowhere;          ///< in a list that an element-wise call writes; or among a subgraph's results
  std::uint32_t next_in_chain = nowhere;  ///< the scatter that alone sees this scatter's result
  std::uint32_t chain = nowhere;          ///< the last scatter of such a run
  bool saves_copy = true;                 ///< else it is only worth doing if the result must end up there anyway
  bool overwrites = false;
  bool overreaches = false;  ///< more of the storage matters than the base
  bool keeps_layout = false;
};

struct read {
  node_id node{};  ///< none for the body's outputs
  node_id value{};
  std::uint32_t position = 0;
  std::uint32_t claim = nowhere;
  std::uint32_t place = nowhere;
  std::uint32_t next = nowhere;  ///< the version's next read, in program order
};

/// Names the one output that a version's memory may be part of.
using escape_token = std::uint32_t;
inline constexpr escape_token stays_inside = nowhere;
inline constexpr escape_token several_outputs = nowhere - 1;

inline escape_token join_escapes(escape_token a, escape_token b) {
  return a == stays_inside || a == b ? b : b == stays_inside ? a : several_outputs;
}

/// One for each node. The fields from `first_read` on are for roots.
struct node_outline {
  std::uint32_t own_reads = 0;
  std::uint32_t own_read_count = 0;
  std::uint32_t targets = 0;
  std::uint32_t target_count = 0;
  std::uint32_t first_read = nowhere;
  std::uint32_t last_read = 0;  ///< its position, counting values that may be this one
  std::uint32_t first_claim = nowhere;
  std::uint32_t made_by = nowhere;
  std::uint32_t first_link = nowhere;
  escape_token escape = stays_inside;
  bool is_live : 1 = false;
  bool is_lowered : 1 = false;            ///< a wrapper that goes
  bool has_views_of_results : 1 = false;  ///< a wrapper with a live result that may be a view of a new base
  bool is_tracked : 1 = false;            ///< some write may come to share its memory
  bool is_linked : 1 = false;             ///< a derived value may be this one
  bool is_viewed : 1 = false;             ///< its layout is used other than by a read
  bool is_contents_read : 1 = false;
  bool feeds_store : 1 = false;     ///< it, or what is made from it in place, is stored somewhere
  bool is_stored_once : 1 = false;  ///< its first read is as the source of a store
  bool leads_out : 1 = false;       ///< it, or what is made from it in place, is an output
  bool needs_offset : 1 = false;
  bool needs_unit_strides : 1 = false;  ///< a view under a dtype of another size looks even at dimensions of size 1
  bool returns_offset : 1 = false;      ///< its offset shows in an output

  bool is_relocatable : 1 = false;  ///< nothing depends on its strides
  bool is_blank : 1 = false;        ///< a clone whose contents nobody reads
};

/// An input that a body could write to, if its caller allows it.
struct input_offer {
  std::uint32_t output = nowhere;  ///< the result that would end up in it
  bool saves_copy = false;
};

struct ordered_write {
  std::uint32_t position = 0;
  const write_fact* fact = nullptr;
};

struct body_outline {
  std::uint32_t first_target = 0;  ///< targets and reads are listed backwards
  std::uint32_t target_count = 0;
  std::uint32_t first_read = 0;
  std::uint32_t read_count = 0;
  std::vector<ordered_write> writes;         ///< by group, then position
  large_vector<std::uint32_t> write_starts;  ///< of each group in `writes`, and then their end; empty if there are none
  small_vector<input_offer, 4> offers;

  /// The group's writes after a position.
  std::span<const ordered_write> writes_after(std::uint32_t group, std::uint32_t position) const {
    if (writes.empty()) return {};
    const ordered_write* last = writes.data() + write_starts[group + 1];
    const auto is_past = [&](const ordered_write& each) { return each.position <= position; };
    return {std::partition_point(writes.data() + write_starts[group], last, is_past), last};
  }
};

/// A layout, moved by `shift` elements.
struct region {
  const tensor_type* type = nullptr;  ///< null if unknown: then it is everything
  sym shift{};

  sym bytes_from(const region& other) const {
    return shift == 0 && other.shift == 0
               ? sym()
               : shift * element_size(type->dtype) - other.shift * element_size(other.type->dtype);
  }
  bool overlaps(const region& other) const {
    return type == nullptr || other.type == nullptr ||
           overlap(*type, *other.type, other.bytes_from(*this)) != truth::no;
  }
  bool coincides(const region& other) const {
    if (type == nullptr || other.type == nullptr) return false;
    if (type == other.type) return !type->offset.is_unknown() && provably_equal(shift, other.shift);
    return type->dtype == other.type->dtype && provably_equal(type->offset + shift, other.type->offset + other.shift) &&
           same_strides(*type, *other.type);
  }
  bool holds(const region& other) const {
    return coincides(other) ||
           (type != nullptr && other.type != nullptr && contains(*type, *other.type, other.bytes_from(*this)));
  }
};

/// Where a version would be if every target went in place.
struct lineage {
  node_id root{};
  sym shift{};
  bool saves_copy = false;
};

struct graph_outline {
  explicit graph_outline(const alias_analysis& analysis)
      : aliases(analysis), ir(analysis.ir()), nodes(ir.node_limit()), bodies(ir.body_limit()) {}

  node_outline& operator[](node_id node) { return nodes[node.index]; }
  const node_outline& operator[](node_id node) const { return nodes[node.index]; }
  node_outline& version(node_id value) { return (*this)[aliases.root(value)]; }
  const node_outline& version(node_id value) const { return (*this)[aliases.root(value)]; }

  std::span<const target> targets_of(node_id call) const {
    return std::span(targets).subspan((*this)[call].targets, (*this)[call].target_count);
  }
  std::span<const read> reads_of(node_id call) const {
    return std::span(reads).subspan((*this)[call].own_reads, (*this)[call].own_read_count);
  }
  /// What the target writes, in its base's coordinates.
  std::span<const tensor_type* const> regions_of(const target& of) const {
    return std::span(regions).subspan(of.first_region, of.region_count);
  }
  std::uint32_t index_of(const target& one) const { return static_cast<std::uint32_t>(&one - targets.data()); }
  const tensor_type* layout(node_id value) const { return tensor_of(ir.type(value)); }

  bool has_views_of_results(node_id call) const { return (*this)[call].has_views_of_results; }

  lineage lineage_of(node_id value) const {
    const node_id root = aliases.root(value);
    return (*this)[root].made_by == nowhere ? lineage{root} : lineages[(*this)[root].made_by];
  }

  const alias_analysis& aliases;
  const ir_index& ir;
  large_vector<node_outline> nodes;
  large_vector<body_outline> bodies;
  large_vector<target> targets;
  large_vector<lineage> lineages;  ///< of each target's result
  large_vector<read> reads;
  large_vector<const tensor_type*> regions;
  bool subgraphs_change_element_size = false;
};

/// A tuple's live items by position.
class item_table {
 public:
  item_table(const graph_outline& outline, node_id tuple) {
    if (!tuple) return;
    for (node_id item = outline.aliases[tuple].first_item; item; item = outline.aliases[item].next_item) {
      const argument& key = outline.ir.arguments(item)[1];
      if (outline[item].is_live && key.is_integer()) items_.emplace_back(key.as_integer(), item);
    }
    // The list runs backwards, and the earliest item with a key is the root of the later ones.
    std::reverse(items_.begin(), items_.end());
    const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
    if (!std::is_sorted(items_.begin(), items_.end(), by_key)) sort_stably(items_.begin(), items_.end(), by_key);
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

/// Whether a v2 wrapper allocates what it writes, and returns only that.
inline bool has_fresh_outputs(const unwrapped_call& call) {
  return std::any_of(call.arguments.begin(), call.arguments.end(), [](const argument& each) {
    return each.is(argument_kind::base_view) && base_view::decode(each).form == view_form::fresh;
  });
}

inline std::size_t count_fresh_results(const op_info& op) {
  return static_cast<std::size_t>(
      std::count_if(op.results.begin(), op.results.end(), [](const parameter& each) { return !each.written; }));
}

}  // namespace hoplite::detail::reinplacing
