// Where a tensor lives.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hoplite {

enum class device_kind : std::uint8_t {
  cpu,
  cuda,
  meta,
  xpu,
  mps,
  hip,
  xla,
  hpu,
  mtia,
  ipu,
  maia,
  lazy,
  privateuseone
};

struct device {
  device_kind kind = device_kind::cpu;
  std::int16_t index = -1;  ///< -1 if none is given

  friend constexpr bool operator==(device, device) = default;
};

namespace detail {
inline constexpr std::array<std::string_view, 13> device_names{
    "cpu", "cuda", "meta", "xpu", "mps", "hip", "xla", "hpu", "mtia", "ipu", "maia", "lazy", "privateuseone"};

/// A tensor on the CPU has no index, and one on an accelerator always has.
constexpr device as_on_tensors(device where) {
  const bool indexed = where.kind != device_kind::cpu && where.kind != device_kind::meta;
  return {where.kind, !indexed ? std::int16_t{-1} : where.index < 0 ? std::int16_t{0} : where.index};
}
}  // namespace detail

constexpr std::string_view to_string(device_kind kind) { return detail::device_names[static_cast<std::size_t>(kind)]; }

/// "cpu", "cuda:0"
inline std::string to_string(device where) {
  std::string text(to_string(where.kind));
  return where.index < 0 ? text : text + ':' + std::to_string(where.index);
}

inline std::optional<device> parse_device(std::string_view text) {
  device parsed;
  if (const auto colon = text.find(':'); colon != std::string_view::npos) {
    const char* last = text.data() + text.size();
    const auto [end, problem] = std::from_chars(text.data() + colon + 1, last, parsed.index);
    if (problem != std::errc{} || end != last || parsed.index < 0) return std::nullopt;
    text = text.substr(0, colon);
  }
  for (std::size_t i = 0; i < detail::device_names.size(); ++i) {
    if (detail::device_names[i] == text) return device{static_cast<device_kind>(i), parsed.index};
  }
  return std::nullopt;
}

constexpr std::size_t hash_value(device where) {
  return static_cast<std::size_t>(where.kind) << 16U | static_cast<std::uint16_t>(where.index);
}

}  // namespace hoplite
