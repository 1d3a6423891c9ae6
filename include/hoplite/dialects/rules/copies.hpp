// Shape rules for copies, conversions and the scatters that undo a view.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

inline value_type scattered(shape_call& call, shape_rule view) {
  reader in(call);
  const tensor_type& base = in.tensor(0);
  const tensor_type& source = in.tensor(1);
  small_vector<argument, 8> of_view{in[0]};
  for (std::size_t i = 2; i < in.count(); ++i) of_view.push_back(in[i]);
  const value_type part = run_on(call, view, as_span(of_view));
  if (!call.problem.empty() || !in.is_tensor(in[0])) return {};
  if (in && part.is_tensor() && !require_expands(in, source.sizes, part.tensor().sizes)) return {};
  return storage_copy(call, base);
}

inline bool has_format(const tensor_type& type, format wanted) {
  return wanted == format::contiguous ? is_contiguous(type) : is_channels_last(type);
}

/// The verdict for an operator that copies because a layout is not provably the wanted one.
inline truth copies_unless_lucky(const tensor_type& type) {
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (!type.sizes[i].is_constant() || !type.strides[i].is_constant()) return truth::maybe;
  }
  return truth::no;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type clone(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const impl::format wanted = impl::format_of(in, self.rank(), impl::format::preserve);
  return in ? impl::in_format(in, self, wanted) : value_type();
}

/// (self, src)
inline value_type copy(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (in.is_tensor(in[1])) impl::require_expands(in, in.tensor(1).sizes, self.sizes);
  return in ? impl::storage_copy(call, self) : value_type();
}

inline value_type contiguous(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  impl::format wanted = impl::format_of(in, self.rank(), impl::format::contiguous);
  if (!in) return {};
  if (wanted == impl::format::preserve) wanted = impl::format::contiguous;
  call.is_view = impl::has_format(self, wanted) ? truth::yes : impl::copies_unless_lucky(self);
  return call.is_view == truth::yes ? self : impl::in_format(in, self, wanted);
}

/// Takes `dtype`, `device` and `memory_format` by name.
inline value_type to_copy(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  tensor_type result = impl::in_format(in, self, impl::format_of(in, self.rank(), impl::format::preserve));
  result.dtype = in.dtype_or(in.find("dtype"), self.dtype);
  result.device = in.device_or(in.find("device"), self.device);
  return in ? std::move(result) : value_type();
}

/// As `to_copy`, or like the tensor `other`, but the result is `self` if nothing needs to change.
inline value_type to(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& model = in.given(in.find("other")) ? in.tensor(in.find("other")) : self;
  const impl::format wanted = impl::format_of(in, self.rank(), impl::format::preserve);
  tensor_type result = impl::in_format(in, self, wanted);
  result.dtype = in.dtype_or(in.find("dtype"), model.dtype);
  result.device = in.device_or(in.find("device"), model.device);
  const bool converts = in.flag(in.find("copy")) || result.dtype != self.dtype || result.device != self.device;
  if (!in) return {};
  const bool keeps = !converts && (wanted == impl::format::preserve ||
                                   impl::suggests_channels_last(self) == (wanted == impl::format::channels_last));
  call.is_view = converts || wanted == impl::format::preserve || is_static(self) ? to_truth(keeps) : truth::maybe;
  return keeps ? self : result;
}

inline value_type fresh_contiguous(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? impl::fresh(self, self.sizes) : value_type();
}

inline value_type fresh_like(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return in ? impl::preserved(self) : value_type();
}

/// (base, source, then the other arguments of `View`). The result keeps the base's strides and offset.
template <shape_rule View>
value_type scatter_view(shape_call& call) {
  return impl::scattered(call, View);
}

}  // namespace hoplite::rules
