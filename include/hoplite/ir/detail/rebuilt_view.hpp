// The type of a tensor that the v2 functional wrapper rebuilds from one of its bases.
#pragma once

#include <string>

#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail::typing {

using type_lookup = function_ref<const value_type&(node_id)>;

inline sym number_in(const argument& field, type_lookup type_of) {
  if (field.is_integer()) return field.as_integer();
  return field.is_value() && type_of(field.node()).is_scalar() ? type_of(field.node()).scalar() : sym::unknown();
}

inline std::size_t sliced_dimension(const base_view& view, const tensor_type& base) {
  const std::int64_t dim = view.fields[0].as_integer();
  return static_cast<std::size_t>(dim < 0 ? dim + static_cast<std::int64_t>(base.rank()) : dim);
}

/// Why the fields describe no view of `base`; empty if they do.
inline std::string view_fault(const base_view& view, const value_type& base, type_lookup type_of) {
  if (view.form == view_form::as_strided && view.fields[0].items().size() != view.fields[1].items().size()) {
    return "a view needs as many strides as sizes";
  }
  if (view.form != view_form::slice || !base.is_tensor()) return {};
  const std::size_t dim = sliced_dimension(view, base.tensor());
  if (!view.fields[0].is_integer() || dim >= base.tensor().rank())
    return concat(base, " has no such dimension to slice");
  const sym start = number_in(view.fields[1], type_of);
  const sym end = number_in(view.fields[2], type_of);
  if (!provably_less(start, 0) && !provably_less(end, start) && !provably_less(base.tensor().sizes[dim], end))
    return {};
  return concat("the slice ", start, ":", end, " lies outside its base ", base);
}

/// Requires that there is no `view_fault`. Unknown if the base or a field is.
inline value_type rebuilt_view(const base_view& view, const value_type& base, type_lookup type_of) {
  if (view.form != view_form::fresh && !base.is_tensor()) return {};
  tensor_type result = view.form == view_form::fresh ? tensor_type{} : base.tensor();
  if (view.form == view_form::slice) {
    const std::size_t dim = sliced_dimension(view, result);
    const sym start = number_in(view.fields[1], type_of);
    result.offset += start * result.strides[dim];
    result.sizes[dim] = number_in(view.fields[2], type_of) - start;
  } else if (view.form >= view_form::as_strided) {
    result.sizes.clear();
    result.strides.clear();
    for (const argument& size : view.fields[0].items()) result.sizes.push_back(number_in(size, type_of));
    for (const argument& stride : view.fields[1].items()) result.strides.push_back(number_in(stride, type_of));
    result.strides.resize(result.rank(), sym::unknown());
  }
  if (view.form == view_form::as_strided) result.offset = number_in(view.fields[2], type_of);
  if (view.form == view_form::fresh) {
    result.dtype = view.fields[2].as_dtype();
    result.device = view.fields[3].as_device();
  }
  return has_unknown_sym(result) ? value_type{} : value_type(std::move(result));
}

}  // namespace hoplite::detail::typing
