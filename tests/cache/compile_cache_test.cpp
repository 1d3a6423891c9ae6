// Outcomes of the cached compile, and what it counts and explains.
#include "cache/toy_backends.hpp"

namespace hoplite::testing::toy {

TEST_CASE("A bypass compiles every time, and touches neither layer's entries") {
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

TEST_CASE("No shape environment, or a part with no identifier, is a bypass") {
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

TEST_CASE("A hit recreates the code's file if it is gone or changed") {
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

TEST_CASE("The version, the target and keyed options are in the key") {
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

TEST_CASE("A hit replays the counters and reports the time saved") {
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

TEST_CASE("A failed write is counted, and the compile succeeds") {
  compile_cache cache{refusing_store()};
  indexer backend;
  const compile_result result = cache.get_or_compile(static_graph(), table(), backend);
  CHECK(result.code == "32;");
  CHECK(result.warnings.size() == 1);
  CHECK(cache.counters().inner == layer_counters{.miss = 1, .failed_saves = 1});
}

TEST_CASE("A miss is explained against the label's last compile") {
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

}  // namespace hoplite::testing::toy
