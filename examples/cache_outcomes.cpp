// Shows each outcome of a cached compile: a miss, a hit, a guard miss and a bypass.
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/ir/builder.hpp>
#include <iostream>

using namespace hoplite;

struct toy_backend {
  static constexpr std::string_view name = "toy";
  using options = compile_options;

  static std::string version() { return "1"; }

  static std::string compile(const graph& g, compile_context& context, const options& chosen) {
    const tensor_type& x = g.type(g.inputs(graph::entry())[0]).tensor();
    const bool narrow = context.shapes.fits_in_32_bits(x);  // records a guard
    return std::string(chosen.max_autotune ? "a tuned" : "a") + " kernel with " + (narrow ? "32" : "64") +
           "-bit indices";
  }
};

graph calling(std::string_view op, const op_table& ops) {
  const tensor_type type = contiguous(dtype::f16, {sym::symbol("rows", {2}), 4096});
  graph g;
  builder top(g, ops);
  top.output(top.call_as(type, op, top.input("x", type)));
  return g;
}

void show(std::string_view what, const compile_result& result) {
  std::cout << what << ": " << to_string(result.outcome) << ", " << result.code << '\n';
  if (result.bypassed) std::cout << "  " << result.bypassed->reason << '\n';
  for (const std::string& line : result.explanation) std::cout << "  " << line << '\n';
}

int main() {
  op_table ops;
  ops.add({.schema = "demo::gelu(Tensor x) -> Tensor"});
  ops.add({.schema = "demo::call_python(Tensor x) -> Tensor", .cacheable = false});
  const graph g = calling("demo::gelu", ops);
  const std::vector<value_type> small{contiguous(dtype::f16, {8, 4096})};
  const std::vector<value_type> medium{contiguous(dtype::f16, {512, 4096})};
  const std::vector<value_type> huge{contiguous(dtype::f16, {1'000'000, 4096})};

  toy_backend backend;
  compile_cache cache{memory_store()};  // with no store given, it is on disk
  show("8 rows", cache.get_or_compile(g, ops, small, backend, {.label = "gelu"}));
  show("512 rows", cache.get_or_compile(g, ops, medium, backend));
  show("a million rows", cache.get_or_compile(g, ops, huge, backend));
  show("tuned", cache.get_or_compile(g, ops, small, backend, {.options = {{"max_autotune", true}}, .label = "gelu"}));
  show("host code", cache.get_or_compile(calling("demo::call_python", ops), ops, small, backend));

  const layer_counters counted = cache.counters().inner;
  return counted.hit == 1 && counted.miss == 3 && counted.guard_miss == 1 && counted.bypass == 1 ? 0 : 1;
}
