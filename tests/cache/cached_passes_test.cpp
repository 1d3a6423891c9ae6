// Cached passes as a host uses them: through public headers, with any store.
#include <hoplite/cache/cached_passes.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/verify.hpp>

#include "cache/renaming.hpp"
#include "cache/scratch.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace cached_passes {

using namespace hoplite;
using namespace hoplite::testing;

module stored(const std::string& name) { return hoplite_test::read_file(HOPLITE_TEST_DATA "/" + name); }

/// All that the notes say, with nodes by id.
std::vector<std::string> spelled(const pass_notes& notes) {
  using detail::concat;
  std::vector<std::string> lines = notes.warnings;
  lines.push_back(concat("rewritten ", notes.functionalized.rewritten));
  for (const kept_write& write : notes.functionalized.kept_writes) {
    lines.push_back(concat("write ", write.node.index, ' ', write.reason));
  }
  for (const kept_copy& copy : notes.reinplaced.kept_copies) {
    lines.push_back(concat("copy ", copy.node.index, ' ', copy.bytes, ' ', copy.cause, ' ', copy.read.index, ' ',
                           copy.reason, ' ', copy.remedy));
  }
  for (const lowered_call& call : notes.reinplaced.calls) {
    lines.push_back(concat("call ", call.node.index, ' ', call.candidates, ' ', call.in_place, ' ', call.cloned, ' ',
                           call.missed, ' ', call.missed_bytes));
  }
  for (const auto& [before, after] : notes.reinplaced.order) lines.push_back(concat(before.index, '<', after.index));
  for (const node_id node : notes.reinplaced.in_place) lines.push_back(concat("in place ", node.index));
  return lines;
}

/// Counts how often the passes really run.
struct host {
  int runs = 0;

  pass_notes run(graph& g, const module& m) {
    ++runs;
    return {functionalize(g, m.ops, {.inputs = m.inputs}), reinplace(g, m.ops, {.inputs = m.inputs})};
  }

  template <class Store>
  cached_run run_through(compile_cache<Store>& cache, module& m, std::string_view identity = "1") {
    return run_cached(cache, m.graph, m.ops, identity, [&](graph& g) { return run(g, m); }, {.inputs = m.inputs});
  }
};

TEST_CASE("A host gets a pass's result from the cache") {
  module m = stored("inplace/reader_needs_both.fun.fx");
  const graph original = m.graph;
  graph& g = m.graph;
  const op_table& ops = m.ops;
  compile_cache cache{memory_store()};
  for (const cache_outcome expected : {cache_outcome::miss, cache_outcome::hit}) {
    g = original;
    const auto passes = [&](graph& given) { return pass_notes{.reinplaced = reinplace(given, ops)}; };
    const cached_run done = run_cached(cache, g, ops, "reinplace, default parameters", passes);
    CHECK(done.outcome == expected);
    REQUIRE(done.notes.reinplaced.kept_copies.size() == 1);
    CHECK(g.name(done.notes.reinplaced.kept_copies[0].read) == "sub");
    CHECK(verify(original, g, ops));
  }
}

TEST_CASE("An entry on disk gives a renamed graph the nodes, ids and notes of its own cold run") {
  const std::string name = GENERATE("graphs/llama_serve_2_sym.mut.fx", "graphs/decode_loop_in_place.mut.fx",
                                    "inplace/reader_needs_both.fun.fx", "inplace/reader_after_write.fun.fx");
  INFO(name);
  const scratch_directory scratch;
  host user;
  module cold = stored(name);
  add_digests(cold);
  module warm = cold;
  module renamed = cold;
  std::mt19937 random(1);
  rename_everything(renamed, random);
  compile_cache first{disk_store({scratch.path()})};
  compile_cache second{disk_store({scratch.path()})};
  CHECK(user.run_through(first, renamed).outcome == cache_outcome::miss);
  const cached_run hit = user.run_through(second, warm);
  CHECK(hit.outcome == cache_outcome::hit);
  CHECK(hit.warnings.empty());
  CHECK(user.runs == 1);
  CHECK(spelled(hit.notes) == spelled(user.run(cold.graph, cold)));
  CHECK(live_nodes(warm.graph) == live_nodes(cold.graph));
  CHECK(hoplite_test::print(warm) == hoplite_test::print(cold));
}

TEST_CASE("Other passes, other facts about inputs and another operator table each miss") {
  const std::string text = hoplite_test::file_text(HOPLITE_TEST_DATA "/inplace/reader_needs_both.fun.fx");
  compile_cache cache{memory_store()};
  host user;
  const auto outcome_with = [&](const std::string& header, std::string_view identity) {
    module m = hoplite_test::read(header + text);
    return user.run_through(cache, m, identity).outcome;
  };
  CHECK(outcome_with("", "1") == cache_outcome::miss);
  CHECK(outcome_with("", "2") == cache_outcome::miss);
  CHECK(outcome_with("# donated: x_1\n", "1") == cache_outcome::miss);
  CHECK(outcome_with("# op: host::unused(Tensor x) -> Tensor\n", "1") == cache_outcome::miss);
  CHECK(outcome_with("", "1") == cache_outcome::hit);
}

TEST_CASE("A graph with no key gets its passes all the same, unless the cache is strict") {
  module m = stored("keys/tensor_constant.a.fx");
  host user;
  compile_cache cache{memory_store()};
  const cached_run done = user.run_through(cache, m);
  CHECK(done.outcome == cache_outcome::bypass);
  REQUIRE(done.warnings.size() == 1);
  CHECK_THAT(done.warnings[0], mentions("has no digest"));
  CHECK(cache.counters().inner == layer_counters{.bypass = 1});
  compile_cache strict{memory_store(), {.strict = true}};
  CHECK_THROWS_AS(user.run_through(strict, m), strict_cache_error);
  CHECK(user.runs == 1);
}

TEST_CASE("A cached pass's error has the caller's names, and nothing is stored") {
  module m = stored("inplace/reader_needs_both.fun.fx");
  compile_cache cache{memory_store()};
  const auto refuse = [](graph& g) -> pass_notes { fail("cannot take ", g.name(g.inputs(graph::entry())[0])); };
  CHECK_THROWS_WITH(run_cached(cache, m.graph, m.ops, "1", refuse), "cannot take x_1");
  CHECK(cache.store().usage().keys == 0);
}

/// Halves the code that it finds, past any checksum.
struct halving_store : memory_store {
  find_result find(digest key, entry_filter accept) {
    find_result found = memory_store::find(key, accept);
    if (found.entry) found.entry->code.resize(found.entry->code.size() / 2);
    return found;
  }
};

TEST_CASE("An entry that is no graph is a bypass with a warning") {
  module first = stored("inplace/reader_after_write.fun.fx");
  module second = first;
  compile_cache cache{halving_store()};
  host user;
  CHECK(user.run_through(cache, first).outcome == cache_outcome::miss);
  const cached_run done = user.run_through(cache, second);
  CHECK(done.outcome == cache_outcome::bypass);
  CHECK(done.warnings == std::vector<std::string>{"the cache was bypassed: the cached graph is malformed"});
  CHECK(hoplite_test::print(second) == hoplite_test::print(first));
}

}  // namespace cached_passes
