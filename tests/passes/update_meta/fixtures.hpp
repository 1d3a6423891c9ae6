// Graphs that are built call by call, to be edited.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <hoplite/ir/builder.hpp>
#include <hoplite/passes/update_meta.hpp>

#include "support/catch.hpp"
#include "support/demo_ops.hpp"
#include "support/text.hpp"

namespace update_meta_tests {

using namespace hoplite;

inline const op_table& ops() { return hoplite_test::demo_ops(); }

inline tensor_type f32(dims sizes) { return contiguous(dtype::f32, std::move(sizes)); }
inline const tensor_type square = f32({4, 4});
inline const std::string by_rows = "f32[4, 4][4, 1]cpu";
inline const std::string by_columns = "f32[4, 4][1, 4]cpu";

/// Every body that the top graph reaches, spelled out at each call, with offsets. Symbols are numbered by first use.
struct dump {
  const graph& g;
  std::string text{};
  std::map<std::string, sym, std::less<>> symbols{};

  void value(node_id node) {
    const value_type type = detail::typing::map_syms(g.type(node), nullptr, [&](const sym& each, const sym*, auto) {
      return substitute(each, [&](std::string_view name) {
        return symbols.try_emplace(std::string(name), sym::symbol(detail::concat('n', symbols.size()))).first->second;
      });
    });
    text += detail::concat(type, type.is_tensor() ? '+' + to_string(type.tensor().offset) : "", '\n');
  }

  void body(body_id id) {
    const auto outer = std::exchange(symbols, {});
    for (const node_id input : g.inputs(id)) value(input);
    for (const node_id node : g.nodes(id)) {
      text += detail::concat(ops()[g.op(node)].name, ' ');
      value(node);
      for_each_leaf(g.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) body(leaf.body());
      });
    }
    symbols = outer;
  }
};

inline std::string dumped(const graph& g) {
  dump all{g};
  all.body(graph::entry());
  return all.text;
}

struct fixture {
  graph g;
  builder b{g, ops()};

  std::string type(node_id node) const { return to_string(g.type(node)); }

  /// Another operator on the same first operand.
  void turn(node_id node, std::string_view op) {
    std::vector<argument> arguments = ops()[ops().at(op)].defaults;
    arguments[0] = g.arguments(node)[0];
    g.set_call(node, ops().at(op), arguments);
  }

  struct unary_body {
    builder body;
    node_id input;
    node_id result;
  };

  unary_body unary(std::string_view op, const tensor_type& input = square) {
    builder body = b.subgraph(op.substr(6));
    const node_id x = body.input("x", input);
    const node_id y = body.call(op, x);
    body.output(y);
    return {body, x, y};
  }

  node_id invoke(builder& in, const builder& body, node_id x) {
    return in.item(in.call("higher_order::invoke_subgraph", body, "id", x), 0);
  }
  body_id callee(node_id item) const { return g.arguments(g.arguments(item)[0].node())[0].body(); }

  /// A body that takes these and returns `sum(first) > 0`.
  builder test_of(const std::vector<value_type>& inputs) {
    builder test = b.subgraph("test");
    for (const value_type& input : inputs) test.input("", input);
    test.output_bare(test.call("aten::gt.Scalar", test.call("aten::sum", g.inputs(test.body())[0]), 0));
    return test;
  }
};

/// `a` is a clone of a square input, which the tests turn into a transpose.
struct square_fixture : fixture {
  node_id x = b.input("x", square);
  node_id p = b.input("p", contiguous(dtype::b8, {}));
  node_id a = b.call("aten::clone", x);

  update_result transposing_a() {
    meta_updater updater{g, ops()};
    CHECK(updater.initial().changed == 0);
    turn(a, "aten::t");
    update_result result = updater.update();
    const std::string updated = dumped(g);
    CHECK(update_meta(g, ops()).changed == 0);
    CHECK(dumped(g) == updated);
    return result;
  }
};

}  // namespace update_meta_tests
