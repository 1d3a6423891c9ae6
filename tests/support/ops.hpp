#pragma once

#include <hoplite/dialects/shipped.hpp>

namespace hoplite_test {

inline const hoplite::op_table& ops() { return hoplite::shipped_ops(); }

}  // namespace hoplite_test
