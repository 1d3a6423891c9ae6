// Defines what text/reader.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/text/detail/logs/cleaner.hpp>
#include <hoplite/text/detail/logs/plain_text.hpp>
#include <hoplite/text/detail/read/class_reader.hpp>
#include <hoplite/text/detail/read/contradictions.hpp>
#include <hoplite/text/detail/read/offset_finder.hpp>
#include <hoplite/text/detail/read/unstated_defaults.hpp>
#include <hoplite/text/reader.hpp>
#include <optional>
#include <string>
#include <utility>

namespace hoplite {

namespace detail::text {

/// Takes `ops` if it succeeds. If other text follows the graph, it returns nothing, and points `stray` at that text.
inline std::optional<module> read_outlined(const source& from, const outline& plan, op_table& ops,
                                           const read_params& params, const char*& stray) {
  module result{std::move(ops)};
  annotation_reader annotations(from);
  header facts;
  reading shared{from, plan, annotations, facts, result, lexer(from, from.text)};
  node_id current;
  try {
    facts = header_reader(from, annotations, result).read(plan.header);
    class_reader(shared).read();
    stray = shared.in.place();
    if (!shared.in.at_end()) {
      ops = std::move(result.ops);
      return std::nullopt;
    }
    for (const auto& [path, constant] : facts.constants.entries()) {
      if (!constant.is_used)
        result.warnings.push_back(concat("`# constant: ", path, "` matches no attribute of the graph"));
    }
    default_finder(result, current).run();
    offset_finder(result, params.check_views, current).run();
  } catch (const text_error&) {
    ops = std::move(result.ops);
    throw;
  } catch (const error& problem) {
    ops = std::move(result.ops);
    from.fail_at(current ? from.text.data() + shared.places[current.index] : shared.in.place(), problem.what());
  }
  return result;
}

[[noreturn]] inline void refuse_choice(const source& from, const std::vector<found_graph>& graphs, std::size_t wanted) {
  constexpr std::size_t most_listed = 40;
  if (graphs.empty()) {
    from.fail_at(from.text.data(),
                 "no graph found: expected `class NAME(torch.nn.Module):`, as print_readable(include_stride=True, "
                 "include_device=True) and TORCH_LOGS=aot_graphs print it");
  }
  std::string list;
  for (std::size_t i = 0; i < std::min(graphs.size(), most_listed); ++i) {
    list += concat("\n  ", i + 1, ": ", graphs[i].title, " (line ", graphs[i].line + 1, ')');
  }
  std::string_view rest = from.text;
  for (std::size_t i = 0; i < graphs[graphs.size() > 1 ? 1 : 0].line; ++i) cut(rest, '\n');
  from.fail_at(rest.data(), wanted == 0 ? "" : concat("there is no graph ", wanted, ": "), "the text holds ",
               graphs.size(), graphs.size() == 1 ? " graph" : " graphs",
               ". Choose one by its number, with --graph N:", list, graphs.size() > most_listed ? "\n  ..." : "");
}

/// Reads a clean text where it lies, without a copy. Returns nothing for any other.
inline std::optional<module> read_clean(std::string_view text, op_table& ops, std::string_view file,
                                        const read_params& params) {
  constexpr std::size_t largest_wrapped_text = std::size_t{64} << 20U;
  if (params.graph > 1 || !is_plain(text)) return std::nullopt;
  const source from{text, file};
  const char* stray = nullptr;
  const std::optional<outline> plan = outline_of(from, stray);
  try {
    return plan ? read_outlined(from, *plan, ops, params, stray) : std::nullopt;
  } catch (const text_error&) {
    if (text.size() > largest_wrapped_text || !cleaner::clean(text, 0).has_joins) throw;
    return std::nullopt;
  }
}

inline module read_messy(std::string_view text, op_table ops, std::string_view file, const read_params& params) {
  const std::size_t wanted = params.graph;
  if (!is_utf16(text) && text.find("class") == std::string_view::npos) refuse_choice({text, file}, {}, wanted);
  const bool needs_copy = !is_plain(text) || text.find("\xEF\xBB\xBF") != std::string_view::npos;
  const std::string copy = !needs_copy      ? ""
                           : is_utf16(text) ? plain_characters(from_utf16(text))
                                            : plain_characters(text);
  const std::string_view plain = needs_copy ? copy : text;
  const cleaned_text cleaned = cleaner::clean(plain, wanted == 0 ? 0 : wanted - 1);
  if (wanted == 0 ? cleaned.graphs.size() != 1 : wanted > cleaned.graphs.size()) {
    refuse_choice({plain, file}, cleaned.graphs, wanted);
  }
  const source from{cleaned.text, file, cleaned.margins};
  const char* stray = from.text.data();
  const std::optional<outline> plan = outline_of(from, stray);
  if (!plan)
    from.fail_at(stray,
                 "expected `class NAME(torch.nn.Module):` before this line, as print_readable prints it. If it is the "
                 "rest of a wrapped line, join it again");
  std::optional<module> result = read_outlined(from, *plan, ops, params, stray);
  if (!result) from.fail_at(stray, "expected a nested class, or the end of the graph");
  return std::move(*result);
}

}  // namespace detail::text

HOPLITE_DECL module read_graph(std::string_view text, op_table ops, std::string_view file_name,
                               const read_params& params) {
  namespace reading = detail::text;
  reading::check_text_size(text.size(), file_name);
  if (auto result = reading::read_clean(text, ops, file_name, params)) return std::move(*result);
  return reading::read_messy(text, std::move(ops), file_name, params);
}

HOPLITE_DECL std::vector<std::string> check_annotations(const module& source) {
  return detail::text::contradiction_finder(source).run();
}

}  // namespace hoplite
