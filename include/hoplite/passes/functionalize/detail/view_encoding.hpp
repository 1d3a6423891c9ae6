// Describes a view by its layout alone: as a run of its base, or by strides and an offset.
#pragma once

#include <optional>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::functionalizing {

/// The strides of dimensions of size 1 count too: a kernel compares them to tell if two of its arguments are one.
inline bool is_alias(const tensor_type& base, const tensor_type& view) {
  if (!same_layout(base, view)) return false;
  for (std::size_t dim = 0; dim < base.rank(); ++dim) {
    if (is_unit(base.sizes[dim]) && base.strides[dim] != view.strides[dim]) return false;
  }
  return true;
}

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

inline base_view encode_slice(body_writer& out, const slice_bounds& slice, node_id view, const tensor_type& layout) {
  const argument end = out.measure(slice.start + layout.sizes[slice.dim], role::size, view, slice.dim);
  return {view_form::slice,
          0,
          {argument::integer(static_cast<std::int64_t>(slice.dim)), argument::integer(slice.start.constant()), end}};
}

/// `view` is a planned node with the layout to describe. Where kernels may have picked other strides than its type's,
/// it is asked for them when the graph runs. That costs no copy, as forcing them would.
inline base_view encode_strides(body_writer& out, node_id view, const tensor_type& layout, bool is_promised) {
  const argument sizes = argument::tuple(out.measures(layout.sizes, role::size, view));
  const auto measure = [&](const sym& value, role question, std::size_t dim) {
    return is_promised ? out.measure(value, question, view, dim) : argument(out.ask(value, question, view, dim));
  };
  const std::span<argument> strides = out.plan().storage().allocate<argument>(layout.rank());
  for (std::size_t dim = 0; dim < layout.rank(); ++dim) {
    strides[dim] = layout.sizes[dim] == 1 ? out.measure(layout.strides[dim], role::stride, view, dim)
                                          : measure(layout.strides[dim], role::stride, dim);
  }
  return {view_form::as_strided, 0, {sizes, argument::tuple(strides), measure(layout.offset, role::storage_offset, 0)}};
}

}  // namespace hoplite::detail::functionalizing
