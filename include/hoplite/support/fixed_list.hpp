// A list with a fixed capacity, for use inside constant expressions.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

namespace hoplite {

template <class T, std::size_t Capacity>
class fixed_list {
 public:
  constexpr fixed_list() = default;
  constexpr fixed_list(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }

  /// Past the capacity the item is dropped and `overflowed` says so, for a checker to report.
  constexpr void push_back(const T& item) {
    if (size_ == Capacity) {
      overflowed_ = true;
    } else {
      items_[size_++] = item;
    }
  }

  constexpr bool overflowed() const { return overflowed_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr std::size_t size() const { return size_; }
  constexpr const T& operator[](std::size_t i) const { return items_[i]; }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return items_.data() + size_; }
  constexpr T* begin() { return items_.data(); }
  constexpr T* end() { return items_.data() + size_; }

 private:
  std::array<T, Capacity> items_{};
  std::size_t size_ = 0;
  bool overflowed_ = false;
};

}  // namespace hoplite
