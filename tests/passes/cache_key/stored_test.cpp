// The keys of stored graphs.
#include <filesystem>
#include <sstream>

#include "passes/cache_key/sketch.hpp"

namespace cache_key_tests {

TEST_CASE("each stored pair of graphs has the same key, different keys or none, as its header says") {
  std::size_t pairs = 0;
  for (const auto& file : std::filesystem::directory_iterator(HOPLITE_TEST_DATA "/keys")) {
    const std::string path = file.path().string();
    if (!path.ends_with(".a.fx")) continue;
    INFO(path);
    const auto keyed = [](const std::string& name) {
      const module m = hoplite_test::read_file(name);
      return cache_key(m.graph, m.ops, {.inputs = m.inputs, .describe = true});
    };
    const cache_key_result a = keyed(path);
    const cache_key_result b = keyed(path.substr(0, path.size() - 4) + "b.fx");
    const std::string found = a.bypassed && b.bypassed         ? "bypass"
                              : a.key.value() == b.key.value() ? "same"
                                                               : "different";
    CHECK_THAT(hoplite_test::file_text(path), mentions("# expect-key: " + found));
    CHECK((found == "bypass" || explain(a.facts, b.facts).empty() == (found == "same")));
    ++pairs;
  }
  CHECK(pairs >= 18);
}

TEST_CASE("the keys of each release come out in any process and with any compiler") {
  const auto [release, file, count] = GENERATE(
      table<std::string, std::string, std::size_t>({{"0.1.0", "keys_v1.txt", 2}, {"0.2.0", "keys_v1_0_2.txt", 3}}));
  std::istringstream known(hoplite_test::file_text(HOPLITE_TEST_DATA "/release/" + file));
  std::size_t checked = 0;
  op_table ops;
  ops.add({.schema = "python::getitem(Any tuple, Any index) -> Any", .role = role::getitem});
  ops.add({.schema = "higher_order::cond(Any pred, Graph true_fn, Graph false_fn, Any[] operands) -> Any[]",
           .cacheable = true,
           .subgraphs = {{"true_fn", runs::one_of, {capture("operands")}, {forwarded}},
                         {"false_fn", runs::one_of, {capture("operands")}, {forwarded}}}});
  for (std::string key, name; known >> key >> name; ++checked) {
    const module m = hoplite_test::read(hoplite_test::file_text(HOPLITE_TEST_DATA "/release/" + name), ops);
    // A key holds the library's version, which is pinned here so that later releases can pass.
    ir_traits<graph> ir{m.graph, m.ops};
    xxh3_hasher state;
    auto update = [&](std::string_view bytes) { state.update(bytes); };
    detail::keying::hash_all(ir_index{ir, m.ops}, {}, update, release);
    CHECK(to_string(state.finish()) == key);
    // What another release compiled may be wrong, so its entries must not be found.
    CHECK((to_string(cache_key(m.graph, m.ops).key.value()) == key) == (release == hoplite::version));
  }
  CHECK(checked == count);
}

}  // namespace cache_key_tests
