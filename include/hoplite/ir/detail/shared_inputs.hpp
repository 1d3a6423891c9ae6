// Which of the top graph's inputs lie in one storage.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <hoplite/ir/input_facts.hpp>

namespace hoplite::detail {

/// The groups of `facts.shared`, with those that have an input in common joined, since an input has only one storage.
inline std::vector<std::vector<std::size_t>> storage_groups(const input_facts& facts) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::vector<std::size_t> joined : facts.shared) {
    for (auto other = groups.begin(); other != groups.end();) {
      if (std::find_first_of(other->begin(), other->end(), joined.begin(), joined.end()) == other->end()) {
        ++other;
        continue;
      }
      joined.insert(joined.end(), other->begin(), other->end());
      other = groups.erase(other);
    }
    std::sort(joined.begin(), joined.end());
    joined.erase(std::unique(joined.begin(), joined.end()), joined.end());
    groups.push_back(std::move(joined));
  }
  return groups;
}

}  // namespace hoplite::detail
