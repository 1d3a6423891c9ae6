// Packing problems, and a check of their solutions.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include <hoplite/passes/plan_memory/pack.hpp>

namespace pack_problems {

using hoplite::pack_buffer;

/// The buffers fill `height` at all times, so that is both the bound and the optimum. At each step a few that lie
/// side by side end, and their addresses are shared out anew.
inline std::vector<pack_buffer> perfect(unsigned seed, std::int64_t steps, std::int64_t height) {
  std::mt19937 random(seed);
  const auto up_to = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(random()) % most; };
  std::vector<pack_buffer> ended;
  std::vector<pack_buffer> live;  // from the bottom up
  const auto share_out = [&](auto place, std::int64_t bytes, std::int64_t parts, std::int64_t step) {
    for (; parts > 0 && bytes > 0; --parts) {
      const std::int64_t size = parts == 1 ? bytes : up_to(std::max<std::int64_t>(1, 2 * bytes / parts - 1));
      place = live.insert(place, {step, steps, size});
      bytes -= size;
    }
  };
  share_out(live.end(), height, 8, 0);
  for (std::int64_t step = 1; step < steps; ++step) {
    const std::int64_t count = std::min(up_to(3), std::ssize(live));
    auto place = live.begin() + (up_to(std::ssize(live) - count + 1) - 1);
    std::int64_t bytes = 0;
    for (std::int64_t i = 0; i < count; ++i, place = live.erase(place)) {
      bytes += place->size;
      ended.push_back({place->start, step, place->size});
    }
    share_out(place, bytes, up_to(3), step);
  }
  ended.insert(ended.end(), live.begin(), live.end());
  for (pack_buffer& each : ended) std::swap(each, ended[random() % ended.size()]);
  return ended;
}

/// Whether the offsets are aligned, stay within the height, and keep live buffers apart.
inline bool is_packing(const std::vector<pack_buffer>& buffers, const hoplite::pack_result& packed) {
  std::multimap<std::pair<std::int64_t, bool>, std::size_t> events;  // ends before starts
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const std::int64_t offset = packed.offsets.at(i);
    if (offset < 0 || offset % buffers[i].alignment != 0 || offset + buffers[i].size > packed.height) return false;
    if (buffers[i].size == 0 || buffers[i].start == buffers[i].end) continue;
    events.insert({{{buffers[i].start, true}, i}, {{buffers[i].end, false}, i}});
  }
  std::map<std::int64_t, std::int64_t> live;  // each one's offset, by its top
  for (const auto& [when, i] : events) {
    const std::int64_t offset = packed.offsets[i], top = offset + buffers[i].size;
    const auto above = live.upper_bound(offset);
    if (when.second && above != live.end() && above->second < top) return false;
    if (when.second) live[top] = offset;
    if (!when.second) live.erase(top);
  }
  return true;
}

}  // namespace pack_problems
