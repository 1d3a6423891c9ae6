// hoplite-opt runs hoplite's passes on graph text: see docs/hoplite-opt.md.
#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include <hoplite/text/dot.hpp>
#include <hoplite/text/report_json.hpp>

#include "arena.hpp"
#include "caching.hpp"
#include "files.hpp"
#include "options.hpp"
#include "pipeline.hpp"

namespace opt {
namespace {

std::string as_lines(const std::string& text) { return text.empty() || text.ends_with('\n') ? text : text + '\n'; }

/// A picture has standard output to itself, and so has JSON. All else then goes to standard error.
void print_findings(const options& chosen, const pipeline& done, std::string remarks) {
  const hoplite::report& found = done.report();
  const bool draws = chosen.dot || chosen.svg;
  if (chosen.report == report_form::none)
    remarks.insert(0, (found.arena ? to_text(*found.arena, found.file) : "") + as_lines(found.key));
  if (chosen.report == report_form::text) remarks.insert(0, to_text(found));
  if (chosen.report == report_form::json && draws) remarks.insert(0, to_json_text(found));
  if (!draws && chosen.report != report_form::json) return print(remarks);
  print(chosen.dot   ? print_dot(done.current(), found.copies)
        : chosen.svg ? draw_arena(*found.arena)
                     : to_json_text(found));
  print_aside(remarks);
}

void run(const options& chosen) {
  const std::string store = chosen.cache.value_or("");
  const auto statistics = [&] { return chosen.cache_stats ? as_lines(cache_stats(store, chosen.settings)) : ""; };
  const bool names_work =
      !chosen.input.empty() || !chosen.steps.empty() || chosen.explain || chosen.output || chosen.plan_memory;
  if (chosen.cache_clear) clear_cache(store, chosen.settings);
  if ((chosen.cache_clear || chosen.cache_stats) && !names_work) return print(statistics());
  if (chosen.input.empty() && ::isatty(STDIN_FILENO) != 0) {
    hoplite::fail("hoplite-opt: give a FILE, or - to type a graph. Run with --help for more information.");
  }

  pipeline work(chosen, chosen.input.empty() ? "-" : chosen.input);
  std::string remarks;
  if (chosen.explain) {
    remarks = as_lines(explain_keys(work.current(), pipeline(chosen, *chosen.explain).current(), chosen.settings));
  }
  work.run();
  remarks += work.analysis() + statistics();

  const bool prints_other_things = chosen.report != report_form::none || chosen.dot || chosen.explain ||
                                   chosen.cache_stats || chosen.print_analysis || chosen.plan_memory ||
                                   !work.report().key.empty();
  std::optional<staged_file> output;
  if (chosen.output || !prints_other_things) output.emplace(chosen.output.value_or("-"), work.graph_text());
  print_findings(chosen, work, std::move(remarks));
  if (output) output->commit();
}

}  // namespace
}  // namespace opt

int main(int count, char** words) {
  using namespace opt;
  // Either signal would end the process before it could explain, or remove its temporary file.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto parsed = parse_options(count, words);
    if (const auto* early = std::get_if<early_exit>(&parsed)) {
      (early->status == 0 ? print : print_error)(early->text);
      return early->status;
    }
    run(std::get<options>(parsed));
    return 0;
  } catch (const std::bad_alloc&) {
    print_error("hoplite-opt: out of memory\n");
  } catch (const std::exception& problem) {
    print_error(as_lines(problem.what()));
  }
  return 1;
}
