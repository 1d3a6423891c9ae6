// Which computations are the same.
#include "passes/verify/sketch.hpp"

namespace verify_tests {

TEST_CASE("verify takes twins for one function") {
  const drawing in_place = DRAW(s.call("aten::add_.Tensor", s.x, s.y); s.output());
  accepts(in_place, DRAW(s.store(s.x, s.call("aten::add.Tensor", s.x, s.y)); s.output()));
  accepts(in_place, DRAW(s.call("aten::add.out", s.x, s.y, keyword("out", s.x)); s.output()));
  rejects(in_place, DRAW(s.call("aten::sub_.Tensor", s.x, s.y); s.output()), "input 0");
  rejects(in_place, DRAW(s.call("aten::add_.Tensor", s.x, s.y, keyword("alpha", 2)); s.output()), "input 0");
  accepts(DRAW(s.call("aten::lt_.Tensor", s.x, s.y)), DRAW(s.store(s.x, s.call("aten::lt.Tensor", s.x, s.y))));
  accepts(DRAW(s.call("aten::fill_.Scalar", s.x, 1)), DRAW(s.store(s.x, s.call("aten::fill.Scalar", s.y, 1))));
  accepts(DRAW(s.call("aten::mm.out", s.y, s.y, keyword("out", s.x))),
          DRAW(s.store(s.x, s.call("aten::mm", s.y, s.y))));
}

TEST_CASE("verify follows elements through views, scatters and dtypes") {
  const drawing one_row = DRAW(s.call("aten::neg_", s.row(s.x, 1)));
  const auto scattered_to = [](int index) {
    return drawing(
        [=](sketch& s) { s.store(s.x, s.call("aten::select_scatter", s.x, s.neg(s.row(s.x, 1)), 0, index)); });
  };
  accepts(one_row, scattered_to(1));
  rejects(one_row, scattered_to(2), "input 0");
  accepts(one_row, DRAW(s.store(s.row(s.x, 1), s.row(s.neg(s.x), 1))));

  const drawing halves = DRAW(s.call("aten::neg_", s.row(s.as(dtype::f16, s.x), 1)); s.output(s.neg(s.x)));
  accepts(halves, DRAW(const node_id t = s.clone(s.x); s.call("aten::neg_", s.row(s.as(dtype::f16, t), 1));
                       s.store(s.as(dtype::f64, s.x), s.as(dtype::f64, t)); s.output(s.neg(t))));
  rejects(halves, DRAW(s.call("aten::neg_", s.row(s.x, 1)); s.output(s.neg(s.x))), "output 0");
  accepts(DRAW(s.output(s.neg(s.x))), DRAW(s.output(s.neg(s.as(dtype::f32, s.clone(s.as(dtype::u8, s.x)))))));

  const drawing through_f16 = DRAW(const node_id t = s.call("aten::empty_like", s.x, keyword("dtype", dtype::f16));
                                   s.store(s.y, s.store(t, s.x)));
  rejects(DRAW(s.store(s.y, s.x)), through_f16, "input 1");
  rejects(DRAW(s.output(s.neg(s.call("aten::_neg_view", s.x)))), DRAW(s.output(s.neg(s.x))), "output 0");
}

TEST_CASE("verify knows offsets and gaps") {
  tensor_type inner = contiguous(dtype::f32, {6});
  inner.offset = 2;
  const drawing bump = DRAW(s.call("demo::add_one_", s.rows(s.x, 1, 3)));
  const auto wrapped = [](const operand& view) {
    return drawing([=](sketch& s) { s.store(s.x, s.item(s.v2("demo::add_one_", list(view), list(s.x)), 1)); });
  };
  accepts(bump, wrapped(slice_of_base(0, 0, 1, 3)), {inner});
  accepts(bump, wrapped(strided_in_base(0, list(2), list(1), 3)), {inner});
  rejects(bump, wrapped(slice_of_base(0, 0, 3, 5)), "input 0", {inner});

  const tensor_type gapped{dtype::f32, {}, {4}, {2}};
  const drawing fills_gaps = DRAW(s.call("aten::zero_", s.call("aten::as_strided", s.x, list(7), list(1), 0)));
  rejects(DRAW(s.call("aten::zero_", s.x)), fills_gaps, "input 0", {gapped});
  rejects(DRAW(s.call("aten::zero_", s.x)), fills_gaps, "input 0", {gapped, square, {.inputs = {.donated = {0}}}});
}

TEST_CASE("undefined contents match anything, and factories may run again") {
  const auto empty = [](sketch& s) { return s.call("aten::empty_like", s.x); };
  accepts(DRAW(s.output(empty(s))), DRAW(s.output(s.neg(s.x))));
  rejects(DRAW(s.output(s.neg(s.x))), DRAW(s.output(empty(s))), "output 0");
  const auto reversed_into = [](sketch& s, node_id out) {
    s.call("demo::reverse_out", s.x, out);
    s.output(out);
  };
  accepts(DRAW(reversed_into(s, s.clone(empty(s)))),
          DRAW(reversed_into(s, s.call("aten::empty.memory_format", list(4, 4)))));
  rejects(DRAW(reversed_into(s, s.clone(s.y))), DRAW(reversed_into(s, empty(s))), "output 0");
  accepts(DRAW(const node_id t = s.call("aten::zeros_like", s.x); s.output(t, s.clone(t))),
          DRAW(s.output(s.call("aten::zeros_like", s.x), s.call("aten::zeros_like", s.y))));
}

TEST_CASE("verify runs both kernel wrappers") {
  const auto launch = [](sketch& s, const char* form, const operand& last, int kernel = 0) {
    return s.call(detail::concat("higher_order::triton_kernel_wrapper_", form), keyword("kernel_idx", kernel),
                  keyword("constant_args_idx", 0), keyword("grid", list(1)), keyword("tma_descriptor_metadata", dict()),
                  keyword("kwargs", dict("in", s.x, "out", s.y)), last);
  };
  const drawing mutation = DRAW(launch(s, "mutation", keyword("writes", list("out"))));
  const operand clones = keyword("tensors_to_clone", list("out"));
  accepts(mutation, DRAW(s.store(s.y, s.item(launch(s, "functional", clones), "out"))));
  rejects(mutation, DRAW(s.store(s.y, s.item(launch(s, "functional", clones, 1), "out"))), "input 1");
  rejects(mutation, DRAW(launch(s, "functional", clones)), "input 1");
}

TEST_CASE("verify needs types only for the results that are used") {
  const auto with_body = [](const std::string& lines) {
    return hoplite_test::read(
        "# op: t::count(Tensor(a!) x) -> (Tensor, Tensor)\nclass M(torch.nn.Module):\n"
        "  def forward(self, x: \"f32[3][1]cpu\"):\n" +
        lines);
  };
  const module plain = with_body(R"(    c = torch.ops.t.count.default(x)
    total: "i64[][]cpu" = c[0]
    return (total,))");
  const auto wrapped = [&](char position) {
    return with_body(detail::concat(
        R"(    c = torch.ops.higher_order.auto_functionalized_v2(torch.ops.t.count.default, _x_base_index = 0, _all_bases = [x])
    total: "i64[][]cpu" = c[)",
        position, R"(]
    written: "f32[3][1]cpu" = c[2]
    stored: "f32[3][1]cpu" = torch.ops.aten.copy_.default(x, written)
    return (total,))"));
  };
  CHECK(verify(plain.graph, wrapped('0').graph, plain.ops));
  CHECK(verify(plain.graph, wrapped('1').graph, plain.ops).verdict == verdict::differs);
}

TEST_CASE("verify takes a result that may alias for a computed one where it is no mere copy") {
  const auto returning = [](const std::string& lines) {
    return hoplite_test::read(
        "# op: t::found(Tensor x) -> Tensor[]\n# traits: t::found may_alias = 'x'\n"
        "# op: t::scaled(Tensor x, Tensor by) -> Tensor\n# traits: t::scaled may_alias = 'x'\n"
        "class M(torch.nn.Module):\n  def forward(self, x: \"f32[3][1]cpu\", y: \"f32[3][1]cpu\"):\n" +
        lines + "\n    return (r,)");
  };
  const auto verdict_of = [&](const std::string& before, const std::string& after) {
    const module original = returning(before);
    return verify(original.graph, returning(after).graph, original.ops).verdict;
  };
  const std::string r = "    r: \"f32[3][1]cpu\" = ";
  const std::string found = "    all = torch.ops.t.found.default(x)\n" + r;
  CHECK(verdict_of(found + "all[0]", found + "all[0]") == verdict::same);
  CHECK(verdict_of(found + "all[0]", found + "all[1]") == verdict::differs);
  const std::string scaled = r + "torch.ops.t.scaled.default";
  CHECK(verdict_of(scaled + "(x, y)", scaled + "(x, y)") == verdict::same);
  CHECK(verdict_of(scaled + "(x, y)", scaled + "(x, x)") == verdict::differs);
}

TEST_CASE("verify follows a tensor that an opaque call resizes") {
  const module stored = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/resize_then_write.fx");
  CHECK(verify(stored.graph, stored.graph, stored.ops));
}

}  // namespace verify_tests
