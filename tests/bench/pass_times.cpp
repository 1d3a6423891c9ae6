// Times one pass on one graph: pass_times read|functionalize|reinplace|key|update|pure FILE
//
// Prints the graph's nodes, the median CPU seconds of one run, and the process's peak memory in MB, which includes
// reading the graph. `pure` times nothing: it prints the functionalized graph.
#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

#include "support/ops.hpp"

using namespace hoplite;

namespace {

// The first run alone takes its memory fresh from the system. With five, the median is a later one at every size.
constexpr std::size_t fewest_runs = 5;
constexpr std::size_t most_runs = 201;
constexpr double patience_seconds = 1;
constexpr int edits_per_run = 1000;

double cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

template <class Work>
double timed(Work&& work) {
  const double start = cpu_seconds();
  work();
  return cpu_seconds() - start;
}

/// Unlike `getrusage`, this doesn't start from the parent's peak.
long peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  long kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

module load(const std::filesystem::path& file, double& seconds) {
  std::string text(std::filesystem::file_size(file), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(text.size())))
    fail("cannot read ", file.string());
  op_table ops = hoplite_test::ops();
  const double start = cpu_seconds();
  module m = read_graph(text, std::move(ops), file.string());
  seconds = cpu_seconds() - start;
  return m;
}

/// Swaps the top graph's last add or tanh for a new node, as the peer's benchmark does, and updates. The edit is timed
/// too; making the updater is not, on either side.
double seconds_per_edit(module& m) {
  graph& g = m.graph;
  node_id old;
  for (const node_id node : g.nodes(graph::entry())) {
    if (m.ops[g.op(node)].name == "aten::add.Tensor" || m.ops[g.op(node)].name == "aten::tanh") old = node;
  }
  if (!old) fail("the graph has no add or tanh to replace");
  meta_updater updater{g, m.ops};
  const auto edit = [&] {
    const node_id fresh = g.insert(graph::entry(), old, g.op(old), g.arguments(old), {});
    updater.replace_all_uses(old, fresh);
    g.erase(old);
    if (updater.update().recomputed == 0 || g.type(fresh) != g.type(old)) fail("the update missed the edit");
    old = fresh;
  };
  return timed([&] {
           for (int i = 0; i < edits_per_run; ++i) edit();
         }) /
         edits_per_run;
}

double seconds_of(std::string_view pass, module& m) {
  if (pass == "functionalize") return timed([&] { functionalize(m.graph, m.ops, {.inputs = m.inputs}); });
  if (pass == "reinplace") return timed([&] { reinplace(m.graph, m.ops, {.inputs = m.inputs}); });
  if (pass == "update") return seconds_per_edit(m);
  if (pass != "key") fail("there is no pass '", pass, "'");
  return timed([&] {
    if (cache_key(m.graph, m.ops).bypassed) fail("the graph has no key");
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) fail("usage: pass_times read|functionalize|reinplace|key|update|pure FILE");
  const std::string_view pass = argv[1];
  std::vector<double> runs;
  std::size_t nodes = 0;
  while (runs.size() < fewest_runs || (runs.size() < most_runs && cpu_seconds() < patience_seconds)) {
    double reading = 0;
    module m = load(argv[2], reading);
    if (pass == "pure") {
      functionalize(m.graph, m.ops, {.inputs = m.inputs});
      std::cout << print_graph(m);
      return 0;
    }
    nodes = m.graph.node_limit();
    runs.push_back(pass == "read" ? reading : seconds_of(pass, m));
  }
  std::sort(runs.begin(), runs.end());
  std::cout << nodes << '\t' << runs[runs.size() / 2] << '\t' << peak_megabytes() << '\n';
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
