// Keeps one copy of each distinct type, at an address that never changes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hoplite/shape/type.hpp>
#include <hoplite/support/numbering.hpp>

namespace hoplite::detail {

/// A copy of the pool shares the types that were in it.
class type_pool {
 public:
  type_pool() = default;
  type_pool(const type_pool& other) : blocks_(other.blocks_), known_(other.known_) {}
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
  using block = large_vector<value_type>;

  static std::size_t spread(std::uint64_t hash) { return hash * 0x9E3779B97F4A7C15ULL >> 32U; }

  const value_type* find_or_add(const value_type& type) {
    const auto is_it = [&](const value_type* other) { return *other == type; };
    return known_[known_.find_or_add(hash_value(type), is_it, [&] { return store(type); })];
  }

  const value_type* store(const value_type& type) {
    if (open_ == nullptr || open_->size() == open_->capacity()) {
      const std::size_t room = open_ == nullptr ? 8 : 2 * open_->size();
      open_ = blocks_.emplace_back(std::make_shared<block>()).get();
      open_->reserve(room);
    }
    return &open_->emplace_back(type);
  }

  void swap(type_pool& other) noexcept {
    blocks_.swap(other.blocks_);
    std::swap(known_, other.known_);
    by_address_.swap(other.by_address_);
    std::swap(open_, other.open_);
  }

  std::vector<std::shared_ptr<block>> blocks_;
  numbering<const value_type*> known_;
  std::array<const value_type*, 64> by_address_{};
  block* open_ = nullptr;  ///< the one that this pool, and no copy of it, adds to
};

}  // namespace hoplite::detail
