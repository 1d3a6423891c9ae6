// Any text is a schema that a table takes, or is refused with an error that leaves the table as it was.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <hoplite/ops/op_table.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  // The seeds are graph files, so start at the first schema of one.
  if (const std::size_t line = text.find("# op: "); line != std::string_view::npos) {
    text = text.substr(line + 6, text.find('\n', line) - line - 6);
  }
  hoplite::op_table ops;
  try {
    const hoplite::op_info& op = ops[ops.add({.schema = text})];
    if (ops.find(op.name) != op.id || op.defaults.size() != op.parameters.size()) std::abort();
  } catch (const hoplite::error&) {
    if (ops.size() != 0) std::abort();
  }
  return 0;
}
