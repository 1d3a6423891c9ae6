// Finds the places where an editor or a terminal broke a line, and Python would not have.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <hoplite/text/detail/read/outline.hpp>

namespace hoplite::detail::text {

inline bool calls_an_operator(std::string_view line) { return line.find(" = torch.ops.") != std::string_view::npos; }

/// Whether a trimmed line is surely a statement, and no prose or log message.
inline bool looks_like_code(std::string_view line) {
  return calls_an_operator(line) || line.find(" = self.") != std::string_view::npos || line.starts_with("return ");
}

/// Whether a trimmed line starts as `name =` or `name: "` does.
inline bool starts_assignment(std::string_view line) {
  const char* const end = line.data() + line.size();
  const std::string_view rest(std::find_if_not(past_word<>(line.data(), end), end, is_blank), end);
  return starts_word(line[0]) && (rest.starts_with(": \"") || (rest.starts_with('=') && !rest.starts_with("==")));
}

inline bool starts_return(std::string_view line) {
  return line.starts_with("return") && (line.size() == 6 || !in_word(line[6]));
}

/// Of the statements under a `def`. If that has no indentation, a paste has lost it all.
constexpr std::size_t least_indentation_under(std::size_t def) { return def > 0 ? def + 1 : 0; }

/// Follows the statements of one graph. Lines are trimmed, and not empty.
class statement_wraps {
 public:
  /// Whether the line is the rest of the one before. The two then belong together with nothing between them.
  bool continues(std::size_t indentation, std::string_view line) const {
    if (quote_ != '\0') return in_annotation_;
    if (line.starts_with('#') || line.starts_with(R"(""")") || class_name(line) || line.starts_with("def "))
      return false;
    const bool is_outdented = indentation < body_indentation_;
    // Python allows any indentation inside brackets, so there it doesn't tell the rest of a comment from code.
    const bool is_aligned = indentation > 0 && indentation == comment_indentation_;
    if (is_comment_) return is_outdented && !is_aligned && brackets_ == 0 && !calls_an_operator(line);
    if (ends_in_comment_ || last_ == '\\' || has_returned()) return false;
    const bool is_whole = brackets_ == 0 && (is_head_ ? last_ == ':' : !needs_right() && !may_stop_in_name_);
    if (is_whole && (is_head_ || starts_assignment(line) || starts_return(line))) return false;
    const bool needs_left = std::string_view("=!+-*/%&|^<>\"").find(line[0]) != std::string_view::npos;
    return is_outdented || (brackets_ == 0 && (needs_right() || needs_left));
  }

  void take(std::size_t indentation, std::string_view line, bool is_continued) {
    if (is_continued && is_comment_) return;
    is_comment_ = quote_ == '\0' && line.starts_with('#');
    if (is_comment_) comment_indentation_ = indentation;
    if (is_comment_) return;
    if (!is_continued && brackets_ == 0 && last_ != '\\') begin_statement(indentation, line);
    ends_in_comment_ = false;
    for (std::size_t at = 0; at < line.size() && !ends_in_comment_; ++at) {
      if (quote_ != '\0' && line[at] == '\\') {
        ++at;
      } else {
        take_letter(line[at]);
      }
    }
    lacks_value_ = line == "return";
    may_stop_in_name_ = may_stop_in_name(line, is_continued);
  }

  /// No wrap leaves a blank line, so a comment or `return a,` is complete before one.
  void take_blank_line() {
    is_comment_ = false;
    if (returns_ && brackets_ == 0 && last_ == ',') last_ = ';';
  }

  /// Whether the latest class has come to the end of its `return`.
  bool has_returned() const { return returns_ && brackets_ == 0 && last_ != '\\' && !needs_right(); }
  /// Whether the last line was `return` alone, which a space must follow.
  bool lacks_value() const { return lacks_value_; }

 private:
  bool needs_right() const {
    return lacks_value_ || (!is_head_ && std::string_view(":=,+-*/%&|^<>").find(last_) != std::string_view::npos);
  }

  /// Whether the line may stop inside a name: the first of a statement, or one of the last uses `a = b = None`.
  static bool may_stop_in_name(std::string_view line, bool is_continued) {
    const std::string_view tail = line.substr(line.rfind(';') + 1);
    const char* const end = tail.data() + tail.size();
    if (tail.empty() || tail.ends_with("None") || past_word<' ', '='>(tail.data(), end) != end) return false;
    return is_continued || tail.size() < line.size() || std::ranges::count(tail, '=') != 1;
  }

  void begin_statement(std::size_t indentation, std::string_view line) {
    const bool is_def = line.starts_with("def ");
    if (is_head_) body_indentation_ = std::min(body_indentation_, indentation);
    is_head_ = is_def || class_name(line);
    if (is_head_) returns_ = false;
    if (is_head_) body_indentation_ = is_def ? least_indentation_under(indentation) : 0;
    returns_ = returns_ || starts_return(line);
    has_dict_ = false;
  }

  void take_letter(char letter) {
    if (quote_ != '\0') {
      if (letter == quote_) quote_ = '\0';
    } else if (letter == '"' || letter == '\'') {
      // Spaces mean nothing in an annotation. In any other string, a wrap may or may not have taken one away.
      in_annotation_ = last_ == ':' && !has_dict_;
      last_ = quote_ = letter;
    } else if (letter == '#') {
      ends_in_comment_ = true;
    } else if (!is_blank(letter)) {
      last_ = letter;
      has_dict_ = has_dict_ || letter == '{';
      if (letter == '(' || letter == '[' || letter == '{') ++brackets_;
      if ((letter == ')' || letter == ']' || letter == '}') && brackets_ > 0) --brackets_;
    }
  }

  std::size_t body_indentation_ = 0;  ///< the least that a statement can have
  std::size_t comment_indentation_ = 0;
  std::size_t brackets_ = 0;
  char last_ = ';';    ///< outside strings and comments
  char quote_ = '\0';  ///< of a string that is still open
  bool in_annotation_ = false;
  bool has_dict_ = false;
  bool is_head_ = false;  ///< of a class or a function
  bool is_comment_ = false;
  bool ends_in_comment_ = false;
  bool returns_ = false;
  bool lacks_value_ = false;
  bool may_stop_in_name_ = false;
};

}  // namespace hoplite::detail::text
