// Which elements of a call's arguments share memory, found by marking them one by one.
//
// A result is 0 if nothing is shared. Otherwise it digests the pairs of indices that meet, so it is equal for two
// calls whose arguments overlap in the same way, wherever they lie.
#pragma once

#include <hoplite/passes/verify/detail/memory.hpp>

namespace hoplite::detail::verifying {

/// With `aligned_is_harmless`, an element that meets the one with its own index doesn't count.
inline fingerprint shared_elements(const tensor& written, const tensor& other, bool aligned_is_harmless) {
  if (written.memory != other.memory) return 0;
  const std::int64_t low = std::max(written.begin() * written.width(), other.begin() * other.width());
  const std::int64_t high = std::min(written.end() * written.width(), other.end() * other.width());
  if (low >= high) return 0;
  aligned_is_harmless = aligned_is_harmless && written.width() == other.width();
  const std::int64_t unit = std::min(written.width(), other.width());
  budget& limits = written.memory->limits();
  storage marks(limits, (high - low) / unit, unit);
  const auto for_each_mark = [&](const tensor& of, auto&& visit) {
    const std::int64_t width = of.width();
    walk(of, limits, [&](std::int64_t index, std::int64_t at) {
      for (std::int64_t byte = at * width; byte < (at + 1) * width; byte += unit) {
        if (byte >= low && byte < high) visit(static_cast<fingerprint>(index) + 1, marks.cells()[(byte - low) / unit]);
      }
    });
  };
  fingerprint pattern = 0;
  for_each_mark(written, [](fingerprint number, fingerprint& mark) { mark = number; });
  for_each_mark(other, [&](fingerprint number, const fingerprint& mark) {
    if (mark != 0 && !(aligned_is_harmless && mark == number)) pattern += mix(mark, number);
  });
  return pattern;
}

inline fingerprint repeated_elements(const tensor& written) {
  // Most layouts nest: each stride steps over all that the smaller ones reach.
  bool nests = true;
  for (std::size_t i = 0; i < written.sizes.size() && written.count() > 0; ++i) {
    std::int64_t reach = 0;
    for (std::size_t j = 0; j < written.sizes.size(); ++j) {
      const std::int64_t step = std::abs(written.strides[j]);
      if (j != i && step <= std::abs(written.strides[i])) reach += (written.sizes[j] - 1) * step;
    }
    nests = nests && (written.sizes[i] == 1 || std::abs(written.strides[i]) > reach);
  }
  return nests ? 0 : shared_elements(written, written, true);
}

/// Whether a copy stores equal values wherever its target repeats an element. PyTorch refuses a stride of 0 even so.
inline bool overlaps_alike(const tensor& target, const tensor& source) {
  for (std::size_t i = 0; i < target.sizes.size(); ++i) {
    if (target.sizes[i] > 1 && target.strides[i] == 0) return false;
  }
  return target.same_strides(source);
}

}  // namespace hoplite::detail::verifying
