// Which of the top graph's inputs lie in one storage.
#pragma once

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hoplite/ir/input_facts.hpp>

namespace hoplite::detail {

/// The groups of `facts.shared`, with those that have an input in common joined, since an input has only one storage.
inline std::vector<std::vector<std::size_t>> storage_groups(const input_facts& facts) {
  std::vector<std::vector<std::size_t>> groups;
  std::unordered_map<std::size_t, std::size_t> group_of;
  for (const std::vector<std::size_t>& listed : facts.shared) {
    std::vector<std::size_t> joined = listed;
    for (const std::size_t input : listed) {
      const auto known = group_of.find(input);
      if (known == group_of.end()) continue;
      const std::vector<std::size_t> taken = std::exchange(groups[known->second], {});
      joined.insert(joined.end(), taken.begin(), taken.end());
    }
    std::sort(joined.begin(), joined.end());
    joined.erase(std::unique(joined.begin(), joined.end()), joined.end());
    for (const std::size_t input : joined) group_of[input] = groups.size();
    groups.push_back(std::move(joined));
  }
  std::erase_if(groups, [](const std::vector<std::size_t>& each) { return each.empty(); });
  return groups;
}

}  // namespace hoplite::detail
