// Works out the storage offsets that the text omits, and checks that views and calls of subgraphs fit.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/shape/layout.hpp>
#include <hoplite/text/detail/offset_symbols.hpp>
#include <hoplite/text/detail/wrapped_names.hpp>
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

/// A subgraph is first visited at its first caller's offsets. When a later caller or trip differs, that input gets a
/// symbol and the subgraph is visited again. What was derived for earlier callers stays true of them.
class offset_finder {
 public:
  explicit offset_finder(module& m)
      : module_(m), graph_(m.graph), nodes_(graph_.node_limit()), visits_(graph_.body_limit()) {}

  /// `current` follows the node in hand, so that the caller can say where a failure arose.
  void run(node_id& current) {
    current_ = &current;
    for (const node_id input : graph_.inputs(graph::entry())) {
      // An input that starts inside its storage is a view, so the storage may also go on after it.
      if (offset_of(input) == 0) nodes_[input.index].storage = bytes_reached(graph_.type(input));
    }
    for (const std::vector<std::size_t>& group : module_.inputs.shared) {
      for (const std::size_t input : group) nodes_[input].storage = -1;
    }
    visit(graph::entry());
  }

 private:
  struct node_state {
    std::int64_t storage = -1;
    std::uint32_t symbol = 0;  ///< one more than the number of its made-up offset
    std::uint32_t tuple = 0;   ///< one more than its index in `tuples_`
    bool from_offset = false;  ///< a scalar that is computed from an offset
  };

  /// After so many visits, all of a subgraph's inputs get symbols at once.
  static constexpr std::uint32_t patience = 8;

  sym offset_of(node_id node) const {
    const value_type& type = graph_.type(node);
    return type.is_tensor() ? type.tensor().offset : sym::unknown();
  }

  static std::int64_t bytes_reached(const value_type& type) {
    if (!type.is_tensor() || !is_static(type.tensor())) return -1;
    const tensor_type& tensor = type.tensor();
    sym last = tensor.offset;
    for (std::size_t i = 0; i < tensor.rank(); ++i) {
      if (tensor.sizes[i] == 0) return 0;
      last += (tensor.sizes[i] - 1) * tensor.strides[i];
    }
    return ((last + 1) * element_size(tensor.dtype)).constant();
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
      tuples_.push_back(std::move(found));
      state.tuple = static_cast<std::uint32_t>(tuples_.size());
    }
  }

  sym size_of(const argument& size) const {
    if (size.is_integer()) return size.as_integer();
    const bool known = size.is_value() && graph_.type(size.node()).is_scalar();
    return known ? graph_.type(size.node()).scalar() : sym::unknown();
  }

  placement placement_of(const argument& value, argument_span bases = {}) const {
    if (value.is(argument_kind::base_view)) return placement_of(base_view::decode(value), bases);
    if (value.is_value()) {
      const node_state& state = nodes_[value.node().index];
      return state.tuple != 0 ? tuples_[state.tuple - 1] : placement{offset_of(value.node()), state.storage};
    }
    placement found{.complete = value.is_list()};
    for (const argument& item : value.items()) found.items.push_back(placement_of(item, bases));
    return found;
  }

  placement placement_of(const base_view& view, argument_span bases) const {
    if (view.form == view_form::fresh) return {};
    placement found = placement_of(bases[view.base]);
    const value_type& base = graph_.type(bases[view.base].node());
    if (view.form < view_form::slice || !base.is_tensor())
      return view.form < view_form::slice ? found : placement::unknown();
    tensor_type viewed{base.tensor().dtype};
    if (view.form == view_form::as_strided) {
      for (const argument& size : view.fields[0].items()) viewed.sizes.push_back(size_of(size));
      for (const argument& stride : view.fields[1].items()) viewed.strides.push_back(size_of(stride));
      found.offset = viewed.offset = size_of(view.fields[2]);
      check_inside(viewed, found.storage);
      return found;
    }
    const auto dimension = static_cast<std::size_t>(view.fields[0].as_integer());
    if (dimension >= base.tensor().rank()) fail("the slice's base has no dimension ", view.fields[0].as_integer());
    const sym start = size_of(view.fields[1]);
    const sym end = size_of(view.fields[2]);
    if (provably_less(start, 0) || provably_less(end, start) || provably_less(base.tensor().sizes[dimension], end)) {
      fail("the slice from ", start, " to ", end, " lies outside its base, ", base);
    }
    found.offset += start * base.tensor().strides[dimension];
    return found;
  }

  static void check_inside(const tensor_type& view, std::int64_t storage) {
    const auto negative = [](const sym& count) { return provably_less(count, 0); };
    if (negative(view.offset) || std::ranges::any_of(view.sizes, negative) ||
        std::ranges::any_of(view.strides, negative)) {
      fail("a view's sizes, strides and offset cannot be negative");
    }
    if (const std::int64_t reached = bytes_reached(view); storage >= 0 && reached > storage) {
      fail("the view lies outside its base: it reaches byte ", reached, " of a storage of ", storage, " bytes");
    }
  }

  void visit(body_id body) {
    const node_id caller = *current_;
    ++visits_[body.index];
    for (const node_id node : graph_.nodes(body)) {
      *current_ = node;
      const op_info& op = module_.ops[graph_.op(node)];
      const argument_span arguments = graph_.arguments(node);
      const bool gives_scalar = graph_.type(node).is_scalar();
      if (gives_scalar) update_scalar(node, op, arguments);
      if (op.role == role::attribute || (gives_scalar && !op.takes_code && op.role != role::getitem)) continue;
      set_placement(node, result_of(node, op, arguments));
    }
    *current_ = caller;
  }

  placement result_of(node_id node, const op_info& op, argument_span arguments) {
    if (op.role == role::getitem) return item_of(arguments[0], arguments[1]);
    if (is_wrapper(op)) return wrapper_result(op, arguments);
    if (op.role == role::kernel_functional) return {};
    if (!op.def.subgraphs.empty()) return call_subgraphs(op, arguments, {});
    if (op.def.opaque) {
      for_each_leaf(arguments, [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph) && generalize_all(leaf.body())) visit(leaf.body());
      });
      return placement::unknown();
    }
    if (!arguments.empty() && (op.def.keeps_layout || !op.def.scatter_of.empty()))
      return kept_layout(node, op, arguments);
    if (op.results.size() != 1) return results_by_schema(op, arguments, {});
    const result_alias alias = op.aliases[0];
    if (alias.kind == result_alias::fresh) {
      return {.storage = op.results[0].list ? -1 : bytes_reached(graph_.type(node))};
    }
    if (alias.kind == result_alias::same && op.def.restrides.empty()) return placement_of(arguments[alias.parameter]);
    return view_result(node, op, arguments, alias);
  }

  placement item_of(const argument& tuple, const argument& index) {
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

  placement cloned_by_kernel(node_id kernel, const argument& key) const {
    const std::size_t position = module_.ops[graph_.op(kernel)].position_of("kwargs");
    const argument& given = graph_.arguments(kernel)[position];
    for (std::size_t i = 0; given.is(argument_kind::dict) && i < given.items().size(); i += 2) {
      if (given.items()[i] == key) return placement_of(given.items()[i + 1]);
    }
    fail("the kernel has no such argument");
  }

  placement results_by_schema(const op_info& op, argument_span arguments, argument_span bases) const {
    placement found{.complete = true};
    for (const result_alias& alias : op.aliases) {
      found.items.push_back(alias.kind == result_alias::fresh  ? placement{}
                            : alias.kind == result_alias::same ? placement_of(arguments[alias.parameter], bases)
                                                               : placement::unknown());
    }
    return found;
  }

  placement wrapper_result(const op_info& wrapper, argument_span outer) {
    const std::size_t at = wrapper.role == role::with_effects ? 1 : 0;
    const op_info& op = module_.ops[outer[at].op()];
    const argument_span arguments = outer[at + 1].items();
    const argument_span bases = wrapper.role == role::functional_v2 ? outer[2].items() : argument_span{};
    for (const argument& each : arguments) {
      if (each.has_items()) placement_of(each, bases);  // checks the views
    }
    placement found =
        op.def.subgraphs.empty() ? results_by_schema(op, arguments, bases) : call_subgraphs(op, arguments, bases);
    if (op.def.opaque) std::ranges::fill(found.items, placement::unknown());
    if (op.def.out_tagged && bases.empty() && wrapper.role == role::functional_v2) return {};
    if (found.items.empty()) found.items.emplace_back();
    if (wrapper.role == role::with_effects) {
      found.items.insert(found.items.begin(), placement{});
      found.complete = found.complete && !(op.results.size() == 1 && op.results[0].list);
    }
    for (const argument& base : bases) found.items.push_back(placement_of(base));
    for (std::size_t i = 0; i < arguments.size() && wrapper.role == role::functional_v1; ++i) {
      if (op.written[i]) found.items.push_back(placement_of(arguments[i]));
    }
    return found;
  }

  struct inferred {
    value_type type;
    truth is_view = truth::maybe;
    std::string problem{};
  };

  /// With `instead`, the rule sees that type for the node `replaced`.
  inferred run_rule(node_id node, const op_info& op, argument_span arguments, node_id replaced = {},
                    const value_type& instead = {}) const {
    if (op.def.rule == nullptr) return {};
    const auto type_of = [&](node_id operand) -> const value_type& {
      return operand == replaced ? instead : graph_.type(operand);
    };
    shape_call call{op, arguments, type_of, &graph_.type(node)};
    return {op.def.rule(call), call.is_view, std::move(call.problem)};
  }

  static placement placement_in(const value_type& type, std::int64_t storage) {
    if (type.is_tensor()) return {type.tensor().offset, storage};
    placement found{.offset = sym::unknown(), .complete = type.is_tuple()};
    for (const value_type& item : type.elements()) found.items.push_back(placement_in(item, storage));
    return found;
  }

  placement kept_layout(node_id node, const op_info& op, argument_span arguments) const {
    placement kept = placement_of(arguments[0]);
    // Only a base that overlaps itself gives a result with a layout of its own, which starts at 0.
    if (kept.offset == 0) return kept;
    const value_type type = run_rule(node, op, arguments).type;
    return type.is_tensor() ? placement{type.tensor().offset} : kept;
  }

  placement view_result(node_id node, const op_info& op, argument_span arguments, result_alias alias) const {
    const argument& operand = arguments[alias.parameter];
    if (!operand.is_value() || !graph_.type(operand.node()).is_tensor()) return placement::unknown();
    const tensor_type& base = graph_.type(operand.node()).tensor();
    if (alias.kind == result_alias::maybe && base.offset == 0) return {};
    const inferred found = run_rule(node, op, arguments);
    if (!found.problem.empty()) {
      // Annotated strides may be stale, so only a refusal that doesn't depend on them stands.
      const tensor_type packed = contiguous(base.dtype, base.sizes, base.device);
      if (!run_rule(node, op, arguments, operand.node(), packed).problem.empty()) fail(op.name, ": ", found.problem);
      return placement::unknown();
    }
    if (alias.kind == result_alias::maybe && found.is_view != truth::yes) {
      return found.is_view == truth::no ? placement{} : placement::unknown();
    }
    const std::int64_t storage = nodes_[operand.node().index].storage;
    if (op.def.addresses_storage && found.type.is_tensor()) check_inside(found.type.tensor(), storage);
    return placement_in(found.type, storage);
  }

  /// An annotation that rests on an offset is out of date, since made-up symbols are numbered anew on each reading.
  void update_scalar(node_id node, const op_info& op, argument_span arguments) {
    const bool named = has_made_up_offset(graph_.type(node).scalar());
    bool derived = op.role == role::storage_offset;
    for_each_value(arguments, [&](node_id operand) { derived = derived || nodes_[operand.index].from_offset; });
    nodes_[node.index].from_offset = derived || named;
    if (!derived && !named) return;
    const value_type type = run_rule(node, op, arguments).type;
    if (type.is_scalar() && !type.scalar().is_unknown()) {
      graph_.set_type(node, type);
    } else if (named) {
      graph_.set_type(node, value_type::of_scalar(sym::unknown(), graph_.type(node).scalar_kind()));
    }
  }

  /// Gives the input a symbol for its offset, and says whether that is a change.
  bool generalize(node_id input) {
    const value_type& type = graph_.type(input);
    if (type.is_scalar() && has_made_up_offset(type.scalar())) {
      graph_.set_type(input, value_type::of_scalar(sym::unknown(), type.scalar_kind()));
    }
    if (!type.is_tensor() || nodes_[input.index].symbol != 0) return false;
    set_offset(input, own_symbol(input));
    return true;
  }

  bool generalize_all(body_id body) {
    bool changed = visits_[body.index] == 0;
    for (const node_id input : graph_.inputs(body)) changed = generalize(input) || changed;
    return changed;
  }

  /// Makes the subgraph's offsets true of this call too, and returns those of the call's operands.
  std::vector<sym> enter(const op_info& op, const subgraph_binding& call, argument_span bases) {
    const body_id body = call.body();
    const std::span<const node_id> inputs = graph_.inputs(body);
    if (inputs.size() != call.inputs.size()) {
      fail(graph_.name(body), " takes ", inputs.size(), " inputs, but ", op.name, " gives it ", call.inputs.size());
    }
    const bool is_first = visits_[body.index] == 0;
    bool changed = is_first;
    std::vector<sym> given;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bound_input& input = call.inputs[i];
      given.push_back(input.kind <= slot_kind::carry        ? placement_of(*input.operand, bases).offset
                      : input.kind < slot_kind::scalar_like ? sym::unknown()
                                                            : sym());
      if (is_first && graph_.type(inputs[i]).is_tensor() && !given[i].is_unknown()) set_offset(inputs[i], given[i]);
      if (!provably_equal(offset_of(inputs[i]), given[i])) changed = generalize(inputs[i]) || changed;
    }
    if (changed && visits_[body.index] >= patience) generalize_all(body);
    if (changed) visit(body);
    return given;
  }

  placement call_subgraphs(const op_info& op, argument_span arguments, argument_span bases) {
    std::optional<placement> merged;
    const auto calls = bind_subgraphs(op, arguments);
    for (const subgraph_binding& call : calls) {
      const std::vector<sym> given = enter(op, call, bases);
      const argument& outputs = graph_.outputs(call.body());
      const argument_span returned = outputs.is_none() ? argument_span{} : elements_of(outputs);
      const auto results = call.results(op, returned.size());
      if (results.size() != returned.size()) {
        fail(graph_.name(call.body()), " returns ", returned.size(), " values, but ", op.name, " needs ",
             results.size());
      }
      placement found{.complete = true};
      settle_carries(calls, call, {results.data(), results.size()}, returned);
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i].result == op_info::absent) continue;
        found.items.push_back(results[i].kind == slot_kind::carry ? final_carry(call, results[i], returned[i], given)
                              : results[i].kind == slot_kind::forwarded ? forwarded_from(call, returned[i], given)
                                                                        : placement{});
      }
      const bool gives_results = std::ranges::any_of(call.layout->results, [](const slot& each) {
        return each.kind != slot_kind::predicate && each.kind != slot_kind::internal;
      });
      if (gives_results) merge(merged, std::move(found));
    }
    return merged.value_or(placement{});
  }

  static void merge(std::optional<placement>& merged, placement other) {
    if (!merged) merged = other;
    if (merged->items.size() != other.items.size()) {
      fail("one subgraph returns ", merged->items.size(), " values, and another ", other.items.size());
    }
    for (std::size_t i = 0; i < other.items.size(); ++i) {
      if (merged->items[i].offset != other.items[i].offset) merged->items[i] = placement::unknown();
    }
  }

  /// A carry keeps its offset only if the body gives it back. If not, every subgraph that takes it loses the offset.
  template <class Calls>
  void settle_carries(const Calls& calls, const subgraph_binding& body, std::span<const bound_result> results,
                      argument_span returned) {
    const std::span<const node_id> inputs = graph_.inputs(body.body());
    std::vector<const argument*> moving;
    for (bool changed = true; changed;) {
      changed = false;
      moving.clear();
      for (std::size_t i = 0; i < results.size(); ++i) {
        const std::size_t input = results[i].input;
        if (input == op_info::absent || !graph_.type(inputs[input]).is_tensor()) continue;
        if (provably_equal(placement_of(returned[i]).offset, offset_of(inputs[input]))) continue;
        moving.push_back(body.inputs[input].operand);
        changed = generalize(inputs[input]) || changed;
      }
      if (changed && visits_[body.body().index] >= patience) generalize_all(body.body());
      if (changed) visit(body.body());
    }
    std::ranges::sort(moving);
    for (const subgraph_binding& other : calls) {
      if (moving.empty() || &other == &body || graph_.inputs(other.body()).size() != other.inputs.size()) continue;
      bool changed = false;
      for (std::size_t i = 0; i < other.inputs.size(); ++i) {
        if (!std::ranges::binary_search(moving, other.inputs[i].operand)) continue;
        changed = generalize(graph_.inputs(other.body())[i]) || changed;
      }
      if (changed) visit(other.body());
    }
  }

  placement final_carry(const subgraph_binding& call, const bound_result& result, const argument& returned,
                        const std::vector<sym>& given) const {
    const sym next = placement_of(returned).offset;
    const sym& first = given[result.input];
    const bool stays =
        next == offset_of(graph_.inputs(call.body())[result.input]) || (next.is_constant() && next == first);
    return stays ? placement{first} : placement::unknown();
  }

  /// The offset in the caller's terms. A symbol of the subgraph's own may stand for another number in each call.
  placement forwarded_from(const subgraph_binding& call, const argument& returned,
                           const std::vector<sym>& given) const {
    const placement inner = placement_of(returned);
    if (!inner.items.empty()) return placement::unknown();
    if (inner.offset.is_constant() || inner.offset.is_unknown()) return {inner.offset};
    const std::span<const node_id> inputs = graph_.inputs(call.body());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const sym offset = offset_of(inputs[i]);
      if (offset.is_constant() || offset.is_unknown()) continue;
      if (const sym step = inner.offset - offset; step.is_constant()) return {given[i] + step};
    }
    return placement::unknown();
  }

  const module& module_;
  graph& graph_;
  std::vector<node_state> nodes_;
  std::vector<std::uint32_t> visits_;
  std::vector<placement> tuples_;
  std::uint32_t symbol_count_ = 0;
  node_id* current_ = nullptr;
};

}  // namespace hoplite::detail::text
