#include <hoplite/shape/overlap.hpp>
#include <hoplite/shape/sym_parser.hpp>
#include <map>
#include <random>
#include <set>

#include "support/catch.hpp"

using namespace hoplite;

namespace {

using bindings = std::map<std::string, std::int64_t, std::less<>>;

interval range_of(std::string_view name) {
  if (name == "small") return {0, 5};
  if (name == "sign") return {-3, 3};
  if (name[0] == 'u') return {};
  if (name[0] == 'n') return {0};
  return {name == "s20" || name == "big" ? 4 : 2};
}

sym parsed(std::string_view text) {
  const parsed_sym result = parse_sym(text, range_of);
  if (!result) FAIL(text << ": " << result.cause);
  return result.value;
}

std::optional<std::int64_t> value_of(const sym& value, const bindings& at) {
  return evaluate(value, [&](std::string_view name) { return at.find(name)->second; });
}

class dice {
 public:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  bindings point(std::span<const std::string> names, std::int64_t spread) {
    bindings at;
    for (const std::string& name : names) {
      const std::int64_t low = std::max(range_of(name).low, -spread);
      at[name] = between(low, std::min(range_of(name).high, std::max<std::int64_t>(low, 0) + spread));
    }
    return at;
  }

 private:
  std::mt19937_64 engine_{7};
};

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

bool agrees(truth claim, bool fact) { return claim == truth::maybe || claim == to_truth(fact); }

tensor_type view(dims sizes, dims strides, sym offset = 0, dtype element = dtype::f32) {
  return {element, {}, std::move(sizes), std::move(strides), std::move(offset)};
}

/// Every byte of the view, once for each index that reaches it.
std::multiset<std::int64_t> bytes_of(const tensor_type& type, std::int64_t shift = 0) {
  const std::int64_t width = element_size(type.dtype);
  std::vector<std::int64_t> places{type.offset.constant()};
  for (std::size_t i = 0; i < type.rank(); ++i) {
    std::vector<std::int64_t> next;
    for (const std::int64_t place : places) {
      for (std::int64_t k = 0; k < type.sizes[i].constant(); ++k)
        next.push_back(place + k * type.strides[i].constant());
    }
    places = std::move(next);
  }
  std::multiset<std::int64_t> bytes;
  for (const std::int64_t place : places) {
    for (std::int64_t k = 0; k < width; ++k) bytes.insert(place * width + k + shift);
  }
  return bytes;
}

struct enumerated {
  bool overlap = false;
  bool contains = true;
  bool repeats = false;

  enumerated(const tensor_type& a, const tensor_type& b, std::int64_t shift) {
    const auto first = bytes_of(a);
    repeats = std::adjacent_find(first.begin(), first.end()) != first.end();
    for (const std::int64_t byte : bytes_of(b, shift)) {
      overlap = overlap || first.contains(byte);
      contains = contains && first.contains(byte);
    }
  }
};

tensor_type bound(tensor_type type, const bindings& at) {
  const auto bind = [&](sym& value) { value = value_of(value, at).value_or(-1); };
  for (sym& size : type.sizes) bind(size);
  for (sym& stride : type.strides) bind(stride);
  bind(type.offset);
  return type;
}

}  // namespace

TEST_CASE("dtypes and devices print and parse") {
  for (int i = 0; i <= static_cast<int>(dtype::b16x1); ++i) {
    const auto type = static_cast<dtype>(i);
    CHECK(parse_dtype(to_string(type)) == type);
    CHECK(parse_dtype(torch_name(type)) == type);
  }
  CHECK(torch_name(dtype::bf16) == "bfloat16");
  CHECK(element_size(dtype::c128) == 16);
  CHECK(!parse_dtype("f33"));
  CHECK(promote_types(dtype::u8, dtype::i8) == dtype::i16);
  CHECK(promote_types(dtype::c64, dtype::f64) == dtype::c128);
  CHECK(!promote_types(dtype::f8e5m2, dtype::f32));
  CHECK(parse_device("cuda:1") == device{device_kind::cuda, 1});
  CHECK(to_string(device{device_kind::cuda, 1}) == "cuda:1");
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999"}) CHECK(!parse_device(text));
}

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

TEST_CASE("floats never get the reasoning of integers") {
  CHECK(!parsed("zuf0 - zuf0").is_constant());
  CHECK(parsed("zuf0 < 1") != parsed("zuf0 <= 0"));
  CHECK(value_of(parsed("TruncToInt(0.5*ToFloat(s))"), {{"s", 7}}) == 3);
  CHECK(value_of(parsed("IntTrueDiv(s, 2) < 4"), {{"s", 7}}) == 1);
  CHECK(!value_of(parsed("Mystery(s)"), {{"s", 7}}));
  const sym both = parsed("(zuf0 < 1.0) & (s < 4)");
  CHECK(parsed(to_string(both)) == both);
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

TEST_CASE("layout facts") {
  const sym s = parsed("s");
  const sym n = parsed("n");
  CHECK(is_contiguous(view({4, 1, 6}, {6, 99, 1})));
  CHECK(is_contiguous(contiguous(dtype::f32, {s, n, n})));
  CHECK(!is_contiguous(view({4, 6}, {1, 4})));
  CHECK(is_dense(view({s, 6}, {1, s})));
  CHECK(!is_dense(view({4, 6}, {7, 1})));
  CHECK(storage_extent(view({4, 6}, {7, 1}, 5)) == 27);
  CHECK(storage_extent(view({4, 0}, {7, 1})) == 0);
  CHECK(storage_extent(view({s, 6}, {6, 1})) == 6 * s);
  CHECK(byte_count(view({s, 6}, {0, 1})) == 24 * s);
  CHECK(detail::byte_hull(view({4, 6}, {7, 1}, 5)) == interval{20, 127});
  CHECK(self_overlaps(view({s, 6}, {0, 1})) == truth::yes);
  CHECK(self_overlaps(view({s, s - 1}, {s, 1})) == truth::no);
  CHECK(self_overlaps(view({s, s}, {4, 1})) == truth::maybe);
  CHECK(same_strides(view({1, 6}, {6, 1}), view({1, 6}, {0, 1}, 3)));
  CHECK(!same_layout(view({1, 6}, {6, 1}), view({1, 6}, {6, 1}, 3)));
}

TEST_CASE("overlap of constant layouts is exact") {
  dice random;
  const auto random_view = [&] {
    tensor_type type =
        view({}, {}, random.between(0, 14), std::array{dtype::u8, dtype::f16, dtype::f16, dtype::f32}[random.below(4)]);
    for (std::size_t i = random.below(4); i > 0; --i) {
      type.sizes.push_back(random.between(random.below(20) == 0 ? 0 : 1, 5));
      type.strides.push_back(random.between(random.below(8) == 0 ? -3 : 1, random.below(2) == 0 ? 3 : 13));
    }
    return type;
  };
  for (int round = 0; round < 12000; ++round) {
    const tensor_type a = random_view();
    const tensor_type b = random_view();
    const std::int64_t shift = random.below(2) == 0 ? 0 : random.between(-9, 9);
    const enumerated facts(a, b, shift);
    INFO(to_string(a) << " at " << to_string(a.offset) << ", " << to_string(b) << " at " << to_string(b.offset) << " + "
                      << shift);
    REQUIRE(overlap(a, b, shift) == to_truth(facts.overlap));
    REQUIRE(contains(a, b, shift) == facts.contains);
    REQUIRE(self_overlaps(a) == to_truth(facts.repeats));
  }
}

TEST_CASE("rows, columns, steps and diagonals of a large matrix come out exact") {
  const std::int64_t n = 1'000'000;
  const tensor_type whole = view({n, n}, {n, 1});
  const tensor_type diagonal = view({n}, {n + 1});
  CHECK(overlap(view({n}, {n}, 0), view({n}, {n}, 1)) == truth::no);
  CHECK(overlap(view({n}, {n}, 7), view({n}, {1}, 5 * n)) == truth::yes);
  CHECK(overlap(view({n, n / 2}, {n, 2}), view({n / 2, n}, {2, n}, 1)) == truth::no);
  CHECK(overlap(view({n, n / 2}, {n, 1}), view({n / 2, n}, {1, n}, n / 2)) == truth::no);
  CHECK(overlap(diagonal, view({n - 1}, {n + 1}, 1)) == truth::no);
  CHECK(overlap(diagonal, view({n - 1}, {n}, n)) == truth::no);
  CHECK(overlap(diagonal, view({n / 2, n / 2}, {n, 1}, n / 2)) == truth::no);
  CHECK(overlap(diagonal, view({n / 2, n / 2}, {n, 1}, n / 2 - 1)) == truth::yes);
  CHECK(overlap(view({4096}, {4097}), view({2048, 2048}, {8192, 2}, 1)) == truth::no);
  CHECK(contains(whole, diagonal));
  CHECK(contains(view({n - 2, n - 2}, {n, 1}, n + 1), view({n - 2}, {n + 1}, n + 1)));
  CHECK(!contains(view({n - 1, n - 2}, {n, 1}, n + 1), view({n - 1}, {n + 1}, n + 1)));
  CHECK(overlap(view({interval::highest}, {interval::highest}), view({2}, {1}, 5)) != truth::yes);
}

TEST_CASE("diagonals against blocks agree with enumeration") {
  dice random;
  for (int round = 0; round < 2000; ++round) {
    const tensor_type line = view({random.between(1, 12)}, {random.between(20, 40)}, random.between(0, 60), dtype::u8);
    const tensor_type block = view({random.between(1, 12), random.between(1, 6)}, {random.between(20, 40), 1},
                                   random.between(0, 60), dtype::u8);
    REQUIRE(overlap(line, block) == to_truth(enumerated(line, block, 0).overlap));
  }
}

TEST_CASE("overlap of symbolic layouts") {
  const sym s = parsed("s");
  const sym t = parsed("t");
  const sym big = parsed("big");
  const tensor_type whole = view({big, t}, {t, 1});
  CHECK(overlap(view({s}, {1}), view({big}, {1}, s)) == truth::no);
  CHECK(overlap(view({t}, {1}), view({t}, {1}, (big - 2) * t)) == truth::no);
  CHECK(overlap(view({t}, {1}), view({t}, {1}, (s - 2) * t)) == truth::maybe);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, 1)) == truth::no);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, t - 1)) == truth::no);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, 2)) == truth::maybe);
  CHECK(overlap(view({s}, {2}), view({t}, {2}, 1)) == truth::no);
  CHECK(overlap(view({s, 64}, {128, 1}), view({s, 32}, {128, 1}, 64)) == truth::no);
  CHECK(overlap(view({s, t}, {2 * t, 1}), view({s, t}, {2 * t, 1}, t)) == truth::no);
  CHECK(overlap(view({4}, {1}, 4 * parsed("u")), view({4}, {1}, 4 * parsed("u")), 16) == truth::no);
  CHECK(overlap(whole, view({t}, {1})) == truth::yes);
  CHECK(contains(whole, view({big - 2, t - 1}, {t, 1}, t + 1)));
  CHECK(contains(whole, view({big * t}, {1})));
  CHECK(contains(whole, view({t, big}, {1, t})));
  CHECK(!contains(whole, view({s, t}, {t, 1})));
}

TEST_CASE("claims about symbolic layouts hold for every value") {
  dice random;
  const std::array<std::string, 4> names{"s", "t", "n", "small"};
  const auto all = [](std::initializer_list<const char*> texts) {
    std::vector<sym> values;
    for (const char* text : texts) values.push_back(parsed(text));
    return values;
  };
  const auto sizes = all({"1", "2", "3", "s", "s", "t", "t", "n", "s - 1", "t - 2", "(s + 1)//2", "Min(s, 3)", "s*t"});
  const auto strides =
      all({"1", "1", "1", "2", "0", "4", "t", "t", "s", "2*t", "t + 1", "s*t", "n", "Max(1, n)", "-1"});
  const auto offsets =
      all({"0", "0", "0", "1", "2", "t", "s", "t - 1", "t + 1", "s*t", "s*t - t", "n", "small*t", "Mod(n, t)"});
  const auto random_view = [&] {
    tensor_type type =
        view({}, {}, offsets[random.below(offsets.size())], random.below(5) == 0 ? dtype::u8 : dtype::f16);
    for (std::size_t i = random.below(3); i > 0; --i) {
      type.sizes.push_back(sizes[random.below(sizes.size())]);
      type.strides.push_back(strides[random.below(strides.size())]);
    }
    return type;
  };
  int disjoint = 0;
  int contained = 0;
  for (int round = 0; round < 2500; ++round) {
    const tensor_type a = random_view();
    const tensor_type b = random_view();
    const std::int64_t shift = random.below(4) == 0 ? random.between(-3, 3) : 0;
    INFO(to_string(a) << " at " << to_string(a.offset) << ", " << to_string(b) << " at " << to_string(b.offset) << " + "
                      << shift);
    const truth overlaps = overlap(a, b, shift);
    const bool covers = contains(a, b, shift);
    const truth repeats = self_overlaps(a);
    const bool dense = is_dense(a);
    disjoint += overlaps == truth::no ? 1 : 0;
    contained += covers ? 1 : 0;
    for (const std::int64_t spread : {0, 1, 2, 2, 3}) {
      const bindings at = random.point(names, spread);
      const enumerated facts(bound(a, at), bound(b, at), shift);
      REQUIRE(agrees(overlaps, facts.overlap));
      REQUIRE((!covers || facts.contains));
      REQUIRE(agrees(repeats, facts.repeats));
      REQUIRE((!dense || is_dense(bound(a, at))));
    }
  }
  CHECK(disjoint > 200);
  CHECK(contained > 30);
}

TEST_CASE("a comparison of float literals is folded, however it comes about") {
  const sym x = real_symbol("x");
  CHECK(sym_and(real_constant(1.5), x) == sym_ne(x, 0));
  CHECK(sym_not(real_constant(0.0)) == 1);
  CHECK(sym_lt(1, real_constant(1.5)) == 1);
  CHECK(parse_sym("1.5 > 2", [](std::string_view) { return interval{}; }).value == 0);
}

TEST_CASE("the lowest integer is printed so that it reads back") {
  const sym x = sym::symbol("x");
  for (const sym& value : {x + interval::lowest, x + sym::symbol("y") * interval::lowest}) {
    CHECK(parse_sym(to_string(value), [](std::string_view) { return interval{}; }).value == value);
  }
}
