// The keywords under which a functional wrapper's text gives the wrapped operator's arguments.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/ops/detail/roles.hpp>
#include <hoplite/ops/op_info.hpp>
#include <hoplite/text/detail/letters.hpp>

namespace hoplite::detail::text {

struct wrapped_name {
  std::string stem;
  /// The parameter is a list, and each item has a keyword: the stem and a number that counts from `first`.
  bool numbered = false;
  std::size_t first = 0;
};

inline wrapped_name wrapped_name_of(const op_info& op, std::size_t position) {
  const parameter& one = op.parameters[position];
  std::string_view names = op.def.wrapped_names;
  if (!names.empty()) {
    for (std::size_t i = 0; i < position; ++i) cut(names, ',');
    const std::string_view name = trim(cut(names, ','));
    if (name.ends_with('#')) return {std::string(name.substr(0, name.size() - 1)), true};
    if (!name.empty()) return {std::string(name)};
  } else if (op.takes_code && !one.keyword_only) {
    return one.rest ? wrapped_name{"arg", true, position} : wrapped_name{"arg" + std::to_string(position)};
  }
  return {std::string(one.name)};
}

/// The fields of a view `x` have the keywords `_x_` and one of these.
inline std::span<const std::string_view> field_names(view_form form) {
  static constexpr std::array<std::string_view, 3> slice{"slice_dim", "slice_start", "slice_end"};
  static constexpr std::array<std::string_view, 3> strided{"size", "stride", "storage_offset"};
  static constexpr std::array<std::string_view, 4> fresh{"size", "stride", "dtype", "device"};
  if (form == view_form::slice) return slice;
  if (form == view_form::as_strided) return strided;
  if (form == view_form::fresh) return fresh;
  return {};
}

/// Whether a `# kernel:` line gives this parameter, and the call's text does not.
inline bool is_kernel_fact(const op_info& op, const parameter& one) {
  return runs_a_kernel(op.role) && lists_name("writes, source, configs, constants", one.name);
}

/// None for a kernel wrapper that has no such parameter.
inline argument constant_args_idx(const op_info& op, argument_span arguments) {
  const std::size_t position = op.position_of("constant_args_idx");
  return position < arguments.size() ? arguments[position] : argument{};
}

}  // namespace hoplite::detail::text
