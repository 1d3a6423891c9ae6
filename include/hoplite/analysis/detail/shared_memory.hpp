// Which values may share memory, whether or not anything writes it.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/hidden_layouts.hpp>
#include <hoplite/analysis/detail/promised_strides.hpp>
#include <hoplite/support/id_vector.hpp>

namespace hoplite::detail {

/// The passes join inputs only where one is written. A host may ask about any two, so here a *buffer* is a group of
/// `alias_analysis`, joined with the inputs that may lie in its storage: in a subgraph, all of them.
class shared_memory {
 public:
  /// What code that isn't in the body may know of a buffer.
  struct exposure {
    bool is_input = false;
    bool is_attribute = false;
    bool is_kept = false;  ///< an opaque call saw it, and may return or use it at any time

    bool any() const { return is_input || is_attribute || is_kept; }
  };

  shared_memory(const ir_index& ir, const input_facts& inputs)
      : aliases_(ir, inputs), ir_(ir), promised_(aliases_), may_repeat_(aliases_), values_(ir.node_limit()) {
    for (const std::vector<std::size_t>& shared : storage_groups(inputs)) {
      for (const std::size_t input : shared)
        values_[ir.inputs(ir.entry())[input]].storage = ir.inputs(ir.entry())[shared[0]];
    }
    for (const body_id body : ir.bodies()) {
      name_buffers(body);
      find_exposures(body);
    }
  }

  const alias_analysis& aliases() const { return aliases_; }

  /// A buffer is named by its first value.
  node_id buffer_of(node_id value) const { return values_[known(value)].buffer; }
  const exposure& exposure_of(node_id value) const { return values_[buffer_of(value)].exposed; }
  body_id body_of(node_id value) const { return values_[known(value)].body; }

  node_id base(node_id value) const { return aliases_.root(known(value)); }

  truth overlap(node_id a, node_id b) const {
    if (body_of(a) != body_of(b)) fail(ir_.name(a), " and ", ir_.name(b), " are values of different bodies");
    if (!has_storage(ir_.type(a)) || !has_storage(ir_.type(b))) return truth::no;
    const tensor_type* first = tensor_of(ir_.type(a));
    const tensor_type* second = tensor_of(ir_.type(b));
    if (first == nullptr || second == nullptr) return truth::maybe;
    if (buffer_of(a) != buffer_of(b)) {
      const exposure& one = exposure_of(a);
      const exposure& other = exposure_of(b);
      return (one.is_kept && other.any()) || (other.is_kept && one.any()) ? truth::maybe : truth::no;
    }
    const bool types_tell = a == b || (storage_of(a) == storage_of(b) && lies_as_typed(a) && lies_as_typed(b));
    return types_tell ? hoplite::overlap(*first, *second) : truth::maybe;
  }

  /// Whether no trait says what the call does with its operands.
  bool is_opaque(node_id call) const {
    const op_info* op = ir_.op(call);
    return op == nullptr || op->def.opaque ||
           (op->takes_code && aliases_[call].has_effect && aliases_.flow(call) == nullptr && !wraps_a_call(op->role));
  }

 private:
  struct value_entry {
    body_id body{};
    node_id buffer{};
    node_id storage{};          ///< of a shared input: the first input in its storage
    exposure exposed{};         ///< of a buffer
    bool is_addressed = false;  ///< a root with a view that is given by storage address
  };

  node_id known(node_id value) const {
    if (value.index >= ir_.node_limit() || !values_[value].body) fail("the graph has no value ", value.index);
    return value;
  }

  node_id storage_of(node_id value) const {
    const node_id root = aliases_.root(value);
    return values_[root].storage ? values_[root].storage : root;
  }

  /// Views that pick elements by index meet or not whatever strides a kernel gave their base; `as_strided` doesn't.
  bool lies_as_typed(node_id value) const {
    const node_id root = aliases_.root(value);
    return !aliases_[root].is_restrided && !may_repeat_[value] && !exposure_of(value).is_kept &&
           (promised_[root] || !values_[root].is_addressed);
  }

  void name_buffers(body_id body) {
    const std::span<const node_id> values = ir_.values(body);
    disjoint_sets buffers = aliases_[body].groups;
    node_id first_external;
    for (const node_id value : values) {
      if (values_[value].storage) buffers.join(ir_.position(value), ir_.position(values_[value].storage));
      if (body == ir_.entry() || !aliases_[value].is_external || !has_storage(ir_.type(value))) continue;
      if (!first_external) first_external = value;
      buffers.join(ir_.position(value), ir_.position(first_external));
    }
    for (const node_id value : values) {
      values_[value].body = body;
      values_[value].buffer = values[buffers.find(ir_.position(aliases_.root(value)))];
    }
  }

  void find_exposures(body_id body) {
    const auto exposed = [&](node_id value) -> exposure& { return values_[buffer_of(value)].exposed; };
    for (const node_id input : ir_.inputs(body)) exposed(input).is_input = true;
    for (const node_id node : ir_.nodes(body)) {
      if (is_opaque(node)) {
        exposed(node).is_kept = true;
        for_each_value(ir_.arguments(node), [&](node_id operand) { exposed(operand).is_kept = true; });
      } else if (has_role(ir_.op(node), role::attribute)) {
        exposed(node).is_attribute = true;
      } else if (aliases_[node].is_external) {  // a subgraph returns some attribute
        exposed(node).is_kept = true;
      } else if (ir_.op(node)->def.addresses_storage) {
        values_[aliases_.root(node)].is_addressed = true;
      }
    }
  }

  alias_analysis aliases_;
  const ir_index& ir_;
  promised_strides promised_;
  hidden_repeats may_repeat_;
  id_vector<node_id, value_entry> values_;
};

}  // namespace hoplite::detail
