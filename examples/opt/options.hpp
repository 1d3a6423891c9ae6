// What the command line asks for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace opt {

enum class step : std::uint8_t { functionalize, functionalize_v1, reinplace, update_meta, key, nothing };
enum class report_form : std::uint8_t { none, text, json };

/// `--mode` and each `--set NAME=VALUE`.
struct settings {
  std::string mode;
  std::vector<std::string> assignments;
};

struct options {
  std::string input;  ///< empty if none is given
  std::size_t graph = 0;
  std::optional<std::string> output;
  std::vector<step> steps;  ///< in the order given
  bool verify = false;
  report_form report = report_form::none;
  bool dot = false;

  std::vector<std::string> donated;
  bool fail_on_copy = false;
  bool print_analysis = false;
  bool no_regions = false;
  bool no_reorder = false;
  bool reuse_buffers = false;
  bool no_lower_peak = false;
  bool no_writes_in_subgraphs = false;

  bool plan_memory = false;
  bool reorder_for_memory = false;
  bool arena_inputs = false;
  bool arena_outputs = false;
  std::int64_t alignment = 64;
  std::vector<std::pair<std::string, std::int64_t>> symbols;
  bool svg = false;

  std::optional<std::string> explain;
  std::optional<std::string> cache;
  bool cache_stats = false;
  bool cache_clear = false;
  opt::settings settings;
};

/// The command line needs only an answer: help, the version, or a complaint.
struct early_exit {
  int status = 0;
  std::string text;
};

std::variant<options, early_exit> parse_options(int count, const char* const* words);

}  // namespace opt
