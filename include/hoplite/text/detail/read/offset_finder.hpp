// Works out the storage offsets that the text omits, through wrappers and subgraphs.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/text/detail/read/call_placer.hpp>
#include <hoplite/text/detail/read/repeated_calls.hpp>
#include <hoplite/text/detail/wrapped_names.hpp>

namespace hoplite::detail::text {

/// A subgraph is first visited at its first caller's offsets. When a later caller or trip differs, that input gets a
/// symbol and the subgraph is visited again. What was derived for earlier callers stays true of them.
class offset_finder {
 public:
  /// `current` follows the node in hand, so that the caller can say where a failure arose.
  offset_finder(module& m, bool checks_views, node_id& current)
      : ops_(m.ops),
        graph_(m.graph),
        places_(m, checks_views),
        calls_(m, places_),
        visits_(graph_.body_limit()),
        current_(current) {}

  void run() { visit(graph::entry()); }

 private:
  /// After so many visits, all of a subgraph's inputs get symbols at once.
  static constexpr std::uint32_t patience = 8;

  void visit(body_id body) {
    const node_id caller = current_;
    ++visits_[body.index];
    repeated_calls repeats(graph_);
    for (const node_id node : graph_.nodes(body)) {
      current_ = node;
      const op_info& op = ops_[graph_.op(node)];
      const argument_span arguments = graph_.arguments(node);
      const bool gives_scalar = graph_.type(node).is_scalar();
      if (gives_scalar) calls_.update_scalar(node, op, arguments);
      if (op.role == role::attribute || (gives_scalar && !op.takes_code && op.role != role::getitem)) continue;
      if (places_.share_placement(node, repeats.first_like(node, op))) continue;
      places_.set_placement(node, result_of(node, op, arguments));
    }
    current_ = caller;
  }

  placement result_of(node_id node, const op_info& op, argument_span arguments) {
    if (op.role == role::getitem) return places_.item_of(arguments[0], arguments[1]);
    if (wraps_a_call(op.role)) return wrapper_result(op, arguments);
    if (op.role == role::kernel_functional) return {};
    if (!op.def.subgraphs.empty()) return call_subgraphs(op, arguments, {});
    if (!op.def.opaque) return calls_.result_of(node, op, arguments);
    places_.forget_sizes();
    for_each_leaf(arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph) && generalize_all(leaf.body())) visit(leaf.body());
    });
    return placement::unknown();
  }

  placement wrapper_result(const op_info& wrapper, argument_span outer) {
    const std::size_t at = callee_position(wrapper.role);
    const op_info& op = ops_[outer[at].op()];
    const argument_span arguments = outer[at + 1].items();
    const argument_span bases = wrapper.role == role::functional_v2 ? outer[2].items() : argument_span{};
    for (const argument& each : arguments) {
      if (each.has_items()) places_.placement_of(each, bases);  // checks the views
    }
    placement found = op.def.subgraphs.empty() ? calls_.results_by_schema(op, arguments, bases)
                                               : call_subgraphs(op, arguments, bases);
    if (op.def.opaque) std::ranges::fill(found.items, placement::unknown());
    if (op.def.out_tagged && bases.empty() && wrapper.role == role::functional_v2) return {};
    if (found.items.empty()) found.items.emplace_back();
    if (wrapper.role == role::with_effects) {
      found.items.insert(found.items.begin(), placement{});
      found.complete = found.complete && !(op.results.size() == 1 && op.results[0].list);
    }
    for (const argument& base : bases) found.items.push_back(places_.placement_of(base));
    for (std::size_t i = 0; i < arguments.size() && wrapper.role == role::functional_v1; ++i) {
      if (op.written[i]) found.items.push_back(places_.placement_of(arguments[i]));
    }
    return found;
  }

  /// Gives the input a symbol for its offset, and says whether that is a change.
  bool generalize(node_id input) {
    const value_type& type = graph_.type(input);
    if (type.is_scalar() && has_made_up_offset(type.scalar())) {
      graph_.set_type(input, value_type::of_scalar(sym::unknown(), type.scalar_kind()));
    }
    if (!type.is_tensor() || places_.has_symbol(input)) return false;
    places_.set_offset(input, places_.own_symbol(input));
    return true;
  }

  bool generalize_all(body_id body) {
    bool changed = visits_[body.index] == 0;
    for (const node_id input : graph_.inputs(body)) changed = generalize(input) || changed;
    return changed;
  }

  /// Makes the subgraph's offsets true of this call too, and returns those of the call's operands.
  std::vector<sym> enter(const op_info& op, const subgraph_binding& call, argument_span bases) {
    const body_id body = call.body();
    const std::span<const node_id> inputs = graph_.inputs(body);
    if (inputs.size() != call.inputs.size()) {
      fail(graph_.name(body), " takes ", inputs.size(), " inputs, but ", op.name, " gives it ", call.inputs.size());
    }
    const bool is_first = visits_[body.index] == 0;
    bool changed = is_first;
    std::vector<sym> given;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bound_input& input = call.inputs[i];
      given.push_back(input.kind <= slot_kind::carry        ? places_.placement_of(*input.operand, bases).offset
                      : input.kind < slot_kind::scalar_like ? sym::unknown()
                                                            : sym());
      if (is_first && graph_.type(inputs[i]).is_tensor() && !given[i].is_unknown())
        places_.set_offset(inputs[i], given[i]);
      if (!provably_equal(places_.offset_of(inputs[i]), given[i])) changed = generalize(inputs[i]) || changed;
    }
    if (changed && visits_[body.index] >= patience) generalize_all(body);
    if (changed) visit(body);
    return given;
  }

  placement call_subgraphs(const op_info& op, argument_span arguments, argument_span bases) {
    std::optional<placement> merged;
    const auto calls = bind_subgraphs(op, arguments);
    for (const subgraph_binding& call : calls) {
      const std::vector<sym> given = enter(op, call, bases);
      const argument& outputs = graph_.outputs(call.body());
      const argument_span returned = outputs.is_none() ? argument_span{} : elements_of(outputs);
      const auto results = call.results(op, returned.size());
      if (results.size() != returned.size()) {
        fail(graph_.name(call.body()), " returns ", returned.size(), " values, but ", op.name, " needs ",
             results.size());
      }
      placement found{.complete = true};
      settle_carries(calls, call, {results.data(), results.size()}, returned);
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i].result == op_info::absent) continue;
        found.items.push_back(results[i].kind == slot_kind::carry ? final_carry(call, results[i], returned[i], given)
                              : results[i].kind == slot_kind::forwarded ? forwarded_from(call, returned[i], given)
                                                                        : placement{});
      }
      const bool gives_results = std::ranges::any_of(call.layout->results, [](const slot& each) {
        return each.kind != slot_kind::predicate && each.kind != slot_kind::internal;
      });
      if (gives_results) merge(merged, std::move(found));
    }
    return merged.value_or(placement{});
  }

  static void merge(std::optional<placement>& merged, placement other) {
    if (!merged) merged = other;
    if (merged->items.size() != other.items.size()) {
      fail("one subgraph returns ", merged->items.size(), " values, and another ", other.items.size());
    }
    for (std::size_t i = 0; i < other.items.size(); ++i) {
      if (merged->items[i].offset != other.items[i].offset) merged->items[i] = placement::unknown();
    }
  }

  /// A carry keeps its offset only if the body gives it back. If not, every subgraph that takes it loses the offset.
  template <class Calls>
  void settle_carries(const Calls& calls, const subgraph_binding& body, std::span<const bound_result> results,
                      argument_span returned) {
    const std::span<const node_id> inputs = graph_.inputs(body.body());
    std::vector<const argument*> moving;
    for (bool changed = true; changed;) {
      changed = false;
      moving.clear();
      for (std::size_t i = 0; i < results.size(); ++i) {
        const std::size_t input = results[i].input;
        if (input == op_info::absent || !graph_.type(inputs[input]).is_tensor()) continue;
        if (provably_equal(places_.placement_of(returned[i]).offset, places_.offset_of(inputs[input]))) continue;
        moving.push_back(body.inputs[input].operand);
        changed = generalize(inputs[input]) || changed;
      }
      if (changed && visits_[body.body().index] >= patience) generalize_all(body.body());
      if (changed) visit(body.body());
    }
    std::ranges::sort(moving);
    for (const subgraph_binding& other : calls) {
      if (moving.empty() || &other == &body || graph_.inputs(other.body()).size() != other.inputs.size()) continue;
      bool changed = false;
      for (std::size_t i = 0; i < other.inputs.size(); ++i) {
        if (!std::ranges::binary_search(moving, other.inputs[i].operand)) continue;
        changed = generalize(graph_.inputs(other.body())[i]) || changed;
      }
      if (changed) visit(other.body());
    }
  }

  placement final_carry(const subgraph_binding& call, const bound_result& result, const argument& returned,
                        const std::vector<sym>& given) const {
    const sym next = places_.placement_of(returned).offset;
    const sym& first = given[result.input];
    const bool stays =
        next == places_.offset_of(graph_.inputs(call.body())[result.input]) || (next.is_constant() && next == first);
    return stays ? placement{first} : placement::unknown();
  }

  /// The offset in the caller's terms. A symbol of the subgraph's own may stand for another number in each call.
  placement forwarded_from(const subgraph_binding& call, const argument& returned,
                           const std::vector<sym>& given) const {
    const placement inner = places_.placement_of(returned);
    if (!inner.items.empty()) return placement::unknown();
    if (inner.offset.is_constant() || inner.offset.is_unknown()) return {inner.offset};
    const std::span<const node_id> inputs = graph_.inputs(call.body());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const sym offset = places_.offset_of(inputs[i]);
      if (offset.is_constant() || offset.is_unknown()) continue;
      if (const sym step = inner.offset - offset; step.is_constant()) return {given[i] + step};
    }
    return placement::unknown();
  }

  const op_table& ops_;
  graph& graph_;
  placement_table places_;
  call_placer calls_;
  std::vector<std::uint32_t> visits_;  ///< by body
  node_id& current_;
};

}  // namespace hoplite::detail::text
