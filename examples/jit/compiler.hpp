// From a graph's text to a program, through the passes and the cache.
#pragma once

#include <hoplite/cache/compile_result.hpp>

#include "program.hpp"

namespace jit {

hoplite::module read(std::string_view text, std::string_view file_name = "<text>");
std::string print(const hoplite::module& source);

/// The inputs' types with `symbols` filled in. Fails if one is missing.
std::vector<hoplite::value_type> input_types(const hoplite::module& source,
                                             const std::map<std::string, std::int64_t>& symbols = {});

struct compile_params {
  hoplite::compile_request request = {};
  /// Without it, the graph runs in its pure form.
  bool reinplace = true;
};

struct compiled {
  program call;
  hoplite::cache_outcome outcome;
  std::vector<hoplite::guard> guards;
  std::vector<std::string> warnings;
  /// Of this compile alone.
  hoplite::cache_counters counters;
};

class compiler {
 public:
  /// `backend` is `eager` or `cuda`. An empty `cache_directory` means the user's default.
  compiler(std::string backend, std::string cache_directory);

  /// Where the inputs must be. It lives as long as the compiler, which must outlive its programs.
  device& on() { return *device_; }

  /// Keeps nothing in memory: each call goes to the cache on disk.
  compiled compile(const hoplite::module& source, const std::vector<hoplite::value_type>& inputs,
                   const compile_params& params = {});

 private:
  std::string backend_;
  std::string cache_directory_;
  std::unique_ptr<device> device_;
};

}  // namespace jit
