// A second unit with the same headers, which shows that two of them link together.
#include <cstdio>
#include <cstdlib>
#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/passes/verify.hpp>

#include "toy_ir.hpp"

#ifdef BOOST_NO_EXCEPTIONS
void boost::throw_exception(const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  std::abort();
}
void boost::throw_exception(const std::exception& problem, const boost::source_location&) { throw_exception(problem); }
#endif

int main() {
  using namespace hoplite;
  const op_table ops = toy::operators();
  const tensor_type vector = contiguous(dtype::f32, {8});
  const node_id x{0U};
  const node_id y{1U};
  toy::function f;
  f.instructions.assign(2, {op_id{}, {}, vector});
  f.parameters = {x, y};
  const auto call = [&](const char* name, const std::vector<argument>& arguments, const value_type& type) {
    return ir_traits<toy::function>::insert_before(f, body_id{0U}, node_id{}, ops.at(name), arguments, type);
  };
  const node_id view = call("toy::alias", {x}, vector);
  call("toy::bump", {view}, value_type::none());
  call("toy::sort_into", {x, y}, value_type::none());
  f.returned = view;

  const char* const problem = toy::run_passes(f, ops);
  std::puts(problem != nullptr ? problem : "every pass ran on the toy IR");
  return problem != nullptr ? EXIT_FAILURE : EXIT_SUCCESS;
}
