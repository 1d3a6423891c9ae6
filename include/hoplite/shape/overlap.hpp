// Whether two views of one storage share bytes. Their dtypes may differ.
#pragma once

#include <hoplite/shape/detail/symbolic_region.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite {
namespace detail::regions {

/// The first and last byte. Empty unless the layout is constant, has elements and is of a size that memory can have.
inline std::optional<interval> hull(const tensor_type& type, const sym& shift) {
  using algebra::wide;
  if (!type.offset.is_constant() || !shift.is_constant()) return std::nullopt;
  wide low = type.offset.constant();
  wide high = low;
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (type.sizes[i] == 1) continue;
    if (!type.sizes[i].is_constant() || !type.strides[i].is_constant() || type.sizes[i].constant() <= 0) {
      return std::nullopt;
    }
    const wide span = wide{type.sizes[i].constant() - 1} * type.strides[i].constant();
    (span < 0 ? low : high) += span;
    if (high - low >= lattice::max_reach) return std::nullopt;
  }
  const std::int64_t width = element_size(type.dtype);
  low = low * width + shift.constant();
  high = high * width + width - 1 + shift.constant();
  if (low <= -lattice::max_reach || high >= lattice::max_reach) return std::nullopt;
  return interval{static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
}

/// Adds the axes of a layout that has a hull; they start at its first byte.
inline void append_axes(lattice::axes& all, const tensor_type& type) {
  const std::int64_t width = element_size(type.dtype);
  all.push_back({1, width - 1});
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (type.sizes[i] != 1) all.push_back({std::abs(type.strides[i].constant()) * width, type.sizes[i].constant() - 1});
  }
}

}  // namespace detail::regions

namespace detail {
/// The first and last byte of a constant layout. Empty if it is symbolic or has no elements.
inline std::optional<interval> byte_hull(const tensor_type& type) { return regions::hull(type, 0); }
}  // namespace detail

/// Whether some byte is in both views. `b_shift` is added, in bytes, to the position of `b`.
/// Exact for constant layouts, unless their strides are so unrelated that the search runs out of budget.
inline truth overlap(const tensor_type& a, const tensor_type& b, const sym& b_shift = 0) {
  using namespace detail;
  const auto left = regions::hull(a, 0);
  const auto right = regions::hull(b, b_shift);
  if (left && right) {
    if (left->high < right->low || right->high < left->low) return truth::no;
    if (left->low == right->low || left->high == right->high) return truth::yes;
    // Counting b's indices down from its last byte turns the question into one sum.
    lattice::axes all;
    regions::append_axes(all, a);
    regions::append_axes(all, b);
    lattice::normalize(all);
    return lattice::search(all).reaches(right->high - left->low);
  }
  if (is_empty(a) || is_empty(b)) return truth::no;
  const auto first = regions::region_of(a, 0);
  const auto second = regions::region_of(b, b_shift);
  if (!first || !second) return truth::maybe;
  if (provably_equal(first->start, second->start)) {
    return has_elements(a) && has_elements(b) ? truth::yes : truth::maybe;
  }
  return regions::are_disjoint(*first, *second) ? truth::no : truth::maybe;
}

/// Whether provably every byte of `inner`, moved by `inner_shift` bytes, is in `outer`.
inline bool contains(const tensor_type& outer, const tensor_type& inner, const sym& inner_shift = 0) {
  using namespace detail;
  if (is_empty(inner) || (inner_shift == 0 && same_layout(outer, inner))) return true;
  const auto around = regions::hull(outer, 0);
  const auto within = regions::hull(inner, inner_shift);
  if (around && within) {
    if (within->low < around->low || within->high > around->high) return false;
    lattice::axes big;
    lattice::axes small;
    regions::append_axes(big, outer);
    regions::append_axes(small, inner);
    lattice::normalize(big);
    lattice::normalize(small);
    int budget = 1 << 12;
    return lattice::covers(big, small, within->low - around->low, budget);
  }
  // A dimension of `outer` may be empty only if that leaves `inner` empty too.
  for (const sym& size : outer.sizes) {
    const auto no_longer = [&](const sym& other) { return provably_less_equal(other, size); };
    if (!provably_less(0, size) && std::none_of(inner.sizes.begin(), inner.sizes.end(), no_longer)) return false;
  }
  auto big = regions::region_of(outer, 0);
  auto small = regions::region_of(inner, inner_shift);
  if (!big || !small) return false;
  small->start = algebra::subtract(small->start, std::exchange(big->start, 0));
  if (regions::covers(*big, *small)) return true;
  regions::coalesce(*big);
  return regions::covers(*big, *small);
}

}  // namespace hoplite
