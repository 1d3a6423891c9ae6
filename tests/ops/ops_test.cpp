// The schema parser, the checker, registration at run time and the shipped tables.
#include "support/ops.hpp"

#include <hoplite/ops/group.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "support/catch.hpp"

using namespace hoplite;

namespace {

struct rms_norm {
  static constexpr op_def def{.schema = "serve::rms_norm(Tensor(a!) out, Tensor x, float eps=1e-6) -> ()",
                              .overwrites = "out"};
};
static_assert(check<rms_norm>());

struct repeat {
  static constexpr op_def def{
      .schema = "serve::repeat(Graph body, int trips, Tensor[] state, Tensor[] weights) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"body", runs::repeatedly, {carry("state"), capture("weights")}, {carry("state")}}}};
};
static_assert(check<repeat>());

const op_info& shipped(std::string_view name) { return hoplite_test::ops()[hoplite_test::ops().at(name)]; }
std::string_view name_of(op_id id) { return id ? hoplite_test::ops()[id].name : "(none)"; }

}  // namespace

TEST_CASE("a table takes groups, and more operators at run time") {
  op_table ops(group<rms_norm, repeat>);
  const op_id log = ops.add({.schema = "serve::log(Tensor x, str tag) -> ()"});

  CHECK(ops.size() == 3);
  CHECK(ops.find("serve::log") == log);
  CHECK(ops[log].has_effect);
  const op_info& norm = ops[ops.at("serve::rms_norm")];
  CHECK((norm.written.bits() == 1 && norm.overwritten.bits() == 1 && !norm.has_effect && norm.cacheable));
  CHECK_FALSE(ops.find("serve::other"));
  CHECK_THROWS_WITH(ops.at("serve::other"), mentions("serve::other"));
}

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

TEST_CASE("the checker refuses a bad declaration at run time, naming the operator and the fault") {
  const char* const writer = "a::b(Tensor(a!) out, Tensor x, int n) -> ()";
  const char* const region = "a::b(Graph g, Tensor[] xs) -> Tensor[]";
  const subgraph_def good{"g", runs::once, {capture("xs")}, {forwarded}};
  const std::vector<std::pair<op_def, const char*>> cases{
      {{.schema = writer, .shape_only = "x, y"}, "doesn't have: y"},
      {{.schema = writer, .aliases = "out, x"}, "names several: out, x"},
      {{.schema = writer, .may_alias = "x "}, "doesn't have: x "},
      {{.schema = writer, .also_writes = "x", .also_writes_if = "n, n"}, "names several"},
      {{.schema = "a::b(Any tuple) -> Any", .role = role::getitem}, "lacks parameters that its role has"},
      {{.schema = writer, .role = role::kernel_mutation}, "lacks parameters that its role has"},
      {{.schema = writer, .also_writes = "n"}, "no tensor: n"},
      {{.schema = writer, .overwrites = "x"}, "doesn't write: x"},
      {{.schema = writer, .factory = true}, "a factory may not write"},
      {{.schema = writer, .in_place = "a::c"}, "only an operator that writes nothing"},
      {{.schema = "a::b(Tensor x) -> Tensor(a)"}, "belongs to no argument"},
      {{.schema = "a::b(Tensor x) -> Tensor", .out = "a::c"}, "its twin a::c is not declared"},
      {{.schema = region}, "no layout in `subgraphs`: g"},
      {{.schema = region, .subgraphs = {good, good}}, "two layouts"},
      {{.schema = region, .subgraphs = {{"g", runs::once, {forwarded}, {forwarded}}}},
       "a result slot among its inputs"},
      {{.schema = region, .subgraphs = {{"g", runs::once, {capture("xs")}, {carry("xs")}}}},
       "a carry that it doesn't take"},
  };
  for (const auto& [def, message] : cases) {
    op_table ops;
    CHECK_THROWS_WITH(ops.add(def), mentions("a::b: ") && mentions(message));
  }
}

TEST_CASE("twins are linked both ways, and a batch with one fault adds nothing") {
  std::vector<op_def> defs{
      {.schema = "a::inc(Tensor x, int n) -> Tensor", .in_place = "a::inc_", .out = "a::inc.out"},
      {.schema = "a::inc_(Tensor(a!) x, int n) -> Tensor(a!)"},
      {.schema = "a::inc.out(Tensor x, float n, *, Tensor(a!) out) -> Tensor(a!)"},
  };
  op_table ops;
  CHECK_THROWS_WITH(ops.add(defs), mentions("a::inc.out doesn't match"));
  CHECK((ops.size() == 0 && !ops.find("a::inc_")));

  defs[2].schema = "a::inc.out(Tensor x, int n, *, Tensor(a!) out) -> Tensor(a!)";
  ops.add(defs);
  const op_id pure = ops.at("a::inc");
  CHECK((ops[ops[pure].in_place].pure == pure && ops[ops[pure].out].pure == pure));
  CHECK_THROWS_WITH(ops.add(defs[1]), mentions("declared twice"));

  op_table shipped = hoplite_test::ops();
  const op_def own{.schema = "inductor::accumulate_grad_(Tensor(a!) variable, Tensor new_grad) -> ()"};
  REQUIRE(shipped.find("inductor::accumulate_grad_"));
  const op_id added = shipped.add(own);
  CHECK(shipped.find("inductor::accumulate_grad_") == added);
  CHECK_THROWS_WITH(shipped.add(own), mentions("declared twice"));

  const op_id twin = ops[pure].in_place;
  CHECK(ops.redefine({.schema = "a::inc_(Tensor(a!) x) -> ()"}) == twin);
  CHECK((!ops[pure].in_place && !ops[twin].pure));
}

TEST_CASE("a view that is redefined stays the view of its scatter and of its in-place form") {
  op_table ops;
  const op_def row{.schema = "a::row(Tensor(a) x, int at) -> Tensor(a)"};
  const op_id view = ops.add(row);
  const op_id scatter = ops.add({.schema = "a::put(Tensor x, Tensor src, int at) -> Tensor", .scatter_of = "a::row"});
  const op_id in_place = ops.add({.schema = "a::row_(Tensor(a!) x, int at) -> Tensor(a!)", .restrides = "a::row"});
  CHECK_THROWS_WITH(ops.redefine({.schema = "a::row(Tensor(a) x) -> Tensor(a)"}), mentions("a::put: the new schema"));
  CHECK(ops[view].parameters.size() == 2);

  ops.redefine({.schema = row.schema, .version = 2});
  CHECK((ops[scatter].view == view && ops[in_place].view == view && ops[view].scatter == scatter));
  ops.redefine({.schema = "a::put(Tensor x) -> Tensor"});
  CHECK((!ops[scatter].view && !ops[view].scatter));
}

TEST_CASE("a table owns its strings, and a copy outlives the original") {
  op_table copy;
  {
    std::string schema = "a::b(Tensor(a!) first, str mode=\"fast\") -> ()";
    std::string name = "first";
    op_table original;
    original.add({.schema = schema, .overwrites = name});
    schema.assign(schema.size(), '?');
    name.assign(name.size(), '?');
    copy = original;
  }
  const op_info& op = copy[copy.at("a::b")];
  CHECK((op.def.overwrites == "first" && op.parameters[0].name == "first" && op.defaults[1].text() == "fast"));
}

TEST_CASE("a layout binds operands to a subgraph's inputs and results") {
  using detail::slot_kind;
  const op_info& scan = shipped("higher_order::scan");
  const std::vector<argument> init{node_id{1U}}, xs{node_id{2U}, node_id{3U}}, extra{node_id{4U}};
  const std::vector call{argument::of(body_id{1U}), argument::list(init), argument::list(xs), argument::list(extra)};
  const auto bindings = detail::bind_subgraphs(scan, call);
  REQUIRE((bindings.size() == 1 && bindings[0].inputs.size() == 4));
  const auto& inputs = bindings[0].inputs;
  CHECK((inputs[0].kind == slot_kind::carry && inputs[2].kind == slot_kind::slice &&
         inputs[3].kind == slot_kind::capture));
  CHECK(inputs[2].operand->node() == node_id{3U});
  const auto results = bindings[0].results(scan, 3);
  REQUIRE(results.size() == 3);
  CHECK((results[0].input == 0 && results[2].kind == slot_kind::stacked && results[2].result == 2));
}

TEST_CASE("H1 H11 a higher-order operator is cacheable only where it says so") {
  const auto cacheable = [](const std::string& name) { return shipped("higher_order::" + name).cacheable; };
  for (const char* name :
       {"cond", "while_loop", "while_loop_stack_output", "scan", "associative_scan", "map_impl", "foreach_map",
        "invoke_quant", "invoke_quant_packed", "control_deps", "invoke_subgraph", "flex_attention",
        "flex_attention_backward", "auto_functionalized", "auto_functionalized_v2"}) {
    INFO(name);
    CHECK(cacheable(name));
  }
  for (const char* name : {"wrap", "tag_activation_checkpoint", "wrap_activation_checkpoint", "with_effects",
                           "out_dtype", "print", "call_torchbind", "inline_asm_elementwise", "local_map_hop"}) {
    INFO(name);
    CHECK_FALSE(cacheable(name));
  }
  CHECK(shipped("higher_order::triton_kernel_wrapper_mutation").def.cacheable_with == "source, configs, constants");
}

TEST_CASE("the shipped table fills every role") {
  for (std::size_t each = 1; each < detail::role_count; ++each) {
    INFO("role " << each);
    CHECK(hoplite_test::ops().find(static_cast<role>(each)));
  }
}

TEST_CASE("the shipped table says what PyTorch's schemas leave out") {
  const auto alias = [](std::string_view name) { return shipped(name).aliases[0].kind; };
  for (const char* name : {"aten::reshape", "aten::contiguous", "aten::to.dtype", "aten::type_as", "aten::dropout"}) {
    INFO(name);
    CHECK(alias(name) == result_alias::maybe);
  }
  CHECK(alias("aten::_unsafe_view") == result_alias::view);
  CHECK(alias("_c10d_functional::wait_tensor") == result_alias::view);
  CHECK(alias("aten::add_.Tensor") == result_alias::same);
  CHECK(alias("aten::_to_copy") == result_alias::fresh);
  CHECK((shipped("aten::einsum").def.opaque && shipped("aten::resize_").def.opaque));
  CHECK((shipped("aten::rand").has_effect && shipped("_c10d_functional::all_reduce").has_effect));

  const op_info& norm = shipped("aten::native_batch_norm");
  std::vector<argument> call = norm.defaults;
  for (const bool training : {false, true}) {
    call[norm.position_of("training")] = argument::boolean(training);
    CHECK(norm.writes(call, norm.position_of("running_var")) == training);
    CHECK_FALSE(norm.writes(call, norm.position_of("weight")));
  }

  CHECK(name_of(shipped("aten::_unsafe_index_put").in_place) == "aten::index_put_");
  CHECK(name_of(shipped("aten::index_put_").pure) == "aten::index_put");
  CHECK(name_of(shipped("aten::_native_batch_norm_legit").pure) == "aten::_native_batch_norm_legit_functional");
  CHECK(name_of(shipped("aten::mm.out").pure) == "aten::mm");
  CHECK(name_of(shipped("aten::diagonal").scatter) == "aten::diagonal_scatter");
  CHECK(name_of(shipped("aten::t_").view) == "aten::t");
  CHECK(name_of(shipped("aten::dropout").in_place) == "(none)");
}
