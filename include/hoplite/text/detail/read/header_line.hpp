// Recognizes the comments that are header lines.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <hoplite/text/detail/letters.hpp>

namespace hoplite::detail::text {

/// In the order in which they take effect.
inline constexpr auto header_keys =
    std::to_array<std::string_view>({"format", "default-dtype", "default-device", "op", "traits", "range", "offset",
                                     "shared", "donated", "constant", "kernel"});

struct header_line {
  std::string_view key;
  std::string_view value;
};

/// For a trimmed line such as `# key: value`.
inline std::optional<header_line> as_header_line(std::string_view line) {
  if (!line.starts_with('#')) return std::nullopt;
  const std::string_view comment = trim(line.substr(1));
  for (const std::string_view key : header_keys) {
    if (comment.starts_with(key) && comment.substr(key.size()).starts_with(':')) {
      return header_line{key, trim(comment.substr(key.size() + 1))};
    }
  }
  return std::nullopt;
}

}  // namespace hoplite::detail::text
