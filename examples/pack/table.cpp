#include "table.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <tuple>

#include <hoplite/support/error.hpp>

namespace packer {
namespace {

using row = std::vector<std::string>;

constexpr std::array needed_titles{"lower", "upper", "size"};
constexpr std::array known_titles{"id", "lower", "upper", "size", "alignment", "offset"};

std::string_view first_line(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

struct record {
  row cells = row(1);
  std::size_t length = 0;  ///< without its last line end
  bool has_stray_quote = false;
};

/// Reads the row at the start of `text`. Only a cell that starts with a quote is quoted. In it, a separator, a line end
/// and a doubled quote are text.
record first_record(std::string_view text, char separator) {
  enum { blank, plain, quoted, closed } state = blank;
  record read;
  for (std::size_t& i = read.length; i < text.size(); ++i) {
    const char letter = text[i];
    const bool is_space = letter == ' ' || letter == '\t';
    if (state == quoted) {
      if (text.substr(i).starts_with("\"\"")) {
        read.cells.back() += text[++i];
      } else if (letter == '"') {
        state = closed;
      } else {
        read.cells.back() += letter;
      }
    } else if (letter == '\r' || letter == '\n') {
      break;
    } else if (letter == separator) {
      read.cells.emplace_back();
      state = blank;
    } else if (state == closed) {
      read.has_stray_quote |= !is_space;
    } else if (state == blank && letter == '"') {
      state = quoted;
    } else if (state == plain || !is_space) {
      read.cells.back() += letter;
      state = plain;
    }
  }
  read.has_stray_quote |= state == quoted;
  for (std::string& cell : read.cells) boost::trim(cell, std::locale::classic());
  return read;
}

class reader {
 public:
  reader(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  table run() && {
    skip_to_rows();
    while (!rest_.empty()) {
      if (is_at_comment()) {
        skip(first_line(rest_).size());
        continue;
      }
      record next = first_record(rest_, separator_);
      if (next.has_stray_quote) refuse("a cell starts with a quote, but does not end with one");
      take_row(std::move(next.cells));
      skip(next.length);
    }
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

  /// Goes on to the line after these bytes.
  void skip(std::size_t length) {
    for (std::size_t skipped = 0; skipped <= length && !rest_.empty(); ++line_) {
      const std::size_t end = first_line(rest_).size();
      const std::size_t whole = std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1));
      rest_.remove_prefix(whole);
      skipped += whole;
    }
  }

  /// The header is the last line above the buffers that names the columns. Whatever stands above it is a title.
  void skip_to_rows() {
    std::optional<std::pair<std::string_view, std::size_t>> below_header;
    while (!rest_.empty() && !(below_header && is_at_buffer())) {
      if (!(below_header && is_at_comment()) && take_header()) {
        below_header.emplace(rest_, line_);
      } else {
        skip(first_line(rest_).size());
      }
    }
    if (!below_header) hoplite::fail(name_, ": no line is a header with the columns lower, upper and size");
    std::tie(rest_, line_) = *below_header;
  }

  bool take_header() {
    for (const char separator : {',', ';', '\t', '|'}) {
      auto [titles, length, has_stray_quote] = first_record(rest_, separator);
      while (!titles.empty() && titles.back().empty()) titles.pop_back();
      for (std::string& title : titles) {
        const std::string lowered = boost::to_lower_copy(title, std::locale::classic());
        if (std::ranges::count(known_titles, lowered) > 0) title = lowered;
      }
      const auto count = [&all = titles](const char* title) { return std::ranges::count(all, title); };
      if (has_stray_quote || !std::ranges::all_of(needed_titles, count)) continue;
      for (const char* title : {"lower", "upper", "size", "alignment", "offset"}) {
        if (count(title) > 1) refuse("two columns are called ", title);
      }
      separator_ = separator;
      header_ = std::move(titles);
      made_ = {.had_offsets = column("offset") < header_.size()};
      keep(header_);
      skip(length);
      return true;
    }
    return false;
  }

  /// Whether a number stands where a buffer has one.
  bool is_at_buffer() const {
    const row cells = first_record(first_line(rest_), separator_).cells;
    return std::ranges::any_of(needed_titles, [&](const char* title) {
      return column(title) < cells.size() && cells[column(title)].find_first_of("0123456789") == 0;
    });
  }

  /// An id may start with `#` too.
  bool is_at_comment() const {
    const std::string first = first_record(first_line(rest_), separator_).cells[0];
    return (first.starts_with('#') || first.starts_with("```")) && !is_at_buffer();
  }

  void take_row(row cells) {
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
    if (next.size > room_ || next.alignment - 1 > room_ - next.size)
      refuse("the sizes overflow: with their alignments, they add up to 2^62 or more");
    room_ -= next.size + next.alignment - 1;
    if (next.end == next.start && next.size > 0 && !made_.first_never_live) made_.first_never_live = line_;
    made_.buffers.push_back(next);
    keep(std::move(cells));
  }

  std::int64_t number(const row& cells, std::string_view title) const {
    const std::string& cell = cells[column(title)];
    if (cell.empty()) refuse("the row has no value for ", title);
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

  std::string_view rest_;
  const std::string& name_;
  std::size_t line_ = 1;
  std::int64_t room_ = (std::int64_t{1} << 62U) - 1;
  char separator_ = ',';
  row header_;
  table made_;
};

void append_cell(std::string& out, const std::string& cell) {
  const bool needs_quotes = cell.find_first_of(",\"\r\n") != std::string::npos;
  if (needs_quotes) out += '"';
  for (const char letter : cell) out.append(letter == '"' ? 2 : 1, letter);
  out += needs_quotes ? "\"," : ",";
}

}  // namespace

table read_table(std::string_view text, const std::string& name) {
  if (text.find('\0') != std::string_view::npos)
    hoplite::fail(name, ": this is UTF-16, or no text: save it as CSV in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return reader(text, name).run();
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
