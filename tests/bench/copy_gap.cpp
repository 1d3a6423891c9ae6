// Compares the bytes that `reinplace` copies with the fewest that an exhaustive search finds, on small random graphs.
//
//     copy_gap [GRAPHS [FIRST_SEED [SHOWN]]]
//
// It prints the first SHOWN graphs in which the pass copies more, before and after it.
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

void show(const graph& g, const input_facts& inputs) {
  module whole;
  whole.ops = shipped_ops();
  whole.graph = g;
  whole.inputs = inputs;
  std::cout << print_graph(whole);
}

int compare(std::uint64_t graphs, std::uint64_t first_seed, std::uint64_t shown) {
  std::int64_t pure = 0;
  std::int64_t by_pass = 0;
  std::int64_t fewest = 0;
  std::uint64_t worse = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + graphs; ++seed) {
    const small_program steps = program_writer(seed).run();
    const auto [before, inputs] = as_graph(steps);
    graph after = before;
    reinplace(after, shipped_ops(), {.inputs = inputs});
    const std::int64_t own = bytes_copied(after);
    const std::int64_t least = bytes_per_row * exhaustive_search(steps).fewest_rows();
    if (own < least || (own > least && ++worse <= shown)) {
      std::cout << "# seed " << seed << ": " << own << " bytes, and at best " << least << '\n';
      show(before, inputs);
      show(after, inputs);
    }
    if (own < least) fail("the pass beats the search, so one of them is wrong");
    pure += bytes_copied(before);
    by_pass += own;
    fewest += least;
  }
  std::cout << graphs << " graphs copy " << pure << " bytes; after reinplace " << by_pass << "; at best " << fewest
            << '\n'
            << "the gap is " << std::fixed << std::setprecision(2)
            << 100.0 * static_cast<double>(by_pass - fewest) / static_cast<double>(std::max<std::int64_t>(fewest, 1))
            << "%, from " << worse << " graphs\n";
  return 0;
}

}  // namespace

int main(int count, char** words) {
  try {
    const auto number = [&](int at, std::uint64_t fallback) -> std::uint64_t {
      return at < count ? std::stoull(words[at]) : fallback;
    };
    return compare(number(1, 20000), number(2, 0), number(3, 0));
  } catch (const std::exception& problem) {
    std::cerr << "copy_gap: " << problem.what() << '\n';
    return 1;
  }
}
