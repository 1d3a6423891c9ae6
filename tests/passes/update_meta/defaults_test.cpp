// The default dtype and device.
#include <hoplite/passes/cache_key.hpp>

#include "passes/update_meta/programs.hpp"

namespace update_meta_tests {

namespace {

const std::string halves = program("i: \"i64[3][1]cpu\"", {"y = torch.ops.aten.div.Tensor(i, 2)"});
const std::string ones = program("i: \"i64[3][1]cpu\"", {"y = torch.ops.aten.ones.default([3])"});

}  // namespace

TEST_CASE("the default dtype and device come from header lines or from the table") {
  CHECK(inferred(hoplite_test::read(halves), "y") == "f32[3][1]cpu");
  CHECK(inferred(hoplite_test::read("# default-dtype: f64\n" + halves), "y") == "f64[3][1]cpu");
  const module stated = hoplite_test::read("# default-dtype: bf16\n# default-device: cuda\n" + ones);
  CHECK(inferred(hoplite_test::read(hoplite_test::print(stated)), "y") == "bf16[3][1]cuda:0");
  op_table table = hoplite_test::ops();
  table.set_defaults({.dtype = dtype::f64, .device = device{device_kind::cuda, 0}});
  CHECK(inferred(hoplite_test::read(ones, table), "y") == "f64[3][1]cuda:0");

  CHECK_THROWS_WITH(hoplite_test::read("# default-dtype: i32\n" + ones), mentions("must be f32, f64, f16 or bf16"));
  CHECK_THROWS_WITH(hoplite_test::read("# default-device: gpu\n" + ones), mentions("expected a device"));
  CHECK_THROWS_WITH(hoplite_test::read("# default-dtype: f16\n# default-dtype: f64\n" + ones),
                    mentions("another default is stated already"));
}

TEST_CASE("the default dtype and device enter the key") {
  const auto key = [](const std::string& header) {
    const module m = hoplite_test::read(header + program("y: \"i64[3][1]cpu\"", {}));
    return to_string(cache_key(m.graph, m.ops).key.value());
  };
  CHECK(key("") == key("# default-dtype: f32\n# default-device: cpu\n"));
  CHECK(key("") != key("# default-dtype: f64\n"));
  CHECK(key("") != key("# default-device: cuda:0\n"));
  CHECK(key("# default-device: cuda:1\n") != key("# default-device: cuda:0\n"));
}

TEST_CASE("an annotation that only another default dtype explains is kept, with a warning") {
  module m = fault("default_dtype_f64.fx");
  REQUIRE(m.warnings.size() == 1);
  CHECK_THAT(m.warnings[0], mentions("holds only under the default dtype f64"));
  for (const char* name : {"div", "ones", "div_1", "sqrt"}) CHECK(inferred(m, name) == "f64[3][1]cpu");

  const update_result unstated = update_meta(m.graph, hoplite_test::ops());
  REQUIRE(unstated.stale.size() == 3);
  CHECK_THAT(unstated.stale[0].reason, mentions("holds only under the default dtype f64"));
  CHECK(to_string(type_of(m, "div")) == "f64[3][1]cpu");
}

}  // namespace update_meta_tests
