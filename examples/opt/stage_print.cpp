#include <hoplite/text/printer.hpp>

#include "stages.hpp"

namespace opt {

std::string print_text(const hoplite::module& source) { return hoplite::print_graph(source); }

void name_new_nodes(hoplite::module& source) { hoplite::name_nodes(source); }

}  // namespace opt
