// The memory planner's figures: arenas GRAPHS [PROBLEMS [PEERS]]
//
// GRAPHS is a folder of graphs, such as tests/data/graphs. PROBLEMS has minimalloc's files, named NAME.CAPACITY.csv.
// PEERS is a table with the columns graph, form and inductor_best, separated by tabs. Times are CPU times.
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/text/reader.hpp>

#include "passes/plan_memory/checked_plan.hpp"
#include "passes/plan_memory/problems.hpp"
#include "support/ops.hpp"

using namespace hoplite;
namespace fs = std::filesystem;

namespace {

template <class Work>
double seconds_for(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double ratio(std::int64_t a, std::int64_t b) { return a == b ? 1 : static_cast<double>(a) / static_cast<double>(b); }

std::set<fs::path> files_in(const fs::path& folder, std::string_view ending) {
  std::set<fs::path> found;
  for (const fs::directory_entry& each : fs::directory_iterator(folder)) {
    if (each.path().string().ends_with(ending)) found.insert(each.path());
  }
  return found;
}

using row = std::map<std::string, std::string>;

std::vector<row> read_table(const fs::path& path, char separator) {
  std::ifstream file(path);
  if (!file) fail("cannot read ", path.string());
  std::vector<std::string> titles;
  std::vector<row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    row* const next = titles.empty() ? nullptr : &rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, separator);) {
      if (next == nullptr) titles.push_back(cell);
      if (next != nullptr) next->emplace(titles.at(next->size()), cell);
    }
  }
  return rows;
}

void tight_capacities(const fs::path& folder) {
  std::cout << "\nproblem\tbuffers\tgreedy/capacity\tfits\tseconds\n";
  double total = 0;
  for (const fs::path& path : files_in(folder, ".csv")) {
    std::vector<pack_buffer> buffers;
    for (const row& each : read_table(path, ','))
      buffers.push_back({std::stoll(each.at("lower")), std::stoll(each.at("upper")), std::stoll(each.at("size"))});
    const std::int64_t capacity = std::stoll(path.stem().extension().string().substr(1));
    pack_result packed;
    const double seconds = seconds_for([&] { packed = pack(buffers, {.capacity = capacity}); });
    if (!pack_problems::is_packing(buffers, packed)) fail("the packing of ", path.string(), " is wrong");
    total += seconds;
    // Below the bound nothing is searched, so this is the best greedy packing.
    std::cout << path.stem().string() << '\t' << buffers.size() << '\t'
              << ratio(pack(buffers, {.capacity = 0}).height, capacity) << '\t'
              << (packed.height <= capacity ? "yes" : "NO") << '\t' << seconds << '\n';
  }
  std::cout << "in all: " << total << " s\n";
}

void many_buffers() {
  constexpr std::int64_t count = 100'000;
  std::mt19937_64 random;
  const auto up_to = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(random() >> 1U) % most; };
  const auto run = [&](const char* name, auto length) {
    std::vector<pack_buffer> buffers;
    for (std::int64_t i = 0; i < count; ++i) buffers.push_back({i, i + length(i), 64 * up_to(1024)});
    pack_result packed;
    const double seconds = seconds_for([&] { packed = pack(buffers); });
    if (!pack_problems::is_packing(buffers, packed)) fail("the packing of ", name, " is wrong");
    std::cout << name << '\t' << ratio(packed.height, packed.bound) << '\t' << seconds << '\n';
  };
  std::cout << "\nlifetimes of 100,000 buffers\theight/bound\tseconds\n";
  run("inference: 2 to 9 steps", [&](std::int64_t) { return 1 + up_to(8); });
  run("skips: 1 in 20 up to 2,000 steps", [&](std::int64_t) { return up_to(20) == 1 ? up_to(2000) : 1 + up_to(6); });
  run("training: 1 in 4 saved for the way back",
      [&](std::int64_t i) { return 2 * i < count && up_to(2) == 1 ? count - 2 * i + up_to(5) : 1 + up_to(4); });
  run("random, up to 100 steps", [&](std::int64_t) { return up_to(100); });
  run("random, up to 1,000 steps", [&](std::int64_t) { return up_to(1000); });
  run("random, up to 100,000 steps", [&](std::int64_t) { return up_to(count); });

  // The same through a graph, in which each call reads two of the last eight results.
  graph g;
  op_table ops;
  const op_id mix = ops.add({.schema = "bench::mix(Tensor a, Tensor b) -> Tensor"});
  std::vector<node_id> values(8, g.add_input(graph::entry(), contiguous(dtype::f32, {16})));
  for (std::int64_t i = 0; i < count; ++i) {
    const std::array<argument, 2> operands{values.back(), *(values.end() - up_to(8))};
    values.push_back(g.insert(graph::entry(), {}, mix, operands, contiguous(dtype::f32, {16 * up_to(1024)})));
  }
  g.set_outputs(graph::entry(), values.back());
  for (const bool reorder : {false, true}) {
    arena_size arena;
    const double seconds =
        seconds_for([&] { arena = lay_out(plan_memory(g, ops, {.reorder = reorder})).arenas.at(0); });
    std::cout << (reorder ? "a graph, reordered\t" : "a graph\t") << ratio(arena.bytes, arena.bound) << '\t' << seconds
              << '\n';
  }
}

class graph_figures {
 public:
  explicit graph_figures(const std::vector<row>& peers) {
    for (const row& each : peers)
      inductor_[{fs::path(each.at("graph")).filename(), each.at("form")}] = std::stoll(each.at("inductor_best"));
  }

  void measure(const fs::path& path, bool has_pure_twin) {
    std::ifstream file(path);
    module m = read_graph(std::string(std::istreambuf_iterator<char>(file), {}), hoplite_test::ops(), path.string());
    const std::string name = path.stem().stem();
    if (path.stem().extension() == ".mut") measure_form(m, name, "mutating");
    if (has_pure_twin) return;
    // The peers ran on PyTorch's pure graph, from which the one made here may differ.
    if (path.stem().extension() == ".mut")
      std::erase_if(inductor_, [&](const auto& peer) { return peer.first.first == name; });
    functionalize(m.graph, m.ops, {.inputs = m.inputs});
    measure_form(m, name, "pure");
    for (const bool reuses : {false, true}) {
      module next = m;
      reinplace(next.graph, m.ops, {.inputs = m.inputs, .reuse_buffers = reuses});
      measure_form(next, name, reuses ? "reuse" : "reinplace");
    }
  }

  void print() const {
    std::cout << "\ngraph\tform\tas written\treordered\tinductor_best\n"
              << compared_.str() << "\ngraph\tform\tworst arena/bound\n"
              << symbolic_.str() << "\nstatic plans at their bound: " << at_bound_ << " of " << plans_
              << "\nbelow, at and above Inductor's peak: " << against_[0] << ", " << against_[1] << ", " << against_[2]
              << "\nworst symbolic arena/bound: " << worst_ << '\n';
  }

 private:
  /// The peers count outputs, so those with `with_outputs` are compared.
  void measure_form(const module& m, const std::string& name, const std::string& form) {
    std::vector<std::int64_t> bytes;
    double worst = 0;
    for (const int option : {0, 1, 2, 3}) {
      const memory_params params{.inputs = m.inputs, .with_outputs = option < 2, .reorder = option % 2 == 1};
      const plan_checker::checked_plan plan = plan_checker::plan_and_check(m.graph, m.ops, params);
      const plan_checker::symbol_ranges symbols = plan_checker::symbols_of(m.graph, plan);
      bytes.push_back(plan.bytes);
      if (symbols.empty()) {
        ++plans_, at_bound_ += plan.bytes == plan.bound ? 1 : 0;
        if (plan.bytes != plan.bound)
          std::cout << "above its bound: " << name << ' ' << form << ' ' << ratio(plan.bytes, plan.bound) << '\n';
        continue;
      }
      for (const shape_env& sizes : plan_checker::sample_sizes(symbols, 1000)) {
        for (const arena_size& each : lay_out(plan, sizes).arenas)
          worst = std::max(worst, ratio(each.bytes, each.bound));
      }
    }
    if (worst > 0) symbolic_ << name << '\t' << form << '\t' << worst << '\n';
    worst_ = std::max(worst_, worst);
    const auto peer = inductor_.find({name, form});
    if (peer == inductor_.end()) return;
    compared_ << name << '\t' << form << '\t' << bytes[0] << '\t' << bytes[1] << '\t' << peer->second
              << (bytes[1] > peer->second ? "\tLARGER\n" : "\n");
    ++against_[bytes[1] < peer->second ? 0 : bytes[1] == peer->second ? 1 : 2];
  }

  std::map<std::pair<std::string, std::string>, std::int64_t> inductor_;
  std::ostringstream compared_;
  std::ostringstream symbolic_;
  int plans_ = 0;
  int at_bound_ = 0;
  std::array<int, 3> against_{};
  double worst_ = 1;
};

}  // namespace

int main(int count, char** words) try {
  if (count < 2 || count > 4) fail("usage: arenas GRAPHS [PROBLEMS [PEERS]]");
  std::cout << std::fixed << std::setprecision(4);
  graph_figures graphs(count > 3 ? read_table(words[3], '\t') : std::vector<row>());
  for (const fs::path& path : files_in(words[1], ".fx")) {
    const fs::path twin = path.parent_path() / (path.stem().stem().string() + ".fun.fx");
    graphs.measure(path, path != twin && fs::exists(twin));
  }
  graphs.print();
  if (count > 2) tight_capacities(words[2]);
  many_buffers();
} catch (const std::exception& problem) {
  std::cerr << "arenas: " << problem.what() << '\n';
  return 1;
}
