// Two packers that never take a choice back. Each is given the boxes in the order in which it should prefer them.
#pragma once

#include <map>
#include <optional>
#include <set>

#include <hoplite/passes/plan_memory/detail/boxes.hpp>

namespace hoplite::detail::packing {

/// The boxes not yet placed, as a k-d tree over their starts and ends.
class waiting_boxes {
 public:
  waiting_boxes(std::span<const box> boxes, std::span<const std::size_t> order)
      : tree_(2 * boxes.size()), leaves_(boxes.size()) {
    std::vector<entry> all;
    all.reserve(order.size());
    for (const std::size_t i : order) all.push_back({boxes[i].start, boxes[i].end, all.size()});
    build(1, all, true);
  }

  /// Removes the first box of the order that lies within these slices, and gives its place in the order.
  std::optional<std::size_t> take(std::size_t start, std::size_t end) {
    const std::size_t rank = find(1, {start, end, gone});
    if (rank == gone) return std::nullopt;
    tree_[leaves_[rank]] = {0, gone, gone};
    for (std::size_t at = leaves_[rank] / 2; at > 0; at /= 2) sum_up(at);
    return rank;
  }

 private:
  static constexpr std::size_t gone = ~std::size_t{0};

  /// Of a subtree: its latest start, its earliest end, and its first box.
  struct entry {
    std::size_t start = 0;
    std::size_t end = 0;
    std::size_t rank = 0;
  };

  bool is_leaf(std::size_t at) const { return at >= leaves_.size(); }
  std::size_t leaves_under(std::size_t at) const {
    std::size_t count = 0;
    for (std::size_t low = at, high = at + 1; low < tree_.size(); low *= 2, high *= 2)
      count += std::clamp(high, leaves_.size(), tree_.size()) - std::max(low, leaves_.size());
    return count;
  }

  void sum_up(std::size_t at) {
    const entry& a = tree_[2 * at];
    const entry& b = tree_[2 * at + 1];
    tree_[at] = {std::max(a.start, b.start), std::min(a.end, b.end), std::min(a.rank, b.rank)};
  }

  void build(std::size_t at, std::span<entry> all, bool by_start) {
    if (is_leaf(at)) {
      tree_[leaves_[all[0].rank] = at] = all[0];
      return;
    }
    const std::size_t half = leaves_under(2 * at);
    std::nth_element(all.data(), all.data() + half, all.data() + all.size(),
                     [&](const entry& a, const entry& b) { return by_start ? a.start < b.start : a.end < b.end; });
    build(2 * at, all.first(half), !by_start);
    build(2 * at + 1, all.subspan(half), !by_start);
    sum_up(at);
  }

  std::size_t find(std::size_t at, entry wanted) const {
    const entry& here = tree_[at];
    if (here.start < wanted.start || here.end > wanted.end || here.rank >= wanted.rank) return wanted.rank;
    if (is_leaf(at)) return here.rank;
    const std::size_t better = tree_[2 * at].rank == here.rank ? 2 * at : 2 * at + 1;
    wanted.rank = find(better, wanted);
    return find(better ^ 1U, wanted);
  }

  std::vector<entry> tree_;
  std::vector<std::size_t> leaves_;  ///< by rank
};

/// Builds from the bottom up: the lowest stretch of the skyline takes a box, or else rises to its lower neighbour.
/// It stays quick however many boxes are live at once.
inline offsets fill_skyline(std::span<const box> boxes, std::span<const std::size_t> order) {
  const std::size_t slices = slice_count(boxes);
  std::map<std::size_t, std::int64_t> skyline{{0, 0}, {slices, most_bytes}};  // each stretch's start and height
  std::set<std::pair<std::int64_t, std::size_t>> lowest{{0, 0}};
  const auto join_to_previous = [&](auto stretch) {
    if (stretch == skyline.begin() || std::prev(stretch)->second != stretch->second) return;
    lowest.erase({stretch->second, stretch->first});
    skyline.erase(stretch);
  };
  const auto set_height = [&](std::size_t start, std::int64_t height) {
    lowest.emplace(height, start);
    return skyline.insert_or_assign(start, height).first;
  };

  waiting_boxes waiting(boxes, order);
  offsets at(boxes.size());
  for (std::size_t placed = 0; placed < boxes.size();) {
    const auto [height, start] = lowest.extract(lowest.begin()).value();
    auto stretch = skyline.find(start);
    const auto [end, next_height] = *std::next(stretch);
    if (const std::optional<std::size_t> rank = waiting.take(start, end)) {
      const box& chosen = boxes[order[*rank]];
      const std::int64_t offset = at[order[*rank]] = align_up(height, chosen.alignment);
      if (start < chosen.start) set_height(start, height);
      if (chosen.end < end) set_height(chosen.end, height);
      stretch = set_height(chosen.start, offset + chosen.size);
      ++placed;
    } else {
      set_height(start, start == 0 ? next_height : std::min(next_height, std::prev(stretch)->second));
    }
    if (std::next(stretch)->first < slices) join_to_previous(std::next(stretch));
    join_to_previous(stretch);
  }
  return at;
}

/// Which addresses are taken when, as a segment tree over the slices.
class taken_addresses {
 public:
  taken_addresses(std::size_t slices, step_budget& budget) : slices_(slices), tree_(2 * slices), budget_(budget) {}

  /// Puts the box as low as it fits.
  std::int64_t place(const box& next) {
    std::vector<const ranges*> in_the_way;
    const auto avoid = [&](const ranges& taken) {
      if (!taken.empty()) in_the_way.push_back(&taken);
    };
    visit(
        next, [&](node& inside) { avoid(inside.somewhere); }, [&](node& above) { avoid(above.throughout); });
    std::int64_t offset = 0;
    for (std::size_t i = 0, clear = 0; clear < in_the_way.size(); i = (i + 1) % in_the_way.size(), ++clear) {
      const ranges& taken = *in_the_way[i];
      budget_.spend(8);
      for (auto each = taken.begin() + first_past(taken, offset);
           each != taken.end() && each->first < offset + next.size; ++each) {
        offset = std::max(offset, align_up(each->second, next.alignment));
        clear = 0;
        budget_.spend(1);
      }
    }
    const range own{offset, offset + next.size};
    const auto mark_somewhere = [&](node& each) { add(each.somewhere, own); };
    visit(
        next, [&](node& inside) { add(inside.throughout, own), mark_somewhere(inside); }, mark_somewhere);
    return offset;
  }

 private:
  using range = std::pair<std::int64_t, std::int64_t>;
  using ranges = std::vector<range>;  ///< rising, with gaps between them

  struct node {
    ranges throughout;  ///< by boxes that cover all its slices, but not all of its parent's
    ranges somewhere;   ///< by those, and by the boxes of the nodes below it
  };

  /// Visits the fewest nodes that make up the box's slices, and all that lie above its first and its last.
  template <class Inside, class Above>
  void visit(const box& of, Inside inside, Above above) {
    for (std::size_t low = of.start + slices_, high = of.end + slices_; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) inside(tree_[low++]);
      if (high % 2 == 1) inside(tree_[--high]);
    }
    for (std::size_t low = (of.start + slices_) / 2, high = (of.end - 1 + slices_) / 2; high > 0; low /= 2, high /= 2) {
      if (low > 0) above(tree_[low]);
      if (high != low) above(tree_[high]);
    }
  }

  static std::ptrdiff_t first_past(const ranges& all, std::int64_t address) {
    const auto ends_by = [&](const range& each) { return each.second <= address; };
    return std::partition_point(all.begin(), all.end(), ends_by) - all.begin();
  }

  void add(ranges& to, range added) {
    const auto first = to.begin() + first_past(to, added.first - 1);
    auto last = first;
    for (; last != to.end() && last->first <= added.second; ++last)
      added = {std::min(added.first, last->first), std::max(added.second, last->second)};
    budget_.spend(8 + to.size() / 16);
    if (first == last) return void(to.insert(first, added));
    *first = added;
    to.erase(first + 1, last);
  }

  std::size_t slices_;
  std::vector<node> tree_;
  step_budget& budget_;
};

/// Nothing if the budget ends first.
inline std::optional<offsets> first_fit(std::span<const box> boxes, std::span<const std::size_t> order,
                                        step_budget& budget) {
  taken_addresses taken(slice_count(boxes), budget);
  offsets at(boxes.size());
  for (const std::size_t i : order) {
    if (budget.is_spent()) return std::nullopt;
    at[i] = taken.place(boxes[i]);
  }
  return at;
}

}  // namespace hoplite::detail::packing
