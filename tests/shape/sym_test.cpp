// Arithmetic and proofs on symbolic sizes.
#include "shape/symbols.hpp"

namespace shape_tests {

TEST_CASE("a sym holds any int64, and arithmetic fails on overflow") {
  for (const std::int64_t number :
       {interval::lowest, -(std::int64_t{3} << 61U), -(std::int64_t{1} << 62U) - 1, interval::highest}) {
    const sym value = number;
    CHECK(value.is_constant());
    CHECK(value.constant() == number);
    CHECK(value == parsed(std::to_string(number)));
    CHECK(floor_div(value, 2) * 2 + mod(value, 2) == value);
  }
  CHECK_THROWS_WITH(sym(interval::highest) + 1, mentions("overflows"));
  CHECK_THROWS_WITH(parsed("s") * interval::highest * 2, mentions("overflows"));
  CHECK_THROWS_WITH(floor_div(interval::lowest, -1), mentions("overflows"));
  CHECK_THROWS_WITH(mod(parsed("s"), 0), mentions("divides by zero"));
  CHECK_THROWS_WITH(parsed("s").constant(), mentions("constant"));
  CHECK(less(parsed("u") * interval::highest, parsed("u") * -interval::highest) == truth::maybe);
}

TEST_CASE("an unknown absorbs arithmetic and equals nothing") {
  const sym unknown = sym::unknown();
  CHECK((unknown - unknown).is_unknown());
  CHECK(max(unknown, 1).is_unknown());
  CHECK(equal(unknown, unknown) == truth::maybe);
  CHECK(less_equal(unknown, unknown) == truth::maybe);
  CHECK(parsed("? + 1").is_unknown());
  CHECK(overlap(view({2}, {1}, unknown), view({2}, {1}, unknown)) == truth::maybe);
  CHECK(!contains(view({2}, {1}, unknown), view({2}, {1}, unknown)));
}

TEST_CASE("equal sizes have one form") {
  const std::pair<const char*, const char*> pairs[]{
      {"(s + t)*(s - t)", "s**2 - t**2"},
      {"Max(1, s20 - 2)", "s20 - 2"},
      {"Min(s, 9223372036854775807)", "s"},
      {"Min(Mod(s, 128) + 1, 128)", "Mod(s, 128) + 1"},
      {"Max(s*t, s)", "s*t"},
      {"Max(s, Max(t, 3))", "Max(3, t, s)"},
      {"(6*s + 3)//3", "2*s + 1"},
      {"(s - 1)//2 + 1", "(s + 1)//2"},
      {"(s//2)//4", "FloorDiv(s, 8)"},
      {"(s*t - 2*s)//(t - 2)", "s"},
      {"(s*t)//(2*t)", "s//2"},
      {"(s*t + s)//(2*t + 2)", "s//2"},
      {"Mod(4*s + 1, 2)", "1"},
      {"Mod(s*t + 1, t)", "1"},
      {"Mod(Mod(s, 8), 4)", "s % 4"},
      {"small // 6", "0"},
      {"Mod(s, 128) + 1 <= 128", "True"},
      {"s//2 <= s", "True"},
      {"Min(s, t) <= t", "True"},
      {"Eq(2*s, 2*t + 1)", "False"},
      {"~(u < 3)", "2*u >= 6"},
      {"Eq(s, t) & (u > 0)", "(u >= 1) and t == s"},
      {"CeilToInt(IntTrueDiv(7, 2))", "4"},
      {"-2**2", "-4"},
  };
  for (const auto& [a, b] : pairs) {
    INFO(a << " is " << to_string(parsed(a)));
    CHECK(parsed(a) == parsed(b));
    CHECK(hash_value(parsed(a)) == hash_value(parsed(b)));
  }
  CHECK(equal(parsed("s"), parsed("t")) == truth::maybe);
}

TEST_CASE("floats never get the reasoning of integers") {
  CHECK(!parsed("zuf0 - zuf0").is_constant());
  CHECK(parsed("zuf0 < 1") != parsed("zuf0 <= 0"));
  CHECK(value_of(parsed("TruncToInt(0.5*ToFloat(s))"), {{"s", 7}}) == 3);
  CHECK(value_of(parsed("IntTrueDiv(s, 2) < 4"), {{"s", 7}}) == 1);
  CHECK(!value_of(parsed("Mystery(s)"), {{"s", 7}}));
  const sym both = parsed("(zuf0 < 1.0) & (s < 4)");
  CHECK(parsed(to_string(both)) == both);
}

TEST_CASE("a comparison of float literals is folded, however it comes about") {
  const sym x = real_symbol("x");
  CHECK(sym_and(real_constant(1.5), x) == sym_ne(x, 0));
  CHECK(sym_not(real_constant(0.0)) == 1);
  CHECK(sym_lt(1, real_constant(1.5)) == 1);
  CHECK(parse_sym("1.5 > 2", [](std::string_view) { return interval{}; }).value == 0);
}

namespace {

/// An expression, and its plain integer value at each of some points. A point where it divides by zero has none.
struct sample {
  sym form;
  std::vector<std::optional<std::int64_t>> values;
};

std::int64_t python_div(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}

const std::array<std::string, 6> symbols{"s", "t", "n", "u", "small", "sign"};

sample random_sample(dice& random, const std::vector<bindings>& points, int depth) {
  sample made;
  if (depth == 0 || random.below(6) == 0) {
    const std::string& name = symbols[random.below(symbols.size())];
    made.form = random.below(5) < 2 ? sym(random.between(-4, 8)) : parsed(name);
    for (const bindings& at : points)
      made.values.emplace_back(made.form.is_constant() ? made.form.constant() : at.at(name));
    return made;
  }
  using number = std::int64_t;
  struct operation {
    sym (*symbolic)(const sym&, const sym&);
    number (*plain)(number, number);
  };
  static const std::array<operation, 13> operations{{
      {floor_div, python_div},
      {mod, [](number a, number b) { return a - python_div(a, b) * b; }},
      {[](const sym& a, const sym& b) { return a + b; }, [](number a, number b) { return a + b; }},
      {[](const sym& a, const sym& b) { return a - b; }, [](number a, number b) { return a - b; }},
      {[](const sym& a, const sym& b) { return a * b; }, [](number a, number b) { return a * b; }},
      {min, [](number a, number b) { return std::min(a, b); }},
      {max, [](number a, number b) { return std::max(a, b); }},
      {sym_eq, [](number a, number b) -> number { return a == b; }},
      {sym_ne, [](number a, number b) -> number { return a != b; }},
      {sym_lt, [](number a, number b) -> number { return a < b; }},
      {sym_le, [](number a, number b) -> number { return a <= b; }},
      {sym_and, [](number a, number b) -> number { return a != 0 && b != 0; }},
      {[](const sym& a, const sym& b) { return sym_not(sym_or(a, b)); },
       [](number a, number b) -> number { return a == 0 && b == 0; }},
  }};
  const sample a = random_sample(random, points, depth - 1);
  const sample b = random_sample(random, points, depth - 1);
  const std::size_t which = b.form == 0 ? 2 : random.below(random.below(3) == 0 ? operations.size() : 7);
  made.form = operations[which].symbolic(a.form, b.form);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool defined = a.values[i] && b.values[i] && (which > 1 || b.values[i] != 0);
    made.values.push_back(defined ? std::optional(operations[which].plain(*a.values[i], *b.values[i])) : std::nullopt);
  }
  return made;
}

}  // namespace

TEST_CASE("syms agree with plain integer evaluation") {
  dice random;
  int decided = 0;
  for (int round = 0; round < 2500; ++round) {
    std::vector<bindings> points;
    points.reserve(5);
    for (const std::int64_t spread : {0, 1, 3, 9, 30}) points.push_back(random.point(symbols, spread));
    const sample a = random_sample(random, points, 3);
    const sample b = random_sample(random, points, 2);
    INFO(to_string(a.form) << " and " << to_string(b.form));
    const sym reread = parsed(to_string(a.form));
    const std::array claims{equal(a.form, b.form), less(a.form, b.form), less_equal(a.form, b.form)};
    decided += claims[1] != truth::maybe && !a.form.is_constant() ? 1 : 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!a.values[i] || !b.values[i]) continue;
      const std::int64_t x = a.values[i].value_or(0);
      const std::int64_t y = b.values[i].value_or(0);
      REQUIRE(value_of(a.form, points[i]) == x);
      REQUIRE(value_of(reread, points[i]) == x);
      REQUIRE((bounds(a.form).low <= x && x <= bounds(a.form).high));
      REQUIRE((agrees(claims[0], x == y) && agrees(claims[1], x < y) && agrees(claims[2], x <= y)));
    }
  }
  CHECK(decided > 200);
}

}  // namespace shape_tests
