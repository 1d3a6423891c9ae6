// Storage for immutable lists and strings, whose addresses never change.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hoplite/support/large_vector.hpp>

namespace hoplite {

/// A copy shares what was stored so far and writes to blocks of its own, so views into either stay valid in both.
class arena {
 public:
  arena() = default;
  arena(const arena& other) : blocks_(other.blocks_) {}
  arena(arena&& other) noexcept { swap(other); }
  arena& operator=(arena other) noexcept {
    swap(other);
    return *this;
  }
  ~arena() = default;

  /// Room for `count` items, which the caller fills.
  template <class T>
  std::span<T> allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignment);
    const std::size_t bytes = (count * sizeof(T) + alignment - 1) / alignment * alignment;
    if (bytes > left_) grow(bytes);
    left_ -= bytes;
    return {reinterpret_cast<T*>(std::exchange(next_, next_ + bytes)), count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const std::span<T> stored = allocate<T>(items.size());
    std::copy(items.begin(), items.end(), stored.begin());
    return stored;
  }

  template <class T>
  std::span<T> copy(std::initializer_list<T> items) {
    return copy(std::span<const T>(items.begin(), items.size()));
  }

  /// The copy is followed by a zero byte.
  std::string_view copy(std::string_view text) {
    const std::span<char> stored = allocate<char>(text.size() + 1);
    *std::copy(text.begin(), text.end(), stored.begin()) = '\0';
    return {stored.data(), text.size()};
  }

 private:
  static constexpr std::size_t alignment = 8;
  static constexpr std::size_t first_block = 2048;
  static constexpr std::size_t doublings = 13;

  void grow(std::size_t bytes) {
    const std::size_t size = std::max(bytes, first_block << std::min(blocks_.size(), doublings));
    blocks_.emplace_back(new std::byte[size]);
    next_ = blocks_.back().get();
    left_ = size;
    detail::prefer_huge_pages(next_, size);
  }

  void swap(arena& other) noexcept {
    blocks_.swap(other.blocks_);
    std::swap(next_, other.next_);
    std::swap(left_, other.left_);
  }

  std::vector<std::shared_ptr<std::byte[]>> blocks_;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace hoplite
