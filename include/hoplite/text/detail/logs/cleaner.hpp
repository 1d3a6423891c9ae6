// Finds a graph in a file as people have it: a log, a paste or a Windows redirect. Lines keep their numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hoplite/text/detail/logs/line_wraps.hpp>
#include <hoplite/text/detail/logs/log_prefix.hpp>

namespace hoplite::detail::text {

struct found_graph {
  std::size_t line = 0;  ///< of its `class`, from 0
  std::string_view title;
};

struct cleaned_text {
  /// One graph, and the comments outside graphs. A wrapped line is whole again, and every other line is empty.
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
    for (state.rest_ = plain; !state.rest_.empty(); ++state.line_) state.take(cut(state.rest_, '\n'));
    state.result_.text += '\n';
    return std::move(state.result_);
  }

 private:
  /// A graph whose lines are still coming. Several processes may write to one log at once.
  struct open_graph {
    std::string_view writer;
    std::size_t position = 0;
    std::size_t indentation = 0;
    bool started = false;  ///< a line has followed its `class`
    bool paused = false;   ///< a comment outside it has followed a `return`, so only a nested class goes on with it
    statement_wraps wraps{};
  };

  struct split_line {
    std::string_view whole;  ///< less the log's prefix
    std::size_t margin = 0;  ///< the length of that prefix
    std::string_view writer;
    std::size_t indentation = 0;
    std::string_view content{};
  };

  void take(std::string_view text) {
    const log_prefix prefix = log_prefix_of(text);
    const std::size_t margin = prefix.length + lead_before_class(text.substr(prefix.length));
    split_line line{text.substr(margin), margin, prefix.writer};
    line.content = line.whole;
    line.indentation = take_indentation(line.content);
    line.content = trim(line.content);
    if (line.content.empty()) {
      if (!open_.empty() && open_.back().writer == line.writer) open_.back().wraps.take_blank_line();
    } else if (!take_into_graph(line)) {
      take_outside(line);
    }
  }

  bool take_into_graph(const split_line& line) {
    // Some loggers prefix only the first line of a message.
    if (is_forward(line) && line.writer.empty() && !open_.empty() && !open_.back().started) open_.back().writer = {};
    const auto graph = std::ranges::find(open_, line.writer, &open_graph::writer);
    if (graph == open_.end()) return false;
    if (line.content.starts_with('#') && ends(*graph, line)) {
      graph->paused = true;
      return false;
    }
    if (ends(*graph, line)) {
      open_.erase(graph);
      return false;
    }
    const bool is_continued = graph->wraps.continues(line.indentation, line.content);
    if (graph->position == wanted_ && is_continued) join(graph->wraps.lacks_value() ? " " : "", line);
    if (graph->position == wanted_ && !is_continued) keep(line);
    graph->wraps.take(line.indentation, line.content, is_continued);
    graph->started = true;
    graph->paused = false;
    return true;
  }

  void take_outside(const split_line& line) {
    const std::string_view content = line.content;
    const auto name = class_name(content);
    if (content.starts_with('#')) {
      keep({content, line.margin + static_cast<std::size_t>(content.data() - line.whole.data()), {}, 0, content});
    } else if (name && (content.find("Module") != std::string_view::npos || is_forward_next())) {
      begin_graph(line, line.indentation, *name);
    } else if (is_forward(line)) {
      // Its class is missing. Without this, one of its subgraphs would pass for the whole graph.
      begin_graph(line, line.indentation > 0 ? line.indentation - 1 : 0, "forward");
    } else if (content.starts_with("=====")) {
      const std::size_t first = std::min(content.find_first_not_of("= "), content.size());
      title_ = content.substr(first, content.find_last_not_of("= ") + 1 - first);
    } else if (const auto above = header_above(); above && !is_fence(line)) {
      take_below_header(sequel_of(*above, content), line);
    }
  }

  void take_below_header(sequel relation, const split_line& line) {
    if (relation == sequel::rest) join(" ", line);
    // Kept as it is, the line is an error. As a comment it is one if it names inputs.
    if (relation == sequel::doubtful || relation == sequel::names) keep(line);
    if (relation == sequel::names) result_.text.insert(kept_start_, 1, '#');
  }

  void begin_graph(const split_line& line, std::size_t indentation, std::string_view name) {
    if (open_.size() == max_writers) open_.erase(open_.begin());
    open_.push_back({line.writer, result_.graphs.size(), indentation});
    result_.graphs.push_back({line_, (title_.empty() ? name : std::exchange(title_, {})).substr(0, 80)});
    open_.back().wraps.take(line.indentation, line.content, false);
    if (open_.back().position == wanted_) keep(line);
  }

  static bool is_forward(const split_line& line) { return line.content.starts_with("def forward("); }
  bool is_forward_next() const {
    return rest_.substr(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())).starts_with("def forward(");
  }
  static bool is_fence(const split_line& line) {
    return line.content.starts_with("```") || line.content.starts_with("~~~");
  }

  static bool ends(const open_graph& graph, const split_line& line) {
    const bool inside = line.indentation > graph.indentation;
    if (is_fence(line)) return true;
    if (class_name(line.content)) return !inside;
    if (graph.paused) return true;
    // Code after a `return` is a fault to report, unlike the next message of a log.
    return graph.wraps.has_returned() && !(inside && (line.content.starts_with('#') || looks_like_code(line.content)));
  }

  /// The line just before this one, if that was kept and is a header line.
  std::optional<header_line> header_above() const {
    const std::string_view above = std::string_view(result_.text).substr(kept_start_);
    return last_used_ + 1 == line_ && above.size() < longest_wrapped_header ? as_header_line(above) : std::nullopt;
  }

  void keep(const split_line& line) {
    result_.text.append(line_ - std::exchange(kept_line_, line_), '\n');
    kept_start_ = result_.text.size();
    last_used_ = line_;
    result_.text.append(line.whole.data(), line.content.data() + line.content.size());
    if (line.margin == 0) return;
    result_.margins.resize(line_ + 1);
    result_.margins.back() = static_cast<std::uint32_t>(line.margin);
  }

  void join(std::string_view separator, const split_line& line) {
    result_.text.append(separator).append(line.content);
    last_used_ = line_;
  }

  static constexpr std::size_t max_writers = 1024;
  static constexpr std::size_t longest_wrapped_header = 16'384;

  cleaned_text result_;
  std::string_view rest_;  ///< the lines still to come
  std::size_t wanted_ = 0;
  std::vector<open_graph> open_;
  std::string_view title_;
  std::size_t line_ = 0;
  std::size_t kept_line_ = 0;   ///< the number of the result's last line
  std::size_t kept_start_ = 0;  ///< where that line starts
  std::size_t last_used_ = 0;   ///< the last line that was kept or joined
};

}  // namespace hoplite::detail::text
