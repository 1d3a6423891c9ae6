// Saves options as JSON, and loads them.
#pragma once

#include <cmath>
#include <hoplite/config/options.hpp>
#include <nlohmann/json.hpp>

namespace hoplite {

namespace detail::configuring {

inline constexpr std::string_view format_name = "hoplite-config";
inline constexpr int format_version = 1;
inline constexpr std::size_t max_saved_bytes = std::size_t{1} << 20;

template <class... Parts>
[[noreturn]] void refuse_saved(const Parts&... parts) {
  fail_with(config_error(concat("saved config: ", parts...)));
}

/// JSON has no infinity or NaN, so those are written as `{"float": "inf"}`.
inline nlohmann::json encode_value(const option_value& value) {
  const auto* real = std::get_if<double>(&value);
  if (real != nullptr && !std::isfinite(*real)) return {{"float", value_text(value)}};
  return std::visit([](const auto& plain) { return nlohmann::json(plain); }, value);
}

inline option_value decode_value(const std::string& name, const nlohmann::json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return value.get<double>();
  if (value.is_number_unsigned() && !std::in_range<std::int64_t>(value.get<std::uint64_t>())) {
    refuse_saved("option '", name, "' is out of range");
  }
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (const auto text = value.find("float"); text != value.end() && text->is_string()) {
    if (const auto real = whole_number<double>(text->get<std::string>())) return *real;
  }
  refuse_saved("option '", name, "' holds a JSON ", value.type_name(), ", not a bool, a number or a string");
}

inline std::string encode_options(const option_map& values) {
  nlohmann::json saved{{"format", format_name}, {"version", format_version}, {"options", nlohmann::json::object()}};
  for (const auto& [name, value] : values) saved["options"][name] = encode_value(value);
  try {
    return saved.dump(2) + '\n';
  } catch (const nlohmann::json::exception& problem) {
    refuse_saved("a string option is not UTF-8: ", problem.what());
  }
}

inline option_map decode_options(std::string_view text) {
  if (text.size() > max_saved_bytes) refuse_saved("larger than the limit of ", max_saved_bytes, " bytes");
  nlohmann::json saved;
  try {
    saved = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& problem) {
    refuse_saved(problem.what());
  }
  const auto format = saved.find("format");
  if (format == saved.end() || *format != format_name) refuse_saved("\"format\" must be \"", format_name, '"');
  const auto written_as = saved.find("version");
  if (written_as == saved.end() || *written_as != format_version) {
    refuse_saved("\"version\" must be ", format_version, ", the only one that this release reads");
  }
  const auto options = saved.find("options");
  if (options == saved.end() || !options->is_object()) refuse_saved("\"options\" must be an object");
  option_map values;
  for (const auto& item : options->items()) values.emplace(item.key(), decode_value(item.key(), item.value()));
  return values;
}

}  // namespace detail::configuring

/// JSON that holds every option, defaults included.
template <option_struct Options>
std::string save_options(const Options& options) {
  return detail::configuring::encode_options(all_options(options));
}

/// An option that the text doesn't name gets its default.
template <option_struct Options>
Options load_options(std::string_view json) {
  Options options{};
  set_options(options, detail::configuring::decode_options(json));
  return options;
}

}  // namespace hoplite
