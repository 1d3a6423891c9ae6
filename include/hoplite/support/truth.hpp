// The answer to a question that may have no proof either way.
#pragma once

#include <cstdint>

namespace hoplite {

enum class truth : std::uint8_t { no, yes, maybe };

constexpr truth to_truth(bool fact) { return fact ? truth::yes : truth::no; }

}  // namespace hoplite
