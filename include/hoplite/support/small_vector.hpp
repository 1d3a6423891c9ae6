// A vector that keeps its first few elements inline.
//
// It is not Boost.Container's, which costs every unit that runs a pass seconds to compile, and in version 1.74 makes
// g++ 12 warn of overflows at -O2.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace hoplite {

/// The familiar part of `std::vector`'s interface. Moving a `T` must not throw.
template <class T, std::size_t Inline>
class small_vector {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using const_iterator = const T*;

  small_vector() noexcept : data_(local()) {}
  explicit small_vector(std::size_t count) : small_vector() { resize(count); }
  small_vector(std::size_t count, const T& value) : small_vector() { resize(count, value); }
  small_vector(std::initializer_list<T> items) : small_vector(items.begin(), items.end()) {}
  template <class Iterator>
  requires(!std::integral<Iterator>) small_vector(Iterator first, Iterator last) : small_vector() {
    for (; first != last; ++first) emplace_back(*first);
  }
  small_vector(const small_vector& other) : small_vector() { copy(other); }
  small_vector(small_vector&& other) noexcept : small_vector() { take(other); }

  small_vector& operator=(const small_vector& other) {
    if (this == &other) return *this;
    clear();
    copy(other);
    return *this;
  }
  small_vector& operator=(small_vector&& other) noexcept {
    if (this == &other) return *this;
    clear();
    take(other);
    return *this;
  }
  ~small_vector() {
    clear();
    release();
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  auto rbegin() { return std::reverse_iterator(end()); }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() { return std::reverse_iterator(begin()); }
  auto rend() const { return std::reverse_iterator(begin()); }
  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }
  T& front() { return data_[0]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }

  /// The arguments may refer to an element.
  template <class... Args>
  T& emplace_back(Args&&... args) {
    T item(std::forward<Args>(args)...);
    reserve(size_ + std::size_t{1});
    return *new (data_ + size_++) T(std::move(item));
  }
  void push_back(const T& item) { emplace_back(item); }
  void push_back(T&& item) { emplace_back(std::move(item)); }
  void pop_back() { data_[--size_].~T(); }
  void clear() { truncate(0); }

  void resize(std::size_t count) {
    truncate(count);
    for (reserve(count); size_ < count; ++size_) new (data_ + size_) T();
  }
  void resize(std::size_t count, T value) {
    truncate(count);
    for (reserve(count); size_ < count; ++size_) new (data_ + size_) T(value);
  }
  void assign(std::size_t count, T value) {
    clear();
    resize(count, std::move(value));
  }
  template <class Iterator>
  requires(!std::integral<Iterator>) void assign(Iterator first, Iterator last) { *this = small_vector(first, last); }

  T* insert(const T* at, T value) {
    const std::ptrdiff_t place = at - data_;
    emplace_back(std::move(value));
    return move_tail_to(place, size_ - std::size_t{1});
  }
  T* insert(const T* at, std::size_t count, T value) {
    const std::ptrdiff_t place = at - data_;
    resize(size_ + count, std::move(value));
    return move_tail_to(place, size_ - count);
  }
  /// The range must not be part of this vector.
  template <class Iterator>
  requires(!std::integral<Iterator>) T* insert(const T* at, Iterator first, Iterator last) {
    const std::ptrdiff_t place = at - data_;
    const std::size_t old_size = size_;
    for (; first != last; ++first) emplace_back(*first);
    return move_tail_to(place, old_size);
  }

  T* erase(const T* first, const T* last) {
    T* const gap = data_ + (first - data_);
    if (first != last) truncate(static_cast<std::size_t>(std::move(gap + (last - first), end(), gap) - data_));
    return gap;
  }
  T* erase(const T* at) { return erase(at, at + 1); }

  friend bool operator==(const small_vector& a, const small_vector& b) {
    if (a.size_ != b.size_) return false;
    for (std::size_t i = 0; i < a.size_; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

 private:
  T* local() { return reinterpret_cast<T*>(local_); }

  void truncate(std::size_t count) {
    for (std::size_t i = count; i < size_; ++i) data_[i].~T();
    if (count < size_) size_ = static_cast<std::uint32_t>(count);
  }

  void release() {
    if (data_ != local()) ::operator delete(data_);
  }

  [[gnu::noinline]] void grow(std::size_t count) {
    const auto capacity = static_cast<std::uint32_t>(std::max(count, std::size_t{2} * capacity_));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    T* const larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
    relocate(data_, larger);
    release();
    data_ = larger;
    capacity_ = capacity;
  }

  void relocate(T* from, T* to) const {
    for (std::size_t i = 0; i < size_; ++i) {
      new (to + i) T(std::move(from[i]));
      from[i].~T();
    }
  }

  // Both need this vector to be empty.
  void copy(const small_vector& other) {
    for (reserve(other.size_); size_ < other.size_; ++size_) new (data_ + size_) T(other[size_]);
  }
  void take(small_vector& other) {
    size_ = std::exchange(other.size_, 0);
    if (other.data_ == other.local()) return relocate(other.data_, data_);
    release();
    data_ = std::exchange(other.data_, other.local());
    capacity_ = std::exchange(other.capacity_, static_cast<std::uint32_t>(Inline));
  }

  T* move_tail_to(std::ptrdiff_t place, std::size_t tail) {
    std::rotate(data_ + place, data_ + tail, end());
    return data_ + place;
  }

  T* data_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Inline;
  alignas(T) std::byte local_[Inline * sizeof(T)];  // NOLINT(bugprone-sizeof-expression): T may be a pointer
};

template <class T, std::size_t Inline>
std::span<const T> as_span(const small_vector<T, Inline>& items) {
  return {items.data(), items.size()};
}

}  // namespace hoplite
