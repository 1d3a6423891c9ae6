// Little-endian, length-prefixed fields.
#pragma once

#include <cstdint>
#include <hoplite/support/digest.hpp>
#include <string>
#include <string_view>

namespace hoplite::detail::caching {

struct byte_writer {
  std::string bytes;

  void number(std::uint64_t value) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
  }

  /// Seven bits to a byte, for numbers that are usually small.
  void short_number(std::uint64_t value) {
    for (; value >= 128; value >>= 7U) bytes += static_cast<char>(value | 128U);
    bytes += static_cast<char>(value);
  }

  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }

  void key(digest value) {
    number(value.low);
    number(value.high);
  }
};

/// A read past the end gives zeros and empty strings, and clears `ok`.
class byte_reader {
 public:
  explicit byte_reader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      rest_ = {};
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    int shift = 0;
    for (const char byte : take(8)) {
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return value;
  }

  std::uint64_t short_number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::string_view next = take(1);
      const std::uint64_t byte = next.empty() ? 0 : static_cast<unsigned char>(next[0]);
      value |= (byte & 127U) << shift;
      if (byte < 128) break;
    }
    return value;
  }

  std::string_view text() { return take(number()); }
  digest key() { return {number(), number()}; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace hoplite::detail::caching
