// Where each value of a graph lies in its storage, as far as the reader has found out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <hoplite/ir/detail/rebuilt_view.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/shape/detail/limits.hpp>
#include <hoplite/shape/layout.hpp>
#include <hoplite/text/detail/read/offset_symbols.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

/// Where a value lies in its storage. For a tuple: where each item does.
struct placement {
  sym offset{};               ///< unknown if it cannot be told; for a tuple, that of the items beyond `items`
  std::int64_t storage = -1;  ///< the storage's size in bytes, if that is known
  std::vector<placement> items{};
  bool complete = false;  ///< there are no items beyond `items`

  static placement unknown() { return {sym::unknown()}; }
};

/// From the start of the storage to the end of the last element; -1 if that is no constant.
inline std::int64_t bytes_reached(const tensor_type& tensor) {
  if (!is_static(tensor)) return -1;
  if (is_empty(tensor)) return 0;
  const std::optional<std::int64_t> reach = constant_reach(tensor);
  if (!reach) fail(too_many_bytes);
  return *reach;
}

inline std::int64_t bytes_reached(const value_type& type) {
  return type.is_tensor() ? bytes_reached(type.tensor()) : -1;
}

/// A tensor's offset is kept in its type, and all else here.
class placement_table {
 public:
  placement_table(module& m, bool checks_views)
      : module_(m), graph_(m.graph), nodes_(graph_.node_limit()), checks_views_(checks_views) {
    for (const node_id input : graph_.inputs(graph::entry())) {
      // An input that starts inside its storage is a view, so the storage may also go on after it.
      if (offset_of(input) == 0) nodes_[input.index].storage = bytes_reached(graph_.type(input));
    }
    for (const std::vector<std::size_t>& group : m.inputs.shared) {
      for (const std::size_t input : group) nodes_[input].storage = -1;
    }
  }

  bool checks_views() const { return checks_views_; }
  bool has_symbol(node_id node) const { return nodes_[node.index].symbol != 0; }
  /// For when a call may have resized some storage.
  void forget_sizes() { knows_sizes_ = false; }

  sym offset_of(node_id node) const {
    const value_type& type = graph_.type(node);
    return type.is_tensor() ? type.tensor().offset : sym::unknown();
  }

  sym own_symbol(node_id node) {
    std::uint32_t& number = nodes_[node.index].symbol;
    if (number == 0) number = ++symbol_count_;
    return made_up_offset(number - 1);
  }

  void set_offset(node_id node, const sym& offset) {
    if (graph_.type(node).tensor().offset == offset) return;
    tensor_type moved = graph_.type(node).tensor();
    moved.offset = offset;
    graph_.set_type(node, std::move(moved));
  }

  void set_placement(node_id node, placement found) {
    node_state& state = nodes_[node.index];
    if (graph_.type(node).is_tensor()) {
      const placement& own = found.items.size() == 1 ? found.items[0] : found;
      set_offset(node, own.offset.is_unknown() ? own_symbol(node) : own.offset);
      state.storage = own.storage;
    } else if (graph_.type(node).is_unknown()) {
      // A result is at most a tuple of lists. Without this bound, wrappers could nest tuples ever deeper.
      for (placement& list : found.items) {
        for (placement& item : list.items) item = item.items.empty() ? item : placement::unknown();
      }
      tuples_.push_back(std::move(found));
      state.tuple = static_cast<std::uint32_t>(tuples_.size());
    }
  }

  /// Gives a list of views the places of another's, if what they split lies in as large a storage.
  bool share_placement(node_id list, node_id like) {
    const auto storage_of = [&](node_id of) { return nodes_[graph_.arguments(of)[0].node().index].storage; };
    if (list == like || nodes_[like.index].tuple == 0 || storage_of(list) != storage_of(like)) return false;
    nodes_[list.index].tuple = nodes_[like.index].tuple;
    return true;
  }

  placement placement_of(const argument& value, argument_span bases = {}) const {
    if (value.is(argument_kind::base_view)) return placement_of(base_view::decode(value), bases);
    if (value.is_value()) {
      const node_state& state = nodes_[value.node().index];
      return state.tuple != 0 ? tuples_[state.tuple - 1] : placement{offset_of(value.node()), state.storage};
    }
    placement found{.complete = value.is_list()};
    for (const argument& item : value.items()) {
      found.items.push_back(is_tuple(item) ? placement::unknown() : placement_of(item, bases));
    }
    return found;
  }

  void check_inside(const tensor_type& view, std::int64_t storage) const {
    if (!checks_views_) return;
    const auto negative = [](const sym& count) { return provably_less(count, 0); };
    if (negative(view.offset) || std::ranges::any_of(view.sizes, negative) ||
        std::ranges::any_of(view.strides, negative)) {
      fail("a view's sizes, strides and offset cannot be negative");
    }
    if (const std::int64_t reached = bytes_reached(view); knows_sizes_ && storage >= 0 && reached > storage) {
      fail("the view lies outside its base: it reaches byte ", reached, " of a storage of ", storage,
           " bytes. If the base is an input that views a larger tensor, name it in a `# shared:` line");
    }
  }

  placement item_of(const argument& tuple, const argument& index) const {
    const node_state& state = nodes_[tuple.node().index];
    const op_id maker = graph_.op(tuple.node());
    if (maker && module_.ops[maker].role == role::kernel_functional) return cloned_by_kernel(tuple.node(), index);
    if (state.tuple == 0) return placement::unknown();
    const placement& whole = tuples_[state.tuple - 1];
    if (!index.is_integer()) return whole.items.empty() ? placement{whole.offset} : placement::unknown();
    const auto count = static_cast<std::int64_t>(whole.items.size());
    const std::int64_t at = index.as_integer() < 0 ? index.as_integer() + count : index.as_integer();
    if (at >= 0 && at < count) return whole.items[static_cast<std::size_t>(at)];
    if (whole.complete)
      fail("index ", index.as_integer(), " is out of range: ", graph_.name(tuple.node()), " has ", count, " results");
    return {whole.offset};
  }

 private:
  struct node_state {
    std::int64_t storage = -1;
    std::uint32_t symbol = 0;  ///< one more than the number of its made-up offset
    std::uint32_t tuple = 0;   ///< one more than its index in `tuples_`
  };

  bool is_tuple(const argument& value) const { return value.is_value() && nodes_[value.node().index].tuple != 0; }

  placement placement_of(const base_view& view, argument_span bases) const {
    if (view.form == view_form::fresh) return {};
    placement found = placement_of(bases[view.base]);
    const value_type& base = graph_.type(bases[view.base].node());
    if (view.form < view_form::slice || !base.is_tensor())
      return view.form < view_form::slice ? found : placement::unknown();
    const auto type_of = [&](node_id value) -> const value_type& { return graph_.type(value); };
    const std::optional<tensor_type> viewed = rebuilt_view(view, base.tensor(), type_of);
    const std::string fault = view_fault(view, base.tensor(), viewed, type_of);
    if (!viewed || (checks_views_ && !fault.empty())) fail(fault);
    if (view.form == view_form::as_strided) check_inside(*viewed, found.storage);
    found.offset = viewed->offset;
    return found;
  }

  placement cloned_by_kernel(node_id kernel, const argument& key) const {
    const std::size_t position = module_.ops[graph_.op(kernel)].position_of("kwargs");
    const argument& given = graph_.arguments(kernel)[position];
    for (std::size_t i = 0; given.is(argument_kind::dict) && i < given.items().size(); i += 2) {
      if (given.items()[i] == key) return placement_of(given.items()[i + 1]);
    }
    fail("the kernel has no such argument");
  }

  const module& module_;
  graph& graph_;
  large_vector<node_state> nodes_;
  large_vector<placement> tuples_;
  std::uint32_t symbol_count_ = 0;
  bool checks_views_;
  bool knows_sizes_ = true;
};

}  // namespace hoplite::detail::text
