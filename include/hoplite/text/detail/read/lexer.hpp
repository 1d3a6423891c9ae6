// A cursor over Python text. Tokens are views, and are made only when the parser asks for one of a kind.
#pragma once

#include <charconv>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>

#include <hoplite/ops/argument.hpp>
#include <hoplite/text/detail/read/source.hpp>

namespace hoplite::detail::text {

/// Always stands at the start of a token. Inside brackets, newlines and comments count as spaces.
class lexer {
 public:
  /// `part` lies in the source's text.
  lexer(const source& from, std::string_view part) : source_(&from), at_(part.data()), end_(at_ + part.size()) {
    skip_spaces();
  }

  const source& origin() const { return *source_; }
  const char* place() const { return at_; }
  std::string_view rest() const { return {at_, end_}; }
  bool at_end() const { return at_ == end_; }
  bool at_line_end() const { return at_end() || *at_ == '\n' || *at_ == '#'; }
  char peek(std::ptrdiff_t ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\0'; }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    source_->fail_at(at_, parts...);
  }

  [[gnu::always_inline]] void advance(std::size_t count) {
    at_ += count;
    skip_spaces();
  }

  [[gnu::always_inline]] bool take(char sign) {
    if (peek() != sign) return false;
    advance(1);
    return true;
  }

  [[gnu::always_inline]] void expect(char sign) {
    if (!take(sign)) fail_expecting(sign);
  }

  void open(char bracket) {
    if (++depth_ > max_bracket_depth) fail("brackets nest more than ", max_bracket_depth, " deep");
    expect(bracket);
  }

  [[gnu::always_inline]] bool close(char bracket) {
    if (peek() != bracket) return false;
    --depth_;
    advance(1);
    return true;
  }

  void expect_close(char bracket) {
    if (!close(bracket)) fail_expecting(bracket);
  }

  /// After an item of a bracketed list: whether another follows.
  bool more_before(char bracket) {
    const bool comma = take(',');
    if (close(bracket)) return false;
    if (!comma) fail(at_end() ? "the text ends early: " : "", "expected ',' or '", bracket, '\'');
    return true;
  }

  /// Empty if no name starts here.
  std::string_view peek_word() const { return {at_, is_digit(peek()) ? at_ : past_word<>(at_, end_)}; }

  /// A name with its dots, such as `torch.float32`.
  std::string_view peek_path() const { return {at_, starts_word(peek()) ? past_word<'.'>(at_, end_) : at_}; }

  std::string_view word() {
    const std::string_view found = peek_word();
    if (found.empty()) fail(at_end() ? "the text ends early: " : "", "expected a name");
    advance(found.size());
    return found;
  }

  [[gnu::always_inline]] bool at(std::string_view wanted) const {
    return static_cast<std::size_t>(end_ - at_) >= wanted.size() && std::memcmp(at_, wanted.data(), wanted.size()) == 0;
  }

  [[gnu::always_inline]] bool at_word(std::string_view wanted) const {
    return at(wanted) && !in_word(peek(static_cast<std::ptrdiff_t>(wanted.size())));
  }

  [[gnu::always_inline]] bool take_word(std::string_view wanted) {
    if (!at_word(wanted)) return false;
    advance(wanted.size());
    return true;
  }

  /// Moves to the first token of the next line that has one.
  void next_line() {
    if (!at_line_end()) fail("expected the end of the line");
    while (!at_end() && at_line_end()) {
      skip_to_newline();
      if (!at_end()) advance(1);
    }
  }

  void skip_line() {
    skip_to_newline();
    next_line();
  }

  bool at_string() const { return peek() == '"' || peek() == '\''; }

  /// A string's text as it stands, with its escapes.
  std::string_view raw_string() {
    const char quote = *at_;
    const char* last = at_ + 1;
    for (; last != end_ && *last != quote && *last != '\n'; ++last) {
      if (*last == '\\' && last + 1 != end_) ++last;
    }
    if (last == end_ || *last != quote)
      fail("the string doesn't end on its line. If the line was wrapped, join it again");
    const std::string_view raw(at_ + 1, last);
    advance(raw.size() + 2);
    return raw;
  }

  std::string_view string(arena& storage) {
    const std::string_view raw = raw_string();
    return raw.find('\\') == std::string_view::npos ? raw : storage.copy(std::string_view(unescape(raw)));
  }

  bool at_number() const {
    const std::ptrdiff_t sign = peek() == '-' ? 1 : 0;
    return is_digit(peek(sign)) || (peek(sign) == '.' && is_digit(peek(sign + 1)));
  }

  /// An imaginary number is a `named` constant.
  argument number() {
    std::int64_t integer = 0;
    const auto whole = std::from_chars(at_, end_, integer);
    if (whole.ptr != at_ && (whole.ptr == end_ || (!in_word(*whole.ptr) && *whole.ptr != '.'))) {
      if (whole.ec != std::errc{}) fail("the integer overflows 64 bits");
      advance(static_cast<std::size_t>(whole.ptr - at_));
      return argument::integer(integer);
    }
    double real = 0;
    const auto [last, problem] = std::from_chars(at_, end_, real);
    const bool imaginary = last != end_ && *last == 'j';
    const std::string_view spelled(at_, imaginary ? last + 1 : last);
    if (problem != std::errc{}) fail("the number is out of a double's range");
    if (in_word(peek(static_cast<std::ptrdiff_t>(spelled.size())))) fail("expected a decimal number");
    advance(spelled.size());
    return imaginary ? argument::named(spelled) : argument::real(real);
  }

  /// Skips text whose meaning doesn't matter, up to the line's end or one of `stops` outside brackets.
  void skip_until(std::string_view stops) {
    const std::size_t outer = depth_;
    while (!at_end() && (depth_ > outer || (!at_line_end() && stops.find(*at_) == std::string_view::npos))) {
      if (at_string()) {
        raw_string();
      } else if (*at_ == '(' || *at_ == '[' || *at_ == '{') {
        open(*at_);
      } else if (depth_ > outer && (*at_ == ')' || *at_ == ']' || *at_ == '}')) {
        close(*at_);
      } else {
        advance(std::max<std::size_t>(peek_word().size(), 1));
      }
    }
  }

 private:
  [[noreturn]] void fail_expecting(char sign) const {
    fail(at_end() ? "the text ends early: " : "", "expected '", sign, '\'');
  }

  void skip_to_newline() {
    const void* newline = std::memchr(at_, '\n', static_cast<std::size_t>(end_ - at_));
    at_ = newline != nullptr ? static_cast<const char*>(newline) : end_;
  }

  [[gnu::always_inline]] void skip_spaces() {
    if (at_ != end_ && *at_ == ' ') ++at_;
    if (at_ != end_ && (byte_of(*at_) <= ' ' || *at_ == '#' || *at_ == '\\')) skip_more_spaces();
  }

  [[gnu::noinline]] void skip_more_spaces() {
    while (end_ - at_ >= 4 && std::memcmp(at_, "    ", 4) == 0) at_ += 4;
    while (at_ != end_) {
      if (is_blank(*at_) || (depth_ > 0 && *at_ == '\n')) {
        ++at_;
      } else if (depth_ > 0 && *at_ == '#') {
        skip_to_newline();
      } else if (*at_ == '\\') {
        const char* newline = std::find_if_not(at_ + 1, end_, is_blank);
        if (newline == end_ || *newline != '\n') return;
        at_ = newline + 1;
      } else {
        return;
      }
    }
  }

  std::string unescape(std::string_view raw) const {
    constexpr std::string_view escapes = "\\'\"abfnrtv";
    constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
    std::string plain;
    for (std::size_t i = 0; i < raw.size(); ++i) {
      if (raw[i] != '\\') {
        plain += raw[i];
      } else if (const std::size_t simple = escapes.find(raw[++i]); simple != std::string_view::npos) {
        plain += meanings[simple];
      } else if (raw[i] == 'x' || raw[i] == 'u' || raw[i] == 'U' || (raw[i] >= '0' && raw[i] <= '7')) {
        i += append_code(plain, raw.substr(i)) - 1;
      } else if (raw[i] != '\n') {
        plain += raw.substr(i - 1, 2);
      }
    }
    return plain;
  }

  /// Decodes a numeric escape, given from after its backslash, and returns its length.
  std::size_t append_code(std::string& plain, std::string_view escape) const {
    const bool octal = is_digit(escape[0]);
    const std::size_t wanted = octal ? 3 : escape[0] == 'x' ? 2 : escape[0] == 'u' ? 4 : 8;
    const std::string_view digits = escape.substr(octal ? 0 : 1, wanted);
    std::uint32_t code = 0;
    const char* last = std::from_chars(digits.data(), digits.data() + digits.size(), code, octal ? 8 : 16).ptr;
    if ((!octal && static_cast<std::size_t>(last - digits.data()) != wanted) || code > 0x10FFFF) {
      source_->fail_at(escape.data() - 1, "the escape is malformed");
    }
    if (code >= 0xDC80 && code <= 0xDCFF) {
      plain += static_cast<char>(code & 0xFFU);  // Python's way to carry a byte that is not UTF-8
    } else {
      utf8::encode(code, std::back_inserter(plain));
    }
    return static_cast<std::size_t>(last - escape.data());
  }

  const source* source_;
  const char* at_;
  const char* end_;
  std::size_t depth_ = 0;
};

}  // namespace hoplite::detail::text
