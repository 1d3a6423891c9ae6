// Small graphs and backends, for tests of the cached compile.
#pragma once

#include <atomic>
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/config/config.hpp>
#include <hoplite/ir/graph.hpp>

#include "cache/scratch.hpp"
#include "cache/store_contract.hpp"

struct test_options {
  bool raise_error_for_testing = false;
  int workers = 1;
  static constexpr std::array unkeyed{"workers"};
};
BOOST_HANA_ADAPT_STRUCT(test_options, raise_error_for_testing, workers);

namespace hoplite::testing::toy {

using outcome = cache_outcome;

inline const op_table& table() {
  static const op_table ops(std::array<op_def, 4>{{
      {.schema = "t::add(Tensor a, Tensor b) -> Tensor"},
      {.schema = "t::grad(Tensor a, Tensor b) -> Tensor"},
      {.schema = "t::host(Tensor a, Tensor b) -> Tensor", .cacheable = false},
      {.schema = "t::attribute(str name, str? digest) -> Any", .role = role::attribute},
  }});
  return ops;
}

inline sym size(std::string_view name) { return sym::symbol(name, {2}); }

/// Returns op(x, x) for each input x.
inline graph doubling(const std::vector<value_type>& inputs, std::string_view op = "t::add") {
  graph g;
  std::vector<argument> results;
  for (const value_type& type : inputs) {
    const node_id x = g.add_input(graph::entry(), type);
    results.emplace_back(g.insert(graph::entry(), {}, table().at(op), std::array<argument, 2>{x, x}, type));
  }
  g.set_outputs(graph::entry(), argument::tuple(results));
  return g;
}

inline std::vector<value_type> pair_of(const dims& x, const dims& y, dtype element = dtype::f16) {
  return {contiguous(element, x), contiguous(element, y)};
}

inline graph dynamic_pair(dtype element = dtype::f16, std::string_view op = "t::add") {
  return doubling(pair_of({size("a"), size("b")}, {size("c"), size("d")}, element), op);
}

inline const dims small_x{5, 6};
inline const dims small_y{7, 8};
inline const dims huge{47000, 47001};

/// Its code is the index width of each input.
struct indexer {
  static constexpr std::string_view name = "indexer";
  using options = joined_options<compile_options, test_options>;

  config<options> settings;
  std::atomic<int> compiles = 0;
  std::string release = "1";
  std::string machine = "sm_90";
  std::chrono::milliseconds takes{0};

  std::string version() const { return release; }
  std::string target() const { return machine; }
  options base_options() const { return settings.current(); }

  std::string compile(const graph& g, compile_context& context, const options& chosen) {
    if (chosen.raise_error_for_testing) throw std::length_error("asked to fail");
    ++compiles;
    std::this_thread::sleep_for(takes);
    context.counters["kernels"] += 2;
    std::string code = chosen.max_autotune ? "tuned " : "";
    for (const node_id input : g.inputs(graph::entry())) {
      code += context.shapes.fits_in_32_bits(g.type(input).tensor()) ? "32;" : "64;";
    }
    return code;
  }
};

/// Lowers to a forward graph that takes the inputs in the opposite order and, in training, a backward one.
struct lowerer : indexer {
  bool training = false;
  bool guards_itself = false;
  std::atomic<int> lowerings = 0;

  lowered_program<graph> lower(const graph& g, compile_context& context, const options& /*chosen*/) {
    ++lowerings;
    std::vector<value_type> inputs;
    for (const node_id input : g.inputs(graph::entry())) inputs.insert(inputs.begin(), g.type(input));
    if (guards_itself) context.shapes.fits_in_32_bits(inputs[0].tensor());
    const std::string_view op = table()[g.op(*g.nodes(graph::entry()).begin())].name;
    lowered_program<graph> lowered{.now = {{doubling(inputs, op)}}, .code = "swap"};
    inputs.emplace_back(contiguous(dtype::f32, {sym::symbol("u0", {0, 100})}));
    if (training) lowered.later.push_back({doubling(inputs, "t::grad")});
    return lowered;
  }
};

struct eager {
  static constexpr std::string_view name = "eager";
  int compiles = 0;
  static std::string version() { return "1"; }
  std::string compile(const graph& /*g*/, compile_context& /*context*/) {
    return "eager " + std::to_string(++compiles);
  }
};

struct custom {
  static constexpr std::string_view name = "custom";
  using options = raw_options;
  std::vector<raw_options> calls;
  static std::string version() { return "1"; }
  std::string compile(const graph& /*g*/, compile_context& /*context*/, const options& given) {
    calls.push_back(given);
    return "custom";
  }
};

/// Holds nothing, as a store on a full disk does.
struct refusing_store : memory_store {
  refusing_store() : memory_store(0) {}
};

inline const graph& static_graph() {
  static const graph g = doubling({contiguous(dtype::f32, {8})});
  return g;
}

}  // namespace hoplite::testing::toy
