// Recognizes text that was meant as a header line, or as the rest of one. To pass over it would lose a fact.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include <hoplite/support/function_ref.hpp>
#include <hoplite/text/detail/read/header_line.hpp>

namespace hoplite::detail::text {

/// For a comment that may be meant as a fact about an input or a symbol, such as `# Shared x y`.
inline std::optional<header_line> as_near_header_line(std::string_view line) {
  if (!line.starts_with('#')) return std::nullopt;
  const std::string_view comment = trim(line.substr(1));
  const auto same_letter = [](char wanted, char given) { return wanted == (given | 0x20); };
  for (const std::string_view key : {"range", "offset", "shared", "donated"}) {
    if (!std::ranges::equal(key.substr(0, 5), comment.substr(0, 5), same_letter)) continue;
    const std::size_t gap = std::min(comment.find_first_of(" \t:"), comment.size());
    if (trim(comment.substr(gap)).starts_with('=')) break;  // code that was commented out
    return header_line{key, comment.substr(std::min(comment.find_first_not_of(" \t:", gap), comment.size()))};
  }
  return std::nullopt;
}

/// For a comment that may be the wrapped end of `above`, as an editor that knows Python leaves it.
inline std::optional<header_line> as_rest_of(const header_line& above, std::string_view line) {
  const std::string_view gap(above.value.data() + above.value.size(), line.data());
  if (gap.size() > 256 || std::ranges::count(gap, '\n') != 1) return std::nullopt;
  const std::string_view rest = trim(line.substr(1));
  const bool adds = above.key == "offset" && (rest.starts_with('+') || rest.starts_with('-'));
  if (!adds && above.key != "shared" && above.key != "donated") return std::nullopt;
  return header_line{above.key, rest};
}

using name_test = function_ref<bool(std::string_view)>;

/// Whether a comment's words are what a header line with this key holds, or its end. Prose has other words too.
inline bool reads_as_header(const header_line& comment, name_test is_input, name_test is_symbol) {
  const bool lists_inputs = comment.key == "shared" || comment.key == "donated";
  if (!lists_inputs && comment.key != "range" && comment.key != "offset") return false;
  std::size_t words = 0;
  const char* const end = comment.value.data() + comment.value.size();
  for (const char* at = comment.value.data(); at != end; ++words) {
    at = std::find_if(at, end, in_word);
    const std::string_view word(at, past_word<>(at, end));
    if (word.empty()) break;
    at += word.size();
    const bool is_size = is_digit(word[0]) || is_symbol(word) || word == "inf";
    const bool is_subject =
        lists_inputs || (comment.key == "offset" && words == 0 && word.data() == comment.value.data());
    if (is_subject ? !is_input(word) : !is_size) return false;
  }
  return words > 0;
}

/// What a line is to the header line just above it.
enum class sequel : std::uint8_t {
  unrelated,
  rest,      ///< its end, after a space
  doubtful,  ///< probably its end, but a space may or may not have stood between them
  names      ///< more of its list, if they are inputs
};

/// For a trimmed line that is no comment.
inline sequel sequel_of(const header_line& above, std::string_view line) {
  const auto count = [&](char letter) { return std::ranges::count(above.value, letter); };
  const auto holds = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  const bool is_op = above.key == "op";
  const bool has_pairs = above.key == "traits" || above.key == "kernel";
  if (count('\'') % 2 != 0 || count('"') % 2 != 0) return sequel::doubtful;
  // Among a schema's results, two words are as valid as the one that they may have been.
  const std::string_view last_word = above.value.substr(above.value.find_last_of(" (") + 1);
  if (is_op && !last_word.empty() && last_word.size() < 6 && std::string_view("Tensor").starts_with(last_word))
    return sequel::doubtful;

  const bool is_open = count('(') > count(')') || count('[') > count(']') || above.value.empty() ||
                       holds("=,+-*>", above.value.substr(above.value.size() - 1));
  const bool lacks_a_part = is_op       ? !holds(above.value, "->")
                            : has_pairs ? count('=') == 0 || line == "=" || line.starts_with("= ")
                                        : above.key == "range" && count(' ') < 2;
  if (is_open || lacks_a_part) return sequel::rest;

  const bool is_ornament = line.size() > 2 && line[0] == line[1] && line[0] == line[2];
  const bool starts_inside = holds(is_op ? "([?" : above.key == "offset" ? "+-*/%" : ",", line.substr(0, 1));
  const bool is_lone_word = past_word<>(line.data(), line.data() + line.size()) == line.data() + line.size();
  const bool is_number = is_digit(line[0]) && !holds(line.substr(0, 20), ":");
  if ((starts_inside && !is_ornament && (!is_op || line.size() < 8)) || is_number ||
      (has_pairs && holds(line, " = ")) || (above.key == "constant" && is_lone_word)) {
    return sequel::doubtful;
  }
  return above.key == "shared" || above.key == "donated" ? sequel::names : sequel::unrelated;
}

}  // namespace hoplite::detail::text
