// A program written against release 0.1. Later releases must build and pass it unchanged: add a new file instead.
#include <deque>
#include <filesystem>
#include <random>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/cache/stacked_store.hpp>
#include <hoplite/config/compile_options.hpp>
#include <hoplite/config/config.hpp>
#include <hoplite/config/json.hpp>
#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/ir/id_map.hpp>
#include <hoplite/ops/group.hpp>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/partition.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/passes/verify.hpp>
#include <hoplite/shape/overlap.hpp>
#include <hoplite/shape/sym_parser.hpp>
#include <hoplite/support/constant_digest.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>
#include <hoplite/text/report_json.hpp>
#include <hoplite/text/text_error.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"

using namespace hoplite;

namespace {

tensor_type f32(dims sizes) { return contiguous(dtype::f32, std::move(sizes)); }
sym rows() { return sym::symbol("rows", {2, 1024}); }

struct twice {
  static constexpr op_def def{.schema = "host::twice(Graph body, Tensor[] state) -> Tensor[]",
                              .cacheable = true,
                              .subgraphs = {{"body", runs::repeatedly, {carry("state")}, {carry("state")}}}};
};
static_assert(check<twice>());

const op_table& ops() {
  static const op_table table = [] {
    op_table all = hoplite_test::ops();
    all.add(group<twice>);
    all.add({.schema = "host::bump(Tensor(a!) x) -> ()"});
    return all;
  }();
  return table;
}

/// Writes its input, and the carry of a loop.
graph mutating(const sym& size = 8) {
  graph g;
  builder b{g, ops()};
  builder body = b.subgraph("body");
  const node_id next = body.call("aten::clone", body.input("state", f32({size})));
  body.call("host::bump", next);
  body.output(next);
  const node_id x = b.input("x", f32({size}));
  b.call("host::bump", x);
  b.output(b.item(b.call("host::twice", body, list(x)), 0));
  return g;
}

/// A host's IR. Node 0 is the only input.
struct tape {
  struct step {
    op_id op;
    argument_span arguments;
    value_type type;
  };
  std::deque<step> steps{{{}, {}, f32({8})}};
  std::vector<node_id> order;
  argument result = argument::tuple({});
  arena memory;
};

struct tuner {
  static constexpr std::string_view name = "tuner";
  using options = compile_options;
  static std::string version() { return "1"; }
  static std::string target() { return "any"; }
  static options base_options() { return {}; }
  static std::string compile(const graph&, compile_context& context, const options& chosen) {
    ++context.counters["kernels"];
    if (chosen.max_fusion_size < 0) throw std::runtime_error("negative");
    return context.shapes.ask(sym_lt(context.symbols[0], 100)) == truth::yes ? "small" : "large";
  }
};

struct trainer {
  static constexpr std::string_view name = "trainer";
  static std::string version() { return "1"; }
  static std::string compile(const graph&, compile_context&) { return "part"; }
  static lowered_program<graph> lower(const graph& g, compile_context& context) {
    return {.now = {{g, context.inputs}}, .later = {{mutating(4)}}, .code = "glue"};
  }
};

struct host_options {
  int workers = 8;
  static constexpr std::array unkeyed{"workers"};
};

}  // namespace

BOOST_HANA_ADAPT_STRUCT(host_options, workers);

template <>
struct hoplite::ir_traits<tape> {
  ir_traits(const tape& source, const op_table&) : read(source) {}
  static body_id entry() { return body_id{0U}; }
  static std::vector<node_id> inputs(body_id) { return {node_id{0U}}; }
  std::vector<node_id> nodes(body_id) const { return read.order; }
  argument outputs(body_id, arena&) const { return read.result; }
  op_id op(node_id node) const { return read.steps[node.index].op; }
  argument_span arguments(node_id node, arena&) const { return read.steps[node.index].arguments; }
  value_type meta(node_id node) const { return read.steps[node.index].type; }
  static node_id insert_before(tape& t, body_id, node_id at, op_id callee, argument_span all, const value_type& type) {
    const node_id node{static_cast<std::uint32_t>(t.steps.size())};
    t.steps.push_back({callee, deep_copy(t.memory, all), type});
    return *t.order.insert(std::find(t.order.begin(), t.order.end(), at), node);
  }
  static void set_call(tape& t, node_id node, op_id callee, argument_span all) {
    t.steps[node.index] = {callee, deep_copy(t.memory, all), t.steps[node.index].type};
  }
  static void set_outputs(tape& t, body_id, const argument& all) { t.result = deep_copy(t.memory, {&all, 1})[0]; }
  static void set_meta(tape& t, node_id node, const value_type& type) { t.steps[node.index].type = type; }
  static void erase(tape& t, node_id node) { std::erase(t.order, node); }
  const tape& read;
};

TEST_CASE("0.1: sizes, types and guards") {
  CHECK(floor_div(rows() * 6, 3) == parse_sym("2*rows", [](std::string_view) { return interval{2, 1024}; }).value);
  CHECK((less(1, rows()) == truth::yes && equal(rows(), 8) == truth::maybe && max(rows(), 1) == rows()));
  const tensor_type even{.dtype = dtype::f32, .device = {device_kind::cpu}, .sizes = {4}, .strides = {2}, .offset = 0};
  CHECK((!is_contiguous(even) && !is_dense(even) && storage_extent(even) == 7 && byte_count(even) == 16));
  CHECK((overlap(even, even, 4) == truth::no && contains(f32({8}), even) && self_overlaps(even) == truth::no));
  CHECK(promote_types(dtype::f16, dtype::bf16) == parse_dtype("f32"));
  CHECK(value_type::of_tuple({even, value_type::of_scalar(3)}).elements()[1].scalar() == 3);
  shape_env shapes;
  shapes.set_hint(rows(), 8);
  CHECK((shapes.hint(rows() + 1) == 9 && shapes.fits_in_32_bits(f32({rows()})) && shapes.guards().empty()));
  CHECK((shapes.specialize(rows()) == 8 && shapes.guards().size() == 1 && shapes.holds(shapes.guards()[0])));
}

TEST_CASE("0.1: declarations, the builder, edits and metadata") {
  op_table table = ops();
  CHECK(table[table.at("aten::add.Tensor")].in_place == table.find("aten::add_.Tensor"));
  CHECK(table[table.find(role::clone)].name == "aten::clone");
  CHECK_THROWS_AS(table.add({.schema = "host::broken("}), error);
  const op_id id = table.add({.schema = "host::same(Tensor x) -> Tensor"});
  graph g;
  builder b{g, table};
  const node_id x = b.input("x", f32({4}));
  const node_id view = b.call("aten::slice.Tensor", x, 0, nullptr, keyword("end", 2));
  const node_id same = b.call_as(f32({4}), "host::same", x);
  b.output(view, same);
  CHECK_THROWS_AS(b.call("aten::cat"), error);
  meta_updater updater{g, table, update_params{.inputs = {}}};
  CHECK((updater.initial().changed == 0 && updater.shares_storage(x, view) == truth::yes));
  updater.replace_all_uses(x, b.before(view).call("aten::cat", list(x, x)));
  const update_result update = updater.update();
  CHECK((update.recomputed > 0 && update.cloned_bodies == 0 && update.warnings.empty()));
  const stale_node& stale = update.stale.at(0);
  CHECK((stale.node == same && !stale.reason.empty()));
  CHECK((updater.uses().users(x).size() == 1 && updater.uses().is_output(view)));
  const shape_rule rule = [](shape_call& call) { return call.type_of(call.arguments[0].node()); };
  CHECK(table.redefine({.schema = "host::same(Tensor x) -> Tensor", .version = 2, .rule = rule}) == id);
  CHECK((update_meta(g, table).changed == 1 && g.type(same).tensor() == f32({8})));
}

TEST_CASE("0.1: raw edits, the index and digests") {
  graph g;
  const body_id top = graph::entry();
  const std::array<argument, 1> operands{g.add_input(top, f32({8}), "x")};
  const node_id first = g.insert(top, {}, ops().at("aten::exp"), operands, f32({8}));
  const node_id second = g.insert(top, {}, ops().at("aten::neg"), operands, f32({8}));
  g.move_before(second, first);
  g.set_outputs(top, second);
  CHECK(g.next(second) == first);
  g.erase(first);
  ir_traits<graph> traits{g, ops()};
  const ir_index index{traits, ops()};
  CHECK((index.nodes(top).size() == 1 && out_degree(second, dataflow_graph(index, top)) == 1));
  id_map<std::string> ids;
  CHECK((ids("a") != ids("b") && ids[ids("a")] == "a"));
  CHECK(constant_digest({}) == digest_of(std::string(4096, '\0')));
}

TEST_CASE("0.1: the passes on a host's IR") {
  tape host;
  const std::array<argument, 2> operands{node_id{0U}, argument::integer(2)};
  ir_traits<tape>::insert_before(host, body_id{0U}, {}, ops().at("aten::mul_.Tensor"), operands, {});
  graph flat;
  builder b{flat, ops()};
  b.call("aten::mul_.Tensor", b.input("x", f32({8})), 2);
  b.output();
  CHECK(update_meta(host, ops()).changed == 1);
  CHECK(cache_key(host, ops()).key.value() == cache_key(flat, ops()).key.value());
  CHECK((functionalize(host, ops()).rewritten == 1 && verify(flat, host, ops())));
  CHECK((reinplace(host, ops()).kept_copies.empty() && host.order.size() == 1 && verify(flat, host, ops())));
}

TEST_CASE("0.1: the round trip through a loop") {
  graph g = mutating();
  const functionalize_result pure =
      functionalize(g, ops(), functionalize_params{.form = GENERATE(wrapper_form::v1, wrapper_form::v2), .inputs = {}});
  CHECK((pure.rewritten == 2 && pure.kept_writes.empty()));
  const reinplace_result result = reinplace(g, ops());
  const lowered_call& call = result.calls.at(0);
  CHECK((call.node && call.candidates == 1 && call.in_place + call.cloned == 1 && !result.in_place.empty()));
  CHECK((call.missed <= call.cloned && (call.missed == 0) == (call.missed_bytes == 0)));
  const verify_result found =
      verify(mutating(), g, ops(), {.inputs = {}, .max_work = 1 << 24, .max_memory = 1 << 24, .seed = 1, .trials = 4});
  CHECK((found.verdict == verdict::same && found.trials >= 4 && found.message.empty() && !found.node));
  CHECK(verify(g, g, ops(), verify_params{.max_work = 1}).verdict == verdict::too_large);
}

TEST_CASE("0.1: text, kept copies and reports") {
  const std::string text = R"(class f(torch.nn.Module):
    def forward(self, x: "f32[8][1]cpu", y: "f32[4][1]cpu"):
        new: "f32[8][1]cpu" = torch.ops.aten.slice_scatter.default(x, y, 0, 4)
        old: "f32[][]cpu" = torch.ops.aten.sum.default(x)
        return (new, old)
)";
  CHECK_THROWS_AS(read_graph("nonsense", ops()), text_error);
  const text_error fault("f.fx", 2, 3, "no such name");
  CHECK((fault.line() == 2 && fault.column() == 3 && text_format_version >= 1));
  hoplite::module m = read_graph("# donated: x\n" + text, ops(), "f.fx", read_params{.graph = 0, .check_views = true});
  CHECK(m.inputs == input_facts{.shared = {}, .donated = {0}});
  CHECK(print_graph(read_graph(print_graph(m), ops())) == print_graph(m));
  const node_id x = m.graph.inputs(graph::entry())[0];
  const reinplace_decision decision = decide_reinplace(m.graph, m.ops, {.inputs = m.inputs}).at(0);
  CHECK((m.graph.name(decision.candidate.node) == "new" && decision.candidate.base == x && !decision.reason.empty()));
  CHECK((decision.verdict != reuse::in_place && decision.cause == copy_cause::later_read && decision.read));

  graph moved = m.graph;
  const auto policy = [&](const reinplace_candidate& each) { return each.op == m.ops.at("aten::slice_scatter"); };
  const reinplace_params params{.inputs = m.inputs,
                                .regions = true,
                                .reorder = true,
                                .write_in_subgraphs = false,
                                .reuse_buffers = true,
                                .policy = policy};
  const ordering_edge edge = reinplace(moved, m.ops, params).order.at(0);
  CHECK((moved.name(edge.before) == "old" && edge.after && verify(m.graph, moved, m.ops, {.inputs = m.inputs})));
  CHECK(verify(m.graph, moved, m.ops).verdict == verdict::differs);

  const graph_cost cost = cost_of(m.graph, m.ops);
  CHECK((cost.nodes == 4 && cost.copies == 1 && cost.bytes_copied > 0 && cost.peak_bytes > 0 && cost.all_sizes_known));
  const std::vector<kept_copy> copies = reinplace(m.graph, m.ops, {.inputs = m.inputs, .reorder = false}).kept_copies;
  CHECK((copies.at(0).node && copies[0].bytes == 32 && copies[0].cause == copy_cause::later_read));
  CHECK((m.graph.name(copies[0].read) == "old" && !copies[0].reason.empty() && !copies[0].remedy.empty()));
  name_nodes(m);
  const report found{.file = "f.fx", .before = cost, .after = cost, .copies = describe_copies(m.graph, copies)};
  const copy_note& note = found.copies.at(0);
  CHECK((note.subgraph.empty() && note.read == "old" && found.verified.empty() && found.seconds.empty()));
  CHECK_THAT(to_text(note, "f.fx", "note"), mentions(note.remedy));
  CHECK_THAT(to_text(found), mentions(copies[0].reason));
  CHECK_THAT(to_json_text(found), mentions("later_read"));
  CHECK_THAT(print_dot(m, found.copies), mentions("digraph"));

  graph shared;
  builder b{shared, ops()};
  const node_id bump = b.call("host::bump", b.input("x", f32({8})));
  b.output(b.call("aten::sum", b.input("y", f32({8}))));
  const kept_write kept = functionalize(shared, ops(), {.inputs = {.shared = {{0, 1}}}}).kept_writes.at(0);
  CHECK((kept.node == bump && !kept.reason.empty()));
}

TEST_CASE("0.1: partition") {
  graph joint;
  builder b{joint, ops()};
  const node_id y = b.call("aten::exp", b.input("x", f32({8})));
  b.output(y, b.call("aten::mul.Tensor", b.input("tangent", f32({8})), y));
  const partition_result halves = partition(
      joint, ops(),
      partition_params{.forward_outputs = 1, .tangents = {1}, .resident = {0}, .symbol_hint = 64, .inputs = {}});
  CHECK((halves.saved_values == 1 && halves.saved_bytes == 32 && halves.rerun == std::vector{y}));
  CHECK((halves.forward.inputs(graph::entry()).size() == 1 && halves.backward.inputs(graph::entry()).size() == 2));
}

TEST_CASE("0.1: keys and options") {
  const cache_key_params params{
      .inputs = {}, .parts = {{"tag", "a"}}, .marked_cacheable = {{"host::bump", "1"}}, .describe = true};
  const cache_key_result key = cache_key<xxh3_hasher>(mutating(rows()), ops(), params);
  CHECK((key.symbols.at(0) == rows() && key.input_symbols == 1 && key.attributes.empty() && !key.facts.empty()));
  CHECK(parse_digest(to_string(key.key.value())) == key.key);
  CHECK((explain(key, key).empty() && !explain(key, cache_key(mutating(), ops(), params)).empty()));
  const bypass why = cache_key(mutating(), ops(), {.parts = {{"pass", std::nullopt}}}).bypassed.value();
  CHECK((why.cause == bypass_cause::unstable_part && why.op.empty() && why.path.empty() && !why.reason.empty()));

  using options = joined_options<compile_options, host_options>;
  config<options> settings;
  settings.set("cpp.threads", 2);
  {
    const auto patch = settings.patch({parse_assignment<options>("workers=3")});
    CHECK(all_options(load_options<options>(save_options(settings.current()))) == settings.snapshot());
    CHECK(std::get<std::int64_t>(settings.get("workers")) == 3);
  }
  CHECK((settings.current().workers == 8 && !keyed_options(settings.current()).contains("workers")));
  CHECK(with_mode_or_options(compile_options{}, "reduce-overhead", {}).triton.cudagraphs);
  CHECK_THROWS_AS(settings.set("missing", 1), unknown_option);
  CHECK_THROWS_AS(settings.set("workers", "many"), bad_option_value);
  CHECK_THROWS_AS(mode_options("missing"), unknown_mode);

  STATIC_REQUIRE((option_struct<options> && std::is_base_of_v<config_error, unknown_option>));
  compile_options chosen{.unroll_reductions_threshold = 4, .cpp = cpp_options{}, .triton = triton_options{}};
  set_option(chosen, "max_autotune", true);
  set_options(chosen, option_map{{"coordinate_descent_tuning", true}});
  CHECK((chosen.max_autotune && chosen.coordinate_descent_tuning && !has_option(chosen, mode_names[0])));
  CHECK(get_option(chosen, "max_autotune") == option_value(true));
  settings.reset();
  CHECK((settings.contains("workers") && settings.current().cpp.threads == -1));
}

TEST_CASE("0.1: stores and the cached compile") {
  const auto folder = std::filesystem::temp_directory_path() / ("hoplite-" + std::to_string(std::random_device{}()));
  disk_store disk(disk_store_params{
      .directory = folder / "entries", .max_bytes = 1 << 20, .lock_timeout = std::chrono::seconds(9)});
  compile_cache cache{
      stacked_store(memory_store(1 << 20), disk),
      cache_params{
          .inner_policy = keep::all, .outer_policy = keep::last, .strict = true, .code_directory = folder / "code"}};
  tuner backend;
  const auto compile = [&](std::int64_t size, const compile_request& request = {}) {
    return cache.get_or_compile(mutating(rows()), ops(), {f32({size})}, backend, request);
  };
  const compile_result first = compile(8, {.label = "f"});
  CHECK((first.outcome == cache_outcome::miss && first.code == "small" && first.guards.size() == 1));
  CHECK((first.symbols.at(0) == rows() && first.attributes.empty() && first.warnings.empty() && !first.bypassed));
  CHECK((first.options == all_options(compile_options{}) && std::filesystem::exists(first.file)));
  CHECK((compile(9).outcome == cache_outcome::hit && compile(500).outcome == cache_outcome::guard_miss));
  CHECK(cache.counters().inner == layer_counters{.hit = 1, .miss = 2, .guard_miss = 1, .saved = 2});
  CHECK((cache.counters().backend.at("kernels") == 3 && cache.counters().time_saved >= first.time_saved));
  CHECK(!compile(8, {.mode = "max-autotune", .dynamic = true, .label = "f"}).explanation.empty());
  CHECK(compile(8, {.disable = true}).outcome == cache_outcome::bypass);
  CHECK_THROWS_AS(compile(8, {.key = {.parts = {{"pass", std::nullopt}}}}), strict_cache_error);
  CHECK_THROWS_AS(compile(8, {.options = {{"max_fusion_size", -1}}}), backend_failed);

  const digest key = first.key.value();
  const auto is_large = [](const cache_entry& each) { return each.code == "large"; };
  const cache_entry entry = disk.find(key, is_large).entry.value();
  CHECK(decode_record(key, encode_record(key, {entry})).entries.at(0) == entry);
  CHECK((disk.clear().ok && disk.save(digest_of("other"), entry, keep::first).ok && disk.usage().keys == 1));

  STATIC_REQUIRE(entry_store<disk_store>);
  const store_status saved = disk.save(key, entry, keep::all);
  const find_result again = disk.find(key, entry_filter(is_large));
  const store_usage usage = disk.usage();
  CHECK((saved.warnings.empty() && again.entry == entry && usage.bytes > 0 &&
         std::filesystem::exists(disk.path_of(key))));
  const decoded_record damaged = decode_record(key, "nonsense");
  CHECK((!damaged.damage.empty() && record_format_version >= 1 && entry.links.empty() &&
         entry.compile_time.count() >= 0));
  CHECK(entry.counters == counter_map{{"kernels", 1}});
  cache.reset_counters();
  const cache_counters counted = cache.counters();
  CHECK((counted.inner == layer_counters{} && counted.inner.failed_saves == 0));

  trainer lowering;
  program_result<graph> program = cache.get_or_compile(mutating(), ops(), lowering);
  CHECK((program.code == "glue" && program.parts.size() == 1 && program.unfinished));
  cache.compile_later_parts(program, ops(), lowering);
  CHECK((cache.get_or_compile(mutating(), ops(), lowering).parts.size() == 2 && cache.counters().outer.hit == 1));
  backend_set backends{backend, lowering};
  CHECK(backends.with("trainer", [](auto& chosen) { return chosen.name; }) == "trainer");
  CHECK_THROWS_AS(backends.with("missing", [](auto&) {}), invalid_backend);
  std::filesystem::remove_all(folder);
}
