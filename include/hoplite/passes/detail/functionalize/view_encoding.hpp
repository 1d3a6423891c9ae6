// Describes a view by its layout alone, in the simplest form that fits its base.
#pragma once

#include <optional>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::functionalizing {

struct slice_bounds {
  std::size_t dim = 0;
  sym start;
};

/// Whether `view` is a run of `base` along one dimension, with bounds that can be given as arguments.
inline std::optional<slice_bounds> as_slice(const tensor_type& base, const tensor_type& view) {
  if (view.strides != base.strides) return std::nullopt;
  std::optional<slice_bounds> slice;
  for (std::size_t dim = 0; dim < base.rank(); ++dim) {
    if (provably_equal(view.sizes[dim], base.sizes[dim])) continue;
    if (slice || !provably_less(0, base.strides[dim])) return std::nullopt;
    const sym shift = view.offset - base.offset;
    const sym start = floor_div(shift, base.strides[dim]);
    const bool fits =
        start.is_constant() && start.constant() >= 0 && provably_equal(start * base.strides[dim], shift) &&
        (start == 0 || view.sizes[dim].is_constant()) && provably_less_equal(start + view.sizes[dim], base.sizes[dim]);
    if (!fits) return std::nullopt;
    slice = {dim, start};
  }
  return slice;
}

/// `view` is a planned node with the layout to describe. It is only asked for sizes that are symbolic.
inline base_view encode_view(body_writer& out, const tensor_type& base, node_id view, const tensor_type& layout) {
  if (same_layout(base, layout)) return {view_form::alias};
  if (const std::optional<slice_bounds> slice = as_slice(base, layout)) {
    const argument end = out.measure(slice->start + layout.sizes[slice->dim], role::size, view, slice->dim);
    return {
        view_form::slice,
        0,
        {argument::integer(static_cast<std::int64_t>(slice->dim)), argument::integer(slice->start.constant()), end}};
  }
  const argument sizes = argument::tuple(out.measures(layout.sizes, role::size, view));
  const argument strides = argument::tuple(out.measures(layout.strides, role::stride, view));
  return {view_form::as_strided, 0, {sizes, strides, out.measure(layout.offset, role::storage_offset, view)}};
}

}  // namespace hoplite::detail::functionalizing
