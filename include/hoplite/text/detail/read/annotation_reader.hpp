// Turns annotations such as "f32[s0, 4][4, 1]cpu" and "Sym(s0 + 1)" into types.
#pragma once

#include <deque>
#include <string_view>

#include <hoplite/shape/detail/limits.hpp>
#include <hoplite/shape/sym_parser.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/text/detail/name_table.hpp>
#include <hoplite/text/detail/read/lexer.hpp>

namespace hoplite::detail::text {

/// Every text that it is given lies in the source.
class annotation_reader {
 public:
  explicit annotation_reader(const source& from) : source_(from) {}

  /// False if the symbol has another range already.
  bool declare(std::string_view symbol, interval range) { return *ranges_.insert(symbol, range).first == range; }

  bool has_symbol(std::string_view name) { return ranges_.find(name) != nullptr; }

  /// Null unless `type` has been given this text.
  const value_type* known(std::string_view annotation) {
    const value_type* const* found = known_.find(annotation);
    return found != nullptr ? *found : nullptr;
  }

  const value_type& type(std::string_view annotation) {
    if (const value_type* seen = known(annotation)) return *seen;
    const value_type& made = types_.emplace_back(parse(annotation));
    known_.insert(annotation, &made);
    return made;
  }

  parsed_sym expression(std::string_view spelled) {
    if (spelled.size() > max_annotation_bytes) fail(spelled, "an expression is over ", max_annotation_bytes, " bytes");
    parsed_sym parsed = parse_sym(spelled, [&](std::string_view symbol) { return range_of(symbol); });
    if (!parsed) source_.fail_at(spelled.data() + std::min(parsed.offset, spelled.size()), parsed.cause);
    return parsed;
  }

  void check_extent(const tensor_type& type, const char* place) const {
    if (const std::string fault = exceeded_limit(type); !fault.empty()) source_.fail_at(place, fault);
  }

 private:
  template <class... Parts>
  [[noreturn]] void fail(std::string_view at, const Parts&... parts) const {
    source_.fail_at(at.data(), parts...);
  }

  /// Without a `# range:` line, all that is known is that a size is not negative.
  interval range_of(std::string_view symbol) {
    if (const interval* declared = ranges_.find(symbol)) return *declared;
    if (!std::exchange(sizes_found_, true)) find_size_symbols();
    return *ranges_.insert(symbol, {}).first;
  }

  /// The top graph's inputs are annotated before its first assignment.
  const char* end_of_inputs() const {
    lexer in(source_, source_.text);
    for (; !in.at_end() && !in.at_word("return"); in.next_line()) {
      in.skip_until("=");
      if (in.peek() == '=') break;
    }
    return in.place();
  }

  /// Looks at every annotation, so that a symbol's range doesn't depend on where it is first seen.
  void find_size_symbols() {
    const char* inputs = end_of_inputs();
    char last = '\0';  // of the line before
    for (std::string_view rest = source_.text; !rest.empty();) {
      std::string_view line = cut(rest, '\n');
      line = trim(line.substr(0, line.find('#')));
      if (line.ends_with('\\')) line = trim(line.substr(0, line.size() - 1));
      if (line.empty()) continue;
      if (std::exchange(last, line.back()) == ':') note_sizes(line, inputs);
      for (cut(line, ':'); !line.empty(); cut(line, ':')) note_sizes(trim(line), inputs);
    }
  }

  /// PyTorch specializes sizes 0 and 1, so an input's symbolic size is at least 2, unless it depends on data (`u0`).
  void note_sizes(std::string_view after_colon, const char* inputs) {
    if (!after_colon.starts_with('"') && !after_colon.starts_with('\'')) return;
    std::string_view annotation = after_colon.substr(1, after_colon.find(after_colon[0], 1));
    if (!parse_dtype(cut(annotation, '['))) return;
    for_each_item(cut(annotation, ']'), [&](std::string_view size) {
      if (size.empty() || !starts_word(size[0]) || !std::all_of(size.begin(), size.end(), in_word)) return;
      const bool is_unbacked = size[0] == 'u' && size.find_first_not_of("0123456789", 1) == std::string_view::npos;
      ranges_.insert(size, {size.data() < inputs && !is_unbacked ? 2 : 0, interval::highest});
    });
  }

  /// Splits at the commas outside parentheses.
  template <class Visit>
  static void for_each_item(std::string_view items, Visit&& visit) {
    if (trim(items).empty()) return;
    std::size_t first = 0;
    std::ptrdiff_t depth = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      depth += (items[i] == '(' ? 1 : 0) - (items[i] == ')' ? 1 : 0);
      if (items[i] != ',' || depth != 0) continue;
      visit(trim(items.substr(first, i - first)));
      first = i + 1;
    }
    visit(trim(items.substr(first)));
  }

  /// Takes `[a, b]` from the front.
  dims bracketed(std::string_view& rest, std::string_view what) {
    const std::size_t close = rest.find(']');
    if (close == std::string_view::npos) fail(rest, "the list of ", what, "s lacks its ']'");
    dims values;
    for_each_item(rest.substr(1, close - 1), [&](std::string_view item) {
      if (values.size() == most_dimensions) fail(item, "a tensor has more than ", most_dimensions, " dimensions");
      std::int64_t number = 0;
      const auto [last, problem] = std::from_chars(item.data(), item.data() + item.size(), number);
      if (problem == std::errc::result_out_of_range) fail(item, "the ", what, " overflows 64 bits");
      const bool plain = problem == std::errc{} && last == item.data() + item.size();
      values.push_back(plain ? sym(number) : expression(item).value);
      if (is_real(values.back())) fail(item, "a ", what, " must be an integer");
      if (provably_less(values.back(), 0)) fail(item, "a ", what, " cannot be negative");
    });
    rest.remove_prefix(close + 1);
    return values;
  }

  value_type parse(std::string_view annotation) {
    if (annotation.size() > max_annotation_bytes) {
      fail(annotation, "an annotation is over ", max_annotation_bytes, " bytes");
    }
    if (annotation.starts_with("Sym(") && annotation.ends_with(')')) {
      parsed_sym parsed = expression(annotation.substr(4, annotation.size() - 5));
      const scalar_kind kind = parsed.is_boolean       ? scalar_kind::boolean
                               : is_real(parsed.value) ? scalar_kind::floating
                                                       : scalar_kind::integer;
      return value_type::of_scalar(std::move(parsed.value), kind);
    }
    const std::string_view element = annotation.substr(0, annotation.find_first_of("[("));
    std::string_view rest = annotation.substr(element.size());
    if (rest.starts_with('(')) fail(annotation, element, " is a tensor subclass: trace the graph to plain tensors");
    if (rest.empty()) fail(annotation, R"(expected a type such as "f32[4, 8][8, 1]cpu" or "Sym(s0))", ")\"");
    if (!parse_dtype(element)) fail(annotation, "unknown dtype '", element, '\'');
    tensor_type type{.dtype = *parse_dtype(element), .sizes = bracketed(rest, "size")};
    if (rest.starts_with('[')) {
      type.strides = bracketed(rest, "stride");
    } else if (type.rank() > 0) {
      fail(rest,
           "the annotation has no strides, and they are never guessed. Print the graph with "
           "print_readable(include_stride=True, include_device=True)");
    }
    if (type.strides.size() != type.rank()) {
      fail(annotation, "the annotation has ", type.rank(), " sizes but ", type.strides.size(), " strides");
    }
    if (!rest.empty() && !parse_device(rest)) fail(rest, "unknown device '", rest, '\'');
    type.device = parse_device(rest).value_or(device{});
    check_extent(type, annotation.data());
    return type;
  }

  const source& source_;
  name_table<interval> ranges_;
  bool sizes_found_ = false;
  name_table<const value_type*> known_;
  std::deque<value_type> types_;
};

}  // namespace hoplite::detail::text
