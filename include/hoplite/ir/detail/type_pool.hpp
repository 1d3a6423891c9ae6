// Keeps one copy of each distinct type, at an address that never changes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hoplite/shape/type.hpp>
#include <hoplite/support/large_vector.hpp>

namespace hoplite::detail {

/// A copy of the pool shares the types that were in it.
class type_pool {
 public:
  type_pool() = default;
  type_pool(const type_pool& other) : blocks_(other.blocks_), slots_(other.slots_), count_(other.count_) {}
  type_pool(type_pool&& other) noexcept { swap(other); }
  type_pool& operator=(type_pool other) noexcept {
    swap(other);
    return *this;
  }
  ~type_pool() = default;

  const value_type* intern(const value_type& type) {
    // Most types are given again and again from one address, which spares hashing them.
    const value_type*& last = by_address_[spread(reinterpret_cast<std::uintptr_t>(&type)) % by_address_.size()];
    if (last != &type && (last == nullptr || *last != type)) last = find_or_add(type);
    return last;
  }

 private:
  struct entry {
    std::size_t hash = 0;
    const value_type* type = nullptr;
  };
  using block = large_vector<value_type>;

  static std::size_t spread(std::uint64_t hash) { return hash * 0x9E3779B97F4A7C15ULL >> 32U; }

  const value_type* find_or_add(const value_type& type) {
    if (2 * count_ >= slots_.size()) grow();
    const std::size_t hash = hash_value(type);
    for (std::size_t at = spread(hash);; ++at) {
      entry& slot = slots_[at & (slots_.size() - 1)];
      if (slot.type == nullptr) return (slot = {hash, store(type)}).type;
      if (slot.hash == hash && *slot.type == type) return slot.type;
    }
  }

  const value_type* store(const value_type& type) {
    if (open_ == nullptr || open_->size() == open_->capacity()) {
      const std::size_t room = open_ == nullptr ? 8 : 2 * open_->size();
      open_ = blocks_.emplace_back(std::make_shared<block>()).get();
      open_->reserve(room);
    }
    ++count_;
    return &open_->emplace_back(type);
  }

  void grow() {
    const auto old = std::exchange(slots_, large_vector<entry>(std::max<std::size_t>(64, 4 * slots_.size())));
    for (const entry& each : old) {
      if (each.type == nullptr) continue;
      std::size_t at = spread(each.hash);
      while (slots_[at & (slots_.size() - 1)].type != nullptr) ++at;
      slots_[at & (slots_.size() - 1)] = each;
    }
  }

  void swap(type_pool& other) noexcept {
    blocks_.swap(other.blocks_);
    slots_.swap(other.slots_);
    by_address_.swap(other.by_address_);
    std::swap(open_, other.open_);
    std::swap(count_, other.count_);
  }

  std::vector<std::shared_ptr<block>> blocks_;
  large_vector<entry> slots_;
  std::array<const value_type*, 64> by_address_{};
  block* open_ = nullptr;  ///< the one that this pool, and no copy of it, adds to
  std::size_t count_ = 0;
};

}  // namespace hoplite::detail
