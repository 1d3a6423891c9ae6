#include "support/verify.hpp"

#include <hoplite/passes/verify/detail/trials.hpp>

namespace hoplite_test {

using namespace hoplite;

verifier::verifier(const op_table& ops)
    : ops_(ops), families_(std::make_shared<detail::verifying::twin_families>(ops)) {}

verified verifier::operator()(const graph& before, const graph& after, const verify_params& params) const {
  ir_traits<graph> before_ir{before, ops_};
  ir_traits<graph> after_ir{after, ops_};
  const ir_index before_index{before_ir, ops_};
  const ir_index after_index{after_ir, ops_};
  const auto is_indexed = [](const op_info& op) {
    return op.name.starts_with("aten::index_") || op.name.starts_with("aten::scatter");
  };
  detail::verifying::trials trials(before_index, after_index, *families_, params);
  trials.writes_sparsely = is_indexed;
  return {trials.run(), trials.extra_bytes};
}

verified verify(const graph& before, const graph& after, const op_table& ops, const verify_params& params) {
  return verifier(ops)(before, after, params);
}

}  // namespace hoplite_test
