#include <fstream>
#include <hoplite/config/compile_options.hpp>
#include <hoplite/config/config.hpp>
#include <hoplite/config/json.hpp>
#include <limits>
#include <sstream>
#include <thread>

#include "support/catch.hpp"

struct trace_options {
  bool enabled = false;
  std::string directory;
};
BOOST_HANA_ADAPT_STRUCT(trace_options, enabled, directory);

struct my_options {
  double tolerance = 0.5;
  std::string layout = "rows";
  int workers = 8;
  trace_options trace;

  static constexpr std::array unkeyed{"workers", "trace"};
};
BOOST_HANA_ADAPT_STRUCT(my_options, tolerance, layout, workers, trace);

using all_my_options = hoplite::joined_options<hoplite::compile_options, my_options>;

using namespace hoplite;

namespace {

std::int64_t fusion_size(const config<compile_options>& settings) { return settings.current().max_fusion_size; }

}  // namespace

TEST_CASE("C1 an option reads back directly and by dotted name") {
  compile_options options;
  CHECK(all_options(options) == option_map{{"coordinate_descent_tuning", false},
                                           {"cpp.threads", -1},
                                           {"max_autotune", false},
                                           {"max_fusion_size", 64},
                                           {"triton.cudagraphs", false},
                                           {"unroll_reductions_threshold", 8}});
  options.max_fusion_size = 13337;
  options.triton.cudagraphs = true;
  CHECK(get_option(options, "max_fusion_size") == option_value(13337));
  CHECK(all_options(options).at("triton.cudagraphs") == option_value(true));
}

TEST_CASE("C2 setting by name works, and a snapshot is a copy") {
  config<compile_options> settings;
  option_map before = settings.snapshot();
  settings.set("max_fusion_size", 32);
  CHECK(fusion_size(settings) == 32);
  CHECK(before.at("max_fusion_size") == option_value(64));
  before["max_fusion_size"] = 1;
  CHECK(fusion_size(settings) == 32);
}

TEST_CASE("C3 C7 saved configs load back, defaults included") {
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

TEST_CASE("C4 C5 a missing option can be asked about, but not read or written") {
  config<compile_options> settings;
  CHECK(settings.contains("max_fusion_size"));
  for (const char* name : {"does_not_exist", "triton.does_not_exist", "triton", ""}) {
    CHECK_THROWS_AS(settings.get(name), unknown_option);
    CHECK_THROWS_AS(settings.set(name, 1), unknown_option);
    CHECK_FALSE(settings.contains(name));
  }
}

TEST_CASE("C6 patches nest") {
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

TEST_CASE("C7 a patch ends on an error, is all or nothing, and stays in its thread") {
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

TEST_CASE("C8 a mode is a named set of options") {
  CHECK(mode_options("default").empty());
  CHECK(mode_options("reduce-overhead") == option_map{{"triton.cudagraphs", true}});
  CHECK(mode_options("max-autotune") ==
        option_map{{"triton.cudagraphs", true}, {"max_autotune", true}, {"coordinate_descent_tuning", true}});
  CHECK(mode_options("max-autotune-no-cudagraphs") ==
        option_map{{"max_autotune", true}, {"coordinate_descent_tuning", true}});
  CHECK_THROWS_AS(mode_options("fast"), unknown_mode);
  CHECK_THROWS_WITH(mode_options("fast"), mentions("default, reduce-overhead, max-autotune, max-autotune-no-cud"));
}

TEST_CASE("C10 errors say what was expected") {
  const compile_options base;
  CHECK_THROWS_WITH(with_mode_or_options(base, "max-autotune", {{"max_fusion_size", 1}}), mentions("not both"));
  CHECK_THROWS_WITH(with_mode_or_options(base, "", {{"nope", 1}}), mentions("max_fusion_size, triton.cudagraphs"));
  CHECK_THROWS_WITH(with_mode_or_options(base, "", {{"max_autotune", 1}}),
                    "option 'max_autotune' has type bool, but '1' has type int");
  CHECK_THROWS_AS(with_mode_or_options(base, "", {{"cpp.threads", std::int64_t{1} << 40}}), bad_option_value);
}

TEST_CASE("C13 an option is keyed unless declared otherwise") {
  all_my_options options;
  set_options(options, {{"trace.enabled", true}, {"tolerance", 2}, {"max_autotune", true}});
  CHECK(options.trace.enabled);
  CHECK(options.tolerance == 2.0);
  CHECK(options.max_autotune);
  const option_map keyed = keyed_options(options);
  CHECK(keyed.size() == all_options(options).size() - 3);
  for (const char* name : {"workers", "trace.enabled", "trace.directory"}) CHECK_FALSE(keyed.contains(name));
}

struct forgetful_options {
  int listed = 0;
  std::string left_out;
};
static_assert(detail::configuring::has_more_members<forgetful_options>(std::make_index_sequence<1>{}));
static_assert(!detail::configuring::has_more_members<forgetful_options>(std::make_index_sequence<2>{}));

TEST_CASE("NAME=VALUE takes the option's type") {
  CHECK(parse_assignment<all_my_options>("max-fusion-size=128").first == "max_fusion_size");
  CHECK(parse_assignment<all_my_options>("triton.cudagraphs=True").second == option_value(true));
  CHECK(parse_assignment<all_my_options>("layout=12").second == option_value("12"));
  CHECK(parse_assignment<all_my_options>("layout=a=b").second == option_value("a=b"));
  CHECK(parse_assignment<all_my_options>("tolerance=1e-3").second == option_value(1e-3));
  CHECK_THROWS_AS(parse_assignment<all_my_options>("workers=1x"), bad_option_value);
  CHECK_THROWS_AS(parse_assignment<all_my_options>("workers="), bad_option_value);
  CHECK_THROWS_WITH(parse_assignment<all_my_options>("workers"), mentions("NAME=VALUE"));
}

TEST_CASE("Awkward values survive JSON") {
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

TEST_CASE("A bad saved config is refused with its cause") {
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

TEST_CASE("The saved config of release 0.1 loads") {
  std::ostringstream text;
  text << std::ifstream(HOPLITE_TEST_DATA "/release/config_v1.json").rdbuf();
  const auto options = load_options<compile_options>(text.str());
  CHECK(options.max_fusion_size == 123);
  CHECK(options.cpp.threads == 4);
  CHECK(options.triton.cudagraphs);
}
