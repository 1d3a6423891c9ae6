// Where a joint graph is cut, and that its halves compute the same.
#include <random>
#include <string>
#include <vector>

#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/partition.hpp>
#include <hoplite/passes/reinplace.hpp>

#include "passes/audit.hpp"
#include "support/catch.hpp"
#include "support/demo_ops.hpp"
#include "support/list_ir.hpp"
#include "support/verify.hpp"

namespace partition_tests {

using namespace hoplite;

namespace {

const op_table& ops() { return hoplite_test::demo_ops(); }

std::size_t calls_to(const graph& g, std::string_view op) {
  std::size_t count = 0;
  for (const node_id node : g.nodes(graph::entry())) count += ops()[g.op(node)].name == op ? 1U : 0U;
  return count;
}

/// A joint graph of `x` and one tangent, with one forward output.
struct joint {
  explicit joint(const tensor_type& type = contiguous(dtype::f32, {8, 8}))
      : x(b.input("x", type)), tangent(b.input("tangent", type)) {}

  graph g;
  builder b{g, ops()};
  node_id x;
  node_id tangent;

  /// The halves run one after the other, with the joint graph's inputs and outputs.
  graph rejoined(const partition_result& halves) const {
    graph whole;
    std::vector<node_id> given;
    for (const node_id input : g.inputs(graph::entry()))
      given.push_back(whole.add_input(graph::entry(), g.type(input)));
    const node_id own_tangent = given[1];
    given.erase(given.begin() + 1);
    arena scratch;
    const auto append = [&](const graph& half) {
      std::vector<node_id> copies(half.node_limit());
      const auto copied = [&](const argument& leaf) { return leaf.is_value() ? copies[leaf.node().index] : leaf; };
      REQUIRE(half.inputs(graph::entry()).size() == given.size());
      for (std::size_t i = 0; i < given.size(); ++i) copies[half.inputs(graph::entry())[i].index] = given[i];
      for (const node_id node : half.nodes(graph::entry())) {
        copies[node.index] = whole.insert(graph::entry(), {}, half.op(node),
                                          map_leaves(scratch, half.arguments(node), copied), half.type(node));
      }
      return map_leaves(scratch, half.outputs(graph::entry()).items(), copied);
    };
    const argument_span first = append(halves.forward);
    given.clear();
    for (const argument& saved : first.subspan(1)) given.push_back(saved.node());
    given.push_back(own_tangent);
    const argument_span gradients = append(halves.backward);
    std::vector<argument> outputs{first[0]};
    outputs.insert(outputs.end(), gradients.begin(), gradients.end());
    whole.set_outputs(graph::entry(), argument::tuple(outputs));
    return whole;
  }

  partition_result split(std::vector<std::size_t> resident = {}) const {
    partition_result halves =
        partition(g, ops(), {.forward_outputs = 1, .tangents = {1}, .resident = std::move(resident)});
    sym bytes;
    for (const argument& saved : halves.forward.outputs(graph::entry()).items().subspan(1)) {
      const value_type& type = halves.forward.type(saved.node());
      if (type.is_tensor()) bytes += byte_count(type.tensor());
    }
    CHECK(halves.saved_bytes == bytes);
    return halves;
  }

  partition_result checked_split() const {
    partition_result halves = split();
    const auto verdict = hoplite_test::verify(g, rejoined(halves), ops());
    INFO(verdict.message);
    CHECK(verdict);
    return halves;
  }
};

constexpr std::int64_t square_bytes = 256;

}  // namespace

TEST_CASE_METHOD(joint, "element-wise calls and views run again, and a product does not") {
  const node_id product = b.call("aten::mm", x, x);
  const node_id inner = b.call("aten::sin", b.call("aten::t", product));
  const node_id outer = b.call("aten::sin", inner);
  b.output(outer, b.call("aten::mul.Tensor", b.call("aten::mul.Tensor", tangent, inner), b.call("aten::cos", product)));
  const partition_result halves = checked_split();
  CHECK(halves.saved_bytes == square_bytes);
  CHECK(halves.rerun.size() == 2);
  CHECK(calls_to(halves.backward, "aten::mm") == 0);
  const partition_params params{.forward_outputs = 1, .tangents = {1}};
  CHECK(partition(hoplite_test::to_list_ir(g, ops()), ops(), params).saved_bytes == square_bytes);
}

TEST_CASE_METHOD(joint, "a mask is made early because it is smaller, unless the input is resident") {
  b.output(b.call("aten::relu", x), b.call("aten::mul.Tensor", tangent, b.call("aten::gt.Scalar", x, 0)));
  CHECK(checked_split().saved_bytes == 64);
  CHECK(calls_to(split({0}).forward, "aten::gt.Scalar") == 0);
}

TEST_CASE_METHOD(joint, "effects run once, each in its own half") {
  const node_id noise = b.call("aten::rand_like", x);
  b.call("demo::log", noise);
  const node_id result = b.call("aten::mul.Tensor", x, noise);
  const node_id gradient = b.call("aten::mul.Tensor", tangent, noise);
  b.call("demo::log", noise);
  b.output(result, gradient);
  const partition_result halves = checked_split();
  CHECK(calls_to(halves.backward, "aten::rand_like") == 0);
  CHECK(calls_to(halves.forward, "demo::log") == 1);
  CHECK(calls_to(halves.backward, "demo::log") == 1);
}

TEST_CASE_METHOD(joint, "a wait stays with its forward call, though a tangent is used before it") {
  const node_id sent = b.call("_c10d_functional::all_reduce", x, "sum", "0");
  const node_id gradient = b.call("aten::neg", tangent);
  b.call("_c10d_functional::wait_tensor", sent);
  b.output(b.call("aten::neg", sent), gradient);
  CHECK(calls_to(checked_split().forward, "_c10d_functional::wait_tensor") == 1);
}

TEST_CASE_METHOD(joint, "a write to a collective's input follows its wait into the backward graph") {
  const node_id sent = b.call("_c10d_functional::all_reduce", x, "sum", "0");
  const node_id result = b.call("aten::mm", x, x);
  b.call("demo::log", tangent);
  b.call("_c10d_functional::wait_tensor", sent);
  b.call("aten::copy_", x, result);
  b.output(result, b.call("aten::mul.Tensor", tangent, b.call("aten::neg", sent)));
  const partition_result halves = checked_split();
  CHECK(calls_to(halves.backward, "aten::copy_") == 1);
  CHECK(calls_to(halves.backward, "aten::neg") == 1);
}

TEST_CASE_METHOD(joint, "a graph that switches streams is refused") {
  b.call("streams::fork", 0, 1);
  b.output(b.call("aten::neg", x), tangent);
  CHECK_THROWS_WITH(split(), mentions("streams"));
}

TEST_CASE_METHOD(joint, "an input that the forward graph overwrites is saved as a copy") {
  const node_id result = b.call("aten::mm", x, x);
  const node_id gradient = b.call("aten::mm", tangent, b.call("aten::t", x));
  b.call("aten::copy_", x, result);
  b.output(result, gradient);
  const partition_result halves = checked_split();
  CHECK(calls_to(halves.forward, "aten::clone") == 1);
  CHECK(calls_to(halves.forward, "aten::copy_") == 1);
}

TEST_CASE_METHOD(joint, "a subgraph goes with its caller, and runs once") {
  builder body = b.subgraph();
  body.output(body.call("aten::sin", body.input("x", g.type(x))));
  const node_id result = b.item(b.call("higher_order::wrap", body, x), 0);
  b.output(result, b.item(b.call("higher_order::wrap", body, b.call("aten::mul.Tensor", tangent, result)), 0));
  const partition_result halves = split();
  for (const graph* half : {&halves.forward, &halves.backward}) {
    CHECK(calls_to(*half, "higher_order::wrap") == 1);
    CHECK(half->body_limit() == 2);
  }
}

TEST_CASE("a merged factory runs again in the backward graph, so neither write needs a copy") {
  const std::string factory = GENERATE("aten::ones_like", "aten::empty_like");
  const bool as_kernel = GENERATE(false, true);
  const sym rows = GENERATE(sym(8), sym::symbol("s0", {2, 64}));
  CAPTURE(factory, as_kernel, to_string(rows));
  joint program(contiguous(dtype::f32, {rows, 8}));
  builder& b = program.b;
  const node_id made = b.call(factory, program.x);
  const auto sine_of = [&](node_id input) {
    const op_id sine = ops().at("demo::sin");
    if (!as_kernel)
      return b.item(
          b.call("higher_order::auto_functionalized_v2", sine, b.arguments_for(sine, input, whole_base(0)), list(made)),
          1);
    return b.item(
        b.call("higher_order::triton_kernel_wrapper_functional", keyword("kernel_idx", 0),
               keyword("constant_args_idx", 0), keyword("grid", list()), keyword("tma_descriptor_metadata", dict()),
               keyword("kwargs", dict("in", input, "out", made)), keyword("tensors_to_clone", list("out"))),
        "out");
  };
  const node_id result = sine_of(program.x);
  b.output(result, sine_of(result));
  partition_result halves = program.split();
  CHECK(halves.saved_bytes == rows * 32);
  for (graph* half : {&halves.forward, &halves.backward}) {
    CHECK(calls_to(*half, factory) == 1);
    reinplace(*half, ops());
    CHECK(hoplite_test::copying_calls(*half, ops()).empty());
  }
}

TEST_CASE_METHOD(joint, "what cannot be split is refused") {
  SECTION("a forward output needs a tangent") {
    b.output(b.call("aten::add.Tensor", x, tangent));
    CHECK_THROWS_WITH(split(), mentions("depends on a tangent"));
  }
  SECTION("a write to an intermediate") {
    const node_id sine = b.call("aten::sin", x);
    b.call("aten::add_.Tensor", sine, 1);
    b.output(sine, b.call("aten::mul.Tensor", tangent, sine));
    CHECK_THROWS_WITH(split(), mentions("functionalize the joint graph first"));
    functionalize(g, ops());
    CHECK(checked_split().saved_bytes == square_bytes);
  }
  SECTION("a read after a write") {
    b.call("aten::add_.Tensor", x, 1);
    b.output(b.call("aten::sin", x), tangent);
    CHECK_THROWS_WITH(split(), mentions("functionalize the joint graph first"));
  }
  SECTION("positions that the graph lacks") {
    CHECK_THROWS_WITH(split(), mentions("the joint graph has 0"));
    CHECK_THROWS_WITH(partition(g, ops(), {.tangents = {2}}), mentions("has no input 2"));
  }
}

TEST_CASE("random joint graphs split into halves that compute the same, and save no more than they would by default") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    joint program;
    builder& b = program.b;
    std::vector<node_id> values{program.x};
    const auto any = [&] { return values[random() % values.size()]; };
    for (int i = 0; i < 10; ++i) {
      const node_id first = any();
      const std::size_t choice = random() % 6;
      values.push_back(
          choice < 2
              ? b.call(choice == 0 ? "aten::mm" : "aten::add.Tensor", first, any())
              : b.call(std::array{"aten::sin", "aten::t", "aten::ones_like", "aten::rand_like"}[choice - 2], first));
    }
    node_id gradient = program.tangent;
    for (int i = 0; i < 4; ++i) gradient = b.call("aten::mul.Tensor", gradient, any());
    b.output(b.call("aten::cat", values), gradient);
    const partition_result halves = program.checked_split();
    CHECK(halves.saved_bytes.constant() <= 4 * square_bytes);
    CHECK(calls_to(halves.backward, "aten::mm") + calls_to(halves.backward, "aten::rand_like") == 0);
  }
}

}  // namespace partition_tests
