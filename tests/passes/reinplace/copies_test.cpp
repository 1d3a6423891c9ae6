// Which copies go, and which stay.
#include "passes/reinplace/programs.hpp"

namespace reinplace_tests {

TEST_CASE("only the clones that are needed stay, in the written order and after reordering") {
  const auto [name, lines, clones, best] = GENERATE(table<std::string, std::string, int, int>({
      {"only its size is read", "a = aten.cos.default(x); p = put(a); e = aten.ones_like.default(a); return (p, e)", 0,
       0},
      {"the old value is returned", "a = aten.cos.default(x); p = put(a); return (p, a)", 1, 1},
      {"an alias is read later",
       "c = aten.cos.default(x); a = aten.alias.default(c); p = put(a); d = aten.cos.default(c); "
       "r = aten.add.Tensor(p, d); return (r,)",
       1, 0},
      {"an input", "p = put(x); return (p,)", 1, 1},
      {"a temporary", "a = aten.cos.default(x); p = put(a); return (p,)", 0, 0},
      {"an input that is copied back", "p = put(x); c = aten.copy_.default(x, p); return (x,)", 0, 0},
      {"a dead view", "s = aten.select.int(x, 0, 0); r = bump(x); n = r[1]; c = aten.copy_.default(x, n); return ()", 0,
       0},
      {"a view that is returned",
       "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; c = aten.copy_.default(x, n); return (w,)", 0, 0},
      {"a view that is read before the store",
       "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; u = aten.mul.Tensor(w, 10); "
       "c = aten.copy_.default(x, n); return (u,)",
       1, 0},
      {"a dead update", "w = aten.select.int(x, 0, 2); r = bump(x); n = r[1]; return ()", 0, 0},
      {"a disjoint view is returned",
       "a = aten.cos.default(x); w = aten.select.int(a, 0, 2); r = v2(t.bump.default, _x_base_index = 0, _x_size = (), "
       "_x_stride = (), _x_storage_offset = 0, _all_bases = [a]); n = r[1]; s = aten.sum.default(n); return (w, s)",
       1, 0},
      {"an overlapping view is returned",
       "a = aten.cos.default(x); w = aten.select.int(a, 0, 0); r = v2(t.bump.default, _x_base_index = 0, _x_size = (), "
       "_x_stride = (), _x_storage_offset = 0, _all_bases = [a]); n = r[1]; return (w, n)",
       1, 1},
      {"dead by the overwrite",
       "r = bump(x); n = r[1]; s = aten.sum.default(n); c = aten.copy_.default(x, y); return (s,)", 0, 0},
      {"alive after the overwrite", "r = bump(x); n = r[1]; c = aten.copy_.default(x, y); return (n,)", 1, 1},
      {"read after the overwrite",
       "r = bump(x); n = r[1]; c = aten.copy_.default(x, y); s = aten.add.Tensor(n, x); return (s,)", 1, 1},
      {"through views",
       "a = aten.view.default(x, [2, 2]); p = put(a); b = aten.view.default(p, [4]); c = aten.copy_.default(x, b); "
       "return ()",
       0, 0},
      {"stored turned",
       "a = aten.view.default(x, [2, 2]); p = put(a); b = aten.t.default(p); c = aten.copy_.default(a, b); return ()",
       1, 1},
      {"an attribute", "a: \"f32[4][1]cpu\" = self.state; p = put(a); s = aten.sum.default(p); return (s,)", 1, 1},
      {"an attribute that is stored",
       "a: \"f32[4][1]cpu\" = self.state; p = put(a); c = aten.copy_.default(a, p); return ()", 0, 0},
  }));
  INFO(name);
  const auto on = BOTH_GRAPH_TYPES;
  scenario plain(program(lines), on);
  plain.reinplace(as_written);
  CHECK(plain.copies() == clones);
  scenario tuned(program(lines), on);
  tuned.reinplace();
  CHECK(tuned.copies() == best);
  CHECK(tuned.count("v2(") == 0);
}

TEST_CASE("undefined contents are not copied") {
  const std::string call = GENERATE("v1(t.foo.default, x = o, y = y)",
                                    "v2(t.foo.default, _x_base_index = 0, _y_base_index = 1, _all_bases = [o, y])");
  scenario s(program("o = aten.empty_like.default(x); r = " + call +
                     "; n = r[1]; m = r[2]; p = aten.mul.Tensor(o, n); c = aten.copy_.default(y, m); return (n, p)"),
             BOTH_GRAPH_TYPES);
  const reinplace_result result = s.reinplace();
  CHECK(s.count("aten.empty_like(") == 2);
  CHECK(s.copies() == 0);
  CHECK(result.kept_copies.empty());
  CHECK(missed(result) == 1);
  CHECK(result.calls.at(0).missed_bytes == 16);
}

TEST_CASE("round trips keep no clone") {
  const std::string lines = GENERATE(
      "a = aten.empty_like.default(x); b = aten.empty_like.default(x); c = t.sin_cos.default(x, a, b); "
      "q = aten.mul.Tensor(x, x); return (a, b, q)",
      "a = t.sin.default(x, y); b = t.sin.default(y, y); c = t.sin.default(y, y); return (y,)",
      "o = aten.empty_like.default(x); a = t.sin.default(x, o); b = t.sin.default(o, o); c = t.sin.default(o, o); "
      "return (o,)",
      "p = aten.select.int(x, 0, 0); q = aten.select.int(x, 0, 1); c = t.bump_all.default([p, q]); return ()");
  scenario s(program(lines), BOTH_GRAPH_TYPES);
  const reinplace_result result = s.round_trip(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK(s.copies() + s.count("aten.copy_(") == 0);
  CHECK(missed(result) == 0);
}

TEST_CASE("a list of views is written in place") {
  const std::string lines =
      "p = aten.select.int(x, 0, 0); q = aten.select.int(x, 0, 1); c = t.bump_all.default([p, q]); return ()";
  scenario v1(program(lines));
  v1.round_trip(wrapper_form::v1, as_written);
  CHECK(v1.count("aten.clone(") == 2);
  scenario v2(program(lines));
  v2.round_trip();
  CHECK_THAT(v2.text(),
             mentions("as_strided = aten.as_strided(x, [], [], 0)\nas_strided_1 = aten.as_strided(x, [], [], 1)\n"
                      "c = t.bump_all([as_strided, as_strided_1])\nreturn ()"));
}

TEST_CASE("a kernel's fresh output needs no clone") {
  const std::string call =
      "k = hop.triton_kernel_wrapper_functional(kernel_idx = 0, constant_args_idx = 0, grid = [(1, 1, 1)], "
      "tma_descriptor_metadata = {}, kwargs = {'in': x, 'out': o}, tensors_to_clone = ['out']); n = k['out']; ";
  scenario fresh(program("o = aten.cos.default(y); " + call + "return (n,)"), BOTH_GRAPH_TYPES);
  fresh.reinplace();
  CHECK(fresh.copies() == 0);
  CHECK(fresh.count("triton_kernel_wrapper_mutation(") == 1);
  scenario needed(program("o = aten.cos.default(y); " + call + "return (n, o)"));
  needed.reinplace();
  CHECK(needed.copies() == 1);
}

TEST_CASE("two candidates on one storage are both written where they can be") {
  scenario same(program("r = v1(t.sin_cos.default, x = y, a = x, b = x); a = r[1]; b = r[2]; s = aten.sum.default(b); "
                        "c = aten.copy_.default(x, a); return (s,)"),
                BOTH_GRAPH_TYPES);
  const reinplace_result result = same.reinplace();
  CHECK_THAT(same.text(), mentions("t.sin_cos(y, x, clone)"));
  CHECK(result.calls.at(0).cloned == 1);
  CHECK(missed(result) == 0);

  scenario merged(
      program("o = aten.ones_like.default(x); r = v1(t.sin_cos.default, x = y, a = o, b = o); a = r[1]; b = r[2]; "
              "return (a, b)"));
  CHECK(merged.reinplace().kept_copies.empty());
  CHECK(merged.count("aten.ones_like(") == 2);
}

TEST_CASE("a call's own read counts") {
  scenario s(program("c = aten.clone.default(x); r = t.reverse.default(x, c); w = aten.copy_.default(x, c); return ()"),
             BOTH_GRAPH_TYPES);
  s.round_trip();
  CHECK(s.copies() == 1);
  CHECK(s.extra_bytes <= 0);

  scenario pure(
      program("r = v2(t.reverse.default, x = x, _o_base_index = 0, _all_bases = [x]); n = r[1]; c = "
              "aten.copy_.default(x, n); return ()"));
  const reinplace_result result = pure.reinplace();
  CHECK_THAT(pure.text(), mentions("t.reverse(clone, x)"));
  REQUIRE(result.kept_copies.size() == 1);
  CHECK(result.kept_copies[0].cause == copy_cause::own_argument);
}

TEST_CASE("a twin is used only where it is proven") {
  const auto [proof, columns, rows, whole] = GENERATE(table<hoplite::written_layouts, int, int, int>({
      {hoplite::written_layouts::none, 0, 0, 0},
      {hoplite::written_layouts::all_contiguous, 0, 0, 0},
      {hoplite::written_layouts::contiguous, 0, 1, 0},
      {hoplite::written_layouts::dense, 0, 1, 1},
      {hoplite::written_layouts::any, 1, 1, 1},
  }));
  const auto count_out_forms = [&, layouts = proof](const std::string& view) {
    hoplite::op_table ops = hoplite_test::ops();
    ops.add({.schema = "u::f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)",
             .overwrites = "out",
             .elementwise = true,
             .proven = {.cpu = {layouts}}});
    ops.add({.schema = "u::f(Tensor x) -> Tensor", .elementwise = true, .out = "u::f.out"});
    hoplite::module m = hoplite_test::read(R"(
class f(torch.nn.Module):
    def forward(self, buf: "f32[4, 4][4, 1]cpu", small: "f32[2, 2][2, 1]cpu", x: "f32[2, 2][1, 2]cpu"):
        flat = torch.ops.aten.select.int(buf, 0, 1)
        top = torch.ops.aten.slice.Tensor(buf, 0, 0, 2)
        y: "f32[2, 2][1, 2]cpu" = torch.ops.u.f.default(x)
        part: )" + view + R"(
        store = torch.ops.aten.copy_.default(part, y)
        return ()
)",
                                           ops);
    hoplite_test::update_meta(m);
    hoplite_test::reinplace(m);
    return hoplite_test::print(m).find("u.f.out(") == std::string::npos ? 0 : 1;
  };
  CHECK(count_out_forms(R"("f32[2, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(top, 1, 0, 2))") == columns);
  CHECK(count_out_forms(R"("f32[2, 2][2, 1]cpu" = torch.ops.aten.view.default(flat, [2, 2]))") == rows);
  CHECK(count_out_forms(R"("f32[2, 2][1, 2]cpu" = torch.ops.aten.t.default(small))") == whole);
}

}  // namespace reinplace_tests
