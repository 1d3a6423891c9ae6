// The last node that touches each buffer.
#pragma once

#include <memory>
#include <utility>

#include <hoplite/analysis/detail/in_flight.hpp>
#include <hoplite/analysis/detail/shared_memory.hpp>

namespace hoplite::detail {

class last_accesses {
 public:
  struct lifetime {
    node_id last{};
    bool outlives_body = false;
  };

  explicit last_accesses(std::shared_ptr<const shared_memory> memory)
      : memory_(std::move(memory)), aliases_(memory_->aliases()), ir_(aliases_.ir()), buffers_(ir_.node_limit()) {
    for (const body_id body : ir_.bodies()) {
      const in_flight flight(aliases_, body);
      for (const node_id node : ir_.nodes(body)) note_accesses(node, flight.end_of(node));
      for_each_value(ir_.outputs(body), [&](node_id output) { of(output).outlives_body = true; });
      note_unseen_accesses(body);
    }
  }

  const lifetime& operator[](node_id value) const { return buffers_[memory_->buffer_of(value)]; }

 private:
  lifetime& of(node_id value) { return buffers_[memory_->buffer_of(value)]; }

  node_id later(node_id a, node_id b) const { return !a || (b && ir_.position(b) > ir_.position(a)) ? b : a; }

  /// A call writes its results, and reads its operands but for what it only views or takes the shape of.
  void note_accesses(node_id call, node_id end) {
    const auto touch = [&](node_id value) {
      if (!has_storage(ir_.type(value))) return;
      of(value).last = later(of(value).last, end ? end : call);
      of(value).outlives_body = of(value).outlives_body || !end;
    };
    const op_info* op = ir_.op(call);
    if (has_role(op, role::attribute) || (has_role(op, role::getitem) && !aliases_[call].has_effect)) return;
    const bool only_views = aliases_[call].link == link_kind::view && !aliases_[call].writes;
    if (!only_views) touch(call);
    for (node_id item = aliases_[call].first_item; item && !only_views; item = aliases_[item].next_item) touch(item);
    const argument_span arguments = ir_.arguments(call);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const bool is_viewed = only_views && i == op->aliases[0].parameter;
      if (!is_viewed && (op == nullptr || !op->shape_only[i])) for_each_value(arguments[i], touch);
    }
  }

  /// A subgraph may read any attribute, and an opaque call anything that it has kept, which may be any exposed buffer.
  void note_unseen_accesses(body_id body) {
    node_id last_call;
    for (const node_id call : aliases_[body].calls) last_call = later(last_call, call);
    node_id last_of_kept;
    node_id last_of_exposed;
    for (const node_id value : ir_.values(body)) {
      const shared_memory::exposure& exposed = memory_->exposure_of(value);
      if (exposed.is_attribute || exposed.is_kept) of(value).last = later(of(value).last, last_call);
      if (exposed.is_kept) last_of_kept = later(last_of_kept, of(value).last);
      if (exposed.any()) last_of_exposed = later(last_of_exposed, of(value).last);
    }
    for (const node_id value : ir_.values(body)) {
      const shared_memory::exposure& exposed = memory_->exposure_of(value);
      if (exposed.any()) of(value) = {later(of(value).last, exposed.is_kept ? last_of_exposed : last_of_kept), true};
    }
  }

  std::shared_ptr<const shared_memory> memory_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  id_vector<node_id, lifetime> buffers_;
};

}  // namespace hoplite::detail
