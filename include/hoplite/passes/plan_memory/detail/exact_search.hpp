// Finds a packing under a given height, or proves that there is none.
#pragma once

#include <bit>
#include <limits>
#include <random>

#include <hoplite/passes/plan_memory/detail/boxes.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite::detail::packing {

/// Each box has a `floor`, the lowest offset still open to it. The search takes a box whose floor is no higher than
/// that of any box it meets. In a packing that is pushed down as far as it goes, that box lies on its floor or on one
/// of those others, so trying both misses nothing. It restarts often, and goes first to the slices that failed before.
class exact_search {
 public:
  struct item : box {
    std::int64_t floor = 0;  ///< its offset, once the search has succeeded
    bool is_pinned = false;  ///< to its floor
    double preference = 0;
  };

  exact_search(std::span<item> items, std::size_t slices, std::int64_t capacity, step_budget& budget)
      : items_(items), slices_(slices + 1), capacity_(capacity), budget_(budget) {
    for (item& each : items) waiting_.push_back(&each);
  }

  /// `maybe` if the budget or the runs are used up.
  truth solve(std::size_t most_runs) {
    std::minstd_rand random;
    for (std::size_t run = 0; run < most_runs && !budget_.is_spent(); ++run) {
      for (item& each : items_) {
        const auto length = static_cast<double>(each.length());
        const double size = static_cast<double>(each.size) / static_cast<double>(capacity_);
        const double noise = run < 3 ? 1 : 1 + static_cast<double>(random() % 1024) / 1024;
        each.preference = noise * (run % 3 == 0 ? length + size : run % 3 == 1 ? length * size : size);
      }
      for (slice& each : slices_) each.failures *= 0.9;
      choices_left_ = 4 * items_.size() * luby(run / 3 + 1);
      if (place_parts(waiting_)) return truth::yes;
      if (!is_cut_short()) return truth::no;
      undo(0);
    }
    return truth::maybe;
  }

 private:
  using group = std::span<item*>;

  struct slice {
    std::int64_t load = 0;      ///< of the waiting boxes
    std::int64_t floor = 0;     ///< their lowest
    std::int64_t on_floor = 0;  ///< how many have it
    std::int64_t load_change = 0;
    std::int64_t count_change = 0;
    double failures = 0;
  };

  /// 1, 1, 2, 1, 1, 2, 4, 1 and so on: within a logarithm of the best restart schedule, whatever the problem.
  static std::size_t luby(std::size_t i) {
    const std::size_t power = std::bit_floor(i);
    return i + 1 == 2 * power ? power : luby(i + 1 - power);
  }

  bool is_cut_short() const { return choices_left_ == 0 || budget_.is_spent(); }

  void raise(item& each, std::int64_t floor) {
    trail_.emplace_back(&each, std::exchange(each.floor, align_up(floor, each.alignment)));
  }
  void undo(std::size_t kept) {
    for (; trail_.size() > kept; trail_.pop_back()) trail_.back().first->floor = trail_.back().second;
  }

  static box span_of(group all) {
    box whole{all[0]->start, all[0]->end};
    for (const item* each : all) whole = {std::min(whole.start, each->start), std::max(whole.end, each->end)};
    return whole;
  }

  /// Boxes on either side of a moment that none spans are problems of their own. The harder goes first.
  bool place_parts(group all) {
    if (all.empty()) return true;
    const box whole = span_of(all);
    budget_.spend(all.size() + whole.length());
    for (const item* each : all) ++slices_[each->start].count_change, --slices_[each->end - 1].count_change;
    std::size_t hardest = whole.start;
    for (std::size_t s = whole.start; s < whole.end; ++s) {
      if (slices_[s].failures > slices_[hardest].failures) hardest = s;
    }
    std::size_t cut = whole.end;
    std::int64_t spanning = 0;
    for (std::size_t s = whole.start; s < whole.end; ++s) {
      spanning += std::exchange(slices_[s].count_change, 0);
      if (spanning == 0 && s + 1 < whole.end && (cut == whole.end || cut <= hardest)) cut = s + 1;
    }
    if (cut == whole.end) return place(all, whole);
    // Both halves stay sorted. std::stable_partition of libstdc++ 12 makes clang 19 warn in a host's build.
    std::size_t count = 0;
    second_half_.clear();
    for (item* each : all) ((each->start < cut) == (hardest < cut) ? all[count++] : second_half_.emplace_back()) = each;
    std::copy(second_half_.begin(), second_half_.end(), all.data() + count);
    return place_parts(all.first(count)) && place_parts(all.subspan(count));
  }

  bool place(group all, const box& whole) {
    while (!is_cut_short()) {
      --choices_left_;
      if (!survey(all, whole)) return false;
      item& chosen = move_choice_to_end(all, tightest_valley(whole));
      const group rest = all.first(all.size() - 1);
      const std::size_t before = trail_.size();
      const std::int64_t top = chosen.floor + chosen.size;
      std::int64_t next_floor = most_bytes;
      bool has_room = true;
      for (item* other : rest) {
        if (!other->meets(chosen)) continue;
        next_floor = std::min(next_floor, other->floor + other->size);
        if (other->floor >= top) continue;
        has_room = has_room && !other->is_pinned;
        raise(*other, top);
      }
      if (has_room && place_parts(rest)) return true;
      undo(before);
      if (chosen.is_pinned || next_floor == most_bytes) return false;
      // Its equals would fail in the same place.
      const item failed = chosen;
      for (item* each : all) {
        if (each->floor == failed.floor && !each->is_pinned && *each == static_cast<const box&>(failed))
          raise(*each, next_floor);
      }
    }
    return false;
  }

  /// Fills in the slices. False if, in some slice, the boxes that must lie above some floor don't fit there.
  bool survey(group all, const box& whole) {
    // An insertion sort, as few floors have changed since the last.
    for (std::size_t i = 1; i < all.size(); ++i) {
      std::size_t at = i;
      item* const moved = all[i];
      for (; at > 0 && moved->floor > all[at - 1]->floor; --at) all[at] = all[at - 1];
      all[at] = moved;
      budget_.spend(2 + (i - at) / 2);
    }
    for (std::size_t s = whole.start; s < whole.end; ++s) slices_[s].load = 0;
    for (std::size_t i = 0; i < all.size();) {
      const std::int64_t floor = all[i]->floor;
      box level = *all[i];
      for (; i < all.size() && all[i]->floor == floor; ++i) {
        const item& each = *all[i];
        slices_[each.start].load_change += each.size, ++slices_[each.start].count_change;
        slices_[each.end].load_change -= each.size, --slices_[each.end].count_change;
        level = {std::min(level.start, each.start), std::max(level.end, each.end)};
      }
      if (!add_level(level, floor)) return false;
    }
    return true;
  }

  bool add_level(const box& level, std::int64_t floor) {
    budget_.spend(level.length());
    std::int64_t load = 0;
    std::int64_t count = 0;
    bool fits = true;
    for (std::size_t s = level.start; s <= level.end; ++s) {
      slice& here = slices_[s];
      load += std::exchange(here.load_change, 0);
      count += std::exchange(here.count_change, 0);
      if (count == 0) continue;
      here.load += load, here.floor = floor, here.on_floor = count;
      if (here.load > capacity_ - floor && std::exchange(fits, false)) ++here.failures;
    }
    return fits;
  }

  /// Among the slices of stretches that lie below both their neighbours: the one with the fewest choices per failure.
  std::size_t tightest_valley(const box& whole) const {
    std::size_t best = whole.start;
    double least = std::numeric_limits<double>::max();
    for (std::size_t start = whole.start, end = start; start < whole.end; start = end) {
      const std::int64_t floor = slices_[start].floor;
      while (end < whole.end && slices_[end].floor == floor) ++end;
      if ((start > whole.start && slices_[start - 1].floor < floor) || (end < whole.end && slices_[end].floor < floor))
        continue;
      for (std::size_t s = start; s < end; ++s) {
        const std::int64_t slack = capacity_ - floor - slices_[s].load;
        const auto choices = static_cast<double>(slices_[s].on_floor + (slack > 0 ? 1 : -1));
        const double score =
            choices / (1 + slices_[s].failures) + 1e-3 * static_cast<double>(slack) / static_cast<double>(capacity_);
        if (score < least) least = score, best = s;
      }
    }
    return best;
  }

  item& move_choice_to_end(group all, std::size_t s) const {
    const auto rank = [&](const item* each) {
      const bool is_choice = each->floor == slices_[s].floor && each->start <= s && s < each->end;
      return !is_choice ? -1 : each->is_pinned ? std::numeric_limits<double>::max() : each->preference;
    };
    const auto chosen =
        std::max_element(all.begin(), all.end(), [&](const item* a, const item* b) { return rank(a) < rank(b); });
    std::rotate(chosen, chosen + 1, all.end());
    return *all.back();
  }

  std::span<item> items_;
  std::vector<item*> waiting_;
  std::vector<item*> second_half_;
  std::vector<slice> slices_;
  std::vector<std::pair<item*, std::int64_t>> trail_;  ///< floors as they were
  std::int64_t capacity_;
  step_budget& budget_;
  std::size_t choices_left_ = 0;  ///< in this run
};

/// The search recurses once for each box.
inline constexpr std::size_t most_searched_boxes = 2048;

struct repacked {
  truth fits = truth::maybe;
  bool is_last = true;  ///< no wider window would help
};

/// Packs the boxes within a window of time again, around those that reach out of it. Of these, any that is too high
/// is ignored: its own turn comes later. A failure proves something only if none reaches out.
inline repacked repack(std::span<const box> boxes, const box& window, std::int64_t capacity, offsets& at,
                       step_budget& budget) {
  std::vector<exact_search::item> items;
  std::vector<std::size_t> members;
  bool is_whole = true;
  budget.spend(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (!boxes[i].meets(window)) continue;
    box inside = boxes[i];
    const bool reaches_out = inside.start < window.start || inside.end > window.end;
    is_whole = is_whole && !reaches_out;
    if (reaches_out && at[i] + inside.size > capacity) continue;
    inside.start = std::max(inside.start, window.start) - window.start;
    inside.end = std::min(inside.end, window.end) - window.start;
    items.push_back({inside, reaches_out ? at[i] : 0, reaches_out});
    members.push_back(i);
  }
  if (items.size() > most_searched_boxes) return {};
  // Among pinned boxes, a wider window is a better bet than another run.
  const truth fits = exact_search(items, window.length(), capacity, budget).solve(is_whole ? ~std::size_t{0} : 1);
  for (std::size_t k = 0; k < items.size() && fits == truth::yes; ++k) at[members[k]] = items[k].floor;
  return {fits == truth::no && !is_whole ? truth::maybe : fits, is_whole};
}

/// Brings a packing under `capacity`, with a window around each box that is too high. A window doubles until that
/// works, so a long problem costs only its tight places. Unless the answer is `yes`, `at` is no packing any more.
inline truth lower_to(std::span<const box> boxes, std::int64_t capacity, offsets& at, step_budget& budget) {
  const std::size_t slices = slice_count(boxes);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (std::size_t margin = 16; at[i] + boxes[i].size > capacity; margin *= 2) {
      const box window{boxes[i].start - std::min(margin, boxes[i].start), std::min(boxes[i].end + margin, slices)};
      const repacked tried = repack(boxes, window, capacity, at, budget);
      if (tried.fits != truth::yes && (tried.is_last || budget.is_spent())) return tried.fits;
    }
  }
  return truth::yes;
}

}  // namespace hoplite::detail::packing
