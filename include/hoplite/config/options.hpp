// Reads and writes the members of an option struct by dotted name.
//
// An option struct is a plain aggregate that is adapted with BOOST_HANA_ADAPT_STRUCT. Every member enters cache keys,
// except those named in a `static constexpr std::array unkeyed`.
#pragma once

#include <boost/hana/adapt_struct.hpp>
#include <hoplite/config/detail/slots.hpp>
#include <hoplite/config/option_value.hpp>
#include <range/v3/view/filter.hpp>

namespace hoplite {

template <class T>
concept option_struct = boost::hana::Struct<T>::value || detail::configuring::is_joined<T>;

template <option_struct Options>
bool has_option(const Options& options, std::string_view name) {
  return detail::configuring::find_slot(detail::configuring::slots_of(options), name) != nullptr;
}

template <option_struct Options>
option_value get_option(const Options& options, std::string_view name) {
  const auto slots = detail::configuring::slots_of(options);
  return detail::configuring::slot_named(slots, name).value;
}

/// Sets all of `values`, or on an error none.
template <option_struct Options>
void set_options(Options& options, const option_map& values) {
  Options changed = options;
  const auto slots = detail::configuring::slots_of(changed);
  for (const auto& [name, value] : values) {
    detail::configuring::write(detail::configuring::slot_named(slots, name), value);
  }
  options = std::move(changed);
}

template <option_struct Options>
void set_option(Options& options, std::string_view name, const option_value& value) {
  set_options(options, {{std::string(name), value}});
}

/// Turns `NAME=VALUE` from a command line into a value of that option's type.
template <option_struct Options>
std::pair<std::string, option_value> parse_assignment(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    fail_with(config_error(detail::concat("'", assignment, "' is not of the form NAME=VALUE")));
  }
  Options scratch{};
  const auto slots = detail::configuring::slots_of(scratch);
  const auto& target = detail::configuring::slot_named(slots, assignment.substr(0, equals));
  const std::string_view text = assignment.substr(equals + 1);
  const option_value value = std::holds_alternative<std::string>(target.value) ? option_value(std::string(text))
                                                                               : detail::configuring::guess_value(text);
  detail::configuring::write(target, value);
  return {target.name, value};
}

/// A copy of every option.
template <option_struct Options>
option_map all_options(const Options& options) {
  option_map values;
  for (const auto& slot : detail::configuring::slots_of(options)) values.emplace(slot.name, slot.value);
  return values;
}

/// A copy of the options that enter cache keys.
template <option_struct Options>
option_map keyed_options(const Options& options) {
  const auto slots = detail::configuring::slots_of(options);
  option_map values;
  for (const auto& slot : slots | ranges::views::filter(&detail::configuring::slot::keyed)) {
    values.emplace(slot.name, slot.value);
  }
  return values;
}

}  // namespace hoplite
