// Loops and other subgraphs that write their operands.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

namespace {

/// A loop over `(n, carries...)` whose body is given by the lines.
std::string loop(const std::string& head, const std::string& carries, const std::string& tail,
                 const std::string& body) {
  const std::string inputs =
      R"((n: "i64[][]cpu", a: "f32[4][1]cpu", b: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"))";
  return replaced(
      program(head + "; n = aten.zeros.default([], dtype = torch.int64); test = self.test; body = self.body; " +
              "w = hop.while_loop(test, body, " + carries + "); " + tail + "; def test" + inputs +
              "; go = aten.lt.Scalar(n, 3); return go; def body" + inputs + "; m = aten.add.Tensor(n, 1); " + body),
      "\n\n", "\n");
}

}  // namespace

TEST_CASE("a loop updates its carries in place where it can") {
  const std::string stored = "r = w[1]; c = aten.copy_.default(x, r); return ()";
  const std::string updates = "p = put(a); return (m, p)";
  const auto on = BOTH_GRAPH_TYPES;
  SECTION("a carry that is copied back is updated in place") {
    scenario s(loop("", "(n, x), (y, i, z)", stored, updates), on);
    s.reinplace();
    CHECK(s.copies() + s.count("aten.copy_(") == 0);
  }
  SECTION("a carry that must not change is copied once, outside") {
    scenario s(loop("", "(n, x), (y, i, z)", "r = w[1]; return (r,)", updates), on);
    s.reinplace();
    CHECK_THAT(s.text(), mentions("(n, clone), (y, i, z)") && mentions("aten.index_put_("));
  }
  SECTION("so is one that is also captured") {
    scenario s(loop("", "(n, x), (x, i, z)", stored,
                    "s = aten.sum.default(b); p = aten.index_put.default(a, [i], s); return (m, p)"),
               on);
    s.reinplace();
    CHECK_THAT(s.text(), mentions("(n, clone), (x, i, z)"));
  }
  SECTION("of a repeated carry, only the second is") {
    scenario s(loop("c = aten.cos.default(x)", "(n, c, c), (i, z)",
                    "r = w[1]; s = w[2]; u = aten.add.Tensor(r, s); return (u,)",
                    "p = put(a); q = aten.index_put.default(b, [i], z); return (m, p, q)"),
               on);
    s.reinplace();
    CHECK(s.copies() == 1);
    CHECK(s.count("aten.index_put_(") == 2);
  }
  SECTION("swapped carries trade their memory") {
    scenario s(loop("c = aten.cos.default(x); d = aten.cos.default(y)", "(n, c, d), (i, z)", "r = w[1]; return (r,)",
                    "p = put(a); return (m, b, p)"),
               on);
    s.reinplace();
    CHECK(s.copies() == 0);
  }
  SECTION("a capture whose contents matter is never written") {
    scenario s(loop("c = aten.cos.default(y)", "(n, x), (c, i, z)", "r = w[1]; return (r,)",
                    "p = aten.index_put.default(b, [i], z); q = aten.add.Tensor(a, p); return (m, q)"),
               on);
    s.reinplace();
    CHECK(s.count("aten.index_put(") == 1);
  }
  SECTION("after zero trips the result is the input, so it may not be written") {
    scenario s(
        loop("", "(n, x), (y, i, z)", "a = w[1]; p = put(a); return (p,)", "q = aten.add.Tensor(a, b); return (m, q)"),
        on);
    s.reinplace();
    CHECK(s.count("aten.index_put(") == 1);
  }
  SECTION("an option keeps writes out of bodies") {
    scenario s(loop("", "(n, x), (y, i, z)", stored, updates), on);
    s.reinplace({.write_in_subgraphs = false});
    CHECK(s.count("aten.index_put(") == 1);
  }
}

TEST_CASE("an old view is saved from a subgraph that updates its base") {
  const std::string head = "c = aten.cos.default(x); old = aten.select.int(c, 0, 1)";
  const std::string reads = "s = aten.sum.default(r); u = aten.mul.Tensor(s, old); return (u,)";
  const std::string text = GENERATE_COPY(
      loop(head, "(n, c), (y, i, z)", "r = w[1]; " + reads, "p = put(a); return (m, p)"),
      program(head + "; g = self.g; w = hop.invoke_subgraph(g, 'g', c, i, z); r = w[0]; " + reads +
              R"(; def g(a: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"); p = put(a); return (p,))"));
  scenario s(text, BOTH_GRAPH_TYPES);
  const reinplace_result result = s.reinplace();
  REQUIRE(result.kept_copies.size() == 1);
  CHECK(result.kept_copies[0].bytes == 4);
  CHECK(s.count("aten.index_put_(") == 1);
}

TEST_CASE("carries trade their memory where the loop's declaration allows it") {
  const std::string fresh = "c = aten.cos.default(x); d = aten.cos.default(y)";
  const std::string both = "r = w[1]; s = w[2]; return (r, s)";
  const std::string swaps = "p = put(a); q = aten.clone.default(b); return (m, q, p)";
  const auto on = BOTH_GRAPH_TYPES;
  SECTION("swapped") {
    scenario s(loop(fresh, "(n, c, d), (i, z)", both, swaps), on);
    CHECK(s.reinplace().kept_copies.empty());
    CHECK(s.count("return (m, b, p)") == 1);
  }
  SECTION("shifted, with a new value in front") {
    scenario s(loop(fresh, "(n, c, d), (i, z)", both, "q = aten.flip.default(b, [0]); k = put(a); return (m, q, k)"),
               on);
    CHECK(s.reinplace().kept_copies.empty());
  }
  SECTION("inputs that are stored back could end up in each other's place, so they are copied, once") {
    scenario s(loop("", "(n, x, y), (i, z)",
                    "r = w[1]; s = w[2]; c = aten.copy_.default(x, r); d = aten.copy_.default(y, s); return ()", swaps),
               on);
    s.reinplace();
    CHECK(s.count("aten.clone(x)") + s.count("aten.clone(y)") == 2);
    CHECK(s.copies() == 2);
  }
  SECTION("not in a loop that doesn't declare it") {
    scenario s("# traits: higher_order::while_loop exchanges_carries = False\n" +
                   loop(fresh, "(n, c, d), (i, z)", both, swaps),
               on);
    CHECK(s.reinplace().kept_copies.size() == 2);
  }
}

TEST_CASE("a loop that stacks its carries writes none, as it still holds the earlier ones") {
  const std::string carry = GENERATE("x", "c");
  const std::string update = GENERATE("put(a)", "aten.add.Tensor(a, b)");
  const std::string text = loop("c = aten.cos.default(x)", "(n, " + carry + "), (y, i, z)", "r = w[1]; return (r,)",
                                "p = " + update + "; return (m, p)");
  scenario s(replaced(text, "while_loop", "while_loop_stack_output"), BOTH_GRAPH_TYPES);
  s.reinplace({.reuse_buffers = true});
  CHECK(s.count("_(a, ") + s.count("_(n, ") + s.count("aten.clone(") == 0);
}

TEST_CASE("a loop writes a capture whose contents no trip needs") {
  const auto [later, copies] = GENERATE(table<std::string, int>({{"return (r,)", 0}, {"return (r, c)", 1}}));
  scenario s(loop("c = aten.cos.default(y)", "(n, x), (c, i, z)", "r = w[1]; " + later,
                  "f = aten.copy.default(b, a); p = aten.flip.default(f, [0]); return (m, p)"),
             BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK(s.count("aten.copy(b, a)") == copies);
  CHECK(s.count("aten.copy_(b, a)") == 1 - copies);
}

TEST_CASE("scratch may be stored part by part, if each trip reads only what it has stored") {
  const std::string low = "h = aten.slice.Tensor(a, 0, 0, 2); f = aten.slice_scatter.default(b, h, 0, 0, 2); ";
  const auto [reads, copies] = GENERATE(table<std::string, std::size_t>({
      {"k = aten.slice.Tensor(f, 0, 1, 2); s = aten.sum.default(k)", 0},
      {"k = aten.slice_scatter.default(f, h, 0, 2, 4); s = aten.sum.default(k)", 0},
      {"k = aten.slice.Tensor(f, 0, 1, 3); s = aten.sum.default(k)", 1},
      {"k = aten.slice_scatter.default(f, h, 0, 1, 3); s = aten.sum.default(k)", 1},
      {"k = aten.slice.Tensor(f, 0, 0, 2); e = aten.as_strided.default(k, [4], [1]); s = aten.sum.default(e)", 1},
  }));
  scenario s(loop("c = aten.cos.default(y)", "(n, x), (c, i, z)", "r = w[1]; return (r,)",
                  low + reads + "; p = aten.add.Tensor(a, s); return (m, p)"),
             BOTH_GRAPH_TYPES);
  const reinplace_result result = s.reinplace();
  REQUIRE(result.kept_copies.size() == copies);
  if (copies > 0) CHECK_THAT(result.kept_copies[0].reason, !mentions("the caller still owns"));
}

TEST_CASE("a loop leaves in place the part of its carry that a concatenation passes on") {
  scenario s(loop("c = aten.cos.default(x)", "(n, c), (y, i, z)", "r = w[1]; return (r,)",
                  "h = aten.slice.Tensor(a, 0, 0, 2); k = aten.slice.Tensor(a, 0, 2, 4); e = aten.mul.Tensor(k, z); "
                  "p = aten.cat.default([h, e]); return (m, p)"),
             BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK(s.count("aten.cat(") + s.copies() == 0);
  CHECK(s.count("aten.mul_.Tensor(") == 1);
}

TEST_CASE("a branch writes an operand that another overlaps, once it has done with that") {
  const std::string inputs = R"((a: "f32[4][1]cpu", b: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu"))";
  const auto [rest, copies] = GENERATE(table<std::string, int>({
      {"return (p,)", 0},
      {"e = aten.sum.default(b); q = aten.index_put.default(p, [i], e); return (q,)", 0},
      {"q = aten.add.Tensor(p, b); return (q,)", 1},
  }));
  scenario s(
      program("c = aten.cos.default(x); k = aten.gt.Scalar(z, 0); yes = self.yes; no = self.no; "
              "w = hop.cond(k, yes, no, (c, c, i, z)); r = w[0]; return (r,); def yes" +
              inputs + "; p = put(a); " + rest + "; def no" + inputs + "; p = aten.flip.default(b, [0]); return (p,)"),
      BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK(s.copies() == copies);
}

TEST_CASE("scan and map_impl update their operands in place") {
  const std::string body =
      "; def g(a: \"f32[4][1]cpu\", row: \"f32[][]cpu\", i: \"i64[2][1]cpu\"); "
      "p = aten.index_put.default(a, [i], row); s = aten.sum.default(p); return [p, s]";
  scenario scan(program(
      "g = self.g; w = hop.scan(g, [x], [y], (i,)); r = w[0]; ys = w[1]; c = aten.copy_.default(x, r); return (ys,)" +
      body));
  CHECK(scan.reinplace().kept_copies.empty());
  CHECK(scan.count("aten.index_put_(") == 1);

  scenario map(R"(def f(x: "f32[3, 4][4, 1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu")
    rows = aten.cos.default(x)
    g = self.g
    w = hop.map_impl(g, [rows], [i, z])
    r = w[0]
    return (r,)
    def g(a: "f32[4][1]cpu", i: "i64[2][1]cpu", z: "f32[][]cpu")
    p = aten.index_put.default(a, [i], z)
    return (p,))");
  map.reinplace();
  CHECK(map.copies() == 0);
}

TEST_CASE("a loop that may make no trip returns no input that was written early") {
  scenario s(loop("p = put(x); c = aten.copy_.default(x, p)", "(n, p, y), (i, z)", "r = w[1]; return (r,)",
                  "d = aten.flip.default(a, [0]); return (m, d, b)"));
  const reinplace_result result = s.reinplace();
  CHECK(s.count("aten.index_put_(x") == 1);
  REQUIRE(result.kept_copies.size() == 1);
  CHECK(result.kept_copies[0].cause == copy_cause::escapes);
}

TEST_CASE("a shared body is cloned for the caller that cannot give its operand away") {
  scenario s(
      program(
          "g = self.g; p = hop.invoke_subgraph(g, 'g', x, i, z); a = p[0]; q = hop.invoke_subgraph(g, 'g', y, i, z); "
          "b = q[0]; c = aten.copy_.default(x, a); return (b,); "
          "def g(a: \"f32[4][1]cpu\", i: \"i64[2][1]cpu\", z: \"f32[][]cpu\"); p = put(a); return (p,)"),
      BOTH_GRAPH_TYPES);
  s.reinplace();
  CHECK(s.count("aten.index_put_(") == 1);
  CHECK(s.count("aten.index_put(") == 1);
  CHECK(s.count("aten.copy_(") == 0);
}

TEST_CASE("a subgraph that only reads an operand doesn't pin it") {
  scenario s(
      program("a = aten.cos.default(x); g = self.g; r = hop.invoke_subgraph(g, 'g', a); s = r[0]; p = put(a); "
              "return (p, s); def g(a: \"f32[4][1]cpu\"); s = aten.sum.default(a); return (s,)"));
  s.reinplace();
  CHECK(s.copies() == 0);
}

}  // namespace reinplace_tests
