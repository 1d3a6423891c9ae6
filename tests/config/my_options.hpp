// A host's options.
#pragma once

#include <hoplite/config/compile_options.hpp>
#include <hoplite/config/config.hpp>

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

namespace config_tests {

using namespace hoplite;

inline std::int64_t fusion_size(const config<compile_options>& settings) { return settings.current().max_fusion_size; }

}  // namespace config_tests
