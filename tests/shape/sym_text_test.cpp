// Symbolic sizes as text.
#include "shape/symbols.hpp"

namespace shape_tests {

TEST_CASE("expressions print as PyTorch prints them") {
  for (const char* text :
       {"32*s48", "s44 - 2", "Max(1, n - 2)", "s48**2", "((s44 + 1)//2)", "(Mod(s72, 128)) + 1", "128 - s", "u0 >= 0",
        "s <= 128", "Eq(s, t)", "CeilToInt(IntTrueDiv(s, 3))", "0.5*ToFloat(s)", "zuf0 < 1.5"}) {
    CHECK(to_string(parsed(text)) == text);
  }
  CHECK(to_string(contiguous(dtype::f32, {4, 6})) == "f32[4, 6][6, 1]cpu");
  CHECK(to_string(value_type::of_tuple({value_type::of_scalar(1, scalar_kind::boolean), value_type::none()})) ==
        "(Sym(True), None)");
}

TEST_CASE("Piecewise has the value of its first piece whose condition holds") {
  const sym chosen = parsed("Piecewise((7, u < 0), (2*u, Eq(u, 3) | (u < 2)), (u + 1, True))");
  for (std::int64_t u = -2; u < 6; ++u)
    CHECK(value_of(chosen, {{"u", u}}) == (u < 0 ? 7 : u == 3 || u < 2 ? 2 * u : u + 1));
  CHECK(parsed(to_string(chosen)) == chosen);
  CHECK(parsed("Piecewise((1, s < 2), (s, True))") == parsed("s"));
  CHECK(parsed("Piecewise((0.5, u < 0), (1.5, True))").is_unknown());
  CHECK(parse_sym("Piecewise((1), (0, True))", range_of).cause == "expected ',' and a condition");
}

TEST_CASE("the expression parser names the place and cause of a fault") {
  const auto fault = [](const std::string& text) {
    const parsed_sym result = parse_sym(text, range_of);
    return std::to_string(result.offset) + ": " + result.cause;
  };
  CHECK(fault("s +") == "3: expected a number, a name or '('");
  CHECK(fault("Max(1, s") == "8: expected ',' or ')'");
  CHECK(fault("s t") == "2: expected an operator or the end of the expression");
  CHECK(fault("s // 0") == "2: the expression divides by zero");
  CHECK(fault("2**64") == "1: the expression overflows 64 bits");
  CHECK(fault("99999999999999999999") == "0: the number is out of range");
  CHECK(fault("1 < s < 3") == "6: comparisons cannot be chained");
  CHECK_THAT(fault(std::string(100000, '(')), mentions("nested too deeply"));
  CHECK_THAT(fault(std::string(100000, '-')), mentions("nested too deeply"));
  CHECK_THAT(fault("(a + b + c + d + e + f)**40"), mentions("too large"));
  CHECK_THAT(fault("s**1000000000000"), mentions("too large"));
}

TEST_CASE("the lowest integer is printed so that it reads back") {
  const sym x = sym::symbol("x");
  for (const sym& value : {x + interval::lowest, x + sym::symbol("y") * interval::lowest}) {
    CHECK(parse_sym(to_string(value), [](std::string_view) { return interval{}; }).value == value);
  }
}

}  // namespace shape_tests
