// Tells text as a printer left it, which is read where it lies, from text that must be cleaned first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <hoplite/text/detail/logs/line_wraps.hpp>

namespace hoplite::detail::text {

/// The other lines that PyTorch prints: the ends of a signature that has a line for each input, and their unpacking.
inline bool is_part_of_inputs(std::string_view line, bool is_indented) {
  return line == "):" || (is_indented && (line == "self," || line.find(" = fx_pytree.") != std::string_view::npos));
}

/// Whether plain text is one class among comments, in which no line can be the rest of another, or part of a log.
/// It looks only at the start of each line. Where it wrongly says no, reading takes longer and gives the same.
inline bool is_tidy(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t top_class = none;
  std::size_t least_indentation = none;  // of a statement: none outside a function
  while (!text.empty()) {
    std::string_view line = cut(text, '\n');
    const std::size_t indentation = take_indentation(line);
    if (line.empty() || line[0] == '#') continue;
    if (starts_return(line)) {
      if (indentation < std::exchange(least_indentation, none)) return false;
    } else if (starts_assignment(line)) {
      if (indentation < least_indentation) return false;
    } else if (class_name(line)) {
      if (top_class != none && indentation <= top_class) return false;
      top_class = std::min(top_class, indentation);
    } else if (line.starts_with("def ") && top_class != none) {
      least_indentation = least_indentation_under(indentation);
    } else if (least_indentation == none || !is_part_of_inputs(trim(line), indentation >= least_indentation)) {
      return false;
    }
  }
  return top_class != none;
}

}  // namespace hoplite::detail::text
