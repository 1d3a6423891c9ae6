// Finds views that are given by storage address, as as_strided's are, and reach outside their tensor.
#pragma once

#include <algorithm>
#include <hoplite/analysis/detail/alias_facts.hpp>
#include <hoplite/shape/overlap.hpp>
#include <optional>

namespace hoplite::detail {

inline bool has_constant_shape(const tensor_type& type) {
  const auto is_constant = [](const sym& each) { return each.is_constant(); };
  return std::all_of(type.sizes.begin(), type.sizes.end(), is_constant) &&
         std::all_of(type.strides.begin(), type.strides.end(), is_constant);
}

/// For a view that the program makes. With symbolic sizes, a view of a dense tensor is taken to stay inside.
inline bool view_overreaches(const tensor_type* whole, const tensor_type* view) {
  if (whole == nullptr || view == nullptr) return true;
  return !contains(*whole, *view) && ((has_constant_shape(*whole) && has_constant_shape(*view)) || !is_dense(*whole));
}

/// For a scatter or a wrapper's encoded view. Functionalization makes those from views that stay inside, so a symbolic
/// one is taken to.
inline bool write_overreaches(const tensor_type* whole, const tensor_type* view) {
  if (whole == nullptr || view == nullptr) return true;
  const sym distance = view->offset * element_size(view->dtype) - whole->offset * element_size(whole->dtype);
  return distance.is_constant() && has_constant_shape(*whole) && has_constant_shape(*view) && !contains(*whole, *view);
}

/// Calls `visit` on each root that the node reaches outside of.
template <class Visit>
void for_each_overreached_root(const ir_index& ir, const alias_facts& facts, node_id node, Visit visit) {
  const op_info* op = ir.op(node);
  if (op == nullptr || (!op->def.addresses_storage && op->role != role::functional_v2)) return;
  const auto check = [&](node_id value, base_view view, bool is_write) {
    const tensor_type* base = tensor_of(ir.type(value));
    std::optional<tensor_type> layout = base != nullptr ? layout_of(ir, view, *base) : std::nullopt;
    if (layout && view.fields[2].is_none()) layout->offset = base->offset;
    const node_id root = facts.values[value.index].root;
    if ((is_write ? write_overreaches : view_overreaches)(tensor_of(ir.type(root)), layout ? &*layout : nullptr))
      visit(root);
  };
  const unwrapped_call call = unwrap(ir, node);
  if (op->role != role::functional_v2) {
    if (ir.type(node).is_scalar() || !call.arguments[0].is_value()) return;
    const std::size_t first = op->def.scatter_of.empty() ? 1 : 2;
    if (call.arguments.size() < first + 3) return visit(facts.values[call.arguments[0].node().index].root);
    const argument_span fields = call.arguments.subspan(first);
    return check(call.arguments[0].node(), {view_form::as_strided, 0, {fields[0], fields[1], fields[2]}}, first == 2);
  }
  for (const argument& given : call.arguments) {
    for (const argument& item : elements_of(given)) {
      if (!item.is(argument_kind::base_view)) continue;
      const base_view view = base_view::decode(item);
      if (view.form == view_form::as_strided) check(base_of(ir, node, call, view), view, true);
    }
  }
}

}  // namespace hoplite::detail
