// expect: hoplite: `overwrites` names an argument that the operator
// expect: scale_op
#include <hoplite/ops/check.hpp>

using namespace hoplite;

struct scale_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x) -> ()", .overwrites = "out"};
#else
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x) -> ()", .overwrites = "x"};
#endif
};
static_assert(check<scale_op>());
