// Maps the bytes of a view to constant numbers, in such a way that views which meet still meet.
#pragma once

#include <optional>
#include <utility>

#include <hoplite/shape/overlap.hpp>

namespace hoplite::detail::regions {

/// All sums of `start` and one point from each axis.
struct footprint {
  std::int64_t start = 0;
  lattice::axes axes{};
};

/// One such map. Each step that isn't 0 is taken, in this order:
///
///     x[:, i] of x[s0, s1]    pitch 4*s1: only the place within a row counts
///     x[u0 + i] of x[9, 4]    origin 16*u0: that is subtracted
///     x[i] of x[9, s1]        unit s1: what is left is counted in these
struct frame {
  sym pitch{};
  sym origin{};
  sym unit{};

  friend bool operator==(const frame&, const frame&) = default;
};

inline int order(const frame& a, const frame& b) {
  if (const int by_pitch = algebra::order(a.pitch, b.pitch)) return by_pitch;
  if (const int by_origin = algebra::order(a.origin, b.origin)) return by_origin;
  return algebra::order(a.unit, b.unit);
}

/// A view of a storage, moved by `shift` bytes.
class located_view {
 public:
  /// With no type, or no elements, it has no footprint, and so is near everything.
  located_view(const tensor_type* type, const sym& shift) {
    if (type == nullptr || is_empty(*type)) return;
    if (const std::optional<interval> range = hull(*type, shift)) {
      if (range->low < -far || range->high > far) return;
      append_axes(constant_.emplace(footprint{range->low}).axes, *type);
    } else if (symbolic_ = region_of(*type, shift); symbolic_) {
      coalesce(*symbolic_);
    }
  }

  /// The frame that best tells it from its neighbours.
  frame own_frame() const {
    if (!symbolic_) return {};
    frame found;
    region rest = *symbolic_;
    for (const axis& one : symbolic_->axes) {
      const std::optional<rows> parts = one.step.is_constant() ? std::nullopt : split(*symbolic_, one.step);
      if (!parts || !parts->first.is_constant() || (parts->first != 0 && parts->last.is_constant())) continue;
      found.pitch = one.step;
      rest = parts->within;
      break;
    }
    found.origin = algebra::subtract(rest.start, rest.start.constant_term());
    const sym extent = reach(rest);
    if (extent.terms().empty()) return found;
    for (const sym_term& term : rest.start.terms()) {
      if (algebra::order(term, extent.terms()[0]) != 0) continue;
      sym unit = algebra::from_term({1, term.factors});
      if (provably_less(0, unit))
        return {found.pitch, algebra::subtract(found.origin, algebra::from_term(term)), std::move(unit)};
    }
    return found;
  }

  /// Nothing if the view may lie anywhere in that frame.
  std::optional<footprint> in(const frame& by) const {
    if (constant_ && by == frame{}) return constant_;
    if (!constant_ && !symbolic_) return std::nullopt;
    region rest = symbolic_ ? *symbolic_ : as_region(*constant_);
    if (by.pitch != 0) {
      std::optional<rows> parts = split(rest, by.pitch);
      if (!parts) return std::nullopt;
      rest = std::move(parts->within);
    }
    rest.start = algebra::subtract(rest.start, by.origin);
    return by.unit != 0 ? in_units(rest, by.unit) : in_bytes(rest);
  }

 private:
  /// No memory is this large, so it can stand for a size without a bound. Sums of a few stay below `max_reach`.
  static constexpr std::int64_t far = std::int64_t{1} << 52U;

  static std::int64_t clamped(std::int64_t value) { return std::clamp(value, -far, far); }

  static region as_region(const footprint& constant) {
    region made{constant.start, {}};
    for (const lattice::axis& one : constant.axes) made.axes.push_back({one.step, one.last});
    return made;
  }

  static footprint in_units(const region& of, const sym& unit) {
    const std::int64_t first = clamped(bounds(algebra::quotient(of.start, unit)).low);
    const std::int64_t last = clamped(bounds(algebra::quotient(algebra::add(of.start, reach(of)), unit)).high);
    return {first, {{1, std::max<std::int64_t>(last - first, 0)}}};
  }

  static std::optional<footprint> in_bytes(const region& of) {
    const interval start = bounds(of.start);
    if (start.low < -far || start.high > far || of.axes.size() > most_axes) return std::nullopt;
    footprint made{start.low, {{1, start.high - start.low}}};
    for (const axis& one : of.axes) {
      const bool is_regular = one.step.is_constant() && one.step.constant() > 0;
      const std::int64_t step = is_regular ? one.step.constant() : 1;
      const sym last = is_regular ? one.last : algebra::multiply(one.step, one.last);
      if (step > far || bounds(last).low > far / step) return std::nullopt;
      made.axes.push_back({step, std::clamp<std::int64_t>(bounds(last).high, 0, far / step)});
    }
    return made;
  }

  static constexpr std::size_t most_axes = 16;

  std::optional<footprint> constant_;
  std::optional<region> symbolic_;
};

}  // namespace hoplite::detail::regions
