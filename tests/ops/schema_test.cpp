// The grammar of schemas.
#include <string>

#include <hoplite/ops/op_table.hpp>

#include "support/catch.hpp"

namespace ops_tests {

using namespace hoplite;

TEST_CASE("the parser reads PyTorch's grammar and its additions") {
  constexpr auto schema = detail::parse_schema(
      R"x(a::b.c(Tensor(a -> *) self, Tensor(b!)[] xs, Tensor?[] at, int[2] pad=[1, 2], *, str s="x,)") -> (Tensor(a)[] parts, int))x");
  STATIC_REQUIRE(schema.problem.empty());
  CHECK(schema.name == "a::b.c");
  const auto& p = schema.parameters;
  REQUIRE(p.size() == 5);
  CHECK((p[0].alias_set == "a" && !p[0].written && !p[0].list));
  CHECK((p[1].written && p[1].list && !p[1].optional));
  CHECK((p[2].optional && p[2].list && p[2].is_tensor()));
  CHECK((p[3].fixed_length == 2 && p[3].default_text == "[1, 2]" && !p[3].keyword_only));
  CHECK((p[4].keyword_only && p[4].default_text == R"x("x,)")x"));
  CHECK((schema.results.size() == 2 && schema.results[0].list && schema.results[0].name == "parts"));

  const auto variadic = detail::parse_schema("a::b(Graph g, Any *rest, int n=0, Any **options) -> Any");
  CHECK((variadic.parameters[1].rest && variadic.parameters[2].keyword_only && variadic.parameters[3].other_keywords));
}

TEST_CASE("a malformed schema is refused with its column") {
  const auto [schema, message] = GENERATE(table<const char*, const char*>({
      {"", "column 1: expected a name"},
      {"add(Tensor x) -> Tensor", "column 4: expected a name"},
      {"a::b", "column 5: expected '('"},
      {"a::b(Tensor) -> ()", "column 12: expected a parameter's name"},
      {"a::b(Tensor x, int x) -> ()", "two parameters have this name"},
      {"a::b(Tensor x,) -> ()", "expected a type"},
      {"a::b(int[ x) -> ()", "expected ']'"},
      {"a::b(int x=) -> ()", "expected a default value"},
      {"a::b(str x=\"open) -> ()", "expected ',' or ')'"},
      {"a::b(str x=\"a\nb\") -> ()", "a schema is one line"},
      {"a::b(Tensor x)", "expected '->'"},
      {"a::b() -> Tensor, Tensor", "unexpected text after the results"},
      {"a::b(int x=seven) -> ()", "the default of 'x' is no literal"},
  }));
  op_table ops;
  CHECK_THROWS_WITH(ops.add({.schema = schema}), mentions(message));
  CHECK(ops.size() == 0);
}

TEST_CASE("a schema with more parameters than a parameter set holds is refused") {
  std::string schema = "a::b(int p0";
  for (int i = 1; i < 64; ++i) schema += ", int p" + std::to_string(i);
  const std::string fits = schema + ") -> int";
  const std::string overflows = schema + ", int last) -> int";
  op_table ops;
  CHECK_THROWS_WITH(ops.add({.schema = overflows}), mentions("over 64 parameters"));
  const op_id id = ops.add({.schema = fits});
  CHECK(ops[id].parameters.size() == 64);
}

TEST_CASE("defaults become arguments") {
  op_table ops;
  const op_id id =
      ops.add({.schema = R"(a::b(Tensor x, float f=1, int[2] s=3, str m="a\"b", ScalarType? t=4) -> Tensor)"});
  const std::vector<argument>& defaults = ops[id].defaults;
  CHECK(defaults[0].spelling() != spelling::omitted);
  CHECK((defaults[1] == argument::real(1.0) && defaults[1].spelling() == spelling::omitted));
  const std::vector threes(2, argument::integer(3));
  CHECK(defaults[2] == argument::list(threes));
  CHECK(defaults[3].text() == "a\"b");
  CHECK(defaults[4] == argument::of(dtype::i64));
}

}  // namespace ops_tests
