// The outer and inner layers of a backend that lowers.
#include "cache/toy_backends.hpp"

namespace hoplite::testing::toy {

TEST_CASE("Index widths through two layers, on disk") {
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

TEST_CASE("A repeat adds a hit and nothing else, with and without gradients") {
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

TEST_CASE("A training graph is saved once its backward is compiled, under the options it began with") {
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

TEST_CASE("An inner entry that is gone is a plain outer miss, and in strict mode an error") {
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

}  // namespace hoplite::testing::toy
