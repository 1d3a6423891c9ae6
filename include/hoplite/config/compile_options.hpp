// The options that hoplite hands to a code-generating backend, and the modes that set them.
#pragma once

#include <hoplite/config/options.hpp>

namespace hoplite {

struct cpp_options {
  /// Threads for code on the host; -1 leaves the choice to the backend.
  int threads = -1;
};

struct triton_options {
  /// Capture the launches once, and replay them as a CUDA graph.
  bool cudagraphs = false;
};

struct compile_options {
  /// The most operators to fuse into one kernel.
  std::int64_t max_fusion_size = 64;
  /// Reductions over fewer elements than this are unrolled.
  std::int64_t unroll_reductions_threshold = 8;
  /// Time several launch configurations, and keep the fastest.
  bool max_autotune = false;
  /// Refine a launch configuration by trying its neighbours.
  bool coordinate_descent_tuning = false;
  cpp_options cpp;
  triton_options triton;
};

class unknown_mode : public config_error {
 public:
  using config_error::config_error;
};

inline constexpr std::array<std::string_view, 4> mode_names{"default", "reduce-overhead", "max-autotune",
                                                            "max-autotune-no-cudagraphs"};

/// The options that `mode` sets. It leaves the others as they are.
inline option_map mode_options(std::string_view mode) {
  if (mode == "default") return {};
  if (mode == "reduce-overhead") return {{"triton.cudagraphs", true}};
  option_map tuning{{"max_autotune", true}, {"coordinate_descent_tuning", true}};
  if (mode == "max-autotune-no-cudagraphs") return tuning;
  if (mode == "max-autotune") {
    tuning.emplace("triton.cudagraphs", true);
    return tuning;
  }
  fail_with(unknown_mode(
      detail::concat("unknown mode '", mode, "'; the modes are ", detail::configuring::listed(mode_names))));
}

/// `base` with a mode or some options applied. Giving both is an error; an empty mode or `default` counts as none.
template <option_struct Options>
Options with_mode_or_options(Options base, std::string_view mode, const option_map& options) {
  const option_map from_mode = mode.empty() ? option_map{} : mode_options(mode);
  if (!from_mode.empty() && !options.empty()) {
    fail_with(config_error(detail::concat("give either the mode '", mode, "' or options, not both")));
  }
  set_options(base, options.empty() ? from_mode : options);
  return base;
}

}  // namespace hoplite

BOOST_HANA_ADAPT_STRUCT(hoplite::cpp_options, threads);
BOOST_HANA_ADAPT_STRUCT(hoplite::triton_options, cudagraphs);
BOOST_HANA_ADAPT_STRUCT(hoplite::compile_options, max_fusion_size, unroll_reductions_threshold, max_autotune,
                        coordinate_descent_tuning, cpp, triton);
