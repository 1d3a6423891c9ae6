// Overlaps, aliasing and strides.
#include "passes/verify/sketch.hpp"

namespace verify_tests {

TEST_CASE("a call that reads what it writes differs from one that reads a copy") {
  const drawing apart = DRAW(const node_id t = s.clone(s.x); s.call("demo::reverse_out", s.x, t); s.store(s.x, t));
  const drawing together = DRAW(s.call("demo::reverse_out", s.x, s.x));
  rejects(apart, together, "demo::reverse_out");
  accepts(apart, DRAW(s.store(s.x, s.item(s.v2("demo::reverse_out", list(s.x, whole_base(0)), list(s.x)), 1))));
  accepts(together,
          DRAW(s.store(s.x, s.item(s.v2("demo::reverse_out", list(whole_base(0), whole_base(0)), list(s.x)), 1))));

  const auto shifted = [](const char* op, int start, bool copied) {
    return drawing([=](sketch& s) {
      const node_id read = s.rows(s.x, start, start + 2);
      s.call(op, s.rows(s.x, 0, 2), copied ? s.clone(read) : read);
    });
  };
  for (const char* op : {"aten::copy_", "aten::add_.Tensor"}) {
    accepts(shifted(op, 0, true), shifted(op, 0, false));
    rejects(shifted(op, 1, true), shifted(op, 1, false), "input 0");
    accepts(shifted(op, 2, true), shifted(op, 2, false));
  }
  const auto column = [](sketch& s, int index) { return s.call("aten::select.int", s.x, 1, index); };
  accepts(DRAW(s.call("demo::reverse_out", s.clone(column(s, 0)), column(s, 1))),
          DRAW(s.call("demo::reverse_out", column(s, 0), column(s, 1))));
}

TEST_CASE("verify tells overlapping writes from separate ones") {
  rejects(DRAW(const node_id t = s.clone(s.x); s.call("demo::swap_scale_", t, s.clone(s.x)); s.output(t)),
          DRAW(const node_id t = s.clone(s.x); s.call("demo::swap_scale_", t, t); s.output(t)), "output 0");
  const auto spread = [](sketch& s) { return s.call("aten::expand", s.clone(s.row(s.x, 0)), list(4, 4)); };
  rejects(DRAW(s.store(s.y, s.neg(spread(s)))), DRAW(s.store(s.y, s.call("aten::neg_", spread(s)))), "input 1");

  const auto windows = [](sketch& s, node_id of) { return s.call("aten::unfold", of, 1, 2, 1); };
  const drawing copies_windows = DRAW(s.store(windows(s, s.y), windows(s, s.x)));
  accepts(DRAW(s.store(s.y, s.x)), copies_windows);
  rejects(DRAW(s.store(s.y, s.x)), DRAW(s.store(windows(s, s.y), s.clone(windows(s, s.x)))), "input 1");

  const auto pure = [](sketch& s, const operand& others) {
    const node_id sums = s.call("aten::_foreach_add.List", list(s.x, s.y), others);
    s.store(s.x, s.item(sums, 0));
    s.store(s.y, s.item(sums, 1));
  };
  accepts(DRAW(pure(s, list(s.x, s.y))), DRAW(s.call("aten::_foreach_add_.List", list(s.x, s.y), list(s.x, s.y))));
  accepts(DRAW(pure(s, list(s.x, s.y))), DRAW(s.call("aten::_foreach_add_.List", list(s.y), list(s.y));
                                              s.call("aten::_foreach_add_.List", list(s.x), list(s.x))));
  rejects(DRAW(pure(s, list(s.y, s.x))), DRAW(s.call("aten::_foreach_add_.List", list(s.x, s.y), list(s.y, s.x))),
          "input 0");
}

TEST_CASE("verify compares strides, aliasing and declared types") {
  const auto turned = [](sketch& s) { return s.call("aten::t", s.x); };
  rejects(DRAW(s.output(s.neg(turned(s)))), DRAW(s.output(s.call("aten::contiguous", s.neg(turned(s))))),
          "[4, 4][1, 4]");
  rejects(DRAW(s.output(s.clone(s.x))), DRAW(s.output(s.x)), "the memory of input 0");
  rejects(DRAW(s.output(s.neg(s.x), s.neg(s.x))), DRAW(const node_id t = s.neg(s.x); s.output(t, t)),
          "output 0 at byte 0");
  rejects(DRAW(s.output(s.x)), DRAW(s.output(s.x, s.y)), "2 outputs");
  rejects(DRAW(s.call("aten::t_", s.x)), DRAW(s.output()), "another layout");
  accepts(DRAW(const node_id t = s.neg(s.x); s.call("aten::t_", t); s.output(t)),
          DRAW(s.output(s.call("aten::t", s.neg(s.x)))));
  const auto bump_flat = [](sketch& s, node_id of) { s.call("aten::neg_", s.call("aten::reshape", of, list(16))); };
  accepts(DRAW(bump_flat(s, turned(s))), DRAW(s.output()));
  rejects(DRAW(bump_flat(s, s.x)), DRAW(s.output()), "input 0");

  node_id second;
  const graph right = drawn(DRAW(s.output(s.neg(second = s.row(s.x, 1)))));
  for (const tensor_type& untrue : {contiguous(dtype::f32, {4}), tensor_type{dtype::f32, {}, {4}, {4}, 4}}) {
    graph wrong = right;
    wrong.set_type(second, untrue);
    const verify_result result = verify(right, wrong, program_ops());
    CHECK(result.verdict == verdict::differs);
    CHECK(result.node == second);
    CHECK(verify(wrong, wrong, program_ops()));
  }
}

TEST_CASE("verify honours shared and donated inputs, and attributes") {
  const drawing read_first = DRAW(const node_id t = s.neg(s.y); s.call("aten::zero_", s.x); s.output(t));
  const drawing read_last = DRAW(s.call("aten::zero_", s.x); s.output(s.neg(s.y)));
  const auto sharing_at = [](std::int64_t offset) {
    return setup{square, {dtype::f32, {}, {4, 4}, {4, 1}, offset}, {.inputs = {.shared = {{0, 1}}}}};
  };
  accepts(read_first, read_last);
  rejects(read_first, read_last, "output 0", sharing_at(15));
  accepts(read_first, read_last, sharing_at(16));

  const drawing reuses = DRAW(s.output(s.call("aten::neg_", s.x)));
  rejects(DRAW(s.output(s.neg(s.x))), reuses, "input 0");
  accepts(DRAW(s.output(s.neg(s.x))), reuses, {.params = {.inputs = {.donated = {0}}}});
  CHECK_THROWS_AS(compare(reuses, reuses, {.params = {.inputs = {.donated = {2}}}}), error);

  const auto state = [](sketch& s) { return s.call_as(square, "python::attribute", "state"); };
  accepts(DRAW(s.call("aten::neg_", state(s))), DRAW(s.store(state(s), s.neg(state(s)))));
  rejects(DRAW(s.call("aten::neg_", state(s))), DRAW(s.output()), "attribute state");
}

TEST_CASE("verify holds a twin to its proven layouts, overlaps and sizes") {
  struct row {
    twin_domain domain;
    tensor_type x;
    bool reads_target;
    std::string_view objection;
  };
  const tensor_type turned{dtype::f32, {}, {4, 4}, {1, 4}, 0};
  const tensor_type gapped{dtype::f32, {}, {4, 4}, {8, 1}, 0};
  const row given = GENERATE_COPY(values<row>({
      {{written_layouts::none}, square, false, "this layout"},
      {{written_layouts::contiguous}, square, false, ""},
      {{written_layouts::contiguous}, turned, false, "this layout"},
      {{written_layouts::contiguous}, {dtype::f32, {}, {1, 4}, {9, 1}, 0}, false, "this layout"},
      {{written_layouts::dense}, turned, false, ""},
      {{written_layouts::dense}, gapped, false, "this layout"},
      {{written_layouts::any, operand_overlap::none}, gapped, true, "this overlap"},
      {{written_layouts::any, operand_overlap::identical}, gapped, true, ""},
      {{.takes_empty = false}, contiguous(dtype::f32, {0, 4}), false, "an empty tensor"},
  }));
  op_table ops = program_ops();
  ops.add({.schema = "t::negated.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
           .overwrites = "out",
           .proven = {.cpu = given.domain}});
  ops.add({.schema = "t::negated(Tensor self) -> Tensor",
           .elementwise = true,
           .out = "t::negated.out",
           .rule = ops[ops.at("aten::neg")].def.rule});
  graph stored;
  graph direct;
  sketch pure(builder(stored, ops), given.x, contiguous(dtype::f32, given.x.sizes));
  pure.store(pure.x, pure.call("t::negated", given.reads_target ? pure.x : pure.y));
  pure.output();
  sketch twin(builder(direct, ops), given.x, contiguous(dtype::f32, given.x.sizes));
  twin.call("t::negated.out", given.reads_target ? twin.x : twin.y, keyword("out", twin.x));
  twin.output();
  const verify_result result = verify(stored, direct, ops);
  CHECK(to_string(result.verdict) == (given.objection.empty() ? "same" : "differs"));
  CHECK_THAT(result.message, mentions(std::string(given.objection)));
  CHECK(verify(direct, direct, ops));
}

TEST_CASE("verify takes strides on trust only where they are promised or asked for") {
  const auto program = [](std::string_view maker, int form) {
    return drawing([=](sketch& s) {
      const node_id base = s.call(maker, s.x, s.y);
      const node_id row = s.row(base, 1);
      const operand stride = form == 2 ? operand(s.call("aten::sym_stride.int", row, 0)) : operand(1);
      s.output(s.neg(form == 0 ? row : s.call("aten::as_strided", base, list(4), list(stride), 4)));
    });
  };
  rejects(program("aten::matmul", 0), program("aten::matmul", 1), "strides that no kernel promises");
  accepts(program("aten::matmul", 0), program("aten::matmul", 2));
  accepts(program("aten::mm", 0), program("aten::mm", 1));
  accepts(program("aten::add.Tensor", 0), program("aten::add.Tensor", 1));
}

}  // namespace verify_tests
