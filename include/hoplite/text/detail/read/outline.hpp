// One quick sweep over the lines, for the header and the nesting of classes: a body uses a subgraph before its text.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/text/detail/read/header_slips.hpp>
#include <hoplite/text/detail/read/source.hpp>
#include <hoplite/text/detail/read/source_lines.hpp>

namespace hoplite::detail::text {

/// For a trimmed line such as `class <lambda>(torch.nn.Module):`.
inline std::optional<std::string_view> class_name(std::string_view line) {
  if (!line.starts_with("class") || line.size() < 7 || !is_blank(line[5])) return std::nullopt;
  line = trim(line.substr(0, line.find('#')));
  if (!line.ends_with(':')) return std::nullopt;
  return trim(line.substr(5, line.find_first_of("(:") - 5));
}

/// Removes a line's indentation, and returns its width as Python counts it.
inline std::size_t take_indentation(std::string_view& line) {
  std::size_t width = 0;
  std::size_t count = 0;
  while (line.substr(count).starts_with("    ")) width = count += 4;
  for (; count < line.size() && is_blank(line[count]); ++count) width += line[count] == '\t' ? 8 - width % 8 : 1;
  line.remove_prefix(count);
  return width;
}

struct class_entry {
  std::string_view name;
  const char* place = nullptr;
  std::size_t indentation = 0;
  std::size_t parent = 0;
  std::size_t end = 0;         ///< one past the last class that is nested in it
  std::size_t statements = 0;  ///< an estimate, to reserve memory by
};

struct outline {
  std::vector<header_line> header;
  std::vector<header_line> near_header;  ///< mistyped or misplaced, unless they are plain comments
  /// In the order of the text. A class's position is its body's id.
  large_vector<class_entry> classes;
  source_lines sources;

  void take_comment(std::string_view line, bool is_outermost) {
    if (!classes.empty()) sources.take_comment(line);
    if (const auto exact = is_outermost ? as_header_line(line) : std::nullopt) return header.push_back(*exact);
    if (const auto near = as_near_header_line(line)) return near_header.push_back(*near);
    if (const auto rest = header.empty() ? std::nullopt : as_rest_of(header.back(), line)) near_header.push_back(*rest);
  }
};

[[noreturn]] inline void fail_without_class(const source& from, const char* place) {
  from.fail_at(place,
               "expected `class NAME(torch.nn.Module):` before this line, as print_readable prints it. If it is the "
               "rest of a wrapped line, join it again");
}

/// The text must be one class among comments.
inline outline outline_of(const source& from) {
  constexpr std::size_t short_line = 24;  // Left out, so that junk cannot reserve more memory than its own size.
  outline found;
  std::vector<std::size_t> open;
  const auto close_one = [&] {
    found.classes[open.back()].end = found.classes.size();
    open.pop_back();
  };
  for (std::string_view rest = from.text; !rest.empty();) {
    std::string_view line = cut(rest, '\n');
    const std::size_t indentation = take_indentation(line);
    if (line.empty()) continue;
    const bool outermost = open.empty() || indentation <= found.classes[0].indentation;
    if (line[0] == '#') {
      found.take_comment(line, outermost);
    } else if (const auto name = class_name(line)) {
      if (outermost && !open.empty()) fail_without_class(from, line.data());
      while (!open.empty() && found.classes[open.back()].indentation >= indentation) close_one();
      if (open.size() > max_subgraph_depth)
        from.fail_at(line.data(), "subgraphs nest more than ", max_subgraph_depth, " deep");
      found.classes.push_back({*name, line.data(), indentation, open.empty() ? 0 : open.back()});
      found.sources.end_at(line);
      open.push_back(found.classes.size() - 1);
    } else if (open.empty()) {
      fail_without_class(from, line.data());
    } else if (line.size() > short_line) {
      ++found.classes.back().statements;
    }
  }
  if (open.empty()) fail_without_class(from, from.text.data());
  while (!open.empty()) close_one();
  return found;
}

}  // namespace hoplite::detail::text
