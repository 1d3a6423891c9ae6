// hoplite-jit: compiles a graph, calls it on made-up inputs, and prints the results and the times.
#include <CLI/CLI.hpp>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "compiler.hpp"
#include "sample_inputs.hpp"

namespace {

struct command {
  std::string file;
  std::string backend = "eager";
  std::string cache_directory;
  std::vector<std::string> assignments;
  std::map<std::string, std::int64_t> symbols;
  jit::compile_params params;
  std::int64_t shown = 8;
  int calls = 1;
  bool prints_graph = false;
};

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void show(jit::device& on, const std::string& label, const jit::value& held, std::int64_t shown) {
  std::cout << label << ": " << to_string(held.type);
  if (held.type.is_tensor() && element_count(held.tensor()).constant() > shown) {
    std::cout << " digest " << to_string(on.digest(array_of(held)));
  } else if (held.type.is_tensor()) {
    std::cout << " =" << std::setprecision(9);
    for (const jit::number element : download(on, held)) {
      if (element.is_real)
        std::cout << ' ' << element.real;
      else
        std::cout << ' ' << element.whole;
    }
  }
  std::cout << '\n';
}

void run(command asked) {
  std::ifstream file(asked.file);
  if (!file) hoplite::fail("cannot read ", asked.file);
  const hoplite::module source = jit::read(std::string(std::istreambuf_iterator<char>(file), {}), asked.file);
  for (const std::string& assignment : asked.assignments) {
    const auto [name, setting] = hoplite::parse_assignment<hoplite::compile_options>(assignment);
    asked.params.request.options[name] = setting;
  }
  const auto types = jit::input_types(source, asked.symbols);
  jit::compiler compiler(asked.backend, asked.cache_directory);
  std::optional<jit::compiled> result;
  const double compile_time = milliseconds([&] { result.emplace(compiler.compile(source, types, asked.params)); });
  for (const std::string& warning : result->warnings) std::cerr << "warning: " << warning << '\n';
  if (asked.prints_graph) std::cout << jit::print(result->call.source());
  std::cout << std::setprecision(4) << "compile: " << to_string(result->outcome) << ", "
            << result->call.kernels().size() << " kernels, " << compile_time << " ms\n";
  for (const hoplite::guard& guard : result->guards) std::cout << "guard: " << to_string(guard) << '\n';

  const std::vector<jit::value> inputs = sample_inputs(compiler.on(), source, types);
  std::vector<jit::value> outputs;
  std::vector<double> times;
  std::size_t after_first_call = 0;
  for (int i = 0; i < asked.calls; ++i) {
    outputs.clear();
    times.push_back(milliseconds([&] { outputs = result->call(inputs); }));
    if (i == 0) after_first_call = compiler.on().memory().allocations;
  }
  std::cout << "first call: " << times[0] << " ms\n";
  std::sort(times.begin(), times.end());
  if (asked.calls > 1)
    std::cout << "median call: " << times[times.size() / 2] << " ms"
              << (result->call.replayed() ? ", replayed\n" : "\n");
  std::cout << "arena: " << result->call.arena_bytes() << " bytes\n";
  if (asked.calls > 1)
    std::cout << "allocations after the first call: " << compiler.on().memory().allocations - after_first_call << '\n';
  for (std::size_t i = 0; i < outputs.size(); ++i)
    show(compiler.on(), "output " + std::to_string(i), outputs[i], asked.shown);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    show(compiler.on(), "input " + std::to_string(i), inputs[i], asked.shown);
}

}  // namespace

int main(int argc, char** argv) {
  command asked;
  CLI::App app("Compiles a graph through hoplite's passes and cache, and calls it on made-up inputs.");
  app.add_option("file", asked.file, "The graph")->required()->check(CLI::ExistingFile);
  app.add_option("--backend", asked.backend, "eager (the host) or cuda")->capture_default_str();
  app.add_option("--mode", asked.params.request.mode,
                 "default, reduce-overhead, max-autotune or max-autotune-no-cudagraphs");
  app.add_option("--set", asked.assignments, "A compile option, as NAME=VALUE")->allow_extra_args(false);
  app.add_option("--symbol", asked.symbols, "A symbol and its value, as `--symbol s0 64`")->allow_extra_args(false);
  app.add_option("--cache", asked.cache_directory, "The cache's directory");
  app.add_flag("--no-cache", asked.params.request.disable, "Compile without the cache");
  app.add_flag("!--pure", asked.params.reinplace, "Run the pure graph, without re-inplacing it");
  app.add_flag("--print-graph", asked.prints_graph, "Print the graph that runs");
  app.add_option("--calls", asked.calls, "How often to call it")->check(CLI::PositiveNumber);
  app.add_option("--show", asked.shown, "Print tensors of up to this many elements, and digests of others")
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  try {
    run(std::move(asked));
  } catch (const std::exception& problem) {
    std::cerr << "hoplite-jit: " << problem.what() << '\n';
    return 1;
  }
}
