// A small program as a graph of ATen calls, and the bytes that such a graph copies.
#pragma once

#include <algorithm>
#include <array>

#include <hoplite/dialects/shipped.hpp>
#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/input_facts.hpp>
#include <hoplite/shape/layout.hpp>

#include "support/exhaustive/small_program.hpp"

namespace hoplite_test::exhaustive {

inline constexpr std::int64_t columns = 4;
inline constexpr std::int64_t bytes_per_row = 4 * columns;

struct small_graph {
  hoplite::graph graph;
  hoplite::input_facts inputs;
};

inline small_graph as_graph(const small_program& steps) {
  using namespace hoplite;
  small_graph made;
  builder to(made.graph, shipped_ops());
  const node_id index = to.input("i", contiguous(dtype::i64, {1}));
  std::vector<node_id> values;
  std::vector<node_id> outputs;
  const auto node_for = [&](const step& each) {
    if (each.what == kind::input) {
      if (each.is_donated) made.inputs.donated.push_back(values.size() + 1);
      const dims sizes = each.rows == 0 ? dims{} : dims{std::int64_t{each.rows}, columns};
      return to.input(std::array{"z", "x", "y"}[values.size()], contiguous(dtype::f32, sizes));
    }
    const node_id a = values[each.a];
    const node_id b = values[each.b];
    switch (each.what) {
      case kind::view: return to.call("aten::slice.Tensor", a, 0, each.first, each.first + each.rows);
      case kind::sum: return to.call("aten::sum", a);
      case kind::add: return to.call("aten::add.Tensor", a, b);
      case kind::clone: return to.call("aten::clone", a);
      case kind::put: return to.call("aten::index_put", a, list(index), b);
      case kind::scatter: return to.call("aten::slice_scatter", a, b, 0, each.first, each.first + steps[each.b].rows);
      default: return to.call("aten::copy_", a, b);
    }
  };
  for (const step& each : steps) {
    values.push_back(node_for(each));
    if (each.is_output) outputs.push_back(values.back());
  }
  to.output_bare({argument_kind::tuple, {outputs.begin(), outputs.end()}});
  return made;
}

/// Read off the nodes, not from the pass's report. Every `copy_` counts, so a store does too.
inline std::int64_t bytes_copied(const hoplite::graph& g) {
  using names = std::initializer_list<std::string_view>;
  const names copying{"aten::clone", "aten::copy", "aten::copy_", "aten::index_put", "aten::slice_scatter"};
  const names others{"aten::slice.Tensor", "aten::sum",        "aten::add.Tensor", "aten::add_.Tensor",
                     "aten::add.out",      "aten::index_put_", "aten::empty_like", "aten::new_empty_strided",
                     "aten::as_strided"};
  std::int64_t bytes = 0;
  for (const hoplite::node_id node : g.nodes(hoplite::graph::entry())) {
    const std::string_view name = hoplite::shipped_ops()[g.op(node)].name;
    if (std::ranges::count(copying, name) > 0) {
      bytes += byte_count(g.type(node).tensor()).constant();
    } else if (std::ranges::count(others, name) == 0) {
      hoplite::fail("it is not known what ", name, " copies");
    }
  }
  return bytes;
}

}  // namespace hoplite_test::exhaustive
