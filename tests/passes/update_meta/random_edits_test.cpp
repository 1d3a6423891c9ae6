// The updater against a propagation from scratch.
#include <random>

#include "passes/update_meta/fixtures.hpp"

namespace update_meta_tests {

namespace {

/// Random programs and edits on square tensors. Loop bodies end in a copy into their carry, so that no edit fails.
struct random_edits : fixture {
  std::mt19937 random;
  std::vector<builder> callable{};

  explicit random_edits(unsigned seed) : random(seed) {}

  std::size_t below(std::size_t limit) { return random() % limit; }
  std::string_view any_unary() {
    return std::array{"aten::clone", "aten::t", "aten::alias", "aten::sin", "aten::contiguous", "aten::triu"}[below(6)];
  }

  node_id any_value(body_id body, node_id before) {
    std::vector<node_id> values{g.inputs(body)[0]};
    for (const node_id node : g.nodes(body)) {
      if (node == before) break;
      if (g.type(node).is_tensor() && g.type(node).tensor().rank() == 2 && g.type(node).tensor().sizes[0] == 4)
        values.push_back(node);
    }
    return values[below(values.size())];
  }

  /// Unchecked and untyped but for the sizes, as a hasty pass would add it.
  template <class... Operands>
  node_id add(body_id body, std::string_view op, const value_type& type, const Operands&... operands) {
    arena scratch;
    const std::array given{operand(operands)...};
    return g.insert(body, {}, ops().at(op), detail::bind_operands(ops()[ops().at(op)], given, scratch), type);
  }

  void grow(body_id body) {
    const node_id x = any_value(body, {});
    const auto first_of = [&](node_id tuple) { return add(body, "python::getitem", square, tuple, 0); };
    switch (below(callable.empty() ? 3 : 6)) {
      case 0: add(body, any_unary(), square, x); break;
      case 1: add(body, "aten::add.Tensor", square, x, any_value(body, {})); break;
      case 2: add(body, "aten::slice.Tensor", square, add(body, "aten::cat", {}, list(x, x)), 0, 2, 6); break;
      case 3:
      case 4: first_of(add(body, "higher_order::wrap", {}, callable[below(callable.size())], x)); break;
      default: {
        builder step = b.subgraph("step");
        const node_id state = step.input("state", square);
        const node_id call = add(step.body(), "higher_order::wrap", {}, callable[below(callable.size())], state);
        step.output(add(step.body(), "aten::copy", {}, state, add(step.body(), "python::getitem", {}, call, 0)));
        first_of(add(body, "higher_order::while_loop", {}, test_of({square}), step, list(x), list()));
      }
    }
  }

  void fill(builder body, int calls) {
    body.input("x", square);
    for (int i = 0; i < calls; ++i) grow(body.body());
    body.output(any_value(body.body(), {}));
  }

  void edit(meta_updater& updater) {
    const node_id node{below(g.node_limit())};
    const body_id body = g.body_of(node);
    if (!body || g.name(body) == "step" || g.name(body) == "test" || g.is_input(node)) return;
    const bool is_square = g.type(node).is_tensor() && g.type(node).tensor().sizes[0] == 4;
    const op_info& op = ops()[g.op(node)];
    const std::size_t choice = below(6);
    if (choice == 0) return grow(graph::entry());
    if (choice == 1 && updater.uses().users(node).empty() && !updater.uses().is_output(node)) return g.erase(node);
    if (!is_square) return;
    if (choice == 2) return updater.replace_all_uses(node, any_value(body, node));
    if (choice == 3) return builder(g, ops(), body).output(node);
    if (op.role == role::getitem || op.role == role::slice) return;
    g.set_argument(node, 0, any_value(body, node));
    turn(node, any_unary());
  }
};

}  // namespace

TEST_CASE("after any edits the result equals a propagation from scratch") {
  std::size_t clones = 0;
  std::size_t changes = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    random_edits program(seed);
    graph& g = program.g;
    for (int i = 0; i < 3; ++i) {
      const builder body = program.b.subgraph("shared");
      program.fill(body, 3);
      program.callable.push_back(body);
    }
    program.fill(program.b, 8);
    meta_updater updater{g, ops()};
    for (int round = 0; round < 12; ++round) {
      CAPTURE(round);
      for (std::size_t edits = 1 + program.below(6); edits > 0; --edits) program.edit(updater);
      graph scratch = g;
      const update_result result = updater.update();
      clones += result.cloned_bodies;
      changes += result.changed;
      for (std::size_t i = 1; i < scratch.node_limit(); ++i) {
        const node_id node{i};
        if (scratch.body_of(node) && !(scratch.is_input(node) && scratch.body_of(node) == graph::entry()))
          scratch.set_type(node, {});
      }
      const meta_updater fresh{scratch, ops()};
      REQUIRE(dumped(g) == dumped(scratch));
      const node_id some = program.any_value(graph::entry(), {});
      for (const node_id node : g.nodes(graph::entry())) {
        if (g.type(node).is_tensor()) REQUIRE(updater.shares_storage(node, some) == fresh.shares_storage(node, some));
      }
    }
  }
  CHECK(clones > 20);
  CHECK(changes > 1000);
}

}  // namespace update_meta_tests
