#include <hoplite/passes/cache_key.hpp>
#include <hoplite/shape/sym_parser.hpp>
#include <set>
#include <sstream>

#include "cache/renaming.hpp"
#include "support/catch.hpp"
#include "support/list_ir.hpp"
#include "support/ops.hpp"
#include "support/text.hpp"

using namespace hoplite;
using namespace hoplite::testing;

namespace {

const value_type vector4 = contiguous(dtype::f32, {4});
constexpr body_id top = graph::entry();

/// A graph that is written call by call with no checks, on the shipped operators.
struct sketch {
  op_table ops = hoplite_test::ops();
  graph g;
  node_id x = g.add_input(top, vector4, "x");
  arena storage;

  node_id call(body_id body, std::string_view name, std::string_view op, std::initializer_list<argument> arguments,
               const value_type& type = vector4) {
    return g.insert(body, {}, ops.at(op), storage.copy(arguments), type, name);
  }
  argument list(std::initializer_list<argument> items) { return argument::list(storage.copy(items)); }
  argument dict(std::initializer_list<argument> items) {
    return argument::sequence(argument_kind::dict, storage.copy(items));
  }
  argument op(std::string_view name) const { return argument::of(ops.at(name)); }

  /// A new subgraph of one input.
  std::pair<body_id, node_id> subgraph() {
    const body_id body = g.add_body("body");
    return {body, g.add_input(body, vector4)};
  }

  cache_key_result keyed(cache_key_params params = {}) const {
    params.describe = true;
    return cache_key(g, ops, params);
  }
  digest key(const cache_key_params& params = {}) const { return keyed(params).key.value(); }
};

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

cache_key_params with_every_operator_marked(const module& m) {
  cache_key_params params{.inputs = m.inputs};
  for (std::size_t i = 0; i < m.ops.size(); ++i) {
    if (!m.ops[op_id{i}].cacheable) params.marked_cacheable.emplace(m.ops[op_id{i}].name, "1");
  }
  return params;
}

/// Makes one change of meaning, or none if the place that it picks has nothing to change.
class mutator {
 public:
  mutator(graph& g, const op_table& ops, std::mt19937& random) : g_(g), ops_(ops), random_(random) {}

  std::string_view change(input_facts& facts) {
    const std::vector<node_id> nodes = live_nodes(g_);
    const node_id node = nodes[pick(nodes.size())];
    switch (pick(10)) {
      case 0: return change_operator(node);
      case 1:
      case 2: return change_type(node);
      case 3: return change_outputs(node);
      case 4: return pick(2) == 0 ? change_range(node) : change_facts(facts);
      default: return change_argument(node);
    }
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string_view change_facts(input_facts& facts) {
    const std::size_t count = g_.inputs(top).size();
    if (count < 2) return {};
    if (pick(2) == 0) return facts.donated.push_back(pick(count)), "donation";
    return facts.shared.push_back({0, 1 + pick(count - 1)}), "sharing";
  }

  std::string_view change_operator(node_id node) {
    if (g_.is_input(node)) return {};
    const op_info& other = ops_[op_id{pick(ops_.size())}];
    if (other.id == g_.op(node) || other.parameters.size() != g_.arguments(node).size()) return {};
    if (other.role != role::none || !other.def.cacheable_with.empty()) return {};
    if (ops_[g_.op(node)].takes_code) return {};
    g_.set_call(node, other.id, g_.arguments(node));
    return "operator";
  }

  std::string_view change_type(node_id node) {
    if (!g_.type(node).is_tensor()) return {};
    tensor_type type = g_.type(node).tensor();
    const std::size_t part = pick(type.rank() == 0 ? 3 : 5);
    if (part == 0) type.dtype = type.dtype == dtype::f16 ? dtype::bf16 : dtype::f16;
    if (part == 1) ++type.device.index;
    if (part == 2) type.offset += 1;
    if (part >= 3) (part == 3 ? type.sizes : type.strides)[pick(type.rank())] += 1;
    if (type == g_.type(node).tensor()) return {};
    g_.set_type(node, type);
    return std::array{"dtype", "device", "offset", "size", "stride"}[part];
  }

  std::string_view change_range(node_id node) {
    std::string chosen;
    detail::typing::for_each_sym(g_.type(node), [&](const sym& value) {
      for_each_symbol(value, [&](std::string_view name, interval range) {
        if (range.high > 1'000'000) chosen = name;
      });
    });
    if (chosen.empty()) return {};
    change_symbols(g_, [&](const sym_atom& atom) {
      return sym::symbol(atom.name, {atom.range.low, atom.name == chosen ? 1'000'000 : atom.range.high});
    });
    return "range";
  }

  std::string_view change_outputs(node_id node) {
    const body_id body = g_.body_of(node);
    const argument_span old = elements_of(g_.outputs(body));
    std::vector<argument> outputs(old.begin(), old.end());
    if (outputs.empty() || std::exchange(outputs[pick(outputs.size())], node) == argument(node)) return {};
    g_.set_outputs(body, argument::tuple(outputs));
    return "output";
  }

  std::string_view change_argument(node_id node) {
    if (g_.is_input(node) || g_.arguments(node).empty()) return {};
    const op_info& op = ops_[g_.op(node)];
    const std::size_t position = pick(op.parameters.size());
    if (op.unkeyed[position] || (op.role == role::attribute && position == 0)) return {};
    std::size_t leaves = 0;
    const argument_span given = g_.arguments(node).subspan(position, 1);
    for_each_leaf(given, [&](const argument& /*leaf*/) { ++leaves; });
    if (leaves == 0) return {};
    std::size_t countdown = pick(leaves);
    std::string_view what;
    arena scratch;
    const argument changed = map_leaves(scratch, given, [&](const argument& leaf) {
      return countdown-- == 0 ? changed_leaf(node, leaf, what) : leaf;
    })[0];
    if (changed == given[0]) return {};
    g_.set_argument(node, position, changed);
    return what;
  }

  argument changed_leaf(node_id user, const argument& leaf, std::string_view& what) {
    what = "literal";
    switch (leaf.kind()) {
      case argument_kind::none: return argument::integer(0);
      case argument_kind::boolean:
        return pick(2) == 0 ? argument::boolean(!leaf.as_boolean()) : argument::integer(leaf.as_integer());
      case argument_kind::integer:
        return pick(2) == 0 ? argument::integer(leaf.as_integer() ^ (std::int64_t{1} << pick(64)))
                            : argument::real(static_cast<double>(leaf.as_integer()));
      case argument_kind::real:
        return argument::real(std::bit_cast<double>(leaf.as_integer() ^ (std::int64_t{1} << pick(64))));
      case argument_kind::dtype: return argument::of(leaf.as_dtype() == dtype::f16 ? dtype::bf16 : dtype::f16);
      case argument_kind::device: return argument::of(device{device_kind::cuda, 3});
      case argument_kind::named: return argument::string(leaf.text());
      // A wrapper may hold an unkeyed string of the operator that it wraps.
      case argument_kind::string: return ops_[g_.op(user)].takes_code ? leaf : argument::string("changed");
      case argument_kind::value: break;
      default: return leaf;
    }
    what = "wiring";
    const auto inputs = g_.inputs(g_.body_of(user));
    return g_.previous(user) && (inputs.empty() || pick(2) == 0) ? g_.previous(user) : inputs[pick(inputs.size())];
  }

  graph& g_;
  const op_table& ops_;
  std::mt19937& random_;
};

}  // namespace

TEST_CASE("Each stored pair of graphs has the same key, different keys or none, as its header says") {
  std::size_t pairs = 0;
  for (const auto& file : std::filesystem::directory_iterator(HOPLITE_TEST_DATA "/keys")) {
    const std::string path = file.path().string();
    if (!path.ends_with(".a.fx")) continue;
    INFO(path);
    const auto keyed = [](const std::string& name) {
      const module m = hoplite_test::read_file(name);
      return cache_key(m.graph, m.ops, {.inputs = m.inputs, .describe = true});
    };
    const cache_key_result a = keyed(path);
    const cache_key_result b = keyed(path.substr(0, path.size() - 4) + "b.fx");
    const std::string found = a.bypassed && b.bypassed         ? "bypass"
                              : a.key.value() == b.key.value() ? "same"
                                                               : "different";
    CHECK_THAT(hoplite_test::file_text(path), mentions("# expect-key: " + found));
    CHECK((found == "bypass" || explain(a.facts, b.facts).empty() == (found == "same")));
    ++pairs;
  }
  CHECK(pairs >= 18);
}

TEST_CASE("H1 H2 H8 a higher-order operator is cacheable only if declared or marked") {
  sketch s;
  s.ops.add({.schema = "t::twice(Graph f, Tensor x) -> Any[]",
             .subgraphs = {{"f", runs::once, {capture("x")}, {forwarded}}}});
  s.call(top, "twice", "t::twice", {argument::of(s.subgraph().first), s.x});
  const bypass found = s.keyed().bypassed.value();
  CHECK(found.cause == bypass_cause::uncacheable_operator);
  CHECK(found.reason == "t::twice is not cacheable, at twice");
  CHECK_FALSE(s.keyed().key);
  const digest marked = s.key({.marked_cacheable = {{"t::twice", "v1"}}});
  CHECK(marked == s.key({.marked_cacheable = {{"t::twice", "v1"}, {"t::unused", "v9"}}}));
  CHECK(marked != s.key({.marked_cacheable = {{"t::twice", "v2"}}}));
}

TEST_CASE("H3 H6 a bypass is found at any depth, with the path to it") {
  sketch s;
  const auto [inner, z] = s.subgraph();
  const auto [outer, y] = s.subgraph();
  s.call(outer, "second", "higher_order::invoke_subgraph", {argument::of(inner), {}, s.list({y})});
  s.call(top, "first", "higher_order::invoke_subgraph", {argument::of(outer), {}, s.list({s.x})});
  CHECK(s.keyed().key);
  SECTION("an operator") {
    s.call(inner, "culprit", "higher_order::wrap", {argument::of(s.subgraph().first), s.list({z})});
    CHECK(s.keyed().bypassed.value().reason == "higher_order::wrap is not cacheable, at first > second > culprit");
  }
  SECTION("an opaque object") {
    s.call(inner, "culprit", "python::attribute", {argument::string("queue"), argument::string("00")},
           value_type::opaque());
    CHECK(s.keyed().bypassed.value().cause == bypass_cause::opaque_object);
  }
  CHECK(s.keyed().bypassed.value().path == std::vector<std::string>{"first", "second", "culprit"});
}

TEST_CASE("H4 a subgraph is in the key") {
  module m = hoplite_test::read_file(HOPLITE_TEST_DATA "/graphs/hop_flex_attention.fun.fx");
  const digest before = cache_key(m.graph, m.ops).key.value();
  const body_id score{1};
  m.graph.set_outputs(score, m.graph.inputs(score)[0]);
  CHECK(cache_key(m.graph, m.ops).key.value() != before);
}

TEST_CASE("H5 a Triton launch is keyed by its source, configs and constants, and not by its indices") {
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

TEST_CASE("H5 each launch of a Triton kernel gets the constants of its own index") {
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

TEST_CASE("H10 an operator that is passed as an argument must be cacheable too") {
  sketch s;
  s.ops.add({.schema = "t::host(Tensor(a!) x) -> ()", .cacheable = false});
  s.ops.add({.schema = "t::apply(Any f, Tensor x) -> Tensor"});
  SECTION("wrapped") { s.call(top, "call", "higher_order::auto_functionalized", {s.op("t::host"), s.list({s.x})}); }
  SECTION("as plain data") { s.call(top, "call", "t::apply", {s.list({s.op("t::host")}), s.x}); }
  CHECK(s.keyed().bypassed.value().op == "t::host");
}

TEST_CASE("H11 which higher-order operators are cacheable") {
  const auto cacheable = [](const std::string& name) {
    return hoplite_test::ops()[hoplite_test::ops().at("higher_order::" + name)].cacheable;
  };
  for (const char* name : {"cond", "while_loop", "while_loop_stack_output", "scan", "associative_scan", "map_impl",
                           "foreach_map", "invoke_quant", "invoke_quant_packed", "control_deps", "invoke_subgraph",
                           "flex_attention", "auto_functionalized", "auto_functionalized_v2"}) {
    CHECK(cacheable(name));
  }
  for (const char* name : {"wrap", "tag_activation_checkpoint", "wrap_activation_checkpoint"})
    CHECK_FALSE(cacheable(name));
}

TEST_CASE("G1 an operator's schema, version, traits and twins are in the key, and its id and spacing are not") {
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

TEST_CASE("G1 Q6 Q11 what the caller adds is in the key, in any order") {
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

TEST_CASE("G2 constants are keyed by their values and by which are the same tensor") {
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

TEST_CASE("G4 different literals differ, and spellings don't") {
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

TEST_CASE("G4 no order of symbol names changes a key") {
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

TEST_CASE("Q9 explain says where two keys part") {
  const auto keyed = [](const sym& stride, int addend, std::string_view tuned) {
    sketch s;
    s.g.add_input(top, vector4);
    s.g.add_input(top, tensor_type{dtype::f32, {}, {2, 64}, {stride, 1}, 0}, "weights");
    s.g.set_outputs(top, s.call(top, "sum", "aten::add.Scalar", {s.x, argument::integer(addend)}));
    return s.keyed({.parts = {{"option max_autotune", std::string(tuned)}}});
  };
  CHECK(explain(keyed(64, 1, "false"), keyed(64, 1, "false")).empty());
  CHECK(explain(keyed(64, 1, "false"), keyed(128, 2, "true")) ==
        std::vector<std::string>{"option max_autotune changed from false to true",
                                 "input 2: stride 64 became 128 (weights, dimension 0)",
                                 "node 0: argument 'other' 1 became 2 (sum)"});
}

TEST_CASE("A body with many callers is hashed once, by any hasher") {
  struct counting_hasher {
    std::uint64_t bytes = 0;
    void update(std::string_view more) { bytes += more.size(); }
    digest finish() const { return {bytes, 0}; }
  };
  sketch s;
  body_id callee = s.subgraph().first;
  for (int depth = 0; depth < 40; ++depth) {
    const auto [body, input] = depth < 39 ? s.subgraph() : std::pair{top, s.x};
    for (int call = 0; call < 2; ++call)
      s.call(body, "", "higher_order::invoke_subgraph", {argument::of(callee), {}, s.list({input})});
    callee = body;
  }
  CHECK(cache_key<counting_hasher>(s.g, s.ops).key.value().low < 10'000);
}

TEST_CASE("Q7 the keys of release 0.1, in any process and with any compiler") {
  std::istringstream known(hoplite_test::file_text(HOPLITE_TEST_DATA "/release/keys_v1.txt"));
  std::size_t checked = 0;
  op_table ops;
  ops.add({.schema = "python::getitem(Any tuple, Any index) -> Any", .role = role::getitem});
  ops.add({.schema = "higher_order::cond(Any pred, Graph true_fn, Graph false_fn, Any[] operands) -> Any[]",
           .cacheable = true,
           .subgraphs = {{"true_fn", runs::one_of, {capture("operands")}, {forwarded}},
                         {"false_fn", runs::one_of, {capture("operands")}, {forwarded}}}});
  for (std::string key, name; known >> key >> name; ++checked) {
    const module m = hoplite_test::read(hoplite_test::file_text(HOPLITE_TEST_DATA "/release/" + name), ops);
    // A key holds the library's version, which is pinned here so that later releases can pass.
    ir_traits<graph> ir{m.graph, m.ops};
    xxh3_hasher state;
    auto update = [&](std::string_view bytes) { state.update(bytes); };
    detail::keying::hash_all(ir_index{ir, m.ops}, {}, update, "0.1.0");
    CHECK(to_string(state.finish()) == key);
    // What 0.1 compiled may be wrong, so its entries must not be found.
    CHECK(to_string(cache_key(m.graph, m.ops).key.value()) != key);
  }
  CHECK(checked == 2);
}

TEST_CASE("In the corpus, a change of meaning always changes the key, and a rename or another IR never does") {
  struct sample {
    std::string name;
    module m;
    cache_key_params params;
    digest key;
  };
  std::vector<sample> samples;
  for (const auto& file : corpus_files()) {
    INFO(file);
    module m = hoplite_test::read_file(file);
    add_digests(m);
    const cache_key_params params = with_every_operator_marked(m);
    const cache_key_result keyed = cache_key(m.graph, m.ops, params);
    if (keyed.bypassed) FAIL(keyed.bypassed->reason);
    CHECK(cache_key(hoplite_test::to_list_ir(m.graph, m.ops), m.ops, params).key == keyed.key);
    samples.push_back({file.filename(), std::move(m), params, keyed.key.value()});
  }

  std::mt19937 random(1);
  std::map<std::string_view, int> kinds;
  for (int trial = 0; trial < 10'000;) {
    sample& chosen = samples[random() % samples.size()];
    const graph original = chosen.m.graph;
    cache_key_params params = chosen.params;
    const bool renames = trial % 5 == 0;
    if (renames) rename_everything(chosen.m, random);
    const std::string_view kind =
        renames ? "rename" : mutator(chosen.m.graph, chosen.m.ops, random).change(params.inputs);
    const graph changed = std::exchange(chosen.m.graph, original);
    if (kind.empty()) continue;
    params.describe = trial % 50 <= 1;
    const cache_key_result keyed = cache_key(changed, chosen.m.ops, params);
    if ((keyed.key.value() == chosen.key) != renames) FAIL("trial " << trial << ", " << kind << " in " << chosen.name);
    if (params.describe) {
      params.inputs = chosen.params.inputs;
      CHECK(explain(cache_key(original, chosen.m.ops, params).facts, keyed.facts).empty() == renames);
    }
    ++kinds[kind];
    ++trial;
  }
  CHECK(kinds.size() == 13);
}
