// The words that a key is the digest of, handed to the hasher in bulk.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <hoplite/support/function_ref.hpp>
#include <string_view>

namespace hoplite::detail::keying {

/// Words are hashed little-endian on every machine.
class word_stream {
 public:
  explicit word_stream(function_ref<void(std::string_view)> update) : update_(update) {}
  word_stream(const word_stream&) = delete;
  word_stream& operator=(const word_stream&) = delete;

  void word(std::uint64_t value) {
    if constexpr (std::endian::native == std::endian::big) value = __builtin_bswap64(value);
    *next_++ = value;
    if (next_ == words_.data() + words_.size()) [[unlikely]] {
      flush();
    }
  }

  void integer(std::int64_t value) { word(static_cast<std::uint64_t>(value)); }

  /// One word that says what follows. `payload` has at most 56 bits.
  template <class Tag>
  void tagged(Tag tag, std::uint64_t payload) {
    word(payload << 8U | static_cast<std::uint8_t>(tag));
  }

  void text(std::string_view letters) {
    word(letters.size());
    for (std::size_t at = 0; at < letters.size(); at += 8) {
      std::uint64_t packed = 0;
      for (std::size_t i = 0; i < 8 && at + i < letters.size(); ++i) {
        packed |= std::uint64_t{static_cast<unsigned char>(letters[at + i])} << (8 * i);
      }
      word(packed);
    }
  }

  void flush() {
    update_({reinterpret_cast<const char*>(words_.data()), 8 * static_cast<std::size_t>(next_ - words_.data())});
    next_ = words_.data();
  }

 private:
  function_ref<void(std::string_view)> update_;
  std::array<std::uint64_t, 1024> words_{};
  std::uint64_t* next_ = words_.data();
};

}  // namespace hoplite::detail::keying
