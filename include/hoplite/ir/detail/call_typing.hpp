// Infers the type and memory of any call: by its role, its subgraph layouts, its rule or its schema.
#pragma once

#include <vector>

#include <hoplite/ir/detail/rebuilt_view.hpp>
#include <hoplite/ir/detail/subgraph_typing.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/shape/detail/limits.hpp>

namespace hoplite::detail::typing {

/// Whatever it cannot tell stays unknown in the result, be it the whole type or one item of a tuple.
class call_typer {
 public:
  call_typer(const typing_host& host, node_id node, const op_info& op) : scope_(host, node, op) {}

  /// `previous` gives names to the sizes that depend on data.
  typed infer(const op_info& op, argument_span arguments, const value_type* previous) {
    switch (op.role) {
      case role::getitem: return item(arguments);
      case role::functional_v1:
      case role::functional_v2: return functional(op, arguments, previous);
      case role::with_effects: return with_effects(arguments, previous);
      case role::kernel_functional: return cloned_by_kernel(op, arguments);
      default: break;
    }
    if (op.def.subgraphs.empty()) return plain(op, arguments, previous);
    typed by_layout = subgraph_typer(scope_, op, arguments).result(previous);
    return op.def.rule != nullptr ? plain(op, arguments, previous) : by_layout;
  }

 private:
  typed item(argument_span arguments) {
    const typed whole = scope_.of(arguments[0]);
    const std::optional<std::int64_t> index = arguments[1].is_integer() ? arguments[1].as_integer() : key_of(arguments);
    if (!index) return {{}, scope_.fresh(false)};
    if (!whole.type.is_tuple()) {
      // The items of an untyped list lie in the base that they view, or else are fresh.
      const bool fresh = arguments[0].is_value() && whole.memory.root == arguments[0].node();
      return {{}, fresh ? scope_.fresh(whole.memory.certain) : whole.memory};
    }
    const auto size = static_cast<std::int64_t>(whole.size());
    if (*index < -size || *index >= size) scope_.refuse("there is no item ", *index, " among ", size);
    return whole[static_cast<std::size_t>(*index < 0 ? *index + size : *index)];
  }

  /// The map that a functional kernel returns is typed as a tuple, in the order of its keys.
  std::optional<std::int64_t> key_of(argument_span arguments) const {
    if (!arguments[0].is_value()) return std::nullopt;
    const auto [source, given] = scope_.host().call_of(arguments[0].node());
    if (source == nullptr || source->role != role::kernel_functional) return std::nullopt;
    const argument_span keys = given[source->position_of("tensors_to_clone")].items();
    const auto found = std::find(keys.begin(), keys.end(), arguments[1]);
    if (found == keys.end()) scope_.refuse("the kernel returns no such tensor");
    return found - keys.begin();
  }

  typed cloned_by_kernel(const op_info& op, argument_span arguments) {
    const argument_span pairs = arguments[op.position_of("kwargs")].items();
    std::vector<value_type> clones;
    for (const argument& key : arguments[op.position_of("tensors_to_clone")].items()) {
      std::size_t at = 0;
      while (at + 1 < pairs.size() && pairs[at] != key) at += 2;
      if (at + 1 >= pairs.size()) scope_.refuse("`tensors_to_clone` names a tensor that `kwargs` lacks");
      clones.push_back(scope_.of(pairs[at + 1]).type);
    }
    return scope_.allocated(value_type::of_tuple(std::move(clones)));
  }

  const op_info& wrapped(const argument& callee, const argument& arguments) const {
    const op_table& ops = *scope_.host().ops;
    if (!callee.is(argument_kind::op) || callee.op().index >= ops.size()) scope_.refuse("it must wrap an operator");
    const op_info& op = ops[callee.op()];
    if (arguments.items().size() != op.parameters.size()) {
      scope_.refuse(op.name, " takes ", op.parameters.size(), " arguments, not ", arguments.items().size());
    }
    return op;
  }

  /// The results of a wrapped call, one for each slot that they take in the wrapper's tuple, from `first` on.
  /// Empty if even their number is unknown.
  std::vector<typed> wrapped_results(const op_info& op, argument_span arguments, const value_type* previous,
                                     std::size_t first) {
    const bool spread = op.results.size() > 1 || !op.def.subgraphs.empty();
    value_type old;
    if (previous != nullptr && previous->elements().size() > first) {
      const auto rest = previous->elements().subspan(first);
      old = spread ? value_type::of_tuple({rest.begin(), rest.end()}) : rest[0];
    }
    const typed result = infer(op, arguments, &old);
    if (!spread) return {result};
    if (result.type.is_unknown() && !op.def.subgraphs.empty()) return {};
    std::vector<typed> parts = parts_of(result);
    while (result.type.is_unknown() && parts.size() < op.results.size()) parts.push_back({{}, result.memory});
    if (parts.empty()) parts.push_back({value_type::none()});
    return parts;
  }

  typed with_effects(argument_span arguments, const value_type* previous) {
    std::vector<typed> parts = wrapped_results(wrapped(arguments[1], arguments[2]), arguments[2].items(), previous, 1);
    if (parts.empty()) return {{}, scope_.fresh(false)};
    parts.insert(parts.begin(), scope_.allocated(scope_.of(arguments[0]).type));
    return tuple_of(parts);
  }

  typed functional(const op_info& wrapper, argument_span arguments, const value_type* previous) {
    const op_info& op = wrapped(arguments[0], arguments[1]);
    std::vector<typed> copies;
    if (wrapper.role == role::functional_v2) {
      for (const argument& base : arguments[2].items()) copies.push_back(scope_.allocated(scope_.of(base).type));
    } else {
      for (std::size_t i = 0; i < op.parameters.size(); ++i) {
        if (op.written[i]) copies.push_back(scope_.allocated(scope_.of(arguments[1].items()[i]).type));
      }
    }
    arena scratch;
    std::vector<typed> allocated;
    std::vector<typed> parts =
        wrapped_results(op, decoded(arguments[1].items(), copies, allocated, scratch), previous, 0);
    if (!allocated.empty()) return allocated.size() == 1 ? allocated[0] : tuple_of(allocated);
    if (parts.empty()) return {{}, scope_.fresh(false)};
    parts.insert(parts.end(), copies.begin(), copies.end());
    return tuple_of(parts);
  }

  /// The wrapped call's arguments, with a stand-in for each view of a base's copy and each tensor to allocate.
  argument_span decoded(argument_span given, const std::vector<typed>& bases, std::vector<typed>& allocated,
                        arena& scratch) {
    const std::span<argument> result = scratch.copy(given);
    for (argument& each : result) {
      if (each.is_list()) each = each.with_items(decoded(each.items(), bases, allocated, scratch));
      if (!each.is(argument_kind::base_view)) continue;
      const base_view view = base_view::decode(each);
      if (view.form == view_form::fresh) {
        each = scope_.stand_in(allocated.emplace_back(scope_.allocated(view_type(view, tensor_type{}))));
        continue;
      }
      if (view.base >= bases.size()) scope_.refuse("there is no base ", view.base, " among ", bases.size());
      each = scope_.stand_in({view_type(view, bases[view.base].type), bases[view.base].memory});
    }
    return result;
  }

  /// Unknown if the base or a field is.
  value_type view_type(const base_view& view, const value_type& base) const {
    if (!base.is_tensor()) return {};
    const auto type_of = [&](node_id value) -> const value_type& { return scope_.type(value); };
    const std::optional<tensor_type> rebuilt = rebuilt_view(view, base.tensor(), type_of);
    if (const std::string fault = view_fault(view, base.tensor(), rebuilt, type_of); !fault.empty())
      scope_.refuse(fault);
    const value_type type = *rebuilt;
    return has_unknown_sym(type) ? value_type{} : type;
  }

  typed plain(const op_info& op, argument_span arguments, const value_type* previous) {
    if (op.results.empty() && op.def.rule == nullptr) return {value_type::none()};
    bool operands_known = true;
    for_each_value(arguments,
                   [&](node_id value) { operands_known = operands_known && !scope_.type(value).is_unknown(); });
    truth is_view = truth::maybe;
    value_type type;
    if (op.def.rule != nullptr && operands_known) type = by_rule(op, arguments, previous, is_view);
    if (op.results.empty()) return {value_type::none()};
    if (op.results.size() == 1) return placed(op, 0, arguments, std::move(type), is_view);
    std::vector<typed> parts;
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      parts.push_back(
          placed(op, i, arguments, i < type.elements().size() ? type.elements()[i] : value_type{}, is_view));
    }
    return tuple_of(parts);
  }

  value_type by_rule(const op_info& op, argument_span arguments, const value_type* previous, truth& is_view) {
    const auto type_of = [&](node_id value) -> const value_type& { return scope_.type(value); };
    const auto new_symbol = [&](interval range) { return scope_.new_symbol(range); };
    shape_call call{op, arguments, type_of, previous != nullptr && !previous->is_unknown() ? previous : nullptr};
    const auto is_lazy = [&](node_id value) { return scope_.is_lazy(value); };
    call.new_symbol = new_symbol;
    call.is_lazy = is_lazy;
    call.on_assumption = scope_.host().on_assumption;
    call.defaults = scope_.host().defaults.value_or(call.defaults);
    value_type type = op.def.rule(call);
    if (!call.problem.empty()) scope_.refuse(call.problem);
    require_within_limits(type);
    is_view = call.is_view;
    if (type.is_scalar() && is_unwieldy(type.scalar()) && are_scalars(arguments)) return abridged(type, previous);
    return has_unknown_sym(type) ? named(type, previous) : type;
  }

  void require_within_limits(const value_type& type) const {
    for (const value_type& item : type.elements()) require_within_limits(item);
    if (const std::string fault = type.is_tensor() ? exceeded_limit(type.tensor()) : ""; !fault.empty())
      scope_.refuse(fault);
  }

  bool are_scalars(argument_span arguments) const {
    bool all = true;
    for_each_value(arguments, [&](node_id value) { all = all && scope_.type(value).is_scalar(); });
    return all;
  }

  /// Each step of a long computation would else hold all the steps before it. An annotation that spells it out stays.
  value_type abridged(const value_type& scalar, const value_type* previous) {
    const interval range = bounds(scalar.scalar());
    if (previous != nullptr && previous->is_scalar() && previous->scalar_kind() == scalar.scalar_kind()) {
      const sym& old = previous->scalar();
      const bool stands_for_it =
          is_symbol(old) && depends_on_data(old) && bounds(old).low <= range.low && bounds(old).high >= range.high;
      if (old == scalar.scalar() || stands_for_it) return *previous;
    }
    return value_type::of_scalar(scope_.new_symbol(range, is_real(scalar.scalar())), scalar.scalar_kind());
  }

  /// Puts a symbol for each number that the rule could not tell: the one that stood there before, or a new one.
  value_type named(const value_type& type, const value_type* previous) {
    return map_syms(type, previous, [&](const sym& value, const sym* old, sym_place place) {
      if (!value.is_unknown()) return value;
      if (old != nullptr && depends_on_data(*old)) return *old;
      if (place != sym_place::scalar) return scope_.new_symbol(non_negative);
      return scope_.new_symbol(range_of(type), type.scalar_kind() == scalar_kind::floating);
    });
  }

  /// Adds the memory that the schema promises for one result. A written argument that is returned needs no rule.
  typed placed(const op_info& op, std::size_t result, argument_span arguments, value_type type, truth is_view) {
    const result_alias alias = op.aliases[result];
    if (op.def.opaque || op.results[result].type == "Any" || op.role == role::attribute) {
      return scope_.allocated(std::move(type), op.role == role::attribute);
    }
    const bool copies =
        alias.kind == result_alias::fresh || (alias.kind == result_alias::maybe && is_view == truth::no);
    if (copies) return scope_.allocated(std::move(type));
    if (alias.kind == result_alias::maybe && is_view == truth::maybe) return scope_.allocated(std::move(type), false);
    const argument& source = arguments[alias.parameter];
    if (source.is_value() && !type.is_unknown()) return {std::move(type), scope_.memory(source.node())};
    typed operand = scope_.of(source);
    const bool returned_as_is = alias.kind == result_alias::same && op.def.rule == nullptr && op.def.restrides.empty();
    return {returned_as_is ? std::move(operand.type) : std::move(type), operand.memory};
  }

  call_scope scope_;
};

/// `inferred`, with `previous` wherever it is unknown. Sets `borrowed` if there is such a place.
inline value_type completed(const value_type& inferred, const value_type* previous, bool& borrowed) {
  if (inferred.is_unknown()) {
    borrowed = true;
    return previous != nullptr ? *previous : inferred;
  }
  if (!inferred.is_tuple()) return inferred;
  std::vector<value_type> items;
  for (const value_type& item : inferred.elements())
    items.push_back(completed(item, item_of(previous, items.size()), borrowed));
  return value_type::of_tuple(std::move(items));
}

}  // namespace hoplite::detail::typing
