// The graphs that releases have stored in cache entries. No other release has their keys, so they are read directly.
#include <hoplite/cache/detail/stored_graph/graph_reader.hpp>
#include <hoplite/cache/record.hpp>
#include <hoplite/passes/cache_key.hpp>

#include "cache/scratch.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace stored_graphs {

using namespace hoplite;

std::string sample(const std::string& name) { return testing::contents_of(HOPLITE_TEST_DATA "/release/" + name); }

TEST_CASE("The cached pass of release 0.2 opens") {
  const digest key = parse_digest("c985b25124ddc903028e684cbc49adea").value();
  const decoded_record record = decode_record(key, sample("cached_v1_0_2.entry"));
  REQUIRE((record.damage.empty() && record.entries.size() == 1));

  // The entry names operators by their ids in this table, and its stand-ins derive from the graph's key in 0.2.
  op_table ops;
  ops.add({.schema = "python::getitem(Any tuple, Any index) -> Any", .role = role::getitem});
  const module given = hoplite_test::read(sample("cached_0_2.fx"), ops);
  cache_key_result keyed = cache_key(given.graph, given.ops);
  keyed.key = parse_digest("6cbc967efda6dc1c65c629bd409181fa");
  const detail::caching::stand_ins names(given.graph, given.ops, keyed);
  const auto decode = [&](std::string_view code) {
    return detail::caching::graph_reader(code, given.ops, names).read();
  };
  const detail::caching::decoded_graph stored = decode(record.entries[0].code);

  module found = given;
  found.graph = stored.graph;
  CHECK(hoplite_test::print(found) == hoplite_test::print(hoplite_test::read(sample("cached_0_2.result.fx"), ops)));
  const auto node = [&](std::string_view name) { return hoplite_test::node_named(found, name); };
  CHECK(found.graph.source_line(node("other")) == "model.py:5 in step, code: other = put(held, new)");

  const pass_notes& notes = stored.notes;
  CHECK(notes.warnings == std::vector<std::string>{"about x"});
  const kept_write& write = notes.functionalized.kept_writes.at(0);
  CHECK((notes.functionalized.rewritten == 2 && write.node == node("new") && write.reason == "it stays"));
  const kept_copy& copy = notes.reinplaced.kept_copies.at(0);
  CHECK((copy.node == node("other") && copy.cause == copy_cause::read_only && !copy.read));
  CHECK((copy.reason.starts_with("other updates held") && copy.remedy.starts_with("donate")));
  CHECK(to_string(copy.symbolic_bytes) == "16*s0");
  const lowered_call& call = notes.reinplaced.calls.at(0);
  CHECK(
      (call.candidates == 4 && call.in_place == 3 && call.cloned == 2 && call.missed == 1 && call.missed_bytes == 16));
  const ordering_edge& edge = notes.reinplaced.order.at(0);
  CHECK((edge.before == node("old") && edge.after == node("new")));
  CHECK(notes.reinplaced.in_place == std::vector{node("new"), node("pick"), node("put")});

  CHECK_THROWS_WITH(decode('\x63' + record.entries[0].code.substr(1)), mentions("format version is 99"));
}

}  // namespace stored_graphs
