// Graph text for tests, on the shipped operators.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <hoplite/text/module.hpp>

namespace hoplite_test {

/// With the operators of `ops()`.
hoplite::module read(std::string_view text);
hoplite::module read(std::string_view text, const hoplite::op_table& table);
/// The graph of a log with this number, counting from 1.
hoplite::module read_from_log(std::string_view text, std::size_t graph);
hoplite::module read_file(const std::filesystem::path& path);
std::string file_text(const std::filesystem::path& path);

std::string print(const hoplite::module& m);
void name_nodes(hoplite::module& m);

/// The node or input with this name: in the top graph, or else in the first subgraph that has one.
hoplite::node_id node_named(const hoplite::module& m, std::string_view name);

}  // namespace hoplite_test
