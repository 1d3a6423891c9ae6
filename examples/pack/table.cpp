#include "table.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <optional>

#include <hoplite/support/error.hpp>

namespace packer {
namespace {

using row = std::vector<std::string>;

/// Within quotes a separator is text, and so is a doubled quote.
row cells_of(std::string_view line, char separator) {
  row cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == separator && !is_quoted) {
      cells.emplace_back();
    } else if (line[i] != '"' || (is_quoted && line.substr(i).starts_with("\"\"") && ++i > 0)) {
      cells.back() += line[i];
    } else {
      is_quoted = !is_quoted;
    }
  }
  for (std::string& cell : cells) boost::trim(cell, std::locale::classic());
  return cells;
}

class reader {
 public:
  explicit reader(const std::string& name) : name_(name) {}

  void take(std::string_view line) {
    ++line_;
    if (made_.rows.empty()) return look_for_header(line);
    row cells = cells_of(line, separator_);
    if (cells.size() == 1 && (cells[0].starts_with('#') || cells[0].starts_with("```"))) return;
    if (std::all_of(cells.begin(), cells.end(), [](const std::string& cell) { return cell.empty(); })) return;
    while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() > header_.size()) refuse("the row has ", cells.size(), " cells, and the header ", header_.size());
    cells.resize(header_.size());
    const bool is_aligned = column("alignment") < cells.size() && !cells[column("alignment")].empty();
    const hoplite::pack_buffer next{number(cells, "lower"), number(cells, "upper"), number(cells, "size"),
                                    is_aligned ? number(cells, "alignment") : 1};
    if (next.end < next.start) refuse("the lifetime ends at ", next.end, ", before it starts at ", next.start);
    if (next.size < 0) refuse("the size is negative: ", next.size);
    if (next.alignment < 1) refuse("the alignment must be at least 1, not ", next.alignment);
    made_.buffers.push_back(next);
    keep(std::move(cells));
  }

  table finish() && {
    if (made_.rows.empty()) hoplite::fail(name_, ": no line is a header with the columns lower, upper and size");
    return std::move(made_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    hoplite::fail(name_, ':', line_, ": ", parts...);
  }

  std::size_t column(std::string_view title) const {
    return static_cast<std::size_t>(std::find(header_.begin(), header_.end(), title) - header_.begin());
  }

  /// Whatever stands above the header is a title.
  void look_for_header(std::string_view line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      header_ = cells_of(line, separator_ = separator);
      while (!header_.empty() && header_.back().empty()) header_.pop_back();
      for (std::string& title : header_) boost::to_lower(title, std::locale::classic());
      if (std::max({column("lower"), column("upper"), column("size")}) == header_.size()) continue;
      for (const char* title : {"lower", "upper", "size", "alignment", "offset"}) {
        if (std::count(header_.begin(), header_.end(), title) > 1) refuse("two columns are called ", title);
      }
      made_.had_offsets = column("offset") < header_.size();
      return keep(header_);
    }
  }

  std::int64_t number(const row& cells, std::string_view title) const {
    const std::string& cell = cells[column(title)];
    std::int64_t value = 0;
    const auto [end, problem] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (problem == std::errc::result_out_of_range) refuse(title, " overflows 64 bits: ", cell);
    // pandas writes 4.0, but 4.000 may mean four thousand.
    if (const std::string_view rest(end); problem != std::errc{} || (!rest.empty() && rest != ".0"))
      refuse(title, " must be a whole number in plain digits, not '", cell, '\'');
    return value;
  }

  void keep(row cells) {
    if (made_.had_offsets) cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(column("offset")));
    made_.rows.push_back(std::move(cells));
  }

  const std::string& name_;
  std::size_t line_ = 0;
  char separator_ = ',';
  row header_;
  table made_;
};

void append_cell(std::string& out, const std::string& cell) {
  const bool needs_quotes = cell.find_first_of(",\"") != std::string::npos;
  if (needs_quotes) out += '"';
  for (const char letter : cell) out.append(letter == '"' ? 2 : 1, letter);
  out += needs_quotes ? "\"," : ",";
}

}  // namespace

table read_table(std::string_view text, const std::string& name) {
  if (text.find('\0') != std::string_view::npos)
    hoplite::fail(name, ": this is UTF-16, or no text: save it as CSV in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  reader lines(name);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.take(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return std::move(lines).finish();
}

std::string with_offsets(const table& problem, std::span<const std::int64_t> offsets) {
  std::string out;
  for (std::size_t i = 0; i < problem.rows.size(); ++i) {
    for (const std::string& cell : problem.rows[i]) append_cell(out, cell);
    out += i == 0 ? "offset" : std::to_string(offsets[i - 1]);
    out += '\n';
  }
  return out;
}

}  // namespace packer
