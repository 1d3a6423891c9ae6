// Short ways to write graph text, and to read it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <hoplite/text/text_error.hpp>

#include "support/catch.hpp"
#include "support/text.hpp"

namespace text_test {

using namespace hoplite;
using hoplite::detail::concat;
using hoplite_test::file_text;
using hoplite_test::node_named;
using hoplite_test::print;
using hoplite_test::read_file;

inline const std::filesystem::path data = HOPLITE_TEST_DATA;

inline module parse(std::string_view text) { return hoplite_test::read(text); }

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Puts `prefix` before every line.
inline std::string indented(const std::string& text, const std::string& prefix) {
  const std::string all = prefix + replaced(text, "\n", '\n' + prefix);
  return all.substr(0, all.size() - prefix.size());
}

/// Spells out the shorthands of these tests: a few types, and the namespaces of operators.
inline std::string expanded(std::string text) {
  text = replaced(replaced(text, "$M", R"("f32[4, 6][6, 1]cpu")"), "$R", R"("f32[6][1]cpu")");
  return replaced(replaced(text, "$aten", "torch.ops.aten"), "$hop", "torch.ops.higher_order");
}

inline std::string class_of(std::string_view name, const std::string& inputs, const std::string& lines) {
  return expanded(concat("class ", name, "(torch.nn.Module):\n    def forward(self, ", inputs, "):\n",
                         indented(lines + '\n', "        ")));
}

inline std::string graph_of(const std::string& inputs, const std::string& lines) {
  return class_of("G", inputs, lines);
}

inline std::string nested(std::string_view name, const std::string& inputs, const std::string& lines) {
  return '\n' + indented(class_of(name, inputs, lines), "    ");
}

inline std::string offset_of(const module& m, std::string_view name) {
  return to_string(m.graph.type(node_named(m, name)).tensor().offset);
}

inline std::string refusal(std::string_view text) {
  try {
    parse(text);
  } catch (const text_error& problem) {
    return problem.what();
  }
  return "accepted";
}

inline bool holds(const std::string& text, std::string_view part) {
  UNSCOPED_INFO(text.substr(0, 3000));
  return text.find(part) != std::string::npos;
}

/// Printing and reading again changes neither the text nor any type.
inline void require_stable(const module& m) {
  const std::string text = print(m);
  const module again = parse(text);
  REQUIRE(print(again) == text);
  REQUIRE(again.graph.node_limit() == m.graph.node_limit());
  for (std::size_t i = 0; i < m.graph.node_limit(); ++i) {
    if (again.graph.type(node_id{i}) != m.graph.type(node_id{i})) FAIL(m.graph.name(node_id{i}));
  }
}

}  // namespace text_test
