// The library's version. CMake reads it from here, and every cache key includes it.
#pragma once

#include <string_view>

namespace hoplite {

inline constexpr std::string_view version = "0.2.0";

}  // namespace hoplite
