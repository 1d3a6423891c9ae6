// Which inputs of a subgraph can overlap, on some run, one that it writes.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/analysis/detail/overlapping_pairs.hpp>
#include <hoplite/analysis/detail/view_bases.hpp>

namespace hoplite::detail {

/// Two empty views share no byte, but may be one tensor, which a kernel refuses to both read and write.
inline bool may_overlap(const tensor_type* a, const tensor_type* b) {
  return a == nullptr || b == nullptr || overlap(*a, *b) != truth::no || (is_empty(*a) && is_empty(*b));
}

/// Operands that take turns in the same inputs are one *class*. One subgraph's feedback, a loop body's, also decides
/// what its sibling, the loop's test, is given. Two inputs meet if any two operands of their classes overlap.
class meeting_inputs {
 public:
  meeting_inputs(const view_bases& bases, body_id caller, node_id call)
      : bases_(bases), ir_(bases.ir()), caller_(caller), call_(call), flow_(*bases.flow(call)) {
    for (const binding_flow& subgraph : flow_.subgraphs) {
      for (const bound_input& input : subgraph.binding.inputs) {
        if (shares_operand(input)) operands_.push_back(describe(*input.operand));
      }
    }
    std::sort(operands_.begin(), operands_.end());
    const auto is_same = [](const operand& a, const operand& b) { return a.given == b.given; };
    operands_.erase(std::unique(operands_.begin(), operands_.end(), is_same), operands_.end());
    for (const binding_flow& subgraph : flow_.subgraphs) {
      if (subgraph.binding.repeats()) follow_feedback(subgraph);
    }
  }

  /// Calls `join(a, b)` on enough pairs of the subgraph's inputs to connect all that meet.
  void for_each_pair(const binding_flow& subgraph, function_ref<void(std::size_t, std::size_t)> join) const {
    std::vector<members> classes(operands_.size());
    const auto meet = [&](std::size_t a, std::size_t b) {
      members& writers = classes[classes_.find(a)];
      members& others = classes[classes_.find(b)];
      if (writers.written.empty() || others.all.empty()) return;
      // Once a list is connected, its first item stands for it.
      const auto connect = [&](small_vector<std::size_t, 2>& inputs) {
        for (const std::size_t input : inputs) {
          if (input != writers.written[0]) join(writers.written[0], input);
        }
        inputs.resize(1);
      };
      connect(writers.written);
      connect(others.all);
    };

    std::vector<std::size_t> meeting_itself = merging_;
    const auto& inputs = subgraph.binding.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!shares_operand(inputs[i])) continue;
      const std::size_t own = number_of(*inputs[i].operand);
      classes[classes_.find(own)].all.push_back(i);
      if (bases_.summary(subgraph.binding.body()).written[i]) classes[classes_.find(own)].written.push_back(i);
      if (subgraph.inputs_of(inputs[i].operand).size() > 1 && may_meet(operands_[own], operands_[own]))
        meeting_itself.push_back(own);
    }
    for (const std::size_t each : meeting_itself) meet(each, each);

    for (std::size_t first = 0; first < operands_.size();) {
      std::vector<stored_tensor> together;
      for (std::size_t i = first; i < operands_.size() && operands_[i].storage == operands_[first].storage; ++i)
        together.push_back({placed_type(operands_[i]), !classes[classes_.find(i)].written.empty()});
      const auto test = [&](std::size_t a, std::size_t b) {
        return may_meet(operands_[first + a], operands_[first + b]);
      };
      const auto meet_there = [&](std::size_t a, std::size_t b) { meet(first + a, first + b); };
      join_overlapping(together, test, meet_there);
      first += together.size();
    }
  }

 private:
  struct operand {
    /// A value's group, or else which of a wrapper's bases it views. Only operands that agree in it can overlap.
    std::pair<bool, std::size_t> storage;
    const argument* given = nullptr;
    std::optional<tensor_type> encoded{};

    bool operator<(const operand& other) const {
      return storage != other.storage ? storage < other.storage : std::less<>()(given, other.given);
    }
  };

  /// The inputs of one subgraph that a class feeds.
  struct members {
    small_vector<std::size_t, 2> all;
    small_vector<std::size_t, 2> written;
  };

  operand key_of(const argument& given) const {
    if (given.is_value()) return {{true, bases_.group(caller_, given.node())}, &given};
    return {{false, base_view::decode(given).base}, &given};
  }

  operand describe(const argument& given) const {
    operand made = key_of(given);
    if (given.is_value()) return made;
    const base_view view = base_view::decode(given);
    if (const tensor_type* base = tensor_of(ir_.type(base_of(ir_, call_, unwrap(ir_, call_), view))))
      made.encoded = layout_of(ir_, view, *base);
    return made;
  }

  std::size_t number_of(const argument& given) const {
    const auto found = std::lower_bound(operands_.begin(), operands_.end(), key_of(given));
    return static_cast<std::size_t>(found - operands_.begin());
  }

  void follow_feedback(const binding_flow& loop) {
    const auto& inputs = loop.binding.inputs;
    std::vector<std::uint32_t> first_of(inputs.size(), nowhere);  // by set: an operand
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!shares_operand(inputs[i])) continue;
      const auto own = static_cast<std::uint32_t>(number_of(*inputs[i].operand));
      std::uint32_t& first = first_of[loop.set_of(i)];
      if (first == nowhere) first = own;
      classes_.join(first, own);
      if (loop.merges(i)) merging_.push_back(own);
    }
  }

  const tensor_type* type_of(const operand& of) const {
    return of.given->is_value() ? tensor_of(ir_.type(of.given->node())) : of.encoded ? &*of.encoded : nullptr;
  }

  /// Null if it may meet operands with another root, whose types say nothing of where they lie beside it.
  const tensor_type* placed_type(const operand& of) const {
    if (!of.given->is_value()) return type_of(of);
    const value_facts& root = bases_[bases_.root(of.given->node())];
    return root.may_alias || root.has_unknown_aliases || root.may_overlap_input ? nullptr : type_of(of);
  }

  /// Both lie in one storage.
  bool may_meet(const operand& a, const operand& b) const {
    if (!a.given->is_value()) return may_overlap(type_of(a), type_of(b));
    const node_id one = a.given->node();
    const node_id other = b.given->node();
    if (!has_storage(ir_.type(one)) || !has_storage(ir_.type(other))) return false;
    if (bases_.root(one) == bases_.root(other)) return may_overlap(type_of(a), type_of(b));
    const value_facts& first = bases_[bases_.root(one)];
    const value_facts& second = bases_[bases_.root(other)];
    return first.may_alias || second.may_alias || first.has_unknown_aliases ||
           (first.may_overlap_input && second.may_overlap_input);
  }

  const view_bases& bases_;
  const ir_index& ir_;
  body_id caller_;
  node_id call_;
  const call_flow& flow_;
  std::vector<operand> operands_;     ///< sorted, each once
  disjoint_sets classes_;             ///< of positions in `operands_`
  std::vector<std::size_t> merging_;  ///< operands whose class feedback can make meet itself
};

}  // namespace hoplite::detail
