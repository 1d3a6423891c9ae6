#include "support/ops.hpp"

#include <hoplite/dialects/all.hpp>

const hoplite::op_table& hoplite_test::ops() {
  static const hoplite::op_table table = hoplite::all_ops();
  return table;
}
