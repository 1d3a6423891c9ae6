// pack FILE [--capacity N] reads buffers in minimalloc's CSV format, and prints them with offsets: see docs/memory.md.
#include <CLI/CLI.hpp>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <hoplite/support/error.hpp>

#include "table.hpp"

namespace {

enum status { fits, bad_input, bad_command_line, impossible, not_found };

std::string read_all(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (path != "-" && (!file || std::filesystem::is_directory(path)))
    hoplite::fail("cannot read ", path, ": ", std::strerror(file ? EISDIR : errno));
  return {std::istreambuf_iterator<char>(path == "-" ? std::cin : file), {}};
}

status run(const std::string& path, const hoplite::pack_params& params) {
  const packer::table problem = packer::read_table(read_all(path), path);
  if (problem.had_offsets) std::cerr << "pack: warning: the offsets in " << path << " are replaced\n";
  if (problem.first_never_live)
    std::cerr << "pack: warning: " << path << ':' << *problem.first_never_live
              << ": lower equals upper, so the buffer is never live and may overlap any other\n";
  const hoplite::pack_result packed = hoplite::pack(problem.buffers, params);
  if (packed.outcome != hoplite::pack_outcome::fits) {
    const bool is_proven = packed.outcome == hoplite::pack_outcome::impossible;
    std::cerr << (is_proven ? "pack: impossible: no packing fits in "
                            : "pack: not found within the budget: a packing may yet fit in ")
              << *params.capacity << " bytes. The bound is " << packed.bound << ", and the lowest found "
              << packed.height << '\n';
    return is_proven ? impossible : not_found;
  }
  if (!(std::cout << with_offsets(problem, packed.offsets) << std::flush)) hoplite::fail("cannot write the result");
  std::cerr << "height " << packed.height << ", bound " << packed.bound << '\n';
  return fits;
}

/// CLI11's own conversion reads 010 as octal, and rounds what overflows.
void add_count(CLI::App& app, const std::string& name, std::optional<std::int64_t>& to, const std::string& help) {
  const auto read = [&to, name](const std::string& text) {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), to.emplace());
    if (problem != std::errc{} || end != text.data() + text.size() || *to < 0)
      throw CLI::ValidationError(name, "expected a whole number from 0 to 2^63 - 1, not '" + text + "'");
  };
  app.add_option_function<std::string>(name, read, help)->option_text("N");
}

}  // namespace

int main(int argc, char** argv) {
  std::string path;
  hoplite::pack_params params;
  CLI::App app("Gives each buffer an offset, so that no two overlap while both are live.", "pack");
  app.footer("Exit status: 0 for a fit, 1 for bad input, 2 for a bad command line, 3 if impossible, 4 if not found.");
  app.add_option("FILE", path, "CSV with the columns lower, upper, size and perhaps alignment; - is standard input")
      ->required()
      ->type_name("");
  add_count(app, "--capacity", params.capacity, "Fit in N bytes; without it, find the lowest packing");
  add_count(app, "--budget", params.budget, "Search for at most N steps");
  try {
    app.parse(argc, argv);
    return run(path, params);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? fits : bad_command_line;
  } catch (const std::exception& problem) {
    std::cerr << "pack: " << problem.what() << '\n';
    return bad_input;
  }
}
