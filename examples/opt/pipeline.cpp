#include "pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <range/v3/view/filter.hpp>
#include <utility>

#include <hoplite/analysis/cost.hpp>
#include <hoplite/dialects/shipped.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/passes/verify.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

#include "arena.hpp"
#include "caching.hpp"
#include "files.hpp"

namespace opt {
namespace {

using hoplite::pass_notes;

std::string_view stage_name(step pass) {
  if (pass == step::reinplace) return "reinplace";
  return pass == step::update_meta ? "update_meta" : "functionalize";
}

pass_notes notes_of(const hoplite::update_result& result) {
  pass_notes notes{.warnings = result.warnings};
  for (const hoplite::stale_node& stale : result.stale) notes.warnings.push_back(stale.reason);
  return notes;
}

/// Text shows the types of tensors and scalars only. Without the others, a graph has the key that its text has.
void drop_unprinted_types(hoplite::graph& g) {
  for (std::size_t i = 0; i < g.node_limit(); ++i) {
    const hoplite::value_type& type = g.type(hoplite::node_id{i});
    if (!type.is_unknown() && !type.is_tensor() && !type.is_scalar()) g.set_type(hoplite::node_id{i}, {});
  }
}

bool is_avoidable(const hoplite::copy_note& copy) {
  return copy.cause != hoplite::copy_cause::explicit_clone && copy.cause != hoplite::copy_cause::copy_back;
}

}  // namespace

template <class Work>
auto pipeline::timed(std::string_view stage, Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  auto& seconds = report_.seconds;
  const auto known = std::ranges::find_if(seconds, [&](const auto& entry) { return entry.first == stage; });
  (known != seconds.end() ? *known : seconds.emplace_back(stage, 0)).second += taken.count();
  return result;
}

pipeline::pipeline(const options& chosen, const std::string& path)
    : chosen_(chosen), reinplace_(reinplace_options(chosen.settings)) {
  reinplace_.regions = reinplace_.regions && !chosen.no_regions;
  reinplace_.reuse_buffers = reinplace_.reuse_buffers || chosen.reuse_buffers;
  reinplace_.lower_peak = reinplace_.lower_peak && !chosen.no_lower_peak;
  reinplace_.reorder = reinplace_.reorder && !chosen.no_reorder;
  reinplace_.write_in_subgraphs = reinplace_.write_in_subgraphs && !chosen.no_writes_in_subgraphs;
  report_.file = path == "-" ? "<stdin>" : path;
  const std::string text = read_all(path);
  if (text.starts_with("PK\3\4")) {
    hoplite::fail(report_.file,
                  ": this is a ZIP archive, and no graph text. If it is a .pt2 file, write its graph with\n",
                  "  module = torch.export.load(FILE).run_decompositions({}).module()\n",
                  "  hoplite_torch.export(module, example_inputs, \"model.fx\")\n",
                  "or call hoplite_torch.functionalize and reinplace on that module");
  }
  const bool repairs_types = !chosen.steps.empty() && chosen.steps[0] == step::update_meta;
  hoplite::op_table ops = hoplite::shipped_ops();
  module_ = timed("read", [&] {
    return hoplite::read_graph(text, std::move(ops), report_.file,
                               {.graph = chosen.graph, .check_views = !repairs_types});
  });
  for (const std::string& warning : module_.warnings) warn(warning);
  for (const std::string& warning : check_annotations(module_)) warn(warning);
  for (const std::string& name : chosen.donated) donate(name);
  reinplace_.inputs = module_.inputs;
}

std::string pipeline::analyse() const { return print_reinplace_analysis(module_.graph, module_.ops, reinplace_); }

void pipeline::donate(const std::string& name) {
  const hoplite::graph& g = module_.graph;
  const auto inputs = g.inputs(hoplite::graph::entry());
  const auto found = std::ranges::find_if(inputs, [&](hoplite::node_id input) { return g.name(input) == name; });
  if (found == inputs.end() || !g.type(*found).is_tensor()) {
    hoplite::fail(report_.file, ": --donate: the graph has no tensor input '", name, '\'');
  }
  std::vector<std::size_t>& donated = module_.inputs.donated;
  const auto position = static_cast<std::size_t>(found - inputs.begin());
  if (std::ranges::count(donated, position) == 0) donated.push_back(position);
}

void pipeline::run() {
  const bool reports = chosen_.report != report_form::none;
  if (reports) report_.before = cost_of(module_.graph, module_.ops);
  const hoplite::graph original = chosen_.verify ? module_.graph : hoplite::graph{};
  try {
    for (const step next : chosen_.steps) {
      if (next == step::reinplace && chosen_.print_analysis) analysis_ += analyse();
      if (next == step::key) {
        drop_unprinted_types(module_.graph);
        report_.key = timed("key", [&] { return key_line(module_, chosen_.settings); });
      } else {
        run_pass(next);
      }
    }
    if (chosen_.print_analysis && analysis_.empty()) analysis_ = analyse();
    if (chosen_.cache && report_.cache.empty()) run_pass(step::nothing);
    if (chosen_.plan_memory) report_.arena = timed("plan_memory", [&] { return plan_arena(module_, chosen_); });
    if (chosen_.verify) verify(original);
  } catch (const hoplite::error& problem) {
    hoplite::fail(report_.file, ": ", problem.what());
  }
  if (chosen_.fail_on_copy) refuse_copies();
  if (reports) report_.after = cost_of(module_.graph, module_.ops);
}

pass_notes pipeline::run_uncached(step pass, hoplite::graph& g) const {
  const auto functionalize = [&](hoplite::wrapper_form form) {
    return hoplite::functionalize(g, module_.ops, {.form = form, .inputs = module_.inputs});
  };
  switch (pass) {
    case step::functionalize: return {.functionalized = functionalize(hoplite::wrapper_form::v2)};
    case step::functionalize_v1: return {.functionalized = functionalize(hoplite::wrapper_form::v1)};
    case step::reinplace: return {.reinplaced = hoplite::reinplace(g, module_.ops, reinplace_)};
    case step::update_meta: return notes_of(hoplite::update_meta(g, module_.ops));
    case step::key:
    case step::nothing: break;
  }
  return {};
}

void pipeline::run_pass(step pass) {
  auto work = [&](hoplite::graph& g) {
    return pass == step::nothing ? pass_notes{} : timed(stage_name(pass), [&] { return run_uncached(pass, g); });
  };
  if (!chosen_.cache) return take_notes(pass, work(module_.graph));
  std::string label = "step " + std::to_string(static_cast<int>(pass));
  if (pass == step::reinplace) {
    for (const bool is_on : {reinplace_.regions, reinplace_.reorder, reinplace_.write_in_subgraphs,
                             reinplace_.reuse_buffers, reinplace_.lower_peak}) {
      label += is_on ? " on" : " off";
    }
  }
  const cached_step cached =
      timed("cache", [&] { return run_cached_step(module_, *chosen_.cache, chosen_.settings, label, work); });
  if (report_.cache.empty() || report_.cache == "hit") report_.cache = cached.outcome;
  for (const std::string& trouble : cached.warnings) warn(trouble);
  take_notes(pass, cached.notes);
}

void pipeline::take_notes(step pass, const pass_notes& notes) {
  name_nodes(module_);
  if (pass != step::update_meta) report_.copies = hoplite::describe_copies(module_.graph, notes.reinplaced.kept_copies);
  for (const hoplite::kept_write& write : notes.functionalized.kept_writes) {
    warn(std::string(module_.graph.name(write.node)) + " still writes: " + write.reason);
  }
  for (const std::string& warning : notes.warnings) warn(warning);
}

void pipeline::warn(const std::string& text) {
  // The cache has the same trouble for every pass.
  if (!report_.warnings.empty() && report_.warnings.back() == text) return;
  report_.warnings.push_back(text);
  print_error(hoplite::warning_line(report_.file, text));
}

void pipeline::verify(const hoplite::graph& original) {
  const hoplite::verify_result result = timed(
      "verify", [&] { return hoplite::verify(original, module_.graph, module_.ops, {.inputs = module_.inputs}); });
  report_.verified = to_string(result.verdict);
  if (result) return;
  const std::string_view finding = result.verdict == hoplite::verdict::differs     ? "the result differs from the input"
                                   : result.verdict == hoplite::verdict::too_large ? "the graph is too large to check"
                                                                                   : "the graph cannot be checked";
  hoplite::fail("--verify: ", finding, ": ", result.message);
}

void pipeline::refuse_copies() const {
  std::string errors;
  for (const hoplite::copy_note& copy : report_.copies | ranges::views::filter(is_avoidable)) {
    errors += to_text(copy, report_.file, "error");
  }
  if (!errors.empty()) hoplite::fail(errors, "hoplite-opt: --fail-on-copy is set, so nothing is written");
}

std::string pipeline::graph_text() {
  return timed("write", [&] { return print_graph(module_); });
}

}  // namespace opt
