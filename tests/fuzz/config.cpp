// Any text is refused with a config error, or loads as options that save and load back unchanged.
#include <cstdlib>
#include <hoplite/config/compile_options.hpp>
#include <hoplite/config/json.hpp>

struct host_options {
  double tolerance = 0.5;
  std::string layout = "rows";
  unsigned workers = 8;
};
BOOST_HANA_ADAPT_STRUCT(host_options, tolerance, layout, workers);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using options = hoplite::joined_options<hoplite::compile_options, host_options>;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::string saved;
  try {
    if (!text.starts_with('{')) hoplite::parse_assignment<options>(text);
    saved = hoplite::save_options(hoplite::load_options<options>(text));
  } catch (const hoplite::config_error&) {
    return 0;
  }
  if (hoplite::save_options(hoplite::load_options<options>(saved)) != saved) std::abort();
  return 0;
}
