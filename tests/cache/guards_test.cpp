// Guards: what records one, and how they choose among entries.
#include "cache/toy_backends.hpp"

namespace hoplite::testing::toy {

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

TEST_CASE("Data-dependent sizes and overflows get the safe answer and no guard") {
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

TEST_CASE("Floats in guards compare by bits, also once stored") {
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

TEST_CASE("Another program's guards don't narrow a range that the caller keeps whole") {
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

TEST_CASE("Symbolic sizes share a key, and static ones don't") {
  compile_cache cache{memory_store()};
  indexer backend;
  const graph g = doubling({contiguous(dtype::f32, {size("a"), size("b")})});
  for (const auto& [sizes, expected] : {std::pair{dims{5, 6}, outcome::miss}, {dims{6, 7}, outcome::hit}}) {
    const std::vector<value_type> inputs{contiguous(dtype::f32, sizes)};
    CHECK(cache.get_or_compile(g, table(), inputs, backend).outcome == expected);
    CHECK(cache.get_or_compile(doubling(inputs), table(), inputs, backend).outcome == outcome::miss);
  }
}

TEST_CASE("A hit hands its guards to the caller in the caller's names, and a failed one leaves no trace") {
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

TEST_CASE("The three entry policies") {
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

TEST_CASE("An input's offset is in the key or in a guard") {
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

}  // namespace hoplite::testing::toy
