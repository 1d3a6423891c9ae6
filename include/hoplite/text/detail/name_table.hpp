// A map from the names in a text, of which a large graph has millions.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <hoplite/support/digest.hpp>
#include <hoplite/support/numbering.hpp>

namespace hoplite::detail::text {

/// Keys are not copied: they must outlive the table. Inserting invalidates pointers to values.
template <class Value>
class name_table {
 public:
  using entry = std::pair<std::string_view, Value>;

  Value* find(std::string_view key) {
    const std::uint32_t number = entries_.find(hash_of(key), has_key(key));
    return number == numbering<entry>::absent ? nullptr : &entries_[number].second;
  }

  /// The key's value, and whether it is the one given.
  std::pair<Value*, bool> insert(std::string_view key, Value value) {
    const std::size_t next = entries().size();
    const std::uint32_t number =
        entries_.find_or_add(hash_of(key), has_key(key), [&] { return entry(key, std::move(value)); });
    return {&entries_[number].second, number == next};
  }

  [[gnu::always_inline]] void prefetch(std::string_view key) const { entries_.prefetch(hash_of(key)); }
  void clear(std::size_t expected = 0) { entries_.clear(expected); }

  /// In order of insertion.
  const large_vector<entry>& entries() const { return entries_.things(); }

 private:
  static std::size_t hash_of(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }
  static auto has_key(std::string_view key) {
    return [key](const entry& each) { return each.first == key; };
  }

  numbering<entry> entries_;
};

}  // namespace hoplite::detail::text
