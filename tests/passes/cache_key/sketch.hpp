// Graphs to take keys of.
#pragma once

#include <hoplite/passes/cache_key.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"
#include "support/text.hpp"

namespace cache_key_tests {

using namespace hoplite;

inline const value_type vector4 = contiguous(dtype::f32, {4});
inline constexpr body_id top = graph::entry();

/// A graph that is written call by call with no checks, on the shipped operators.
struct sketch {
  op_table ops = hoplite_test::ops();
  graph g;
  node_id x = g.add_input(top, vector4, "x");
  arena storage;

  node_id call(body_id body, std::string_view name, std::string_view op, std::initializer_list<argument> arguments,
               const value_type& type = vector4) {
    return g.insert(body, {}, ops.at(op), storage.copy(arguments), type, name);
  }
  argument list(std::initializer_list<argument> items) { return argument::list(storage.copy(items)); }
  argument dict(std::initializer_list<argument> items) {
    return argument::sequence(argument_kind::dict, storage.copy(items));
  }
  argument op(std::string_view name) const { return argument::of(ops.at(name)); }

  /// A new subgraph of one input.
  std::pair<body_id, node_id> subgraph() {
    const body_id body = g.add_body("body");
    return {body, g.add_input(body, vector4)};
  }

  cache_key_result keyed(cache_key_params params = {}) const {
    params.describe = true;
    return cache_key(g, ops, params);
  }
  digest key(const cache_key_params& params = {}) const { return keyed(params).key.value(); }
};

}  // namespace cache_key_tests
