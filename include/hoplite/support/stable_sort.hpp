// std::stable_sort and std::stable_partition of libstdc++ 12 make clang 19 warn in the user's build.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <vector>

namespace hoplite::detail {

template <class Iterator, class Less>
void sort_stably(Iterator first, Iterator last, Less less) {
  std::vector<std::ptrdiff_t> order(static_cast<std::size_t>(last - first));
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::ptrdiff_t a, std::ptrdiff_t b) {
    return a < b ? !less(first[b], first[a]) : less(first[a], first[b]);
  });
  std::vector<std::iter_value_t<Iterator>> sorted;
  sorted.reserve(order.size());
  for (const std::ptrdiff_t from : order) sorted.push_back(std::move(first[from]));
  std::move(sorted.begin(), sorted.end(), first);
}

}  // namespace hoplite::detail
