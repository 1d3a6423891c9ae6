// The shipped operators, and a few custom ones with no shape rule.
#pragma once

#include "support/ops.hpp"

namespace hoplite_test {

inline const hoplite::op_table& demo_ops() {
  static const hoplite::op_table table = [] {
    hoplite::op_table all = ops();
    all.add({.schema = "demo::mystery(Tensor x) -> Tensor"});
    all.add({.schema = "demo::pair(Tensor x) -> (Tensor, Tensor)"});
    all.add({.schema = "demo::bump(Tensor(a!) x) -> ()"});
    all.add({.schema = "demo::sin(Tensor x, Tensor(a!) result) -> ()"});
    all.add({.schema = "demo::log(Tensor x) -> ()"});
    all.add({.schema = "demo::region(Graph body, Tensor x) -> Tensor", .opaque = true});
    return all;
  }();
  return table;
}

}  // namespace hoplite_test
