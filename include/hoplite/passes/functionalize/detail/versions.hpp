// The current value of every view of a storage whose writes are being made pure.
//
// Invariant: each version of a base has the base's strides and offset: by its type always, and on real kernels too if
// the layout is observed. So a view is remade on a new version by running its own call again, and keeps its type.
#pragma once

#include <vector>

#include <hoplite/passes/functionalize/detail/inverse_view.hpp>
#include <hoplite/passes/functionalize/detail/real_strides.hpp>
#include <hoplite/passes/functionalize/detail/storage_choice.hpp>

namespace hoplite::detail::functionalizing {

/// A planned node with the sizes and dtype of a written tensor.
struct new_contents {
  enum source_kind : std::uint8_t {
    borrowed,    ///< it has other uses, so only its elements may be taken
    computed,    ///< a new tensor, with the strides that its kernel picks
    overwritten  ///< a copy of the written tensor, with its very strides and offset
  };
  node_id value;
  source_kind source = computed;
};

class versions {
 public:
  versions(const alias_analysis& aliases, body_id body, storage_choice& choice, body_writer& out,
           const observed_layouts& observed, promise_table& promises)
      : ir_(aliases.ir()),
        choice_(choice),
        out_(out),
        observed_(observed),
        promised_(out, body, promises),
        slots_(ir_.values(body).size()) {
    // References to states outlast additions, and room that is never touched costs nothing.
    states_.reserve(slots_.size() + 1);
    states_.emplace_back();
  }

  planned_promises& promised() { return promised_; }

  bool is_tracked(node_id value) const { return static_cast<bool>(of(value).object); }

  /// The value that a name stands for by now, past in-place results and `t_`.
  node_id resolve(node_id value) {
    node_id object = of(value).object;
    while (of(object).object != object) object = of(object).object = of(of(object).object).object;
    return object;
  }

  /// The nearest ancestor that can be a wrapper's base: the root, or a view under another dtype.
  node_id base(node_id value) const { return of(value).base; }
  bool is_current(node_id value) const { return of(value).version == of(of(value).root).version; }
  bool is_whole_base(node_id value) const { return of(value).origin == of(value).base; }
  const tensor_type& layout(node_id value) const { return ir_.type(value).tensor(); }

  /// Null if a write through the value can be carried back to its root; else what is in the way.
  const char* obstacle(node_id value) const {
    return ir_.type(value).is_tensor() ? of(value).obstacle : " is written through a view that has no tensor type";
  }

  void add_root(node_id root) {
    add(root) = {.object = root, .latest = root, .origin = root, .base = root, .root = root};
    of(root).is_observed = observed_[root];
  }

  void add_name(node_id name, node_id existing) { add(name).object = resolve(existing); }

  /// From now on `old`, and its other names, stand for `view`.
  void rebind(node_id old, node_id view) { of(resolve(old)).object = view; }

  /// `made` is the view's planned call. With no operator in it, the parent can stand in for the view.
  void add_view(node_id view, node_id parent, const planned_node& made) {
    const state& above = of(parent);
    state& added = add(view) = {.object = view,
                                .latest = view,
                                .parent = parent,
                                .origin = view,
                                .base = above.base,
                                .root = above.root,
                                .version = of(above.root).version,
                                .depth = above.depth + 1,
                                .is_by_address = above.is_by_address,
                                .op = made.op,
                                .arguments = made.arguments.data(),
                                .obstacle = above.obstacle};
    // Such a view is remade by the strides that it has now.
    if (added.depth > longest_chain) of(above.root).is_observed = true;
    const tensor_type* type = tensor_of(ir_.type(view));
    const tensor_type* parent_type = tensor_of(ir_.type(parent));
    const tensor_type* base_type = tensor_of(ir_.type(above.base));
    if (type == nullptr || base_type == nullptr) return;
    if (type->dtype != base_type->dtype) return start_base(view, made.op, parent_type);

    const bool addresses = made.op != nullptr && made.op->def.addresses_storage;
    if (addresses && view_overreaches(base_type, type)) {
      choice_.pin(above.root, " has a view, ", ir_.name(view), ", that may reach outside it");
    }
    added.is_by_address = added.is_by_address || (addresses && !promised_[view]);
    if (added.is_by_address) return;
    if (same_layout(*type, *base_type)) {
      added.origin = above.base;
    } else if (parent_type != nullptr && same_layout(*type, *parent_type)) {
      added.origin = above.origin;
    }
  }

  /// The tensor that a list of plain views was taken from; else none.
  node_id split_tensor(node_id list) const {
    const op_info* op = of(list).op;
    const bool splits = op != nullptr && op->results.size() == 1 && op->results[0].list && !op->def.addresses_storage &&
                        !op->def.transforms;
    return splits ? of(list).parent : node_id{};
  }

  /// The planned node that holds the value now, remaking views as needed.
  node_id current(node_id value) { return is_tracked(value) ? current_as_typed(resolve(value)) : value; }

  /// As `current`, but with the value's own layout even if `t_` has since changed what its name stands for.
  node_id current_as_typed(node_id value) {
    if (is_current(value)) return of(value).latest;

    const std::uint32_t version = of(of(value).root).version;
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

  /// Makes `contents` the target's new value. `before` is the planned node that held the old one. With `in_one_step`,
  /// the target is not scattered through its parents.
  void store(node_id target, node_id before, new_contents contents, bool in_one_step) {
    for (;;) {
      const node_id base = of(target).base;
      if (!is_whole_base(target)) contents = carry_back(of(target).origin, before, contents, in_one_step);
      const bool fits = contents.source != new_contents::borrowed &&
                        (&type_of(contents) == &layout(base) || can_replace(type_of(contents), layout(base)));
      contents = laid_out_as(base, contents, fits, of(of(base).root).is_observed);
      if (base == of(base).root) return advance(base, contents.value);

      target = of(base).parent;
      before = current_as_typed(target);
      contents = {emit(*inverse_of(of(base).op), {contents.value, argument::of(layout(target).dtype)}, target),
                  new_contents::overwritten};
    }
  }

  /// The view as the v2 wrapper or one scatter takes it, in the simplest form that fits its base. `planned` holds it.
  base_view encode(node_id view, node_id planned) {
    if (!of(view).is_by_address) {
      const tensor_type& base = layout(of(view).base);
      if (is_alias(base, layout(view))) return {view_form::alias};
      if (const auto slice = as_slice(base, layout(view))) return encode_slice(out_, *slice, planned, layout(view));
    }
    return encode_strides(out_, planned, layout(view), promised_[planned]);
  }

  /// Stores the root's last version in the root itself, on which later views are then made.
  void copy_back(node_id root) {
    if (of(root).latest == root) return;
    out_.work_for(of(root).latest);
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
    std::uint32_t version = 0;   ///< of the root, when `latest` was made
    std::uint32_t depth = 0;     ///< views since `base`
    bool is_by_address = false;  ///< which elements it names depends on strides that no kernel promises
    bool is_observed = false;    ///< of a root: see `observed_layouts`
    const op_info* op = nullptr;
    const argument* arguments = nullptr;
    const char* obstacle = nullptr;
  };

  state& of(node_id value) { return states_[slots_[ir_.position(value)]]; }
  const state& of(node_id value) const { return states_[slots_[ir_.position(value)]]; }

  state& add(node_id value) {
    std::uint32_t& slot = slots_[ir_.position(value)];
    if (slot != 0) return states_[slot];
    slot = static_cast<std::uint32_t>(states_.size());
    return states_.emplace_back();
  }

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
    added.is_by_address = false;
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
    if (of(view).depth <= longest_chain || !ir_.type(view).is_tensor()) return false;
    if (is_static(layout(view))) return true;
    // Else the next pass would take the as_strided to reach outside its storage.
    return !view_overreaches(tensor_of(ir_.type(of(view).root)), &layout(view));
  }

  node_id remake(node_id view, node_id on) {
    const state& step = of(view);
    if (takes_shortcut(view)) {
      const base_view whole = encode_strides(out_, view, layout(view), promised_[view]);
      return out_.helper(out_.plan().op(role::as_strided, "as_strided"),
                         {on, listed(whole.fields[0]), listed(whole.fields[1]), whole.fields[2]}, &ir_.type(view));
    }
    if (step.op == nullptr) return on;
    const std::span<argument> arguments =
        out_.plan().storage().copy(argument_span(step.arguments, step.op->parameters.size()));
    argument& viewed = arguments[step.op->role == role::getitem ? 0 : step.op->aliases[0].parameter];
    viewed = argument(on).spelled(viewed.spelling());
    return out_.put({}, step.op, arguments, &ir_.type(view), true);
  }

  static argument listed(const argument& field) { return field.is_list() ? argument::list(field.items()) : field; }

  const tensor_type& type_of(const new_contents& contents) const { return out_.plan().type(contents.value).tensor(); }

  /// Forces the layout of `like` on the contents by a `copy`, unless their type `fits` and that is enough.
  new_contents laid_out_as(node_id like, new_contents contents, bool fits, bool must_really_fit) {
    if (fits && (contents.source == new_contents::overwritten || !must_really_fit)) return contents;
    const node_id old = current_as_typed(like);
    if (fits && promised_[old] && promised_[contents.value]) return {contents.value, new_contents::overwritten};
    return {emit(out_.plan().op(role::copy, "copy"), {old, contents.value}, like), new_contents::overwritten};
  }

  struct step_back {
    node_id view;
    node_id parent;
    inverse_view inverse;
  };

  /// Empty unless each view up to the base has a scatter or an inverse.
  small_vector<step_back, 4> steps_back(node_id view) {
    small_vector<step_back, 4> steps;
    if (of(view).depth > longest_chain || of(view).is_by_address) return steps;
    for (; view != of(view).base; view = steps.back().parent) {
      const state& made = of(view);
      node_id parent = made.parent;
      while (!ir_.type(parent).is_tensor()) parent = of(parent).parent;
      parent = of(parent).origin;
      if (made.op != nullptr && made.op->scatter && !made.op->def.addresses_storage) {
        const argument_span arguments(made.arguments + 1, made.op->parameters.size() - 1);
        steps.push_back({view, parent, {&ir_.ops()[made.op->scatter], arguments}});
        continue;
      }
      const std::optional<inverse_view> inverse = find_inverse(out_, current_as_typed(view), current_as_typed(parent));
      if (!inverse) return {};
      steps.push_back({view, parent, *inverse});
    }
    return steps;
  }

  /// Returns the new contents of the view's base. For `x.t()[0].copy_(y)`:
  ///
  ///     rows = select_scatter(t(x), y, 0, 0)
  ///     new_x = permute(rows, [1, 0])
  new_contents carry_back(node_id view, node_id before, new_contents contents, bool in_one_step) {
    const small_vector<step_back, 4> steps = steps_back(view);
    if (steps.empty() || (in_one_step && (steps.size() > 1 || !steps[0].inverse.is_scatter())))
      return {scatter_by_layout(view, before, contents.value), new_contents::overwritten};
    for (const step_back& step : steps)
      contents = step.inverse.is_scatter() ? scatter(step, contents) : invert(step, contents);
    return contents;
  }

  new_contents scatter(const step_back& step, new_contents contents) {
    const op_info& op = *step.inverse.op;
    const std::span<argument> arguments =
        out_.plan().arguments_for(op, {current_as_typed(step.parent), contents.value});
    std::copy(step.inverse.arguments.begin(), step.inverse.arguments.end(), arguments.begin() + 2);
    return {out_.put({}, &op, arguments, &ir_.type(step.parent)), new_contents::overwritten};
  }

  new_contents invert(const step_back& step, new_contents contents) {
    const op_info& op = *step.inverse.op;
    const bool fits = contents.source != new_contents::borrowed && same_layout(type_of(contents), layout(step.view));
    // `view` refuses some strides.
    contents = laid_out_as(step.view, contents, fits, op.role == role::view || of(of(step.view).root).is_observed);
    // Only the strides of dimensions of size 1 can come out otherwise than the parent's.
    const value_type* type = &ir_.type(step.parent);
    const dims& sizes = type->tensor().sizes;
    if (std::find(sizes.begin(), sizes.end(), 1) != sizes.end() || is_empty(type->tensor())) {
      const value_type reached = type_through(out_.plan(), step.inverse, contents.value);
      if (reached.is_tensor() && same_layout(reached.tensor(), type->tensor())) type = out_.plan().keep(reached);
    }
    const argument_span arguments = out_.plan().arguments_for(op, {contents.value, step.inverse.arguments[0]});
    return {out_.put({}, &op, arguments, type), contents.source};
  }

  node_id scatter_by_layout(node_id view, node_id before, node_id contents) {
    const node_id base = of(view).base;
    const base_view encoded = encode(view, before);
    const bool is_slice = encoded.form == view_form::slice;
    const op_info& view_op =
        is_slice ? out_.plan().op(role::slice, "slice") : out_.plan().op(role::as_strided, "as_strided");
    if (!view_op.scatter) fail("the operator table has no scatter of ", view_op.name, ", which this rewrite needs");
    const std::array<argument, 4>& fields = encoded.fields;
    return emit(ir_.ops()[view_op.scatter],
                {current_as_typed(base), contents, listed(fields[0]), listed(fields[1]), fields[2]}, base);
  }

  const ir_index& ir_;
  storage_choice& choice_;
  body_writer& out_;
  const observed_layouts& observed_;
  planned_promises promised_;
  large_vector<std::uint32_t> slots_;  ///< by position: in `states_`, whose first stands for all untracked values
  large_vector<state> states_;
};

}  // namespace hoplite::detail::functionalizing
