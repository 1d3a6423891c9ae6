// Flattens a Hana struct into a list of named slots, so that the rest of config/ needs no reflection.
#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/string.hpp>
#include <boost/hana/tuple.hpp>
#include <hoplite/config/joined_options.hpp>
#include <hoplite/config/option_value.hpp>
#include <range/v3/view/transform.hpp>
#include <type_traits>
#include <vector>

namespace hoplite {

namespace detail::configuring {

struct slot {
  std::string name;
  bool keyed = true;
  option_value value;
  /// Null if the options are const.
  void* field = nullptr;
  /// False if the value is out of the field's range.
  bool (*assign)(void* field, const option_value& value) = nullptr;
};

template <class Field>
using stored_as = std::conditional_t<std::is_same_v<Field, bool>, bool,
                                     std::conditional_t<std::is_integral_v<Field>, std::int64_t, Field>>;

template <class Field>
bool assign(void* field, const option_value& value) {
  const auto& given = std::get<stored_as<Field>>(value);
  if constexpr (std::is_same_v<stored_as<Field>, std::int64_t>) {
    if (!std::in_range<Field>(given)) return false;
  }
  *static_cast<Field*>(field) = static_cast<Field>(given);
  return true;
}

struct any_field {
  template <class T>
  operator T() const;
};

/// An aggregate takes one initializer more than Hana knows of only if a member was left out of the adaptation.
template <class Struct, std::size_t... I>
constexpr bool has_more_members(std::index_sequence<I...> /*listed*/) {
  return requires { Struct{(void(I), any_field{})..., any_field{}}; };
}

template <class Struct>
constexpr bool is_keyed(std::string_view name) {
  if constexpr (requires { Struct::unkeyed; }) {
    for (const std::string_view exempt : Struct::unkeyed) {
      if (exempt == name) return false;
    }
  }
  return true;
}

template <class Struct>
constexpr bool unkeyed_names_exist() {
  if constexpr (requires { Struct::unkeyed; }) {
    std::size_t found = 0;
    boost::hana::for_each(boost::hana::accessors<Struct>(), [&](auto member) {
      found += is_keyed<Struct>(boost::hana::first(member).c_str()) ? 0U : 1U;
    });
    return found == std::size(Struct::unkeyed);
  } else {
    return true;
  }
}

template <class T>
inline constexpr bool is_joined = false;
template <class... Groups>
inline constexpr bool is_joined<joined_options<Groups...>> = true;

template <class T>
void collect(T& object, const std::string& name, bool keyed, std::vector<slot>& slots);

template <class T, class... Groups>
void collect_groups(T& object, const joined_options<Groups...>& /*types*/, const std::string& name, bool keyed,
                    std::vector<slot>& slots) {
  (collect<std::conditional_t<std::is_const_v<T>, const Groups, Groups>>(object, name, keyed, slots), ...);
}

template <class T>
void collect(T& object, const std::string& name, bool keyed, std::vector<slot>& slots) {
  using plain = std::remove_const_t<T>;
  if constexpr (is_joined<plain>) {
    collect_groups(object, object, name, keyed, slots);
  } else if constexpr (boost::hana::Struct<plain>::value) {
    constexpr auto members = boost::hana::accessors<plain>();
    static_assert(!has_more_members<plain>(std::make_index_sequence<decltype(boost::hana::length(members))::value>{}),
                  "a member is missing from BOOST_HANA_ADAPT_STRUCT, and would be left out of cache keys");
    static_assert(unkeyed_names_exist<plain>(), "`unkeyed` names something that is no member of this struct");
    boost::hana::for_each(members, [&](auto member) {
      const std::string own = boost::hana::first(member).c_str();
      collect(boost::hana::second(member)(object), name.empty() ? own : name + '.' + own, keyed && is_keyed<plain>(own),
              slots);
    });
  } else {
    static_assert(std::is_integral_v<plain> || std::is_same_v<plain, double> || std::is_same_v<plain, std::string>,
                  "an option is a bool, an integer, a double, a std::string or a struct adapted to Hana");
    slot found{name, keyed, static_cast<stored_as<plain>>(object), nullptr, &assign<plain>};
    if constexpr (!std::is_const_v<T>) found.field = &object;
    slots.push_back(std::move(found));
  }
}

/// In order of name.
template <class Options>
std::vector<slot> slots_of(Options& options) {
  std::vector<slot> slots;
  collect(options, "", true, slots);
  std::sort(slots.begin(), slots.end(), [](const slot& a, const slot& b) { return a.name < b.name; });
  const auto twice =
      std::adjacent_find(slots.begin(), slots.end(), [](const slot& a, const slot& b) { return a.name == b.name; });
  if (twice != slots.end()) fail_with(config_error(concat("two option structs both declare '", twice->name, "'")));
  return slots;
}

template <class Names>
std::string listed(Names&& names) {
  std::string text;
  for (const std::string_view name : names) text += concat(text.empty() ? "" : ", ", name);
  return text;
}

inline const slot* find_slot(const std::vector<slot>& slots, std::string_view name) {
  const std::string wanted = normalized(name);
  const auto found = std::find_if(slots.begin(), slots.end(), [&](const slot& each) { return each.name == wanted; });
  return found == slots.end() ? nullptr : &*found;
}

inline const slot& slot_named(const std::vector<slot>& slots, std::string_view name) {
  if (const slot* found = find_slot(slots, name)) return *found;
  fail_with(unknown_option(
      concat("unknown option '", name, "'; the options are ", listed(slots | ranges::views::transform(&slot::name)))));
}

inline void write(const slot& target, option_value value) {
  if (std::holds_alternative<double>(target.value) && std::holds_alternative<std::int64_t>(value)) {
    value = static_cast<double>(std::get<std::int64_t>(value));
  }
  if (value.index() != target.value.index()) {
    fail_with(bad_option_value(concat("option '", target.name, "' has type ", type_name(target.value), ", but '",
                                      value_text(value), "' has type ", type_name(value))));
  }
  if (!target.assign(target.field, value)) {
    fail_with(bad_option_value(concat(value_text(value), " is out of range for option '", target.name, "'")));
  }
}

}  // namespace detail::configuring

}  // namespace hoplite
