// Classes of characters, and UTF-8.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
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

inline void append_utf8(std::string& out, std::uint32_t code) {
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(leads[more] | code >> (6 * more));
  for (unsigned i = more; i-- > 0;) out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

/// The bytes in the first character of a text that is not empty; 0 if they are not UTF-8.
constexpr std::size_t utf8_length(std::string_view text) {
  const std::uint32_t lead = byte_of(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (length == 0 || text.size() < length) return 0;
  if (!std::all_of(text.begin() + 1, text.begin() + length, is_continuation)) return 0;
  const std::uint32_t second = byte_of(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool no_character = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return overlong || no_character ? 0 : length;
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
