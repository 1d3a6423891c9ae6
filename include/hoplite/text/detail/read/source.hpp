// The text being read, and messages that point into it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <hoplite/text/detail/letters.hpp>
#include <hoplite/text/detail/limits.hpp>

namespace hoplite::detail::text {

struct source {
  std::string_view text;
  std::string_view file;
  /// For each line, how many columns were cut from its start. Lines past the end lost none.
  std::span<const std::uint32_t> margins{};

  template <class... Parts>
  [[noreturn, gnu::cold, gnu::noinline]] void fail_at(const char* place, const Parts&... parts) const {
    fail_with(error_at(static_cast<std::size_t>(place - text.data()), concat(parts...)));
  }

 private:
  static std::size_t width(std::string_view part) {
    return part.size() - static_cast<std::size_t>(std::count_if(part.begin(), part.end(), is_continuation));
  }

  text_error error_at(std::size_t offset, std::string cause) const {
    constexpr std::size_t reach = 100;
    constexpr std::size_t longest_cause = 4000;
    if (offset == text.size() && text.ends_with('\n')) --offset;
    const auto line = static_cast<std::size_t>(std::count(text.begin(), text.begin() + offset, '\n'));
    const std::string_view before = text.substr(0, offset).substr(text.substr(0, offset).rfind('\n') + 1);
    const std::string_view after = text.substr(offset, text.find('\n', offset) - offset);
    const std::string left =
        before.size() > reach ? "..." + printable(before.substr(before.size() - reach)) : printable(before);
    const std::string right = printable(after.substr(0, reach)) + (after.size() > reach ? "..." : "");
    if (cause.size() > longest_cause) cause.replace(longest_cause, std::string::npos, "...");
    return {file, line + 1, width(before) + 1 + (line < margins.size() ? margins[line] : 0), printable(cause),
            concat('\n', left, right, '\n', std::string(width(left), ' '), '^')};
  }
};

}  // namespace hoplite::detail::text
