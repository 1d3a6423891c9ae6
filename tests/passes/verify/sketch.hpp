// Pairs of small graphs, and the verdicts on them.
#pragma once

#include <functional>

#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/verify.hpp>

#include "support/catch.hpp"
#include "support/random_programs.hpp"
#include "support/text.hpp"

namespace verify_tests {

using namespace hoplite;
using hoplite_test::program_ops;

inline const tensor_type square = contiguous(dtype::f32, {4, 4});

/// A body with two inputs, and short names for common calls.
struct sketch : builder {
  sketch(builder body, const tensor_type& first, const tensor_type& second)
      : builder(std::move(body)), x(input("x", first)), y(input("y", second)) {}

  node_id row(node_id of, const operand& index) { return call("aten::select.int", of, 0, index); }
  node_id rows(node_id of, int start, int end) { return call("aten::slice.Tensor", of, 0, start, end); }
  node_id neg(node_id of) { return call("aten::neg", of); }
  node_id clone(node_id of) { return call("aten::clone", of); }
  node_id store(node_id to, node_id from) { return call("aten::copy_", to, from); }
  node_id as(dtype other, node_id of) { return call("aten::view.dtype", of, other); }
  node_id test(node_id of) { return call("aten::gt.Scalar", call("aten::sum", of), 0); }
  node_id v2(std::string_view op, const operand& arguments, const operand& bases) {
    return call("higher_order::auto_functionalized_v2", program_ops().at(op), arguments, bases);
  }
  body_id nested(const std::function<void(sketch&)>& write) {
    sketch inner(subgraph(), square, square);
    write(inner);
    return inner.body();
  }
  /// Carries both inputs.
  node_id loop(const std::function<void(sketch&)>& step) {
    const body_id goes_on = nested([](sketch& s) { s.output_bare(s.test(s.y)); });
    return call("higher_order::while_loop", goes_on, nested(step), list(x, y), list());
  }

  node_id x;
  node_id y;
};

using drawing = std::function<void(sketch&)>;

struct setup {
  tensor_type x = square;
  tensor_type y = square;
  verify_params params{};
};

inline graph drawn(const drawing& write, const setup& given = {}) {
  graph g;
  sketch top(builder(g, program_ops()), given.x, given.y);
  write(top);
  return g;
}

inline verify_result compare(const drawing& before, const drawing& after, const setup& given = {}) {
  return verify(drawn(before, given), drawn(after, given), program_ops(), given.params);
}

inline void accepts(const drawing& before, const drawing& after, const setup& given = {}) {
  const verify_result result = compare(before, after, given);
  INFO(result.message);
  CHECK(to_string(result.verdict) == "same");
}

inline void rejects(const drawing& before, const drawing& after, std::string_view because, const setup& given = {}) {
  const verify_result result = compare(before, after, given);
  INFO("expected '" << because << "' in: " << result.message);
  CHECK(to_string(result.verdict) == "differs");
  CHECK(result.message.find(because) != std::string::npos);
}

/// A graph whose sketch is `s`, and a loop's body whose sketch is `b`.
#define DRAW(...) drawing([&](sketch& s) { __VA_ARGS__; })
#define STEP(...) drawing([&](sketch& b) { b.output(__VA_ARGS__); })

}  // namespace verify_tests
