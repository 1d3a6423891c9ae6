// Graphs that are read from text.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <hoplite/passes/update_meta.hpp>
#include <hoplite/text/reader.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"
#include "support/text.hpp"

namespace update_meta_tests {

using namespace hoplite;

inline module fault(std::string_view name) {
  return hoplite_test::read_file(std::filesystem::path(HOPLITE_TEST_DATA) / "faults" / name);
}

inline const value_type& type_of(const module& m, std::string_view name) {
  return m.graph.type(hoplite_test::node_named(m, name));
}

inline std::string inferred(module m, std::string_view name) {
  CHECK(update_meta(m.graph, m.ops).stale.empty());
  return to_string(type_of(m, name));
}

inline std::string program(std::string_view inputs, const std::vector<std::string_view>& lines) {
  std::string text = detail::concat("class f(torch.nn.Module):\n    def forward(self, ", inputs, "):\n");
  for (const std::string_view line : lines) text += detail::concat("        ", line, '\n');
  return text + "        return (y,)\n";
}

}  // namespace update_meta_tests
