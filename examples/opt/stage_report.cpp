#include <hoplite/analysis/cost.hpp>
#include <hoplite/text/dot.hpp>
#include <hoplite/text/report_json.hpp>

#include "stages.hpp"

namespace opt {

hoplite::graph_cost measure(const hoplite::module& source) { return hoplite::cost_of(source.graph, source.ops); }

std::string json_report(const hoplite::report& found) { return hoplite::to_json_text(found); }

std::string picture(const hoplite::module& source, std::span<const hoplite::copy_note> copies) {
  return hoplite::print_dot(source, copies);
}

}  // namespace opt
