// One rewrite to channels-last, and the update that carries it through a cond inside a while_loop.
#include <iostream>

#include <hoplite/dialects/shipped.hpp>
#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/update_meta.hpp>

using namespace hoplite;

int main() {
  const op_table& ops = shipped_ops();
  const tensor_type image = contiguous(dtype::f32, {2, 3, 8, 8});
  const tensor_type counter = contiguous(dtype::i64, {});

  graph g;
  builder b{g, ops};

  builder dim = b.subgraph("dim");
  const node_id dimmed = dim.call("aten::mul.Tensor", dim.input("x", image), 0.5);
  dim.output(dimmed);
  builder brighten = b.subgraph("brighten");
  brighten.output(brighten.call("aten::add.Tensor", brighten.input("x", image), 1, keyword("alpha", 2)));

  builder more = b.subgraph("more");
  more.output_bare(more.call("aten::lt.Scalar", more.input("trip", counter), 4));
  more.input("x", image);

  builder step = b.subgraph("step");
  const node_id trip = step.input("trip", counter);
  const node_id state = step.input("x", image);
  const node_id bright = step.call("aten::gt.Scalar", step.call("aten::mean", state), 1);
  const node_id next = step.item(step.call("higher_order::cond", bright, dim, brighten, list(state)), 0);
  step.output(step.call("aten::add.Tensor", trip, 1), next);

  const node_id x = b.input("x", image);
  const node_id zero = b.call("aten::zeros", list(), keyword("dtype", dtype::i64));
  const node_id loop = b.call("higher_order::while_loop", more, step, list(zero, x), list());
  const node_id result = b.item(loop, 1);
  b.output(result);

  const auto show = [&](const char* when) {
    std::cout << when << ": in the branch " << to_string(g.type(dimmed)) << ", after the loop "
              << to_string(g.type(result)) << '\n';
  };
  show("before");

  meta_updater updater{g, ops};
  const node_id converted =
      b.before(zero).call("aten::clone", x, keyword("memory_format", named("torch.channels_last")));
  updater.replace_all_uses(x, converted);
  const update_result update = updater.update();

  show("after ");
  std::cout << update.recomputed << " nodes recomputed, " << update.changed << " changed\n";
  return g.type(result) == g.type(converted) && g.type(dimmed) == g.type(converted) ? 0 : 1;
}
