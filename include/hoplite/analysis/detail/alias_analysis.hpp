// View bases, and which inputs overlap: that flows down, from each call's operands to its subgraphs.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/meeting_inputs.hpp>
#include <hoplite/ir/detail/shared_inputs.hpp>

namespace hoplite::detail {

class alias_analysis : public view_bases {
 public:
  alias_analysis(const ir_index& ir, const input_facts& inputs) : view_bases(ir) {
    sweep(ir).run_to_end(*this);
    note_shared_inputs(inputs);
    for (auto body = ir.bodies().rbegin(); body != ir.bodies().rend(); ++body) pass_overlaps_to_callees(*body);
  }

 private:
  void note_overlap(body_id body, std::size_t a, std::size_t b) {
    at(ir_.inputs(body)[a]).may_overlap_input = at(ir_.inputs(body)[b]).may_overlap_input = true;
    facts_.bodies[body.index].groups.join(a, b);
  }

  void note_shared_inputs(const input_facts& given) {
    const std::span<const node_id> inputs = ir_.inputs(ir_.entry());
    const auto check = [&](std::size_t position) {
      if (position >= inputs.size()) fail("there is no input ", position, ": the graph has ", inputs.size());
    };
    for (const std::size_t position : given.donated) check(position);
    for (const std::vector<std::size_t>& shared : storage_groups(given)) {
      for (const std::size_t position : shared) check(position);
      std::vector<stored_tensor> all;
      all.reserve(shared.size());
      for (const std::size_t position : shared)
        all.push_back({tensor_of(ir_.type(inputs[position])), summary(ir_.entry()).written[position]});
      const auto may_meet = [&](std::size_t a, std::size_t b) {
        return shared[a] != shared[b] && may_overlap(all[a].type, all[b].type);
      };
      const auto join = [&](std::size_t a, std::size_t b) { note_overlap(ir_.entry(), shared[a], shared[b]); };
      join_overlapping(all, may_meet, join);
    }
  }

  void pass_overlaps_to_callees(body_id caller) {
    for (const node_id call : (*this)[caller].calls) {
      const op_info* op = ir_.op(call) != nullptr ? unwrap(ir_, call).op : nullptr;
      const bool is_recast = (*this)[caller].is_recast || (op != nullptr && recasts(*op));
      const bool is_batched = (*this)[caller].is_batched || (op != nullptr && batches(*op));
      if (is_recast || is_batched) {
        for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
          if (!leaf.is(argument_kind::subgraph)) return;
          body_facts& callee = facts_.bodies[leaf.body().index];
          callee.is_recast = callee.is_recast || is_recast;
          callee.is_batched = callee.is_batched || is_batched;
        });
      }
      if (flow(call) != nullptr) {
        if (flow(call)->written.empty() && !any_writes(*flow(call))) continue;
        const meeting_inputs meeting(*this, caller, call);
        for (const binding_flow& subgraph : flow(call)->subgraphs) {
          const auto join = [&](std::size_t a, std::size_t b) { note_overlap(subgraph.binding.body(), a, b); };
          meeting.for_each_pair(subgraph, join);
        }
        continue;
      }
      for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
        if (!leaf.is(argument_kind::subgraph)) return;
        for (std::size_t i = 0; i < ir_.inputs(leaf.body()).size(); ++i) note_overlap(leaf.body(), 0, i);
      });
    }
  }

  bool any_writes(const call_flow& flow) const {
    return std::any_of(flow.subgraphs.begin(), flow.subgraphs.end(), [&](const binding_flow& each) {
      const auto& written = summary(each.binding.body()).written;
      return std::find(written.begin(), written.end(), true) != written.end();
    });
  }
};

}  // namespace hoplite::detail
