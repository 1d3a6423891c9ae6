// Options as JSON.
#include <fstream>
#include <limits>
#include <sstream>

#include <hoplite/config/json.hpp>

#include "config/my_options.hpp"

namespace config_tests {

TEST_CASE("saved configs load back, defaults included") {
  config<compile_options> settings;
  const auto save_with = [&](int size, bool graphs) {
    settings.set("max_fusion_size", size);
    settings.set("triton.cudagraphs", graphs);
    return save_options(settings.current());
  };
  const std::string first = save_with(123, true);
  const std::string second = save_with(321, false);
  CHECK(fusion_size(settings) == 321);
  settings.set("cpp.threads", 3);
  settings.reset(load_options<compile_options>(first));
  CHECK(fusion_size(settings) == 123);
  CHECK(settings.current().triton.cudagraphs);
  CHECK(settings.current().cpp.threads == -1);
  settings.reset(load_options<compile_options>(second));
  CHECK(fusion_size(settings) == 321);
  CHECK_FALSE(settings.current().triton.cudagraphs);
}

TEST_CASE("awkward values survive JSON") {
  for (const double real : {0.1, -0.0, 1e300, 3.0, -std::numeric_limits<double>::infinity()}) {
    my_options options;
    options.tolerance = real;
    options.layout = "\"quoted\"\n*/ \\";
    const auto loaded = load_options<my_options>(save_options(options));
    CHECK(value_text(loaded.tolerance) == value_text(real));
    CHECK(loaded.layout == options.layout);
  }
  my_options options;
  options.layout = "\xff";
  CHECK_THROWS_WITH(save_options(options), mentions("UTF-8"));
}

TEST_CASE("a bad saved config is refused with its cause") {
  const auto load = [](const std::string& text) { return load_options<my_options>(text); };
  const std::string head = R"({"format": "hoplite-config", "version": 1, "options": )";
  CHECK(load(head + "{}}").workers == 8);
  CHECK_THROWS_WITH(load("{\n  oops"), mentions("line 2"));
  CHECK_THROWS_WITH(load("[]"), mentions("format"));
  CHECK_THROWS_WITH(load(R"({"format": "hoplite-config", "version": 2})"), mentions("version"));
  CHECK_THROWS_WITH(load(head + "[]}"), mentions("must be an object"));
  CHECK_THROWS_WITH(load(head + R"({"workers": null}})"), mentions("'workers' holds a JSON null"));
  CHECK_THROWS_WITH(load(head + R"({"workers": 18446744073709551615}})"), mentions("out of range"));
  CHECK_THROWS_AS(load(head + R"({"gone": 1}})"), unknown_option);
  CHECK_THROWS_AS(load(std::string(20'000, '[') + std::string(20'000, ']')), config_error);
  CHECK_THROWS_WITH(load(std::string(2'000'000, ' ')), mentions("limit"));
}

TEST_CASE("the saved config of release 0.1 loads") {
  std::ostringstream text;
  text << std::ifstream(HOPLITE_TEST_DATA "/release/config_v1.json").rdbuf();
  const auto options = load_options<compile_options>(text.str());
  CHECK(options.max_fusion_size == 123);
  CHECK(options.cpp.threads == 4);
  CHECK(options.triton.cudagraphs);
}

}  // namespace config_tests
