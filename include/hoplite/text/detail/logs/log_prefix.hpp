// Recognizes what loggers put before the lines of a graph.
#pragma once

#include <cstddef>
#include <string_view>

#include <hoplite/text/detail/read/outline.hpp>

namespace hoplite::detail::text {

/// What a logger put before a line, such as `[rank0]:V1225 11:33:02.5 77 torch/x.py:9] [0/0] [__aot_graphs] `.
struct log_prefix {
  std::size_t length = 0;
  /// The process id, which tells this writer's lines from others in the same log.
  std::string_view writer{};
};

/// What a CI runner or a worker puts before each line: `2026-01-31T12:00:00.0Z ` or `(Name pid=12) `.
inline std::size_t runner_prefix_of(std::string_view line) {
  std::size_t end = 0;
  const std::size_t stamp = line.find_first_not_of("0123456789-:.T");
  if (stamp >= 19 && stamp != std::string_view::npos && line[10] == 'T' && line[stamp] == 'Z') end = stamp + 1;
  if (end > 0 && line.substr(end).starts_with(' ')) ++end;
  const std::string_view tag = line.substr(end, line.substr(end).find(')'));
  if (!tag.starts_with('(') || tag.find(" pid=") == std::string_view::npos || end + tag.size() == line.size())
    return end;
  end += tag.size() + 1;
  return end + (line.substr(end).starts_with(' ') ? 1 : 0);
}

inline log_prefix torch_prefix_of(std::string_view line) {
  const std::string_view head = line.substr(0, 400);
  const std::size_t file = head.find(".py:");
  const std::size_t close = file == std::string_view::npos ? file : head.find_first_not_of("0123456789", file + 4);
  if (close == std::string_view::npos || head[close] != ']' || trim(head).starts_with('#')) return {};
  // The level and date, as in `V1225 `, come first or after a launcher's tags.
  std::size_t level = 0;
  const auto is_level = [&](std::string_view at) {
    return at.size() > 6 && at[0] >= 'A' && at[0] <= 'Z' && at.find_first_not_of("0123456789", 1) == 5 && at[5] == ' ';
  };
  while (level < file && !is_level(head.substr(level))) ++level;
  if (level == file || head.substr(0, level).find_first_of("='\"") != std::string_view::npos) return {};
  std::size_t end = close + 1;
  while (head.substr(end).starts_with(" [")) {
    const std::size_t last = head.find_first_of("] ,'", end + 2);
    if (last == std::string_view::npos || head[last] != ']') break;
    end = last + 1;
  }
  std::string_view fields = head.substr(level + 6);
  cut(fields, ' ');
  fields = trim(fields);
  return {end + (head.substr(end).starts_with(' ') ? 1 : 0), cut(fields, ' ')};
}

inline log_prefix log_prefix_of(std::string_view line) {
  const std::size_t runner = runner_prefix_of(line);
  log_prefix prefix = torch_prefix_of(line.substr(runner));
  prefix.length += runner;
  return prefix;
}

/// PyTorch's logs put a file's name before the top class, on its line. Returns that name's length, or 0.
inline std::size_t lead_before_class(std::string_view line) {
  if (!trim(line).ends_with("Module):") || trim(line).starts_with('#') || class_name(trim(line))) return 0;
  return line.rfind(" class ") + 1;
}

}  // namespace hoplite::detail::text
