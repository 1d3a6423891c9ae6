// What must hold of the passes for every program, tried on random ones.
//
// HOPLITE_PROGRAMS and HOPLITE_FIRST_SEED choose the programs. With HOPLITE_FAULTS set to a folder, each program that
// fails is saved there, cut down to the nodes that matter.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/text/module.hpp>

#include "passes/audit.hpp"
#include "passes/naive_reinplace.hpp"
#include "passes/round_trip_costs.hpp"
#include "support/catch.hpp"
#include "support/random/dice.hpp"
#include "support/random_programs.hpp"
#include "support/shrink.hpp"
#include "support/text.hpp"
#include "support/verify.hpp"

using namespace hoplite;
using namespace hoplite_test;

namespace {

std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* given = std::getenv(name);
  return given == nullptr ? fallback : std::stoull(given);
}

program_style style_of(std::uint64_t seed) { return static_cast<program_style>(seed % 3); }

verified compare(const graph& before, const graph& after, const verify_params& params) {
  static const verifier shared(program_ops());
  return shared(before, after, params);
}

std::string text_of(const graph& g, const input_facts& inputs) {
  module whole;
  whole.ops = program_ops();
  whole.graph = g;
  whole.inputs = inputs;
  return print(whole);
}

std::vector<body_id> bodies_of(const graph& g) {
  ir_traits<graph> ir{g, program_ops()};
  const ir_index index{ir, program_ops()};
  return {index.bodies().begin(), index.bodies().end()};
}

/// Spells out a body whatever its nodes' ids, so that a result which two options share is verified once.
void spell(const graph& g, body_id body, std::vector<std::size_t>& words) {
  std::vector<std::size_t> place(g.node_limit());
  const auto spell_all = [&](argument_span arguments) {
    for_each_leaf(arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) return spell(g, leaf.body(), words);
      words.push_back(static_cast<std::size_t>(leaf.kind()));
      words.push_back(leaf.is_value()   ? place[leaf.node().index]
                      : leaf.has_text() ? std::hash<std::string_view>()(leaf.text())
                                        : leaf.op().index + static_cast<std::size_t>(leaf.as_integer()));
    });
  };
  const auto define = [&](node_id node) {
    place[node.index] = words.size();
    words.insert(words.end(), {g.op(node).index, hash_value(g.type(node))});
    spell_all(g.arguments(node));
  };
  for (const node_id input : g.inputs(body)) define(input);
  for (const node_id node : g.nodes(body)) define(node);
  spell_all({&g.outputs(body), 1});
}

bool has_effect(const graph& g, node_id node) {
  bool found = program_ops()[g.op(node)].has_effect;
  for_each_leaf(g.arguments(node), [&](const argument& leaf) {
    if (leaf.is(argument_kind::op)) found = found || program_ops()[leaf.op()].has_effect;
    if (!leaf.is(argument_kind::subgraph)) return;
    for (const node_id inner : g.nodes(leaf.body())) found = found || has_effect(g, inner);
  });
  return found;
}

/// A random order that keeps only data edges, the order of effects and `edges`. Half the time, the latest node first.
void shuffle(graph& g, body_id body, const std::vector<ordering_edge>& edges, generating::dice& dice) {
  std::vector<node_id> left(g.nodes(body).begin(), g.nodes(body).end());
  std::map<node_id, std::vector<node_id>> waits_for;
  for (const ordering_edge& edge : edges) waits_for[edge.after].push_back(edge.before);
  node_id last_effect;
  for (const node_id node : left) {
    for_each_value(g.arguments(node), [&](node_id operand) { waits_for[node].push_back(operand); });
    if (has_effect(g, node)) waits_for[node].push_back(std::exchange(last_effect, node));
  }
  const bool latest_first = dice.one_in(2);
  while (!left.empty()) {
    std::vector<node_id> ready;
    std::copy_if(left.begin(), left.end(), std::back_inserter(ready), [&](node_id node) {
      return std::find_first_of(left.begin(), left.end(), waits_for[node].begin(), waits_for[node].end()) == left.end();
    });
    if (ready.empty()) fail("the ordering edges form a cycle");
    const node_id next = latest_first ? ready.back() : dice.among(ready);
    g.move_before(next, {});
    std::erase(left, next);
  }
}

bool has_unreported_write(const graph& g, const functionalize_result& result) {
  return std::ranges::any_of(writing_calls(g, program_ops()), [&](node_id node) {
    return std::ranges::count(result.kept_writes, node, &kept_write::node) == 0;
  });
}

struct fault {
  std::string property;
  std::string message;
  graph after;
};

/// Checks every property of one program, up to the first that fails.
class examination {
 public:
  examination(const program& subject, std::uint64_t seed, bool takes_one_pipeline = false)
      : subject_(subject), seed_(seed), takes_one_pipeline_(takes_one_pipeline) {}

  std::optional<fault> run() {
    try {
      if (takes_one_pipeline_) return one_pipeline();
      if (setting("HOPLITE_ONLY_ROUND_TRIP", 0) != 0) return only_round_trip();
      round_trip(wrapper_form::v2, "v2");
      round_trip(wrapper_form::v1, "v1");
      for (unsigned off = 0; off < option_mixes; ++off) reinplaced(subject_.graph, off, "reinplace");
      for (const std::size_t budget : {0U, 1U}) within(subject_.graph, budget);
    } catch (const error& problem) {
      report(stage_ + "-throws", problem.what(), subject_.graph);
    }
    return found_;
  }

  bool runnable = true;
  bool is_excepted = false;  ///< its round trip is not free, for one of the documented reasons

 private:
  static constexpr unsigned option_mixes = 16;
  std::uint64_t some_mix() const { return 1 + seed_ / 3 % (option_mixes - 1); }

  /// The seed picks the wrapper form, or no functionalization, and the options. Only the end result is verified.
  std::optional<fault> one_pipeline() {
    graph g = subject_.graph;
    const std::uint64_t choice = seed_ / 3 % 8;
    stage_ = "one-pipeline";
    if (choice < 6)
      functionalize(g, program_ops(), {choice < 4 ? wrapper_form::v2 : wrapper_form::v1, subject_.inputs});
    reinplace(g, program_ops(), options(choice % 2 == 0 ? 0 : some_mix()));
    require_same(g, stage_);
    return found_;
  }

  std::optional<fault> only_round_trip() {
    graph g = subject_.graph;
    stage_ = "round-trip-v2";
    functionalize(g, program_ops(), {.inputs = subject_.inputs});
    reinplace(g, program_ops(), options(0));
    require_free(g, require_same(g, stage_), "v2");
    return found_;
  }

  reinplace_params options(std::uint64_t off) const {
    return {.inputs = subject_.inputs,
            .regions = (off & 1U) == 0,
            .reorder = (off & 2U) == 0,
            .write_in_subgraphs = (off & 4U) == 0,
            .reuse_buffers = (off & 8U) != 0,
            .lower_peak = (off & 9U) != 9};
  }

  void report(const std::string& property, const std::string& message, const graph& after) {
    if (!found_) found_ = {property, message, after};
  }

  /// Returns the bytes that `after` writes beyond the program.
  std::int64_t require_same(const graph& after, const std::string& property) {
    if (found_ || !runnable) return 0;
    std::vector<std::size_t> words;
    spell(after, graph::entry(), words);
    const auto [seen, is_new] = extra_bytes_.try_emplace(std::move(words), 0);
    if (!is_new) return seen->second;
    const verify_params params{.inputs = subject_.inputs, .seed = seed_, .trials = 4};
    const verified result = compare(subject_.graph, after, params);
    if (result) return seen->second = result.extra_bytes;
    runnable = compare(subject_.graph, subject_.graph, params).verdict == verdict::same;
    if (runnable) report(property, result.message, after);
    return 0;
  }

  void round_trip(wrapper_form form, const std::string& name) {
    graph pure = subject_.graph;
    stage_ = "functionalize-" + name;
    const functionalize_result result = functionalize(pure, program_ops(), {.form = form, .inputs = subject_.inputs});
    require_same(pure, stage_);
    if (has_unreported_write(pure, result))
      report(stage_ + "-impure", "a call still writes, and is not reported", pure);
    if (form == wrapper_form::v2) reinplaced(pure, some_mix(), "round-trip-" + name);
    if (form == wrapper_form::v2) within(pure, seed_ / 3 % 2);
    const auto [after, extra] = reinplaced(pure, 0, "round-trip-" + name);
    require_free(after, extra, name);
  }

  /// The exceptions are those of docs/passes.md.
  void require_free(const graph& after, std::int64_t extra_bytes, const std::string& name) {
    if (found_ || !runnable) return;
    const op_table& ops = program_ops();
    const graph& before = subject_.graph;
    std::int64_t extra_peak = peak_beyond(before, after, ops);
    if (extra_peak > 0 && has_wrapper(before, ops))
      extra_peak =
          std::min(extra_peak, peak_beyond(with_wrappers_spelled_out(before, ops, subject_.inputs), after, ops));
    const bool holds_more = extra_peak > 0;
    if (extra_bytes <= 0 && !holds_more) return;
    is_excepted = is_forced(before, after, ops);
    if (is_excepted && setting("HOPLITE_STRICT_BYTES", 0) == 0) return;
    if (extra_bytes > 0) report("bytes-" + name, detail::concat("it writes ", extra_bytes, " more bytes"), after);
    if (holds_more) report("peak-" + name, detail::concat("its peak is ", extra_peak, " bytes higher"), after);
  }

  /// With every search of the re-inplacer cut short, and then with one alone, which the seed picks.
  void within(const graph& start, std::size_t budget) {
    using detail::reinplacing::search_limits;
    constexpr std::array budgets{
        &search_limits::steps_per_search, &search_limits::layout_changes,        &search_limits::reads_looked_at,
        &search_limits::own_conflicts,    &search_limits::scanned_reads,         &search_limits::buckets_compared,
        &search_limits::steps_per_read,   &search_limits::retries_per_candidate, &search_limits::cycle_walk,
        &search_limits::plans_per_body,   &search_limits::distance_moved,        &search_limits::views_followed,
        &search_limits::saved_views,      &search_limits::exchanged_carries,     &search_limits::replanned_nodes,
        &search_limits::choices_changed,  &search_limits::tries_for_requirements};
    static_assert(sizeof(search_limits) == (budgets.size() + 1) * sizeof(std::size_t), "a budget is missing here");
    for (const bool cuts_all : {true, false}) {
      if (found_ || !runnable) return;
      search_limits limits = detail::reinplacing::default_limits;
      for (std::size_t i = 0; i < budgets.size(); ++i) {
        if (cuts_all || i == seed_ % budgets.size()) limits.*budgets[i] = budget;
      }
      stage_ = detail::concat(cuts_all ? "all-budgets-" : "one-budget-", budget);
      graph g = start;
      detail::reinplacing::reinplace_within(limits, g, program_ops(), options(0));
      require_same(g, stage_);
    }
  }

  /// `off` has a bit for each option that is not at its default.
  std::pair<graph, std::int64_t> reinplaced(graph g, std::uint64_t off, const std::string& name) {
    if (found_ || !runnable) return {};
    stage_ = off == 0 ? name : detail::concat(name, "-off", off);
    const reinplace_result result = reinplace(g, program_ops(), options(off));
    const std::int64_t extra = require_same(g, stage_);
    if (off == 0 || off == some_mix()) {
      graph shuffled = g;
      generating::dice dice(seed_ + off);
      for (const body_id body : bodies_of(g)) shuffle(shuffled, body, result.order, dice);
      require_same(shuffled, stage_ + "-order");
    }
    return {std::move(g), extra};
  }

  const program& subject_;
  std::uint64_t seed_;
  bool takes_one_pipeline_;
  std::map<std::vector<std::size_t>, std::int64_t> extra_bytes_;  ///< of each graph verified so far
  std::string stage_;
  std::optional<fault> found_;
};

void report_shrunk(const program& subject, std::uint64_t seed, const std::string& property) {
  const bool takes_one_pipeline = property.starts_with("one-pipeline");
  const program small = shrinker(subject, [&](const program& smaller) {
                          const std::optional<fault> still = examination(smaller, seed, takes_one_pipeline).run();
                          return still && still->property == property;
                        }).run();
  const fault found = examination(small, seed, takes_one_pipeline).run().value();
  const std::string before = text_of(small.graph, small.inputs);
  const std::string after = text_of(found.after, small.inputs);
  const std::string summary = detail::concat("seed ", seed, ", ", property, ": ", found.message);
  if (const char* folder = std::getenv("HOPLITE_FAULTS")) {
    const std::string stem = detail::concat(folder, '/', property, '.', seed);
    std::ofstream(stem + ".fx") << before << "# " << summary << '\n';
    std::ofstream(stem + ".after.fx") << after;
  }
  FAIL_CHECK(summary << '\n' << before << "became\n" << after);
}

void examine(program (*write)(std::uint64_t, program_style), std::uint64_t count, bool takes_one_pipeline) {
  constexpr std::size_t shown_per_property = 4;
  constexpr std::uint64_t most_draws = 32;
  const std::uint64_t first = setting("HOPLITE_FIRST_SEED", 0);
  std::map<std::string, std::size_t> failures;
  std::uint64_t excepted = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    INFO("seed " << seed);
    // Some draws reach outside their storage, or store to a tensor that doesn't fit. Those are no programs.
    program subject;
    std::optional<examination> checks;
    std::optional<fault> found;
    for (std::uint64_t draw = 0; !checks || !checks->runnable; ++draw) {
      REQUIRE(draw < most_draws);
      subject = write(seed + (draw << 40U), style_of(seed));
      found = checks.emplace(subject, seed, takes_one_pipeline).run();
    }
    excepted += checks->is_excepted ? 1 : 0;
    if (found && ++failures[found->property] <= shown_per_property) report_shrunk(subject, seed, found->property);
  }
  std::cout << count << " programs checked; " << excepted << " are exceptions to the free round trip\n";
  for (const auto& [property, times] : failures) std::cout << property << " failed " << times << " times\n";
}

}  // namespace

TEST_CASE("random programs keep their meaning under every pass") {
  examine(random_program, setting("HOPLITE_PROGRAMS", 150), setting("HOPLITE_ONE_PIPELINE", 0) != 0);
}

TEST_CASE("crowded programs come through one pipeline each") {
  examine(crowded_program, setting("HOPLITE_PROGRAMS", 150) / 10, true);
}

TEST_CASE("random programs reach each rewrite") {
  // Two parts of one line of the analysis, and how many programs with it are still to be examined.
  std::map<std::pair<std::string, std::string>, std::uint64_t> wanted;
  const std::uint64_t each = setting("HOPLITE_PROGRAMS", 150) / 50 + 1;
  for (const char* rewrite : {": saves ", " may overlap "}) wanted[{rewrite, ""}] = each;
  for (const char* rewrite : {": join of ", " with `out` ", ", handed to ", ", as scratch"})
    wanted[{rewrite, ": in place"}] = each;
  for (std::uint64_t seed = 0; !wanted.empty(); ++seed) {
    INFO("seed " << seed << "; wanted: " << wanted.begin()->first.first);
    REQUIRE(seed < 5000 * each);
    const program subject = random_program(seed, program_style::pure);
    std::istringstream lines(print_reinplace_analysis(subject.graph, program_ops(), {.inputs = subject.inputs}));
    std::set<std::pair<std::string, std::string>> reached;
    for (std::string line; std::getline(lines, line);) {
      for (const auto& [parts, left] : wanted) {
        if (line.find(parts.first) != std::string::npos && line.ends_with(parts.second)) reached.insert(parts);
      }
    }
    if (reached.empty()) continue;
    examination checks(subject, seed);
    if (const std::optional<fault> found = checks.run()) report_shrunk(subject, seed, found->property);
    for (const auto& parts : reached) {
      if (checks.runnable && --wanted[parts] == 0) wanted.erase(parts);
    }
  }
}

TEST_CASE("random programs catch a re-inplacer that lacks one safety check") {
  const auto is_caught = [](const program& subject, safety_check left_out, std::size_t& changed) {
    graph after = subject.graph;
    const std::size_t now_in_place = naive_reinplacer(after, program_ops(), left_out).run();
    changed += now_in_place;
    if (now_in_place == 0) return false;
    return compare(subject.graph, after, {.inputs = subject.inputs}).verdict == verdict::differs;
  };
  std::set<safety_check> unnoticed{safety_check::later_read,     safety_check::views,         safety_check::subgraphs,
                                   safety_check::callers_memory, safety_check::own_arguments, safety_check::layout};
  std::size_t changed_safely = 0;
  std::size_t changed_rashly = 0;
  for (std::uint64_t seed = 0; seed < 5000 && (seed < 200 || !unnoticed.empty()); ++seed) {
    INFO("seed " << seed);
    const program subject = random_program(seed, program_style::pure);
    REQUIRE_FALSE(is_caught(subject, safety_check::none, changed_safely));
    std::erase_if(unnoticed, [&](safety_check check) { return is_caught(subject, check, changed_rashly); });
  }
  CHECK(changed_safely > 10);
  CHECK(unnoticed.empty());
}
