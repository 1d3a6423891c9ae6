// Where each version lives, and who has yet to read it.
//
// A *space* is one allocation with one set of coordinates. A value that only may be another's memory gets a *derived*
// space, taken to overlap every space that it is joined to. A set of joined spaces is a *buffer*.
#pragma once

#include <memory>
#include <vector>

#include <hoplite/passes/detail/reinplace/read_crowd.hpp>
#include <hoplite/passes/detail/reinplace/schedule.hpp>

namespace hoplite::detail::reinplacing {

struct placement {
  std::uint32_t space = nowhere;
  node_id on{};                         ///< the operand whose memory it took
  const tensor_type* layout = nullptr;  ///< set if its strides are not those of its annotation
  sym shift{};
};

struct space {
  node_id root{};
  std::uint32_t group = nowhere;  ///< whose existing writes reach it
  std::uint32_t pending = nowhere;
  std::uint32_t buffer = 0;
  bool is_external = false;
  bool is_derived = false;
  bool is_frozen = false;  ///< it has writes that are not its root's, so nothing more may move in
  bool is_listed = false;
  bool saved_a_copy = false;
  std::unique_ptr<read_crowd> crowd{};
};

/// The fields of a space that count for its whole buffer, kept in the space that names the buffer.
struct buffer_facts {
  escape_token escape = stays_inside;
  bool has_external = false;
  bool has_writes = false;
  std::uint32_t first_done = nowhere;  ///< nodes that have used it since the last write in place
  std::uint32_t last_done = nowhere;
  std::uint32_t taken_for_output = 0;  ///< the last attempt that chose it for an output, which is placed only later
  std::unique_ptr<std::array<std::vector<std::uint32_t>, 3>> joined{};  ///< plain spaces, derived ones, and groups
};

class memory {
 public:
  memory(const graph_outline& outline, body_id body, schedule& order)
      : outline_(outline),
        ir_(outline.ir),
        body_id_(body),
        body_(outline.bodies[body.index]),
        order_(order),
        placements_(ir_.values(body).size()),
        next_pending_(body_.read_count) {
    spaces_.reserve(placements_.size() / 2 + 2);
    buffers_.reserve(spaces_.capacity());
    done_.reserve(body_.read_count);
  }

  const placement& of(node_id value) const { return placements_[ir_.position(outline_.aliases.root(value))]; }
  space& operator[](std::uint32_t index) { return spaces_[index]; }
  const space& operator[](std::uint32_t index) const { return spaces_[index]; }
  std::size_t space_count() const { return spaces_.size(); }

  std::uint32_t buffer_of(std::uint32_t index) const {
    while (spaces_[index].buffer != index) index = spaces_[index].buffer;
    return index;
  }
  buffer_facts& buffer(std::uint32_t index) { return buffers_[buffer_of(index)]; }

  /// The value's real layout.
  region region_of(node_id value) const {
    const placement& at = of(value);
    return {at.layout != nullptr ? at.layout : outline_.layout(value), at.shift};
  }

  /// A layout given in the value's coordinates.
  region region_in(node_id value, const tensor_type* layout) const {
    return layout == outline_.layout(value) ? region_of(value) : region{layout, of(value).shift};
  }

  std::uint32_t new_space(node_id root, bool is_derived) {
    const auto index = static_cast<std::uint32_t>(spaces_.size());
    const std::uint32_t group = outline_.aliases.group(body_id_, root);
    const bool has_writes = !body_.writes_after(group, 0).empty();
    spaces_.push_back({.root = root, .group = has_writes ? group : nowhere, .buffer = index, .is_derived = is_derived});
    buffers_.push_back({.has_writes = has_writes});
    return index;
  }

  void make_external(std::uint32_t index) { spaces_[index].is_external = buffer(index).has_external = true; }

  void join(std::uint32_t a, std::uint32_t b) {
    std::uint32_t kept = buffer_of(a);
    std::uint32_t merged = buffer_of(b);
    if (kept == merged) return;
    if (weight(kept) < weight(merged)) std::swap(kept, merged);
    buffer_facts& into = buffers_[kept];
    buffer_facts& from = buffers_[merged];
    spaces_[merged].buffer = kept;
    into.escape = join_escapes(into.escape, from.escape);
    into.has_external = into.has_external || from.has_external;
    into.has_writes = into.has_writes || from.has_writes;
    for (std::size_t list = 0; list < into.joined->size(); ++list) {
      std::vector<std::uint32_t>& all = (*into.joined)[list];
      for (const std::uint32_t each : (*from.joined)[list]) {
        if (list != groups || std::find(all.begin(), all.end(), each) == all.end()) all.push_back(each);
      }
    }
    from.joined.reset();
    if (from.first_done == nowhere) return;
    (into.first_done == nowhere ? into.first_done : done_[into.last_done].next) = from.first_done;
    into.last_done = from.last_done;
  }

  /// Puts a version in its place as of the node `at`. Its reads become pending, and precede the buffer's next writes.
  void place(node_id root, const placement& where, node_id at) {
    placements_[ir_.position(root)] = where;
    if (where.space == nowhere) return;
    space& home = spaces_[where.space];
    buffer_facts& whole = buffer(where.space);
    whole.escape = join_escapes(whole.escape, outline_[root].escape);
    for (std::uint32_t i = outline_[root].first_read; i != nowhere; i = outline_.reads[i].next) {
      next_pending_[i - body_.first_read] = std::exchange(home.pending, i);
    }
    if (whole.joined && !std::exchange(home.is_listed, true))
      (*whole.joined)[home.is_derived ? derived : plain].push_back(where.space);
    if (!whole.has_writes) return;
    if (!whole.joined || !home.is_derived) return precede_writes(root, home.group, at);
    for (const std::uint32_t group : (*whole.joined)[groups]) precede_writes(root, group, at);
  }

  /// Calls `visit(read)` on each pending read that may overlap, until it returns false.
  template <class Visit>
  bool for_each_pending(std::uint32_t index, const region& written, Visit visit) {
    if (!scan(index, written, visit)) return false;
    buffer_facts& whole = buffer(index);
    for (const std::size_t list : {plain, derived}) {
      if (!whole.joined || (list == plain && !spaces_[index].is_derived)) continue;
      std::vector<std::uint32_t>& others = (*whole.joined)[list];
      for (std::size_t i = others.size(); i-- > 0;) {
        space& other = spaces_[others[i]];
        if (others[i] != index && !scan(others[i], {}, visit)) return false;
        if (other.pending != nowhere || (other.crowd && !other.crowd->empty())) continue;
        other.is_listed = false;
        others[i] = others.back();
        others.pop_back();
      }
    }
    return true;
  }

  void note_use(std::uint32_t index, node_id user) {
    buffer_facts& whole = buffer(index);
    if (whole.last_done != nowhere && done_[whole.last_done].node == user) return;
    const auto entry = static_cast<std::uint32_t>(done_.size());
    done_.push_back({user, nowhere});
    (whole.first_done == nowhere ? whole.first_done : done_[whole.last_done].next) = entry;
    whole.last_done = entry;
  }

  /// Orders the writer after everything that has used the buffer. It then stands for them all.
  void note_write(std::uint32_t index, node_id writer) {
    buffer_facts& whole = buffer(index);
    for (std::uint32_t i = whole.first_done; i != nowhere; i = done_[i].next) order_.add_edge(done_[i].node, writer);
    whole.first_done = whole.last_done = nowhere;
    note_use(index, writer);
  }

 private:
  static constexpr std::size_t plain = 0;
  static constexpr std::size_t derived = 1;
  static constexpr std::size_t groups = 2;
  /// A list longer than this is indexed instead of scanned.
  static constexpr std::size_t longest_list = 32;

  struct done_entry {
    node_id node;
    std::uint32_t next;
  };

  /// Makes the buffer's lists if this is its first join.
  std::size_t weight(std::uint32_t index) {
    auto& joined = buffers_[index].joined;
    if (!joined) {
      joined = std::make_unique<std::array<std::vector<std::uint32_t>, 3>>();
      (*joined)[spaces_[index].is_derived ? derived : plain].push_back(index);
      if (spaces_[index].group != nowhere) (*joined)[groups].push_back(spaces_[index].group);
      spaces_[index].is_listed = true;
      return 0;
    }
    return 1 + (*joined)[plain].size() + (*joined)[derived].size();
  }

  void precede_writes(node_id root, std::uint32_t group, node_id at) {
    if (group == nowhere || group == outline_.aliases.group(body_id_, root)) return;
    const std::span<const ordered_write> writes = body_.writes_after(group, ir_.position(at));
    if (writes.empty() || order_.is_done(writes[0].fact->call)) return;
    for (std::uint32_t i = outline_[root].first_read; i != nowhere; i = outline_.reads[i].next) {
      if (outline_.reads[i].position < writes[0].position)
        order_.add_edge(outline_.reads[i].node, writes[0].fact->call);
    }
  }

  bool is_done(std::uint32_t read) const {
    return outline_.reads[read].node && order_.is_done(outline_.reads[read].node);
  }

  region region_read(std::uint32_t index) const {
    const read& one = outline_.reads[index];
    const bool reads_storage =
        outline_.aliases.has_overreach() || (one.claim != nowhere && outline_.targets[one.claim].overreaches);
    return reads_storage ? region{} : region_of(one.value);
  }

  template <class Visit>
  bool scan(std::uint32_t index, const region& written, Visit& visit) {
    space& home = spaces_[index];
    std::size_t seen = 0;
    for (std::uint32_t* link = &home.pending; *link != nowhere;) {
      std::uint32_t& next = next_pending_[*link - body_.first_read];
      if (is_done(*link)) {
        *link = next;
      } else if (++seen > longest_list) {
        crowd_from(home, *link);
      } else if (region_read(*link).overlaps(written) && !visit(outline_.reads[*link])) {
        return false;
      } else {
        link = &next;
      }
    }
    const auto visit_index = [&](std::uint32_t i) { return visit(outline_.reads[i]); };
    if (home.crowd && !home.crowd->for_each(
                          written, [&](std::uint32_t i) { return is_done(i); }, visit_index))
      return false;
    if (seen > longest_list) crowd_from(home, home.pending);
    return true;
  }

  /// Moves the rest of a list into the crowd, earliest read first.
  void crowd_from(space& home, std::uint32_t& link) {
    if (!home.crowd) home.crowd = std::make_unique<read_crowd>();
    std::vector<std::uint32_t> moved;
    for (; link != nowhere; link = next_pending_[link - body_.first_read]) {
      if (!is_done(link)) moved.push_back(link);
    }
    for (auto each = moved.rbegin(); each != moved.rend(); ++each) home.crowd->add(*each, region_read(*each));
  }

  const graph_outline& outline_;
  const ir_index& ir_;
  body_id body_id_;
  const body_outline& body_;
  schedule& order_;
  large_vector<placement> placements_;
  large_vector<std::uint32_t> next_pending_;
  large_vector<space> spaces_;
  large_vector<buffer_facts> buffers_;
  large_vector<done_entry> done_;
};

}  // namespace hoplite::detail::reinplacing
