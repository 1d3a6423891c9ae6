// expect: hoplite: the schema is malformed
// expect: scale_op
#include <hoplite/ops/check.hpp>

using namespace hoplite;

struct scale_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x) -> ()"};
#else
  static constexpr op_def def{.schema = "demo::scale(Tensor(a!) out, Tensor x)"};
#endif
};
static_assert(check<scale_op>());
