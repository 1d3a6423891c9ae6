// The digest of a tensor constant. It is a tree, so that a GPU gets the same value without sending the data here.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <hoplite/support/digest.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace hoplite {
namespace detail::digest_tree {

inline constexpr std::size_t leaf_bytes = 4096;
inline constexpr std::size_t root_bytes = leaf_bytes - 8;

inline void put_little_endian(std::byte* out, std::uint64_t word) {
  for (int i = 0; i < 8; ++i) out[i] = static_cast<std::byte>(word >> (8 * i));
}

inline digest hash_leaf(const std::byte* leaf) {
  return xxh3_hasher::of({reinterpret_cast<const char*>(leaf), leaf_bytes});
}

inline std::array<std::byte, leaf_bytes> padded(std::span<const std::byte> bytes) {
  std::array<std::byte, leaf_bytes> leaf{};
  std::copy(bytes.begin(), bytes.end(), leaf.begin());
  return leaf;
}

inline std::vector<std::byte> next_level(std::span<const std::byte> level) {
  std::vector<std::byte> next((level.size() + leaf_bytes - 1) / leaf_bytes * 16);
  for (std::size_t i = 0; 16 * i < next.size(); ++i) {
    const auto rest = level.subspan(i * leaf_bytes);
    const digest hash = rest.size() >= leaf_bytes ? hash_leaf(rest.data()) : hash_leaf(padded(rest).data());
    put_little_endian(&next[16 * i], hash.low);
    put_little_endian(&next[16 * i + 8], hash.high);
  }
  return next;
}

}  // namespace detail::digest_tree

/// `values` are the constant's elements in row-major order, little-endian. Its dtype and sizes are not covered.
///
/// While more than 4088 bytes remain: cut them into leaves of 4096, fill the last with zeros, and replace each leaf
/// by its XXH3-128 (no seed) as 16 little-endian bytes. Then fill with zeros to 4088 bytes, append the original
/// length as 8 little-endian bytes, and take XXH3-128 of that.
inline digest constant_digest(std::span<const std::byte> values) {
  namespace tree = detail::digest_tree;
  std::vector<std::byte> storage;
  std::span<const std::byte> level = values;
  while (level.size() > tree::root_bytes) {
    storage = tree::next_level(level);
    level = storage;
  }
  auto root = tree::padded(level);
  tree::put_little_endian(&root[tree::root_bytes], values.size());
  return tree::hash_leaf(root.data());
}

}  // namespace hoplite
