// An expression that parses must print as text that parses to the same value.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <hoplite/shape/sym_parser.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoplite;
  std::string_view text(reinterpret_cast<const char*>(data), size);
  // The seeds are graph files, so start at the last scalar's annotation in one.
  if (const std::size_t found = text.rfind("\"Sym("); found != std::string_view::npos) {
    text = text.substr(found + 4, text.find('"', found + 1) - found - 4);
  }
  const auto range_of = [](std::string_view name) { return name.starts_with('s') ? interval{2, 8192} : interval{}; };
  const parsed_sym first = parse_sym(text, range_of);
  if (!first) return 0;
  const std::string printed = to_string(first.value);
  const parsed_sym second = parse_sym(printed, range_of);
  if (!second || to_string(second.value) != printed) {
    std::fprintf(stderr, "printed %s\nand then %s %s\n", printed.c_str(), to_string(second.value).c_str(),
                 second.cause.c_str());
    std::abort();
  }
  return 0;
}
