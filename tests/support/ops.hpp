#pragma once

#include <hoplite/ops/op_table.hpp>

namespace hoplite_test {

/// `hoplite::all_ops()`, compiled and built once for all tests.
const hoplite::op_table& ops();

}  // namespace hoplite_test
