// Defines what passes/partition.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/partition.hpp>
#include <hoplite/passes/partition/detail/halves.hpp>

namespace hoplite::detail::partitioning {

HOPLITE_DECL void split(const ir_index& joint, const partition_params& params, partition_result& result) {
  const split_plan plan{joint, params};
  halves{joint, plan, result}.write();
}

}  // namespace hoplite::detail::partitioning
