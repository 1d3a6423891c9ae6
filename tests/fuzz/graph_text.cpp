// Whatever reads as a graph must print to a fixed point, and each pass must rewrite it or refuse it with an error.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

#include "support/ops.hpp"

namespace {

/// A few operators of each kind, with their twins. Copying the whole table would take most of each run.
hoplite::op_table few_ops() {
  using namespace hoplite;
  constexpr std::string_view families =
      "add, sub, mul, sin, cos, relu, gt, lt, sum, mm, cat, full, zeros, fill, select, slice, diagonal, view, reshape, "
      "t, permute, expand, unsqueeze, split, unbind, index, index_put, _foreach_add, _local_scalar_dense";
  const op_table& all = hoplite_test::ops();
  std::vector<op_id> pending;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const op_info& op = all[op_id{i}];
    const bool is_aten = op.name.starts_with("aten::");
    const bool listed = is_aten && detail::lists_name(families, op.name.substr(6, op.name.find('.') - 6));
    if (listed || op.role != role::none || op.takes_code || op.name.starts_with("python::")) pending.push_back(op.id);
  }
  std::vector<bool> taken(all.size());
  std::vector<op_def> defs;
  while (!pending.empty()) {
    const op_id id = pending.back();
    pending.pop_back();
    if (!id || taken[id.index]) continue;
    taken[id.index] = true;
    const op_info& op = all[id];
    defs.push_back(op.def);
    pending.insert(pending.end(), {op.in_place, op.out, op.view, op.scatter});
  }
  return op_table(defs);
}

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
  static const op_table ops = few_ops();
  std::optional<module> read;
  try {
    read = read_graph({reinterpret_cast<const char*>(data), size}, ops);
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
