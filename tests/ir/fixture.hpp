// A graph with one input.
#pragma once

#include <string>

#include <hoplite/ir/builder.hpp>

#include "support/catch.hpp"
#include "support/demo_ops.hpp"
#include "support/text.hpp"

namespace ir_tests {

using namespace hoplite;

inline const op_table& ops() { return hoplite_test::demo_ops(); }

struct fixture {
  graph g;
  builder b{g, ops()};
  node_id x = b.input("x", contiguous(dtype::f32, {4, 6}));

  std::string text() const { return hoplite_test::print({ops(), g}); }

  template <class Attempt>
  void refuses(const std::string& cause, Attempt attempt) {
    const std::string before = text();
    const std::size_t nodes = g.node_limit();
    CHECK_THROWS_WITH(attempt(), mentions(cause));
    CHECK(g.node_limit() == nodes);
    CHECK(text() == before);
  }
};

}  // namespace ir_tests
