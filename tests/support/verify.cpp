#include "support/verify.hpp"

#include <hoplite/passes/verify.hpp>

namespace hoplite_test {

verified verify(const hoplite::graph& before, const hoplite::graph& after, const hoplite::op_table& ops,
                const hoplite::verify_params& params) {
  hoplite::ir_traits<hoplite::graph> before_ir{before, ops};
  hoplite::ir_traits<hoplite::graph> after_ir{after, ops};
  const hoplite::ir_index before_index{before_ir, ops};
  const hoplite::ir_index after_index{after_ir, ops};
  const auto is_indexed = [](const hoplite::op_info& op) {
    return op.name.starts_with("aten::index_") || op.name.starts_with("aten::scatter");
  };
  hoplite::detail::verifying::trials trials(before_index, after_index, params);
  trials.writes_sparsely = is_indexed;
  return {trials.run(), trials.extra_bytes};
}

}  // namespace hoplite_test
