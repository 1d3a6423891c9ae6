// Defines what passes/verify.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/verify.hpp>
#include <hoplite/passes/verify/detail/trials.hpp>

namespace hoplite::detail::verifying {

HOPLITE_DECL verify_result run_trials(const ir_index& before, const ir_index& after, const verify_params& params) {
  const twin_families families(before.ops());
  return trials(before, after, families, params).run();
}

}  // namespace hoplite::detail::verifying
