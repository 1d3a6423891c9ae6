#include <hoplite/text/reader.hpp>

#include "stages.hpp"

namespace opt {

hoplite::module read_text(std::string_view text, hoplite::op_table ops, std::string_view file, std::size_t graph,
                          bool check_views) {
  return hoplite::read_graph(text, std::move(ops), file, {.graph = graph, .check_views = check_views});
}

std::vector<std::string> contradictions(const hoplite::module& source) { return hoplite::check_annotations(source); }

}  // namespace opt
