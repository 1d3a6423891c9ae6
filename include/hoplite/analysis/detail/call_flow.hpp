// What a call does through its subgraphs, derived from their summaries and the operator's layouts alone.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include <hoplite/analysis/detail/binding_flow.hpp>
#include <hoplite/analysis/detail/call_parts.hpp>
#include <hoplite/analysis/detail/operand_set.hpp>

namespace hoplite::detail {

/// A value that may be any of more inputs or operands than this doesn't list them. They go into a *pool*, any of which
/// it is then taken to be, so that n carries which rotate cost n links and not n * n.
inline constexpr std::size_t most_listed_aliases = 16;

struct output_summary {
  small_vector<std::uint32_t, 2> inputs;  ///< those whose memory it may share
  bool is_input = false;                  ///< it is `inputs[0]`, whole
  bool is_pooled = false;                 ///< `inputs[0]` stands for the body's pool
  bool views_attribute = false;
  std::uint32_t sibling = nowhere;  ///< the first other output whose memory it may share
};

/// All that a caller needs to know about a body.
struct body_summary {
  small_vector<bool, 8> written;
  small_vector<output_summary, 2> outputs;
  std::vector<std::uint32_t> pool;  ///< of inputs
  bool has_effect = false;
  bool is_opaque = false;  ///< it may resize an input, keep it, or look beyond it
};

struct result_flow {
  small_vector<const argument*, 2> operands;  ///< those whose memory it may share
  bool is_operand = true;                     ///< it is `operands[0]`, whole, whatever runs
  bool only_on_zero_trips = true;
  bool views_attribute = false;
  bool has_sibling = false;
  bool is_pooled = false;  ///< it may also share the memory of the call's pool, and then counts as having a sibling
};

struct call_flow {
  small_vector<binding_flow, 2> subgraphs;
  operand_set written;
  operand_set pool;
  small_vector<result_flow, 2> results;
  bool has_effect = false;
  bool is_opaque = false;
  bool returns_bare = false;
  bool has_own_results = false;  ///< the operator makes results that no layout describes

  bool writes(const argument* operand) const { return written.contains(operand); }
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
      const binding_flow& next = flow_.subgraphs.emplace_back(std::move(binding), *call.op, body.outputs.size());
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

  /// The first of the outputs that may share this one's memory.
  std::size_t eldest_sibling(const binding_flow& of, std::size_t j) const {
    return std::min<std::size_t>(j, summary(of).outputs[j].sibling);
  }

  void follow_feedback(binding_flow& loop) const {
    const auto& inputs = loop.binding.inputs;
    for (const std::uint32_t input : summary(loop).pool) loop.circulate(summary(loop).pool[0], input);
    small_vector<std::size_t, 8> fed_by_siblings(loop.results.size(), op_info::absent);
    for (std::size_t j = 0; j < loop.results.size(); ++j) {
      const std::size_t fed = loop.results[j].input;
      if (fed == op_info::absent) continue;
      const output_summary& output = summary(loop).outputs[j];
      bool merges = output.views_attribute || output.is_pooled;
      for (const std::uint32_t input : output.inputs) {
        loop.circulate(fed, input);
        merges = merges || inputs[input].kind != slot_kind::carry;
      }
      const std::size_t other = std::exchange(fed_by_siblings[eldest_sibling(loop, j)], fed);
      if (other != op_info::absent) loop.circulate(fed, other);
      if (merges || other != op_info::absent) loop.note_merge(fed);
    }
    const auto is_accumulated = [](const bound_input& input) { return input.kind == slot_kind::accumulated; };
    if (std::none_of(inputs.begin(), inputs.end(), is_accumulated)) return;
    for (std::size_t i = 0; i < inputs.size(); ++i) loop.circulate(0, i);
    loop.note_merge(0);
  }

  void gather_writes(const binding_flow& of) {
    for (std::size_t i = 0; i < of.binding.inputs.size(); ++i) {
      const bound_input& input = of.binding.inputs[i];
      if (summary(of).written[i] && shares_operand(input)) flow_.written.add(input.operand);
    }
  }

  /// A write to a carry, by any of the subgraphs, reaches each operand that circulates through it.
  void spread_writes(const binding_flow& loop) {
    if (flow_.written.empty()) return;
    const auto& inputs = loop.binding.inputs;
    std::vector<bool> is_spread(inputs.size());
    bool writes_carry = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].kind != slot_kind::carry && inputs[i].kind != slot_kind::accumulated) continue;
      if (!flow_.writes(inputs[i].operand) || is_spread[loop.set_of(i)]) continue;
      is_spread[loop.set_of(i)] = writes_carry = true;
      add_circulating(loop, i, flow_.written);
    }
    for (std::size_t j = 0; j < loop.results.size() && writes_carry; ++j) {
      const bool is_fed_back = loop.results[j].input != op_info::absent;
      flow_.is_opaque = flow_.is_opaque || (is_fed_back && summary(loop).outputs[j].views_attribute);
    }
  }

  static void add_circulating(const binding_flow& loop, std::size_t input, operand_set& to) {
    loop.all_circulating(input, [&](std::size_t i) {
      if (shares_operand(loop.binding.inputs[i])) to.add(loop.binding.inputs[i].operand);
      return true;
    });
  }

  void gather_results(const binding_flow& of, bool returns_bare) {
    const auto& outputs = summary(of).outputs;
    const bool any_views_attribute =
        std::any_of(outputs.begin(), outputs.end(), [](const output_summary& each) { return each.views_attribute; });
    pooled_sets_.clear();
    for (std::size_t j = 0; j < of.results.size(); ++j) {
      const bound_result& bound = of.results[j];
      flow_.has_own_results = flow_.has_own_results || bound.kind == slot_kind::internal;
      if (bound.result == op_info::absent) continue;
      flow_.returns_bare = returns_bare && bound.kind == slot_kind::forwarded;
      if (flow_.results.size() <= bound.result) flow_.results.resize(bound.result + 1);
      result_flow& result = flow_.results[bound.result];
      if (!leaves_as_it_is(bound)) {
        result.is_operand = false;
        continue;
      }
      if (bound.input != op_info::absent) {
        result.has_sibling = result.has_sibling || of.merges(bound.input);
        result.views_attribute = result.views_attribute || (result.has_sibling && any_views_attribute);
        add_sources(of, bound.input, result);
      }
      gather_result(of, outputs[j], result);
    }
    mark_siblings(of);
  }

  static bool leaves_as_it_is(const bound_result& bound) {
    return bound.kind == slot_kind::carry || bound.kind == slot_kind::forwarded;
  }

  /// The result may be any operand that circulates through the input.
  void add_sources(const binding_flow& of, std::size_t input, result_flow& result) {
    std::size_t seen = 0;
    const bool are_few = of.all_circulating(input, [&](std::size_t i) {
      if (shares_operand(of.binding.inputs[i])) add_once(result.operands, of.binding.inputs[i].operand);
      return ++seen <= most_listed_aliases;
    });
    if (are_few) return;
    result.is_pooled = result.has_sibling = true;
    result.is_operand = result.only_on_zero_trips = false;
    if (pooled_sets_.insert(of.set_of(input)).second) add_circulating(of, input, flow_.pool);
  }

  void gather_result(const binding_flow& of, const output_summary& output, result_flow& result) {
    const auto& inputs = of.binding.inputs;
    for (const std::uint32_t input : output.inputs) add_sources(of, input, result);
    // Without a trip, some hosts return a copy of even a carry that the body passes through.
    const bool whole =
        output.is_input && !of.binding.repeats() &&
        (inputs[output.inputs[0]].kind == slot_kind::capture || inputs[output.inputs[0]].kind == slot_kind::carry);
    result.is_operand = result.is_operand && whole && result.operands.size() == 1;
    result.only_on_zero_trips = result.only_on_zero_trips && output.inputs.empty();
    result.views_attribute = result.views_attribute || output.views_attribute;
  }

  /// Only results that leave the operator as they are can share memory. An input that is returned twice is known by
  /// its operand instead.
  void mark_siblings(const binding_flow& of) {
    const auto& outputs = summary(of).outputs;
    struct family {
      std::size_t first = op_info::absent;
      std::size_t last_new = 0;  ///< the last that is no input
    };
    small_vector<family, 8> families(outputs.size());
    for (std::size_t j = 0; j < outputs.size(); ++j) {
      if (!leaves_as_it_is(of.results[j])) continue;
      family& own = families[eldest_sibling(of, j)];
      own.first = std::min(own.first, j);
      if (!outputs[j].is_input) own.last_new = j;
    }
    for (std::size_t j = 0; j < outputs.size(); ++j) {
      const family& own = families[eldest_sibling(of, j)];
      if (leaves_as_it_is(of.results[j]) && own.last_new > own.first && j <= own.last_new)
        flow_.results[of.results[j].result].has_sibling = true;
    }
  }

  std::span<const body_summary> summaries_;
  call_flow& flow_;
  std::set<std::uint32_t> pooled_sets_;  ///< of the subgraph in hand
};

}  // namespace hoplite::detail
