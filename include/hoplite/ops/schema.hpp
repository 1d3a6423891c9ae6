// Parses an operator's schema, at compile time or at run time.
//
// The grammar is PyTorch's, with three additions for higher-order operators: the types `Graph` and `Op`, `Any *rest`
// for the remaining positional arguments (kept as one list), and `Any **options` for other keywords (one dict).
#pragma once

#include <cstddef>
#include <string_view>

#include <hoplite/support/fixed_list.hpp>

namespace hoplite {

/// A parameter or a result.
struct parameter {
  std::string_view name{};
  std::string_view type{};          ///< without `?`, `[]` or the alias annotation
  std::string_view alias_set{};     ///< `a` in `Tensor(a!)`
  std::string_view default_text{};  ///< empty if there is no default
  std::size_t fixed_length = 0;     ///< 2 in `int[2]`
  bool written = false;
  bool optional = false;  ///< it, or each of its items, may be None
  bool list = false;
  bool keyword_only = false;
  bool rest = false;
  bool other_keywords = false;

  constexpr bool is_tensor() const { return type == "Tensor"; }
};

namespace detail {

struct parsed_schema {
  std::string_view name;  ///< `aten::add.Tensor`
  fixed_list<parameter, 64> parameters;
  fixed_list<parameter, 16> results;
  std::string_view problem;  ///< empty if the schema is well formed
  std::size_t problem_at = 0;

  constexpr const parameter* find(std::string_view wanted) const {
    for (const parameter& each : parameters) {
      if (each.name == wanted) return &each;
    }
    return parameters.end();
  }
  constexpr bool has(std::string_view wanted) const { return find(wanted) != parameters.end(); }
};

constexpr bool is_word_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

constexpr std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

/// The part before the parameters.
constexpr std::string_view schema_name(std::string_view schema) {
  return trim_spaces(schema.substr(0, schema.find('(')));
}

class schema_parser {
 public:
  constexpr schema_parser(std::string_view text, parsed_schema& out) : text_(text), out_(out) {}

  constexpr void run() {
    operator_name();
    expect('(', "expected '(' after the operator's name");
    parameters();
    expect('-', "expected '->' after the parameters");
    expect('>', "expected '->' after the parameters");
    results();
    skip_spaces();
    if (at_ < text_.size()) refuse("unexpected text after the results");
    if (out_.parameters.overflowed() || out_.results.overflowed()) refuse("over 64 parameters or 16 results");
  }

 private:
  constexpr bool ok() const { return out_.problem.empty(); }
  constexpr char peek() const { return ok() && at_ < text_.size() ? text_[at_] : '\0'; }
  constexpr std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }

  constexpr void refuse(std::string_view problem) {
    if (!ok()) return;
    out_.problem = problem;
    out_.problem_at = at_;
  }
  constexpr void skip_spaces() {
    while (peek() == ' ') ++at_;
  }
  constexpr bool take_here(char c) {
    const bool found = peek() == c;
    at_ += found ? 1 : 0;
    return found;
  }
  constexpr bool take(char c) {
    skip_spaces();
    return take_here(c);
  }
  constexpr void expect(char c, std::string_view problem) {
    if (!take(c)) refuse(problem);
  }
  constexpr std::string_view word() {
    const std::size_t start = at_;
    if (peek() >= '0' && peek() <= '9') return {};
    while (is_word_letter(peek())) ++at_;
    return since(start);
  }

  constexpr void operator_name() {
    skip_spaces();
    const std::size_t start = at_;
    if (word().empty() || !take_here(':') || !take_here(':') || word().empty() || (take_here('.') && word().empty())) {
      refuse("expected a name such as 'space::op' or 'space::op.overload'");
    }
    out_.name = since(start);
  }

  /// Skips to the first of `stops` that is outside brackets and strings.
  constexpr std::string_view balanced(std::string_view stops) {
    const std::size_t start = at_;
    int depth = 0;
    for (char quote = 0; peek() != '\0'; ++at_) {
      const char c = peek();
      if (quote != 0) {
        if (c == '\\' && at_ + 1 < text_.size()) ++at_;
        if (c == quote) quote = 0;
      } else if (depth == 0 && stops.find(c) != std::string_view::npos) {
        break;
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else {
        depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
      }
      if (c == '\n' || c == '\r') refuse("a schema is one line");
    }
    return trim_spaces(since(start));
  }

  constexpr void annotation(parameter& into) {
    const std::size_t start = at_;
    word();
    into.alias_set = since(start);
    into.written = balanced(")").find('!') != std::string_view::npos || into.written;
    expect(')', "expected ')' after the alias annotation");
  }

  constexpr void type(parameter& into) {
    skip_spaces();
    const std::size_t start = at_;
    while (!word().empty() && take_here('.')) {
    }
    into.type = since(start);
    if (into.type.empty()) refuse("expected a type");
    if ((into.type == "Dict" || into.type == "Future" || into.type == "Union") && take_here('(')) {
      balanced(")");
      expect(')', "expected ')' after the type's parameters");
    }
    for (;;) {
      if (take_here('(')) {
        annotation(into);
      } else if (take_here('!')) {
        into.written = true;
      } else if (take_here('?')) {
        into.optional = true;
      } else if (take_here('[')) {
        into.list = true;
        for (; peek() >= '0' && peek() <= '9' && into.fixed_length < 100; ++at_) {
          into.fixed_length = into.fixed_length * 10 + static_cast<std::size_t>(peek() - '0');
        }
        expect(']', "expected ']' in the type");
      } else {
        return;
      }
    }
  }

  constexpr void parameters() {
    if (take(')')) return;
    bool keyword_only = false;
    do {
      if (take('*')) {
        keyword_only = true;
        continue;
      }
      parameter next{};
      type(next);
      next.rest = take('*');
      next.other_keywords = next.rest && take_here('*');
      next.rest = next.rest && !next.other_keywords;
      next.keyword_only = keyword_only || next.other_keywords;
      keyword_only = next.keyword_only || next.rest;
      next.name = word();
      if (next.name.empty()) refuse("expected a parameter's name");
      if (out_.has(next.name)) refuse("two parameters have this name");
      if (take('=')) {
        next.default_text = balanced(",)");
        if (next.default_text.empty()) refuse("expected a default value");
      }
      out_.parameters.push_back(next);
    } while (take(','));
    expect(')', "expected ',' or ')' after a parameter");
  }

  constexpr void results() {
    const bool several = take('(');
    if (several && take(')')) return;
    do {
      parameter next{};
      type(next);
      skip_spaces();
      next.name = word();
      out_.results.push_back(next);
    } while (several && take(','));
    if (several) expect(')', "expected ',' or ')' after a result");
  }

  std::string_view text_;
  parsed_schema& out_;
  std::size_t at_ = 0;
};

constexpr parsed_schema parse_schema(std::string_view text) {
  parsed_schema schema{};
  schema_parser(text, schema).run();
  return schema;
}

/// Calls `visit` on each name of a list such as "a, b".
template <class Visit>
constexpr void for_each_name(std::string_view names, Visit&& visit) {
  while (!names.empty()) {
    const std::size_t comma = names.find(',');
    visit(trim_spaces(names.substr(0, comma)));
    names = comma == std::string_view::npos ? std::string_view{} : names.substr(comma + 1);
  }
}

constexpr bool lists_name(std::string_view names, std::string_view wanted) {
  bool found = false;
  for_each_name(names, [&](std::string_view name) { found = found || name == wanted; });
  return found;
}

}  // namespace detail
}  // namespace hoplite
