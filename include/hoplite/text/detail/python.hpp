// How Python spells operators, names and constants.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include <hoplite/ops/argument.hpp>
#include <hoplite/support/error.hpp>
#include <hoplite/text/detail/letters.hpp>

namespace hoplite::detail::text {

struct python_form {
  std::string_view spelled;
  std::string_view op;
};

/// Longer signs come before their prefixes.
inline constexpr auto infix_forms = std::to_array<python_form>({{"**", "python::pow"},
                                                                {"//", "python::floordiv"},
                                                                {"<<", "python::lshift"},
                                                                {">>", "python::rshift"},
                                                                {"==", "python::eq"},
                                                                {"!=", "python::ne"},
                                                                {"<=", "python::le"},
                                                                {">=", "python::ge"},
                                                                {"<", "python::lt"},
                                                                {">", "python::gt"},
                                                                {"+", "python::add"},
                                                                {"-", "python::sub"},
                                                                {"*", "python::mul"},
                                                                {"/", "python::truediv"},
                                                                {"%", "python::mod"},
                                                                {"&", "python::and_"},
                                                                {"|", "python::or_"},
                                                                {"^", "python::xor"}});

inline constexpr auto prefix_forms =
    std::to_array<python_form>({{"-", "python::neg"}, {"+", "python::pos"}, {"~", "python::invert"}});

/// An operator's first spelling is the one that is printed.
inline constexpr auto function_forms = std::to_array<python_form>({{"torch.sym_max", "python::max"},
                                                                   {"torch.sym_min", "python::min"},
                                                                   {"torch.sym_not", "python::not_"},
                                                                   {"torch.sym_ite", "python::ite"},
                                                                   {"torch.sym_float", "python::to_float"},
                                                                   {"torch.sym_int", "python::to_int"},
                                                                   {"torch.sym_sum", "python::sum"},
                                                                   {"torch._sym_sqrt", "python::sqrt"},
                                                                   {"torch.sym_sqrt", "python::sqrt"},
                                                                   {"math.sqrt", "python::sqrt"},
                                                                   {"math.floor", "python::floor"},
                                                                   {"math.ceil", "python::ceil"},
                                                                   {"math.trunc", "python::trunc"},
                                                                   {"round", "python::round"},
                                                                   {"abs", "python::abs"},
                                                                   {"operator.abs", "python::abs"},
                                                                   {"operator.not_", "python::not_"},
                                                                   {"max", "python::max"},
                                                                   {"min", "python::min"}});

inline constexpr std::string_view identity_op = "python::identity";
inline constexpr std::string_view foreign_call_op = "python::call";

/// `aten::add.Tensor` is `torch.ops.aten.add.Tensor`, and `aten::mm` is `torch.ops.aten.mm.default`.
inline std::string python_path(std::string_view op) {
  const std::string_view space = op.substr(0, op.find("::"));
  const std::string_view name = op.substr(space.size() + 2);
  const bool complete = space == "higher_order" || name.find('.') != std::string_view::npos;
  return concat("torch.ops.", space, '.', name, complete ? "" : ".default");
}

/// The inverse of `python_path`, for a path that starts with `torch.ops.`.
inline std::string operator_name(std::string_view path) {
  path.remove_prefix(std::string_view("torch.ops.").size());
  const std::string_view space = cut(path, '.');
  if (path.ends_with(".default")) path.remove_suffix(std::string_view(".default").size());
  return concat(space, "::", path);
}

inline bool is_keyword(std::string_view word) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
       "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
       "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
       "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
  return word.size() <= 8 && std::binary_search(keywords.begin(), keywords.end(), word);
}

inline bool is_identifier(std::string_view word) {
  if (word.empty() || is_digit(word[0])) return false;
  for (std::size_t i = 0, length = 0; i < word.size(); i += length) {
    length = in_word(word[i]) ? utf8_length(word.substr(i)) : 0;
    if (length == 0) return false;
  }
  return is_digit(word.back()) || !is_keyword(word);
}

inline void require_dotted_name(std::string_view path) {
  std::string_view rest = path;
  do {
    if (!is_identifier(cut(rest, '.')) || path.ends_with('.')) fail('\'', path, "' is no Python name");
  } while (!rest.empty());
}

inline void append_integer(std::string& out, std::int64_t number) {
  std::array<char, 24> digits{};
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

/// As `repr` does.
inline void append_real(std::string& out, double number) {
  if (std::isnan(number)) {
    out += "nan";
    return;
  }
  const bool fixed = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 40> digits{};
  const std::string_view spelled(digits.data(),
                                 std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr);
  out += spelled;
  if (fixed && spelled.find('.') == std::string_view::npos) out += ".0";
}

/// As `repr` does.
inline void append_string(std::string& out, std::string_view text) {
  const auto has = [&](char letter) { return text.find(letter) != std::string_view::npos; };
  const char quote = has('\'') && !has('"') ? '"' : '\'';
  out += quote;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const char letter = text[0];
    if (letter == quote || letter == '\\') {
      out += {'\\', letter};
    } else if (letter == '\n' || letter == '\r' || letter == '\t') {
      out += letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : "\\t";
    } else if (length == 0 || byte_of(letter) < ' ' || letter == '\x7F') {
      constexpr std::string_view hex = "0123456789abcdef";
      out += length == 0 ? "\\udc" : "\\x";
      out += {hex[byte_of(letter) >> 4U], hex[byte_of(letter) & 15U]};
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += quote;
}

inline void append_device(std::string& out, device where) {
  out += concat("device(type='", to_string(where.kind), '\'');
  if (where.index >= 0) out += concat(", index=", where.index);
  out += ')';
}

/// Calls `refer` for each value, operator and subgraph, which only a graph can name.
template <class Refer>
void append_argument(std::string& out, const argument& value, Refer&& refer) {
  const auto sequence = [&](char open, char close) {
    const argument_span items = value.items();
    out += open;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) out += open == '{' && i % 2 == 1 ? ": " : ", ";
      append_argument(out, items[i], refer);
    }
    if (open == '(' && items.size() == 1) out += ',';
    out += close;
  };
  switch (value.kind()) {
    case argument_kind::none: out += "None"; break;
    case argument_kind::integer: append_integer(out, value.as_integer()); break;
    case argument_kind::real: append_real(out, value.as_real()); break;
    case argument_kind::boolean: out += value.as_boolean() ? "True" : "False"; break;
    case argument_kind::dtype: out.append("torch.").append(torch_name(value.as_dtype())); break;
    case argument_kind::device: append_device(out, value.as_device()); break;
    case argument_kind::string: append_string(out, value.text()); break;
    case argument_kind::named: out += value.text(); break;
    case argument_kind::list: sequence('[', ']'); break;
    case argument_kind::tuple: sequence('(', ')'); break;
    case argument_kind::dict: sequence('{', '}'); break;
    case argument_kind::base_view: fail("a view of a base stands outside a v2 wrapper's arguments");
    case argument_kind::value:
    case argument_kind::op:
    case argument_kind::subgraph: refer(value); break;
  }
}

inline void append_constant(std::string& out, const argument& value) {
  append_argument(out, value, [](const argument&) { fail("expected a constant, not a value of the graph"); });
}

}  // namespace hoplite::detail::text
