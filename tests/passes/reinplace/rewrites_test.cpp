// Writes that need more than a dead base: overwritten values, saved views, concatenations, and several destinations.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {
namespace {

scenario on_a_cache(const std::string& lines, const std::string& header = "# donated: x\n",
                    hoplite_test::graph_type on = hoplite_test::graph_type::flat) {
  return scenario(header + "def f(x: \"f32[8, 4][4, 1]cpu\", y: \"f32[8, 4][4, 1]cpu\", v: \"f32[4][1]cpu\")\n" +
                      replaced(lines, "; ", "\n"),
                  on);
}

std::int64_t bytes_kept(const reinplace_result& result) {
  std::int64_t total = 0;
  for (const hoplite::kept_copy& each : result.kept_copies) total += each.bytes;
  return total;
}

const std::string new_row = "r = aten.select_scatter.default(x, v, 0, 7); ";
const std::string old_row = "old = aten.select.int(x, 0, 7); ";
const std::string halves = "a = aten.slice.Tensor(x, 1, 0, 3); b = aten.slice.Tensor(x, 1, 3, 4); ";

}  // namespace

TEST_CASE("stored graphs copy only what they must") {
  const auto [name, bytes, written] = GENERATE(table<std::string, std::int64_t, std::string>({
      {"later_overwrite", 0, "m.fill_.default(t, x)"},
      {"saved_row", 256, "aten.clone.default(old)"},
      {"split_change_cat", 0, "aten.mul_.Tensor(getitem_1, c);  getitem_1 = c = mul = None\n        return ()"},
  }));
  const hoplite::module before = hoplite_test::read_file(HOPLITE_TEST_DATA "/copies/" + name + ".fx");
  hoplite::module m = before;
  CHECK(bytes_kept(hoplite_test::reinplace(m)) == bytes);
  CHECK_THAT(hoplite_test::print(m), mentions(written));
  CHECK(hoplite_test::verify(before.graph, m.graph, m.ops, {.inputs = m.inputs}).message.empty());
}

TEST_CASE("a call that overwrites a value doesn't read it") {
  const std::string again = "q = aten.select_scatter.default(x, w, 0, ";
  const std::string summed = new_row + "w = aten.sum.dim_IntList(r, [0]); ";
  CHECK(on_a_cache(summed + again + "7); return (q,)").reinplace().kept_copies.empty());
  CHECK(bytes_kept(on_a_cache(summed + again + "6); return (q,)").reinplace()) == 128);
  CHECK(bytes_kept(on_a_cache(summed + again + "7); return (q, r)").reinplace()) == 128);
}

TEST_CASE("an old view is saved, if that is the smaller copy") {
  const auto on = BOTH_GRAPH_TYPES;
  const auto [lines, bytes] = GENERATE(table<std::string, std::int64_t>({
      {old_row + new_row + "return (r, old)", 16},
      {new_row + old_row + "return (r, old)", 16},
      {old_row + new_row + "s = aten.add.Tensor(r, old); return (s,)", 16},
      {old_row + new_row + "q = aten.select_scatter.default(r, old, 0, 2); return (q,)", 16},
      {"old = aten.select.int(x, 1, 0); " + new_row + "return (r, old)", 32},
      // Another user of the storage needs its offset. In the next, the view's own reader does.
      {"bits = aten.view.dtype(x, torch.int32); old = aten.select.int(bits, 0, 7); " + new_row +
           "s = aten.add.Tensor(r, old); return (s,)",
       16},
      {old_row + new_row +
           "s = aten.sum.default(r); p = aten.as_strided_scatter.default(old, s, [], [], 29); return (r, p)",
       128},
      // It is not written, but the outputs must not share a storage.
      {"old = aten.select.int(x, 0, 2); " + new_row + "return (r, old)", 16},
      // These two must go on sharing one.
      {old_row + "other = aten.select.int(x, 0, 2); " + new_row + "return (r, old, other)", 128},
      {"old = aten.t.default(x); " + new_row + "return (r, old)", 128},
  }));
  INFO(lines);
  scenario s = on_a_cache(lines, "# donated: x\n", on);
  const reinplace_result result = s.reinplace();
  CHECK(bytes_kept(result) == bytes);
  CHECK(result.kept_copies.at(0).cause == copy_cause::later_read);
}

TEST_CASE("saved columns don't each take the memory of the whole tensor") {
  const std::string update =
      "a = aten.select.int(x, 1, 0); b = aten.select.int(x, 1, 1); " + new_row + "s = aten.sum.default(r); ";
  SECTION("they are packed for readers that cannot tell") {
    scenario s =
        on_a_cache(update + "c = aten.addcmul.default(s, a, b); return (r, c)", "# donated: x\n", BOTH_GRAPH_TYPES);
    CHECK(bytes_kept(s.reinplace()) == 64);
    CHECK(s.count("contiguous_format") == 2);
    CHECK(s.count("new_empty_strided(") == 0);
  }
  SECTION("an output keeps its strides") {
    scenario s = on_a_cache(update + "c = aten.mul.Tensor(s, a); return (c, b)");
    s.reinplace();
    CHECK(s.count("contiguous_format") == 1);
    CHECK(s.count("new_empty_strided(") == 1);
  }
  SECTION("so does an operand whose order of dimensions shows in a result") {
    scenario s = on_a_cache("h = aten.slice.Tensor(x, 1, 0, 2); old = aten.t.default(h); " + new_row +
                            "s = aten.sum.default(r); c = aten.mul.Tensor(s, old); return (r, c)");
    CHECK(bytes_kept(s.reinplace()) == 64);
    CHECK(s.count("new_empty_strided(") == 1);
  }
  SECTION("of those that keep their gaps, one is alive at a time") {
    const std::string header = "# donated: x\n# op: m::mix(Tensor a, Tensor b) -> Tensor\n";
    const auto mix = [](const std::string& name, const std::string& operands) {
      return name + ": \"f32[4][1]cpu\" = torch.ops.m.mix.default(" + operands + "); ";
    };
    const std::string both = update + mix("c", "s, a") + mix("d", "c, b") + "return (r, d)";
    CHECK(bytes_kept(on_a_cache(both, header).reinplace()) == 128);
    CHECK(bytes_kept(on_a_cache(both, header).reinplace({.lower_peak = false})) == 64);
    const std::string in_turn = "a = aten.select.int(x, 1, 0); " + new_row + mix("c", "r, a") +
                                "b = aten.select.int(r, 1, 1); q = aten.select_scatter.default(r, c, 0, 2); " +
                                mix("d", "q, b") + "return (q, d)";
    CHECK(bytes_kept(on_a_cache(in_turn, header).reinplace()) == 64);
  }
}

TEST_CASE("a concatenation's parts are computed in their places") {
  const auto on = BOTH_GRAPH_TYPES;
  SECTION("in the tensor that they came from") {
    scenario s = on_a_cache(halves + "n = aten.neg.default(b); c = aten.cat.default([a, n], -1); return (c,)",
                            "# donated: x\n", on);
    s.reinplace();
    CHECK_THAT(s.text(), mentions("n = aten.neg_(b)\nreturn (x,)"));
  }
  SECTION("in a new tensor, where they change places") {
    scenario s = on_a_cache(halves + "n = aten.neg.default(b); c = aten.cat.default([n, a], 1); return (c,)",
                            "# donated: x\n", on);
    s.reinplace();
    CHECK(s.count("aten.empty_strided(") == 1);
    CHECK(s.count("aten.neg.out(b") == 1);
    CHECK(s.extra_bytes == -32);
  }
  SECTION("in the tensor that the result is stored in") {
    scenario s = on_a_cache(
        "a = aten.neg.default(v); b = aten.exp.default(v); c = aten.stack.default([a, b]); "
        "r = aten.slice_scatter.default(x, c, 0, 2, 4); return (r,)",
        "# donated: x\n", on);
    s.reinplace();
    CHECK(s.count("out = select") == 2);
    CHECK(s.count("aten.copy_(") + s.count("aten.stack") == 0);
  }
  SECTION("but not over what a later part reads") {
    scenario s = on_a_cache(
        "a = aten.slice.Tensor(x, 0, 0, 4); b = aten.slice.Tensor(x, 0, 4, 8); p = aten.add.Tensor(a, b); "
        "q = aten.sub.Tensor(b, a); c = aten.cat.default([p, q]); return (c,)",
        "# donated: x\n", on);
    s.reinplace();
    CHECK(s.extra_bytes < 0);
  }
}

TEST_CASE("a policy is asked about saved views and concatenations") {
  scenario saved = on_a_cache(old_row + new_row + "return (r, old)");
  const auto adds_no_clone = [&](const hoplite::reinplace_candidate& each) {
    return saved.m.ops[each.op].role != hoplite::role::clone;
  };
  CHECK(bytes_kept(saved.reinplace({.policy = adds_no_clone})) == 128);

  const std::string rest = GENERATE(as<std::string>(), "[a, n], 1); return (c,)", "[n, a], 1); return (c,)",
                                    "[n, a], 1); s = aten.copy_.default(y, c); return ()");
  scenario joined = on_a_cache(halves + "n = aten.neg.default(b); c = aten.cat.default(" + rest);
  const auto keeps_joins = [&](const hoplite::reinplace_candidate& each) {
    return joined.m.ops[each.op].def.joins.empty();
  };
  joined.reinplace({.policy = keeps_joins});
  CHECK(joined.count("aten.cat(") == 1);
}

TEST_CASE("a call writes several destinations") {
  const std::string both = R"(# op: t::both(Tensor x) -> (Tensor, Tensor)
# op: t::both.out(Tensor x, *, Tensor(a!) p, Tensor(b!) q) -> (Tensor(a!), Tensor(b!))
# traits: t::both out = 't::both.out'
# traits: t::both.out overwrites = 'p, q'
)";
  // Reading a copy of y costs less than two stores.
  const auto [given, second, outs] =
      GENERATE(table<std::string, std::string, int>({{"v", "y", 1}, {"y", "y", 1}, {"v", "x", 0}}));
  scenario s = on_a_cache("b = t.both.default(" + given +
                              R"(); p: "f32[8, 4][4, 1]cpu" = b[0]; q: "f32[8, 4][4, 1]cpu" = b[1]; )" +
                              "c = aten.copy_.default(x, p); d = aten.copy_.default(" + second + ", q); return ()",
                          both);
  s.reinplace();
  CHECK(s.count("t.both.out(") == outs);
  CHECK(s.count("aten.copy_(") == 2 - 2 * outs);
  CHECK(s.count("aten.clone(") == (given == "y" ? 1 : 0));
}

TEST_CASE("a twin may be element-wise in one operand alone") {
  const std::string mix = R"(# donated: x
# op: t::mix(Tensor o, Tensor near, Tensor far) -> Tensor
# op: t::mix_(Tensor(a!) o, Tensor near, Tensor far) -> ()
# traits: t::mix copies_base = True, in_place = 't::mix_', elementwise_in = 'near'
)";
  const auto [operands, bytes] =
      GENERATE(table<std::string, std::int64_t>({{"x, y", 0}, {"y, x", 128}, {"row, y", 16}}));
  scenario s = on_a_cache(
      R"(row = aten.select.int(x, 0, 0); m: "f32[8, 4][4, 1]cpu" = t.mix.default(x, )" + operands + "); return (m,)",
      mix);
  CHECK(bytes_kept(s.reinplace()) == bytes);
}

}  // namespace reinplace_tests
