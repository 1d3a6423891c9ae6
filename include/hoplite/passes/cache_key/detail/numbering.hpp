// Numbers distinct things in order of first appearance, which is how keys get by without names and addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hoplite::detail::keying {

/// Keeps pointers to the things, which must have `==`. Their hashes only find them, and never affect a number.
template <class T>
class numbering {
 public:
  std::uint32_t number_of(const T& thing, std::size_t hash) {
    if (2 * things_.size() >= slots_.size()) grow();
    const auto short_hash = static_cast<std::uint32_t>(hash * 0x9E3779B97F4A7C15ULL >> 32U);
    for (std::size_t at = short_hash;; ++at) {
      slot& place = slots_[at & (slots_.size() - 1)];
      if (place.number == vacant) {
        place = {short_hash, static_cast<std::uint32_t>(things_.size())};
        things_.push_back(&thing);
        return place.number;
      }
      if (place.hash == short_hash && (things_[place.number] == &thing || *things_[place.number] == thing)) {
        return place.number;
      }
    }
  }

  const std::vector<const T*>& things() const { return things_; }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t number = vacant;
  };

  void grow() {
    const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(slots_.empty() ? 256 : 2 * slots_.size()));
    for (const slot& each : old) {
      if (each.number == vacant) continue;
      std::size_t at = each.hash;
      while (slots_[at & (slots_.size() - 1)].number != vacant) ++at;
      slots_[at & (slots_.size() - 1)] = each;
    }
  }

  std::vector<const T*> things_;
  std::vector<slot> slots_;
};

}  // namespace hoplite::detail::keying
