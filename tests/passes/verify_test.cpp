#include <filesystem>
#include <functional>

#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/verify.hpp>
#include <hoplite/text/module.hpp>

#include "support/catch.hpp"
#include "support/random_programs.hpp"
#include "support/text.hpp"

using namespace hoplite;
using hoplite_test::program_ops;

namespace {

const tensor_type square = contiguous(dtype::f32, {4, 4});

/// A body with two inputs, and short names for common calls.
struct sketch : builder {
  sketch(builder body, const tensor_type& first, const tensor_type& second)
      : builder(std::move(body)), x(input("x", first)), y(input("y", second)) {}

  node_id row(node_id of, const operand& index) { return call("aten::select.int", of, 0, index); }
  node_id rows(node_id of, int start, int end) { return call("aten::slice.Tensor", of, 0, start, end); }
  node_id neg(node_id of) { return call("aten::neg", of); }
  node_id clone(node_id of) { return call("aten::clone", of); }
  node_id store(node_id to, node_id from) { return call("aten::copy_", to, from); }
  node_id as(dtype other, node_id of) { return call("aten::view.dtype", of, other); }
  node_id test(node_id of) { return call("aten::gt.Scalar", call("aten::sum", of), 0); }
  node_id v2(std::string_view op, const operand& arguments, const operand& bases) {
    return call("higher_order::auto_functionalized_v2", program_ops().at(op), arguments, bases);
  }
  body_id nested(const std::function<void(sketch&)>& write) {
    sketch inner(subgraph(), square, square);
    write(inner);
    return inner.body();
  }
  /// Carries both inputs.
  node_id loop(const std::function<void(sketch&)>& step) {
    const body_id goes_on = nested([](sketch& s) { s.output_bare(s.test(s.y)); });
    return call("higher_order::while_loop", goes_on, nested(step), list(x, y), list());
  }

  node_id x;
  node_id y;
};

using drawing = std::function<void(sketch&)>;

struct setup {
  tensor_type x = square;
  tensor_type y = square;
  verify_params params{};
};

graph drawn(const drawing& write, const setup& given = {}) {
  graph g;
  sketch top(builder(g, program_ops()), given.x, given.y);
  write(top);
  return g;
}

verify_result compare(const drawing& before, const drawing& after, const setup& given = {}) {
  return verify(drawn(before, given), drawn(after, given), program_ops(), given.params);
}

void accepts(const drawing& before, const drawing& after, const setup& given = {}) {
  const verify_result result = compare(before, after, given);
  INFO(result.message);
  CHECK(to_string(result.verdict) == "same");
}

void rejects(const drawing& before, const drawing& after, std::string_view because, const setup& given = {}) {
  const verify_result result = compare(before, after, given);
  INFO("expected '" << because << "' in: " << result.message);
  CHECK(to_string(result.verdict) == "differs");
  CHECK(result.message.find(because) != std::string::npos);
}

}  // namespace

/// A graph whose sketch is `s`, and a loop's body whose sketch is `b`.
#define DRAW(...) drawing([&](sketch& s) { __VA_ARGS__; })
#define STEP(...) drawing([&](sketch& b) { b.output(__VA_ARGS__); })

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

TEST_CASE("F4 verify knows offsets and gaps") {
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

TEST_CASE("R23 a call that reads what it writes differs from one that reads a copy") {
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

TEST_CASE("R8 undefined contents match anything, and factories may run again") {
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

TEST_CASE("verify keeps effects in order, with what they read") {
  const auto record = [](sketch& s, node_id of) { s.call("serve::record_metric", of, "tag"); };
  const drawing both = DRAW(record(s, s.x); record(s, s.y));
  rejects(both, DRAW(record(s, s.y); record(s, s.x)), "effect 0");
  rejects(both, DRAW(record(s, s.x)), "effect 1 is missing");
  rejects(DRAW(record(s, s.x)), both, "an effect that the original lacks");
  rejects(DRAW(record(s, s.x); s.call("aten::neg_", s.x)), DRAW(s.call("aten::neg_", s.x); record(s, s.x)), "effect 0");
  const op_id op = program_ops().at("serve::record_metric");
  accepts(both, DRAW(s.call("higher_order::with_effects", s.call("prims::_make_token"), op, list(s.x, "tag"));
                     record(s, s.y)));
  const auto draws = [](bool swapped) {
    return drawing([=](sketch& s) {
      const node_id first = s.call("aten::rand_like", s.x);
      const node_id second = s.call("aten::rand_like", s.x);
      s.output(swapped ? second : first);
    });
  };
  rejects(draws(false), draws(true), "output 0");
}

TEST_CASE("verify tries both branches and zero to three trips, under any seed") {
  const drawing negates = DRAW(s.output(s.neg(s.x)));
  const drawing wrong = DRAW(s.output(s.neg(s.y)));
  const auto branching = [](const drawing& first, const drawing& second) {
    return drawing([=](sketch& s) {
      s.output(s.item(s.call("higher_order::cond", s.test(s.x), s.nested(first), s.nested(second), list(s.x, s.y)), 0));
    });
  };
  const drawing steps = DRAW(s.output(s.item(s.loop(STEP(b.neg(b.y), b.neg(b.x))), 0)));
  // The first trip is right, and the second writes the caller's memory.
  const drawing late = DRAW(s.y = s.clone(s.y); s.output(s.item(s.loop(STEP(b.call("aten::neg_", b.y), b.x)), 0)));
  const drawing stores = DRAW(s.store(s.x, s.item(s.loop(STEP(b.y, b.y)), 0)));
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const setup seeded{.params = {.seed = seed, .trials = 1}};
    accepts(branching(negates, wrong), branching(negates, wrong), seeded);
    rejects(branching(negates, negates), branching(wrong, negates), "output 0", seeded);
    rejects(branching(negates, negates), branching(negates, wrong), "output 0", seeded);
    rejects(branching(negates, branching(negates, negates)), branching(negates, branching(negates, wrong)), "output 0",
            seeded);
    accepts(steps,
            DRAW(s.x = s.clone(s.x); s.y = s.clone(s.y);
                 s.output(s.item(s.loop(STEP(b.call("aten::neg_", b.y), b.call("aten::neg_", b.x))), 0))),
            seeded);
    rejects(DRAW(s.output(s.item(s.loop(STEP(b.neg(b.y), b.x)), 0))), late, "input 0", seeded);
    rejects(stores, DRAW(s.store(s.x, s.y)), "input 0", seeded);
  }
}

TEST_CASE("verify tries several sizes for symbols") {
  const setup growing{contiguous(dtype::f32, {sym::symbol("s0", {2, 100}), 4})};
  const drawing all_rows = DRAW(s.call("aten::neg_", s.x));
  accepts(all_rows, DRAW(s.call("aten::neg_", s.rows(s.x, 0, 1)); s.call("aten::neg_", s.rows(s.x, 1, 1000))), growing);
  rejects(all_rows, DRAW(s.call("aten::neg_", s.rows(s.x, 0, 3))), "input 0", growing);

  // The type says 2 rows, which is untrue of the smallest inputs. The rewrite relies on it.
  const setup from_zero{contiguous(dtype::f32, {sym::symbol("s0", {0, 100}), 4})};
  node_id head;
  graph promising = drawn(DRAW(s.output(s.call("aten::zeros_like", head = s.rows(s.x, 0, 2)))), from_zero);
  promising.set_type(head, contiguous(dtype::f32, {2, 4}));
  const graph relying = drawn(DRAW(s.output(s.call("aten::zeros_like", s.rows(s.y, 0, 2)))), from_zero);
  CHECK(verify(promising, relying, program_ops(), {.trials = 32}));

  const auto row_by_data = [](const char* symbol, bool from_x) {
    return drawing([=](sketch& s) {
      const node_id count = s.call("aten::argmax", from_x ? s.x : s.y);
      const value_type bounded = value_type::of_scalar(sym::symbol(symbol, {0, 3}));
      s.call("aten::neg_", s.row(s.x, s.call_as(bounded, "aten::_local_scalar_dense", count)));
    });
  };
  accepts(row_by_data("u0", true), row_by_data("u7", true));
  rejects(row_by_data("u0", true), row_by_data("u0", false), "input 0");
}

TEST_CASE("R21 verify runs both kernel wrappers") {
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

TEST_CASE("verify sees a race with a collective, element by element") {
  const auto program = [](bool waits_first, int row) {
    return drawing([=](sketch& s) {
      const node_id sent = s.call("_c10d_functional::all_reduce", s.row(s.x, 0), "sum", "0");
      if (waits_first) s.call("_c10d_functional::wait_tensor", sent);
      s.call("aten::neg_", s.row(s.x, row));
      if (!waits_first) s.call("_c10d_functional::wait_tensor", sent);
      s.output(sent);
    });
  };
  rejects(program(true, 0), program(false, 0), "races with");
  accepts(program(true, 1), program(false, 1));
  accepts(program(false, 0), program(false, 0));
}

TEST_CASE("verify sees a race between streams, which an event or a wait prevents") {
  const auto program = [](bool in_place, const drawing& order) {
    return drawing([=](sketch& s) {
      const node_id shared = s.neg(s.x);
      s.call("streams::wait_stream", 1, 0);
      s.call("streams::fork", 0, 1);
      const node_id total = s.call("aten::sum", shared);
      s.call("streams::record_event", 7, 1);
      s.call("streams::join", 1, 0);
      order(s);
      s.output(total, s.call(in_place ? "aten::neg_" : "aten::neg", shared));
    });
  };
  const drawing unordered = DRAW(s.call("streams::wait_stream", 1, 0));
  rejects(program(false, unordered), program(true, unordered), "races with");
  for (const drawing& order : {DRAW(s.call("streams::wait_event", 7, 0)), DRAW(s.call("streams::wait_stream", 0, 1)),
                               DRAW(s.call("streams::synchronize_stream", 1))}) {
    accepts(program(false, order), program(true, order));
  }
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

TEST_CASE("verify rejects what release 0.1 made of the stored faults") {
  const auto [name, because] = GENERATE(table<std::string, std::string>({
      {"batch_norm_then_store.fx", "output 0 holds other values"},
      {"cat_into_padded_row.fx", "not proven for this layout"},
      {"channels_last_silent.fx", "holds other values"},
      {"column_at_batch_one.mut.fx", "not proven for this overlap"},
      {"conj_from_subgraph.fx", "output 0 holds other values"},
      {"floor_divide_then_store.fx", "output 0 holds other values"},
      {"foreach_unused_item.fx", "cannot cast its f32 result to i32"},
      {"gelu_into_columns.mut.fx", "not proven for this layout"},
      {"index_put_empty.fx", "not proven for this overlap"},
      {"log_softmax_backward_out.fx", "not proven"},
      {"loss_into_element.mut.fx", "not proven"},
      {"max_unpool2d_out.fx", "not proven"},
      {"reduce_part_then_wait.mut.fx", "races with sent"},
      {"reflection_pad3d_out.fx", "not proven"},
      {"update_after_no_trip.fun.fx", "returns copies of its carries"},
      {"view_copy_offset.fx", "no whole number of i64"},
      {"windows_input.fun.fx", "ends with other values"},
      {"write_before_wait.fun.fx", "races with sent"},
  }));
  const module original = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/" + name);
  const module wrong = hoplite_test::read_file(HOPLITE_TEST_DATA "/wrong/" + name);
  const verify_result result = verify(original.graph, wrong.graph, original.ops);
  CHECK(to_string(result.verdict) == "differs");
  CHECK_THAT(result.message, mentions(because));
}

TEST_CASE("verify follows a tensor that an opaque call resizes") {
  const module stored = hoplite_test::read_file(HOPLITE_TEST_DATA "/faults/resize_then_write.fx");
  CHECK(verify(stored.graph, stored.graph, stored.ops));
}

TEST_CASE("verify names the first node that differs") {
  node_id culprit;
  const verify_result result =
      compare(DRAW(const node_id old = s.call("aten::sin", s.x); s.call("aten::neg_", s.x); s.output(s.neg(old))),
              DRAW(s.call("aten::neg_", s.x); s.output(s.neg(culprit = s.call("aten::sin", s.x)))));
  CHECK(result.node == culprit);
  CHECK(result.message.starts_with("aten::sin"));
}

TEST_CASE("verify says when it cannot tell") {
  const drawing negates = DRAW(s.output(s.neg(s.x)));
  CHECK(compare(negates, negates, {contiguous(dtype::f32, {1 << 20, 1 << 20})}).verdict == verdict::too_large);
  CHECK(compare(negates, negates, {{dtype::f32, {}, {1 << 20, 1 << 20}, {0, 0}}}).verdict == verdict::too_large);
  const graph g =
      drawn(DRAW(s.call("aten::copy_", s.as(dtype::f16, s.x), s.as(dtype::f16, s.y)); s.output(s.neg(s.x))));
  for (std::int64_t limit = 0; limit < 4000; limit += 20) {
    const verdict short_of_work = verify(g, g, program_ops(), {.max_work = limit}).verdict;
    const verdict short_of_memory = verify(g, g, program_ops(), {.max_memory = limit}).verdict;
    CHECK((short_of_work == verdict::too_large || (short_of_work == verdict::same && limit > 1600)));
    CHECK((short_of_memory == verdict::too_large || (short_of_memory == verdict::same && limit > 1000)));
  }

  node_id view;
  const graph fine = drawn(DRAW(s.output(view = s.row(s.x, 3))));
  graph broken = fine;
  broken.set_call(view, fine.op(view), std::array{fine.arguments(view)[0], argument::integer(0), argument::integer(4)});
  CHECK(verify(fine, broken, program_ops()).verdict == verdict::differs);
  CHECK(verify(broken, fine, program_ops()).verdict == verdict::undecided);
}

TEST_CASE("verify runs stored graphs, and notices a dropped copy-back") {
  std::size_t spoiled = 0;
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      const std::string name = file.path().filename().string();
      // The large ones are too slow for a build without optimization.
      if (!name.ends_with(".fx") || file.file_size() > 20'000 || name.starts_with("cond_buffer")) continue;
      const module stored = hoplite_test::read_file(file.path().string());
      const verify_params params{.inputs = stored.inputs, .trials = 2};
      const verify_result same = verify(stored.graph, stored.graph, stored.ops, params);
      INFO(name << ": " << same.message);
      CHECK(same);
      node_id last;
      for (const node_id node : stored.graph.nodes(graph::entry())) last = node;
      const argument_span outputs = elements_of(stored.graph.outputs(graph::entry()));
      if (!name.ends_with(".fun.fx") || stored.ops[stored.graph.op(last)].role != role::copy_into ||
          std::count(outputs.begin(), outputs.end(), argument(last)) > 0) {
        continue;
      }
      graph without_copy_back = stored.graph;
      without_copy_back.erase(last);
      CHECK(verify(stored.graph, without_copy_back, stored.ops, params).verdict == verdict::differs);
      ++spoiled;
    }
  }
  CHECK(spoiled > 20);
}
