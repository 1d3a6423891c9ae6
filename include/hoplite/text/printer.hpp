// Prints a module as Python that `read_graph` reads back: see docs/text-format.md.
#pragma once

#include <hoplite/support/linkage.hpp>
#include <string>

#include <hoplite/text/module.hpp>

namespace hoplite {

/// Nodes that lack a name, or whose name is taken or is not Python, are printed as `name_nodes` would name them.
HOPLITE_DECL std::string print_graph(const module& m);

/// Gives each node, subgraph and reference to a subgraph the name that it has in the text.
/// The names depend on program order and on the names already given, never on ids.
HOPLITE_DECL void name_nodes(module& m);

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/text/detail/print/printer_impl.hpp>
#endif
