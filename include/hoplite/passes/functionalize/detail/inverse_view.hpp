// Finds, from the types of a view and its parent, an operator that leads from the one back to the other.
//
// The parent's elements must be distinct. Types then say which of them each index of the view names, and that holds
// whatever strides the parent really has.
#pragma once

#include <algorithm>
#include <optional>

#include <hoplite/analysis/detail/call_parts.hpp>
#include <hoplite/passes/functionalize/detail/view_encoding.hpp>

namespace hoplite::detail::functionalizing {

/// A scatter takes the parent, the view's new contents and `arguments`. Any other operator is a view of the contents.
struct inverse_view {
  const op_info* op = nullptr;
  argument_span arguments{};

  bool is_scatter() const { return !op->def.scatter_of.empty(); }
};

/// The order of the view's dimensions that gives the parent's.
inline std::optional<argument> permutation_back(arena& storage, const tensor_type& view, const tensor_type& parent) {
  if (view.rank() != parent.rank()) return std::nullopt;
  const std::span<argument> order = storage.allocate<argument>(view.rank());
  small_vector<bool, 8> taken(view.rank(), false);
  for (std::size_t dim = 0; dim < parent.rank(); ++dim) {
    const auto matches = [&](std::size_t from) {
      return !taken[from] && provably_equal(view.sizes[from], parent.sizes[dim]) &&
             same_step(view.strides[from], parent.strides[dim], parent.sizes);
    };
    std::size_t from = 0;
    while (from < view.rank() && !matches(from)) ++from;
    if (from == view.rank()) return std::nullopt;
    taken[from] = true;
    order[dim] = argument::integer(static_cast<std::int64_t>(from));
  }
  return argument::list(order);
}

/// The type that an inverse which is a view gives to the planned node `contents`.
inline value_type type_through(edit_plan& plan, const inverse_view& inverse, node_id contents) {
  const auto type_of = [&](node_id value) -> const value_type& { return plan.type(value); };
  return infer(*inverse.op, plan.arguments_for(*inverse.op, {contents, inverse.arguments[0]}), type_of).type;
}

/// Both are planned nodes. Nothing if the view leaves out or repeats elements other than as a slice does, or if the
/// table lacks the operator.
inline std::optional<inverse_view> find_inverse(body_writer& out, node_id view, node_id parent) {
  edit_plan& plan = out.plan();
  const op_table& ops = plan.ir().ops();
  const tensor_type& from = plan.type(view).tensor();
  const tensor_type& to = plan.type(parent).tensor();
  const auto with = [&](op_id op, std::initializer_list<argument> arguments) {
    return inverse_view{&ops[op], plan.storage().copy(argument_span(arguments.begin(), arguments.size()))};
  };
  const auto if_it_leads_back = [&](role of, const argument& given) -> std::optional<inverse_view> {
    if (!ops.find(of)) return std::nullopt;
    const inverse_view inverse = with(ops.find(of), {given});
    const value_type reached = type_through(plan, inverse, view);
    return reached.is_tensor() && same_layout(reached.tensor(), to) ? std::optional(inverse) : std::nullopt;
  };

  if (const std::optional<slice_bounds> slice = as_slice(to, from)) {
    const op_id slicing = ops.find(role::slice);
    if (!slicing || !ops[slicing].scatter) return std::nullopt;
    const std::array<argument, 4> fields = encode_slice(out, *slice, view, from).fields;
    return with(ops[slicing].scatter, {fields[0], fields[1], fields[2]});
  }
  if (const std::optional<argument> order = permutation_back(plan.storage(), from, to))
    return if_it_leads_back(role::permute, *order);
  if (!provably_equal(element_count(from), element_count(to))) return std::nullopt;
  return if_it_leads_back(role::view, argument::list(out.measures(to.sizes, role::size, parent)));
}

}  // namespace hoplite::detail::functionalizing
