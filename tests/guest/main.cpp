// A second unit with all the headers, which shows that two of them link together.
#include <boost/graph/depth_first_search.hpp>
#include <cstdio>
#include <cstdlib>
#include <hoplite/hoplite.hpp>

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

  ir_traits<toy::function> traits{f, ops};
  const ir_index ir{traits, ops};
  const view_base_visitor bases(ir);
  boost::depth_first_search(dataflow_graph(ir, ir.entry()), boost::visitor(bases));

  const char* const problem = bases.base(view) == x ? toy::run_passes(f, ops) : "the view's base was not found";
  std::puts(problem != nullptr ? problem : "every pass ran on the toy IR");
  return problem != nullptr ? EXIT_FAILURE : EXIT_SUCCESS;
}
