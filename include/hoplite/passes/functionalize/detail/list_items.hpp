// Finds the view that gives one item of a list of views. Remaking that costs the same however long the list is:
//
//     rows = unbind(x)
//     add_(rows[0], 1)
//     add_(rows[1], 1)    # reads select(new_x, 0, 1), and not unbind(new_x)[1]
#pragma once

#include <optional>
#include <vector>

#include <hoplite/analysis/detail/call_parts.hpp>
#include <hoplite/passes/functionalize/detail/view_encoding.hpp>

namespace hoplite::detail::functionalizing {

/// Where the parent's elements are distinct, types say which of them the item names, whatever its real strides.
class item_views {
 public:
  explicit item_views(edit_plan& plan) : plan_(plan), ir_(plan.ir()) {}

  /// A call on `parent` whose rule gives the item's very type, if the table has one.
  std::optional<planned_node> find(node_id item, node_id parent) {
    const tensor_type* part = tensor_of(ir_.type(item));
    const tensor_type* whole = tensor_of(ir_.type(parent));
    if (part == nullptr || whole == nullptr || is_empty(*part) || self_overlaps(*whole) != truth::no)
      return std::nullopt;
    if (const std::optional<slice_bounds> slice = as_slice(*whole, *part)) {
      const sym end = slice->start + part->sizes[slice->dim];
      if (!end.is_constant()) return std::nullopt;
      return if_it_gives(item, ir_.ops().find(role::slice),
                         {parent, number(slice->dim), number(slice->start.constant()), number(end.constant())});
    }
    for (std::size_t dim = 0; dim < whole->rank() && whole->rank() == part->rank() + 1; ++dim) {
      const std::optional<std::int64_t> index = index_along(*whole, dim, *part);
      if (!index) continue;
      for (const op_id op : selectors()) {
        if (auto call = if_it_gives(item, op, {parent, number(dim), number(*index)})) return call;
      }
    }
    return std::nullopt;
  }

 private:
  template <class Integer>
  static argument number(Integer value) {
    return argument::integer(static_cast<std::int64_t>(value));
  }

  static std::optional<std::int64_t> index_along(const tensor_type& whole, std::size_t dim, const tensor_type& part) {
    if (!provably_less(0, whole.strides[dim])) return std::nullopt;
    const sym index = floor_div(part.offset - whole.offset, whole.strides[dim]);
    const bool is_inside = index.is_constant() && index.constant() >= 0 && provably_less(index, whole.sizes[dim]);
    return is_inside ? std::optional(index.constant()) : std::nullopt;
  }

  std::optional<planned_node> if_it_gives(node_id item, op_id id, std::initializer_list<argument> given) {
    if (!id) return std::nullopt;
    const op_info& op = ir_.ops()[id];
    const argument_span arguments = plan_.arguments_for(op, given);
    const auto type_of = [&](node_id value) -> const value_type& { return ir_.type(value); };
    if (infer(op, arguments, type_of).type != ir_.type(item)) return std::nullopt;
    return planned_node{item, &op, arguments, &ir_.type(item)};
  }

  /// The views that take a dimension and an index, and have a scatter.
  const std::vector<op_id>& selectors() {
    if (selectors_) return *selectors_;
    selectors_.emplace();
    const auto is_number = [](const parameter& each) {
      return !each.list && (each.type == "int" || each.type == "SymInt");
    };
    for (std::size_t i = 0; i < ir_.ops().size(); ++i) {
      const op_info& op = ir_.ops()[op_id{i}];
      if (op.scatter && !op.has_effect && !op.def.addresses_storage && !op.def.transforms &&
          op.parameters.size() == 3 && is_number(op.parameters[1]) && is_number(op.parameters[2]))
        selectors_->push_back(op.id);
    }
    return *selectors_;
  }

  edit_plan& plan_;
  const ir_index& ir_;
  std::optional<std::vector<op_id>> selectors_;  ///< found on first need
};

}  // namespace hoplite::detail::functionalizing
