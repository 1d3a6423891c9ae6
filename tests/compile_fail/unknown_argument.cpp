// expect: hoplite: a trait names an argument that the schema doesn
// expect: scale_op
#include <hoplite/ops/check.hpp>

using namespace hoplite;

struct scale_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x) -> ()", .overwrites = "out"};
#else
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x) -> ()", .overwrites = "result"};
#endif
};
static_assert(check<scale_op>());
