// 128-bit digests, and the hasher that makes them unless the host brings its own.
#pragma once

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hoplite {

struct digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  friend constexpr bool operator==(digest, digest) = default;
  friend constexpr bool operator<(digest a, digest b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
};

/// 32 lower-case hex digits, the high half first, as `xxh128sum` prints them.
inline std::string to_string(digest value) {
  std::string text(32, '0');
  for (std::size_t i = 0; i < 16; ++i) {
    text[15 - i] = "0123456789abcdef"[(value.high >> (4 * i)) & 15];
    text[31 - i] = "0123456789abcdef"[(value.low >> (4 * i)) & 15];
  }
  return text;
}

/// Nothing, unless `text` is exactly 32 hex digits.
constexpr std::optional<digest> parse_digest(std::string_view text) {
  if (text.size() != 32) return std::nullopt;
  digest value;
  for (std::size_t i = 0; i < 32; ++i) {
    const std::size_t place = std::string_view("0123456789abcdefABCDEF").find(text[i]);
    if (place == std::string_view::npos) return std::nullopt;
    std::uint64_t& half = i < 16 ? value.high : value.low;
    half = half << 4 | (place < 16 ? place : place - 6);
  }
  return value;
}

/// The digest depends on the bytes alone, not on how they are split among calls of `update`.
template <class H>
concept hasher = std::default_initializable<H> && requires(H state, std::string_view bytes) {
  state.update(bytes);
  { state.finish() } -> std::same_as<digest>;
};

/// XXH3-128: fast, and safe against accidental collisions but not against crafted ones.
class xxh3_hasher {
 public:
  xxh3_hasher() {
    XXH3_INITSTATE(&state_);
    XXH3_128bits_reset(&state_);
  }

  void update(std::string_view bytes) { XXH3_128bits_update(&state_, bytes.data(), bytes.size()); }
  digest finish() const { return convert(XXH3_128bits_digest(&state_)); }

  /// Equal to `update` and `finish` on a new hasher, and quicker for a few bytes.
  static digest of(std::string_view bytes) { return convert(XXH3_128bits(bytes.data(), bytes.size())); }

 private:
  static digest convert(XXH128_hash_t hash) { return {hash.low64, hash.high64}; }

  XXH3_state_t state_;
};

template <hasher Hasher = xxh3_hasher>
digest digest_of(std::string_view bytes) {
  if constexpr (requires { Hasher::of(bytes); }) {
    return Hasher::of(bytes);
  } else {
    Hasher state;
    state.update(bytes);
    return state.finish();
  }
}

}  // namespace hoplite
