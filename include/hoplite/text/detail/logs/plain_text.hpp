// Turns the bytes of a file into plain UTF-8, without marks or colours.
#pragma once

#include <boost/locale/encoding_utf.hpp>
#include <string>
#include <string_view>

#include <hoplite/text/detail/letters.hpp>

namespace hoplite::detail::text {

/// Whether the text is UTF-16: it has that byte-order mark, or starts with an ASCII character of two bytes.
inline bool is_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  return text.size() >= 4 && (text[0] == '\0') != (text[1] == '\0') && (text[0] == '\0') == (text[2] == '\0') &&
         (text[1] == '\0') == (text[3] == '\0');
}

inline std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xFE' || bytes[0] == '\0' ? 0 : 1;
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<char16_t>(byte_of(bytes[2 * i + high]) << 8U | byte_of(bytes[2 * i + 1 - high]));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

/// Whether the text is sure to be in UTF-8, with no byte-order mark, colour codes, no-break spaces or old Mac line
/// ends.
inline bool is_plain(std::string_view text) {
  const auto holds = [&](char letter) { return text.find(letter) != std::string_view::npos; };
  return !is_utf16(text) && holds('\n') && !holds('\x1B') && !holds('\xC2') &&
         text.find("\xEF\xBB\xBF") == std::string_view::npos;
}

/// Without byte-order marks and colour codes, and with `\n` for a lone `\r`. A no-break space outside a string,
/// which web pages put in indentation, becomes a space.
inline std::string plain_characters(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  const bool has_newlines = text.find('\n') != std::string_view::npos;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at] == '\r' && !has_newlines ? '\n' : text[at];
    if (letter == '\x1B' && text.substr(at).starts_with("\x1B[")) {
      at = std::min(text.find_first_not_of("0123456789;:?", at + 2), text.size());
    } else if ((letter == '\x1B' && text.substr(at).starts_with("\x1B(B")) ||
               (letter == '\xEF' && !quoted && text.substr(at).starts_with("\xEF\xBB\xBF"))) {
      at += 2;  // the first half of terminfo's reset, or a byte-order mark
    } else if (letter == '\xC2' && !quoted && text.substr(at).starts_with("\xC2\xA0")) {
      plain += ' ';
      ++at;
    } else {
      quoted = letter != '\n' && (quoted || letter == '\'');
      plain += letter;
    }
  }
  return plain;
}

}  // namespace hoplite::detail::text
