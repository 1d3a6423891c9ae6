// Dtypes and devices.
#include <hoplite/shape/device.hpp>
#include <hoplite/shape/dtype.hpp>

#include "support/catch.hpp"

namespace shape_tests {

using namespace hoplite;

TEST_CASE("dtypes and devices print and parse") {
  for (int i = 0; i <= static_cast<int>(dtype::b16x1); ++i) {
    const auto type = static_cast<dtype>(i);
    CHECK(parse_dtype(to_string(type)) == type);
    CHECK(parse_dtype(torch_name(type)) == type);
  }
  CHECK(torch_name(dtype::bf16) == "bfloat16");
  CHECK(element_size(dtype::c128) == 16);
  CHECK(!parse_dtype("f33"));
  CHECK(promote_types(dtype::u8, dtype::i8) == dtype::i16);
  CHECK(promote_types(dtype::c64, dtype::f64) == dtype::c128);
  CHECK(!promote_types(dtype::f8e5m2, dtype::f32));
  CHECK(parse_device("cuda:1") == device{device_kind::cuda, 1});
  CHECK(to_string(device{device_kind::cuda, 1}) == "cuda:1");
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999"}) CHECK(!parse_device(text));
}

}  // namespace shape_tests
