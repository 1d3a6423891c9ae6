// What passes did to a graph, as plain data and as text for people. report_json.hpp gives it as JSON.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hoplite/ir/graph_cost.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/text/detail/body_paths.hpp>
#include <hoplite/text/detail/letters.hpp>

namespace hoplite {

/// A kept copy by name, so that it outlives the graph's ids.
struct copy_note {
  std::string subgraph;  ///< the path of its class; empty in the top graph
  std::string node;
  std::int64_t bytes = 0;  ///< 0 if the size is symbolic
  copy_cause cause = copy_cause::later_read;
  std::string read;  ///< empty if no node's read forces the copy
  std::string reason;
  std::string remedy;
};

/// The graph's nodes must have names: see `name_nodes`.
inline std::vector<copy_note> describe_copies(const graph& g, std::span<const kept_copy> copies) {
  std::vector<copy_note> notes;
  if (copies.empty()) return notes;
  const std::vector<detail::text::body_path> bodies = detail::text::body_paths(g);
  for (const kept_copy& copy : copies) {
    const body_id body = g.body_of(copy.node);
    notes.push_back({body ? bodies[body.index].path : "", std::string(g.name(copy.node)), copy.bytes, copy.cause,
                     std::string(copy.read ? g.name(copy.read) : ""), copy.reason, copy.remedy});
  }
  return notes;
}

/// An empty string stands for a step that was not asked for.
struct report {
  std::string file{};
  graph_cost before{};
  graph_cost after{};
  std::vector<std::pair<std::string, double>> seconds{};  ///< by stage
  std::vector<copy_note> copies{};
  std::vector<std::string> warnings{};
  std::string verified{};
  std::string cache{};
  std::string key{};
};

namespace detail::text {

/// "1,048,576"
inline std::string with_commas(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

inline std::string table_row(std::string_view title, std::string_view before, std::string_view after) {
  const auto right = [](std::string_view cell) {
    return std::string(cell.size() < 16 ? 16 - cell.size() : 1, ' ').append(cell);
  };
  return concat(title, std::string(14 - title.size(), ' '), right(before), right(after), '\n');
}

inline std::string milliseconds(double seconds) {
  std::array<char, 32> digits{};
  char* last = digits.data() + digits.size();
  return {digits.data(), std::to_chars(digits.data(), last, seconds * 1e3, std::chars_format::fixed, 2).ptr};
}

}  // namespace detail::text

/// A few lines in the manner of a compiler's diagnostic. `severity` is a word such as "note".
inline std::string to_text(const copy_note& copy, std::string_view file, std::string_view severity) {
  using detail::concat;
  std::string text =
      concat(file, ": ", severity, ": ", copy.node, copy.subgraph.empty() ? "" : " in ", copy.subgraph,
             copy.bytes > 0 ? " copies " + detail::text::with_commas(copy.bytes) + " bytes" : " is a copy", ": ",
             copy.reason, " [", copy.cause, "]\n");
  if (!copy.read.empty()) text += concat("    forced by the read in ", copy.read, '\n');
  if (!copy.remedy.empty()) text += concat("    to remove it: ", copy.remedy, '\n');
  return detail::text::printable(text);
}

/// `FILE: warning: TEXT` as a line that is safe to show on a terminal.
inline std::string warning_line(std::string_view file, std::string_view text) {
  return detail::text::printable(detail::concat(file, ": warning: ", text, '\n'));
}

/// Without the warnings, which belong on another stream.
inline std::string to_text(const report& found) {
  using detail::concat;
  using detail::text::table_row;
  using detail::text::with_commas;
  std::string text;
  for (const copy_note& copy : found.copies) text += to_text(copy, found.file, "note");
  const graph_cost& before = found.before;
  const graph_cost& after = found.after;
  text += table_row("", "before", "after");
  text += table_row("nodes", with_commas(static_cast<std::int64_t>(before.nodes)),
                    with_commas(static_cast<std::int64_t>(after.nodes)));
  text += table_row("copies", with_commas(before.copies), with_commas(after.copies));
  text += table_row("bytes copied", with_commas(before.bytes_copied), with_commas(after.bytes_copied));
  text += table_row("peak bytes", with_commas(before.peak_bytes), with_commas(after.peak_bytes));
  if (!before.all_sizes_known || !after.all_sizes_known) text += "Bytes leave out the tensors of symbolic size.\n";
  if (!found.verified.empty()) text += concat("verify: ", found.verified, '\n');
  if (!found.cache.empty()) text += concat("cache: ", found.cache, '\n');
  if (!found.key.empty()) text += concat("key: ", found.key, '\n');
  std::string times;
  for (const auto& [stage, seconds] : found.seconds) {
    times += concat(times.empty() ? "milliseconds: " : ", ", stage, ' ', detail::text::milliseconds(seconds));
  }
  return times.empty() ? text : concat(text, times, '\n');
}

}  // namespace hoplite
