// How reading text fails, and the limits past which it does.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <hoplite/support/error.hpp>

namespace hoplite {

inline constexpr std::size_t max_text_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t max_bracket_depth = 64;
inline constexpr std::size_t max_text_rank = 128;
inline constexpr std::size_t max_annotation_bytes = 65'536;
inline constexpr std::size_t max_declared_operators = 10'000;

/// `what()` is `file:line:column: cause`, then the line itself and a caret. Lines and columns count from 1.
class text_error : public error {
 public:
  text_error(std::string_view file, std::size_t line, std::size_t column, std::string_view cause,
             std::string_view excerpt = {})
      : error(detail::concat(file, ':', line, ':', column, ": ", cause, excerpt)), line_(line), column_(column) {}

  std::size_t line() const { return line_; }
  std::size_t column() const { return column_; }

 private:
  std::size_t line_;
  std::size_t column_;
};

/// Fails past `max_text_bytes`, so that a caller can refuse a file before it loads it.
inline void check_text_size(std::size_t bytes, std::string_view file) {
  if (bytes <= max_text_bytes) return;
  fail_with(text_error(file, 1, 1, detail::concat("the text is over the limit of ", max_text_bytes >> 20U, " MiB")));
}

}  // namespace hoplite
