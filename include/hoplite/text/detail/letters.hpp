// Classes of characters, and UTF-8.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <boost/locale/utf.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace hoplite::detail::text {

inline constexpr std::array<bool, 256> word_letters = [] {
  std::array<bool, 256> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c >= 0x80;
  }
  return table;
}();

constexpr std::uint32_t byte_of(char letter) { return static_cast<unsigned char>(letter); }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f'; }
constexpr bool in_word(char letter) { return word_letters[byte_of(letter)]; }
constexpr bool starts_word(char letter) { return in_word(letter) && !is_digit(letter); }
constexpr bool is_continuation(char letter) { return (byte_of(letter) & 0xC0U) == 0x80; }

/// The first letter that is neither in a word nor one of `Also`. Sixteen are tested at once, because the branch that
/// ends a loop over single letters is mispredicted once for every name.
template <char... Also>
[[gnu::always_inline]] inline const char* past_word(const char* at, const char* end) {
  using block [[gnu::vector_size(16)]] = unsigned char;
  for (; std::endian::native == std::endian::little && end - at >= 16; at += 16) {
    block letters;
    std::memcpy(&letters, at, sizeof letters);
    const auto in_name = ((letters | 0x20) - 'a' < 26) | (letters - '0' < 10) | (letters == '_') | (letters > 0x7F);
    const auto others = ~(in_name | ... | (letters == Also));
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), &others, sizeof halves);
    if ((halves[0] | halves[1]) == 0) continue;
    return at + (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
  }
  while (at != end && (in_word(*at) || ... || (*at == Also))) ++at;
  return at;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the text up to the next `separator` and the separator, and returns that text.
constexpr std::string_view cut(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

using utf8 = boost::locale::utf::utf_traits<char>;

/// The bytes in the first character of a text that is not empty; 0 if they are not UTF-8.
inline std::size_t utf8_length(std::string_view text) {
  const char* next = text.data();
  const bool is_valid = boost::locale::utf::is_valid_codepoint(utf8::decode(next, text.data() + text.size()));
  return is_valid ? static_cast<std::size_t>(next - text.data()) : 0;
}

/// With `?` for each control character other than a newline, and each byte that is not UTF-8.
inline std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0 || (byte_of(text[0]) < ' ' && text[0] != '\n') || text[0] == '\x7F') {
      shown += is_blank(text[0]) ? ' ' : '?';
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

}  // namespace hoplite::detail::text
