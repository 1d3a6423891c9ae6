// What the readers of classes and of statements share.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <hoplite/text/detail/read/header_reader.hpp>

namespace hoplite::detail::text {

struct reading {
  const source& from;
  const outline& plan;
  annotation_reader& annotations;
  header& facts;
  module& into;
  lexer in;
  /// By node: where its operator, or for an input its name, stands in the text.
  large_vector<std::uint32_t> places{};

  const value_type unknown{};

  void note_place(const char* place) { places.push_back(static_cast<std::uint32_t>(place - from.text.data())); }

  /// After a name: its type, or an unknown one. An annotation that is no string, such as `torch.Tensor`, says nothing.
  const value_type& annotation() {
    if (!in.take(':')) return unknown;
    if (in.peek() == '"') {
      // Text that was a valid annotation before needs no second look at its letters.
      const std::string_view after = in.rest().substr(1);
      const std::size_t length = after.find('"');
      if (const value_type* seen = length < after.size() ? annotations.known(after.substr(0, length)) : nullptr) {
        in.advance(length + 2);
        return *seen;
      }
    }
    if (in.at_string()) return annotations.type(in.raw_string());
    in.skip_until("=,;)");
    return unknown;
  }

  /// The type, at the offset that the header gives for the name.
  value_type placed(std::string_view name, const value_type& type) {
    const auto* offset = facts.offsets.find(name);
    if (offset == nullptr || !type.is_tensor()) return type;
    tensor_type moved = type.tensor();
    moved.offset = *offset;
    annotations.check_extent(moved, in.place());
    return moved;
  }
};

[[noreturn]] inline void fail_without_assignment(const lexer& in) {
  in.fail("expected '='. If this is the rest of a wrapped comment, join it again");
}

/// Skips `a = b = None`, if it stands here. Last uses are computed, so these say nothing new.
inline bool skip_release(lexer& in) {
  const std::string_view rest = in.rest();
  auto end = static_cast<std::size_t>(past_word<' ', '='>(rest.data(), rest.data() + rest.size()) - rest.data());
  if (rest.substr(end).starts_with(':')) return false;
  if (rest.substr(end).starts_with('\n') && rest.substr(0, end).ends_with(" = None")) {
    in.advance(end);
    return true;
  }
  for (int depth = 0; end < rest.size(); ++end) {
    const char letter = rest[end];
    if (in_word(letter) || letter == ' ' || letter == '=') continue;
    // A formatter may have put parentheses around a name, to break the line.
    if (letter == '(' && end > 1 && rest[end - 2] == '=') {
      ++depth;
    } else if (letter == ')' && depth > 0) {
      --depth;
    } else if (!is_blank(letter) && (letter != '\n' || (depth == 0 && !trim(rest.substr(0, end)).ends_with('=')))) {
      break;
    }
  }
  if (end < rest.size() && rest[end] != '\n' && rest[end] != '#' && rest[end] != ';') return false;
  const std::string_view release = rest.substr(0, rest.substr(0, end).find_last_not_of(" \t\r\n)") + 1);
  if (!release.ends_with("None")) return false;
  const std::size_t sign = release.find_last_not_of(" \t\r\n(", release.size() - 5);
  if (sign == std::string_view::npos || release[sign] != '=') return false;
  in.advance(end);
  return true;
}

}  // namespace hoplite::detail::text
