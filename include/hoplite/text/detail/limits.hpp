// The limits past which text is refused. docs/text-format.md states them.
#pragma once

#include <cstddef>
#include <string_view>

#include <hoplite/text/text_error.hpp>

namespace hoplite::detail::text {

inline constexpr std::size_t max_text_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t max_bracket_depth = 64;
inline constexpr std::size_t max_annotation_bytes = 65'536;
inline constexpr std::size_t max_declared_operators = 10'000;
/// Past this a source line is cut, not refused.
inline constexpr std::size_t max_source_line_bytes = 1000;

/// Fails past `max_text_bytes`, so that a caller can refuse a file before it loads it.
inline void check_text_size(std::size_t bytes, std::string_view file) {
  if (bytes <= max_text_bytes) return;
  fail_with(text_error(file, 1, 1, detail::concat("the text is over the limit of ", max_text_bytes >> 20U, " MiB")));
}

}  // namespace hoplite::detail::text
