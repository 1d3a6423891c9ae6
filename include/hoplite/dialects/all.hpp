// The standard operators, and every other one of ATen, prims and PyTorch's distributed packages.
#pragma once

#include <hoplite/dialects/aten/others.hpp>
#include <hoplite/dialects/standard.hpp>

namespace hoplite {

/// The operators of `standard_ops()` keep their ids here.
inline op_table all_ops() {
  op_table ops = standard_ops();
  ops.add(detail::other_aten_ops);
  ops.allow_redeclaring(
      "c10d, c10d_functional, _c10d_functional_autograd, _dtensor, symm_mem, fsdp, inductor, profiler");
  return ops;
}

}  // namespace hoplite
