#include "pipeline.hpp"

#include <hoplite/dialects/shipped.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

#include "files.hpp"
#include "stages.hpp"

namespace opt {
namespace {

using hoplite::detail::concat;

std::string_view stage_name(step pass) {
  if (pass == step::reinplace) return "reinplace";
  return pass == step::update_meta ? "update_meta" : "functionalize";
}

bool asks_for_offsets(const hoplite::module& source) {
  const hoplite::op_id asking = source.ops.find(hoplite::role::storage_offset);
  for (std::size_t i = 0; i < source.graph.node_limit(); ++i) {
    const hoplite::node_id node{i};
    if (source.graph.body_of(node) && source.graph.op(node) == asking) return true;
  }
  return false;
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
  reinplace_.reorder = reinplace_.reorder && !chosen.no_reorder;
  reinplace_.write_in_subgraphs = reinplace_.write_in_subgraphs && !chosen.no_writes_in_subgraphs;
  report_.file = path == "-" ? "<stdin>" : path;
  const std::string text = read_all(path);
  const bool repairs_types = !chosen.steps.empty() && chosen.steps[0] == step::update_meta;
  hoplite::op_table ops = hoplite::shipped_ops();
  module_ = timed("read", [&] { return read_text(text, std::move(ops), report_.file, chosen.graph, !repairs_types); });
  for (const std::string& warning : module_.warnings) warn(warning);
  for (const std::string& warning : contradictions(module_)) warn(warning);
  for (const std::string& name : chosen.donated) donate(name);
}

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
  if (reports) report_.before = measure(module_);
  const hoplite::graph original = chosen_.verify ? module_.graph : hoplite::graph{};
  try {
    for (const step next : chosen_.steps) {
      // Each step gets the graph as text gives it, so that one run and several agree to the byte. Names alone would not
      // do: text has no tuple types, copies a subgraph that two bodies share, and has its offsets inferred anew.
      // It also frees what the last pass erased.
      if (rewritten_) reread();
      if (next == step::reinplace && chosen_.print_analysis) analysis_ += reinplace_analysis(module_, reinplace_);
      if (next == step::key) {
        report_.key = timed("key", [&] { return key_line(module_, chosen_.settings); });
      } else {
        run_pass(next);
      }
    }
    if (chosen_.print_analysis && analysis_.empty()) {
      if (rewritten_) reread();
      analysis_ = reinplace_analysis(module_, reinplace_);
    }
    if (chosen_.cache && report_.cache.empty()) run_pass(step::nothing);
    if (chosen_.verify) verify(original);
  } catch (const hoplite::error& problem) {
    hoplite::fail(report_.file, ": ", problem.what());
  }
  if (chosen_.fail_on_copy) refuse_copies();
  if (reports) report_.after = measure(module_);
}

pass_notes pipeline::run_uncached(step pass, hoplite::module& source) const {
  switch (pass) {
    case step::functionalize: return run_functionalize(source, hoplite::wrapper_form::v2);
    case step::functionalize_v1: return run_functionalize(source, hoplite::wrapper_form::v1);
    case step::reinplace: return run_reinplace(source, reinplace_);
    case step::update_meta: return run_update_meta(source);
    case step::key:
    case step::nothing: break;
  }
  return {};
}

void pipeline::run_pass(step pass) {
  auto work = [&](hoplite::module& source) {
    return pass == step::nothing ? pass_notes{} : timed(stage_name(pass), [&] { return run_uncached(pass, source); });
  };
  if (!chosen_.cache) return take_notes(pass, work(module_));
  std::string label = concat("step ", static_cast<int>(pass));
  if (pass == step::reinplace) {
    label += concat(' ', int{reinplace_.regions}, int{reinplace_.reorder}, int{reinplace_.write_in_subgraphs},
                    int{reinplace_.reuse_buffers});
  }
  const cached_run cached =
      timed("cache", [&] { return run_cached(module_, *chosen_.cache, chosen_.settings, label, work); });
  if (report_.cache.empty() || report_.cache == "hit") report_.cache = cached.outcome;
  for (const std::string& trouble : cached.cache_warnings) warn(trouble);
  take_notes(pass, cached.notes);
}

void pipeline::take_notes(step pass, const pass_notes& notes) {
  rewritten_ = true;
  name_new_nodes(module_);
  if (pass != step::update_meta) report_.copies = hoplite::describe_copies(module_.graph, notes.kept_copies);
  for (const hoplite::kept_write& write : notes.kept_writes) {
    warn(concat(module_.graph.name(write.node), " still writes: ", write.reason));
  }
  for (const std::string& warning : notes.warnings) warn(warning);
}

void pipeline::warn(const std::string& text) {
  // The cache has the same trouble for every pass.
  if (!report_.warnings.empty() && report_.warnings.back() == text) return;
  report_.warnings.push_back(text);
  print_error(hoplite::detail::text::printable(concat(report_.file, ": warning: ", text, '\n')));
}

void pipeline::reread() {
  rewritten_ = false;
  module_ = timed("reread", [&] {
    const std::string text = print_text(module_);
    module_.graph = {};
    return read_text(text, std::move(module_.ops), "<rewritten>", 0, true);
  });
}

void pipeline::verify(const hoplite::graph& original) {
  const hoplite::verify_result result = timed("verify", [&] { return run_verify(original, module_); });
  report_.verified = to_string(result.verdict);
  if (result) return;
  const std::string_view finding = result.verdict == hoplite::verdict::differs     ? "the result differs from the input"
                                   : result.verdict == hoplite::verdict::too_large ? "the graph is too large to check"
                                                                                   : "the graph cannot be checked";
  hoplite::fail("--verify: ", finding, ": ", result.message);
}

void pipeline::refuse_copies() const {
  std::string errors;
  for (const hoplite::copy_note& copy : report_.copies) {
    if (copy.cause == hoplite::copy_cause::explicit_clone || copy.cause == hoplite::copy_cause::copy_back) continue;
    errors += to_text(copy, report_.file, "error");
  }
  if (!errors.empty()) hoplite::fail(errors, "hoplite-opt: --fail-on-copy is set, so nothing is written");
}

std::string pipeline::graph_text() {
  // The reader names the offsets that it makes up, and annotations that show them must use those names.
  if (rewritten_ && asks_for_offsets(module_)) reread();
  return timed("write", [&] { return print_text(module_); });
}

}  // namespace opt
