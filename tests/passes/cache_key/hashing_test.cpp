// How a key is computed and explained.
#include "passes/cache_key/sketch.hpp"

namespace cache_key_tests {

TEST_CASE("explain says where two keys part") {
  const auto keyed = [](const sym& stride, int addend, std::string_view tuned) {
    sketch s;
    s.g.add_input(top, vector4);
    s.g.add_input(top, tensor_type{dtype::f32, {}, {2, 64}, {stride, 1}, 0}, "weights");
    s.g.set_outputs(top, s.call(top, "sum", "aten::add.Scalar", {s.x, argument::integer(addend)}));
    return s.keyed({.parts = {{"option max_autotune", std::string(tuned)}}});
  };
  CHECK(explain(keyed(64, 1, "false"), keyed(64, 1, "false")).empty());
  CHECK(explain(keyed(64, 1, "false"), keyed(128, 2, "true")) ==
        std::vector<std::string>{"option max_autotune changed from false to true",
                                 "input 2: stride 64 became 128 (weights, dimension 0)",
                                 "node 0: argument 'other' 1 became 2 (sum)"});
}

TEST_CASE("a body with many callers is hashed once, by any hasher") {
  struct counting_hasher {
    std::uint64_t bytes = 0;
    void update(std::string_view more) { bytes += more.size(); }
    digest finish() const { return {bytes, 0}; }
  };
  sketch s;
  body_id callee = s.subgraph().first;
  for (int depth = 0; depth < 40; ++depth) {
    const auto [body, input] = depth < 39 ? s.subgraph() : std::pair{top, s.x};
    for (int call = 0; call < 2; ++call)
      s.call(body, "", "higher_order::invoke_subgraph", {argument::of(callee), {}, s.list({input})});
    callee = body;
  }
  CHECK(cache_key<counting_hasher>(s.g, s.ops).key.value().low < 10'000);
}

}  // namespace cache_key_tests
