// Finds a graph in a file as people have it: a log, a paste or a Windows redirect. Lines keep their numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hoplite/text/detail/outline.hpp>

namespace hoplite::detail::text {

/// Whether the text is UTF-16: it has that byte-order mark, or starts with an ASCII character of two bytes.
inline bool is_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  return text.size() >= 4 && (text[0] == '\0') != (text[1] == '\0') && (text[0] == '\0') == (text[2] == '\0') &&
         (text[1] == '\0') == (text[3] == '\0');
}

inline std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xFE' || bytes[0] == '\0' ? 0 : 1;
  const auto unit = [&](std::size_t at) { return byte_of(bytes[at + high]) << 8U | byte_of(bytes[at + 1 - high]); };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >> 10U == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
    }
    append_utf8(text, code);
  }
  return text;
}

/// Without byte-order marks and colour codes, and with `\n` for a lone `\r`. A no-break space outside a string,
/// which web pages put in indentation, becomes a space.
inline std::string plain_characters(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  const bool has_newlines = text.find('\n') != std::string_view::npos;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at] == '\r' && !has_newlines ? '\n' : text[at];
    if (letter == '\x1B' && text.substr(at).starts_with("\x1B[")) {
      at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
    } else if (letter == '\xEF' && !quoted && text.substr(at).starts_with("\xEF\xBB\xBF")) {
      at += 2;
    } else if (letter == '\xC2' && !quoted && text.substr(at).starts_with("\xC2\xA0")) {
      plain += ' ';
      ++at;
    } else {
      quoted = letter != '\n' && (quoted || letter == '\'');
      plain += letter;
    }
  }
  return plain;
}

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

struct found_graph {
  std::size_t line = 0;  ///< of its `class`, from 0
  std::string_view title;
};

struct cleaned_text {
  /// The header lines and one graph. Every other line is empty.
  std::string text;
  std::vector<std::uint32_t> margins;
  std::vector<found_graph> graphs;
};

class cleaner {
 public:
  /// Keeps the graph at position `wanted`. The titles of graphs point into `plain`.
  static cleaned_text clean(std::string_view plain, std::size_t wanted) {
    cleaner state;
    state.wanted_ = wanted;
    while (!plain.empty()) state.take(cut(plain, '\n'));
    return std::move(state.result_);
  }

 private:
  /// A graph whose lines are still coming. Several processes may write to one log at once.
  struct open_graph {
    std::string_view writer;
    std::size_t position = 0;
    std::size_t indentation = 0;
    bool started = false;         ///< a line has followed its `class`
    bool returned = false;        ///< its last class has reached a `return`
    std::ptrdiff_t brackets = 0;  ///< left open by that `return`
  };

  void take(std::string_view line) {
    const log_prefix prefix = log_prefix_of(line);
    const std::size_t margin = prefix.length + lead_before_class(line.substr(prefix.length));
    line.remove_prefix(margin);
    if (keeps(prefix.writer, line)) {
      result_.text += line;
      if (margin > 0) result_.margins.resize(line_ + 1);
      if (margin > 0) result_.margins.back() = static_cast<std::uint32_t>(margin);
    }
    result_.text += '\n';
    ++line_;
  }

  bool keeps(std::string_view writer, std::string_view line) {
    const std::size_t indentation = take_indentation(line);
    line = trim(line);
    if (line.empty()) return false;
    const bool is_forward = line.starts_with("def forward(");
    // Some loggers prefix only the first line of a message.
    if (is_forward && writer.empty() && !open_.empty() && !open_.back().started) open_.back().writer = {};
    if (const auto open = std::ranges::find(open_, writer, &open_graph::writer); open != open_.end()) {
      open->started = true;
      if (continues(*open, indentation, line)) return open->position == wanted_;
      open_.erase(open);
    }
    if (as_header_line(line) || as_near_header_line(line)) {
      result_.text += line;
    } else if (const auto name = class_name(line); name && line.find("Module") != std::string_view::npos) {
      return begin_graph(writer, indentation, *name);
    } else if (is_forward) {
      // Its class is missing. Without this, one of its subgraphs would pass for the whole graph.
      return begin_graph(writer, indentation > 0 ? indentation - 1 : 0, "forward");
    } else if (line.starts_with("=====")) {
      const std::size_t first = std::min(line.find_first_not_of("= "), line.size());
      title_ = line.substr(first, line.find_last_not_of("= ") + 1 - first);
    }
    return false;
  }

  bool begin_graph(std::string_view writer, std::size_t indentation, std::string_view name) {
    if (open_.size() == max_writers) open_.erase(open_.begin());
    open_.push_back({writer, result_.graphs.size(), indentation});
    result_.graphs.push_back({line_, (title_.empty() ? name : std::exchange(title_, {})).substr(0, 80)});
    return open_.back().position == wanted_;
  }

  static bool continues(open_graph& graph, std::size_t indentation, std::string_view line) {
    const bool inside = indentation > graph.indentation;
    if (line.starts_with("```") || line.starts_with("~~~")) return false;
    if (class_name(line)) {
      graph.returned = false;
      return inside;
    }
    if (graph.returned && graph.brackets <= 0) return inside && (line.starts_with('#') || looks_like_code(line));
    if (line.starts_with("return") && (line.size() == 6 || !in_word(line[6]))) graph.returned = true;
    if (graph.returned) {
      for (const char letter : line.substr(0, line.find('#'))) {
        graph.brackets += (letter == '(' || letter == '[' ? 1 : 0) - (letter == ')' || letter == ']' ? 1 : 0);
      }
    }
    return true;
  }

  /// Code after a `return` is a fault to report, unlike the next message of a log.
  static bool looks_like_code(std::string_view line) {
    return line.find(" = torch.ops.") != std::string_view::npos || line.starts_with("return ");
  }

  static constexpr std::size_t max_writers = 1024;

  cleaned_text result_;
  std::size_t wanted_ = 0;
  std::vector<open_graph> open_;
  std::string_view title_;
  std::size_t line_ = 0;
};

}  // namespace hoplite::detail::text
