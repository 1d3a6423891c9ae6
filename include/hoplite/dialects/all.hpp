// The standard operators, and every other one of ATen, prims and PyTorch's distributed packages.
#pragma once

#include <hoplite/dialects/aten/others.hpp>
#include <hoplite/dialects/standard.hpp>

namespace hoplite {

/// The operators of `standard_ops()` keep their ids here.
inline op_table all_ops() {
  op_table ops = standard_ops();
  ops.add(detail::other_aten_ops);
  return ops;
}

}  // namespace hoplite
