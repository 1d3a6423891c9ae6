// Overrides that end with their scope.
#include <thread>

#include "config/my_options.hpp"

namespace config_tests {

TEST_CASE("patches nest") {
  config<compile_options> settings;
  {
    const auto outer = settings.patch("max_fusion_size", 456);
    CHECK(fusion_size(settings) == 456);
    {
      const auto inner = settings.patch("max-fusion-size", 789);
      CHECK(fusion_size(settings) == 789);
      settings.set("max_fusion_size", 5);
      CHECK(fusion_size(settings) == 5);
    }
    CHECK(fusion_size(settings) == 456);
  }
  CHECK(fusion_size(settings) == 64);
  const auto outer = settings.patch({{"cpp.threads", 9000}, {"max_fusion_size", 9001}});
  {
    const auto inner = settings.patch("cpp.threads", 8999);
    CHECK(settings.current().cpp.threads == 8999);
    CHECK(fusion_size(settings) == 9001);
  }
  CHECK(settings.current().cpp.threads == 9000);
}

TEST_CASE("a patch ends on an error, is all or nothing, and stays in its thread") {
  config<compile_options> settings;
  const auto fail_inside_patch = [&] {
    const auto scope = settings.patch("max_fusion_size", 1);
    fail("stop");
  };
  CHECK_THROWS_WITH(fail_inside_patch(), "stop");
  CHECK_THROWS_AS(settings.patch({{"max_fusion_size", 2}, {"nope", 2}}), unknown_option);
  CHECK(fusion_size(settings) == 64);

  const auto scope = settings.patch("max_fusion_size", 3);
  std::array<std::array<std::int64_t, 2>, 4> seen{};
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    threads.emplace_back([&, i] {
      seen[i][0] = fusion_size(settings);
      const auto own = settings.patch("max_fusion_size", static_cast<std::int64_t>(100 + i));
      seen[i][1] = fusion_size(settings);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(seen == decltype(seen){{{64, 100}, {64, 101}, {64, 102}, {64, 103}}});
  CHECK(fusion_size(settings) == 3);
}

}  // namespace config_tests
