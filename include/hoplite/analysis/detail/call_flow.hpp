// What a call does through its subgraphs, derived from their summaries and the operator's layouts alone.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hoplite/analysis/detail/call_parts.hpp>
#include <hoplite/analysis/detail/disjoint_sets.hpp>
#include <hoplite/ops/subgraph_binding.hpp>

namespace hoplite::detail {

inline constexpr std::uint32_t nowhere = ~std::uint32_t{0};

struct output_summary {
  small_vector<std::uint32_t, 2> inputs;  ///< those whose memory it may share
  bool is_input = false;                  ///< it is `inputs[0]`, whole
  bool views_attribute = false;
  std::uint32_t sibling = nowhere;  ///< the first other output whose memory it may share
};

/// All that a caller needs to know about a body.
struct body_summary {
  small_vector<bool, 8> written;
  small_vector<output_summary, 2> outputs;
  bool has_effect = false;
  bool is_opaque = false;  ///< it may resize an input, keep it, or look beyond it
};

struct result_flow {
  small_vector<const argument*, 2> operands;  ///< those whose memory it may share
  bool is_operand = true;                     ///< it is `operands[0]`, whole, whatever runs
  bool only_on_zero_trips = true;
  bool views_attribute = false;
  bool has_sibling = false;
};

struct binding_flow {
  subgraph_binding binding;
  small_vector<bound_result, 8> results;
  /// Inputs that hold the same operand's memory, on one run or on different ones.
  disjoint_sets circulating;
  /// Inputs that feedback can make share memory on one run.
  small_vector<std::uint32_t, 2> merged;
};

struct call_flow {
  small_vector<binding_flow, 2> subgraphs;
  small_vector<const argument*, 4> written;
  small_vector<result_flow, 2> results;
  bool has_effect = false;
  bool is_opaque = false;
  bool returns_bare = false;
  bool has_own_results = false;  ///< the operator makes results that no layout describes

  bool writes(const argument* operand) const {
    return std::find(written.begin(), written.end(), operand) != written.end();
  }
};

/// Whether the subgraph's input can be the operand's own memory.
inline bool shares_operand(const bound_input& input) {
  return input.kind < slot_kind::scalar_like &&
         (input.operand->is_value() || input.operand->is(argument_kind::base_view));
}

template <class List, class Item>
void add_once(List& list, const Item& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

class call_flow_builder {
 public:
  call_flow_builder(std::span<const body_summary> summaries, call_flow& flow) : summaries_(summaries), flow_(flow) {}

  void run(const ir_index& ir, const unwrapped_call& call) {
    for (subgraph_binding& binding : bind_subgraphs(*call.op, call.arguments)) {
      const body_summary& body = summaries_[binding.body().index];
      binding_flow& next = flow_.subgraphs.emplace_back();
      next.results = binding.results(*call.op, body.outputs.size());
      next.binding = std::move(binding);
      flow_.has_effect = flow_.has_effect || body.has_effect;
      flow_.is_opaque = flow_.is_opaque || body.is_opaque || next.binding.inputs.size() != body.written.size() ||
                        next.results.size() != body.outputs.size();
    }
    if (flow_.is_opaque) return;
    for (binding_flow& each : flow_.subgraphs) follow_feedback(each);
    for (const binding_flow& each : flow_.subgraphs) gather_writes(each);
    for (const binding_flow& each : flow_.subgraphs) spread_writes(each);
    for (const binding_flow& each : flow_.subgraphs) gather_results(each, !ir.outputs(each.binding.body()).is_list());
  }

 private:
  const body_summary& summary(const binding_flow& of) const { return summaries_[of.binding.body().index]; }

  void follow_feedback(binding_flow& loop) const {
    const auto& inputs = loop.binding.inputs;
    for (std::size_t j = 0; j < loop.results.size(); ++j) {
      const std::size_t fed = loop.results[j].input;
      if (fed == op_info::absent) continue;
      const output_summary& output = summary(loop).outputs[j];
      bool merges = output.views_attribute;
      for (const std::uint32_t input : output.inputs) {
        loop.circulating.join(fed, input);
        merges = merges || inputs[input].kind != slot_kind::carry;
      }
      for (std::size_t k = 0; k < j && output.sibling != nowhere; ++k) {
        const output_summary& other = summary(loop).outputs[k];
        if (loop.results[k].input == op_info::absent || (k != output.sibling && other.sibling != output.sibling))
          continue;
        loop.circulating.join(fed, loop.results[k].input);
        merges = true;
      }
      if (merges) loop.merged.push_back(static_cast<std::uint32_t>(fed));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].kind != slot_kind::accumulated) continue;
      for (std::size_t other = 0; other < inputs.size(); ++other) loop.circulating.join(i, other);
      loop.merged.push_back(static_cast<std::uint32_t>(i));
    }
  }

  void gather_writes(const binding_flow& of) {
    for (std::size_t i = 0; i < of.binding.inputs.size(); ++i) {
      const bound_input& input = of.binding.inputs[i];
      if (summary(of).written[i] && shares_operand(input)) add_once(flow_.written, input.operand);
    }
  }

  /// A write to a carry, by any of the subgraphs, reaches each operand that circulates through it.
  void spread_writes(const binding_flow& loop) {
    const auto& inputs = loop.binding.inputs;
    for (std::size_t i = 0; i < inputs.size() && !flow_.written.empty(); ++i) {
      if (inputs[i].kind != slot_kind::carry && inputs[i].kind != slot_kind::accumulated) continue;
      if (!flow_.writes(inputs[i].operand)) continue;
      for_each_circulating(loop, i, [&](const argument* operand) { add_once(flow_.written, operand); });
      for (std::size_t j = 0; j < loop.results.size(); ++j) {
        const bool is_fed_back = loop.results[j].input != op_info::absent;
        flow_.is_opaque = flow_.is_opaque || (is_fed_back && summary(loop).outputs[j].views_attribute);
      }
    }
  }

  template <class Visit>
  static void for_each_circulating(const binding_flow& loop, std::size_t input, Visit visit) {
    const auto& inputs = loop.binding.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (loop.circulating.find(i) == loop.circulating.find(input) && shares_operand(inputs[i]))
        visit(inputs[i].operand);
    }
  }

  void gather_results(const binding_flow& of, bool returns_bare) {
    for (std::size_t j = 0; j < of.results.size(); ++j) {
      const bound_result& bound = of.results[j];
      flow_.has_own_results = flow_.has_own_results || bound.kind == slot_kind::internal;
      if (bound.result == op_info::absent) continue;
      flow_.returns_bare = returns_bare && bound.kind == slot_kind::forwarded;
      if (flow_.results.size() <= bound.result) flow_.results.resize(bound.result + 1);
      result_flow& result = flow_.results[bound.result];
      if (bound.kind == slot_kind::carry || bound.kind == slot_kind::forwarded) {
        gather_result(of, j, result);
      } else {
        result.is_operand = false;
      }
    }
  }

  void gather_result(const binding_flow& of, std::size_t j, result_flow& result) {
    const output_summary& output = summary(of).outputs[j];
    const auto& inputs = of.binding.inputs;
    const auto add = [&](const argument* operand) { add_once(result.operands, operand); };
    if (const std::size_t fed = of.results[j].input; fed != op_info::absent) {
      for_each_circulating(of, fed, add);
      result.has_sibling = result.has_sibling || std::any_of(of.merged.begin(), of.merged.end(), [&](std::uint32_t i) {
                             return of.circulating.find(i) == of.circulating.find(fed);
                           });
      for (const output_summary& any : summary(of).outputs) {
        result.views_attribute = result.views_attribute || (result.has_sibling && any.views_attribute);
      }
    }
    for (const std::uint32_t input : output.inputs) for_each_circulating(of, input, add);
    // Without a trip, some hosts return a copy of even a carry that the body passes through.
    const bool whole =
        output.is_input && !of.binding.repeats() &&
        (inputs[output.inputs[0]].kind == slot_kind::capture || inputs[output.inputs[0]].kind == slot_kind::carry);
    result.is_operand = result.is_operand && whole && result.operands.size() == 1;
    result.only_on_zero_trips = result.only_on_zero_trips && output.inputs.empty();
    result.views_attribute = result.views_attribute || output.views_attribute;
    if (output.sibling != nowhere && !output.is_input) mark_siblings(of, j);
  }

  /// Only results that leave the operator as they are can share memory.
  void mark_siblings(const binding_flow& of, std::size_t j) {
    const auto& outputs = summary(of).outputs;
    for (std::size_t k = 0; k < j; ++k) {
      const bool leaves = of.results[k].kind == slot_kind::carry || of.results[k].kind == slot_kind::forwarded;
      if (!leaves || (k != outputs[j].sibling && outputs[k].sibling != outputs[j].sibling)) continue;
      flow_.results[of.results[k].result].has_sibling = flow_.results[of.results[j].result].has_sibling = true;
    }
  }

  std::span<const body_summary> summaries_;
  call_flow& flow_;
};

}  // namespace hoplite::detail
