#include "options.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <hoplite/support/version.hpp>

namespace opt {
namespace {

constexpr int usage_status = 2;

constexpr const char* footer = R"(
Passes run in the order given. The graph goes to OUT, or to standard output if nothing else is printed there.

Examples:
  hoplite-opt model.fx --functionalize --reinplace --verify -o fast.fx --report
  TORCH_LOGS=aot_graphs python model.py 2>&1 | hoplite-opt --graph 1 --reinplace --dot | dot -Tsvg > graph.svg

Exit status: 0 on success, 1 for bad input or a failed check, 2 for a bad command line.)";

/// CLI11's own conversion reads 010 as octal, and rounds what overflows. Other text is left to it.
std::string in_decimal(const std::string& text) {
  std::int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem == std::errc::result_out_of_range) throw CLI::ValidationError(text + " overflows 64 bits");
  return problem == std::errc{} && end == text.data() + text.size() ? std::to_string(number) : text;
}

/// Returns the order of these flags through `chosen.steps`.
void add_steps(CLI::App& app, options& chosen) {
  const auto add = [&](const char* name, const char* help, step plain) {
    CLI::Option* flag = app.add_flag(name)->description(help)->trigger_on_parse()->group("Passes");
    return flag->each([&chosen, plain](const std::string& value) {
      const bool names_form = plain == step::functionalize && (value == "v1" || value == "v2");
      if (!names_form && value != "true") throw CLI::ValidationError("unknown value '" + value + "'");
      chosen.steps.push_back(value == "v1" ? step::functionalize_v1 : plain);
    });
  };
  add("--functionalize", "Make the graph pure. With =v1, use the older wrapper", step::functionalize);
  add("--reinplace", "Write in place wherever that is safe", step::reinplace);
  add("--update-meta", "Infer missing and stale annotations", step::update_meta);
  add("--key", "Print the graph's cache key, or why it has none", step::key)->group("Cache");
  app.add_flag("--verify", chosen.verify, "Check that the result does what the input does")->group("Passes");
}

void add_reinplace_options(CLI::App& app, options& chosen) {
  app.option_defaults()->group("Re-inplacing");
  app.add_option("--donate", chosen.donated, "Let results take this input's memory; may be repeated")
      ->option_text("NAME")
      ->allow_extra_args(false);
  app.add_flag("--fail-on-copy", chosen.fail_on_copy, "Fail if a copy stays, other than a clone or a copy-back");
  app.add_flag("--print-analysis", chosen.print_analysis, "Print where each value lives, and why each copy stays");
  app.add_flag("--no-regions", chosen.no_regions, "Treat every buffer as a whole");
  app.add_flag("--reuse-buffers", chosen.reuse_buffers,
               "Write dead temporaries in place even where that lowers no peak");
  app.add_flag("--no-lower-peak", chosen.no_lower_peak, "Write no dead temporary only to lower peak memory");
  app.add_flag("--no-reorder", chosen.no_reorder, "Keep the order of nodes");
  app.add_flag("--no-writes-in-subgraphs", chosen.no_writes_in_subgraphs, "Let no subgraph write to its operands");
}

void add_memory_options(CLI::App& app, options& chosen) {
  app.option_defaults()->group("Memory");
  CLI::Option* plan =
      app.add_flag("--plan-memory")
          ->description(
              "At the end, give each buffer an offset in an arena. With =reorder, move nodes to lower the peak")
          ->each([&](const std::string& value) {
            if (value != "true" && value != "reorder") throw CLI::ValidationError("unknown value '" + value + "'");
            chosen.plan_memory = true;
            chosen.reorder_for_memory = value == "reorder";
          });
  app.add_flag("--arena-inputs", chosen.arena_inputs, "Put the inputs in the arena too")->needs(plan);
  app.add_flag("--arena-outputs", chosen.arena_outputs, "Put the outputs in the arena too")->needs(plan);
  app.add_option("--alignment", chosen.alignment, "Of offsets and sizes, in bytes; 64 by default")
      ->option_text("N")
      ->transform(in_decimal)
      ->check(CLI::Range(1, 1 << 30))
      ->needs(plan);
  app.add_option("--symbol", chosen.symbols, "Report the plan at this value of a symbol; may be repeated")
      ->option_text("NAME N")
      ->transform(in_decimal)
      ->allow_extra_args(false)
      ->needs(plan);
  app.add_flag("--svg", chosen.svg, "Print a picture of addresses over time")->needs(plan)->excludes("--dot");
}

void add_cache_options(CLI::App& app, options& chosen) {
  app.option_defaults()->group("Cache");
  app.add_option("--explain", chosen.explain, "Say where the keys of FILE and OTHER part")->option_text("OTHER");
  app.add_option("--cache", chosen.cache, "Cache the passes' results in a directory or on a Redis server")
      ->option_text("DIR|URL");
  app.add_flag("--cache-stats", chosen.cache_stats, "Print what the cache holds");
  app.add_flag("--cache-clear", chosen.cache_clear, "Empty the cache");
  app.add_option("--mode", chosen.settings.mode, "default, reduce-overhead, max-autotune or max-autotune-no-cudagraphs")
      ->option_text("MODE");
  app.add_option("--set", chosen.settings.assignments, "Set an option; may be repeated")
      ->option_text("NAME=VALUE")
      ->allow_extra_args(false);
}

}  // namespace

std::variant<options, early_exit> parse_options(int count, const char* const* words) {
  options chosen;
  CLI::App app("Makes a tensor graph pure, and then free of copies.", "hoplite-opt");
  app.footer(footer);
  app.set_version_flag("--version", "hoplite-opt " + std::string(hoplite::version));
  app.add_option("FILE", chosen.input, "Graph text or a PyTorch log; standard input if absent or -")->type_name("");
  app.add_option("--graph", chosen.graph, "Take the Nth graph of a log")
      ->option_text("N")
      ->transform(in_decimal)
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("-o,--output", chosen.output, "Write the graph here")->option_text("OUT");
  app.add_flag("--report")
      ->description("Print copies, memory and times; with =json, as JSON")
      ->each([&](const std::string& form) {
        if (form != "true" && form != "text" && form != "json") throw CLI::ValidationError("expected text or json");
        chosen.report = form == "json" ? report_form::json : report_form::text;
      });
  app.add_flag("--dot", chosen.dot, "Print a picture for Graphviz");
  add_steps(app, chosen);
  add_reinplace_options(app, chosen);
  add_memory_options(app, chosen);
  add_cache_options(app, chosen);
  try {
    app.parse(count, words);
    if (chosen.fail_on_copy && std::ranges::count(chosen.steps, step::reinplace) == 0) {
      throw CLI::RequiresError("--fail-on-copy", "--reinplace");
    }
  } catch (const CLI::ParseError& problem) {
    std::ostringstream text;
    const int status = app.exit(problem, text, text);
    return early_exit{status == 0 ? 0 : usage_status, status == 0 ? text.str() : "hoplite-opt: " + text.str()};
  }
  return chosen;
}

}  // namespace opt
