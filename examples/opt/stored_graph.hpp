// A graph and its notes as the bytes of a cache entry. Ids survive, erased ones included.
#pragma once

#include "caching.hpp"
#include "stand_ins.hpp"

namespace opt {

/// Operators are stored by id, so the bytes mean something only with the same table.
std::string encode_graph(const hoplite::graph& g, const pass_notes& notes);

struct decoded_graph {
  hoplite::graph graph;
  pass_notes notes;
};

/// Puts the module's own names back for the stand-ins. Fails if the bytes are not a well-formed graph.
decoded_graph decode_graph(std::string_view bytes, const hoplite::op_table& ops, const stand_ins& names);

}  // namespace opt
