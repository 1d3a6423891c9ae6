// The current value of every view of a storage whose writes are being made pure.
//
// Invariant: each version of a base has exactly the base's strides and offset. So a view is remade on a new version by
// running its own call again, and keeps its type.
#pragma once

#include <vector>

#include <hoplite/passes/detail/functionalize/storage_choice.hpp>
#include <hoplite/passes/detail/functionalize/view_encoding.hpp>

namespace hoplite::detail::functionalizing {

class versions {
 public:
  versions(const alias_analysis& aliases, body_id body, storage_choice& choice, body_writer& out)
      : ir_(aliases.ir()), choice_(choice), out_(out), states_(ir_.values(body).size()) {}

  bool is_tracked(node_id value) const { return static_cast<bool>(of(value).object); }

  /// The value that a name stands for by now, past in-place results and `t_`.
  node_id resolve(node_id value) {
    node_id object = of(value).object;
    while (of(object).object != object) object = of(object).object = of(of(object).object).object;
    return object;
  }

  /// The nearest ancestor that can be a wrapper's base: the root, or a view under another dtype.
  node_id base(node_id value) const { return of(value).base; }
  bool is_whole_base(node_id value) const { return of(value).origin == of(value).base; }
  const tensor_type& layout(node_id value) const { return ir_.type(value).tensor(); }

  /// Null if a write through the value can be carried back to its root; else what is in the way.
  const char* obstacle(node_id value) const {
    return ir_.type(value).is_tensor() ? of(value).obstacle : " is written through a view that has no tensor type";
  }

  void add_root(node_id root) {
    of(root) = {.object = root, .latest = root, .origin = root, .base = root, .root = root};
  }

  void add_name(node_id name, node_id existing) { of(name).object = resolve(existing); }

  /// From now on `old`, and its other names, stand for `view`.
  void rebind(node_id old, node_id view) { of(resolve(old)).object = view; }

  /// `made` is the view's planned call. With no operator in it, the parent can stand in for the view.
  void add_view(node_id view, node_id parent, const planned_node& made) {
    const state& above = of(parent);
    state& added = of(view) = {.object = view,
                               .latest = view,
                               .parent = parent,
                               .origin = view,
                               .base = above.base,
                               .root = above.root,
                               .version = of(above.root).version,
                               .depth = above.depth + 1,
                               .scatters = false,
                               .op = made.op,
                               .arguments = made.arguments.data(),
                               .obstacle = above.obstacle};
    const tensor_type* type = tensor_of(ir_.type(view));
    const tensor_type* parent_type = tensor_of(ir_.type(parent));
    const tensor_type* base_type = tensor_of(ir_.type(above.base));
    if (type == nullptr || base_type == nullptr) return;
    if (type->dtype != base_type->dtype) return start_base(view, made.op, parent_type);

    const bool addresses = made.op != nullptr && made.op->def.addresses_storage;
    if (addresses && view_overreaches(base_type, type)) {
      choice_.pin(above.root, " has a view, ", ir_.name(view), ", that may reach outside it");
    }
    if (same_layout(*type, *base_type)) {
      added.origin = above.base;
      added.scatters = true;
    } else if (parent_type != nullptr && same_layout(*type, *parent_type)) {
      added.origin = above.origin;
      added.scatters = above.scatters;
    } else {
      added.scatters = above.scatters && made.op != nullptr && made.op->scatter && !addresses;
    }
  }

  /// The planned node that holds the value now, remaking views as needed.
  node_id current(node_id value) { return is_tracked(value) ? current_as_typed(resolve(value)) : value; }

  /// As `current`, but with the value's own layout even if `t_` has since changed what its name stands for.
  node_id current_as_typed(node_id value) {
    const std::uint32_t version = of(of(value).root).version;
    if (of(value).version == version) return of(value).latest;

    small_vector<node_id, 8> stale;
    node_id fresh = value;
    for (; of(fresh).version != version; fresh = takes_shortcut(fresh) ? of(fresh).base : of(fresh).parent) {
      stale.push_back(fresh);
    }
    node_id made = of(fresh).latest;
    for (auto view = stale.rbegin(); view != stale.rend(); ++view) {
      made = of(*view).latest = remake(*view, made);
      of(*view).version = version;
    }
    return made;
  }

  /// Makes `contents`, a tensor with the sizes and dtype of `target`, the target's new value. `before` is the planned
  /// node that held the old one. With `in_one_step`, the target is not scattered through its parents.
  void store(node_id target, node_id before, node_id contents, bool is_fresh, bool in_one_step) {
    for (;;) {
      const node_id base = of(target).base;
      if (!is_whole_base(target)) {
        contents = scatter(of(target).origin, before, contents, in_one_step);
      } else if (!is_fresh || !can_replace(out_.plan().type(contents).tensor(), layout(base))) {
        contents = emit(out_.plan().op(role::copy, "copy"), {current_as_typed(base), contents}, base);
      }
      if (base == of(base).root) return advance(base, contents);

      target = of(base).parent;
      before = current_as_typed(target);
      contents = emit(*inverse_of(of(base).op), {contents, argument::of(layout(target).dtype)}, target);
      is_fresh = true;
    }
  }

  /// Stores the root's last version in the root itself, on which later views are then made.
  void copy_back(node_id root) {
    if (of(root).latest == root) return;
    emit(out_.plan().op(role::copy_into, "copy_into"), {root, of(root).latest}, root);
    advance(root, root);
  }

 private:
  /// Past this many views, one as_strided is used instead of the chain, so that a write's cost is bounded.
  static constexpr std::uint32_t longest_chain = 8;

  struct state {
    node_id object{};  ///< none if untracked; another value, if this is only a name for it
    node_id latest{};
    node_id parent{};
    node_id origin{};  ///< the farthest ancestor with the same layout
    node_id base{};
    node_id root{};
    std::uint32_t version = 0;  ///< of the root, when `latest` was made
    std::uint32_t depth = 0;    ///< views since `base`
    bool scatters = true;       ///< each of those views has a scatter
    const op_info* op = nullptr;
    const argument* arguments = nullptr;
    const char* obstacle = nullptr;
  };

  state& of(node_id value) { return states_[ir_.position(value)]; }
  const state& of(node_id value) const { return states_[ir_.position(value)]; }

  /// The view that undoes a change of dtype, or null.
  const op_info* inverse_of(const op_info* view) const {
    if (has_role(view, role::view_dtype)) return view;
    if (!has_role(view, role::view_as_real) && !has_role(view, role::view_as_complex)) return nullptr;
    const op_id inverse = ir_.ops().find(view->role == role::view_as_real ? role::view_as_complex : role::view_as_real);
    return inverse ? &ir_.ops()[inverse] : nullptr;
  }

  /// Even the stride of a dimension of size 1 decides whether a view under another dtype is legal.
  static bool can_replace(const tensor_type& contents, const tensor_type& base) {
    return provably_equal(contents.offset, base.offset) && contents.strides == base.strides;
  }

  void start_base(node_id view, const op_info* op, const tensor_type* parent_type) {
    state& added = of(view);
    added.origin = added.base = view;
    added.depth = 0;
    added.scatters = true;
    if (inverse_of(op) == nullptr || parent_type == nullptr) {
      added.obstacle = " is written through a view under another dtype that has no inverse";
    } else if (repeats_elements(layout(view))) {
      added.obstacle = " is written through a view under another dtype whose elements share memory";
    }
  }

  void advance(node_id root, node_id contents) {
    of(root).latest = contents;
    ++of(root).version;
  }

  node_id emit(const op_info& op, std::initializer_list<argument> arguments, node_id typed_like) {
    return out_.put({}, &op, out_.plan().arguments_for(op, arguments), &ir_.type(typed_like));
  }

  bool takes_shortcut(node_id view) const {
    return of(view).depth > longest_chain && ir_.type(view).is_tensor() && is_static(layout(view));
  }

  node_id remake(node_id view, node_id on) {
    const state& step = of(view);
    if (takes_shortcut(view)) {
      const tensor_type& type = layout(view);
      return out_.helper(
          out_.plan().op(role::as_strided, "as_strided"),
          {on, argument::list(out_.measures(type.sizes, role::size, {})),
           argument::list(out_.measures(type.strides, role::stride, {})), argument::integer(type.offset.constant())},
          &ir_.type(view));
    }
    if (step.op == nullptr) return on;
    const std::span<argument> arguments =
        out_.plan().storage().copy(argument_span(step.arguments, step.op->parameters.size()));
    argument& viewed = arguments[step.op->role == role::getitem ? 0 : step.op->aliases[0].parameter];
    viewed = argument(on).spelled(viewed.spelling());
    return out_.put({}, step.op, arguments, &ir_.type(view), true);
  }

  /// Returns the new value of the view's base.
  node_id scatter(node_id view, node_id before, node_id contents, bool in_one_step) {
    const node_id base = of(view).base;
    const bool is_one_step = of(of(view).parent).origin == base;
    if (of(view).scatters && of(view).depth <= longest_chain && (is_one_step || !in_one_step)) {
      for (; view != base; view = of(of(view).parent).origin) {
        const state& step = of(view);
        const op_info& op = ir_.ops()[step.op->scatter];
        const node_id parent = of(step.parent).origin;
        const std::span<argument> arguments = out_.plan().arguments_for(op, {current_as_typed(parent), contents});
        std::copy(step.arguments + 1, step.arguments + step.op->parameters.size(), arguments.begin() + 2);
        contents = out_.put({}, &op, arguments, &ir_.type(parent));
      }
      return contents;
    }
    const base_view encoded = encode_view(out_, layout(base), before, layout(view));
    const bool is_slice = encoded.form == view_form::slice;
    const op_info& view_op =
        is_slice ? out_.plan().op(role::slice, "slice") : out_.plan().op(role::as_strided, "as_strided");
    if (!view_op.scatter) fail("the operator table has no scatter of ", view_op.name, ", which this rewrite needs");
    const auto field = [&](std::size_t i) {
      return encoded.fields[i].is_list() ? argument::list(encoded.fields[i].items()) : encoded.fields[i];
    };
    return emit(ir_.ops()[view_op.scatter], {current_as_typed(base), contents, field(0), field(1), field(2)}, base);
  }

  const ir_index& ir_;
  storage_choice& choice_;
  body_writer& out_;
  large_vector<state> states_;
};

}  // namespace hoplite::detail::functionalizing
