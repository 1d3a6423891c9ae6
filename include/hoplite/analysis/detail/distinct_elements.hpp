// Whether no two indices of a value name one element.
#pragma once

#include <optional>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

/// Symbolic strides seldom allow a direct proof, but most values cannot repeat an element that their source doesn't.
///
///     x = input [s0, s1]       # yes: it is dense
///     c = slice(x, 1, 0, s2)   # yes: a part of x, though s2 <= s1 is not known
///     w = unfold(c, 0, 2, 1)   # maybe: two of its dimensions step through one of c's
///
/// Each value is answered once, on first need, so no search here has a budget.
class distinct_elements {
 public:
  explicit distinct_elements(const alias_analysis& aliases)
      : aliases_(aliases), ir_(aliases.ir()), known_(ir_.node_limit()) {}

  truth operator[](node_id value) const {
    if (!ir_.has_layouts()) return truth::yes;
    small_vector<node_id, 8> heirs;
    while (!known_[value.index]) {
      const evidence found = examine(value);
      if (!found.same_as) {
        known_[value.index] = found.answer;
        break;
      }
      heirs.push_back(std::exchange(value, found.same_as));
    }
    // A part of a tensor that repeats elements may or may not.
    for (const node_id heir : heirs) known_[heir.index] = known_[value.index] == truth::yes ? truth::yes : truth::maybe;
    return heirs.empty() ? *known_[value.index] : *known_[heirs[0].index];
  }

 private:
  struct evidence {
    truth answer = truth::maybe;
    node_id same_as{};
  };

  evidence examine(node_id value) const {
    const tensor_type* type = tensor_of(ir_.type(value));
    if (type == nullptr) return {};
    const truth repeats = self_overlaps(*type);
    if (repeats != truth::maybe) return {repeats == truth::no ? truth::yes : truth::no};
    const value_facts& facts = aliases_[value];
    if (facts.link == link_kind::root) return facts.is_external || facts.may_alias ? evidence{} : examine_new(value);
    if (facts.link != link_kind::view) return {.same_as = facts.parent};

    const op_info& op = *ir_.op(value);
    const tensor_type* parent = tensor_of(ir_.type(facts.parent));
    if (op.def.addresses_storage || parent == nullptr) return {};
    return op.scatter || keeps_dimensions(*type, *parent) ? evidence{.same_as = facts.parent} : evidence{};
  }

  /// A kernel's new tensor repeats elements only if it was told its strides, or took an operand's.
  evidence examine_new(node_id value) const {
    node_id call = value;
    while (has_role(ir_.op(call), role::getitem)) call = ir_.arguments(call)[0].node();
    node_id model;
    for_each_value(ir_.arguments(call), [&](node_id operand) {
      const tensor_type* type = tensor_of(ir_.type(operand));
      if (!model && type != nullptr && same_strides(*type, ir_.type(value).tensor())) model = operand;
    });
    if (model) return {.same_as = model};
    const op_info* op = ir_.op(call);
    return {op == nullptr || op->def.factory || op->takes_code ? truth::maybe : truth::yes};
  }

  /// Whether each dimension of the view that may be longer than 1 is part of another dimension of its parent.
  static bool keeps_dimensions(const tensor_type& view, const tensor_type& parent) {
    if (element_size(view.dtype) != element_size(parent.dtype)) return false;
    small_vector<bool, 8> is_used(parent.rank());
    for (std::size_t dim = 0; dim < view.rank(); ++dim) {
      if (is_unit(view.sizes[dim])) continue;
      std::size_t from = 0;
      while (from < parent.rank() && (is_used[from] || !provably_equal(view.strides[dim], parent.strides[from]) ||
                                      !provably_less_equal(view.sizes[dim], parent.sizes[from])))
        ++from;
      if (from == parent.rank()) return false;
      is_used[from] = true;
    }
    return true;
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  mutable std::vector<std::optional<truth>> known_;
};

}  // namespace hoplite::detail
