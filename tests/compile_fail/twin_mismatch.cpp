// expect: hoplite: the twin
// expect: shift_op
#include <hoplite/ops/group.hpp>

using namespace hoplite;

struct shift_in_place {
  static constexpr op_def def{.schema = "demo::shift_(Tensor(a!) x, int n) -> Tensor(a!)"};
};
struct shift_op {
#ifdef REPAIRED
  static constexpr op_def def{.schema = "demo::shift(Tensor x, int n) -> Tensor", .in_place = "demo::shift_"};
#else
  static constexpr op_def def{.schema = "demo::shift(Tensor x, float n) -> Tensor", .in_place = "demo::shift_"};
#endif
};
static_assert(group<shift_op, shift_in_place>.size() == 2);
