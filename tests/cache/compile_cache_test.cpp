#include <atomic>
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/config/config.hpp>
#include <hoplite/ir/graph.hpp>

#include "cache/scratch.hpp"
#include "cache/store_contract.hpp"

struct test_options {
  bool raise_error_for_testing = false;
  int workers = 1;
  static constexpr std::array unkeyed{"workers"};
};
BOOST_HANA_ADAPT_STRUCT(test_options, raise_error_for_testing, workers);

using namespace hoplite;
using namespace hoplite::testing;
using outcome = cache_outcome;

namespace {

const op_table& table() {
  static const op_table ops(std::array<op_def, 4>{{
      {.schema = "t::add(Tensor a, Tensor b) -> Tensor"},
      {.schema = "t::grad(Tensor a, Tensor b) -> Tensor"},
      {.schema = "t::host(Tensor a, Tensor b) -> Tensor", .cacheable = false},
      {.schema = "t::attribute(str name, str? digest) -> Any", .role = role::attribute},
  }});
  return ops;
}

sym size(std::string_view name) { return sym::symbol(name, {2}); }

/// Returns op(x, x) for each input x.
graph doubling(const std::vector<value_type>& inputs, std::string_view op = "t::add") {
  graph g;
  std::vector<argument> results;
  for (const value_type& type : inputs) {
    const node_id x = g.add_input(graph::entry(), type);
    results.emplace_back(g.insert(graph::entry(), {}, table().at(op), std::array<argument, 2>{x, x}, type));
  }
  g.set_outputs(graph::entry(), argument::tuple(results));
  return g;
}

std::vector<value_type> pair_of(const dims& x, const dims& y, dtype element = dtype::f16) {
  return {contiguous(element, x), contiguous(element, y)};
}

graph dynamic_pair(dtype element = dtype::f16, std::string_view op = "t::add") {
  return doubling(pair_of({size("a"), size("b")}, {size("c"), size("d")}, element), op);
}

const dims small_x{5, 6};
const dims small_y{7, 8};
const dims huge{47000, 47001};

/// Its code is the index width of each input.
struct indexer {
  static constexpr std::string_view name = "indexer";
  using options = joined_options<compile_options, test_options>;

  config<options> settings;
  std::atomic<int> compiles = 0;
  std::string release = "1";
  std::string machine = "sm_90";
  std::chrono::milliseconds takes{0};

  std::string version() const { return release; }
  std::string target() const { return machine; }
  options base_options() const { return settings.current(); }

  std::string compile(const graph& g, compile_context& context, const options& chosen) {
    if (chosen.raise_error_for_testing) throw std::length_error("asked to fail");
    ++compiles;
    std::this_thread::sleep_for(takes);
    context.counters["kernels"] += 2;
    std::string code = chosen.max_autotune ? "tuned " : "";
    for (const node_id input : g.inputs(graph::entry())) {
      code += context.shapes.fits_in_32_bits(g.type(input).tensor()) ? "32;" : "64;";
    }
    return code;
  }
};

/// Lowers to a forward graph that takes the inputs in the opposite order and, in training, a backward one.
struct lowerer : indexer {
  bool training = false;
  bool guards_itself = false;
  std::atomic<int> lowerings = 0;

  lowered_program<graph> lower(const graph& g, compile_context& context, const options& /*chosen*/) {
    ++lowerings;
    std::vector<value_type> inputs;
    for (const node_id input : g.inputs(graph::entry())) inputs.insert(inputs.begin(), g.type(input));
    if (guards_itself) context.shapes.fits_in_32_bits(inputs[0].tensor());
    const std::string_view op = table()[g.op(*g.nodes(graph::entry()).begin())].name;
    lowered_program<graph> lowered{.now = {{doubling(inputs, op)}}, .code = "swap"};
    inputs.emplace_back(contiguous(dtype::f32, {sym::symbol("u0", {0, 100})}));
    if (training) lowered.later.push_back({doubling(inputs, "t::grad")});
    return lowered;
  }
};

struct eager {
  static constexpr std::string_view name = "eager";
  int compiles = 0;
  static std::string version() { return "1"; }
  std::string compile(const graph& /*g*/, compile_context& /*context*/) {
    return "eager " + std::to_string(++compiles);
  }
};

struct custom {
  static constexpr std::string_view name = "custom";
  using options = raw_options;
  std::vector<raw_options> calls;
  static std::string version() { return "1"; }
  std::string compile(const graph& /*g*/, compile_context& /*context*/, const options& given) {
    calls.push_back(given);
    return "custom";
  }
};

/// Holds nothing, as a store on a full disk does.
struct refusing_store : memory_store {
  refusing_store() : memory_store(0) {}
};

const graph& static_graph() {
  static const graph g = doubling({contiguous(dtype::f32, {8})});
  return g;
}

}  // namespace

TEST_CASE("A shape environment records a guard only for what the ranges don't prove") {
  const sym n = sym::symbol("n", {2, 1000});
  shape_env shapes;
  CHECK_THROWS_WITH(shapes.set_hint(n, 1), "n is 1, outside its range of 2 to 1000");
  shapes.set_hint(n, 10);
  CHECK(shapes.fits_in_32_bits(n * n));
  CHECK(shapes.hint(n + 1) == 11);
  CHECK(shapes.holds({sym_lt(n, 11)}));
  CHECK(shapes.guards().empty());
  CHECK(shapes.ask(sym_lt(n, 5)) == truth::no);
  CHECK(shapes.ask(sym_lt(n, 5)) == truth::no);
  CHECK(shapes.specialize(mod(n, 4)) == 2);
  REQUIRE(shapes.guards().size() == 2);
  CHECK(to_string(shapes.guards()[0]) == "n >= 5");
  CHECK_THROWS_WITH(shapes.set_hint(n, 11), mentions("breaks the recorded guard"));
  CHECK(shapes.hint(n) == 10);
}

TEST_CASE("G6 data-dependent sizes and overflows get the safe answer and no guard") {
  shape_env shapes;
  shapes.set_hint(size("n"), std::int64_t{1} << 40);
  const sym unbacked = sym::symbol("u0", {0});
  CHECK(shapes.ask(sym_lt(unbacked, size("n"))) == truth::maybe);
  CHECK_FALSE(shapes.fits_in_32_bits(unbacked));
  CHECK_THROWS_WITH(shapes.specialize(unbacked), mentions("no hint"));
  // 2^80 would wrap around to 0.
  CHECK_FALSE(shapes.fits_in_32_bits(size("n") * size("n")));
  CHECK_FALSE(shapes.holds({sym_le(size("n") * size("n"), 100)}));
  for (const guard& each : shapes.guards()) CHECK(shapes.holds(each));
}

TEST_CASE("32-bit indexing counts elements, strides and the offset") {
  shape_env shapes;
  CHECK(shapes.fits_in_32_bits(contiguous(dtype::u8, {INT32_MAX})));
  CHECK_FALSE(shapes.fits_in_32_bits(tensor_type{dtype::u8, {}, {std::int64_t{INT32_MAX} + 1}, {0}, 0}));
  CHECK_FALSE(shapes.fits_in_32_bits(tensor_type{dtype::u8, {}, {3}, {1 << 30}, 0}));
  CHECK_FALSE(shapes.fits_in_32_bits(tensor_type{dtype::u8, {}, {3}, {1}, INT32_MAX - 1}));
  CHECK_FALSE(shapes.fits_in_32_bits(tensor_type{dtype::u8, {}, {INT64_MAX, 4}, {4, 1}, 0}));
}

TEST_CASE("Binding inputs solves for hints, and refuses inputs that the graph doesn't take") {
  const sym a = size("a");
  const sym b = size("b");
  const std::vector<value_type> declared{contiguous(dtype::f32, {a * b}), contiguous(dtype::f32, {1, 2 * a + 1})};
  shape_env shapes;
  CHECK_THROWS_WITH(shapes.bind(declared, pair_of({13}, {1, 7}, dtype::f32)),
                    "input 0 has the size 13, but the graph says a*b, which is 12");
  CHECK_THROWS_WITH(shapes.bind(declared, pair_of({12}, {1, 7})), mentions("input 0 is f16[12]"));
  CHECK_THROWS_WITH(shapes.bind(declared, {}), "the graph takes 2 inputs, not 0");
  CHECK_FALSE(shapes.hint(a));
  shapes.bind(declared,
              std::vector<value_type>{contiguous(dtype::f32, {12}), tensor_type{dtype::f32, {}, {1, 7}, {99, 1}, 0}});
  CHECK(shapes.hint(b) == 4);
}

TEST_CASE("Q10 floats in guards compare by bits, also once stored") {
  const sym scale = real_symbol("scale");
  const auto with_scale = [&](double value) {
    shape_env shapes;
    shapes.set_real_hint(scale, value);
    return shapes;
  };
  for (const double value : {0.0, std::nan("1"), 0.1}) {
    shape_env shapes = with_scale(value);
    shapes.specialize_real(scale);
    const detail::caching::guard_codec codec(std::array{scale});
    const guard stored = codec.decode(codec.encode(shapes.guards()).value()).value().at(0);
    CHECK(with_scale(value).holds(stored));
    CHECK_FALSE(with_scale(-value).holds(stored));
    CHECK_FALSE(with_scale(std::nan("2")).holds(stored));
  }
}

TEST_CASE("Q10 another program's guards don't narrow a range that the caller keeps whole") {
  compile_cache cache{memory_store()};
  indexer backend;
  const graph g = dynamic_pair();
  CHECK(cache.get_or_compile(g, table(), pair_of(small_x, small_y), backend).code == "32;32;");
  shape_env shapes = bind_inputs(g, table(), pair_of(small_x, small_y));
  shapes.keep_whole_range(size("a"));
  const compile_result result = cache.get_or_compile(g, table(), shapes, backend);
  CHECK(result.outcome == outcome::guard_miss);
  CHECK(result.code == "64;32;");
  CHECK_THAT(to_string(shapes.guards().front()), !mentions("a"));
}

TEST_CASE("G3 symbolic sizes share a key, and static ones don't") {
  compile_cache cache{memory_store()};
  indexer backend;
  const graph g = doubling({contiguous(dtype::f32, {size("a"), size("b")})});
  for (const auto& [sizes, expected] : {std::pair{dims{5, 6}, outcome::miss}, {dims{6, 7}, outcome::hit}}) {
    const std::vector<value_type> inputs{contiguous(dtype::f32, sizes)};
    CHECK(cache.get_or_compile(g, table(), inputs, backend).outcome == expected);
    CHECK(cache.get_or_compile(doubling(inputs), table(), inputs, backend).outcome == outcome::miss);
  }
}

TEST_CASE("G5 G6 a hit hands its guards to the caller in the caller's names, and a failed one leaves no trace") {
  compile_cache cache{memory_store()};
  indexer backend;
  const graph first = dynamic_pair();
  shape_env earlier = bind_inputs(first, table(), pair_of(small_x, huge));
  // The caller has this guard already, and has one on a symbol that is none of the graph's.
  earlier.fits_in_32_bits(first.type(first.inputs(graph::entry())[0]).tensor());
  earlier.set_hint(size("other"), 3);
  earlier.specialize(size("other"));
  CHECK(cache.get_or_compile(first, table(), earlier, backend).guards.size() == 2);

  const graph renamed = doubling(pair_of({size("z"), size("a")}, {size("y"), size("b")}));
  const auto guards_after = [&](auto& through, const dims& x, const dims& y, outcome expected) {
    shape_env shapes = bind_inputs(renamed, table(), pair_of(x, y));
    CHECK(through.get_or_compile(renamed, table(), shapes, backend).outcome == expected);
    return std::vector(shapes.guards().begin(), shapes.guards().end());
  };
  for (const auto& [x, y, expected] : {std::tuple{small_y, huge, outcome::hit},
                                       {small_x, small_y, outcome::guard_miss},
                                       {huge, huge, outcome::guard_miss}}) {
    compile_cache cold{memory_store()};
    CHECK(guards_after(cache, x, y, expected) == guards_after(cold, x, y, outcome::miss));
  }
  CHECK(cache.counters().inner == layer_counters{.hit = 1, .miss = 3, .guard_miss = 2, .saved = 3});
}

TEST_CASE("G7 the three entry policies") {
  const auto outcomes = [](keep policy) {
    compile_cache cache(memory_store(), {.inner_policy = policy});
    indexer backend;
    std::vector<outcome> seen;
    for (const dims& y : {small_y, huge, small_y, huge}) {
      const compile_result result = cache.get_or_compile(dynamic_pair(), table(), pair_of(small_x, y), backend);
      CHECK(result.code == (y == huge ? "32;64;" : "32;32;"));
      seen.push_back(result.outcome);
    }
    return seen;
  };
  using enum cache_outcome;
  CHECK(outcomes(keep::all) == std::vector{miss, guard_miss, hit, hit});
  CHECK(outcomes(keep::first) == std::vector{miss, guard_miss, hit, guard_miss});
  CHECK(outcomes(keep::last) == std::vector{miss, guard_miss, guard_miss, guard_miss});
}

TEST_CASE("G8 G9 G11 index widths through two layers, on disk") {
  const dtype element = GENERATE(dtype::f16, dtype::bf16);
  const keep policy = GENERATE(keep::last, keep::all);
  const scratch_directory scratch;
  lowerer backend;
  backend.guards_itself = policy == keep::all;
  const auto step = [&](const dims& x, const dims& y) {
    compile_cache cache(disk_store({scratch.path()}), {.outer_policy = policy});
    const auto program = cache.get_or_compile(dynamic_pair(element), table(), pair_of(x, y, element), backend);
    CHECK(program.code == "swap");
    CHECK(program.parts.at(0).code == (y == huge ? "64;32;" : "32;32;"));
    CHECK(program.parts.at(0).symbols == std::vector{size("c"), size("d"), size("a"), size("b")});
    CHECK(program.guards.size() == 2);
    return cache.counters().outer;
  };
  CHECK(step(small_x, small_y) == layer_counters{.miss = 1, .saved = 1});
  CHECK(step(small_x, small_y) == layer_counters{.hit = 1});
  CHECK(step(small_x, huge) == layer_counters{.miss = 1, .guard_miss = 1, .saved = 1});
  CHECK(step({6, 7}, huge) == layer_counters{.hit = 1});
  CHECK(step(small_x, small_y) == layer_counters{.hit = 1});
}

TEST_CASE("G10 a repeat adds a hit and nothing else, with and without gradients") {
  compile_cache cache(memory_store(), {.outer_policy = GENERATE(keep::last, keep::all)});
  lowerer backend;
  backend.training = GENERATE(false, true);
  std::uint64_t k = 0;
  for (const auto& inputs : {pair_of(small_x, small_y), pair_of(small_x, huge), pair_of(huge, small_x)}) {
    std::vector<std::string> codes;
    for (int repeat = 0; repeat < 2; ++repeat) {
      auto program = cache.get_or_compile(dynamic_pair(), table(), inputs, backend);
      cache.compile_later_parts(program, table(), backend);
      CHECK(program.parts.size() == (backend.training ? 2 : 1));
      codes.push_back(program.parts.back().code);
    }
    ++k;
    CHECK(codes[0] == codes[1]);
    CHECK(cache.counters().outer == layer_counters{.hit = k, .miss = k, .guard_miss = k - 1, .saved = k});
  }
}

TEST_CASE("G12 a training graph is saved once its backward is compiled, under the options it began with") {
  compile_cache cache{memory_store()};
  lowerer backend;
  backend.training = true;
  auto program = [&] {
    const auto patch = backend.settings.patch("max_autotune", true);
    return cache.get_or_compile(static_graph(), table(), backend);
  }();
  CHECK(cache.counters().outer == layer_counters{.miss = 1});
  CHECK(cache.counters().inner == layer_counters{.miss = 1, .saved = 1});
  cache.compile_later_parts(program, table(), backend);
  CHECK(program.parts.at(1).code == "tuned 32;32;");
  CHECK(cache.counters().outer == layer_counters{.miss = 1, .saved = 1});

  cache.reset_counters();
  CHECK(cache.get_or_compile(static_graph(), table(), backend, {.options = {{"max_autotune", true}}}).parts.size() ==
        2);
  CHECK(cache.counters().outer == layer_counters{.hit = 1});
  CHECK(cache.counters().inner == layer_counters{.hit = 2});
}

TEST_CASE("G11 G13 an inner entry that is gone is a plain outer miss, and in strict mode an error") {
  const scratch_directory scratch;
  const disk_store store({scratch.path()});
  compile_cache cache(store);
  compile_cache strict(store, {.strict = true});
  lowerer backend;
  const auto program = strict.get_or_compile(static_graph(), table(), backend);
  std::filesystem::remove(store.path_of(program.parts.at(0).key.value()));
  CHECK_THROWS_AS(strict.get_or_compile(static_graph(), table(), backend), strict_cache_error);
  CHECK_THROWS_WITH(strict.get_or_compile(doubling({contiguous(dtype::f32, {8})}, "t::host"), table(), backend),
                    mentions("t::host is not cacheable"));
  CHECK(strict.counters().outer == layer_counters{.miss = 2, .bypass = 1, .saved = 1});
  CHECK(cache.get_or_compile(static_graph(), table(), backend).outcome == outcome::miss);
  CHECK(cache.get_or_compile(static_graph(), table(), backend).outcome == outcome::hit);
}

TEST_CASE("H2 H9 a bypass compiles every time, and touches neither layer's entries") {
  compile_cache cache{memory_store()};
  lowerer backend;
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto program =
        cache.get_or_compile(dynamic_pair(dtype::f16, "t::host"), table(), pair_of(small_x, huge), backend);
    CHECK(program.bypassed.value().op == "t::host");
    CHECK(program.parts.at(0).code == "64;32;");
    CHECK(program.symbols.size() == 4);
    CHECK(program.guards.size() == 2);
  }
  CHECK(cache.counters().outer == layer_counters{.bypass = 2});
  CHECK(cache.counters().inner == layer_counters{.bypass = 2});
  CHECK(cache.store().usage().keys == 0);
}

TEST_CASE("H7 no shape environment, or a part with no identifier, is a bypass") {
  compile_cache cache{memory_store()};
  indexer backend;
  const compile_result blind = cache.get_or_compile(dynamic_pair(), table(), backend);
  CHECK(blind.bypassed.value().cause == bypass_cause::no_shape_environment);
  CHECK(blind.code == "64;64;");
  const auto with_pass = [&](std::optional<std::string> identifier) {
    return cache.get_or_compile(static_graph(), table(), backend, {.key = {.parts = {{"my pass", identifier}}}});
  };
  CHECK(with_pass(std::nullopt).bypassed.value().reason == "my pass has no stable identifier");
  CHECK(with_pass("v1").outcome == outcome::miss);
  CHECK(with_pass("v1").outcome == outcome::hit);
  CHECK(with_pass("v2").outcome == outcome::miss);
}

TEST_CASE("H4 a hit recreates the code's file if it is gone or changed") {
  const scratch_directory scratch;
  compile_cache cache(disk_store({scratch / "cache"}), {.code_directory = scratch / "code"});
  indexer backend;
  const std::string file = cache.get_or_compile(static_graph(), table(), backend).file;
  cache.get_or_compile(static_graph(), table(), backend);
  CHECK(cache.counters().inner == layer_counters{.hit = 1, .miss = 1, .saved = 1});
  std::filesystem::remove_all(scratch / "code");
  CHECK(cache.get_or_compile(static_graph(), table(), backend).file == file);
  overwrite(file, "64;");
  cache.get_or_compile(static_graph(), table(), backend);
  CHECK(contents_of(file) == "32;");
  CHECK(cache.counters().inner.write_file == 2);
}

TEST_CASE("G1 C13 the version, the target and keyed options are in the key") {
  compile_cache cache{memory_store()};
  indexer backend;
  const auto ask = [&](const compile_request& request) {
    return cache.get_or_compile(static_graph(), table(), backend, request).outcome;
  };
  CHECK(ask({}) == outcome::miss);
  CHECK(ask({.options = {{"workers", 9}}}) == outcome::hit);
  CHECK(ask({.options = {{"cpp.threads", 9}}}) == outcome::miss);
  CHECK(ask({.key = {.inputs = {.donated = {0}}}}) == outcome::miss);
  backend.release = "2";
  CHECK(ask({}) == outcome::miss);
  backend.machine = "sm_80";
  CHECK(ask({}) == outcome::miss);
  CHECK_THROWS_WITH(ask({.key = {.parts = {{"the backend", "other"}}}}), mentions("the cache's own"));
}

TEST_CASE("G14 a hit replays the counters and reports the time saved") {
  const memory_store store;
  indexer backend;
  const digest key = compile_cache(store).get_or_compile(static_graph(), table(), backend).key.value();
  cache_entry entry = find_guarded(store, key).entry.value();
  entry.compile_time = std::chrono::seconds(90);
  store.save(key, entry, keep::all);
  compile_cache cache(store);
  for (int i = 0; i < 2; ++i)
    CHECK(cache.get_or_compile(static_graph(), table(), backend).time_saved == std::chrono::seconds(90));
  CHECK(cache.counters().time_saved == std::chrono::minutes(3));
  CHECK(cache.counters().backend == counter_map{{"kernels", 4}});

  store.save(key, {.guards = "s9 >>> (\n", .code = "wrong"}, keep::last);
  const compile_result result = cache.get_or_compile(static_graph(), table(), backend);
  CHECK(result.outcome == outcome::miss);
  CHECK_THAT(result.warnings.at(0), mentions("guards can't be read"));
}

TEST_CASE("G15 a failed write is counted, and the compile succeeds") {
  compile_cache cache{refusing_store()};
  indexer backend;
  const compile_result result = cache.get_or_compile(static_graph(), table(), backend);
  CHECK(result.code == "32;");
  CHECK(result.warnings.size() == 1);
  CHECK(cache.counters().inner == layer_counters{.miss = 1, .failed_saves = 1});
}

TEST_CASE("G16 an input's offset is in the key or in a guard") {
  struct addresser : eager {
    static std::string compile(const graph& g, compile_context& context) {
      return std::to_string(context.shapes.specialize(g.type(g.inputs(graph::entry())[0]).tensor().offset));
    }
  } backend;
  compile_cache cache{memory_store()};
  const auto at = [](const sym& offset) {
    return std::vector<value_type>{tensor_type{dtype::f32, {}, {7}, {1}, offset}};
  };
  for (const int offset : {2, 0, 2}) {
    CHECK(cache.get_or_compile(doubling(at(offset)), table(), at(offset), backend).code == std::to_string(offset));
    CHECK(cache.get_or_compile(doubling(at(sym::symbol("o"))), table(), at(offset), backend).code ==
          std::to_string(offset));
  }
  CHECK(cache.counters().inner == layer_counters{.hit = 2, .miss = 4, .guard_miss = 1, .saved = 4});
  CHECK_THROWS_WITH(cache.get_or_compile(doubling(at(2)), table(), at(0), backend), mentions("has the offset 0"));
}

TEST_CASE("An outer hit maps a part's attributes to the caller's, and a folded constant prevents the save") {
  struct folder : eager {
    std::string uses;
    static graph with(const std::vector<std::string>& names) {
      graph g;
      for (const std::string& each : names) {
        g.insert(graph::entry(), {}, table().at("t::attribute"),
                 std::array{argument::string(each), argument::string("ab")}, contiguous(dtype::f32, {2}));
      }
      return g;
    }
    lowered_program<graph> lower(const graph& /*g*/, compile_context& /*context*/) const {
      return {.now = {{with({uses})}}};
    }
  } backend;
  compile_cache cache{memory_store()};
  backend.uses = "folded";
  CHECK_THAT(cache.get_or_compile(folder::with({"w", "b"}), table(), backend).warnings.at(0), mentions("not saved"));
  backend.uses = "b";
  CHECK(cache.get_or_compile(folder::with({"w", "b"}), table(), backend).outcome == outcome::miss);
  const auto program = cache.get_or_compile(folder::with({"b", "bias"}), table(), backend);
  CHECK(program.outcome == outcome::hit);
  CHECK(program.parts.at(0).attributes == std::vector<std::string>{"bias"});
}

TEST_CASE("Q9 a miss is explained against the label's last compile") {
  const memory_store store;
  indexer backend;
  const auto why = [&](const sym& stride, const option_map& options) {
    const graph g = doubling({tensor_type{dtype::f32, {}, {2, 64}, {stride, 1}, 0}});
    return compile_cache(store).get_or_compile(g, table(), backend, {.options = options, .label = "step"}).explanation;
  };
  CHECK_THAT(why(64, {}).at(0), mentions("nothing was compiled under the label 'step'"));
  CHECK_THAT(why(128, {}).at(0), mentions("input 0: stride 64 became 128"));
  CHECK(why(128, {{"max_autotune", true}}) ==
        std::vector<std::string>{"option max_autotune changed from false to true"});
  CHECK(why(64, {}).empty());
}

TEST_CASE("Threads that ask for one key compile it once") {
  compile_cache cache{memory_store()};
  lowerer backend;
  backend.takes = std::chrono::milliseconds(50);
  const graph g = dynamic_pair();
  std::atomic<int> right = 0;
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      const auto program = cache.get_or_compile(g, table(), pair_of(small_x, i % 2 == 0 ? small_y : huge), backend);
      right += program.parts.at(0).code == (i % 2 == 0 ? "32;32;" : "64;32;") ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 8);
  CHECK(backend.lowerings == 2);
  CHECK(backend.compiles == 2);
  CHECK(cache.counters().outer.hit == 6);
}

TEST_CASE("C9 C11 C18 requests give the same code, report their config, and match after mode expansion") {
  compile_cache cache{memory_store()};
  indexer backend;
  const auto ask = [&](const compile_request& request) {
    compile_result result = cache.get_or_compile(static_graph(), table(), backend, request);
    CHECK(result.code.ends_with("32;"));
    return result;
  };
  CHECK(ask({.options = {{"triton.cudagraphs", true}}}).options.value().at("triton.cudagraphs") == option_value(true));
  CHECK(ask({}).options.value().at("triton.cudagraphs") == option_value(false));
  CHECK(ask({.mode = "default"}).outcome == outcome::hit);
  CHECK(ask({.mode = "reduce-overhead"}).outcome == outcome::hit);
  CHECK(ask({.mode = "reduce-overhead", .dynamic = true}).outcome == outcome::miss);
  CHECK(ask({.mode = "max-autotune"}).code == "tuned 32;");
  CHECK(ask({.options = {{"max-fusion-size", 128}, {"unroll_reductions_threshold", 32}, {"triton.cudagraphs", false}}})
            .options.value()
            .at("max_fusion_size") == option_value(128));
  CHECK(ask({.disable = true}).outcome == outcome::bypass);
  eager plain;
  CHECK_FALSE(cache.get_or_compile(static_graph(), table(), plain).options);
}

TEST_CASE("C12 C16 a backend's failure names it, carries the cause, and stores nothing") {
  compile_cache cache{memory_store()};
  indexer backend;
  try {
    cache.get_or_compile(static_graph(), table(), backend, {.options = {{"raise_error_for_testing", true}}});
    FAIL("the backend did not fail");
  } catch (const backend_failed& failure) {
    CHECK(std::string(failure.what()) == "backend 'indexer' failed: asked to fail");
    CHECK_THROWS_AS(std::rethrow_exception(failure.cause()), std::length_error);
  }
  CHECK(cache.store().usage().keys == 0);
  eager plain;
  CHECK_THROWS_AS(cache.get_or_compile(static_graph(), table(), plain, {.mode = "nope"}), backend_failed);
  CHECK_THROWS_AS(cache.get_or_compile(static_graph(), table(), backend, {.mode = "nope"}), unknown_mode);
}

TEST_CASE("C14 C17 backends are chosen by name, and never serve each other") {
  compile_cache cache{memory_store()};
  backend_set backends{eager(), custom()};
  const auto code_from = [&](std::string_view name) {
    return backends.with(name, [&](auto& backend) { return cache.get_or_compile(static_graph(), table(), backend); })
        .code;
  };
  for (int repeat = 0; repeat < 2; ++repeat) {
    CHECK(code_from("eager") == "eager 1");
    CHECK(code_from("custom") == "custom");
  }
  CHECK(cache.counters().inner == layer_counters{.hit = 2, .miss = 2, .saved = 2});
  CHECK_THROWS_AS(code_from("does_not_exist"), invalid_backend);
  CHECK_THROWS_WITH(code_from("does_not_exist"), mentions("eager, custom"));
}

TEST_CASE("C15 a custom backend gets the mode and options as given, once each") {
  compile_cache cache{memory_store()};
  custom backend;
  const std::vector<compile_request> requests{
      {.mode = "default"}, {}, {.mode = "fast-mode"}, {.options = {{"foo", "1"}}}, {.options = {{"foo", 1}}}};
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (const compile_request& request : requests) cache.get_or_compile(static_graph(), table(), backend, request);
  }
  REQUIRE(backend.calls.size() == 4);
  CHECK((!backend.calls[0].mode && !backend.calls[0].options));
  CHECK((backend.calls[1].mode == "fast-mode" && !backend.calls[1].options));
  CHECK(backend.calls[2].options == option_map{{"foo", "1"}});
}
