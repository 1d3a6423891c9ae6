// The builder's checks of layouts: each is one that memory can have, and no view leaves its base.
#pragma once

#include <string_view>

#include <hoplite/ir/detail/rebuilt_view.hpp>
#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/ir/graph.hpp>

namespace hoplite::detail::typing {

/// The lowest position of an element, which lies before the offset if a stride is negative.
inline sym lowest_position(const tensor_type& type) {
  if (is_empty(type)) return type.offset;
  sym lowest = type.offset;
  for (std::size_t i = 0; i < type.rank(); ++i) lowest += (type.sizes[i] - 1) * min(type.strides[i], 0);
  return lowest;
}

inline sym end_in_bytes(const tensor_type& type) {
  return is_empty(type) ? 0 : (lowest_position(type) + storage_extent(type)) * element_size(type.dtype);
}

inline void require_sound(std::string_view name, const value_type& type) {
  for (const value_type& item : type.elements()) require_sound(name, item);
  if (!type.is_tensor()) return;
  const tensor_type& tensor = type.tensor();
  if (tensor.sizes.size() != tensor.strides.size()) fail(name, ": ", type, " needs as many strides as sizes");
  for (const sym& size : tensor.sizes) {
    if (provably_less(size, 0)) fail(name, ": ", type, " has a negative size");
  }
  if (provably_less(lowest_position(tensor), 0)) {
    fail(name, ": ", type, " at offset ", tensor.offset, " starts before its storage");
  }
  // The arithmetic itself fails if it overflows.
  byte_count(tensor);
  end_in_bytes(tensor);
}

template <class Visit>
void for_each_base_view(argument_span arguments, Visit&& visit) {
  for (const argument& each : arguments) {
    if (each.is(argument_kind::base_view)) visit(each);
    for_each_base_view(each.items(), visit);
  }
}

/// Checks one call, whose operands are in the graph.
class view_checker {
 public:
  view_checker(const graph& g, const op_table& ops, const op_info& op, argument_span arguments)
      : g_(g), ops_(ops), op_(op), arguments_(arguments) {}

  /// Comes before anything decodes a view.
  void require_decodable() const {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      for_each_base_view(arguments_.subspan(i, 1), [&](const argument& view) {
        if (op_.role != role::functional_v2 || i != 1)
          fail(op_.name, ": only the v2 wrapper's call takes a view of a base");
        if (!is_decodable(view.items())) fail(op_.name, ": a view lacks its form, its base or some fields");
      });
    }
  }

  /// Comes after typing, which refuses bad fields and base indices.
  void require_inside(const value_type& result) const {
    if (op_.role == role::functional_v2) {
      for_each_base_view(arguments_.subspan(1, 1),
                         [&](const argument& view) { check_encoded(base_view::decode(view)); });
    } else if (op_.def.addresses_storage && !arguments_.empty() && arguments_[0].is_value()) {
      check_addressed(arguments_[0].node(), result);
    }
  }

 private:
  static bool is_decodable(argument_span items) {
    if (items.size() < 2 || !items[0].is_integer() || !items[1].is_integer()) return false;
    const std::int64_t form = items[0].as_integer();
    return form >= 0 && form <= static_cast<std::int64_t>(view_form::fresh) &&
           items.size() == 2 + base_view::field_count(static_cast<view_form>(form));
  }

  /// The wrapper's copy of a base ends at the base's last element, however large the storage is.
  void check_encoded(const base_view& view) const {
    if (view.form == view_form::fresh) return;
    const argument& base = arguments_[2].items()[view.base];
    if (!base.is_value() || g_.type(base.node()).is_scalar()) fail(op_.name, ": base ", view.base, " is no tensor");
    if (view.form != view_form::as_strided || !g_.type(base.node()).is_tensor()) return;
    const node_id root = root_of(base.node());
    const bool is_placed = root ? !is_subgraph_input(root) : g_.body_of(base.node()) == graph::entry();
    check_view(layout(view, base.node()), is_placed ? base.node() : node_id{});
  }

  /// A scatter or a copy doesn't return the view that it addresses, so its arguments must tell.
  void check_addressed(node_id viewed, const value_type& result) const {
    const node_id root = root_of(viewed);
    const node_id room = root && !is_subgraph_input(root) ? root : node_id{};
    if (!op_.aliases.empty() && op_.aliases[0].kind == result_alias::view) return check_view(result, room);
    const auto named = [&](std::string_view name) {
      return op_.position_of(name) == op_info::absent ? argument{} : arguments_[op_.position_of(name)];
    };
    if (!named("size").is_list() || !named("stride").is_list() || !g_.type(viewed).is_tensor()) return;
    const argument offset = named("storage_offset");
    const value_type view = layout({view_form::as_strided, 0, {named("size"), named("stride"), offset}}, viewed);
    const bool keeps_offset = offset.is_none() && view.is_tensor();
    check_view(keeps_offset ? at_offset(view.tensor(), g_.type(viewed).tensor().offset) : view, room);
  }

  value_type layout(const base_view& view, node_id base) const {
    const auto type_of = [&](node_id value) -> const value_type& { return g_.type(value); };
    const std::optional<tensor_type> rebuilt = rebuilt_view(view, g_.type(base).tensor(), type_of);
    return rebuilt ? value_type(*rebuilt) : value_type{};
  }

  /// With no `room`, the end of the memory is not known.
  void check_view(const value_type& view, node_id room) const {
    require_sound(op_.name, view);
    if (!room || !view.is_tensor() || !g_.type(room).is_tensor()) return;
    if (!provably_less(end_in_bytes(g_.type(room).tensor()), end_in_bytes(view.tensor()))) return;
    fail(op_.name, ": the view ", view, " at offset ", view.tensor().offset, " lies outside its base ", g_.type(room));
  }

  /// Such an input may be part of something larger, at an offset that only its callers give.
  bool is_subgraph_input(node_id value) const { return g_.is_input(value) && g_.body_of(value) != graph::entry(); }

  /// The value that a chain of views starts from; none if a link cannot be followed.
  node_id root_of(node_id value) const {
    while (!g_.is_input(value)) {
      const op_info& op = ops_[g_.op(value)];
      if (op.aliases.empty() || op.takes_code || op.def.opaque) return {};
      if (op.role != role::getitem && op.aliases[0].kind == result_alias::fresh) break;
      const argument& source = g_.arguments(value)[op.role == role::getitem ? 0 : op.aliases[0].parameter];
      if (!source.is_value()) return {};
      value = source.node();
    }
    return value;
  }

  const graph& g_;
  const op_table& ops_;
  const op_info& op_;
  argument_span arguments_;
};

}  // namespace hoplite::detail::typing
