// Says why a copy stays, in the terms of a host that has neither donation nor graph inputs.
#pragma once

#include <string>

#include <hoplite/passes/reinplace/detail/program/description.hpp>

namespace hoplite::detail::bufferizing {

inline std::string reason_for(const description& said, const reinplace_decision& kept) {
  if (kept.cause != copy_cause::read_only) return kept.reason;
  node_id root = kept.candidate.base;
  while (said.notes[root].viewed) root = said.notes[root].viewed;
  const bool is_argument = said.graph.depth(root) == 0 && !said.notes[root].operation;
  const char* why = said.notes[root].is_constant ? "which is constant"
                    : is_argument && !said.notes[root].is_writable
                        ? "which is not writable"
                        : "whose memory may be read-only or in use elsewhere";
  return concat(said.graph.name(kept.candidate.node), " updates ", said.graph.name(root), ", ", why);
}

}  // namespace hoplite::detail::bufferizing
