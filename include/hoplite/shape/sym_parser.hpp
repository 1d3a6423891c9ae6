// Reads symbolic expressions as sympy prints them.
#pragma once

#include <hoplite/shape/sym.hpp>

namespace hoplite {

/// An expression, or where and why there is none.
struct parsed_sym {
  sym value;
  bool is_boolean = false;  ///< The text is a condition, such as `True` or `s0 < 4`.
  std::size_t offset = 0;   ///< Of the fault in the text.
  std::string cause;        ///< Empty on success.

  explicit operator bool() const { return cause.empty(); }
};

namespace detail::algebra {

class expression_parser {
 public:
  expression_parser(std::string_view text, function_ref<interval(std::string_view)> range_of)
      : text_(text), range_of_(range_of) {}

  parsed_sym run() {
    sym value = binary(0);
    if (peek() != '\0' || at_ < text_.size()) reject("expected an operator or the end of the expression");
    if (result_) result_.value = std::move(value);
    return std::move(result_);
  }

 private:
  struct infix {
    std::string_view sign;
    int precedence;
    std::string_view function;
  };
  static constexpr int comparison = 3;
  static constexpr int prefix = 8;
  static constexpr int max_nesting = 100;
  // Longer signs come before their prefixes.
  static constexpr std::array<infix, 17> infixes{{{"or ", 1, "Or"},
                                                  {"and ", 2, "And"},
                                                  {"==", 3, "Eq"},
                                                  {"!=", 3, "Ne"},
                                                  {"<=", 3, "<="},
                                                  {">=", 3, ">="},
                                                  {"<", 3, "<"},
                                                  {">", 3, ">"},
                                                  {"|", 4, "|"},
                                                  {"&", 5, "&"},
                                                  {"+", 6, "+"},
                                                  {"-", 6, "-"},
                                                  {"**", 9, "**"},
                                                  {"*", 7, "*"},
                                                  {"//", 7, "//"},
                                                  {"/", 7, "/"},
                                                  {"%", 7, "%"}}};

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool is_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
  }

  char peek() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char letter) {
    if (peek() != letter) return false;
    ++at_;
    return true;
  }

  /// Keeps the first fault, and skips to the end so that every loop stops.
  sym reject(std::string_view cause) {
    if (result_) {
      result_.offset = at_;
      result_.cause = cause;
    }
    at_ = text_.size();
    return sym::unknown();
  }

  sym call(std::size_t place, std::string_view name, std::span<const sym> arguments) {
    sym value = apply_named(name, arguments);
    const auto among = [&](std::initializer_list<std::string_view> names) {
      return std::find(names.begin(), names.end(), name) != names.end();
    };
    result_.is_boolean =
        among({"Eq", "Ne", "<", "<=", ">", ">=", "Lt", "Le", "Gt", "Ge", "&", "|", "And", "Or", "Not"});
    const fault cause = access::fault_of(value);
    if (!value.is_unknown() || (saw_unknown_ && cause == fault::none)) return value;
    at_ = place;
    return reject(concat("the expression ", cause == fault::none ? "is too large" : describe(cause)));
  }

  sym binary(int weakest) {
    if (++nesting_ > max_nesting) return reject("the expression is nested too deeply");
    sym left = unary();
    for (bool compared = false; peek() != '\0';) {
      const auto* found = std::find_if(infixes.begin(), infixes.end(),
                                       [&](const infix& next) { return text_.substr(at_).starts_with(next.sign); });
      if (found == infixes.end() || found->precedence < weakest) break;
      if (found->precedence == comparison && compared) return reject("comparisons cannot be chained");
      compared = found->precedence == comparison;
      const std::size_t place = std::exchange(at_, at_ + found->sign.size());
      sym right = binary(found->precedence > prefix ? prefix : found->precedence + 1);
      left = call(place, found->function, std::array{std::move(left), std::move(right)});
    }
    --nesting_;
    return left;
  }

  sym unary() {
    const char first = peek();
    const std::size_t place = at_;
    result_.is_boolean = false;
    if (text_.substr(at_).starts_with("-9223372036854775808")) return number();
    if (take('-')) return call(place, "*", std::array{sym(-1), binary(prefix)});
    if (take('+')) return binary(prefix);
    if (take('~')) return call(place, "Not", std::array{binary(prefix)});
    if (take('?')) {
      saw_unknown_ = true;
      return sym::unknown();
    }
    if (take('(')) {
      sym inner = binary(0);
      return take(')') ? inner : reject("expected ')'");
    }
    if (is_digit(first) || first == '.') return number();
    return is_letter(first) ? named() : reject("expected a number, a name or '('");
  }

  sym number() {
    const char* first = text_.data() + at_;
    const char* last = text_.data() + text_.size();
    std::int64_t integer = 0;
    double real = 0;
    const auto as_integer = std::from_chars(first, last, integer);
    const auto as_real = std::from_chars(first, last, real);
    const bool is_integer = as_integer.ptr >= as_real.ptr;
    const auto [end, problem] = is_integer ? as_integer : as_real;
    if (problem != std::errc{}) return reject(end == first ? "expected a number" : "the number is out of range");
    at_ += static_cast<std::size_t>(end - first);
    return is_integer ? sym(integer) : real_literal(real);
  }

  /// `Piecewise((a, c), (b, True))` is `b + c*(a - b)`, as conditions are 0 or 1. A choice among floats is unknown.
  sym piecewise(std::size_t place) {
    std::vector<std::pair<sym, sym>> pieces;
    bool is_boolean = true;
    do {
      if (!take('(')) return reject("expected '(', a value and its condition");
      sym value = binary(0);
      is_boolean = is_boolean && result_.is_boolean;
      if (!take(',')) return reject("expected ',' and a condition");
      pieces.emplace_back(std::move(value), binary(0));
      if (!take(')')) return reject("expected ')'");
    } while (take(','));
    if (!take(')')) return reject("expected ',' or ')'");
    if (std::any_of(pieces.begin(), pieces.end(), [](const auto& piece) { return is_real(piece.first); })) {
      saw_unknown_ = true;
      result_.is_boolean = false;
      return sym::unknown();
    }
    sym chosen = pieces.back().first;
    for (std::size_t i = pieces.size() - 1; i-- > 0;) {
      const sym step = call(place, "-", std::array{pieces[i].first, chosen});
      chosen = call(place, "+", std::array{chosen, call(place, "*", std::array{pieces[i].second, step})});
    }
    result_.is_boolean = is_boolean;
    return chosen;
  }

  sym named() {
    const std::size_t place = at_;
    while (at_ < text_.size() && (is_letter(text_[at_]) || is_digit(text_[at_]))) ++at_;
    const std::string_view name = text_.substr(place, at_ - place);
    if (name == "not") return call(place, "Not", std::array{binary(comparison)});
    if (name == "Piecewise" && take('(')) return piecewise(place);
    if (take('(')) {
      std::vector<sym> arguments;
      do {
        arguments.push_back(binary(0));
      } while (take(','));
      return take(')') ? call(place, name, arguments) : reject("expected ',' or ')'");
    }
    if (name == "True" || name == "False") {
      result_.is_boolean = true;
      return name == "True" ? 1 : 0;
    }
    if (name == "int_oo") return interval::highest;
    if (name == "oo" || name == "inf" || name == "nan") return real_literal(name == "nan" ? std::nan("") : HUGE_VAL);
    if (name.starts_with("zf") || name.starts_with("zuf")) return real_symbol(name);
    const interval range = range_of_(name);
    if (range.low <= range.high) return sym::symbol(name, range);
    at_ = place;
    return reject(concat("the range of ", name, " is empty"));
  }

  std::string_view text_;
  function_ref<interval(std::string_view)> range_of_;
  parsed_sym result_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  bool saw_unknown_ = false;
};

}  // namespace detail::algebra

/// `range_of(name)` gives the `interval` of each symbol. As in PyTorch, names that start with zf or zuf are floats.
template <class RangeOf>
parsed_sym parse_sym(std::string_view text, RangeOf&& range_of) {
  auto range = [&](std::string_view name) -> interval { return range_of(name); };
  return detail::algebra::expression_parser(text, range).run();
}

}  // namespace hoplite
