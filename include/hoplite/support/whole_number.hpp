// Reads a number that fills its text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace hoplite::detail {

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace hoplite::detail
