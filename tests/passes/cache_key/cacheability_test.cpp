// Which graphs get a key, and what a bypass says.
#include "passes/cache_key/sketch.hpp"

namespace cache_key_tests {

TEST_CASE("a higher-order operator is cacheable only if declared or marked") {
  sketch s;
  s.ops.add({.schema = "t::twice(Graph f, Tensor x) -> Any[]",
             .subgraphs = {{"f", runs::once, {capture("x")}, {forwarded}}}});
  s.call(top, "twice", "t::twice", {argument::of(s.subgraph().first), s.x});
  const bypass found = s.keyed().bypassed.value();
  CHECK(found.cause == bypass_cause::uncacheable_operator);
  CHECK(found.reason == "t::twice is not cacheable, at twice");
  CHECK_FALSE(s.keyed().key);
  const digest marked = s.key({.marked_cacheable = {{"t::twice", "v1"}}});
  CHECK(marked == s.key({.marked_cacheable = {{"t::twice", "v1"}, {"t::unused", "v9"}}}));
  CHECK(marked != s.key({.marked_cacheable = {{"t::twice", "v2"}}}));
}

TEST_CASE("a bypass is found at any depth, with the path to it") {
  sketch s;
  const auto [inner, z] = s.subgraph();
  const auto [outer, y] = s.subgraph();
  s.call(outer, "second", "higher_order::invoke_subgraph", {argument::of(inner), {}, s.list({y})});
  s.call(top, "first", "higher_order::invoke_subgraph", {argument::of(outer), {}, s.list({s.x})});
  CHECK(s.keyed().key);
  SECTION("an operator") {
    s.call(inner, "culprit", "higher_order::wrap", {argument::of(s.subgraph().first), s.list({z})});
    CHECK(s.keyed().bypassed.value().reason == "higher_order::wrap is not cacheable, at first > second > culprit");
  }
  SECTION("an opaque object") {
    s.call(inner, "culprit", "python::attribute", {argument::string("queue"), argument::string("00")},
           value_type::opaque());
    CHECK(s.keyed().bypassed.value().cause == bypass_cause::opaque_object);
  }
  CHECK(s.keyed().bypassed.value().path == std::vector<std::string>{"first", "second", "culprit"});
}

TEST_CASE("an operator that is passed as an argument must be cacheable too") {
  sketch s;
  s.ops.add({.schema = "t::host(Tensor(a!) x) -> ()", .cacheable = false});
  s.ops.add({.schema = "t::apply(Any f, Tensor x) -> Tensor"});
  SECTION("wrapped") { s.call(top, "call", "higher_order::auto_functionalized", {s.op("t::host"), s.list({s.x})}); }
  SECTION("as plain data") { s.call(top, "call", "t::apply", {s.list({s.op("t::host")}), s.x}); }
  CHECK(s.keyed().bypassed.value().op == "t::host");
}

TEST_CASE("control flow and wrappers are cacheable, and wrap and the checkpoints are not") {
  const auto cacheable = [](const std::string& name) {
    return hoplite_test::ops()[hoplite_test::ops().at("higher_order::" + name)].cacheable;
  };
  for (const char* name : {"cond", "while_loop", "while_loop_stack_output", "scan", "associative_scan", "map_impl",
                           "foreach_map", "invoke_quant", "invoke_quant_packed", "control_deps", "invoke_subgraph",
                           "flex_attention", "auto_functionalized", "auto_functionalized_v2"}) {
    CHECK(cacheable(name));
  }
  for (const char* name : {"wrap", "tag_activation_checkpoint", "wrap_activation_checkpoint"})
    CHECK_FALSE(cacheable(name));
}

}  // namespace cache_key_tests
