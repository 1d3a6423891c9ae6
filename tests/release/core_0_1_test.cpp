// The types, declarations and graphs of release 0.1, name by name. Later releases must build and pass it unchanged.
#include <set>

#include <hoplite/dialects/higher_order.hpp>
#include <hoplite/dialects/python.hpp>
#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/ir/id_map.hpp>
#include <hoplite/ir/use_index.hpp>
#include <hoplite/passes/cache_key_types.hpp>
#include <hoplite/passes/reinplace_types.hpp>
#include <hoplite/passes/verify_types.hpp>
#include <hoplite/shape/guards.hpp>
#include <hoplite/shape/layout.hpp>
#include <hoplite/shape/sym_parser.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"

using namespace hoplite;
using hoplite_test::ops;

namespace {

/// Enumerators keep their names, and may change their numbers.
template <class Enum>
bool distinct(std::initializer_list<Enum> all) {
  return std::set<Enum>(all).size() == all.size();
}

template <class... Ops>
bool shipped() {
  return (ops().find(Ops::def.schema.substr(0, Ops::def.schema.find('('))) && ...);
}

tensor_type f32(dims sizes) { return contiguous(dtype::f32, std::move(sizes)); }
sym rows() { return sym::symbol("rows", {.low = 2, .high = 1024}); }

}  // namespace

TEST_CASE("0.1: enumerators") {
  {
    using enum dtype;
    for (const dtype each : {b8,         u8,         i8,        i16,        i32,  i64,  f16,  bf16,     dtype::f32,
                             f64,        c32,        c64,       c128,       u16,  u32,  u64,  f8e4m3fn, f8e5m2,
                             f8e4m3fnuz, f8e5m2fnuz, f8e8m0fnu, f4e2m1fnx2, b1x8, b2x4, b4x2, b8x1,     b16x1}) {
      CHECK((parse_dtype(to_string(each)) == each && parse_dtype(torch_name(each)) == each && element_size(each) > 0));
    }
  }
  {
    using enum device_kind;
    for (const device_kind each : {cpu, cuda, meta, xpu, mps, hip, xla, hpu, mtia, ipu, maia, lazy, privateuseone}) {
      CHECK(parse_device(std::string(to_string(each)) + ":1") == device{.kind = each, .index = 1});
    }
  }
  {
    using enum role;
    for (const role each : {getitem,       attribute,      clone,           copy,
                            copy_into,     alias,          slice,           as_strided,
                            view_dtype,    empty_like,     empty_strided,   new_empty_strided,
                            size,          stride,         storage_offset,  functional_v1,
                            functional_v2, with_effects,   kernel_mutation, kernel_functional,
                            view_as_real,  view_as_complex}) {
      CHECK((each != none && ops()[ops().find(each)].role == each));
    }
  }
  {
    using enum argument_kind;
    CHECK(distinct({none, value, integer, real, boolean, dtype, device, op, subgraph, string, named, list, tuple, dict,
                    base_view}));
  }
  {
    using enum atom_kind;
    CHECK(distinct({symbol, floor_div, mod, min, max, is_zero, is_nonzero, is_nonnegative, all, any, function}));
  }
  {
    using enum copy_cause;
    CHECK(distinct({later_read, own_argument, read_only, escapes, self_overlap, layout, unknown_alias, declined,
                    copy_back, explicit_clone}));
  }
  {
    using enum bypass_cause;
    CHECK(distinct({uncacheable_operator, unknown_operator, missing_argument, opaque_object, unknown_constant,
                    unstable_part, unrepresentable_size, no_shape_environment, disabled}));
  }
  CHECK(distinct({dtype_category::boolean, dtype_category::integral, dtype_category::floating, dtype_category::complex,
                  dtype_category::bits}));
  CHECK(distinct({value_kind::unknown, value_kind::none, value_kind::tensor, value_kind::scalar, value_kind::tuple,
                  value_kind::opaque}));
  CHECK(distinct({scalar_kind::integer, scalar_kind::boolean, scalar_kind::floating}));
  CHECK(distinct({spelling::positional, spelling::keyword, spelling::omitted}));
  CHECK(distinct({view_form::base, view_form::alias, view_form::slice, view_form::as_strided, view_form::fresh}));
  CHECK(distinct({effect::none, effect::ordered, effect::random, effect::collective, effect::assertion}));
  CHECK(distinct({runs::once, runs::one_of, runs::repeatedly, runs::per_element}));
  CHECK(distinct({result_alias::fresh, result_alias::same, result_alias::view, result_alias::maybe}));
  CHECK(distinct({reuse::none, reuse::in_place, reuse::on_copy}));
  CHECK(to_string(verdict::undecided) == "undecided");
}

TEST_CASE("0.1: symbolic integers") {
  const sym n = rows();
  CHECK((mod(2 * n, 2) == 0 && min(n, 1) == 1 && pow(n, 2) == n * n && -n + n == 0 && bounds(n - 2).low == 0));
  CHECK((provably_equal(n, n) && provably_less(1, n) && provably_less_equal(2, n) && provably_different(n, 0)));
  CHECK((less_equal(n, 8) == truth::maybe && sym::unknown().is_unknown() && sym(3).is_constant() &&
         sym(3).constant() == 3));
  CHECK((sym_and(sym_le(2, n), sym_ne(n, 0)) == 1 && sym_or(sym_eq(n, 0), sym_not(1)) == 0));
  CHECK((interval{}.low == interval::lowest && interval{}.high == interval::highest));
  CHECK((is_real(real_symbol("zf0")) && sym_call("CeilToInt", std::array{real_constant(1.5)}) == 2));
  CHECK(parse_sym("True", [](std::string_view) { return interval{}; }).is_boolean);
  const parsed_sym broken = parse_sym("1 +", [](std::string_view) { return interval{}; });
  CHECK((!broken && broken.offset == 3 && !broken.cause.empty()));

  const sym line = 3 * n + 1;
  const auto five = [](std::string_view) { return 5; };
  CHECK((substitute(line, five) == 16 && evaluate(line, five) == 16 && hash_value(line) == hash_value(1 + n * 3)));
  std::string names;
  for_each_symbol(line, [&](std::string_view name, interval) { names += name; });
  const sym_term& term = line.terms()[0];
  const sym_atom& atom = *term.factors[0];
  CHECK((names == "rows" && line.constant_term() == 1 && term.coefficient == 3 && as_atom(n)->name == atom.name));
  CHECK((atom.kind == atom_kind::symbol && !atom.is_real && atom.range == bounds(n) && atom.arguments.empty()));
}

TEST_CASE("0.1: types and the shape environment") {
  CHECK((is_floating(dtype::f16) && is_complex(dtype::c64) && is_integral(dtype::u8) &&
         category(dtype::b8) == dtype_category::boolean));
  CHECK(to_real(to_complex(dtype::f64)) == dtype::f64);
  const tensor_type matrix = f32({2, 3});
  CHECK((matrix.rank() == 2 && matrix.strides == contiguous_strides(matrix.sizes) && element_count(matrix) == 6));
  CHECK((is_static(matrix) && !is_empty(matrix) && same_sizes(matrix, matrix) && same_strides(matrix, matrix) &&
         !same_layout(matrix, f32({6}))));
  const value_type flag = value_type::of_scalar(1, scalar_kind::boolean);
  CHECK((flag.is_scalar() && flag.scalar_kind() == scalar_kind::boolean && !flag.is_tensor() && !flag.is_tuple()));
  CHECK(
      (value_type{}.is_unknown() && value_type::none().is_none() && value_type::opaque().kind() == value_kind::opaque));

  shape_env shapes;
  shapes.bind(std::array<value_type, 1>{f32({rows()})}, std::array<value_type, 1>{f32({8})});
  shapes.set_real_hint(real_symbol("zf0"), 0.5);
  CHECK((shapes.specialize_real(real_symbol("zf0")) == 0.5 && shapes.guards()[0].bits));
  const guard small{.expression = sym_lt(rows(), 16)};
  shapes.add_guard(small);
  shape_env narrow = shapes.restricted_to(std::array{rows()});
  CHECK((shapes.guards().size() == 2 && narrow.guards().empty() && narrow.holds(small) && !to_string(small).empty()));
  narrow.keep_whole_range(rows());
  CHECK(narrow.ask(small.expression) == truth::maybe);
}

TEST_CASE("0.1: arguments") {
  const argument number = argument::integer(2).spelled(spelling::keyword);
  CHECK((number.is_integer() && number.as_integer() == 2 && number.spelling() == spelling::keyword &&
         argument{}.is_none()));
  CHECK((argument::real(0.5).as_real() == 0.5 && argument::boolean(true).as_boolean() &&
         argument::named("torch.strided").has_text()));
  CHECK((argument::of(dtype::i8).as_dtype() == dtype::i8 && argument::of(device{}).as_device() == device{} &&
         argument::string("a").text() == "a"));
  const argument callee = argument::of(body_id{1U}, "inner");
  CHECK((callee.body().index == 1 && callee.label() == std::string_view("inner") &&
         argument::of(op_id{2U}).op().index == 2));

  arena storage;
  const argument pair = argument::list(storage.copy({argument(node_id{7U}), number}));
  CHECK((pair.is_list() && pair.has_items() && pair.items()[0].is_value() && elements_of(number).size() == 1));
  CHECK((pair.with_items({}).kind() == argument_kind::list &&
         argument::sequence(argument_kind::dict, {}).is(argument_kind::dict)));
  const auto to_value = [](const argument&) { return argument(node_id{7U}); };
  std::size_t leaves = 0;
  std::size_t values = 0;
  for_each_leaf(pair.items(), [&](const argument&) { ++leaves; });
  for_each_value(map_leaves(storage, pair.items(), to_value), [&](node_id) { ++values; });
  CHECK((leaves == 2 && values == 2 && storage.allocate<argument>(3).size() == 3 && node_id{}.index == node_id::none));

  const base_view view{.form = view_form::slice, .base = 1, .fields = {argument::integer(0), number, number}};
  CHECK((base_view::decode(view.encode(storage)).fields == view.fields && base_view::field_count(view.form) == 3));
  CHECK(slice_of_base(1, 0, 2, 2).lowered(storage) == view.encode(storage));
}

TEST_CASE("0.1: every trait, and what a table makes of it") {
  const shape_rule counted = [](shape_call& call) {
    call.is_view = truth::no;
    if (call.arguments[1].as_integer() < 0) return call.refuse(call.op.name, " needs a count");
    return call.previous != nullptr ? *call.previous : value_type(f32({call.new_symbol({0, 4})}));
  };
  op_table table(std::array{
      op_def{.schema = "a::step(Tensor(a!) x, Tensor mean, Tensor like, bool training, str label, *, int[2]? pad=None) "
                       "-> Tensor(a!)",
             .cacheable_with = "label",
             .unkeyed = "label",
             .overwrites = "x",
             .also_writes = "mean",
             .also_writes_if = "training",
             .shape_only = "like",
             .elementwise = true,
             .out_tagged = true,
             .effects = effect::random},
      op_def{.schema = "a::empty() -> Tensor", .factory = true, .undefined = true},
      op_def{.schema = "a::row(Tensor x) -> Tensor", .aliases = "x", .addresses_storage = true, .transforms = true},
      op_def{.schema = "a::row_(Tensor(a!) x) -> Tensor(a!)", .restrides = "a::row"},
      op_def{.schema = "a::put(Tensor x, Tensor y) -> Tensor",
             .keeps_layout = true,
             .copies_base = true,
             .out = "a::put.out",
             .scatter_of = "a::row"},
      op_def{.schema = "a::put.out(Tensor x, Tensor y, Tensor(a!) out) -> Tensor(a!)"},
      op_def{.schema = "a::some(Tensor x, int n) -> Tensor", .may_alias = "x", .rule = counted},
      op_def{.schema = "a::any(Any *args, Any **options) -> Any[]", .opaque = true},
      op_def{
          .schema = "a::all(Graph f, Graph g, Graph h, Tensor[] xs, str written) -> Any[]",
          .subgraphs =
              {subgraph_def{
                   .argument = "f", .runs = runs::once, .inputs = {capture("xs")}, .results = {predicate, forwarded}},
               {"g", runs::per_element, {carry("xs"), slice("xs"), accumulated("xs")}, {stacked_carry("xs"), stacked}},
               {"h", runs::once, {shard("xs"), synthesized("xs"), slot{synthesized_indices(2)}}, {internal}}},
          .wrapped_names = "f, g, h, x#, written",
          .lists_writes_in = "written"}});
  const auto info = [&](std::string_view name) -> const op_info& { return table[table.at(name)]; };

  const op_info& step = info("a::step");
  const parameter_set written = step.written;
  CHECK((written[0] && written.bits() == 3 && step.overwritten[0] && step.shape_only[2] && !step.unkeyed.empty()));
  CHECK((step.writes(step.defaults, 0) && step.has_effect && step.cacheable && step.def.elementwise &&
         step.results.size() == 1));
  const parameter& x = step.parameters[0];
  const parameter& pad = step.parameters[step.position_of("pad")];
  CHECK((x.name == "x" && x.type == "Tensor" && x.is_tensor() && x.alias_set == "a" && x.written &&
         step.position_of("y") == op_info::absent));
  CHECK((pad.list && pad.fixed_length == 2 && pad.optional && pad.keyword_only && pad.default_text == "None"));
  CHECK((info("a::any").parameters[0].rest && info("a::any").parameters[1].other_keywords &&
         info("a::any").returns_several()));
  CHECK((info("a::row").aliases[0].kind == result_alias::view && info("a::row").aliases[0].parameter == 0 &&
         info("a::all").takes_code));
  CHECK((info("a::row").scatter == info("a::put").id && table[info("a::put").out].pure == info("a::put").id &&
         info("a::row_").view));

  graph g;
  builder b{g, table};
  const node_id input = b.input("x", f32({4}));
  CHECK(bounds(b.type(b.call("a::some", input, 1)).tensor().sizes[0]) == interval{0, 4});
  CHECK_THROWS_WITH(b.call("a::some", input, -1), mentions("needs a count"));
  CHECK_THROWS_WITH(fail("row ", 3), "row 3");
  CHECK_THROWS_AS(fail_with(error("plain")), error);
}

TEST_CASE("0.1: the operators and groups of Python and of PyTorch's control flow") {
  {
    namespace ho = higher_order;
    CHECK(
        shipped<ho::cond, ho::while_loop, ho::while_loop_stack_output, ho::scan, ho::associative_scan, ho::map_impl,
                ho::invoke_subgraph, ho::invoke_quant, ho::invoke_quant_packed, ho::foreach_map, ho::control_deps,
                ho::hints_wrapper, ho::strict_mode, ho::run_const_graph, ho::wrap, ho::wrap_with_set_grad_enabled,
                ho::wrap_with_autocast, ho::tag_activation_checkpoint, ho::wrap_activation_checkpoint,
                ho::local_map_hop, ho::flex_attention, ho::flex_attention_backward, ho::auto_functionalized,
                ho::auto_functionalized_v2, ho::with_effects, ho::triton_kernel_wrapper_mutation,
                ho::triton_kernel_wrapper_functional, ho::out_dtype, ho::run_and_save_rng_state, ho::run_with_rng_state,
                ho::graphsafe_run_with_rng_state, ho::run_dtensor_rng_op, ho::inline_asm_elementwise, ho::print,
                ho::call_torchbind, ho::invoke_leaf_function, ho::flat_apply, ho::inductor_compiled_code,
                ho::executorch_call_delegate, ho::aoti_call_delegate, ho::export_tracepoint>());
    CHECK(op_table(ho::control_flow, ho::regions, ho::attention, ho::wrappers, ho::foreign_calls)
              .find(role::functional_v2));
  }
  {
    namespace py = python;
    CHECK(
        shipped<py::getitem, py::attribute, py::identity, py::call, py::add, py::sub, py::mul, py::truediv,
                py::floordiv, py::mod, py::pow, py::lshift, py::rshift, py::and_, py::or_, py::xor_, py::eq, py::ne,
                py::lt, py::le, py::gt, py::ge, py::neg, py::pos, py::not_, py::invert, py::min, py::max, py::to_float,
                py::to_int, py::sqrt, py::ite, py::sum, py::trunc, py::abs, py::floor, py::ceil, py::round>());
    CHECK(op_table(py::structure, py::infix, py::functions).find(role::getitem));
  }
  op_table table;
  for (const auto members : python::groups) table.add(members);
  for (const auto members : higher_order::groups) table.add(members);
  CHECK(table.size() >= 79);
}

TEST_CASE("0.1: the rest of the builder, the graph and its indices") {
  STATIC_REQUIRE((analysable_ir<graph> && rewritable_ir<graph> && max_subgraph_depth >= 200));
  graph g;
  g.reserve(16);
  builder b{g, ops()};
  const node_id x = b.input("x", f32({4}));
  const node_id copy = b.apply(ops().at("aten::clone"),
                               std::array{operand(x), keyword("memory_format", named("torch.contiguous_format"))});
  const op_id add = ops().at("aten::add_.Tensor");
  const operand arguments = b.arguments_for(add, strided_in_base(0, list(4), list(1), 0), whole_base(0));
  CHECK(b.type(b.call("higher_order::auto_functionalized_v2", add, arguments, list(copy))).elements().size() == 2);
  builder inner{g, ops(), g.add_body("inner")};
  inner.output_bare(inner.input("y", f32({4})));
  const node_id call = b.call("higher_order::hints_wrapper", inner, list(x), dict("fuse", true));
  b.output(call);

  use_index uses{g};
  CHECK((uses.callers(inner.body()) == std::vector{call} && uses.rank(copy) < uses.rank(call)));
  const body_id second = g.clone_body(inner.body());
  g.set_name(second, "second");
  g.set_argument(call, 0, argument::of(second));
  g.set_call(copy, ops().at("aten::neg"), std::array{argument(x)});
  g.set_type(copy, {});
  CHECK((uses.callers(inner.body()).empty() && g.name(second) == "second" && g.type(copy).is_unknown()));
  const graph::node_range calls = g.nodes(graph::entry());
  CHECK((*calls.begin() == copy && !g.previous(copy) && g.is_input(x) && g.body_of(x) == graph::entry() &&
         g.op(copy) == ops().at("aten::neg")));

  ir_traits<graph> traits{g, ops()};
  const ir_index index{traits, ops()};
  CHECK((index.node_limit() == g.node_limit() && index.body_limit() == g.body_limit() && index.bodies().size() == 2));
  CHECK((index.values(index.entry())[index.position(copy)] == copy && index.name(x) == "x" &&
         index.op(copy)->name == "aten::neg"));
  struct : dataflow_visitor {
    std::vector<node_id> seen;
    void examine_edge(edge use, const dataflow_graph&) { seen.insert(seen.end(), {use.user, use.operand}); }
  } edges;
  visit_in_program_order(dataflow_graph(index, graph::entry()), edges);
  CHECK((edges.seen.at(0) == copy && edges.seen.at(1) == x));

  id_map<std::string, body_id> ids;
  const body_id first = ids("a");
  ids.forget(first);
  CHECK(ids("a") != first);
}

TEST_CASE("0.1: digests and the facts of a key") {
  STATIC_REQUIRE(hasher<xxh3_hasher>);
  xxh3_hasher state;
  state.update("a");
  CHECK((state.finish() == xxh3_hasher::of("a") && to_string(digest{.low = 1, .high = 0}).ends_with("01")));
  const auto fact = [](key_fact::kind_type kind, const char* size) {
    return std::vector{key_fact{.kind = kind,
                                .subject = "input 0",
                                .own_name = "x",
                                .fields = {key_fact::field{.name = "size", .value = size, .place = "dimension 0"}}}};
  };
  for (const key_fact::kind_type kind : {key_fact::setting, key_fact::definition, key_fact::step}) {
    CHECK_THAT(explain(fact(kind, "4"), fact(kind, "8")).at(0), mentions("size 4 became 8"));
  }
  CHECK_THAT(to_string(fact(key_fact::setting, "4")[0]), mentions("input 0"));
}
