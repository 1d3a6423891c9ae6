// Compares the bytes that `reinplace` copies with the fewest that an exhaustive search finds, on small random graphs.
//
//     copy_gap [GRAPHS [FIRST_SEED [SHOWN]]]
//
// It prints the first SHOWN graphs in which the pass copies more: before it, after it, and its analysis.
#include <array>
#include <iomanip>
#include <iostream>
#include <string>

#include <hoplite/passes/reinplace.hpp>
#include <hoplite/text/printer.hpp>

#include "support/exhaustive/as_graph.hpp"
#include "support/exhaustive/fewest_rows.hpp"

using namespace hoplite;
using namespace hoplite_test::exhaustive;

namespace {

/// One way of running the pass, and its totals.
struct contender {
  std::string name;
  bool lower_peak = true;
  bool searches = true;
  std::int64_t bytes = 0;
  std::uint64_t worse = 0;  ///< graphs in which it copies more than it must

  graph rewritten(const small_graph& given) const {
    detail::reinplacing::search_limits limits;
    if (!searches) limits.replanned_nodes = 0;
    graph after = given.graph;
    detail::reinplacing::reinplace_within(limits, after, shipped_ops(),
                                          {.inputs = given.inputs, .lower_peak = lower_peak});
    return after;
  }
};

void show(const small_graph& before, const graph& after) {
  module whole;
  whole.ops = shipped_ops();
  whole.inputs = before.inputs;
  for (const graph* each : {&before.graph, &after}) {
    whole.graph = *each;
    std::cout << print_graph(whole);
  }
  std::cout << print_reinplace_analysis(before.graph, shipped_ops(), {.inputs = before.inputs});
}

void compare(std::uint64_t graphs, std::uint64_t first_seed, std::uint64_t shown) {
  std::array<contender, 3> contenders{
      {{"reinplace"}, {"with lower_peak off", false}, {"the greedy plan alone", true, false}}};
  std::int64_t pure = 0;
  std::int64_t fewest = 0;
  std::int64_t with_more_choices = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + graphs; ++seed) {
    const small_program steps = program_writer(seed).run();
    const small_graph before = as_graph(steps);
    const std::int64_t least = bytes_per_row * exhaustive_search(steps).fewest_rows();
    pure += bytes_copied(before.graph);
    fewest += least;
    with_more_choices += least == 0 ? 0 : bytes_per_row * exhaustive_search(steps, true).fewest_rows();
    for (contender& each : contenders) {
      const graph after = each.rewritten(before);
      const std::int64_t own = bytes_copied(after);
      each.bytes += own;
      if (own == least) continue;
      if ((++each.worse <= shown && &each == contenders.data()) || own < least) {
        std::cout << "# seed " << seed << ", " << each.name << ": " << own << " bytes, and at best " << least << '\n';
        show(before, after);
      }
      if (own < least) fail("the pass beats the search, so one of them is wrong");
    }
  }
  std::cout << graphs << " pure graphs copy " << pure << " bytes, and at best " << fewest << ", or "
            << with_more_choices << " with choices that the pass lacks\n";
  for (const contender& each : contenders) {
    const double gap =
        static_cast<double>(each.bytes - fewest) / static_cast<double>(std::max<std::int64_t>(fewest, 1));
    std::cout << each.name << ": " << each.bytes << " bytes, a gap of " << std::fixed << std::setprecision(2)
              << 100 * gap << "%, from " << each.worse << " graphs\n";
  }
}

}  // namespace

int main(int count, char** words) {
  try {
    const auto number = [&](int at, std::uint64_t fallback) -> std::uint64_t {
      return at < count ? std::stoull(words[at]) : fallback;
    };
    compare(number(1, 20000), number(2, 0), number(3, 0));
  } catch (const std::exception& problem) {
    std::cerr << "copy_gap: " << problem.what() << '\n';
    return 1;
  }
}
