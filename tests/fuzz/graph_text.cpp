// Whatever reads as a graph must print to a fixed point, and each pass must rewrite it or refuse it with an error.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

#include "support/ops.hpp"

namespace {

template <class Pass>
void try_pass(hoplite::module& m, Pass&& pass) {
  try {
    pass();
    hoplite::print_graph(m);
    hoplite::print_dot(m);
    hoplite::cost_of(m.graph, m.ops);
  } catch (const hoplite::error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoplite;
  std::optional<module> read;
  try {
    read = read_graph({reinterpret_cast<const char*>(data), size}, hoplite_test::ops());
  } catch (const text_error&) {
    return 0;
  }
  module& m = *read;
  const std::string text = print_graph(m);
  if (const std::string again = print_graph(read_graph(text, m.ops)); again != text) {
    std::fprintf(stderr, "printed:\n%s\nand then:\n%s", text.c_str(), again.c_str());
    std::abort();
  }
  const graph original = m.graph;
  try_pass(m, [&] { update_meta(m.graph, m.ops); });
  m.graph = original;
  const wrapper_form form = size % 2 == 0 ? wrapper_form::v2 : wrapper_form::v1;
  try_pass(m, [&] { functionalize(m.graph, m.ops, {.form = form, .inputs = m.inputs}); });
  try_pass(m, [&] { reinplace(m.graph, m.ops, {.inputs = m.inputs}); });
  return 0;
}
