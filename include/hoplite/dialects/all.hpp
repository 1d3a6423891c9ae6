// The standard operators, and every other one of ATen, prims and _c10d_functional.
#pragma once

#include <vector>

#include <hoplite/dialects/aten/others.hpp>
#include <hoplite/dialects/standard.hpp>

namespace hoplite {

/// The operators of `standard_ops()` keep their ids here.
inline op_table all_ops() {
  std::vector<op_def> defs = detail::standard_defs(detail::other_aten_ops.size());
  for (const detail::op_row& row : detail::other_aten_ops) defs.push_back(row.def());
  op_table ops;
  ops.add(defs);
  return ops;
}

}  // namespace hoplite
