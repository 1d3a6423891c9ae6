// expect: hoplite: the group already has an operator of this name
// expect: second_op
#include <hoplite/ops/group.hpp>

using namespace hoplite;

struct first_op {
  static constexpr op_def def{.schema = "demo::first(Tensor x) -> Tensor"};
};
struct second_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::second(Tensor x) -> Tensor"};
#else
  static constexpr op_def def{.schema = "demo::first(Tensor x, int n) -> Tensor"};
#endif
};
static_assert(group<first_op, second_op>.size() == 2);
