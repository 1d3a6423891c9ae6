// A graph together with all that its text says about it.
#pragma once

#include <string>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/input_facts.hpp>
#include <hoplite/ops/op_table.hpp>

namespace hoplite {

/// The version in the `# format:` line. Text without that line, such as PyTorch's own, counts as version 1.
inline constexpr int text_format_version = 1;

namespace detail::text {
/// Adds subgraphs that several classes share. Only text that has one says so, and any other stays open to older
/// readers.
inline constexpr int shared_classes_format = 2;
}  // namespace detail::text

struct module {
  op_table ops;
  hoplite::graph graph{};
  input_facts inputs{};
  /// The file's own `# op:` and `# traits:` lines. `ops` holds their meaning; the printer repeats them.
  std::vector<std::string> declarations{};
  /// What the reader found amiss, and read all the same.
  std::vector<std::string> warnings{};
};

}  // namespace hoplite
