// What passes did to a graph, as plain data and as text for people. report_json.hpp gives it as JSON.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hoplite/ir/graph_cost.hpp>
#include <hoplite/passes/plan_memory/types.hpp>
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
  std::string symbolic_bytes{};  ///< an expression; empty if the size is constant or unknown
  std::string source{};          ///< the line of the user's program, if the graph has it
};

namespace detail::text {

/// Empty for a size that a plain number says as well, or that is not known.
inline std::string expression_of(const sym& bytes) {
  return bytes.is_constant() || bytes.is_unknown() ? "" : to_string(bytes);
}

}  // namespace detail::text

/// The graph's nodes must have names: see `name_nodes`.
inline std::vector<copy_note> describe_copies(const graph& g, std::span<const kept_copy> copies) {
  if (copies.empty()) return {};
  const std::vector<detail::text::body_path> bodies = detail::text::body_paths(g);
  const auto describe = [&](const kept_copy& copy) {
    const body_id body = g.body_of(copy.node);
    return copy_note{.subgraph = body ? bodies[body.index].path : "",
                     .node = std::string(g.name(copy.node)),
                     .bytes = copy.bytes,
                     .cause = copy.cause,
                     .read = std::string(copy.read ? g.name(copy.read) : ""),
                     .reason = copy.reason,
                     .remedy = copy.remedy,
                     .symbolic_bytes = detail::text::expression_of(copy.symbolic_bytes),
                     .source = std::string(g.source_line(copy.node))};
  };
  return copies | ranges::views::transform(describe) | ranges::to<std::vector>;
}

/// A plan at its hint, by name.
struct arena_report {
  struct buffer {
    std::string subgraph;  ///< the classes that its frame was called through; empty in the top graph
    std::string node;
    planned_buffer planned;
    std::int64_t offset = -1;
    std::int64_t size = -1;
  };

  std::int64_t bytes = 0;  ///< of all devices
  std::int64_t bound = 0;
  std::vector<arena_size> devices{};
  std::map<std::string, std::int64_t> symbols{};
  std::vector<buffer> buffers{};
};

/// `layout` is the plan's at its own hint. The graph's nodes must have names: see `name_nodes`.
inline arena_report describe_arena(const graph& g, const memory_plan& plan, const memory_layout& layout) {
  arena_report found{.devices = layout.arenas};
  for (const arena_size& each : layout.arenas) {
    if (__builtin_add_overflow(found.bytes, each.bytes, &found.bytes)) fail("the arenas' total overflows 64 bits");
    found.bound += each.bound;
  }
  std::vector<std::string> paths(plan.frames.size());
  for (std::size_t i = 1; i < paths.size(); ++i) {
    const std::string& caller = paths[plan.frames[i].caller];
    paths[i] = detail::concat(caller, caller.empty() ? "" : ".", g.name(plan.frames[i].body));
  }
  found.buffers.reserve(plan.buffers.size());
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    const planned_buffer& each = plan.buffers[i];
    found.buffers.push_back(
        {paths[each.frame], std::string(g.name(each.value)), each, layout.offsets[i], layout.sizes[i]});
    for_each_symbol(each.bytes, [&](std::string_view name, interval range) {
      if (const auto value = plan.hint.hint(sym::symbol(name, range))) found.symbols.emplace(name, *value);
    });
  }
  return found;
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
  std::optional<arena_report> arena{};
};

namespace detail::text {

/// "1,048,576"
inline std::string with_commas(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

/// With every tensor in it if that is known, and else only with those of constant size.
inline std::string byte_total(std::int64_t constant, const sym& whole) {
  if (whole.is_unknown()) return with_commas(constant);
  return whole.is_constant() ? with_commas(whole.constant()) : to_string(whole);
}

/// Expressions that don't fit their columns get a line each.
inline std::string table_row(std::string_view title, std::string_view before, std::string_view after) {
  constexpr std::size_t column = 16;
  if (std::max(before.size(), after.size()) >= column)
    return concat(title, "\n    before: ", before, "\n    after:  ", after, '\n');
  const auto right = [&](std::string_view cell) { return std::string(column - cell.size(), ' ').append(cell); };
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
  const std::string size = copy.bytes > 0 ? detail::text::with_commas(copy.bytes) : copy.symbolic_bytes;
  std::string text = concat(file, ": ", severity, ": ", copy.node, copy.subgraph.empty() ? "" : " in ", copy.subgraph,
                            size.empty() ? " is a copy" : concat(" copies ", size, " bytes"), ": ", copy.reason, " [",
                            copy.cause, "]\n");
  if (!copy.source.empty()) text += concat("    from ", copy.source, '\n');
  if (!copy.read.empty()) text += concat("    forced by the read in ", copy.read, '\n');
  if (!copy.remedy.empty()) text += concat("    to remove it: ", copy.remedy, '\n');
  return detail::text::printable(text);
}

/// `FILE: warning: TEXT` as a line that is safe to show on a terminal.
inline std::string warning_line(std::string_view file, std::string_view text) {
  return detail::text::printable(detail::concat(file, ": warning: ", text, '\n'));
}

/// A line for each device, after a note for each buffer that is left out and is no output.
inline std::string to_text(const arena_report& arena, std::string_view file) {
  using detail::concat;
  using detail::text::with_commas;
  std::string text;
  for (const arena_report::buffer& each : arena.buffers) {
    const buffer_placement where = each.planned.placement;
    if (where == buffer_placement::arena || where == buffer_placement::output) continue;
    text += concat(
        file, ": note: ", each.node, each.subgraph.empty() ? "" : " in ", each.subgraph, " is left out of the arena: ",
        where == buffer_placement::data_dependent ? concat("its size, ", each.planned.bytes, ", depends on data")
        : where == buffer_placement::kept         ? "nothing says when its last use ends"
                                                  : "no type gives the size of its storage",
        " [", where, "]\n");
  }
  std::string sizes;
  for (const auto& [name, value] : arena.symbols) sizes += concat(sizes.empty() ? ", at " : ", ", name, " = ", value);
  for (const arena_size& each : arena.devices) {
    text += concat("arena: ", with_commas(each.bytes), " bytes on ", each.device, ", bound ", with_commas(each.bound),
                   sizes, '\n');
  }
  if (arena.devices.empty()) text += "arena: 0 bytes, bound 0\n";
  return detail::text::printable(text);
}

/// Without the warnings, which belong on another stream.
inline std::string to_text(const report& found) {
  using detail::concat;
  using detail::text::byte_total;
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
  text += table_row("bytes copied", byte_total(before.bytes_copied, before.symbolic_bytes_copied),
                    byte_total(after.bytes_copied, after.symbolic_bytes_copied));
  text += table_row("peak bytes", byte_total(before.peak_bytes, before.symbolic_peak_bytes),
                    byte_total(after.peak_bytes, after.symbolic_peak_bytes));
  const auto is_partial = [](const graph_cost& cost) {
    return !cost.all_sizes_known && (cost.symbolic_bytes_copied.is_unknown() || cost.symbolic_peak_bytes.is_unknown());
  };
  if (is_partial(before) || is_partial(after))
    text += "Where no expression could be formed, bytes leave out the tensors of symbolic size.\n";
  if (found.arena) text += to_text(*found.arena, found.file);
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
