// View bases, and which inputs overlap: that flows down, from each call's operands to its subgraphs.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/view_bases.hpp>
#include <hoplite/ir/detail/shared_inputs.hpp>
#include <hoplite/shape/overlap.hpp>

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

  /// Two empty views share no byte, but may be one tensor, which a kernel refuses to both read and write.
  static bool may_overlap(const tensor_type& a, const tensor_type& b) {
    return overlap(a, b) != truth::no || (is_empty(a) && is_empty(b));
  }

  bool may_overlap(node_id a, node_id b) const {
    const tensor_type* first = tensor_of(ir_.type(a));
    const tensor_type* second = tensor_of(ir_.type(b));
    return first == nullptr || second == nullptr || may_overlap(*first, *second);
  }

  void note_shared_inputs(const input_facts& given) {
    const std::span<const node_id> inputs = ir_.inputs(ir_.entry());
    const auto check = [&](std::size_t position) {
      if (position >= inputs.size()) fail("there is no input ", position, ": the graph has ", inputs.size());
    };
    for (const std::size_t position : given.donated) check(position);
    for (const std::vector<std::size_t>& shared : storage_groups(given)) {
      for (const std::size_t position : shared) check(position);
      for (const std::size_t a : shared) {
        if (!summary(ir_.entry()).written[a]) continue;
        for (const std::size_t b : shared) {
          if (a != b && may_overlap(inputs[a], inputs[b])) note_overlap(ir_.entry(), a, b);
        }
      }
    }
  }

  void pass_overlaps_to_callees(body_id caller) {
    for (const node_id call : (*this)[caller].calls) {
      if ((*this)[caller].is_recast || (ir_.op(call) != nullptr && recasts(*unwrap(ir_, call).op))) {
        for_each_leaf(ir_.arguments(call), [&](const argument& leaf) {
          if (leaf.is(argument_kind::subgraph)) facts_.bodies[leaf.body().index].is_recast = true;
        });
      }
      if (flow(call) != nullptr) {
        if (flow(call)->written.empty() && !any_writes(*flow(call))) continue;
        for (const binding_flow& subgraph : flow(call)->subgraphs) pass_overlaps_of_operands(caller, call, subgraph);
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

  /// One subgraph's feedback, a loop body's, also decides what its sibling, the loop's test, is given.
  void pass_overlaps_of_operands(body_id caller, node_id call, const binding_flow& subgraph) {
    const auto& inputs = subgraph.binding.inputs;
    const body_id callee = subgraph.binding.body();
    for (std::size_t a = 0; a < inputs.size(); ++a) {
      if (!summary(callee).written[a] || !shares_operand(inputs[a])) continue;
      for (std::size_t b = 0; b < inputs.size(); ++b) {
        if (a == b || !shares_operand(inputs[b])) continue;
        if (can_meet(caller, call, inputs[a].operand, inputs[b].operand)) note_overlap(callee, a, b);
      }
    }
  }

  /// Whether the inputs that two operands feed can overlap on some run.
  bool can_meet(body_id caller, node_id call, const argument* a, const argument* b) const {
    small_vector<const argument*, 4> from_a{a};
    small_vector<const argument*, 4> from_b{b};
    for (const binding_flow& loop : flow(call)->subgraphs) {
      const auto& inputs = loop.binding.inputs;
      const auto set_of = [&](const argument* operand) {
        const auto input =
            std::find_if(inputs.begin(), inputs.end(), [&](auto& each) { return each.operand == operand; });
        return input == inputs.end() ? nowhere
                                     : loop.circulating.find(static_cast<std::size_t>(input - inputs.begin()));
      };
      if (!loop.binding.repeats()) continue;
      const std::uint32_t set_a = set_of(a);
      const std::uint32_t set_b = set_of(b);
      for (const std::uint32_t merged : loop.merged) {
        if (set_a == set_b && loop.circulating.find(merged) == set_a) return true;
      }
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!shares_operand(inputs[i])) continue;
        if (loop.circulating.find(i) == set_a) add_once(from_a, inputs[i].operand);
        if (loop.circulating.find(i) == set_b) add_once(from_b, inputs[i].operand);
      }
    }
    for (const argument* first : from_a) {
      for (const argument* second : from_b) {
        if ((first != second || a == b) && operands_overlap(caller, call, *first, *second)) return true;
      }
    }
    return false;
  }

  bool operands_overlap(body_id caller, node_id call, const argument& a, const argument& b) const {
    if (a.is_value() != b.is_value()) return false;
    if (a.is_value()) {
      if (!has_storage(ir_.type(a.node())) || !has_storage(ir_.type(b.node()))) return false;
      if (root(a.node()) == root(b.node())) return may_overlap(a.node(), b.node());
      const value_facts& first = (*this)[root(a.node())];
      const value_facts& second = (*this)[root(b.node())];
      const bool linked = first.may_alias || second.may_alias || first.has_unknown_aliases ||
                          (first.may_overlap_input && second.may_overlap_input);
      return linked && group(caller, a.node()) == group(caller, b.node());
    }
    const base_view first = base_view::decode(a);
    const base_view second = base_view::decode(b);
    if (first.base != second.base) return false;
    const tensor_type* base = tensor_of(ir_.type(base_of(ir_, call, unwrap(ir_, call), first)));
    if (base == nullptr) return true;
    const auto first_layout = layout_of(ir_, first, *base);
    const auto second_layout = layout_of(ir_, second, *base);
    return !first_layout || !second_layout || may_overlap(*first_layout, *second_layout);
  }
};

}  // namespace hoplite::detail
