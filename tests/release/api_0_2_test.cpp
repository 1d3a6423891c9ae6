// What release 0.2 added, as a host uses it. Later releases must build and pass it unchanged: add a new file instead.
#include <algorithm>
#include <boost/graph/depth_first_search.hpp>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include <hoplite/analysis/aliasing.hpp>
#include <hoplite/analysis/cost.hpp>
#include <hoplite/analysis/lifetimes.hpp>
#include <hoplite/analysis/view_base_visitor.hpp>
#include <hoplite/cache/cached_passes.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/dialects/rules/all.hpp>
#include <hoplite/dialects/shipped.hpp>
#include <hoplite/dialects/streams.hpp>
#include <hoplite/hoplite.hpp>
#include <hoplite/ir/ordering_edge.hpp>
#include <hoplite/ir/region_graph.hpp>
#include <hoplite/ops/twin_proof.hpp>
#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/passes/cache_key/visitor.hpp>
#include <hoplite/passes/functionalize/types.hpp>
#include <hoplite/passes/partition/types.hpp>
#include <hoplite/passes/plan_memory.hpp>
#include <hoplite/passes/plan_memory/pack.hpp>
#include <hoplite/passes/plan_memory/types.hpp>
#include <hoplite/passes/reinplace/tensor_program.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/passes/reinplace/visitor.hpp>
#include <hoplite/passes/update_meta/types.hpp>
#include <hoplite/passes/verify/types.hpp>
#include <hoplite/shape/tensor_defaults.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>
#include <hoplite/text/report_json.hpp>

#include "support/catch.hpp"

using namespace hoplite;

// Only named, never called, so that none of this is compiled.
std::true_type are_rules(std::initializer_list<shape_rule>);

namespace hoplite::rules {
// clang-format off
static_assert(decltype(are_rules({
    histogram, histogram_edges, bincount, repeat_interleave, unique, nonzero_static, isin, multinomial, segment_reduce,
    triangle_indices<true>, resize, fft_c2c, fft_r2c, fft_c2r, fractional_pool<2>, unpool<2>, upsample_backward,
    grid_sample, grid_sample_backward, im2col, col2im, pixel_shuffle, take, embedding_bag, sample_weights_backward,
    diag_embed, block_diag, chunk_cat, rot90, like<0>, contiguous_like<0>, format_like<0>,
    fresh_unless_empty<pointwise>, made_contiguous<pointwise>, in_dtype_of<0, pointwise>, cpu_layout<pointwise>,
    inverse, lu_factor, lu, determinant, log_determinant, eig, eigh, svd, qr, householder<0>, pseudoinverse, solve,
    solve_factored<0, 1>, solve_triangular, least_squares, loss<pointwise>, margin_loss, ctc_loss, cdist,
    cdist_backward, pdist, dist, addbmm, addr, trilinear, ldexp, pointwise_of<0, 1>, pointwise_complex, angle,
    pointwise_into<pointwise, 0>, frexp, glu, log_sigmoid, rrelu_backward, hash}))::value);
// clang-format on
}  // namespace hoplite::rules

/// Its names hide any that a later release adds to `hoplite`.
namespace release_0_2 {

/// Enumerators keep their names, and may change their numbers.
template <class Enum>
bool distinct(std::initializer_list<Enum> all) {
  return std::set<Enum>(all).size() == all.size();
}

template <class Range>
bool precedes(const Range& order, node_id first, node_id second) {
  return std::find(std::find(order.begin(), order.end(), first), order.end(), second) != order.end();
}

tensor_type f32(dims sizes) { return contiguous(dtype::f32, std::move(sizes)); }

constexpr node_id n1{1U};
constexpr node_id n2{2U};
constexpr node_id n3{3U};
constexpr device gpu{device_kind::cuda, 0};

/// The shipped operators, and an update whose twin has that proof.
op_table host_ops(const twin_proof& proof = {}) {
  op_table ops = shipped_ops();
  ops.add({.schema = "host::put_(Tensor(a!) x) -> Tensor(a!)", .proven = proof});
  ops.add({.schema = "host::put(Tensor x) -> Tensor", .copies_base = true, .in_place = "host::put_"});
  return ops;
}

/// The sum of the old `x` comes after its update. If the sum needs the update too, it cannot move.
struct late_reader {
  explicit late_reader(bool needs_both = false, const sym& size = 8) {
    builder b{g, ops};
    x = b.input("x", f32({size}));
    put = b.call_as(f32({size}), "host::put", x);
    reader = needs_both ? b.call("aten::add.Tensor", x, put) : b.call("aten::sum", x);
    b.output(put, reader);
  }

  op_table ops = host_ops();
  input_facts donated{.donated = {0}};
  graph g;
  node_id x;
  node_id put;
  node_id reader;
};

const reinplace_decision& decision_on(const std::vector<reinplace_decision>& all, node_id node) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.candidate.node == node; });
  REQUIRE(found != all.end());
  return *found;
}

std::string sample(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(HOPLITE_TEST_DATA "/release/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

node_id node_named(const graph& g, std::string_view name) {
  for (const node_id node : g.nodes(graph::entry())) {
    if (g.name(node) == name) return node;
  }
  FAIL("there is no node " << name);
  return {};
}

// Declarations

TEST_CASE("0.2: traits and roles") {
  constexpr twin_domain packed{written_layouts::contiguous, operand_overlap::identical, false};
  constexpr twin_domain dense{written_layouts::dense, operand_overlap::none, true};
  constexpr twin_proof proof{packed, dense, unproven};
  static_assert(packed.layouts == written_layouts::contiguous && packed.overlap == operand_overlap::identical);
  static_assert(!packed.takes_empty && proof.cpu == packed && proof.cuda == dense && proof.elsewhere == unproven);
  static_assert(proof.on(device_kind::cuda) == dense && proof.on(device_kind::xpu) == unproven);
  static_assert(proof.on(device_kind::meta) == twin_domain{written_layouts::contiguous, operand_overlap::none, false});
  static_assert(op_def{}.proven.cpu == twin_domain{written_layouts::any, operand_overlap::same_elements, true});
  CHECK(distinct({written_layouts::none, written_layouts::all_contiguous, written_layouts::contiguous,
                  written_layouts::dense, written_layouts::any}));

  // clang-format off
  constexpr op_def def{"", true, 0, "", "", "", "", "", "", "", "", false, false, false, false, false, false, false,
                       false, effect::stream, false, "", "", "", "", role::none, {}, "", "", nullptr,
                       proof, true, "waited", false, "read", true, "view"};
  // clang-format on
  static_assert(def.proven == proof && def.asynchronous && def.waits_for == "waited" && !def.returns_contiguous);
  static_assert(def.elementwise_in == "read" && def.exchanges_carries && def.joins == "view");

  const op_table& ops = shipped_ops();
  CHECK(&ops == &shipped_ops());
  CHECK((ops.find(role::permute) == ops.at("aten::permute") && ops.find(role::view) == ops.at("aten::view")));
  CHECK(ops[ops.at("aten::cat")].joined_view == ops.at("aten::slice.Tensor"));
  CHECK(ops[ops.at("higher_order::while_loop")].def.exchanges_carries);

  const op_table own(std::array{op_def{.schema = "host::mix(Tensor(a!) x, Tensor y) -> ()", .elementwise_in = "y"}});
  CHECK((!own[op_id{0U}].elementwise_in[0] && own[op_id{0U}].elementwise_in[1]));
}

TEST_CASE("0.2: streams") {
  static_assert(streams::fork::def.role == role::switch_stream && streams::join::def.role == role::switch_stream);
  static_assert(streams::record_event::def.role == role::record_event);
  static_assert(streams::wait_event::def.role == role::wait_event);
  static_assert(streams::wait_stream::def.role == role::wait_stream);
  static_assert(streams::synchronize_device::def.role == role::synchronize);
  const op_table ops(streams::operations);
  for (const op_def& def : {streams::sync_dealloc::def, streams::synchronize_event::def,
                            streams::synchronize_stream::def, streams::record_stream::def}) {
    CHECK(ops[ops.at(def.schema.substr(0, def.schema.find('(')))].def.effects == effect::stream);
  }
  CHECK(op_table(streams::groups[0]).find("streams::fork"));
}

TEST_CASE("0.2: a twin is used only where it is proven") {
  const auto writes_under = [](const twin_proof& proof) {
    const op_table ops = host_ops(proof);
    graph g;
    builder b{g, ops};
    b.output(b.call_as(f32({8}), "host::put", b.input("x", f32({8}))));
    return reinplace(g, ops, {.inputs = {.donated = {0}}}).in_place.size();
  };
  CHECK((writes_under({}) == 1 && writes_under({unproven, {}, {}}) == 0));
}

TEST_CASE("0.2: redeclaring, defaults and what a rule is given") {
  op_table ops = shipped_ops();
  const op_id first = ops.add({.schema = "host::f(Tensor x) -> Tensor"});
  CHECK_THROWS_AS(ops.add({.schema = "host::f(Tensor x, int n) -> Tensor"}), error);
  ops.allow_redeclaring("host");
  const op_id second = ops.add({.schema = "host::f(Tensor x, int n) -> Tensor"});
  CHECK((second != first && ops.find("host::f") == second));

  CHECK((tensor_defaults{}.floating() == dtype::f32 && tensor_defaults{}.place().kind == device_kind::cpu));
  const tensor_defaults chosen{dtype::f64, gpu};
  CHECK((chosen.dtype == dtype::f64 && chosen.device == gpu));
  const op_table before = ops;
  ops.set_defaults(chosen);
  CHECK((ops.defaults() == chosen && ops[second].table_defaults == chosen));
  graph g;
  builder b{g, ops};
  const node_id ones = b.call("aten::ones", list(3));
  b.output(ones);
  CHECK(g.type(ones).tensor() == contiguous(dtype::f64, {3}, gpu));
  CHECK(cache_key(g, ops).key.value() != cache_key(g, before).key.value());

  std::string heard;
  const auto type_of = [&](node_id node) -> const value_type& { return g.type(node); };
  const auto is_lazy = [](node_id) { return truth::yes; };
  const auto hear = [&](std::string_view text) { heard = text; };
  const shape_call call{ops[second], {}, type_of, nullptr, {}, truth::maybe, "", {dtype::f16}, is_lazy, hear};
  call.on_assumption("dense");
  CHECK((call.defaults.dtype == dtype::f16 && call.is_lazy(ones) == truth::yes && heard == "dense"));
  CHECK(shape_call{ops[second], {}, type_of}.defaults == chosen);
}

// Visitors and analyses

struct counting_visitor : view_base_visitor {
  counting_visitor(const ir_index& ir, int& count) : view_base_visitor(ir), views(&count) {}
  void finish_vertex(node_id node, const dataflow_graph& g) const {
    view_base_visitor::finish_vertex(node, g);
    if (base(node) != node) ++*views;
  }
  int* views;
};

TEST_CASE("0.2: bases, overlap and lifetimes") {
  graph g;
  builder b{g, shipped_ops()};
  const node_id x = b.input("x", f32({4, 4}));
  const node_id other = b.input("other", f32({4, 4}));
  const node_id made = b.call("aten::neg", x);
  const node_id upper = b.call("aten::slice.Tensor", made, 0, 0, 2);
  const node_id lower = b.call("aten::slice.Tensor", made, 0, 2, 4);
  const node_id sum = b.call("aten::add.Tensor", upper, lower);
  b.output(sum);
  ir_traits<graph> traits{g, shipped_ops()};
  const ir_index ir{traits, shipped_ops()};
  CHECK(ir.has_layouts());

  const aliasing aliases(ir);
  CHECK((aliases.base(upper) == made && aliases.base(sum) == sum));
  CHECK((aliases.overlap(upper, lower) == truth::no && aliases.overlap(upper, made) == truth::yes));
  CHECK(aliases.overlap(x, other) == truth::no);
  CHECK(aliasing(ir, input_facts{.shared = {{0, 1}}}).overlap(x, other) != truth::no);
  const lifetimes lives(aliases);
  CHECK((lives.last_access(made) == sum && !lives.last_access(other)));
  CHECK((!lives.outlives_body(made) && lives.outlives_body(x) && lives.outlives_body(sum)));

  int views = 0;
  const counting_visitor visitor(ir, views);
  CHECK(!visitor.base(lower));
  boost::depth_first_search(dataflow_graph(ir, ir.entry()), boost::visitor(visitor));
  CHECK((views == 2 && visitor.base(lower) == made));
}

TEST_CASE("0.2: the visitors give the passes' own results") {
  const late_reader program;
  ir_traits<graph> traits{program.g, program.ops};
  const ir_index ir{traits, program.ops};
  const dataflow_graph top(ir, ir.entry());

  const key_visitor<xxh3_hasher> keys(ir, {.inputs = program.donated});
  CHECK_THROWS_AS(keys.result(), error);
  boost::depth_first_search(top, boost::visitor(keys));
  CHECK(keys.result().key.value() == cache_key(program.g, program.ops, {.inputs = program.donated}).key.value());
  key_visitor plain(ir);
  visit_in_program_order(top, plain);
  CHECK(plain.result().key.value() == cache_key(program.g, program.ops).key.value());

  eligibility_visitor verdicts(ir, {.inputs = program.donated});
  CHECK_THROWS_AS(verdicts.decisions(), error);
  visit_in_program_order(top, verdicts);
  const reinplace_decision own = verdicts.decisions(program.put).at(0);
  CHECK((own.verdict != reuse::in_place && own.cause == copy_cause::later_read && own.read == program.reader));
  CHECK(verdicts.decisions().size() == decide_reinplace(program.g, program.ops, {.inputs = program.donated}).size());
}

// Re-inplacing

TEST_CASE("0.2: the fields of re-inplacing") {
  const reinplace_params params{{}, true, true, true, true, {}, false};
  CHECK((!params.lower_peak && reinplace_params{}.lower_peak));
  CHECK((to_string(copy_cause::search_limit) == "search_limit" && to_string(copy_cause::peak_memory) == "peak_memory"));
  CHECK(kept_copy{n1, 0, copy_cause::layout, n2, "", "", 7}.symbolic_bytes == 7);
  CHECK(reinplace_candidate{n1, op_id{}, n2}.operand == no_operand);
  const reinplace_decision decision{{n1, op_id{}, n2, 4}, reuse::in_place, copy_cause::layout, n2, "", n3, true};
  CHECK((decision.candidate.operand == 4 && decision.result == n3 && decision.changes_nothing));

  const call_operand first{n1, 2};
  const call_operand second{n2, 0};
  CHECK((first.node == n1 && first.operand == 2 && first != second));
  const reinplace_host host{{first}, {second}, true, false};
  CHECK((host.required[0] == first && host.preferred[0] == second && host.copies_operands && !host.outputs_may_share));
  const operand_copy copy{n1, n2, {first}, copy_cause::layout, "why"};
  CHECK((copy.value == n1 && copy.before == n2 && copy.readers[0] == first));
  CHECK((copy.cause == copy_cause::layout && copy.reason == "why"));
  const reinplace_plan plan{{decision}, {n3}, {copy}};
  CHECK((plan.decisions[0].result == n3 && plan.order[0] == n3 && plan.copies[0].value == n1));
  const in_place_error refusal("no", first, copy_cause::escapes, n3);
  CHECK((refusal.where() == first && refusal.cause() == copy_cause::escapes && refusal.read() == n3));
  static_assert(std::derived_from<in_place_error, error>);
}

TEST_CASE("0.2: a host that rewrites by itself") {
  const late_reader program;
  const reinplace_plan plan = decide_reinplace(program.g, program.ops, {.inputs = program.donated}, reinplace_host{});
  const reinplace_decision& put = decision_on(plan.decisions, program.put);
  CHECK((put.verdict == reuse::in_place && put.candidate.base == program.x && put.candidate.operand == 0));
  CHECK((put.result == program.put && !put.changes_nothing));
  CHECK((precedes(plan.order, program.reader, program.put) && plan.copies.empty()));
  CHECK(!print_reinplace_analysis(program.g, program.ops, {.inputs = program.donated}).empty());

  const late_reader both(true);
  const call_operand wanted{both.put, 0};
  try {
    decide_reinplace(both.g, both.ops, {.inputs = both.donated}, {.required = {wanted}});
    FAIL("the old value is still needed");
  } catch (const in_place_error& refusal) {
    CHECK((refusal.where() == wanted && refusal.cause() == copy_cause::later_read && refusal.read() == both.reader));
  }
  const reinplace_plan saving =
      decide_reinplace(both.g, both.ops, {.inputs = both.donated}, {.required = {wanted}, .copies_operands = true});
  CHECK(decision_on(saving.decisions, both.put).verdict == reuse::in_place);
  REQUIRE(saving.copies.size() == 1);
  CHECK((saving.copies[0].value == both.x && saving.copies[0].readers == std::vector{call_operand{both.reader, 0}}));
}

TEST_CASE("0.2: source lines and symbolic sizes of copies") {
  const sym rows = sym::symbol("rows", {2, 64});
  late_reader program(false, rows);
  program.g.set_source_line(program.put, "model.py:3");
  CHECK((program.g.source_line(program.put) == "model.py:3" && program.g.source_line(program.reader).empty()));
  ir_traits<graph>::copy_origin(program.g, program.reader, program.put);
  CHECK(program.g.source_line(program.reader) == "model.py:3");
  const graph_cost cost = cost_of(program.g, program.ops);
  CHECK((cost.symbolic_bytes_copied == rows * 4 && !cost.symbolic_peak_bytes.is_unknown()));

  hoplite::module m{program.ops, program.g};
  const std::vector<kept_copy> copies = reinplace(m.graph, m.ops).kept_copies;
  name_nodes(m);
  const copy_note note = describe_copies(m.graph, copies).at(0);
  CHECK((copies[0].symbolic_bytes == rows * 4 && note.source == "model.py:3"));
  CHECK(note.symbolic_bytes == to_string(rows * 4));

  const graph_cost given{1, 2, 3, 4, false, 5, 6};
  CHECK((given.symbolic_bytes_copied == 5 && given.symbolic_peak_bytes == 6));
  const copy_note written{"", "", 0, copy_cause::layout, "", "", "", "bytes", "line"};
  CHECK((written.symbolic_bytes == "bytes" && written.source == "line"));
}

// IRs with regions

constexpr std::array region_ops{
    op_def{.schema = "host::put_(Tensor(a!) x) -> Tensor(a!)"},
    op_def{.schema = "host::put(Tensor x) -> Tensor", .copies_base = true, .in_place = "host::put_"},
    op_def{.schema = "host::choose(Graph[] cases, Tensor[] outer) -> Tensor[]",
           .subgraphs = {{"cases", runs::one_of, {capture("outer")}, {forwarded}}}},
    op_def{.schema = "host::for_all(Graph body, Tensor[] state) -> Tensor[]",
           .subgraphs = {{"body", runs::in_parallel, {carry("state")}, {carry("state")}}}}};

TEST_CASE("0.2: region_graph, and a list of subgraphs") {
  region_graph g{op_table(region_ops)};
  const node_id x = g.input(f32({8}), "x");
  std::vector<argument> cases;
  std::vector<node_id> updates;
  for (int i = 0; i < 4; ++i) {
    g.open_region();
    const node_id seen = g.local(x);
    CHECK((seen != x && g.original(seen) == x && g.depth(seen) == 1 && g.depth(x) == 0));
    updates.push_back(g.call(g.ops().at("host::put"), {x}, f32({8}), "updated"));
    CHECK(g.arguments(updates.back())[0].node() == seen);
    cases.push_back(g.close_region({updates.back()}));
  }
  const std::array<argument, 1> given{argument::list(cases)};
  const node_id call = g.call(g.ops().at("host::choose"), argument_span(given));
  const std::array<argument, 1> outputs{g.result(call, 0, f32({8}), "y")};
  g.close_region(argument_span(outputs));
  CHECK((g.op(call) == g.ops().at("host::choose") && g.arguments(call)[1].items()[0].node() == x));
  CHECK((g.name(x) == "x" && g.type(x).tensor() == f32({8}) && g.node_limit() > call.index));

  ir_traits<region_graph> traits{g, g.ops()};
  CHECK((!ir_traits<region_graph>::has_layouts && !ir_index(traits, g.ops()).has_layouts()));
  const std::vector<reinplace_decision> decisions = decide_reinplace(g, g.ops(), {.inputs = {.donated = {0}}});
  for (const node_id update : updates) CHECK(decision_on(decisions, update).verdict == reuse::in_place);
}

TEST_CASE("0.2: the fields of tensor_program") {
  const std::array scalars{n2};
  const tensor_program::site at{"here", scalars, true};
  CHECK((at.name == "here" && at.after[0] == n2 && at.is_fixed));
  const tensor_program::box part{{1}, {2}, {3}, {4}};
  CHECK((part.offsets[0] == 1 && part.sizes[0] == 2 && part.strides[0] == 3 && part.dropped[0] == 4));
  const tensor_program::operand use{n1, 5, false, true, false, true, part};
  CHECK((use.tensor == n1 && use.tag == 5 && !use.reads && use.writes && !use.is_elementwise && use.must_be_in_place));
  CHECK(use.part.value().sizes[0] == 2);
  const tensor_program::carry carried{n1, 6, {7}, false};
  CHECK((carried.tensor == n1 && carried.tag == 6 && carried.sizes[0] == 7 && !carried.reads));
  const tensor_program::results made{n1, {n2}};
  CHECK((made.operation == n1 && made.values == tensor_program::tensors{n2}));

  const buffer_plan::copy copy{n1, n2, {8}, true, false, "why", {n3}, n1};
  CHECK((copy.tensor == n1 && copy.before == n2 && copy.uses[0] == 8 && copy.is_written && !copy.needs_contents));
  CHECK((copy.reason == "why" && copy.regions[0] == n3 && copy.reader == n1));
  const buffer_plan::boundary edge{9, true, false, true};
  CHECK((edge.group == 9 && edge.is_read && !edge.is_written && edge.may_be_constant));
  const buffer_plan plan{{n1}, {copy}, {n2}, {edge}, {}, {4U}, {n3}};
  CHECK((plan.order[0] == n1 && plan.copies.size() == 1 && plan.redundant[0] == n2 && plan.arguments.size() == 1));
  CHECK((plan.results.empty() && plan.returned_arguments[0] == 4U && plan.buffers[0] == n3));
}

using operands = std::vector<tensor_program::operand>;

TEST_CASE("0.2: a tensor_program copies the old row, and not its cache") {
  tensor_program program;
  const node_id cache = program.argument({512, 64}, true, "cache");
  const node_id row = program.argument({64}, false, "row");
  const tensor_program::box at{{sym::symbol("i", {0}), 0}, {1, 64}, {1, 1}, {0}};
  const node_id old = program.slice({"evicted"}, {.tensor = cache, .tag = 0, .part = at});
  const node_id next = program.insert({"store"}, {row, 1}, {.tensor = cache, .tag = 2, .writes = true, .part = at});
  CHECK(program.sizes(old) == dims{64});
  const buffer_plan plan = program.plan(operands{{next, 3}, {old, 4}});
  REQUIRE(plan.copies.size() == 1);
  CHECK((plan.copies[0].tensor == old && plan.copies[0].before == next && plan.copies[0].uses == std::vector{4U}));
  CHECK((precedes(plan.order, old, next) && plan.buffers[next.index] == plan.buffers[cache.index]));
  CHECK((plan.arguments[0].is_written && plan.arguments[1].is_read && !plan.arguments[1].is_written));
  CHECK((plan.returned_arguments[0] == 0U && plan.results[0].group == plan.arguments[0].group));
}

TEST_CASE("0.2: a tensor_program updates one buffer through all control flow") {
  tensor_program program;
  std::uint32_t tags = 0;
  const auto update = [&](node_id tensor) {
    return program.operation({"update"}, operands{{.tensor = tensor, .tag = ++tags, .writes = true}}).values;
  };
  const auto carries = [&](node_id tensor) { return std::array{tensor_program::carry{tensor, ++tags, {8}}}; };
  const auto trip = [&](std::span<const node_id> arguments) { return update(arguments[0]); };
  const auto store_one = [&](std::span<const node_id> arguments) {
    const node_id one = program.allocate({"one"}, {1}, tensor_program::contents::defined);
    const tensor_program::box at{{sym::symbol("i", {0, 7})}, {1}, {1}};
    const tensor_program::operand into{.tensor = arguments[0], .tag = ++tags, .writes = true, .part = at};
    return tensor_program::tensors{program.insert({"store"}, {one, ++tags}, into)};
  };

  node_id x = program.argument({8}, true, "x");
  const auto either_way = [&](std::size_t) { return update(x); };
  x = program.branch({"if"}, 2, either_way).values.at(0);
  x = program.loop({"for"}, carries(x), tensor_program::region(trip)).values.at(0);
  x = program.while_loop({"while"}, carries(x), trip, trip).values.at(0);
  x = program.parallel_loop({"forall"}, carries(x), store_one).values.at(0);
  const buffer_plan plan = program.plan(operands{{x, ++tags}});
  CHECK((plan.copies.empty() && plan.arguments[0].is_written));
}

TEST_CASE("0.2: a tensor_program never writes a constant") {
  const buffer_plan plan = [] {
    tensor_program program;
    const node_id table = program.allocate({"table"}, {8}, tensor_program::contents::constant);
    const node_id scratch = program.allocate({"scratch"}, {2, 4}, tensor_program::contents::undefined);
    const std::array sources{program.reshape({"fold"}, table, {2, 4}), scratch};
    const node_id either = program.any_of({"select"}, sources, {2, 4});
    const operands written{{.tensor = either, .tag = 1, .writes = true}};
    const node_id updated = program.operation({"update"}, written).values.at(0);
    return program.plan(operands{{updated, 2}, {table, 3}});
  }();
  CHECK((!plan.copies.empty() && plan.results[1].may_be_constant));

  tensor_program program;
  const node_id x = program.argument({8}, false, "x");
  program.operation({"store"}, operands{{.tensor = x, .writes = true, .must_be_in_place = true}});
  CHECK_THROWS_AS(program.plan({}), in_place_error);
}

// Memory

TEST_CASE("0.2: pack") {
  const pack_buffer one{1, 2, 3, 4};
  CHECK((one.start == 1 && one.end == 2 && one.size == 3 && one.alignment == 4));
  const pack_params limits{5, 6};
  CHECK((limits.capacity == 5 && limits.budget == 6));
  const pack_result given{pack_outcome::not_found, {7}, 8, 9};
  CHECK((given.outcome == pack_outcome::not_found && given.offsets[0] == 7 && given.height == 8 && given.bound == 9));

  const std::vector<pack_buffer> three{{0, 3, 4}, {3, 9, 4}, {0, 9, 4, 4}};
  const pack_result packed = pack(three);
  CHECK((packed.outcome == pack_outcome::fits && packed.height == 8 && packed.bound == 8));
  CHECK((packed.offsets[0] == packed.offsets[1] && packed.offsets[0] + packed.offsets[2] == 4));
  CHECK(pack(three, {.capacity = 7}).outcome == pack_outcome::impossible);
  CHECK_THROWS_AS(pack(std::vector<pack_buffer>{{3, 0, 4}}), error);
}

TEST_CASE("0.2: the fields of a memory plan") {
  const memory_params params{{.donated = {1}}, 2, true, false, true, false, {{n1, n2}}, {shape_env()}, 3};
  CHECK((params.inputs.donated[0] == 1 && params.alignment == 2 && params.with_inputs && !params.with_outputs));
  CHECK((params.with_storage_offsets && !params.reorder && params.edges[0].after == n2));
  CHECK((params.hints.size() == 1 && params.budget == 3 && memory_params{}.alignment == 64));
  const memory_frame frame{body_id{1U}, 2, n3, 4};
  CHECK((frame.body == body_id{1U} && frame.caller == 2 && frame.call == n3 && frame.subgraph == 4));
  const planned_buffer buffer{n1, 2, buffer_placement::kept, gpu, 3, 4, 5, 6};
  CHECK((buffer.value == n1 && buffer.frame == 2 && buffer.placement == buffer_placement::kept));
  CHECK((buffer.device == gpu && buffer.bytes == 3 && buffer.slots == 4 && buffer.start == 5 && buffer.end == 6));
  const memory_plan plan{{buffer}, {frame, frame}, {n3}, shape_env(), 7};
  CHECK((plan.buffers.size() == 1 && plan.frames.size() == 2 && plan.order[0] == n3 && plan.alignment == 7));
  const arena_size size{gpu, 8, 9};
  CHECK((size.device == gpu && size.bytes == 8 && size.bound == 9));
  const memory_layout layout{{size}, {10}, {11}};
  CHECK((layout.arenas.size() == 1 && layout.offsets[0] == 10 && layout.sizes[0] == 11));
  CHECK((to_string(buffer_placement::arena) == "arena" && to_string(buffer_placement::output) == "output"));
  CHECK((to_string(buffer_placement::data_dependent) == "data_dependent" && to_string(buffer.placement) == "kept"));
  CHECK(to_string(buffer_placement::unknown_size) == "unknown_size");

  const arena_report::buffer named{"body", "node", buffer, 12, 13};
  CHECK((named.subgraph == "body" && named.node == "node" && named.planned.value == n1));
  CHECK((named.offset == 12 && named.size == 13));
  const arena_report shown{14, 15, {size}, {{"s0", 16}}, {named}};
  CHECK((shown.bytes == 14 && shown.bound == 15 && shown.devices.size() == 1 && shown.symbols.at("s0") == 16));
  CHECK(shown.buffers.size() == 1);
  CHECK(report{"", {}, {}, {}, {}, {}, "", "", "", shown}.arena.value().bytes == 14);
}

TEST_CASE("0.2: one plan serves all sizes") {
  hoplite::module m{shipped_ops()};
  const sym rows = sym::symbol("rows", {2, 1024});
  builder b{m.graph, m.ops};
  node_id last = b.input("x", f32({rows, 16}));
  for (int i = 0; i < 4; ++i) last = b.call("aten::neg", last);
  b.output(last);
  name_nodes(m);
  const auto at = [&](std::int64_t count) {
    shape_env sizes;
    sizes.set_hint(rows, count);
    return sizes;
  };

  const memory_plan plan = plan_memory(m.graph, m.ops, {.hints = {at(8)}});
  REQUIRE(plan.buffers.size() == 4);
  CHECK((plan.hint.hint(rows) == 8 && plan.frames.size() == 1 && plan.order.back() == last));
  CHECK_THROWS_AS(lay_out(plan), error);
  const memory_layout layout = lay_out(plan, at(100));
  CHECK((layout.arenas.at(0).bytes == 12'800 && layout.arenas[0].bound == 12'800));
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    const planned_buffer& own = plan.buffers[i];
    CHECK(own.placement == (own.value == last ? buffer_placement::output : buffer_placement::arena));
    if (own.value == last) continue;
    CHECK((layout.sizes[i] == 6'400 && layout.offsets[i] % 64 == 0));
    for (std::size_t j = 0; j < i; ++j) {
      const planned_buffer& other = plan.buffers[j];
      const bool meet = other.value != last && own.start < other.end && other.start < own.end;
      CHECK((!meet || std::abs(layout.offsets[i] - layout.offsets[j]) >= 6'400));
    }
  }

  const arena_report shown = describe_arena(m.graph, plan, lay_out(plan, plan.hint));
  CHECK((shown.bytes == 1'024 && shown.symbols.at("rows") == 8 && !to_text(shown, "f.fx").empty()));
  CHECK(nlohmann::json::parse(to_json_text({.arena = shown})).at("arena").at("bytes") == 1'024);
}

// Cached passes

TEST_CASE("0.2: cached passes") {
  compile_cache cache{memory_store()};
  CHECK(!cache.params().strict);
  int calls = 0;
  for (const cache_outcome expected : {cache_outcome::miss, cache_outcome::hit}) {
    late_reader program;
    program.g.set_name(program.x, expected == cache_outcome::hit ? "renamed" : "x");
    const graph before = program.g;
    const auto passes = [&](graph& given) {
      ++calls;
      return pass_notes{{}, reinplace(given, program.ops, {.inputs = program.donated}), {"said"}};
    };
    const cached_run done = run_cached(cache, program.g, program.ops, "1", passes, {.inputs = program.donated});
    CHECK((done.outcome == expected && calls == 1 && done.warnings.empty()));
    CHECK((done.notes.functionalized.rewritten == 0 && done.notes.warnings == std::vector<std::string>{"said"}));
    CHECK(program.g.op(done.notes.reinplaced.in_place.at(0)) == program.ops.at("host::put_"));
    CHECK(program.g.name(program.x) == before.name(program.x));
    CHECK(verify(before, program.g, program.ops, {.inputs = program.donated}));
  }
  const cached_run given{cache_outcome::bypass, {.warnings = {"a"}}, {"b"}};
  CHECK((given.outcome == cache_outcome::bypass && given.notes.warnings[0] == "a" && given.warnings[0] == "b"));
}

// Text

TEST_CASE("0.2: warnings about text") {
  const std::string text = R"(class G(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        y: "i64[4][1]cpu" = torch.ops.aten.neg.default(x)
        return (y,)
)";
  const hoplite::module m = read_graph("# constant: absent 00ff\n" + text, shipped_ops());
  CHECK((m.warnings.size() == 1 && check_annotations(m).size() == 1));
  CHECK(hoplite::module{op_table(), {}, {}, {}, {"amiss"}}.warnings[0] == "amiss");
  CHECK(warning_line("f.fx", "amiss") == "f.fx: warning: amiss\n");
  CHECK_NOTHROW(check_text_size(text.size(), "f.fx"));
  CHECK_THROWS_AS(check_text_size(SIZE_MAX, "f.fx"), text_error);
}

/// Calls `check` on the sample, and on what this release prints for it.
template <class Check>
void read_twice(const std::string& name, Check check) {
  const hoplite::module m = read_graph(sample(name), shipped_ops(), name);
  CHECK(m.warnings.empty());
  check(m);
  check(read_graph(print_graph(m), shipped_ops()));
}

TEST_CASE("0.2: its text of format 1 keeps its meaning") {
  read_twice("text_v1_0_2.fx", [](const hoplite::module& m) {
    const auto def = [&](std::string_view name) { return m.ops[m.ops.at(name)].def; };
    CHECK(m.ops.defaults() == tensor_defaults{dtype::f64, gpu});
    CHECK(def("demo::put_").proven == twin_proof{{written_layouts::dense, operand_overlap::identical, true},
                                                 {written_layouts::all_contiguous, operand_overlap::none, false},
                                                 {written_layouts::any, operand_overlap::same_elements, true}});
    CHECK((def("demo::put_").elementwise_in == "source" && def("demo::wait").waits_for == "x"));
    CHECK((def("demo::send").asynchronous && def("demo::send").returns_contiguous));
    CHECK((def("demo::glue").joins == "aten::slice.Tensor" && def("demo::launch").cacheable_with == "source, flags"));
    CHECK((def("demo::switch_to").effects == effect::stream && def("higher_order::spin").exchanges_carries));
    CHECK(def("higher_order::for_all").subgraphs[0].runs == runs::in_parallel);
    CHECK(def("streams::record_event").role == role::record_event);

    const auto given = [&](std::string_view call, std::string_view parameter) {
      const node_id node = node_named(m.graph, call);
      return m.graph.arguments(node)[m.ops[m.graph.op(node)].position_of(parameter)];
    };
    CHECK((given("small", "constants").text() == "BLOCK=16" && given("large", "constants").text() == "BLOCK=32"));
    CHECK((given("large", "configs").text() == "[]" && given("large", "source").text() == "60303ae2"));
    const argument_span cases = given("pick", "cases").items();
    REQUIRE(cases.size() == 2);
    CHECK((m.graph.name(cases[0].body()) == "keep" && m.graph.name(cases[1].body()) == "update"));
  });
}

TEST_CASE("0.2: its text of format 2 keeps its shared subgraphs") {
  read_twice("text_v2_0_2.fx", [](const hoplite::module& m) {
    ir_traits<graph> traits{m.graph, m.ops};
    const ir_index ir{traits, m.ops};
    CHECK(ir.bodies().size() == 17);
    // Eight levels of two bodies, each of which chooses between both of the next.
    std::vector level{ir.entry()};
    for (int depth = 0; depth < 8; ++depth) {
      const argument_span choice = ir.arguments(ir.nodes(level.front())[0]);
      const argument_span same = ir.arguments(ir.nodes(level.back())[0]);
      CHECK((choice[1].body() == same[1].body() && choice[2].body() == same[2].body()));
      level = {choice[1].body(), choice[2].body()};
    }
    CHECK(ir.op(ir.nodes(level[0])[0])->name == "aten::neg");
    CHECK(ir.op(ir.nodes(level[1])[0])->name == "aten::relu");
  });
}

}  // namespace release_0_2
