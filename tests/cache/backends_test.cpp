// What a backend is given, and how one is chosen.
#include "cache/toy_backends.hpp"

namespace hoplite::testing::toy {

TEST_CASE("Requests give the same code, report their config, and match after mode expansion") {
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

TEST_CASE("A backend's failure names it, carries the cause, and stores nothing") {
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

TEST_CASE("Backends are chosen by name, and never serve each other") {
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

TEST_CASE("A custom backend gets the mode and options as given, once each") {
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

}  // namespace hoplite::testing::toy
