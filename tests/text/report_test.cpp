// Notes on kept copies, and reports as text, JSON and DOT.
#include <hoplite/analysis/cost.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/report_json.hpp>

#include "graph_texts.hpp"
#include "support/passes.hpp"

namespace text_test {

TEST_CASE("notes and pictures name kept copies, and mark what is written in place") {
  const module m = parse(graph_of("x: $M", "f = self.f\ny = $hop.wrap(f, x)\nreturn ()") +
                         nested("f", "a: $M", R"(old: $M = $aten.clone.default(a)
row: $R = $aten.select.int(a, 0, 0)
zero_: $R = $aten.zero_.default(row)
sum_1 = $aten.sum.default(old)
return ())"));
  const kept_copy copy{node_named(m, "old"), 4096, copy_cause::later_read, node_named(m, "sum_1"), "a is read", "wait"};
  const std::vector<copy_note> notes = describe_copies(m.graph, {&copy, 1});
  CHECK(to_text(notes.at(0), "g.fx", "note") ==
        "g.fx: note: old in f copies 4,096 bytes: a is read [later_read]\n"
        "    forced by the read in sum_1\n    to remove it: wait\n");
  const std::string dot = print_dot(m, notes);
  CHECK(holds(dot, "subgraph cluster_1 {\nlabel=\"f\""));
  CHECK(holds(dot, R"(label="x\nf32[4, 6][6, 1]cpu\nwritten in place")"));
  CHECK(holds(dot, R"(kept copy: a is read", style=filled, fillcolor=salmon)"));
}

namespace {

report reinplaced(const std::string& text) {
  module m = parse(text);
  report found{.file = "g.fx", .before = cost_of(m.graph, m.ops)};
  const reinplace_result result = hoplite_test::reinplace(m);
  hoplite_test::name_nodes(m);
  found.after = cost_of(m.graph, m.ops);
  found.copies = describe_copies(m.graph, result.kept_copies);
  return found;
}

}  // namespace

TEST_CASE("symbolic sizes are expressions in notes and totals, as text and as JSON") {
  const report found = reinplaced(graph_of(R"(x: "f32[s0, 6][6, 1]cpu", row: $R)",
                                           R"(y: "f32[s0, 6][6, 1]cpu" = $aten.select_scatter.default(x, row, 0, 1)
return (y,))"));
  CHECK_THAT(to_text(found), mentions("y copies 24*s0 bytes") && !mentions("leave out") &&
                                 mentions("bytes copied             24*s0           24*s0\n") &&
                                 mentions("peak bytes               24*s0           24*s0\n"));
  const auto json = nlohmann::json::parse(to_json_text(found));
  CHECK(json["kept_copies"][0]["bytes"] == 0);
  CHECK(json["kept_copies"][0]["symbolic_bytes"] == "24*s0");
  CHECK(json["after"]["bytes_copied"] == 0);
  CHECK(json["after"]["symbolic_bytes"]["copied"] == "24*s0");
}

TEST_CASE("a long expression gets its own line, and a total that has none says what it leaves out") {
  report found;
  found.before.symbolic_peak_bytes = sym::symbol("batch_size") * sym::symbol("tokens");
  found.after = {.peak_bytes = 4096, .all_sizes_known = false};
  CHECK_THAT(to_text(found),
             mentions("peak bytes\n    before: batch_size*tokens\n    after:  4,096\n") && mentions("leave out"));
}

TEST_CASE("the note on a kept clone names the use that needs it") {
  struct expectation {
    std::string lines;
    const char* because;
    const char* read;
  };
  const std::string made = "a: $M = $aten.sin.default(x)\n";
  const std::string cloned = made + "c: $M = $aten.clone.default(a)\n";
  const std::string packed = made + R"(t: "f32[6, 4][1, 6]cpu" = $aten.t.default(a)
c: "f32[6, 4][4, 1]cpu" = $aten.clone.default(t, memory_format = torch.contiguous_format)
s: "f32[][]cpu" = $aten.sum.default(c)
)";
  for (const expectation& each : std::vector<expectation>{
           {cloned + "return (a, c)", "both are outputs", ""},
           {"c: $M = $aten.clone.default(x)\nreturn (c,)", "an output needs the clone, and the caller still owns x",
            ""},
           {"c: $M = $aten.clone.default(x)\nu: $M = $aten.relu_.default(c)\ns: $M = $aten.cos.default(c)\nreturn (s,)",
            "u updates the clone, and the caller still owns x", "u"},
           {cloned + "u: $M = $aten.relu_.default(a)\ns: $M = $aten.add.Tensor(a, c)\nreturn (s,)",
            "u updates a, and s needs the old value", "s"},
           {cloned + "u: $M = $aten.relu_.default(c)\ns: $M = $aten.add.Tensor(a, c)\nreturn (s,)",
            "u updates the clone, and s needs a as it was", "s"},
           {packed + "return (s,)", "s needs the clone's layout", "s"},
           {packed + "return (s, c)", "an output needs the clone's layout", ""},
           {packed + "v: \"f32[24][1]cpu\" = $aten.view.default(c, [24])\nreturn (s, v)", "v needs the clone's layout",
            "v"},
           {made + R"(row: $R = $aten.select.int(a, 0, 1)
c: $R = $aten.clone.default(row)
s: $R = $aten.cos.default(c)
w: "f32[2][1]cpu" = $aten.as_strided.default(c, [2], [1], 0)
z: "f32[2][1]cpu" = $aten.cos.default(w)
return (s, z))",
            "w needs the clone's layout", "w"},
       }) {
    INFO(each.lines);
    const report found = reinplaced(graph_of("x: $M", each.lines));
    REQUIRE(found.copies.size() == 1);
    CHECK(found.copies[0].cause == copy_cause::explicit_clone);
    CHECK_THAT(found.copies[0].reason, mentions(concat(" because ", each.because)));
    CHECK(found.copies[0].read == each.read);
  }
}

}  // namespace text_test
