// What enters a key, and what stays out.
#include <set>

#include <hoplite/shape/sym_parser.hpp>

#include "passes/cache_key/sketch.hpp"

namespace cache_key_tests {

namespace {

digest key_of_inputs(const std::vector<value_type>& types) {
  graph g;
  for (const value_type& type : types) g.add_input(top, type);
  return cache_key(g, op_table()).key.value();
}

/// One input for each expression, with `a`, `b` and `c` replaced by `names`.
digest key_of_sizes(const std::vector<std::string_view>& sizes, const std::array<std::string_view, 3>& names) {
  std::vector<value_type> types;
  for (const std::string_view size : sizes) {
    const sym parsed = parse_sym(size, [](std::string_view) { return interval{2}; }).value;
    types.push_back(value_type::of_scalar(substitute(parsed, [&](std::string_view name) {
      return sym::symbol(names.at(static_cast<std::size_t>(name[0] - 'a')), {2});
    })));
  }
  return key_of_inputs(types);
}

}  // namespace

TEST_CASE("a subgraph is in the key") {
  module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/graphs/hop_flex_attention.fun.fx");
  const digest before = cache_key(m.graph, m.ops).key.value();
  const body_id score{1};
  m.graph.set_outputs(score, m.graph.inputs(score)[0]);
  CHECK(cache_key(m.graph, m.ops).key.value() != before);
}

TEST_CASE("a Triton launch is keyed by its source, configs and constants, and not by its indices") {
  using facts = std::array<argument, 3>;
  const auto keyed = [](int index, const facts& given, bool swapped = false) {
    sketch s;
    const argument in = argument::string("in");
    const argument n = argument::string("n");
    const argument number = argument::integer(index);
    const argument kwargs = swapped ? s.dict({n, {}, in, s.x}) : s.dict({in, s.x, n, {}});
    s.call(top, "launch", "higher_order::triton_kernel_wrapper_mutation",
           {number, number, s.list({}), {}, kwargs, {}, given[0], given[1], given[2]});
    return s.keyed();
  };
  const facts usual{argument::string("def add(): ..."), argument::string("[]"), argument::string("BLOCK=16")};
  const digest key = keyed(0, usual).key.value();
  CHECK(keyed(7, usual, true).key.value() == key);
  for (std::size_t i = 0; i < usual.size(); ++i) {
    facts changed = usual;
    changed[i] = argument::string("other");
    CHECK(keyed(0, changed).key.value() != key);
    changed[i] = {};
    CHECK(keyed(0, changed).bypassed.value().cause == bypass_cause::missing_argument);
  }
}

TEST_CASE("each launch of a Triton kernel gets the constants of its own index") {
  const auto keyed = [](const std::string& variant, const std::string& more_facts) {
    std::string text = hoplite_test::file_text(HOPLITE_TEST_DATA "/faults/triton_constants." + variant + ".fx");
    const module m = hoplite_test::read(text.insert(text.find("\nclass"), more_facts));
    return cache_key(m.graph, m.ops);
  };
  CHECK(keyed("b", "").bypassed.value().reason.ends_with("without its 'configs' and 'constants', at one"));
  const std::string first_only = ", configs = '[]', constants = {0: 'BLOCK=16'}";
  CHECK(keyed("a", first_only).bypassed.value().reason.ends_with("without its 'constants', at two"));
  const digest key = keyed("b", first_only).key.value();
  CHECK(keyed("a", ", configs = '[]', constants = {0: 'BLOCK=16', 1: 'BLOCK=32'}").key.value() != key);
  CHECK(keyed("a", ", configs = '[]', constants = {0: 'BLOCK=16', 1: 'BLOCK=16'}").key.value() == key);
}

TEST_CASE("an operator's schema, version, traits and twins are in the key, and its id and spacing are not") {
  const auto keyed = [](const op_def& def, const op_def& other = {.schema = "t::unused() -> ()"}) {
    op_table ops;
    ops.add(other);
    graph g;
    g.insert(top, {}, ops.add(def), std::array<argument, 1>{g.add_input(top, vector4)}, vector4);
    return cache_key(g, ops, {.describe = true});
  };
  constexpr std::string_view schema = "t::f(Tensor x) -> Tensor";
  constexpr std::string_view twin = "t::f_(Tensor(a!) x) -> Tensor(a!)";
  const std::vector<cache_key_result> all{
      keyed({.schema = schema}),
      keyed({.schema = "t::f(Tensor(a!) x) -> Tensor"}),
      keyed({.schema = "t::f(Tensor(a) x) -> Tensor(a)"}),
      keyed({.schema = schema, .version = 2}),
      keyed({.schema = schema, .shape_only = "x"}),
      keyed({.schema = schema, .may_alias = "x"}),
      keyed({.schema = schema, .elementwise = true}),
      keyed({.schema = schema, .effects = effect::random}),
      keyed({.schema = schema, .in_place = "t::f_"}, {.schema = twin}),
      keyed({.schema = schema, .in_place = "t::f_"}, {.schema = twin, .version = 1}),
      keyed({.schema = schema, .in_place = "t::f_"}, {.schema = twin, .proven = {.cpu = unproven}}),
      keyed({.schema = schema, .in_place = "t::f_"}, {.schema = twin, .proven = {.cuda = unproven}}),
      keyed({.schema = schema, .in_place = "t::f_"}, {.schema = twin, .proven = {.cpu = {.takes_empty = false}}}),
      keyed({.schema = schema, .asynchronous = true}),
      keyed({.schema = schema, .waits_for = "x"})};
  std::set<digest> keys;
  for (const cache_key_result& each : all) keys.insert(each.key.value());
  CHECK(keys.size() == all.size());
  CHECK(keyed({.schema = "t::f( Tensor  x )->Tensor"}, {.schema = twin}).key == all[0].key);
  CHECK(explain(all[0], all[3]) == std::vector<std::string>{"operator t::f: version unset became 2"});
}

TEST_CASE("what the caller adds is in the key, in any order") {
  sketch s;
  s.g.add_input(top, vector4);
  s.g.add_input(top, vector4);
  const std::vector<cache_key_params> all{{},
                                          {.inputs = {.shared = {{0, 1}}}},
                                          {.inputs = {.shared = {{0, 2}}}},
                                          {.inputs = {.donated = {0}}},
                                          {.inputs = {.donated = {0, 1}}},
                                          {.parts = {{"tag", ""}}},
                                          {.parts = {{"tag", "ab"}}},
                                          {.parts = {{"taga", "b"}}},
                                          {.parts = {{"matmul precision", "high"}}}};
  std::set<digest> keys;
  for (const cache_key_params& params : all) keys.insert(s.key(params));
  CHECK(keys.size() == all.size());
  CHECK(s.key({.inputs = {.shared = {{1, 0}}}}) == s.key(all[1]));
  CHECK(s.key({.inputs = {.donated = {1, 0, 1}}}) == s.key(all[4]));
  CHECK_THROWS_WITH(s.key({.inputs = {.donated = {3}}}), mentions("input 3"));
}

TEST_CASE("constants are keyed by their values and by which are the same tensor") {
  const auto key = [](std::string_view first, std::string_view second, std::string_view values) {
    sketch s;
    for (const std::string_view name : {first, second})
      s.call(top, "c", "python::attribute", {argument::string(name), argument::string(values)});
    return s.key();
  };
  CHECK(key("a", "b", "01") == key("q", "p", "01"));
  CHECK(key("a", "b", "01") != key("a", "b", "02"));
  CHECK(key("a", "b", "01") != key("a", "a", "01"));
}

TEST_CASE("different literals differ, and spellings don't") {
  sketch s;
  s.ops.add({.schema = "t::f(Any a=1, Any **options) -> Tensor"});
  const auto key = [&](std::initializer_list<argument> arguments) {
    const node_id node = s.call(top, "f", "t::f", arguments);
    const digest made = s.key();
    s.g.erase(node);
    return made;
  };
  const argument one = argument::integer(1);
  const argument two = argument::integer(2);
  const argument a = argument::string("a");
  const argument b = argument::string("b");
  const std::vector<argument> literals{{},
                                       one,
                                       argument::real(1.0),
                                       argument::boolean(true),
                                       argument::integer(0),
                                       argument::real(0.0),
                                       argument::real(-0.0),
                                       argument::integer(-1),
                                       argument::integer(INT64_MIN),
                                       argument::integer((std::int64_t{1} << 55) + 1),
                                       argument::real(std::nan("1")),
                                       argument::real(std::nan("2")),
                                       a,
                                       argument::named("a"),
                                       argument::string({"a\0", 2}),
                                       argument::string(""),
                                       s.list({}),
                                       s.list({one}),
                                       s.list({s.list({one}), s.list({two})}),
                                       s.list({s.list({one, two})}),
                                       s.list({a, one}),
                                       s.dict({a, one}),
                                       s.x};
  std::set<digest> keys;
  for (const argument& literal : literals) keys.insert(key({literal}));
  CHECK(keys.size() == literals.size());
  CHECK(key({}) == key({one.spelled(spelling::keyword)}));
  CHECK(key({s.list({one})}) == key({argument::tuple(s.list({one}).items())}));
  CHECK(key({one, s.dict({a, one, b, two})}) == key({one, s.dict({b, two, a, one})}));
  CHECK(key({one, s.dict({a, one, b, two})}) != key({one, s.dict({b, one, a, two})}));
}

TEST_CASE("no order of symbol names changes a key") {
  const std::vector<std::vector<std::string_view>> graphs{
      {"a", "b", "a*b"},          {"a", "b", "a*a"},    {"a*b + c", "b"},        {"a*b + c", "c"},
      {"2*a + 3*b + c"},          {"a - b", "a + c"},   {"a//b", "Max(a, c)"},   {"a", "b", "Eq(a, b + 1)"},
      {"a", "b", "Eq(a + 1, b)"}, {"Mod(a, b) + c**2"}, {"a*b*c", "a*b", "b*c"}, {"a*b"}};
  std::set<digest> keys;
  for (const auto& sizes : graphs) {
    std::array<std::string_view, 3> names{"s1", "s10", "s2"};
    const digest key = key_of_sizes(sizes, names);
    INFO(sizes.back());
    while (std::next_permutation(names.begin(), names.end())) CHECK(key_of_sizes(sizes, names) == key);
    keys.insert(key);
  }
  CHECK(keys.size() == graphs.size());
  const auto ranging = [](std::int64_t high) {
    return key_of_inputs({contiguous(dtype::f32, {sym::symbol("s0", {2, high})})});
  };
  CHECK(ranging(64) != ranging(65));
}

}  // namespace cache_key_tests
