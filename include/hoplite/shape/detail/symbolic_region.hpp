// Proofs about the bytes of two views whose layouts hold symbols.
#pragma once

#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::regions {

/// The bytes 0, step, ..., last * step.
struct axis {
  sym step;
  sym last;
};

/// All sums of `start` and one byte from each axis. It describes a view only while that has elements.
struct region {
  sym start;
  small_vector<axis, 5> axes;
};

/// Empty unless every step is provably positive or zero.
inline std::optional<region> region_of(const tensor_type& type, const sym& shift) {
  using namespace algebra;
  const std::int64_t width = element_size(type.dtype);
  region made{add(multiply(type.offset, width), shift), {}};
  if (width > 1) made.axes.push_back({1, width - 1});
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (is_unit(type.sizes[i]) || type.strides[i] == 0) continue;
    if (!provably_less_equal(0, type.strides[i])) return std::nullopt;
    made.axes.push_back({multiply(assuming_elements(type.strides[i], type.sizes), width), subtract(type.sizes[i], 1)});
  }
  return made;
}

inline sym reach(const region& of) {
  sym sum;
  for (const axis& one : of.axes) sum = algebra::add(sum, algebra::multiply(one.step, one.last));
  return sum;
}

/// Joins axes of which one continues another, as the dimensions of a contiguous tensor do.
inline void coalesce(region& of) {
  using namespace algebra;
  for (std::size_t i = 0; i < of.axes.size(); ++i) {
    const sym count = add(of.axes[i].last, 1);
    const sym span = multiply(of.axes[i].step, count);
    for (std::size_t j = 0; j < of.axes.size(); ++j) {
      if (j == i || !provably_equal(of.axes[j].step, span)) continue;
      of.axes[i].last = subtract(multiply(count, add(of.axes[j].last, 1)), 1);
      of.axes.erase(of.axes.begin() + static_cast<std::ptrdiff_t>(j));
      return coalesce(of);
    }
  }
}

/// A region seen as rows of `pitch` bytes: the rows that it spans, and what it covers within a row.
struct rows {
  sym first;
  sym last;
  region within;
};

/// Empty unless what lies within a row provably ends before the next row.
inline std::optional<rows> split(const region& whole, const sym& pitch) {
  using namespace algebra;
  auto [row, column] = divide(whole.start, pitch);
  if (pitch.is_constant() && column.is_constant()) {
    row = add(row, quotient(column, pitch));
    column = remainder(column, pitch);
  } else if (provably_less(column, 0)) {
    row = subtract(row, 1);
    column = add(column, pitch);
  }
  rows made{row, row, {column, {}}};
  for (const axis& one : whole.axes) {
    const auto [down, across] = divide(one.step, pitch);
    if (!provably_less_equal(0, down) || !provably_less_equal(0, across)) return std::nullopt;
    made.last = add(made.last, multiply(down, one.last));
    if (across != 0) made.within.axes.push_back({across, one.last});
  }
  if (!provably_less_equal(0, column) || !provably_less(add(column, reach(made.within)), pitch)) return std::nullopt;
  return made;
}

inline bool are_disjoint(const region& a, const region& b, int& budget) {
  using algebra::add;
  if (provably_less(add(a.start, reach(a)), b.start) || provably_less(add(b.start, reach(b)), a.start)) return true;
  small_vector<sym, 8> tried{1};
  for (const region* side : {&a, &b}) {
    for (const axis& one : side->axes) {
      if (std::find(tried.begin(), tried.end(), one.step) != tried.end()) continue;
      if (--budget < 0) return false;
      tried.push_back(one.step);
      const auto left = split(a, one.step);
      const auto right = left ? split(b, one.step) : std::nullopt;
      if (!left || !right) continue;
      if (provably_less(left->last, right->first) || provably_less(right->last, left->first)) return true;
      if (are_disjoint(left->within, right->within, budget)) return true;
    }
  }
  return false;
}

/// Tries both regions from the storage's start, where rows usually begin, and then from each other's.
inline bool are_disjoint(region a, region b) {
  int budget = 24;
  if (are_disjoint(a, b, budget)) return true;
  for (const region* origin : {&a, &b}) {
    const sym start = origin->start;
    if (start == 0) continue;
    a.start = algebra::subtract(a.start, start);
    b.start = algebra::subtract(b.start, start);
    budget = 12;
    if (are_disjoint(a, b, budget)) return true;
  }
  return false;
}

/// Whether `outer`, which has elements and starts at 0, reaches every byte of `inner`.
inline bool covers(const region& outer, const region& inner) {
  if (outer.axes.empty()) return inner.start == 0 && inner.axes.empty();
  for (std::size_t i = 0; i < outer.axes.size(); ++i) {
    const axis& top = outer.axes[i];
    const auto parts = split(inner, top.step);
    if (!parts || !provably_less_equal(0, parts->first) || !provably_less_equal(parts->last, top.last)) continue;
    region rest = outer;
    rest.axes.erase(rest.axes.begin() + static_cast<std::ptrdiff_t>(i));
    return covers(rest, parts->within);
  }
  return false;
}

}  // namespace hoplite::detail::regions
