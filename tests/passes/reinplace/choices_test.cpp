// The choices that greed gets wrong, and how near the pass comes to an exhaustive search.
#include <hoplite/passes/reinplace.hpp>

#include "passes/reinplace/programs.hpp"
#include "support/exhaustive/as_graph.hpp"
#include "support/exhaustive/fewest_rows.hpp"

namespace reinplace_tests::choices {

using namespace hoplite_test::exhaustive;

std::int64_t bytes_after_pass(const small_graph& before, std::size_t replanned_nodes) {
  namespace pass = hoplite::detail::reinplacing;
  pass::search_limits limits = pass::default_limits;
  limits.replanned_nodes = replanned_nodes;
  hoplite::graph after = before.graph;
  pass::reinplace_within(limits, after, hoplite_test::ops(), {.inputs = before.inputs});
  static const hoplite_test::verifier verify(hoplite_test::ops());
  CHECK(verify(before.graph, after, {.inputs = before.inputs}).message.empty());
  return bytes_copied(after);
}

constexpr std::size_t ample = hoplite::detail::reinplacing::default_limits.replanned_nodes;

TEST_CASE("the exhaustive search finds what can be worked out by hand") {
  const step number;
  const step given{.rows = 4, .is_donated = true};
  const auto fewest = [](const small_program& steps) { return exhaustive_search(steps).fewest_rows(); };
  const step returned_put{kind::put, 1, 0, 4, 0, false, true};
  CHECK(fewest({number, given, returned_put}) == 0);
  CHECK(fewest({number, {.rows = 4}, returned_put}) == 4);
  CHECK(fewest({number, given, returned_put, returned_put}) == 4);
  // The sum runs first; the old row that is returned is saved.
  CHECK(fewest({number, given, returned_put, {kind::sum, 1, 0, 0, 0, false, true}}) == 0);
  CHECK(fewest({number, given, returned_put, {kind::view, 1, 0, 1, 2, false, true}}) == 1);
  // Two rows move up by one, over themselves: they are copied aside and stored, or else all four are copied.
  CHECK(fewest({number, given, {kind::view, 1, 0, 2, 1}, {kind::scatter, 1, 2, 4, 0, false, true}}) == 4);
  CHECK(fewest({number, given, {kind::view, 1, 0, 2, 2}, {kind::scatter, 1, 2, 4, 0, false, true}}) == 2);
}

TEST_CASE("a clone that greed would keep gives way to a smaller copy") {
  const small_graph g = as_graph({{},
                                  {.rows = 8},
                                  {kind::clone, 1, 0, 8},
                                  {kind::view, 2, 0, 1, 0},
                                  {kind::put, 3, 0, 1},
                                  {kind::sum, 4, 0, 0, 0, false, true}});
  CHECK(bytes_after_pass(g, 0) == 8 * bytes_per_row);
  CHECK(bytes_after_pass(g, ample) == bytes_per_row);
}

TEST_CASE("a returned row is copied, so that the update can be in the caller's tensor") {
  scenario s(program("p = put(x); row = aten.select.int(p, 0, 1); c = aten.copy_.default(x, p); return (row,)"));
  const std::vector<hoplite::kept_copy> kept = s.reinplace().kept_copies;
  REQUIRE(kept.size() == 1);
  CHECK((kept[0].bytes == 4 && kept[0].cause == copy_cause::escapes));
  CHECK(s.count("index_put_(x") == 1);
}

TEST_CASE("a returned row of an earlier version is copied before the next update") {
  scenario s(
      program("a = put(x); p = put(a); row = aten.select.int(a, 0, 1); c = aten.copy_.default(x, p); return (row,)"));
  CHECK(s.reinplace().kept_copies.size() == 1);
  CHECK(s.count("index_put_(") == 2);
}

TEST_CASE("an updated row that is stored and returned is updated in its place, and copied once") {
  scenario s(
      program("a = aten.slice.Tensor(x, 0, 2, 4); p = put(a); n = aten.slice_scatter.default(x, p, 0, 2, 4); "
              "c = aten.copy_.default(x, n); return (p,)"));
  const std::vector<hoplite::kept_copy> kept = s.reinplace().kept_copies;
  REQUIRE(kept.size() == 1);
  CHECK((kept[0].bytes == 8 && kept[0].cause == copy_cause::escapes));
  CHECK((s.count("index_put_(") == 1 && s.count("copy_(") == 0));
}

TEST_CASE("a view that shares its memory with another output is not copied") {
  scenario s(
      program("p = put(x); a = aten.select.int(p, 0, 1); b = aten.select.int(p, 0, 1); c = aten.copy_.default(x, p); "
              "return (a, b)"));
  s.reinplace();
  CHECK(s.count("clone") == 0);
}

TEST_CASE("on small random graphs the pass is no worse than greed, and never beats the exhaustive search") {
  std::int64_t greedy_total = 0;
  std::int64_t total = 0;
  for (std::uint64_t seed = 0; seed < setting("HOPLITE_PROGRAMS", 100); ++seed) {
    INFO("seed " << seed);
    const small_program steps = program_writer(seed).run();
    const small_graph g = as_graph(steps);
    const std::int64_t greedy = bytes_after_pass(g, 0);
    const std::int64_t own = bytes_after_pass(g, ample);
    CHECK(own <= greedy);
    CHECK(own >= bytes_per_row * exhaustive_search(steps).fewest_rows());
    greedy_total += greedy;
    total += own;
  }
  CHECK(total < greedy_total);
}

}  // namespace reinplace_tests::choices
