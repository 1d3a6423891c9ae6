// The printed analysis, and the check of a finished plan.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <hoplite/passes/reinplace.hpp>

#include "passes/reckless_plan.hpp"
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

TEST_CASE("the printed analysis is that of the golden files") {
  // To take a change in behaviour: run with HOPLITE_UPDATE_GOLDEN=1, and read the diff.
  const std::filesystem::path data(HOPLITE_TEST_DATA);
  std::size_t compared = 0;
  for (const auto& golden : std::filesystem::recursive_directory_iterator(data / "analysis")) {
    if (!golden.is_regular_file()) continue;
    INFO(golden.path());
    const std::filesystem::path graph =
        data / golden.path().lexically_relative(data / "analysis").replace_extension(".fx");
    hoplite::module m = hoplite_test::read_file(graph);
    if (!graph.string().ends_with(".fun.fx")) hoplite_test::functionalize(m);
    hoplite_test::name_nodes(m);
    const std::string printed = hoplite::print_reinplace_analysis(m.graph, m.ops, {.inputs = m.inputs});
    if (std::getenv("HOPLITE_UPDATE_GOLDEN") != nullptr) std::ofstream(golden.path()) << printed;
    CHECK(printed == hoplite_test::file_text(golden.path()));
    ++compared;
  }
  CHECK(compared > 0);
}

TEST_CASE("the brute-force check names the invariant that a reckless plan breaks") {
  const auto [invariant, lines] = GENERATE(table<std::string, std::string>({
      {"Ownership", "p = put(x); s = aten.sum.default(p); return (s,)"},
      {"Reads", "a = aten.cos.default(x); p = put(a); s = aten.add.Tensor(a, p); return (s,)"},
      {"Reads",
       "a = aten.cos.default(x); v = aten.select.int(a, 0, 1); p = aten.index_put.default(a, [i], v); return (p,)"},
      {"Writes", "p = put(x); c = aten.copy_.default(x, y); s = aten.sum.default(p); return (s,)"},
      {"Writes",
       "c = aten.cos.default(z); a = aten.expand.default(c, [4]); p = put(a); q = aten.copy_.default(x, p); return ()"},
      {"Layout", "a = aten.neg.default(i); p = aten.div.Tensor(a, 2); c = aten.sum.default(p); return (c,)"},
      {"Outputs", "p = put(x); c = aten.copy_.default(x, p); return (p,)"},
  }));
  INFO(lines);
  scenario s(program(lines));
  CHECK_THROWS_WITH(hoplite_test::check_reckless_plan(s.m), mentions(invariant + " "));
  s.reinplace({.reuse_buffers = true});
}

}  // namespace reinplace_tests
