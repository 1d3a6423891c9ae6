#include "support/text.hpp"

#include <fstream>
#include <sstream>

#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

#include "support/ops.hpp"

namespace hoplite_test {

hoplite::module read(std::string_view text) { return read(text, ops()); }

hoplite::module read(std::string_view text, const hoplite::op_table& table) { return hoplite::read_graph(text, table); }

hoplite::module read_from_log(std::string_view text, std::size_t graph) {
  return hoplite::read_graph(text, ops(), "<text>", {.graph = graph});
}

hoplite::module read_file(const std::filesystem::path& path) {
  return hoplite::read_graph(file_text(path), ops(), path.string());
}

std::string file_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) hoplite::fail("cannot open ", path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string print(const hoplite::module& m) { return hoplite::print_graph(m); }

void name_nodes(hoplite::module& m) { hoplite::name_nodes(m); }

hoplite::node_id node_named(const hoplite::module& m, std::string_view name) {
  for (std::size_t i = 0; i < m.graph.body_limit(); ++i) {
    for (const hoplite::node_id input : m.graph.inputs(hoplite::body_id{i})) {
      if (m.graph.name(input) == name) return input;
    }
    for (const hoplite::node_id node : m.graph.nodes(hoplite::body_id{i})) {
      if (m.graph.name(node) == name) return node;
    }
  }
  hoplite::fail("no node is named ", name);
}

}  // namespace hoplite_test
