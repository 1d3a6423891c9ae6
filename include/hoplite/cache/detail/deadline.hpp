// The time by which a wait must end.
#pragma once

#include <algorithm>
#include <chrono>

namespace hoplite::detail::caching {

using deadline = std::chrono::steady_clock::time_point;

/// A wait is cut to a century, since a duration's `max()` would overflow the clock and end at once.
template <class Duration>
deadline deadline_after(Duration wait) {
  return deadline::clock::now() + std::clamp<Duration>(wait, Duration::zero(), std::chrono::years(100));
}

}  // namespace hoplite::detail::caching
