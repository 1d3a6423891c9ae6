// Defines what the headers of analysis/ only declare: see support/linkage.hpp.
#pragma once

#include <hoplite/analysis/aliasing.hpp>
#include <hoplite/analysis/detail/last_accesses.hpp>
#include <hoplite/analysis/lifetimes.hpp>
#include <hoplite/analysis/view_base_visitor.hpp>

namespace hoplite {

struct detail::base_search {
  explicit base_search(const ir_index& ir) : order(ir), bases(ir) {}

  sweep order;
  view_bases bases;
};

HOPLITE_DECL view_base_visitor::view_base_visitor(const ir_index& ir)
    : search_(std::make_shared<detail::base_search>(ir)) {}

HOPLITE_DECL void view_base_visitor::finish_vertex(node_id node, const dataflow_graph& g) const {
  search_->order.run_through(node, g, search_->bases);
}

HOPLITE_DECL node_id view_base_visitor::base(node_id value) const {
  return value.index < search_->bases.ir().node_limit() ? search_->bases.root(value) : node_id{};
}

HOPLITE_DECL aliasing::aliasing(const ir_index& ir, const input_facts& inputs)
    : memory_(std::make_shared<detail::shared_memory>(ir, inputs)) {}

HOPLITE_DECL node_id aliasing::base(node_id value) const { return memory_->base(value); }

HOPLITE_DECL truth aliasing::overlap(node_id a, node_id b) const { return memory_->overlap(a, b); }

HOPLITE_DECL lifetimes::lifetimes(const aliasing& aliases)
    : accesses_(std::make_shared<detail::last_accesses>(aliases.memory_)) {}

HOPLITE_DECL node_id lifetimes::last_access(node_id value) const { return (*accesses_)[value].last; }

HOPLITE_DECL bool lifetimes::outlives_body(node_id value) const { return (*accesses_)[value].outlives_body; }

}  // namespace hoplite
