// From who may hold which buffer, and when each holder is used, to the steps for which addresses are reserved.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include <hoplite/analysis/detail/disjoint_sets.hpp>
#include <hoplite/passes/plan_memory/detail/boxes.hpp>
#include <hoplite/passes/plan_memory/types.hpp>
#include <hoplite/support/id_vector.hpp>

namespace hoplite::detail::planning {

using holder_id = id<struct holder_tag>;

/// The invariant of every plan: a buffer is reserved from the step that makes it to the last use of anything that may
/// *hold* it, that is, lie in its memory. Holding is transitive, and may form cycles, as a loop's carries do.
class reservations {
 public:
  static constexpr std::int64_t for_ever = interval::highest;
  static constexpr std::int64_t on_return = for_ever - 1;

  holder_id next_holder() const { return holders_.next_id(); }
  holder_id add_holders(std::size_t count) {
    const holder_id first = next_holder();
    holders_.resize(first.index + count);
    return first;
  }

  void hold(holder_id by, holder_id held) { lists_.push(holders_[by].held, held); }
  void use(holder_id of, std::int64_t step) { holders_[of].last_use = std::max(holders_[of].last_use, step); }

  std::size_t make(holder_id owner, planned_buffer made) {
    use(owner, made.start);
    origins_.push_back({owner, made.start});
    buffers_.push_back(std::move(made));
    return holders_[owner].buffer = buffers_.size() - 1;
  }

  /// Only for buffers that are one storage, or of which a run makes at most one.
  void share_address(std::size_t a, std::size_t b) { shared_.join(a, b); }
  std::size_t address_of(std::size_t buffer) const { return shared_.find(buffer); }

  /// The buffers that `from` may hold, among those whose holders came with `first` or later.
  std::vector<std::size_t> reach(holder_id from, holder_id first) {
    std::vector<std::size_t> found;
    ++search_;
    spread(from, [&](holder_id at) {
      if (at < first || std::exchange(holders_[at].search, search_) == search_) return false;
      if (holders_[at].buffer != no_buffer) found.push_back(holders_[at].buffer);
      return true;
    });
    return found;
  }

  void reserve_from(std::size_t buffer, std::int64_t step) {
    buffers_[buffer].start = std::min(buffers_[buffer].start, step);
  }

  /// A later trip may find the buffer in the body's input `carry`.
  void note_carried(std::size_t buffer, holder_id carry) { carried_.emplace_back(buffer, carry); }

  /// Fills in the plan's buffers, and the blocks of its arenas.
  void finish(std::int64_t steps, bool with_outputs, memory_plan& plan) && {
    pass_on_last_uses();
    std::map<std::pair<device_kind, std::int16_t>, std::map<std::size_t, std::vector<std::size_t>>> blocks;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      planned_buffer& each = buffers_[i];
      const std::int64_t last = holders_[origins_[i].owner].last_use;
      each.end = std::min(last, steps) + 1;
      if (last == on_return && !with_outputs && each.placement == buffer_placement::arena)
        each.placement = buffer_placement::output;
      if (last == for_ever) each.placement = buffer_placement::kept;
      if (each.placement == buffer_placement::arena)
        blocks[{each.device.kind, each.device.index}][address_of(i)].push_back(i);
    }
    count_slots();
    for (auto& [where, of_device] : blocks) {
      arena_plan& part = plan.parts.emplace_back(arena_plan{{where.first, where.second}});
      for (auto& [address, members] : of_device) {
        join_lifetimes(members);
        part.blocks.push_back(std::move(members));
      }
    }
    plan.buffers = std::move(buffers_);
  }

 private:
  static constexpr std::size_t no_buffer = ~std::size_t{0};
  /// Each carry is followed to all that it may hold, which is quadratic if thousands of them trade places.
  static constexpr std::size_t most_visits = std::size_t{1} << 26U;

  struct holder {
    std::int64_t last_use = -1;
    std::size_t buffer = no_buffer;
    std::size_t search = 0;  ///< the last that met it
    list_pool<holder_id>::list held{};
  };

  struct origin {
    holder_id owner;
    std::int64_t step;
  };

  template <class Enter>
  void spread(holder_id from, Enter enter) {
    for (waiting_.push_back(from); !waiting_.empty();) {
      const holder_id at = waiting_.back();
      waiting_.pop_back();
      if (++visits_ > most_visits)
        fail("the graph is too large to plan: its values may alias in over ", most_visits, " ways");
      if (enter(at)) lists_.for_each(holders_[at].held, [&](holder_id held) { waiting_.push_back(held); });
    }
  }

  void pass_on_last_uses() {
    ++search_;
    const auto latest_first = [&](std::size_t i) { return -holders_[holder_id(i)].last_use; };
    for (const std::size_t i : packing::sorted_by(holders_.size(), latest_first)) {
      const std::int64_t step = holders_[holder_id(i)].last_use;
      spread(holder_id(i), [&](holder_id at) {
        use(at, step);
        return std::exchange(holders_[at].search, search_) != search_;
      });
    }
  }

  /// What an earlier trip made can only be reached through a carry. If all of those are dead when it is made again, one
  /// slot will do. Otherwise each of them may occupy one.
  ///
  ///     t = mm(h, w);  return tanh(t)    # 1 slot: h is dead before tanh writes
  ///     return mm(h, w)                  # 2 slots
  void count_slots() {
    struct tally {
      std::int64_t made = for_ever;
      std::int64_t carries = 0;
      std::int64_t last_use = -1;
    };
    std::vector<tally> tallies(buffers_.size());
    for (auto& [buffer, carry] : carried_) buffer = address_of(buffer);
    std::sort(carried_.begin(), carried_.end());
    carried_.erase(std::unique(carried_.begin(), carried_.end()), carried_.end());
    for (const auto& [address, carry] : carried_) {
      ++tallies[address].carries;
      tallies[address].last_use = std::max(tallies[address].last_use, holders_[carry].last_use);
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      tally& own = tallies[address_of(i)];
      own.made = std::min(own.made, origins_[i].step);
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const tally& own = tallies[address_of(i)];
      if (own.last_use >= own.made) buffers_[i].slots = 1 + own.carries;
    }
  }

  void join_lifetimes(const std::vector<std::size_t>& members) {
    std::int64_t start = for_ever;
    std::int64_t end = 0;
    for (const std::size_t i : members)
      start = std::min(start, buffers_[i].start), end = std::max(end, buffers_[i].end);
    for (const std::size_t i : members) buffers_[i].start = start, buffers_[i].end = end;
  }

  id_vector<holder_id, holder> holders_;
  list_pool<holder_id> lists_;
  std::vector<planned_buffer> buffers_;
  std::vector<origin> origins_;  ///< by buffer
  disjoint_sets shared_;
  std::vector<std::pair<std::size_t, holder_id>> carried_;
  std::vector<holder_id> waiting_;
  std::size_t search_ = 0;
  std::size_t visits_ = 0;
};

}  // namespace hoplite::detail::planning
