// Finds which of many tensors in one storage meet a written one, without trying every pair.
#pragma once

#include <span>

#include <hoplite/shape/detail/region_index.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail {

struct stored_tensor {
  const tensor_type* type = nullptr;  ///< null if it may lie anywhere
  bool is_written = false;
};

/// Calls `join(a, b)` on positions in `all`, where `a` is written and `may_meet(a, b)`. Where hundreds lie on each
/// other, it stops asking, and joins all in a star.
inline void join_overlapping(std::span<const stored_tensor> all, function_ref<bool(std::size_t, std::size_t)> may_meet,
                             function_ref<void(std::size_t, std::size_t)> join) {
  constexpr std::size_t most_compared = 16;
  constexpr std::size_t steps_per_tensor = 256;
  const auto compare = [&](std::size_t a, std::size_t b) {
    if (a != b && may_meet(a, b)) join(a, b);
    return regions::search_step::keep;
  };
  if (all.size() <= most_compared) {
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = 0; b < all.size() && all[a].is_written; ++b) compare(a, b);
    }
    return;
  }

  regions::region_index<std::size_t> index;
  for (std::size_t i = 0; i < all.size(); ++i) index.items_at({all[i].type, 0}).push_back(i);
  std::size_t steps = 0;
  const auto may_go_on = [&] { return ++steps <= steps_per_tensor * all.size(); };
  for (std::size_t a = 0; a < all.size(); ++a) {
    const auto compare_with = [&](std::size_t b) { return compare(a, b); };
    if (!all[a].is_written || index.for_each_near({all[a].type, 0}, may_go_on, compare_with)) continue;
    for (std::size_t b = 0; b < all.size(); ++b) {
      if (b != a) join(a, b);
      if (b != a && all[b].is_written) join(b, a);
    }
    return;
  }
}

}  // namespace hoplite::detail
