// expect: hoplite: `exchanges_carries` needs a layout that returns a carry
// expect: loop_op
#include <hoplite/ops/check.hpp>

using namespace hoplite;

#ifdef REPAIRED
constexpr slot next = carry("state");
#else
constexpr slot next = stacked_carry("state");
#endif

struct loop_op {
  static constexpr op_def def{.schema = "demo::loop(Graph body, Tensor[] state) -> Tensor[]",
                              .subgraphs = {{"body", runs::repeatedly, {carry("state")}, {next}}},
                              .exchanges_carries = true};
};
static_assert(check<loop_op>());
