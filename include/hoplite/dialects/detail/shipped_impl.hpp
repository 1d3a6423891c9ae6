// Defines what dialects/shipped.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/dialects/all.hpp>
#include <hoplite/dialects/shipped.hpp>

namespace hoplite {

HOPLITE_DECL const op_table& shipped_ops() {
  static const op_table table = all_ops();
  return table;
}

}  // namespace hoplite
