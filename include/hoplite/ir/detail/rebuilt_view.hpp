// The layout of a tensor that the v2 functional wrapper rebuilds from one of its bases.
#pragma once

#include <optional>
#include <string>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail {

using type_lookup = function_ref<const value_type&(node_id)>;

/// Unknown unless the argument is an integer, or a value with a scalar's type.
inline sym number_in(const argument& field, type_lookup type_of) {
  if (field.is_integer()) return field.as_integer();
  return field.is_value() && type_of(field.node()).is_scalar() ? type_of(field.node()).scalar() : sym::unknown();
}

/// Nothing if the fields are malformed. A slice's bounds are clamped, as those of aten::slice are. A number that cannot
/// be told is unknown in the result. A `fresh` view takes nothing from `base`.
inline std::optional<tensor_type> rebuilt_view(const base_view& view, const tensor_type& base, type_lookup type_of) {
  const auto& fields = view.fields;
  tensor_type result = base;
  if (view.form == view_form::slice) {
    const auto dim = static_cast<std::size_t>(fields[0].as_integer());
    if (!fields[0].is_integer() || dim >= base.rank()) return std::nullopt;
    const auto clamped = [&](const argument& bound) {
      const sym at = number_in(bound, type_of);
      return provably_less(at, 0) ? max(at + base.sizes[dim], 0) : min(at, base.sizes[dim]);
    };
    const sym start = clamped(fields[1]);
    result.sizes[dim] = max(clamped(fields[2]) - start, 0);
    result.offset += start * base.strides[dim];
  } else if (view.form >= view_form::as_strided) {
    if (fields[0].items().size() != fields[1].items().size()) return std::nullopt;
    result = view.form == view_form::fresh
                 ? tensor_type{fields[2].as_dtype(), fields[3].as_device()}
                 : tensor_type{base.dtype, base.device, {}, {}, number_in(fields[2], type_of)};
    for (const argument& size : fields[0].items()) result.sizes.push_back(number_in(size, type_of));
    for (const argument& stride : fields[1].items()) result.strides.push_back(number_in(stride, type_of));
  }
  return result;
}

/// Why the fields describe no view of `base`; empty if they do. `rebuilt` is what `rebuilt_view` made of them.
/// Functionalization never gives a bound that needs clamping.
inline std::string view_fault(const base_view& view, const tensor_type& base, const std::optional<tensor_type>& rebuilt,
                              type_lookup type_of) {
  if (view.form != view_form::slice) return rebuilt ? "" : "a view needs as many strides as sizes";
  if (!rebuilt) return concat(base, " has no such dimension to slice");
  const sym start = number_in(view.fields[1], type_of);
  const sym end = number_in(view.fields[2], type_of);
  const sym& size = base.sizes[static_cast<std::size_t>(view.fields[0].as_integer())];
  if (!provably_less(start, 0) && !provably_less(end, start) && !provably_less(size, end)) return {};
  return concat("the slice ", start, ":", end, " lies outside its base ", base);
}

}  // namespace hoplite::detail
