// A packing at one size says which block lies on which. That order gives a packing at any other size.
#pragma once

#include <bit>
#include <map>
#include <optional>
#include <random>
#include <unordered_map>

#include <hoplite/passes/plan_memory/detail/boxes.hpp>
#include <hoplite/passes/plan_memory/pack.hpp>
#include <hoplite/passes/plan_memory/types.hpp>

namespace hoplite::detail::planning {

using packing::box;
using packing::offsets;

/// An arena's blocks at these sizes, each with all its slots. Nothing if a size is not known, or they overflow.
inline std::optional<std::vector<box>> boxes_at(const memory_plan& plan, const arena_plan& part,
                                                const shape_env& sizes) {
  const auto hash = [](const sym& bytes) { return hash_value(bytes); };
  std::unordered_map<sym, std::optional<std::int64_t>, decltype(hash)> known(0, hash);
  std::vector<box> boxes;
  boxes.reserve(part.blocks.size());
  std::int64_t room = packing::most_bytes;
  for (const std::vector<std::size_t>& members : part.blocks) {
    std::int64_t most = 0;
    for (const std::size_t i : members) {
      const auto [bytes, is_new] = known.try_emplace(plan.buffers[i].bytes);
      if (is_new) bytes->second = sizes.hint(bytes->first);
      if (bytes->second.value_or(interval::highest) > room) return std::nullopt;
      most = std::max(most, *bytes->second);
    }
    const planned_buffer& first = plan.buffers[members[0]];
    most = packing::align_up(most, plan.alignment);
    if (most > room / first.slots) return std::nullopt;
    room -= most * first.slots;
    boxes.push_back({static_cast<std::size_t>(first.start), static_cast<std::size_t>(first.end), most * first.slots});
  }
  return boxes;
}

/// Drops the boxes from the lowest up, and notes which each lands on. Any two that meet are then joined by a chain,
/// and there are fewer than three pairs for each box.
inline stacking stacking_of(std::span<const box> boxes, const offsets& at) {
  stacking pairs;
  std::map<std::size_t, std::optional<std::size_t>> topmost{{0, std::nullopt}};  // from each step on
  const auto split = [&](std::size_t step) {
    return topmost.emplace(step, std::prev(topmost.upper_bound(step))->second).first;
  };
  for (const std::size_t i :
       packing::sorted_by(boxes.size(), [&](std::size_t k) { return std::pair(at[k], boxes[k].size); })) {
    const auto first = split(boxes[i].start);
    const auto last = split(boxes[i].end);
    for (auto below = first; below != last; ++below) {
      if (below->second) pairs.emplace_back(i, *below->second);
    }
    first->second = i;
    topmost.erase(std::next(first), last);
  }
  return pairs;
}

inline offsets lowest_offsets(const arena_plan& part, std::span<const box> boxes) {
  offsets best;
  for (const stacking& pairs : part.stackings) {
    offsets at(boxes.size());
    for (const auto& [upper, lower] : pairs) at[upper] = std::max(at[upper], at[lower] + boxes[lower].size);
    if (best.empty() || height_of(boxes, at) < height_of(boxes, best)) best = std::move(at);
  }
  return best;
}

/// The host's hints get a stacking unless an earlier one is at their bound, and the samples unless it is within 1%.
inline void add_stackings(memory_plan& plan, std::span<const shape_env> hints, const memory_params& params) {
  constexpr std::size_t most_packed_samples = 8;
  for (arena_plan& part : plan.parts) {
    for (std::size_t h = 0, packings = 0; h < hints.size() && packings < params.hints.size() + most_packed_samples;
         ++h) {
      const std::optional<std::vector<box>> boxes = boxes_at(plan, part, hints[h]);
      if (!boxes) continue;
      const std::int64_t bound = peak_of(*boxes);
      const std::int64_t height =
          part.stackings.empty() ? interval::highest : height_of(*boxes, lowest_offsets(part, *boxes));
      if (height - bound <= (h < params.hints.size() ? 0 : bound / 100)) continue;
      ++packings;
      std::vector<pack_buffer> buffers;
      buffers.reserve(boxes->size());
      for (const box& each : *boxes)
        buffers.push_back({static_cast<std::int64_t>(each.start), static_cast<std::int64_t>(each.end), each.size});
      const bool is_sample = h > 0 && h >= params.hints.size();
      const pack_result packed = pack(buffers, {.budget = params.budget / (is_sample ? 16 : 1)});
      if (packed.height < height) part.stackings.push_back(stacking_of(*boxes, packed.offsets));
    }
  }
}

/// The host's hints, each completed with 4,096 or what is nearest in range; then points at which all symbols are
/// alike; then corners of the ranges, which a draw seldom comes near; then points drawn evenly on a logarithmic scale.
inline std::vector<shape_env> all_hints(const std::map<std::string, interval, std::less<>>& symbols,
                                        const memory_params& params) {
  std::vector<shape_env> hints;
  const auto add = [&](shape_env sizes, auto choose) {
    for (const auto& [name, range] : symbols) {
      const sym symbol = sym::symbol(name, range);
      if (!sizes.hint(symbol)) sizes.set_hint(symbol, std::clamp<std::int64_t>(choose(range), range.low, range.high));
    }
    hints.push_back(std::move(sizes));
  };
  for (const shape_env& given : params.hints) add(given, [](interval) { return 4096; });
  if (symbols.empty()) return {hints.empty() ? shape_env{} : hints[0]};
  for (const std::int64_t size : {4096, 1, 4, 16, 64, 256, 1024, 1 << 16}) add({}, [&](interval) { return size; });
  std::minstd_rand random;
  // The two in which all symbols are alike are there already. Symbols after the fourth take either end at random.
  for (unsigned corner = 1; corner + 1 < 1U << std::min<std::size_t>(symbols.size(), 4); ++corner) {
    unsigned place = 0;
    add({}, [&](interval) { return (place < 4 ? corner >> place++ : random()) % 2 == 0 ? 1 : 1 << 16; });
  }
  const auto draw = [&](interval range) {
    const auto octaves = static_cast<unsigned>(
        std::bit_width(static_cast<std::uint64_t>(std::clamp<std::int64_t>(range.high, 1, 1 << 14))));
    const std::uint64_t power = std::uint64_t{1} << random() % octaves;
    return static_cast<std::int64_t>(power + random() % power);
  };
  for (int i = 0; i < 24; ++i) add({}, draw);
  return hints;
}

}  // namespace hoplite::detail::planning
