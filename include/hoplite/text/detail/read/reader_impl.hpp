// Defines what text/reader.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/text/detail/logs/cleaner.hpp>
#include <hoplite/text/detail/logs/plain_text.hpp>
#include <hoplite/text/detail/logs/tidy_text.hpp>
#include <hoplite/text/detail/read/class_reader.hpp>
#include <hoplite/text/detail/read/contradictions.hpp>
#include <hoplite/text/detail/read/offset_finder.hpp>
#include <hoplite/text/detail/read/unstated_defaults.hpp>
#include <hoplite/text/reader.hpp>
#include <string>
#include <utility>

namespace hoplite {

namespace detail::text {

/// The text must be one class among comments, with no line wrapped where Python allows none.
inline module parse(const source& from, op_table ops, const read_params& params) {
  const outline plan = outline_of(from);
  module result{std::move(ops)};
  annotation_reader annotations(from);
  header facts;
  reading shared{from, plan, annotations, facts, result, lexer(from, from.text)};
  node_id current;
  try {
    facts = header_reader(from, annotations, result).read(plan.header);
    class_reader(shared).read();
    for (const auto& [path, constant] : facts.constants.entries()) {
      if (!constant.is_used)
        result.warnings.push_back(concat("`# constant: ", path, "` matches no attribute of the graph"));
    }
    default_finder(result, current).run();
    offset_finder(result, params.check_views, current).run();
  } catch (const text_error&) {
    throw;
  } catch (const error& problem) {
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

inline module clean_and_parse(std::string_view plain, op_table ops, std::string_view file, const read_params& params) {
  const std::size_t wanted = params.graph;
  const cleaned_text cleaned = cleaner::clean(plain, wanted == 0 ? 0 : wanted - 1);
  if (wanted == 0 ? cleaned.graphs.size() != 1 : wanted > cleaned.graphs.size()) {
    refuse_choice({plain, file}, cleaned.graphs, wanted);
  }
  return parse({cleaned.text, file, cleaned.margins}, std::move(ops), params);
}

}  // namespace detail::text

HOPLITE_DECL module read_graph(std::string_view text, op_table ops, std::string_view file_name,
                               const read_params& params) {
  namespace reading = detail::text;
  reading::check_text_size(text.size(), file_name);
  const bool is_utf16 = reading::is_utf16(text);
  if (!is_utf16 && text.find("class") == std::string_view::npos) reading::refuse_choice({text, file_name}, {}, 0);
  std::string plain;
  if (!reading::is_plain(text)) {
    plain = is_utf16 ? reading::plain_characters(reading::from_utf16(text)) : reading::plain_characters(text);
    text = plain;
  }
  if (params.graph <= 1 && reading::is_tidy(text)) return reading::parse({text, file_name}, std::move(ops), params);
  return reading::clean_and_parse(text, std::move(ops), file_name, params);
}

HOPLITE_DECL std::vector<std::string> check_annotations(const module& source) {
  return detail::text::contradiction_finder(source).run();
}

}  // namespace hoplite
