// Sizes and types, as Python makes them.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <vector>

#include <hoplite/shape/overlap.hpp>
#include <hoplite/shape/type.hpp>

namespace fx {

namespace nb = nanobind;

/// Unknown, and so never written in place, if hoplite lacks the dtype or the device.
inline hoplite::value_type tensor_of(std::string_view element, std::string_view place,
                                     const std::vector<hoplite::sym>& sizes, const std::vector<hoplite::sym>& strides,
                                     const hoplite::sym& offset) {
  const auto dtype = hoplite::parse_dtype(element);
  const auto device = hoplite::parse_device(place);
  if (!dtype || !device) return {};
  return hoplite::tensor_type{*dtype, *device, {sizes.begin(), sizes.end()}, {strides.begin(), strides.end()}, offset};
}

inline void bind_types(nb::module_& module) {
  using namespace hoplite;
  using bound = std::optional<std::int64_t>;

  const auto symbol = [](std::string_view name, bound low, bound high) {
    return sym::symbol(name, {low.value_or(interval::lowest), high.value_or(interval::highest)});
  };
  nb::class_<sym>(module, "Sym")
      .def(nb::init_implicit<std::int64_t>())
      .def_static("unknown", [] { return sym::unknown(); })
      .def_static("symbol", symbol, nb::arg("name"), nb::arg("low").none(), nb::arg("high").none())
      .def_static("real_symbol", real_symbol)
      .def_static("real", real_constant)
      .def_static("call", [](std::string_view name, const std::vector<sym>& given) { return sym_call(name, given); });

  nb::class_<value_type>(module, "Type")
      .def_static("unknown", [] { return value_type{}; })
      .def_static("none", value_type::none)
      .def_static("opaque", value_type::opaque)
      .def_static("tensor", tensor_of)
      .def_static("integer", [](const sym& value) { return value_type::of_scalar(value); })
      .def_static("boolean", [](const sym& value) { return value_type::of_scalar(value, scalar_kind::boolean); })
      .def_static("floating", [](const sym& value) { return value_type::of_scalar(value, scalar_kind::floating); })
      .def_static("sequence", value_type::of_tuple);

  module.def("may_overlap", [](const value_type& a, const value_type& b) {
    return !a.is_tensor() || !b.is_tensor() || overlap(a.tensor(), b.tensor()) != truth::no;
  });
}

}  // namespace fx
