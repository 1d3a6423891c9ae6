// Every plan of the stored graphs and of random programs passes the checker.
//
// HOPLITE_PROGRAMS and HOPLITE_FIRST_SEED choose the programs. With the first set, the large stored graphs run too.
#include <cstdlib>
#include <filesystem>

#include "passes/plan_memory/checked_plan.hpp"
#include "support/catch.hpp"
#include "support/passes.hpp"
#include "support/random_programs.hpp"
#include "support/text.hpp"
#include "support/verify.hpp"

namespace planned_programs {

using namespace hoplite;
using namespace plan_checker;

std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* given = std::getenv(name);
  return given == nullptr ? fallback : std::stoull(given);
}

/// Returns whether the plan moved a node.
bool check_form(const module& m, memory_params params, const std::vector<ordering_edge>& edges, bool is_tight) {
  params.inputs = m.inputs;
  const checked_plan as_written = plan_and_check(m.graph, m.ops, params);
  params.reorder = true;
  params.edges = edges;
  const checked_plan reordered = plan_and_check(m.graph, m.ops, params);
  CHECK(reordered.bound <= as_written.bound);
  CHECK(reordered.bytes <= as_written.bytes);
  if (is_tight && symbols_of(m.graph, as_written).empty()) {
    CHECK(as_written.bytes == as_written.bound);
    CHECK(reordered.bytes == reordered.bound);
    if (as_written.frames.size() == 1) CHECK(as_written.bound == as_written.live_peak);
  }
  if (reordered.order == as_written.order) return false;
  const auto place = [&](node_id node) { return std::find(reordered.order.begin(), reordered.order.end(), node); };
  CHECK(std::all_of(edges.begin(), edges.end(),
                    [&](const ordering_edge& edge) { return place(edge.before) < place(edge.after); }));
  static const hoplite_test::verifier for_programs(hoplite_test::program_ops());
  const graph moved = in_order(m.graph, reordered);
  const verify_params trials{.inputs = m.inputs, .trials = 2};
  const verify_result same = m.declarations.empty() && m.ops.size() == hoplite_test::program_ops().size()
                                 ? for_programs(m.graph, moved, trials)
                                 : hoplite_test::verify(m.graph, moved, m.ops, trials);
  INFO(same.message);
  CHECK(same.verdict != verdict::differs);
  return true;
}

/// As given, pure, and re-inplaced.
int check_forms(module m, const memory_params& params, bool is_tight) {
  int moved = 0;
  for (const std::string_view form : {"as given", "pure", "re-inplaced"}) {
    if (form == "pure") hoplite_test::functionalize(m);
    const std::vector<ordering_edge> edges =
        form == "re-inplaced" ? hoplite_test::reinplace(m).order : std::vector<ordering_edge>();
    INFO(form);
    try {
      moved += check_form(m, params, edges, is_tight) ? 1 : 0;
    } catch (const error& problem) {
      FAIL_CHECK(problem.what() << '\n' << hoplite_test::print(m));
    }
  }
  return moved;
}

TEST_CASE("The stored graphs' plans are right, and those of the static models are at their bound") {
  const bool runs_all = setting("HOPLITE_PROGRAMS", 0) > 0;
  std::vector<std::string> folders{"graphs", "collectives"};
  if (runs_all) folders.insert(folders.end(), {"copies", "faults", "inplace", "traps"});
  int moved = 0;
  for (const std::string& folder : folders) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      const std::string name = file.path().filename().string();
      if (!name.ends_with(".fx") || (!runs_all && (file.file_size() > 8'000 || name.ends_with(".fun.fx")))) continue;
      INFO(folder << '/' << name);
      const module m = hoplite_test::read_file(file.path());
      moved += check_forms(m, {.with_outputs = true}, folder == "graphs");
      if (runs_all) moved += check_forms(m, {}, folder == "graphs");
    }
  }
  CHECK(moved > 5);
}

TEST_CASE("A symbolic plan is tight in the corners of its ranges") {
  const module m = hoplite_test::read_file(std::filesystem::path(HOPLITE_TEST_DATA) / "graphs/hf_bert_sym.fun.fx");
  const memory_plan plan = plan_memory(m.graph, m.ops, {.inputs = m.inputs});
  const symbol_ranges symbols = symbols_of(m.graph, plan);
  REQUIRE(symbols.size() == 3);
  for (unsigned corner = 0; corner < 8; ++corner) {
    shape_env sizes;
    unsigned place = 0;
    for (const auto& [name, range] : symbols)
      sizes.set_hint(sym::symbol(name, range), (corner >> place++) % 2 == 0 ? range.low : range.high);
    const arena_size arena = lay_out(plan, sizes).arenas.at(0);
    CHECK(arena.bytes - arena.bound <= arena.bound / 100);
  }
}

TEST_CASE("The plans of random programs are right") {
  const std::uint64_t first = setting("HOPLITE_FIRST_SEED", 1);
  module m{hoplite_test::program_ops()};
  int moved = 0;
  for (std::uint64_t seed = first; seed < first + setting("HOPLITE_PROGRAMS", 40); ++seed) {
    hoplite_test::program made = random_program(seed, static_cast<hoplite_test::program_style>(seed % 3));
    m.graph = std::move(made.graph);
    m.inputs = std::move(made.inputs);
    INFO("seed " << seed);
    // With no alignment, small tensors differ in size too.
    moved += check_forms(m,
                         {.alignment = 1,
                          .with_inputs = seed % 4 == 0,
                          .with_outputs = seed % 8 < 6,
                          .with_storage_offsets = seed % 5 == 0,
                          .budget = 1'000'000},
                         false);
  }
  CHECK(moved > 5);
}

}  // namespace planned_programs
