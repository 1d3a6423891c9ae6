// Many views of one storage, indexed by where they lie, so that another view is compared only with those near it.
#pragma once

#include <bit>
#include <map>
#include <tuple>

#include <hoplite/shape/detail/footprint.hpp>

namespace hoplite::detail::regions {

/// Joins axes until each steps over all that the smaller ones reach. That can only add points.
inline void make_nested(lattice::axes& all) {
  lattice::normalize(all);
  std::size_t kept = 0;
  std::int64_t below = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    lattice::axis next = all[i];
    while (kept > 0 && next.step <= below) {
      const lattice::axis inner = all[--kept];
      const std::int64_t step = std::gcd(next.step, inner.step);
      next = {step, (next.step * next.last + inner.step * inner.last) / step};
      below -= inner.step * inner.last;
    }
    all[kept++] = next;
    below += next.step * next.last;
  }
  all.resize(kept);
}

/// The least point of nested axes that is at least `from`, which must not be beyond their reach.
inline std::int64_t next_point(const lattice::axes& nested, std::int64_t from) {
  std::int64_t point = 0;
  std::int64_t below = lattice::reach(nested);
  for (auto one = nested.rbegin(); one != nested.rend(); ++one) {
    below -= one->step * one->last;
    if (const std::int64_t gap = from - point - below; gap > 0) point += (gap + one->step - 1) / one->step * one->step;
  }
  return point;
}

enum class search_step : std::uint8_t { keep, drop, stop };

/// Views are in one *family* if their footprints have the same steps, and sizes that round up to the same powers of 2.
/// The starts at which a member would meet a given view form a lattice, so a search leaps between that and the
/// family's sorted starts. Rows, columns and tiles thus all cost a few steps.
template <class Item>
class region_index {
 public:
  /// The items whose footprints are like the view's and start where it does. The caller adds its own to them.
  std::vector<Item>& items_at(const located_view& view) {
    family_key key{view.own_frame()};
    std::optional<footprint> own = view.in(key.by);
    if (!own) return families_[{}][0];
    key.is_placed = true;
    lattice::normalize(own->axes);
    for (const lattice::axis& one : own->axes) {
      const auto count = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(one.last) + 1));
      key.axes.push_back({one.step, count - 1});
    }
    return families_[key][own->start];
  }

  /// Calls `visit(item)`, which returns a `search_step`, on each item that may overlap the view, and on a few more.
  /// `may_go_on()` is asked before each step. Returns whether the search came to its end.
  template <class MayGoOn, class Visit>
  bool for_each_near(const located_view& view, MayGoOn may_go_on, Visit visit) {
    std::optional<frame> by;
    std::optional<footprint> sought;
    for (auto family = families_.begin(); family != families_.end();) {
      auto& [key, members] = *family;
      if (by != key.by) sought = view.in(by.emplace(key.by));
      const bool has_ended = may_go_on() && search(members, meeting_starts(key, sought), may_go_on, visit);
      family = members.empty() ? families_.erase(family) : std::next(family);
      if (!has_ended) return false;
    }
    return true;
  }

  bool empty() const { return families_.empty(); }

 private:
  struct family_key {
    frame by{};
    bool is_placed = false;
    lattice::axes axes{};

    bool operator<(const family_key& other) const {
      if (const int by_frame = order(by, other.by)) return by_frame < 0;
      if (is_placed != other.is_placed) return other.is_placed;
      return std::lexicographical_compare(axes.begin(), axes.end(), other.axes.begin(), other.axes.end(),
                                          [](const lattice::axis& a, const lattice::axis& b) {
                                            return std::tie(a.step, a.last) < std::tie(b.step, b.last);
                                          });
    }
  };
  using members_by_start = std::map<std::int64_t, std::vector<Item>>;

  /// With nested axes.
  static footprint meeting_starts(const family_key& key, const std::optional<footprint>& sought) {
    if (!key.is_placed || !sought) return {-lattice::max_reach, {{1, 2 * lattice::max_reach}}};
    footprint starts{sought->start - lattice::reach(key.axes), sought->axes};
    starts.axes.insert(starts.axes.end(), key.axes.begin(), key.axes.end());
    make_nested(starts.axes);
    return starts;
  }

  template <class MayGoOn, class Visit>
  static bool search(members_by_start& members, const footprint& starts, MayGoOn& may_go_on, Visit& visit) {
    const std::int64_t last = starts.start + lattice::reach(starts.axes);
    for (auto at = members.lower_bound(starts.start); at != members.end() && at->first <= last;) {
      const std::int64_t next = starts.start + next_point(starts.axes, at->first - starts.start);
      if (next != at->first) {
        if (!may_go_on()) return false;
        at = members.lower_bound(next);
        continue;
      }
      std::vector<Item>& items = at->second;
      for (std::size_t i = items.size(); i-- > 0;) {
        const search_step step = may_go_on() ? visit(items[i]) : search_step::stop;
        if (step == search_step::stop) return false;
        if (step == search_step::keep) continue;
        std::swap(items[i], items.back());
        items.pop_back();
      }
      at = items.empty() ? members.erase(at) : std::next(at);
    }
    return true;
  }

  std::map<family_key, members_by_start> families_;
};

}  // namespace hoplite::detail::regions
