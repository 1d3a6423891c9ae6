// expect: hoplite: a Graph argument has no layout
// expect: region_op
#include <hoplite/ops/check.hpp>

using namespace hoplite;

struct region_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::region(Graph body, Tensor[] operands) -> Tensor[]",
                              .subgraphs = {{"body", runs::once, {capture("operands")}, {forwarded}}}};
#else
  static constexpr op_def def{.schema = "demo::region(Graph body, Tensor[] operands) -> Tensor[]"};
#endif
};
static_assert(check<region_op>());
