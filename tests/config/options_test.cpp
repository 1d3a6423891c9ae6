// Options by name, modes, and what is keyed.
#include "config/my_options.hpp"

namespace config_tests {

TEST_CASE("an option reads back directly and by dotted name") {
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

TEST_CASE("setting by name works, and a snapshot is a copy") {
  config<compile_options> settings;
  option_map before = settings.snapshot();
  settings.set("max_fusion_size", 32);
  CHECK(fusion_size(settings) == 32);
  CHECK(before.at("max_fusion_size") == option_value(64));
  before["max_fusion_size"] = 1;
  CHECK(fusion_size(settings) == 32);
}

TEST_CASE("a missing option can be asked about, but not read or written") {
  config<compile_options> settings;
  CHECK(settings.contains("max_fusion_size"));
  for (const char* name : {"does_not_exist", "triton.does_not_exist", "triton", ""}) {
    CHECK_THROWS_AS(settings.get(name), unknown_option);
    CHECK_THROWS_AS(settings.set(name, 1), unknown_option);
    CHECK_FALSE(settings.contains(name));
  }
}

TEST_CASE("a mode is a named set of options") {
  CHECK(mode_options("default").empty());
  CHECK(mode_options("reduce-overhead") == option_map{{"triton.cudagraphs", true}});
  CHECK(mode_options("max-autotune") ==
        option_map{{"triton.cudagraphs", true}, {"max_autotune", true}, {"coordinate_descent_tuning", true}});
  CHECK(mode_options("max-autotune-no-cudagraphs") ==
        option_map{{"max_autotune", true}, {"coordinate_descent_tuning", true}});
  CHECK_THROWS_AS(mode_options("fast"), unknown_mode);
  CHECK_THROWS_WITH(mode_options("fast"), mentions("default, reduce-overhead, max-autotune, max-autotune-no-cud"));
}

TEST_CASE("errors say what was expected") {
  const compile_options base;
  CHECK_THROWS_WITH(with_mode_or_options(base, "max-autotune", {{"max_fusion_size", 1}}), mentions("not both"));
  CHECK_THROWS_WITH(with_mode_or_options(base, "", {{"nope", 1}}), mentions("max_fusion_size, triton.cudagraphs"));
  CHECK_THROWS_WITH(with_mode_or_options(base, "", {{"max_autotune", 1}}),
                    "option 'max_autotune' has type bool, but '1' has type int");
  CHECK_THROWS_AS(with_mode_or_options(base, "", {{"cpp.threads", std::int64_t{1} << 40}}), bad_option_value);
}

TEST_CASE("an option is keyed unless declared otherwise") {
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

}  // namespace config_tests
