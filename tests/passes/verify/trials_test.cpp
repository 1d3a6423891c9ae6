// What the trials cover, and what a verdict says.
#include "passes/verify/sketch.hpp"
#include "support/passes.hpp"
#include "support/text.hpp"
#include "support/verify.hpp"

namespace verify_tests {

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

TEST_CASE("a wrapper's new base is not lazy, though the old one was") {
  const module m = hoplite_test::read(R"(# op: demo::bump_(Tensor(a!) x) -> ()
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        lazy: "f32[4][1]cpu" = torch.ops.aten._neg_view.default(x)
        call = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.bump_.default, _x_base_index = 0, _all_bases = [lazy])
        new: "f32[4][1]cpu" = call[1]
        bits: "i32[4][1]cpu" = torch.ops.aten.view.dtype(new, torch.int32)
        return (bits,)
)");
  CHECK(hoplite_test::verify(m.graph, m.graph, m.ops).message.empty());
}

TEST_CASE("verify passes over the sizes at which a scatter's source doesn't fit its view") {
  const module before = hoplite_test::read(R"fx(# range: s0 2 3
class f(torch.nn.Module):
    def forward(self, x: "f32[s0][1]cpu", last: "f32[1][1]cpu"):
        y: "f32[s0][1]cpu" = torch.ops.aten.neg.default(x)
        z: "f32[s0][1]cpu" = torch.ops.aten.slice_scatter.default(y, last, 0, 2, 4)
        return (z,)
)fx");
  module after = before;
  CHECK(hoplite_test::reinplace(after).kept_copies.empty());
  const verify_result result = hoplite_test::verify(before.graph, after.graph, after.ops);
  CHECK(result.message.empty());
  CHECK(result.trials > 0);
}

}  // namespace verify_tests
