// The reads that have yet to happen, by the allocation that they read.
#pragma once

#include <memory>
#include <queue>
#include <vector>

#include <hoplite/passes/reinplace/detail/buffers.hpp>
#include <hoplite/passes/reinplace/detail/read_index.hpp>

namespace hoplite::detail::reinplacing {

/// A search drops the reads that it finds done, sets aside those that come too late for it, and indexes long lists.
/// None of that changes an answer, so it is `const`.
class pending_reads {
 public:
  pending_reads(const graph_facts& facts, body_id body, const buffers& memory, const schedule& order)
      : facts_(facts),
        memory_(memory),
        order_(order),
        all_(facts.bodies[body].reads),
        next_(all_.count),
        steps_(facts.limits.steps_per_read * all_.count) {
    lists_.reserve(facts.ir.values(body).size() / 2 + 2);
  }

  /// Call it once the version is placed.
  void add_reads_of(node_id root) {
    const allocation_id at = memory_.of(root).allocation;
    lists_.resize(memory_.allocation_count());
    for (read_id each = facts_[root].first_read; each; each = facts_.reads[each].next) {
      next_[all_.offset_of(each)] = std::exchange(lists_[at].first, each);
    }
    if (members* joined = lists_[memory_.name_of_buffer(at)].joined.get()) enlist(*joined, at);
  }

  void join(allocation_id kept, allocation_id merged) {
    if (kept == merged) return;
    lists_.resize(memory_.allocation_count());
    members& into = members_of(kept);
    const members& from = members_of(merged);
    into.exact.insert(into.exact.end(), from.exact.begin(), from.exact.end());
    into.may_alias.insert(into.may_alias.end(), from.may_alias.begin(), from.may_alias.end());
    lists_[merged].joined.reset();
  }

  /// Calls `visit(read)` on each pending read that may meet `written` and has a position of at most `until`, until it
  /// returns false or the steps run out. Returns whether all passed.
  template <class Visit>
  bool all_of(allocation_id at, const region& written, std::uint32_t until, Visit visit) const {
    steps_.add(facts_.limits.steps_per_search);
    const auto counted = [&](const read& each) { return steps_.take() && visit(each); };
    if (!scan(at, written, until, counted)) return false;
    members* joined = lists_[memory_.name_of_buffer(at)].joined.get();
    return joined == nullptr || ((!memory_[at].may_alias || scan_others(joined->exact, at, until, counted)) &&
                                 scan_others(joined->may_alias, at, until, counted));
  }

  step_budget& steps() const { return steps_; }

 private:
  /// Those of a buffer's allocations that may have pending reads.
  struct members {
    std::vector<allocation_id> exact;
    std::vector<allocation_id> may_alias;
  };

  using placed_read = std::pair<std::uint32_t, read_id>;
  using earliest_first = std::priority_queue<placed_read, std::vector<placed_read>, std::greater<>>;

  struct read_list {
    read_id first{};
    bool is_member = false;
    std::unique_ptr<read_index> index{};
    std::unique_ptr<earliest_first> set_aside{};
    std::unique_ptr<members> joined{};  ///< of the buffer that this allocation names, unless it is alone
  };

  void enlist(members& joined, allocation_id at) {
    if (!std::exchange(lists_[at].is_member, true))
      (memory_[at].may_alias ? joined.may_alias : joined.exact).push_back(at);
  }

  members& members_of(allocation_id name) {
    if (!lists_[name].joined) enlist(*(lists_[name].joined = std::make_unique<members>()), name);
    return *lists_[name].joined;
  }

  bool is_done(read_id at) const {
    const read& one = facts_.reads[at];
    return (one.node && order_.is_done(one.node)) || memory_.is_saved(one.value);
  }

  /// Whether the read is to be taken out of the list, or its index.
  bool leaves(read_list& list, read_id at, std::uint32_t until) const {
    if (is_done(at)) return true;
    if (facts_.reads[at].position <= until) return false;
    if (!list.set_aside) list.set_aside = std::make_unique<earliest_first>();
    list.set_aside->emplace(facts_.reads[at].position, at);
    return true;
  }

  void take_back(read_list& list, std::uint32_t until) const {
    for (earliest_first* late = list.set_aside.get(); late != nullptr && !late->empty() && late->top().first <= until;
         late->pop()) {
      next_[all_.offset_of(late->top().second)] = std::exchange(list.first, late->top().second);
    }
  }

  region region_read(read_id at) const {
    const read& one = facts_.reads[at];
    const bool reads_storage = facts_.is_exposed[one.value] || (one.claim && facts_.candidates[one.claim].overreaches);
    if (reads_storage) return {};
    // An empty view has no byte to meet, but a kernel that writes may refuse it if it has become its `out` too.
    const region where = memory_.region_of(one.value);
    return one.node && facts_.aliases[one.node].writes && where.type != nullptr && is_empty(*where.type) ? region{}
                                                                                                         : where;
  }

  template <class Visit>
  bool scan_others(std::vector<allocation_id>& others, allocation_id own, std::uint32_t until, Visit& visit) const {
    for (std::size_t i = others.size(); i-- > 0;) {
      if (others[i] != own && !(steps_.take() && scan(others[i], {}, until, visit))) return false;
      read_list& other = lists_[others[i]];
      if (other.first || (other.index && !other.index->empty()) || (other.set_aside && !other.set_aside->empty()))
        continue;
      other.is_member = false;
      others[i] = others.back();
      others.pop_back();
    }
    return true;
  }

  template <class Visit>
  bool scan(allocation_id at, const region& written, std::uint32_t until, Visit& visit) const {
    read_list& list = lists_[at];
    take_back(list, until);
    std::size_t seen = 0;
    for (read_id* link = &list.first; *link;) {
      read_id& next = next_[all_.offset_of(*link)];
      if (leaves(list, *link, until)) {
        *link = next;
      } else if (++seen > facts_.limits.scanned_reads) {
        index_from(list, *link);
      } else if (region_read(*link).may_overlap(written) && !visit(facts_.reads[*link])) {
        return false;
      } else {
        link = &next;
      }
    }
    const auto leaves_index = [&](read_id each) { return leaves(list, each, until); };
    const auto visit_indexed = [&](read_id each) { return visit(facts_.reads[each]); };
    if (list.index && !list.index->all_of(written, steps_, leaves_index, visit_indexed)) return false;
    if (seen > facts_.limits.scanned_reads) index_from(list, list.first);
    return true;
  }

  /// Moves the rest of a list into the index, earliest read first.
  void index_from(read_list& list, read_id& link) const {
    if (!list.index) list.index = std::make_unique<read_index>(facts_.limits);
    std::vector<read_id> moved;
    for (; link; link = next_[all_.offset_of(link)]) {
      if (!is_done(link)) moved.push_back(link);
    }
    for (auto each = moved.rbegin(); each != moved.rend(); ++each) list.index->add(*each, region_read(*each));
  }

  const graph_facts& facts_;
  const buffers& memory_;
  const schedule& order_;
  id_range<read_id> all_;
  mutable large_vector<read_id> next_;
  mutable step_budget steps_;
  mutable id_vector<allocation_id, read_list> lists_;
};

}  // namespace hoplite::detail::reinplacing
