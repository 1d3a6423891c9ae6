// Groups of operators, checked against each other at compile time.
#pragma once

#include <algorithm>
#include <array>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>
#include <cstddef>
#include <cstdint>

#include <hoplite/ops/check.hpp>

namespace hoplite {
namespace detail {

enum class group_fault : std::uint8_t { none, duplicate, twin_mismatch };

/// A twin that is declared in another group is checked when both join an `op_table`.
template <std::size_t N>
constexpr group_fault check_member(const std::array<op_def, N>& defs, const std::array<std::string_view, N>& names,
                                   std::size_t i) {
  const auto position = [&](std::string_view name) {
    return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  const op_def& def = defs[i];
  if (position(names[i]) != i) return group_fault::duplicate;
  if (def.in_place.empty() && def.out.empty() && def.scatter_of.empty()) return group_fault::none;
  const parsed_schema own = parse_schema(def.schema);
  bool matches = true;
  if (const std::size_t at = position(def.in_place); at < N) {
    const parsed_schema twin = parse_schema(defs[at].schema);
    matches = matches_in_place(own.parameters, own.results, twin.parameters, twin.results);
  }
  if (const std::size_t at = position(def.out); at < N) {
    matches = matches && matches_out(own.parameters, own.results, parse_schema(defs[at].schema).parameters);
  }
  if (const std::size_t at = position(def.scatter_of); at < N) {
    matches = matches && matches_view(own.parameters, parse_schema(defs[at].schema).parameters);
  }
  return matches ? group_fault::none : group_fault::twin_mismatch;
}

/// A template of its own, so that the compiler's message names the operator.
template <class Op, group_fault Fault>
constexpr bool report_member() {
  static_assert(Fault != group_fault::duplicate, "hoplite: the group already has an operator of this name");
  static_assert(Fault != group_fault::twin_mismatch, "hoplite: the twin's schema doesn't match this operator's");
  return true;
}

struct gather_defs {
  template <class... Types>
  constexpr std::array<op_def, sizeof...(Types)> operator()(Types...) const {
    return {Types::type::def...};
  }
};

template <class... Ops>
struct op_group {
  static constexpr auto defs =
      boost::hana::unpack(boost::hana::basic_tuple<boost::hana::type<Ops>...>{}, gather_defs{});
  static constexpr std::array<std::string_view, sizeof...(Ops)> names{schema_name(Ops::def.schema)...};

  template <std::size_t... I>
  static constexpr auto checked(std::index_sequence<I...>) {
    static_assert((check<Ops>() && ...) && (report_member<Ops, check_member(defs, names, I)>() && ...));
    return defs;
  }
};

}  // namespace detail

/// The checked declarations of `Ops`, as an array for an `op_table`. Groups of about 25 compile fastest.
template <class... Ops>
inline constexpr std::array<op_def, sizeof...(Ops)> group =
    detail::op_group<Ops...>::checked(std::index_sequence_for<Ops...>{});

}  // namespace hoplite
