// `hoplite::verify` on flat graphs, compiled once for all tests.
#pragma once

#include <memory>

#include <hoplite/ir/graph.hpp>
#include <hoplite/passes/verify/types.hpp>

namespace hoplite::detail::verifying {
class twin_families;
}

namespace hoplite_test {

struct verified : hoplite::verify_result {
  /// The most bytes that `after` wrote beyond `before` in one trial, counted as tests/torch/program.py counts them,
  /// but for a pure call that copies its operand and then updates it, of which both steps count here.
  std::int64_t extra_bytes = 0;
};

/// Reads the operator table once, for any number of graphs.
class verifier {
 public:
  explicit verifier(const hoplite::op_table& ops);
  verified operator()(const hoplite::graph& before, const hoplite::graph& after,
                      const hoplite::verify_params& params = {}) const;

 private:
  const hoplite::op_table& ops_;
  std::shared_ptr<const hoplite::detail::verifying::twin_families> families_;
};

verified verify(const hoplite::graph& before, const hoplite::graph& after, const hoplite::op_table& ops,
                const hoplite::verify_params& params = {});

}  // namespace hoplite_test
