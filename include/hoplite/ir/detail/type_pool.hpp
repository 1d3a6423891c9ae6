// Keeps one copy of each distinct type, at an address that never changes.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <hoplite/shape/type.hpp>

namespace hoplite::detail {

/// A copy of the pool shares the types that were in it.
class type_pool {
 public:
  const value_type* intern(const value_type& type) {
    if (2 * owned_.size() >= slots_.size()) grow();
    const std::size_t hash = hash_value(type);
    for (std::size_t at = start(hash);; at = (at + 1) & (slots_.size() - 1)) {
      entry& slot = slots_[at];
      if (slot.type == nullptr) {
        slot = {hash, owned_.emplace_back(std::make_shared<const value_type>(type)).get()};
        return slot.type;
      }
      if (slot.hash == hash && *slot.type == type) return slot.type;
    }
  }

 private:
  struct entry {
    std::size_t hash = 0;
    const value_type* type = nullptr;
  };

  std::size_t start(std::size_t hash) const { return (hash * 0x9E3779B97F4A7C15ULL >> 32U) & (slots_.size() - 1); }

  void grow() {
    const std::vector<entry> old = std::exchange(slots_, std::vector<entry>(slots_.empty() ? 64 : 4 * slots_.size()));
    for (const entry& each : old) {
      if (each.type == nullptr) continue;
      std::size_t at = start(each.hash);
      while (slots_[at].type != nullptr) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = each;
    }
  }

  std::vector<std::shared_ptr<const value_type>> owned_;
  std::vector<entry> slots_;
};

}  // namespace hoplite::detail
