// One subgraph of a call, with the ways to get from an operand to its input and from an input to its output.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <hoplite/analysis/detail/disjoint_sets.hpp>
#include <hoplite/ops/subgraph_binding.hpp>

namespace hoplite::detail {

inline constexpr std::uint32_t nowhere = ~std::uint32_t{0};

/// No question here scans the inputs, as a loop may have thousands.
class binding_flow {
 public:
  binding_flow(subgraph_binding bound, const op_info& op, std::size_t outputs)
      : binding(std::move(bound)), results(binding.results(op, outputs)), links_(binding.inputs.size()) {
    const auto& inputs = binding.inputs;
    for (std::uint32_t i = 0; i < inputs.size(); ++i) {
      links_[i].next = i;
      if (inputs[i].operand == nullptr) continue;
      if (runs_.empty() || inputs[i - 1].operand == nullptr || inputs[i - 1].operand + 1 != inputs[i].operand)
        runs_.push_back({i, i});
      runs_.back().last = i;
    }
    for (std::uint32_t j = 0; j < results.size(); ++j) {
      if (results[j].input != op_info::absent) links_[results[j].input].fed_by = j;
    }
  }

  /// The inputs that the operand feeds: one, unless the layout names an argument twice.
  small_vector<std::uint32_t, 2> inputs_of(const argument* operand) const {
    constexpr std::less<> precedes;
    small_vector<std::uint32_t, 2> found;
    for (const run& each : runs_) {
      const argument* first = binding.inputs[each.first].operand;
      if (!precedes(operand, first) && !precedes(binding.inputs[each.last].operand, operand))
        found.push_back(each.first + static_cast<std::uint32_t>(operand - first));
    }
    return found;
  }

  /// The output that the input holds on the next run, or `nowhere`.
  std::uint32_t output_feeding(std::size_t input) const { return links_[input].fed_by; }

  /// The output that becomes this result of the operator, or `nowhere`.
  std::uint32_t output_giving(std::size_t result) const {
    for (std::size_t j = result; j < results.size(); ++j) {
      if (results[j].result == result) return static_cast<std::uint32_t>(j);
    }
    return nowhere;
  }

  /// Inputs *circulate* together if they hold the same operand's memory, on one run or on different ones.
  void circulate(std::size_t a, std::size_t b) {
    const std::uint32_t first = set_of(a);
    const std::uint32_t second = set_of(b);
    if (first == second) return;
    std::swap(links_[first].next, links_[second].next);
    const bool either_merges = links_[first].merges || links_[second].merges;
    circulating_.join(first, second);
    links_[set_of(a)].merges = either_merges;
  }
  std::uint32_t set_of(std::size_t input) const { return circulating_.find(input); }

  /// Calls `visit` on the inputs that circulate with this one, itself first, until that returns false.
  template <class Visit>
  bool all_circulating(std::size_t input, Visit visit) const {
    std::size_t at = input;
    do {
      if (!visit(at)) return false;
      at = links_[at].next;
    } while (at != input);
    return true;
  }

  /// Whether feedback can make the inputs of this one's set share memory on one run.
  bool merges(std::size_t input) const { return links_[set_of(input)].merges; }
  void note_merge(std::size_t input) { links_[set_of(input)].merges = true; }

  subgraph_binding binding;
  small_vector<bound_result, 8> results;

 private:
  /// Inputs whose operands lie side by side.
  struct run {
    std::uint32_t first;
    std::uint32_t last;
  };
  struct input_links {
    std::uint32_t fed_by = nowhere;
    std::uint32_t next = 0;  ///< in the ring of its set
    bool merges = false;     ///< of the input that names a set
  };

  small_vector<run, 2> runs_;
  small_vector<input_links, 4> links_;
  disjoint_sets circulating_;
};

}  // namespace hoplite::detail
