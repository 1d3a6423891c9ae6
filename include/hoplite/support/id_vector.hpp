// Tables that are indexed by a typed id.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include <hoplite/support/ids.hpp>
#include <hoplite/support/large_vector.hpp>

namespace hoplite::detail {

/// Consecutive entries of an `id_vector`.
template <class Id>
struct id_range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  std::size_t offset_of(Id member) const { return member.index - first; }
};

template <class Id, class T>
class id_vector {
 public:
  id_vector() = default;
  explicit id_vector(std::size_t count) : items_(count) {}

  T& operator[](Id at) { return items_[at.index]; }
  const T& operator[](Id at) const { return items_[at.index]; }
  std::span<T> operator[](id_range<Id> run) { return {items_.data() + run.first, run.count}; }
  std::span<const T> operator[](id_range<Id> run) const { return {items_.data() + run.first, run.count}; }

  Id id_of(const T& item) const { return Id(static_cast<std::size_t>(&item - items_.data())); }
  Id next_id() const { return Id(items_.size()); }
  /// What was added since `next_id` gave `first`.
  id_range<Id> since(Id first) const { return {first.index, next_id().index - first.index}; }

  Id add(T item) {
    items_.push_back(std::move(item));
    return Id(items_.size() - 1);
  }
  std::size_t size() const { return items_.size(); }
  void resize(std::size_t count) { items_.resize(count); }
  void reserve(std::size_t count) { items_.reserve(count); }

 private:
  large_vector<T> items_;
};

/// Many short lists in one allocation. A `list` is its latest entry; an empty id is an empty list.
template <class T>
class list_pool {
 public:
  using list = id<list_pool>;

  void reserve(std::size_t count) { entries_.reserve(count); }
  void push(list& to, T item) { to = entries_.add({std::move(item), to}); }

  /// Latest first. `visit` may push.
  template <class Visit>
  void for_each(list of, Visit visit) const {
    for (list at = of; at; at = entries_[at].rest) visit(T(entries_[at].item));
  }

 private:
  struct entry {
    T item;
    list rest;
  };

  id_vector<list, entry> entries_;
};

}  // namespace hoplite::detail
