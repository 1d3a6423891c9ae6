// Where each version lives.
//
// An *allocation* is one storage with one set of coordinates. A value that only may alias others gets an allocation of
// its own, which is taken to overlap each one that it is joined to. A set of joined allocations is a *buffer*.
#pragma once

#include <algorithm>
#include <unordered_map>

#include <hoplite/passes/reinplace/detail/schedule.hpp>

namespace hoplite::detail::reinplacing {

using allocation_id = id<struct allocation_tag>;

struct placement {
  allocation_id allocation{};           ///< none if no write can reach the version
  node_id on{};                         ///< the operand whose memory it took
  const tensor_type* layout = nullptr;  ///< set if its strides are not those of its annotation
  sym shift{};
  node_id strides_from{};               ///< an earlier value that is annotated with its real strides, if one is known
  node_id promised_by{};                ///< the value that stays where it is, and from whose strides these follow
  bool has_other_unit_strides = false;  ///< than `layout`, or else its annotation, gives the dimensions of size 1
};

struct allocation {
  node_id root{};
  group_id group{};  ///< whose existing writes reach it
  allocation_id joined_to{};
  bool is_external = false;  ///< it is the caller's, and not donated
  bool may_alias = false;
  bool has_foreign_writes = false;  ///< the program writes a version that moved in
  bool saved_a_copy = false;
  node_id saved_with_gaps{};  ///< the latest view of it whose copy has gaps
};

/// Kept with the allocation that names the buffer.
struct buffer {
  escape escapes{};
  std::uint32_t size = 1;
  turn last_write = 0;                 ///< of those that the pass has added
  list_pool<node_id>::list users{};    ///< since then, that write included
  list_pool<group_id>::list groups{};  ///< of its allocations, if written
  bool has_external = false;
  bool has_input = false;  ///< donated or not
  bool has_writes = false;
  bool has_unknown_aliases = false;
  bool is_reused = false;  ///< some result has moved in
};

class buffers {
 public:
  buffers(const graph_facts& facts, body_id body)
      : facts_(facts), body_(facts.bodies[body]), placements_(facts.ir.values(body).size()) {
    allocations_.reserve(placements_.size() / 2 + 2);
    buffers_.reserve(placements_.size() / 2 + 2);
    users_.reserve(body_.reads.count);
  }

  const placement& of(node_id value) const { return placements_[facts_.ir.position(facts_.aliases.root(value))]; }
  allocation& operator[](allocation_id at) { return allocations_[at]; }
  const allocation& operator[](allocation_id at) const { return allocations_[at]; }
  std::size_t allocation_count() const { return allocations_.size(); }

  allocation_id name_of_buffer(allocation_id at) const {
    while (allocations_[at].joined_to) at = allocations_[at].joined_to;
    return at;
  }
  buffer& buffer_of(allocation_id at) { return buffers_[name_of_buffer(at)]; }
  const buffer& buffer_of(allocation_id at) const { return buffers_[name_of_buffer(at)]; }

  bool may_share(allocation_id a, allocation_id b) const {
    if (!a || !b) return false;
    return a == b || (((*this)[a].may_alias || (*this)[b].may_alias) && name_of_buffer(a) == name_of_buffer(b));
  }

  /// Whether the value's remaining reads are of a copy, so that its place no longer holds it.
  bool is_saved(node_id value) const { return static_cast<bool>(saver_of(value)); }
  /// The call just before which that copy is made, if one is.
  node_id saver_of(node_id value) const {
    const auto found = savers_.empty() ? savers_.end() : savers_.find(value.index);
    return found == savers_.end() ? node_id{} : found->second;
  }
  /// The saved value in whose copy this one may lie, if there is one. Without layouts, a call that is handed the copy
  /// may return it as what is described as a view of the value.
  node_id saved_ancestor(node_id value) const {
    if (savers_.empty()) return {};
    while (!is_saved(value)) {
      if (facts_.ir.has_layouts() || facts_.aliases[value].link == link_kind::root) return {};
      value = facts_.aliases[value].parent;
    }
    return value;
  }
  void note_saved(node_id value, node_id writer) { savers_.emplace(value.index, writer); }

  /// The value's real layout.
  region region_of(node_id value) const {
    const placement& at = of(value);
    return {at.layout != nullptr ? at.layout : facts_.layout(value), at.shift};
  }

  /// A layout that is given in the coordinates of the value's annotation.
  region region_in(node_id value, const tensor_type* layout) const {
    return layout == facts_.layout(value) ? region_of(value) : region{layout, of(value).shift};
  }

  truth has_distinct_elements(node_id value) const {
    const placement& at = of(value);
    if (at.layout == nullptr && (!at.strides_from || value != facts_.aliases.root(value)))
      return facts_.is_distinct[value];
    const truth known = at.strides_from ? facts_.is_distinct[at.strides_from] : truth::maybe;
    return known == truth::yes || self_overlaps(*region_of(value).type) == truth::no ? truth::yes : known;
  }

  bool has_promised_strides(node_id value) const {
    const placement& at = of(value);
    if (!at.on && at.layout == nullptr) return facts_.promised()[value];
    return at.promised_by && facts_.promised()[at.promised_by];
  }

  /// Whether a view of the value's storage is dense whatever kernels run. They may order dimensions otherwise than a
  /// trace did, so of what they don't promise, only the whole is.
  bool is_surely_dense(node_id value, const tensor_type& view) const {
    if (!is_dense(view)) return false;
    if (has_promised_strides(value)) return true;
    const node_id model = of(value).on ? of(value).promised_by : value;
    return model && of(model).layout == nullptr && facts_.promised().is_surely_dense(model) &&
           provably_equal(byte_count(view), byte_count(*facts_.layout(model)));
  }

  /// Calls `visit` on each group whose existing writes may reach the allocation.
  template <class Visit>
  void for_each_group(allocation_id at, Visit visit) const {
    if ((*this)[at].may_alias) return groups_.for_each(buffer_of(at).groups, visit);
    if ((*this)[at].group) visit((*this)[at].group);
  }

  allocation_id allocate(allocation made) {
    if (made.group && !body_.is_written(made.group)) made.group = {};
    buffer alone{.has_external = made.is_external,
                 .has_input = facts_.aliases[made.root].is_external,
                 .has_writes = static_cast<bool>(made.group),
                 .has_unknown_aliases = facts_.has_unknown_aliases(made.root)};
    if (made.group) groups_.push(alone.groups, made.group);
    buffers_.add(alone);
    return allocations_.add(made);
  }

  /// Returns the names of the buffer that stays and of the one that it took in.
  std::pair<allocation_id, allocation_id> join(allocation_id a, allocation_id b) {
    allocation_id kept = name_of_buffer(a);
    allocation_id merged = name_of_buffer(b);
    if (kept == merged) return {kept, merged};
    if (buffers_[kept].size < buffers_[merged].size) std::swap(kept, merged);
    buffer& into = buffers_[kept];
    const buffer& from = buffers_[merged];
    allocations_[merged].joined_to = kept;
    into.escapes.join(from.escapes);
    into.size += from.size;
    into.last_write = std::max(into.last_write, from.last_write);
    into.has_external = into.has_external || from.has_external;
    into.has_input = into.has_input || from.has_input;
    into.has_writes = into.has_writes || from.has_writes;
    into.has_unknown_aliases = into.has_unknown_aliases || from.has_unknown_aliases;
    into.is_reused = into.is_reused || from.is_reused;
    users_.for_each(from.users, [&](node_id user) { users_.push(into.users, user); });
    groups_.for_each(from.groups, [&](group_id added) {
      bool is_new = true;
      groups_.for_each(into.groups, [&](group_id known) { is_new = is_new && known != added; });
      if (is_new) groups_.push(into.groups, added);
    });
    return {kept, merged};
  }

  void place(node_id root, const placement& where) {
    placements_[facts_.ir.position(root)] = where;
    buffer_of(where.allocation).escapes.join(facts_[root].escapes);
  }

  void note_use(allocation_id at, node_id user) { users_.push(buffer_of(at).users, user); }

  /// Orders the writer after everything that has used the buffer. It then stands for them all.
  void note_write(allocation_id at, node_id writer, schedule& order) {
    buffer& whole = buffer_of(at);
    users_.for_each(std::exchange(whole.users, {}), [&](node_id user) { order.add_edge(user, writer); });
    users_.push(whole.users, writer);
    whole.last_write = order.turn_of(writer);
  }

 private:
  const graph_facts& facts_;
  const body_contents& body_;
  large_vector<placement> placements_;
  id_vector<allocation_id, allocation> allocations_;
  id_vector<allocation_id, buffer> buffers_;
  list_pool<node_id> users_;
  list_pool<group_id> groups_;
  std::unordered_map<std::uint32_t, node_id> savers_;
};

}  // namespace hoplite::detail::reinplacing
