// What a call makes where its arguments name no dtype or device.
#pragma once

#include <optional>

#include <hoplite/shape/device.hpp>
#include <hoplite/shape/dtype.hpp>

namespace hoplite {

/// As `torch.set_default_dtype` and `torch.set_default_device` set them. One that is not stated is taken to be float32
/// or the CPU, but an annotation that only another explains is then kept.
struct tensor_defaults {
  std::optional<hoplite::dtype> dtype{};
  std::optional<hoplite::device> device{};

  hoplite::dtype floating() const { return dtype.value_or(hoplite::dtype::f32); }
  hoplite::device place() const { return device.value_or(hoplite::device{}); }

  friend bool operator==(const tensor_defaults&, const tensor_defaults&) = default;
};

namespace detail {
inline constexpr std::array default_dtypes{dtype::f32, dtype::f64, dtype::f16, dtype::bf16};
}

}  // namespace hoplite
