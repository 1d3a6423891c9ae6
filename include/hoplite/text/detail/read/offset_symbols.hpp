// The symbols that the reader makes up for offsets that vary, or that it cannot know.
#pragma once

#include <string_view>

#include <hoplite/shape/sym.hpp>
#include <hoplite/text/detail/letters.hpp>

namespace hoplite::detail::text {

inline constexpr std::string_view offset_prefix = "offset_";

inline sym made_up_offset(std::size_t number) {
  return sym::symbol(concat(offset_prefix, number), {0, interval::highest});
}

inline bool has_made_up_offset(const sym& value) {
  bool found = false;
  for_each_symbol(value, [&](std::string_view name, interval) {
    found = found || (name.starts_with(offset_prefix) && is_digit(name.back()));
  });
  return found;
}

}  // namespace hoplite::detail::text
