// How the v2 functional wrapper gives a tensor argument: as a view of one of its bases.
#pragma once

#include <array>
#include <cstdint>

#include <hoplite/ops/argument.hpp>

namespace hoplite {

enum class view_form : std::uint8_t {
  base,        ///< the base itself
  alias,       ///< a view with the base's layout
  slice,       ///< fields: dimension, start, end; the bounds count from the start of the base
  as_strided,  ///< fields: sizes, strides, offset; the offset counts from the start of the storage
  fresh        ///< no base, but a new tensor for an `out` operator; fields: sizes, strides, dtype, device
};

struct base_view {
  view_form form = view_form::base;
  std::size_t base = 0;  ///< a position in the wrapper's list of bases
  std::array<argument, 4> fields{};

  static constexpr std::size_t field_count(view_form form) {
    return form == view_form::fresh ? 4 : form >= view_form::slice ? 3 : 0;
  }

  /// Requires `argument_kind::base_view`.
  static base_view decode(const argument& encoded) {
    const argument_span items = encoded.items();
    base_view view{static_cast<view_form>(items[0].as_integer()), static_cast<std::size_t>(items[1].as_integer())};
    std::copy(items.begin() + 2, items.end(), view.fields.begin());
    return view;
  }

  argument encode(arena& storage) const {
    const std::span<argument> items = storage.allocate<argument>(2 + field_count(form));
    items[0] = argument::integer(static_cast<std::int64_t>(form));
    items[1] = argument::integer(static_cast<std::int64_t>(base));
    std::copy_n(fields.begin(), field_count(form), items.begin() + 2);
    return argument::sequence(argument_kind::base_view, items);
  }
};

}  // namespace hoplite
