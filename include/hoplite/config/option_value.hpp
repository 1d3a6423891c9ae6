// The value of one option, and the errors of using options by name.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <functional>
#include <hoplite/support/error.hpp>
#include <hoplite/support/whole_number.hpp>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace hoplite {

using option_value = std::variant<bool, std::int64_t, double, std::string>;

/// Values by dotted name, such as `triton.cudagraphs`.
using option_map = std::map<std::string, option_value, std::less<>>;

/// Any misuse of options, modes or a saved config.
class config_error : public error {
 public:
  using error::error;
};

class unknown_option : public config_error {
 public:
  using config_error::config_error;
};

/// The value has the wrong type, or doesn't fit in the option's.
class bad_option_value : public config_error {
 public:
  using config_error::config_error;
};

inline std::string_view type_name(const option_value& value) {
  return std::array{"bool", "int", "float", "str"}[value.index()];
}

/// A number reads back exactly, and a string is given as it is.
inline std::string value_text(const option_value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* count = std::get_if<std::int64_t>(&value)) return std::to_string(*count);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), std::get<double>(value)).ptr};
}

namespace detail::configuring {

/// A dash in a name stands for an underscore.
inline std::string normalized(std::string_view name) {
  std::string result(name);
  std::replace(result.begin(), result.end(), '-', '_');
  return result;
}

/// The narrowest type that spells `text`.
inline option_value guess_value(std::string_view text) {
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  if (const auto count = whole_number<std::int64_t>(text)) return *count;
  if (const auto real = whole_number<double>(text)) return *real;
  return std::string(text);
}

}  // namespace detail::configuring

}  // namespace hoplite
