// Exact answers about the points that constant strides reach, by a search with a budget.
#pragma once

#include <algorithm>
#include <cstdint>
#include <hoplite/shape/interval.hpp>
#include <hoplite/support/small_vector.hpp>
#include <hoplite/support/truth.hpp>
#include <numeric>
#include <utility>

namespace hoplite::detail::lattice {

/// The points 0, step, ..., last * step. A list of axes stands for all sums of one point from each.
struct axis {
  std::int64_t step;
  std::int64_t last;
};
using axes = small_vector<axis, 12>;

/// Callers keep every reach below this, so that no sum here overflows.
inline constexpr std::int64_t max_reach = std::int64_t{1} << 59U;

inline std::int64_t reach(const axes& all) {
  std::int64_t sum = 0;
  for (const axis& one : all) sum += one.step * one.last;
  return sum;
}

/// Sorts by step, smallest first, and joins axes that together make one unbroken progression.
inline void normalize(axes& all) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const axis next = all[i];
    if (next.step == 0 || next.last == 0) continue;
    std::size_t place = kept++;
    for (; place > 0 && all[place - 1].step > next.step; --place) all[place] = all[place - 1];
    all[place] = next;
  }
  const std::size_t sorted = std::exchange(kept, 0);
  for (std::size_t i = 0; i < sorted; ++i) {
    const axis next = all[i];
    axis* inner = kept > 0 ? &all[kept - 1] : nullptr;
    if (inner && next.step <= inner->step * (inner->last + 1) && next.step % inner->step == 0) {
      inner->last += next.last * (next.step / inner->step);
    } else {
      all[kept++] = next;
    }
  }
  all.resize(kept);
}

/// The sum of (slope * i + base) / divisor for i below `count`, rounded down each time. Nothing is negative.
inline algebra::wide floor_sum(algebra::wide count, algebra::wide slope, algebra::wide base, algebra::wide divisor) {
  algebra::wide sum = 0;
  while (count > 0) {
    sum += count * (count - 1) / 2 * (slope / divisor) + count * (base / divisor);
    slope %= divisor;
    // What is left counts the grid points under a line; count them along the other direction.
    const algebra::wide top = slope * count + base % divisor;
    count = top / divisor;
    base = top % divisor;
    std::swap(slope, divisor);
  }
  return sum;
}

/// How many pairs of indices on two axes give a point of at most `limit`.
inline algebra::wide pairs_up_to(axis a, axis b, std::int64_t limit) {
  if (limit < 0) return 0;
  const std::int64_t last = std::min(a.last, limit / a.step);
  const std::int64_t slack = limit - b.step * b.last;
  const std::int64_t full = slack < 0 ? 0 : std::min(last, slack / a.step) + 1;  // Indices on a that admit all of b.
  const std::int64_t partial = last + 1 - full;
  return algebra::wide{full} * (b.last + 1) + partial + floor_sum(partial, a.step, limit - last * a.step, b.step);
}

/// Decides whether normalized axes reach a point.
class search {
 public:
  explicit search(const axes& all) : axes_(all) {
    below_.push_back({0, 0});
    for (const axis& one : all) {
      below_.push_back({below_.back().reach + one.step * one.last, std::gcd(below_.back().gcd, one.step)});
    }
  }

  truth reaches(std::int64_t point) { return reaches(point, axes_.size()); }

 private:
  struct summary {
    std::int64_t reach;
    std::int64_t gcd;
  };

  /// x with a * x = 1 modulo m, for coprime a and m.
  static std::int64_t inverse(std::int64_t a, std::int64_t m) {
    std::int64_t x = 1;
    std::int64_t next_x = 0;
    for (std::int64_t b = m; b != 0;) {
      x = std::exchange(next_x, x - a / b * next_x);
      a = std::exchange(b, a % b);
    }
    return algebra::floor_remainder(x, m);
  }

  truth reaches(std::int64_t point, std::size_t count) {
    if (point == 0) return truth::yes;
    if (point < 0 || point > below_[count].reach || point % below_[count].gcd != 0) return truth::no;
    if (count == 1) return truth::yes;
    const axis outer = axes_[count - 1];
    const summary inner = below_[count - 1];
    if (count == 3 && axes_[0].step == 1 && std::min(outer.last, inner.reach / outer.step) > 2) {
      // A diagonal against a block would take a step for each row; counting takes a few.
      return to_truth(pairs_up_to(outer, axes_[1], point) > pairs_up_to(outer, axes_[1], point - axes_[0].last - 1));
    }
    // Only indices that leave a multiple of the inner gcd, within the inner reach, can succeed.
    const std::int64_t period = inner.gcd / below_[count].gcd;
    const std::int64_t last = std::min(outer.last, point / outer.step);
    std::int64_t index = point <= inner.reach ? 0 : (point - inner.reach + outer.step - 1) / outer.step;
    if (period > 1) {
      const algebra::wide wanted =
          algebra::wide{point / below_[count].gcd} * inverse(outer.step / below_[count].gcd, period);
      index += static_cast<std::int64_t>(algebra::floor_remainder<algebra::wide>(wanted - index, period));
    }
    for (; index <= last; index += period) {
      if (--budget_ < 0) return truth::maybe;
      if (const truth found = reaches(point - index * outer.step, count - 1); found != truth::no) return found;
    }
    return truth::no;
  }

  const axes& axes_;
  small_vector<summary, 13> below_;
  int budget_ = 1 << 14;
};

/// Whether two different choices of indices give one point. Steps may be negative.
inline truth repeats_a_point(axes all) {
  algebra::wide total = 0;
  for (axis& one : all) {
    if (one.last == 0) one.step = 0;
    if (one.last > 0 && one.step == 0) return truth::yes;
    total += (one.step < 0 ? -algebra::wide{one.step} : one.step) * one.last;
    if (total >= max_reach) return truth::maybe;
    one.step = one.step < 0 ? -one.step : one.step;
  }
  // Two choices differ last on some axis, by at least 1; on each earlier one they differ by -last to last.
  truth answer = truth::no;
  for (std::size_t differing = 0; differing < all.size(); ++differing) {
    if (all[differing].last == 0) continue;
    axes gaps{{all[differing].step, all[differing].last - 1}};
    std::int64_t point = -all[differing].step;
    for (std::size_t i = 0; i < differing; ++i) {
      gaps.push_back({all[i].step, 2 * all[i].last});
      point += all[i].step * all[i].last;
    }
    normalize(gaps);
    const truth found = search(gaps).reaches(point);
    if (found == truth::yes) return found;
    if (found == truth::maybe) answer = found;
  }
  return answer;
}

/// Whether all that `inner` reaches from `start` is reached by `outer`. Both are normalized. False past the budget.
inline bool covers(const axes& outer, const axes& inner, std::int64_t start, int& budget) {
  if (start < 0 || start + reach(inner) > reach(outer) || --budget < 0) return false;
  if (inner.empty()) return search(outer).reaches(start) == truth::yes;
  // Write the start and each step in the digits of `outer`. If no digit can overflow, every point is reached.
  const auto fits_digits = [&] {
    std::int64_t rest = start;
    axes steps = inner;
    for (std::size_t i = outer.size(); i-- > 0;) {
      std::int64_t digit = rest / outer[i].step;
      rest %= outer[i].step;
      for (axis& one : steps) {
        digit += one.step / outer[i].step * one.last;
        one.step %= outer[i].step;
      }
      if (digit > outer[i].last) return false;
    }
    return rest == 0 && reach(steps) == 0;
  };
  if (fits_digits()) return true;
  axes half = inner;
  const axis split = inner.back();
  const auto covers_part = [&](std::int64_t first, std::int64_t last) {
    half.assign(inner.begin(), inner.end() - 1);
    if (last > first) half.push_back({split.step, last - first});
    return covers(outer, half, start + first * split.step, budget);
  };
  return covers_part(0, split.last / 2) && covers_part(split.last / 2 + 1, split.last);
}

}  // namespace hoplite::detail::lattice
