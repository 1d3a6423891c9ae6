// Defines what passes/plan_memory/pack.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/plan_memory/detail/exact_search.hpp>
#include <hoplite/passes/plan_memory/detail/greedy.hpp>
#include <hoplite/passes/plan_memory/pack.hpp>
#include <hoplite/support/error.hpp>

namespace hoplite {
namespace detail::packing {

inline void check_problem(std::span<const pack_buffer> buffers, const pack_params& params) {
  if (params.capacity.value_or(0) < 0) fail("the capacity is negative: ", *params.capacity);
  if (params.budget.value_or(0) < 0) fail("the budget is negative: ", *params.budget);
  std::int64_t room = most_bytes;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const auto [start, end, size, alignment] = buffers[i];
    if (end < start) fail("buffer ", i, ": its lifetime ends at ", end, ", before it starts at ", start);
    if (size < 0) fail("buffer ", i, ": its size is negative: ", size);
    if (alignment < 1) fail("buffer ", i, ": its alignment must be at least 1, not ", alignment);
    if (size > room || alignment - 1 > room - size)
      fail("buffer ", i, ": the sizes overflow: they add up to 2^62 or more");
    room -= size + alignment - 1;
  }
}

/// Only the moments at which a start is followed by an end matter: any other has a subset of their buffers.
inline std::vector<box> boxes_of(std::span<const pack_buffer> buffers, std::span<const std::size_t> chosen) {
  std::vector<box> boxes(chosen.size());
  const auto moment = [&](std::size_t event) {
    const pack_buffer& of = buffers[chosen[event / 2]];
    return event % 2 == 0 ? std::pair(of.start, true) : std::pair(of.end, false);
  };
  std::size_t slices = 0;
  bool follows_start = false;
  for (const std::size_t event : sorted_by(2 * chosen.size(), moment)) {
    const pack_buffer& of = buffers[chosen[event / 2]];
    if (event % 2 == 0) boxes[event / 2] = {slices, 0, of.size, of.alignment};
    if (event % 2 == 1) boxes[event / 2].end = slices += follows_start ? 1 : 0;
    follows_start = event % 2 == 0;
  }
  return boxes;
}

class packer {
 public:
  packer(std::span<const box> boxes, std::int64_t goal, std::int64_t steps)
      : boxes_(boxes), goal_(goal), budget_{steps} {}

  const offsets& best() const { return best_; }
  bool is_done() const { return height_ <= goal_; }

  /// The first always runs to its end, so that there is a packing on any budget.
  void try_greedy_orders() {
    const auto length = [&](std::size_t i) { return static_cast<double>(boxes_[i].length()); };
    const auto size = [&](std::size_t i) { return static_cast<double>(boxes_[i].size); };
    const std::vector<double> pressure = pressure_before_each_slice();
    keep(fill_skyline(
        boxes_, falling([&](std::size_t i) { return pressure[boxes_[i].end] - pressure[boxes_[i].start]; }, size)));
    if (is_done()) return;
    const auto largest_first = [&](step_budget& part) { return first_fit(boxes_, falling(size, length), part); };
    if (auto found = budget_.lend(std::min(budget_.left / 2, most_greedy_steps), largest_first))
      keep(std::move(*found));
    if (!is_done()) keep(fill_skyline(boxes_, falling(length, size)));
  }

  /// With one part in `share` of the budget that is left.
  truth search(std::int64_t capacity, std::int64_t share) {
    offsets at = best_;
    const truth fits =
        budget_.lend(budget_.left / share, [&](step_budget& part) { return lower_to(boxes_, capacity, at, part); });
    if (fits == truth::yes) keep(std::move(at));
    return fits;
  }

  /// Tries the bound, and then bisects. Without padding, the lowest height is a sum of sizes.
  void minimize() {
    std::int64_t unit = 0;
    for (const box& each : boxes_) unit = std::gcd(unit, each.size);
    if (std::any_of(boxes_.begin(), boxes_.end(), [&](const box& each) { return unit % each.alignment != 0; }))
      unit = 1;
    for (std::int64_t low = goal_, tried = low; low < height_ && !budget_.is_spent();
         tried = low + (height_ - low) / 2) {
      if (search(tried, 3) != truth::yes) low = align_up(tried + 1, unit);
    }
  }

 private:
  static constexpr std::int64_t most_greedy_steps = 130'000'000;

  template <class First, class Second>
  std::vector<std::size_t> falling(First first, Second second) const {
    return sorted_by(boxes_.size(), [&](std::size_t i) { return std::pair(-first(i), -second(i)); });
  }

  /// A running sum that grows fastest where the load nears its peak. Boxes that span such slices can afford no gap
  /// below them, so they go first.
  std::vector<double> pressure_before_each_slice() const {
    const std::vector<std::int64_t> loads = loads_of(boxes_);
    const auto peak = static_cast<double>(*std::max_element(loads.begin(), loads.end()));
    std::vector<double> sums{0};
    for (const std::int64_t load : loads) {
      const double slack = 1.01 - static_cast<double>(load) / peak;
      sums.push_back(sums.back() + 1 / (slack * slack));
    }
    return sums;
  }

  void keep(offsets found) {
    const std::int64_t height = height_of(boxes_, found);
    if (height >= height_) return;
    height_ = height;
    best_ = std::move(found);
  }

  std::span<const box> boxes_;
  std::int64_t goal_;
  step_budget budget_;
  offsets best_;
  std::int64_t height_ = most_bytes + 1;
};

}  // namespace detail::packing

HOPLITE_DECL pack_result pack(std::span<const pack_buffer> buffers, const pack_params& params) {
  using namespace detail::packing;
  check_problem(buffers, params);
  pack_result result{.offsets = offsets(buffers.size())};
  std::vector<std::size_t> solid;  // the others meet nothing, and stay at 0
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].start < buffers[i].end && buffers[i].size > 0) solid.push_back(i);
    result.bound = std::max(result.bound, buffers[i].size);
  }
  const std::vector<box> boxes = boxes_of(buffers, solid);
  result.height = result.bound = std::max(result.bound, peak_of(boxes));
  truth fits = to_truth(params.capacity.value_or(result.bound) >= result.bound);
  if (!boxes.empty()) {
    packer work(boxes, std::max(result.bound, params.capacity.value_or(0)),
                params.budget.value_or(params.capacity ? 3'000'000'000 : 300'000'000));
    work.try_greedy_orders();
    if (!params.capacity) work.minimize();
    if (params.capacity && fits == truth::yes) fits = work.search(*params.capacity, 1);
    for (std::size_t k = 0; k < solid.size(); ++k) result.offsets[solid[k]] = work.best()[k];
    result.height = std::max(result.height, height_of(boxes, work.best()));
  }
  if (fits != truth::yes) result.outcome = fits == truth::no ? pack_outcome::impossible : pack_outcome::not_found;
  return result;
}

}  // namespace hoplite
